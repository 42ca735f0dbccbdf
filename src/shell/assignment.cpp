#include "shell/syntax.hpp"

namespace moeconf::shell {
namespace {

/// The value starts `length` characters into the first of `parts`.
void setValue(Assignment& assignment, WordParts parts, std::size_t length) {
  assignment.value.assign(parts.begin(), parts.end());

  WordPart& first = assignment.value.front();
  first.text.remove_prefix(length);
  first.offset += static_cast<std::uint32_t>(length);
  assignment.valueOffset = first.offset;
  if (first.text.empty()) {
    assignment.value.erase(assignment.value.begin());
  }
}

/// For a word whose first part has the `[` at `bracket`.
std::optional<Assignment> withIndex(const Token& word, std::size_t bracket) {
  const WordPart& first = word.parts.front();

  for (WordParts rest = word.parts; !rest.empty(); rest = rest.subspan(1)) {
    const WordPart& part = rest.front();
    const std::size_t close = std::min(part.text.find("]="), part.text.find("]+="));
    if (!part.isUnquotedLiteral() || close == std::string_view::npos) {
      continue;
    }

    const std::size_t start = first.offset + bracket + 1;
    if (part.offset + close < start) {
      return std::nullopt;
    }
    Assignment assignment{
        .name = first.text.substr(0, bracket),
        .index = std::string_view(first.text.data() + bracket + 1, part.offset + close - start),
        .appends = part.text[close + 1] == '+'};
    setValue(assignment, rest, part.text.find('=', close) + 1);
    return assignment;
  }
  return std::nullopt;
}

}  // namespace

std::optional<Assignment> asAssignment(const Token& word) {
  if (word.parts.front().quoted) {
    return std::nullopt;
  }
  return asDeclaredValue(word);
}

std::optional<Assignment> asDeclaredValue(const Token& word) {
  const WordPart& first = word.parts.front();
  const std::size_t end = first.text.find_first_of("=+[");
  if (!first.isLiteral() || end == std::string_view::npos ||
      !isVariableName(first.text.substr(0, end))) {
    return std::nullopt;
  }

  const std::string_view sign = first.text.substr(end);
  if (sign.starts_with('[')) {
    return first.quoted ? std::nullopt : withIndex(word, end);
  }
  if (!sign.starts_with('=') && !sign.starts_with("+=")) {
    return std::nullopt;
  }

  Assignment assignment{.name = first.text.substr(0, end), .appends = sign.starts_with('+')};
  setValue(assignment, word.parts, first.text.find('=') + 1);
  return assignment;
}

std::optional<Assignment> asKeyedItem(const Token& word) {
  const WordPart& first = word.parts.front();
  return first.isUnquotedLiteral() && first.text.starts_with('[') ? withIndex(word, 0)
                                                                  : std::nullopt;
}

}  // namespace moeconf::shell
