#include "document/yaml_hints.hpp"

#include <algorithm>
#include <utility>

#include "document/node.hpp"
#include "document/parse_errors.hpp"

namespace moeconf {
namespace {

/// A line that is part of the document's structure.
struct YamlLine {
  /// Where the line starts in the document.
  std::size_t offset;
  std::string_view indent;
  /// The line without its indentation and its comment.
  std::string_view content;
  /// The list dash and the plain key that the content starts with. It may be empty.
  std::string_view key;

  std::size_t contentOffset() const { return offset + indent.size(); }
  std::string_view afterKey() const { return content.substr(key.size()); }
};

std::size_t offsetIn(std::string_view text, std::string_view part) {
  return static_cast<std::size_t>(part.data() - text.data());
}

bool isKeyCharacter(char c) {
  return isAlphanumeric(c) || holds(std::string_view("_-."), c);
}

std::string_view leadingKey(std::string_view content) {
  constexpr std::string_view kListDash = "- ";

  std::size_t end = content.starts_with(kListDash) ? kListDash.size() : 0;
  while (end < content.size() && isKeyCharacter(content[end])) {
    ++end;
  }
  return content.substr(0, end);
}

bool opensBlockScalar(std::string_view content) {
  const std::size_t space = content.rfind(' ');
  const std::string_view lastWord =
      space == std::string_view::npos ? content : content.substr(space + 1);
  return oneOf(lastWord, {"|", "|-", "|+", ">", ">-", ">+"});
}

/// Leaves out blank lines, comments and the text of block scalars.
std::vector<YamlLine> structureLines(std::string_view text) {
  std::vector<YamlLine> lines;
  // Set inside a block scalar: the indentation of the line that opened it.
  std::optional<std::size_t> blockIndent;

  for (const std::string_view line : split(text, "\n")) {
    const std::size_t indent = line.find_first_not_of(" \t");
    const bool isBlankLine = indent == std::string_view::npos;
    const bool isInBlockScalar = blockIndent && line.find_first_not_of(' ') > *blockIndent;
    if (isBlankLine || isInBlockScalar) {
      continue;
    }

    blockIndent.reset();
    if (line[indent] == '#') {
      continue;
    }

    const std::string_view content = trim(line.substr(0, line.find(" #")));
    lines.push_back({offsetIn(text, line), line.substr(0, indent), content, leadingKey(content)});
    if (opensBlockScalar(content)) {
      blockIndent = indent;
    }
  }
  return lines;
}

std::optional<YamlHint> tabInIndentation(const YamlLine& line) {
  const std::size_t tab = line.indent.find('\t');
  if (tab == std::string_view::npos) {
    return std::nullopt;
  }
  return YamlHint{line.offset + tab, "a tab in the indentation; YAML needs spaces"};
}

std::optional<YamlHint> markdownFence(const YamlLine& line) {
  if (!line.indent.empty() || !line.content.starts_with("```")) {
    return std::nullopt;
  }
  return YamlHint{line.offset, kMarkdownFenceMessage};
}

/// yaml-cpp scans a whole run of brackets before it reports the first, so the tree's own limit on
/// depth would come too late.
std::optional<YamlHint> tooManyBrackets(const YamlLine& line) {
  const std::size_t first = line.content.find('[');
  if (first == std::string_view::npos) {
    return std::nullopt;
  }

  const std::string_view rest = line.content.substr(first);
  const std::string_view run = rest.substr(0, rest.find_first_not_of("[ "));
  const auto depth = static_cast<std::size_t>(std::ranges::count(run, '['));
  if (depth <= kMaxDepth) {
    return std::nullopt;
  }
  return YamlHint{line.contentOffset() + first, kTooDeepMessage, "limit"};
}

/// yaml-cpp queues all tokens between `[` and `]` before it reports the first.
bool hasTooManyFlowMarks(std::string_view text) {
  constexpr std::size_t kMostFlowMarks = 2 * kMaxValues;

  const auto isFlowMark = [](char c) { return c == ',' || c == '[' || c == '{'; };
  return text.size() > kMostFlowMarks &&
         std::cmp_greater(std::ranges::count_if(text, isFlowMark), kMostFlowMarks);
}

/// `value` starts with a single or double quote.
bool closesItsQuote(std::string_view value) {
  const char quote = value.front();
  for (std::size_t i = 1; i < value.size(); ++i) {
    const bool escapesNext = quote == '"' && value[i] == '\\';
    if (escapesNext) {
      ++i;
    } else if (value[i] == quote) {
      return true;
    }
  }
  return false;
}

std::optional<YamlHint> unclosedQuote(const YamlLine& line, std::string_view text) {
  std::string_view value = line.afterKey();
  if (value.starts_with(':')) {
    value.remove_prefix(1);
  }
  value = trim(value);
  if (!value.starts_with('"') && !value.starts_with('\'')) {
    return std::nullopt;
  }

  // A `#` inside the quotes starts no comment, so the whole rest of the line counts.
  const std::size_t quote = offsetIn(text, value);
  const std::string_view rest = text.substr(quote);
  if (closesItsQuote(rest.substr(0, rest.find('\n')))) {
    return std::nullopt;
  }
  return YamlHint{quote, kOpenQuoteMessage};
}

std::optional<YamlHint> noSpaceAfterColon(const YamlLine& line) {
  // A list item such as `- /data:/mnt` is meant as text.
  if (line.key.empty() || line.key.starts_with('-')) {
    return std::nullopt;
  }

  const std::string_view rest = line.afterKey();
  const bool textFollowsColon = rest.size() > 1 && rest[0] == ':' && !isSpace(rest[1]);
  if (!textFollowsColon) {
    return std::nullopt;
  }
  return YamlHint{line.contentOffset() + line.key.size(), "a space is missing after the colon"};
}

}  // namespace

std::optional<YamlHint> silentYamlTrap(std::string_view text) {
  if (hasTooManyFlowMarks(text)) {
    return YamlHint{0, tooManyValuesMessage(), "limit"};
  }

  for (const YamlLine& line : structureLines(text)) {
    for (const auto check : {tabInIndentation, tooManyBrackets}) {
      if (auto hint = check(line)) {
        return hint;
      }
    }
  }
  return std::nullopt;
}

std::optional<YamlHint> likelyYamlMistake(std::string_view text) {
  for (const YamlLine& line : structureLines(text)) {
    if (auto hint = markdownFence(line)) {
      return hint;
    }
    if (auto hint = unclosedQuote(line, text)) {
      return hint;
    }
    if (auto hint = noSpaceAfterColon(line)) {
      return hint;
    }
  }
  return std::nullopt;
}

}  // namespace moeconf
