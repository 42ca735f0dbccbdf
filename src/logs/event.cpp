#include "logs/event.hpp"

#include "document/secrets.hpp"
#include "document/unicode.hpp"

namespace moeconf::logs {
namespace {

/// pydantic ends its message with a shortened copy of its input, in which a secret can no longer
/// be told by its name.
std::string_view withoutInputValue(std::string_view text) {
  const std::size_t start = text.find(" [type=");
  const bool hasInput =
      start != std::string_view::npos && contains(text.substr(start), "input_value=");
  return hasInput ? text.substr(0, start) : text;
}

/// A part of the text that has the byte at `offset`.
std::string clipped(std::string_view text, std::size_t offset) {
  constexpr std::size_t kShownBytes = 400;
  constexpr std::size_t kBytesBefore = 160;

  std::string_view opening;
  const bool isFarIn = offset > kShownBytes - kBytesBefore && offset < text.size();
  if (text.size() > kShownBytes && isFarIn) {
    text.remove_prefix(offset - kBytesBefore);
    opening = "...";
  }

  const std::string_view ending = text.size() > kShownBytes ? "..." : "";
  return formatted("{}{}{}", opening, printable(text.substr(0, kShownBytes)), ending);
}

}  // namespace

Event eventOf(const Line& line) {
  // A secret is known by the words around it, so the whole line is searched before it is cut.
  const std::vector<std::string_view> secrets = secretsIn(line.text);
  const std::string text = maskedPart(withoutInputValue(line.text), secrets);
  const std::string message = maskedPart(withoutInputValue(trim(line.parts.message)), secrets);

  return {.line = line.number,
          .time = line.time,
          .text = clipped(text, line.meaning.offset),
          .message = clipped(message, 0),
          .process = std::string(line.parts.process)};
}

bool repeats(const Line& line, const Event& earlier) {
  // What is kept of a message may be only its start.
  constexpr std::size_t kComparedBytes = 300;

  const std::string_view start = std::string_view(earlier.message).substr(0, kComparedBytes);
  return trim(line.parts.message).starts_with(start);
}

void addMissingValues(const Line& line, Values& values) {
  for (const auto& [name, value] : line.meaning.values) {
    if (!values.contains(name)) {
      values[name] = printable(withoutRepeating(value, secretsIn(line.text)));
    }
  }
}

}  // namespace moeconf::logs
