#pragma once

#include "sizing/line_stream.hpp"
#include "sizing/request_counter.hpp"

namespace moeconf {

/// Counts the requests of a JSON Lines trace. `firstLine` is the line that `lines` returned last.
void readJsonTrace(std::string_view firstLine, LineStream& lines, RequestCounter& requests);

}  // namespace moeconf
