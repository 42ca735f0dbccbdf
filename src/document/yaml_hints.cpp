#include "document/yaml_hints.hpp"

#include "document/node.hpp"

namespace moeconf {
namespace {

struct Line {
  std::size_t offset;
  std::string_view indent;
  std::string_view content;
};

/// The lines that carry structure: no blanks, comments or block scalar contents.
std::vector<Line> structureLines(std::string_view text) {
  std::vector<Line> lines;
  std::optional<std::size_t> blockIndent;
  for (const std::string_view line : split(text, "\n")) {
    const std::size_t start = line.find_first_not_of(" \t");
    if (start == std::string_view::npos ||
        (blockIndent && line.find_first_not_of(' ') > *blockIndent)) {
      continue;
    }
    blockIndent.reset();
    if (line[start] == '#') {
      continue;
    }
    const std::string_view content = trim(line.substr(0, line.find(" #")));
    lines.push_back(
        {static_cast<std::size_t>(line.data() - text.data()), line.substr(0, start), content});
    if (oneOf(content.substr(content.rfind(' ') + 1), {"|", "|-", "|+", ">", ">-", ">+"})) {
      blockIndent = start;
    }
  }
  return lines;
}

/// The length of the list dash and the plain key that a line starts with.
std::size_t keyLength(std::string_view content) {
  std::size_t end = content.starts_with("- ") ? 2 : 0;
  while (end < content.size() &&
         (isAlphanumeric(content[end]) || holds(std::string_view("_-."), content[end]))) {
    ++end;
  }
  return end;
}

bool opensTooDeep(std::string_view text) {
  return std::ranges::count(text.substr(0, text.find_first_not_of("[ ")), '[') >
         static_cast<std::ptrdiff_t>(kMaxDepth);
}

bool closesOnItsLine(std::string_view value) {
  for (std::size_t i = 1; i < value.size(); ++i) {
    if (value[0] == '"' && value[i] == '\\') {
      ++i;
    } else if (value[i] == value[0]) {
      return true;
    }
  }
  return false;
}

}  // namespace

std::optional<YamlHint> silentYamlTrap(std::string_view text) {
  for (const Line& line : structureLines(text)) {
    const std::size_t start = line.offset + line.indent.size();
    if (const std::size_t tab = line.indent.find('\t'); tab != std::string_view::npos) {
      return YamlHint{line.offset + tab, "a tab in the indentation; YAML needs spaces"};
    }
    const std::size_t key = keyLength(line.content);
    const std::string_view rest = line.content.substr(key);
    for (const std::string_view space : {"\u00A0", "\u3000"}) {
      if (line.content.starts_with(space) ||
          (rest.starts_with(':') && rest.substr(1).starts_with(space))) {
        return YamlHint{start + line.content.find(space),
                        "a no-break or full-width space; type an ASCII space"};
      }
    }
    if (key > 0 && trim(rest).starts_with("：")) {
      return YamlHint{start + line.content.find("："),
                      "a full-width colon; type an ASCII colon and a space"};
    }
    // yaml-cpp scans a whole run of brackets before it reports the first.
    if (const auto run = line.content.find('[');
        run != std::string_view::npos && opensTooDeep(line.content.substr(run))) {
      return YamlHint{start + run, "nested deeper than the limit of 64 levels", "limit"};
    }
  }
  return std::nullopt;
}

std::optional<YamlHint> likelyYamlMistake(std::string_view text) {
  for (const Line& line : structureLines(text)) {
    const std::size_t key = keyLength(line.content);
    const std::size_t keyEnd = line.offset + line.indent.size() + key;
    const std::string_view rest = line.content.substr(key);
    const std::string_view value = trim(rest.substr(rest.starts_with(':') ? 1 : 0));
    const auto valueAt = static_cast<std::size_t>(value.data() - text.data());
    const std::string_view valueLine = text.substr(valueAt, text.find('\n', valueAt) - valueAt);
    if ((value.starts_with('"') || value.starts_with('\'')) && !closesOnItsLine(valueLine)) {
      return YamlHint{valueAt, "this quote is never closed"};
    }
    if (key > 0 && !line.content.starts_with('-') && rest.size() > 1 && rest[0] == ':' &&
        !isSpace(rest[1])) {
      return YamlHint{keyEnd, "a space is missing after the colon"};
    }
  }
  return std::nullopt;
}

}  // namespace moeconf
