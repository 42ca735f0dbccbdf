#pragma once

#include "sizing/line_stream.hpp"
#include "sizing/request_counter.hpp"

namespace moeconf {

/// Counts the requests of a CSV trace. `firstLine` is the line that `lines` returned last.
void readCsvTrace(std::string_view firstLine, LineStream& lines, RequestCounter& requests);

}  // namespace moeconf
