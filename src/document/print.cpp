#include "document/print.hpp"

#include <algorithm>

#include "document/character_set.hpp"
#include "document/pasted.hpp"
#include "document/unicode.hpp"

namespace moeconf {
namespace {

/// The spaces for each level of nesting.
constexpr std::size_t kIndentStep = 2;

void appendLineBreak(std::string& out, std::size_t indent) {
  out += '\n';
  out.append(indent, ' ');
}

// Quoted text, with the escapes that JSON and YAML share.

bool isPlainAscii(char c) {
  const bool isPrintable = c >= ' ' && c <= '~';
  return isPrintable && c != '"' && c != '\\';
}

/// YAML 1.1 reads the first two as line breaks, and does not allow the others in a text.
bool isUnsafeInYaml(char32_t character) {
  return holds(std::u32string_view(U"\u2028\u2029\uFEFF\uFFFE\uFFFF"), character);
}

void appendCodePoint(std::string& out, char32_t character) {
  out += formatted("\\u{:04x}", static_cast<unsigned>(character));
}

void appendEscaped(std::string& out, char32_t character) {
  if (character == '\n') {
    out += "\\n";
  } else if (character == '"' || character == '\\') {
    out += '\\';
    out += static_cast<char>(character);
  } else if (isControl(character) || isUnsafeInYaml(character)) {
    appendCodePoint(out, character);
  } else {
    appendCharacter(out, character);
  }
}

/// An escape shows a reader, and `check`, that a hidden character is meant. Text in another script
/// has such characters of its own.
void appendUnusualText(std::string& out, std::string_view text) {
  constexpr char32_t kReplacementCharacter = U'\uFFFD';

  const bool showsHidden = !isOtherScript(text);
  while (!text.empty()) {
    const auto pasted = pastedCharacterAt(text);
    const char32_t character = takeCharacter(text).value_or(kReplacementCharacter);
    if (showsHidden && pasted && pasted->isHidden()) {
      appendCodePoint(out, character);
    } else {
      appendEscaped(out, character);
    }
  }
}

void appendQuoted(std::string& out, std::string_view text) {
  const std::string_view plain(text.begin(), std::ranges::find_if_not(text, isPlainAscii));

  out += '"';
  out += plain;
  if (plain.size() < text.size()) {
    appendUnusualText(out, text.substr(plain.size()));
  }
  out += '"';
}

// JSON.

/// True for a scalar, an empty container, and a list of numbers or of such lists.
bool fitsOneLine(const Node& node) {
  if (node.isObject()) {
    return node.size() == 0;
  }
  return std::ranges::all_of(node, [](const Node& item) {
    return item.number().has_value() || (item.isArray() && fitsOneLine(item));
  });
}

char openingBracket(const Node& container) {
  return container.isArray() ? '[' : '{';
}

char closingBracket(const Node& container) {
  return container.isArray() ? ']' : '}';
}

void appendJsonScalar(std::string& out, const Node& node) {
  if (node.isString()) {
    appendQuoted(out, node.text());
  } else if (const auto whole = node.integer()) {
    out += std::to_string(*whole);
  } else if (const auto real = node.number()) {
    out += numberText(*real);
  } else if (const auto on = node.boolean()) {
    out += *on ? "true" : "false";
  } else {
    out += "null";
  }
}

void appendJsonOnOneLine(std::string& out, const Node& node, std::string_view comma) {
  if (!node.isContainer()) {
    appendJsonScalar(out, node);
    return;
  }

  out += openingBracket(node);
  bool isFirst = true;
  for (const Node& child : node) {
    if (!std::exchange(isFirst, false)) {
      out += comma;
    }
    if (node.isObject()) {
      appendQuoted(out, child.key());
      out += ':';
    }
    appendJsonOnOneLine(out, child, comma);
  }
  out += closingBracket(node);
}

void appendIndentedJson(std::string& out, const Node& node, std::size_t indent) {
  if (fitsOneLine(node)) {
    appendJsonOnOneLine(out, node, ", ");
    return;
  }

  out += openingBracket(node);
  bool isFirst = true;
  for (const Node& child : node) {
    if (!std::exchange(isFirst, false)) {
      out += ',';
    }
    appendLineBreak(out, indent + kIndentStep);
    if (node.isObject()) {
      appendQuoted(out, child.key());
      out += ": ";
    }
    appendIndentedJson(out, child, indent + kIndentStep);
  }
  appendLineBreak(out, indent);
  out += closingBracket(node);
}

// YAML.

bool isSafeWithoutQuotes(std::string_view text) {
  if (!madeOf(text, "_./-")) {
    return false;
  }

  const bool isPath = text.starts_with('/') || text.starts_with("./");
  const bool isLength = text.ends_with('k') && allDigits(text.substr(0, text.size() - 1));
  const bool cannotBeNumber = isLetter(text.front()) || isPath || isLength;
  const bool isKeyword = parseSwitch(text).has_value() || oneOf(lower(text), {"y", "n", "null"});
  return cannotBeNumber && !isKeyword;
}

void appendYamlText(std::string& out, std::string_view text) {
  if (isSafeWithoutQuotes(text)) {
    out += text;
  } else {
    appendQuoted(out, text);
  }
}

/// Writes a member's key, and moves to where its value starts.
void appendYamlKey(std::string& out, const Node& member, std::size_t indent) {
  // YAML limits the length of a key that has no `?` before it. PyYAML's writer uses this limit.
  constexpr std::size_t kLongestSimpleKey = 128;

  if (member.key().size() > kLongestSimpleKey) {
    out += "? ";
    appendYamlText(out, member.key());
    appendLineBreak(out, indent);
  } else {
    appendYamlText(out, member.key());
  }

  out += ':';
  if (fitsOneLine(member)) {
    out += ' ';
  } else {
    appendLineBreak(out, indent + kIndentStep);
  }
}

/// Whether the text is whole lines that need no escape, and whose first sets the indentation.
bool fitsLiteralBlock(std::string_view text) {
  if (!text.ends_with('\n') || text.ends_with("\n\n") || isSpace(text.front())) {
    return false;
  }

  while (!text.empty()) {
    const std::optional<char32_t> character = takeCharacter(text);
    if (!character || isUnsafeInYaml(*character) || (isControl(*character) && character != U'\n')) {
      return false;
    }
  }
  return true;
}

void appendLiteralBlock(std::string& out, std::string_view text, std::size_t indent) {
  out += '|';
  while (!text.empty()) {
    const std::string_view line = text.substr(0, text.find('\n'));
    appendLineBreak(out, line.empty() ? 0 : indent);
    out += line;
    text.remove_prefix(line.size() + 1);
  }
}

/// The caller indents the first line and ends the last one.
void appendYaml(std::string& out, const Node& node, std::size_t indent, YamlLines lines) {
  if (node.isString() && lines == YamlLines::AsBlock && fitsLiteralBlock(node.text())) {
    appendLiteralBlock(out, node.text(), indent);
    return;
  }
  if (node.isString()) {
    appendYamlText(out, node.text());
    return;
  }
  if (fitsOneLine(node)) {
    appendJsonOnOneLine(out, node, ", ");
    return;
  }

  bool isFirst = true;
  for (const Node& child : node) {
    if (!std::exchange(isFirst, false)) {
      appendLineBreak(out, indent);
    }
    if (node.isArray()) {
      out += "- ";
    } else {
      appendYamlKey(out, child, indent);
    }
    appendYaml(out, child, indent + kIndentStep, lines);
  }
}

// Shell words.

/// Whether `text` starts with a character that an editor would change or hide.
bool needsShellEscape(std::string_view text) {
  if (const auto pasted = pastedCharacterAt(text)) {
    return pasted->isHidden();
  }
  const char first = text.front();
  return isAscii(first) && isControl(static_cast<char32_t>(first)) && first != '\n' &&
         first != '\t';
}

/// Text in another script has hidden characters of its own. In a word of several lines, a curly
/// quote could be taken for the word's end.
bool needsEscapedWord(std::string_view text) {
  if (std::ranges::all_of(text, [](char c) { return c >= ' ' && c <= '~'; })) {
    return false;
  }

  const bool showsHidden = !isOtherScript(text);
  const bool hasLines = contains(text, "\n");
  for (; !text.empty(); text.remove_prefix(1)) {
    const auto pasted = pastedCharacterAt(text);
    const bool isCurly = pasted && pasted->kind == PastedCharacter::Kind::SingleQuote;
    if ((needsShellEscape(text) && (!pasted || showsHidden)) || (isCurly && hasLines)) {
      return true;
    }
  }
  return false;
}

/// The form `$'a\r'`. It spells bytes, because `\u` depends on the locale.
std::string escapedShellWord(std::string_view text) {
  std::string word = "$'";
  while (!text.empty()) {
    const auto pasted = pastedCharacterAt(text);
    const std::string_view character = text.substr(0, pasted ? pasted->size : 1);

    if (character == "\r") {
      word += "\\r";
    } else if (character == "\n") {
      word += "\\n";
    } else if (character == "'" || character == "\\") {
      word.append("\\").append(character);
    } else if (needsShellEscape(text)) {
      for (const char byte : character) {
        word += formatted("\\x{:02x}", static_cast<unsigned>(static_cast<unsigned char>(byte)));
      }
    } else {
      word += character;
    }
    text.remove_prefix(character.size());
  }
  return word + "'";
}

}  // namespace

std::string toJson(const Node& node) {
  std::string out;
  appendIndentedJson(out, node, 0);
  out += '\n';
  return out;
}

std::string toCompactJson(const Node& node) {
  std::string out;
  appendJsonOnOneLine(out, node, ",");
  return out;
}

std::string toYaml(const Node& node, YamlLines lines) {
  std::string out;
  appendYaml(out, node, 0, lines);
  out += '\n';
  return out;
}

std::string toBareText(const Node& node) {
  return node.isString() ? node.text() : toCompactJson(node);
}

std::string shellWord(std::string_view text) {
  static constexpr auto kNeedNoQuotes = CharacterSet::alphanumericAnd("_./:=+@%-");

  if (kNeedNoQuotes.makesUp(text)) {
    return std::string(text);
  }
  if (needsEscapedWord(text)) {
    return escapedShellWord(text);
  }
  return "'" + replaced(text, "'", R"('\'')") + "'";
}

}  // namespace moeconf
