#include "sizing/json_trace.hpp"

#include "sizing/json_line.hpp"
#include "sizing/length_fields.hpp"

namespace moeconf {
namespace {

std::string_view withoutJsonQuotes(std::string_view value) {
  return value.starts_with('"') ? value.substr(1, value.size() - 2) : value;
}

void reportInvalidObject(LineStream& lines, std::string_view line, std::size_t offset) {
  const std::string message = offset == line.size()
                                  ? "the line ends inside its JSON object"
                                  : formatted("not a JSON object from byte {} on", offset + 1);
  lines.fail("syntax", message).help("write one whole object on each line, nested at most 64 deep");
}

}  // namespace

void readJsonTrace(std::string_view firstLine, LineStream& lines, RequestCounter& requests) {
  LengthFields<std::string_view> fields;

  const MemberAction offerField = [&](std::string_view key, std::string_view value) {
    fields.offer(key, withoutJsonQuotes(value));
  };

  // An OpenAI-style response keeps its counts under `usage`.
  const MemberAction offerFieldOrUsage = [&](std::string_view key, std::string_view value) {
    if (key == "usage") {
      scanJsonObject(value, offerField);
    } else {
      offerField(key, value);
    }
  };

  for (std::optional line = firstLine; line; line = lines.next()) {
    fields = {};
    if (const auto errorOffset = scanJsonObject(*line, offerFieldOrUsage)) {
      reportInvalidObject(lines, *line, *errorOffset);
      return;
    }

    requests.add({.input = fields.input().value_or(""),
                  .output = fields.output().value_or(""),
                  .lineNumber = lines.lineNumber()});
  }
}

}  // namespace moeconf
