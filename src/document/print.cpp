#include "document/print.hpp"

#include <algorithm>

#include "document/character_set.hpp"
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

void appendEscaped(std::string& out, char32_t character) {
  if (character == '\n') {
    out += "\\n";
  } else if (character == '"' || character == '\\') {
    out += '\\';
    out += static_cast<char>(character);
  } else if (isControl(character) || isUnsafeInYaml(character)) {
    out += formatted("\\u{:04x}", static_cast<unsigned>(character));
  } else {
    appendCharacter(out, character);
  }
}

void appendQuoted(std::string& out, std::string_view text) {
  constexpr char32_t kReplacementCharacter = U'\uFFFD';

  out += '"';
  while (!text.empty()) {
    const std::string_view plain(text.begin(), std::ranges::find_if_not(text, isPlainAscii));
    out += plain;
    text.remove_prefix(plain.size());

    if (!text.empty()) {
      appendEscaped(out, takeCharacter(text).value_or(kReplacementCharacter));
    }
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

/// The caller indents the first line and ends the last one.
void appendYaml(std::string& out, const Node& node, std::size_t indent) {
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
    appendYaml(out, child, indent + kIndentStep);
  }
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

std::string toYaml(const Node& node) {
  std::string out;
  appendYaml(out, node, 0);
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
  return "'" + replaced(text, "'", R"('\'')") + "'";
}

}  // namespace moeconf
