#include "document/print.hpp"

#include "document/unicode.hpp"

namespace moeconf {
namespace {

/// In double quotes, with escapes that JSON and YAML share.
void appendQuoted(std::string& out, std::string_view text) {
  out += '"';
  while (!text.empty()) {
    const auto isBare = [](char c) { return c >= ' ' && c <= '~' && c != '"' && c != '\\'; };
    const auto bare =
        static_cast<std::size_t>(std::ranges::find_if_not(text, isBare) - text.begin());
    out += text.substr(0, bare);
    text.remove_prefix(bare);
    if (text.empty()) {
      break;
    }
    const char32_t character = takeCharacter(text).value_or(U'\uFFFD');
    const bool unsafeInYaml =
        holds(std::u32string_view(U"\u2028\u2029\uFEFF\uFFFE\uFFFF"), character);
    if (character == '\n') {
      out += "\\n";
    } else if (isControl(character) || unsafeInYaml) {
      out += formatted("\\u{:04x}", static_cast<unsigned>(character));
    } else {
      if (character == '"' || character == '\\') {
        out += '\\';
      }
      appendCharacter(out, character);
    }
  }
  out += '"';
}

bool isContainer(const Node& node) {
  return node.isArray() || node.isObject();
}

/// Empty containers and lists of numbers read best on one line.
bool fitsOneLine(const Node& node) {
  if (node.isObject()) {
    return node.size() == 0;
  }
  return std::ranges::all_of(
      node, [](const Node& item) { return item.isArray() ? fitsOneLine(item) : !!item.number(); });
}

void appendInline(std::string& out, const Node& node, std::string_view separator) {
  if (isContainer(node)) {
    out += node.isArray() ? '[' : '{';
    for (const Node& child : node) {
      if (&child != &*node.begin()) {
        out += separator;
      }
      if (node.isObject()) {
        appendQuoted(out, child.key());
        out += ':';
      }
      appendInline(out, child, separator);
    }
    out += node.isArray() ? ']' : '}';
  } else if (node.isString()) {
    appendQuoted(out, node.text());
  } else if (const auto whole = node.integer()) {
    out += std::to_string(*whole);
  } else if (const auto real = node.number()) {
    out += numberText(*real);
  } else {
    out += node.boolean() ? (node.isTrue() ? "true" : "false") : "null";
  }
}

void appendJson(std::string& out, const Node& node, std::size_t indent) {
  if (fitsOneLine(node)) {
    return appendInline(out, node, ", ");
  }
  out += node.isArray() ? '[' : '{';
  for (const Node& child : node) {
    out.append(&child == &*node.begin() ? "\n" : ",\n").append(indent + 2, ' ');
    if (node.isObject()) {
      appendQuoted(out, child.key());
      out += ": ";
    }
    appendJson(out, child, indent + 2);
  }
  out.append("\n").append(indent, ' ') += node.isArray() ? ']' : '}';
}

void appendYamlText(std::string& out, std::string_view text) {
  const bool path = text.starts_with('/') || text.starts_with("./");
  const bool length = text.ends_with('k') && allDigits(text.substr(0, text.size() - 1));
  const bool safe = madeOf(text, "_./-") && (isLetter(text[0]) || path || length) &&
                    !parseSwitch(text) && !oneOf(lower(text), {"y", "n", "null"});
  if (safe) {
    out += text;
  } else {
    appendQuoted(out, text);
  }
}

/// The caller has already indented the first line.
void appendYaml(std::string& out, const Node& node, std::size_t indent) {
  constexpr std::size_t kLongestSimpleKey = 128;
  if (fitsOneLine(node)) {
    node.isString() ? appendYamlText(out, node.text()) : appendInline(out, node, ", ");
    out += '\n';
    return;
  }
  for (const Node& child : node) {
    if (&child != &*node.begin()) {
      out.append(indent, ' ');
    }
    if (node.isArray()) {
      out += "- ";
    } else {
      const bool longKey = child.key().size() > kLongestSimpleKey;
      if (longKey) {
        out += "? ";
      }
      appendYamlText(out, child.key());
      if (longKey) {
        out.append("\n").append(indent, ' ');
      }
      fitsOneLine(child) ? out.append(": ") : out.append(":\n").append(indent + 2, ' ');
    }
    appendYaml(out, child, indent + 2);
  }
}

}  // namespace

std::string toJson(const Node& node) {
  std::string out;
  appendJson(out, node, 0);
  return out += '\n';
}

std::string toCompactJson(const Node& node) {
  std::string out;
  appendInline(out, node, ",");
  return out;
}

std::string toYaml(const Node& node) {
  std::string out;
  appendYaml(out, node, 0);
  return out;
}

std::string toBareText(const Node& node) {
  return node.isString() ? node.text() : toCompactJson(node);
}

std::string shellWord(std::string_view text) {
  if (madeOf(text, "_./:=+@%-")) {
    return std::string(text);
  }
  return "'" + replaced(text, "'", R"('\'')") + "'";
}

}  // namespace moeconf
