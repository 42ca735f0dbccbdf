#include "sizing/trace.hpp"

#include "sizing/csv_trace.hpp"
#include "sizing/json_trace.hpp"
#include "sizing/line_stream.hpp"
#include "sizing/request_counter.hpp"

namespace moeconf {
namespace {

void countRequests(LineStream& lines, RequestCounter& requests) {
  const std::optional<std::string_view> firstLine = lines.next();
  if (!firstLine) {
    return;
  }

  if (trim(*firstLine).starts_with('{')) {
    readJsonTrace(*firstLine, lines, requests);
  } else {
    readCsvTrace(*firstLine, lines, requests);
  }
}

}  // namespace

std::optional<TraceSummary> readTrace(const Text& path, const std::vector<Int>& limits,
                                      const Reader& reader, Findings& findings) {
  if (!path) {
    return std::nullopt;
  }

  const auto stream = openFile(reader, *path, path.origin, findings);
  if (!stream) {
    return std::nullopt;
  }

  LineStream lines(*stream, *path, reader, findings);
  RequestCounter requests(lines);
  countRequests(lines, requests);

  if (lines.failed()) {
    return std::nullopt;
  }
  if (requests.count() == 0) {
    lines.fail("invalid-value", "the trace holds no requests");
    return std::nullopt;
  }
  return requests.summary(limits);
}

}  // namespace moeconf
