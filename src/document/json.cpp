// nlohmann_json gives no positions and stops at the first flaw. Hand-edited engine files have
// several flaws, each to be reported at its line, so this reader is our own.
#include "document/json.hpp"

#include <charconv>

#include "document/unicode.hpp"

namespace moeconf {
namespace {

/// The length of the comment that `text` starts with, or 0.
std::size_t commentLength(std::string_view text) {
  if (text.starts_with('#') || text.starts_with("//")) {
    return std::min(text.find('\n'), text.size());
  }
  if (!text.starts_with("/*")) {
    return 0;
  }
  const std::size_t end = text.find("*/", 2);
  return end == std::string_view::npos ? 0 : end + 2;
}

std::string_view afterBlanks(std::string_view text) {
  for (text = trim(text); commentLength(text) > 0; text = trim(text)) {
    text.remove_prefix(commentLength(text));
  }
  return text;
}

/// JSON's grammar for numbers, which is narrower than from_chars'.
bool isJsonNumber(std::string_view word) {
  if (word.starts_with('-')) {
    word.remove_prefix(1);
  }
  const std::size_t dot = word.find('.');
  return !word.empty() && isDigit(word[0]) && isDigit(word.back()) && !holds(word, '_') &&
         (word[0] != '0' || word.size() == 1 || !isDigit(word[1])) &&
         (dot == std::string_view::npos || isDigit(word[dot + 1]));
}

class JsonParser {
 public:
  JsonParser(const SourcePtr& source, JsonDialect dialect, Findings& findings)
      : source_(source), text_(source->text()), dialect_(dialect), findings_(findings) {}

  Node document() {
    skipBlanks();
    Node root;
    if (peek() == '"' && looksLikeJson(text_)) {
      flaw(at_, "a fragment: the outer { and } are missing",
           "complete the file; the engine reads no partial one");
      root = container(Node(Node::Kind::Object, here()), '\0', 1);
    } else {
      root = value(1);
    }
    skipBlanks();
    if (at_ < text_.size()) {
      fail(at_, "more text follows the end of the JSON document");
    }
    if (failed_) {
      return {};
    }
    return root;
  }

 private:
  char peek() const { return at_ < text_.size() && !failed_ ? text_[at_] : '\0'; }
  Origin here() const { return Origin::in(source_, at_); }

  void fail(std::size_t at, std::string message, RuleId rule = "syntax") {
    if (!failed_) {
      findings_.add(rule, {Origin::in(source_, at)}, std::move(message));
    }
    failed_ = true;
  }

  void expected(std::string_view what) {
    const std::string_view rest = text_.substr(at_);
    for (const std::string_view mark : {"：", "，", "“", "”"}) {
      if (rest.starts_with(mark)) {
        fail(at_, formatted("the full-width {} is not JSON; type it in ASCII", mark));
      }
    }
    fail(at_, formatted("expected {}{}", what, rest.empty() ? ", but the text ends here" : ""));
  }

  /// Something that is plain to a reader, and that a strict parser refuses.
  void flaw(std::size_t at, std::string message, std::string help) {
    if (dialect_ == JsonDialect::Relaxed) {
      return;
    }
    findings_.add("strict-json", {Origin::in(source_, at)}, std::move(message))
        .help(std::move(help));
  }

  /// As a flaw, but not so plain that our own inputs may have it.
  void mistake(std::size_t at, const std::string& message, std::string help) {
    if (dialect_ == JsonDialect::Relaxed) {
      fail(at, formatted("{}; {}", message, help));
    }
    flaw(at, message, std::move(help));
  }

  void skipBlanks() {
    while (true) {
      while (isSpace(peek())) {
        ++at_;
      }
      const std::size_t length =
          peek() == '#' || peek() == '/' ? commentLength(text_.substr(at_)) : 0;
      if (length == 0) {
        return;
      }
      flaw(at_, "a comment, which JSON does not allow", "remove it");
      at_ += length;
    }
  }

  Node value(std::size_t depth) {
    if (++values_ > kMaxValues) {
      fail(at_, "more than the limit of 100,000 values", "limit");
    }
    if (peek() == '"') {
      Origin origin = here();
      return {string(), std::move(origin)};
    }
    if (peek() != '{' && peek() != '[') {
      return word();
    }
    if (depth > kMaxDepth) {
      fail(at_, "nested deeper than the limit of 64 levels", "limit");
    }
    const bool isObject = peek() == '{';
    Node node(isObject ? Node::Kind::Object : Node::Kind::Array, here());
    ++at_;
    return container(std::move(node), isObject ? '}' : ']', depth);
  }

  Node container(Node node, char closer, std::size_t depth) {
    skipBlanks();
    while (!failed_ && peek() != closer) {
      if (text_.substr(at_).starts_with("...")) {
        skipEllipsis(node);
        continue;
      }
      if (node.isObject()) {
        member(node, depth);
      } else {
        node.push(value(depth + 1));
      }
      separator(closer);
    }
    if (!failed_ && closer != '\0') {
      ++at_;
    }
    return node;
  }

  void skipEllipsis(Node& node) {
    if (dialect_ == JsonDialect::Relaxed) {
      fail(at_, "'...' stands for text that is still to be filled in");
    }
    if (!failed_) {
      findings_.add("placeholder", {here()}, "'...' stands for text that is still to be filled in");
    }
    if (node.isArray()) {
      node.push(Node(Node::Kind::Unknown, here()));
    }
    while (peek() == '.' || peek() == ',') {
      ++at_;
    }
    skipBlanks();
  }

  void separator(char closer) {
    const std::size_t valueEnd = at_;
    skipBlanks();
    if (peek() == ',') {
      const std::size_t comma = at_++;
      skipBlanks();
      if (!failed_ && peek() == closer) {
        flaw(comma, "a trailing comma, which JSON does not allow", "remove it");
      }
    } else if (peek() == '"' || peek() == '{') {
      mistake(valueEnd, "a comma is missing", "add it");
    } else if (peek() != closer && peek() != '.') {
      expected(closer == ']' ? "',' or ']'" : "',' or '}'");
    }
  }

  void member(Node& object, std::size_t depth) {
    if (peek() != '"') {
      expected("a key in double quotes");
    }
    const std::size_t keyAt = at_;
    const std::string key = string();
    skipBlanks();
    if (peek() != ':') {
      expected("':' after the key");
    }
    if (failed_) {
      return;
    }
    ++at_;
    skipBlanks();
    Node item = value(depth + 1);
    item.origin.keyOffset = static_cast<std::uint32_t>(keyAt);
    if (const Node& first = object[key]; first.present()) {
      findings_
          .add(dialect_ == JsonDialect::Strict ? RuleId("repeated-key") : RuleId("duplicate-key"),
               {item.origin.key()},
               formatted("{} is given twice; the first is on line {}", shown(Node(key, here())),
                         source_->position(first.origin.keyOffset).line))
          .help("keep one");
    }
    object.set(key, std::move(item));
  }

  Node word() {
    const Origin origin = here();
    const std::size_t start = at_;
    while (isAlphanumeric(peek()) || holds(std::string_view("+-._<>"), peek())) {
      ++at_;
    }
    const std::string_view text = text_.substr(start, at_ - start);
    if (text == "true" || text == "false") {
      return {text == "true", origin};
    }
    if (text == "null") {
      return Node(Node::Kind::Null, origin);
    }
    if (isJsonNumber(text)) {
      if (Node number = Node::plain(std::string(text), origin); number.number()) {
        return number;
      }
      if (const auto tooLargeForInt = parseNumber(text)) {
        return {*tooLargeForInt, origin};
      }
    }
    if (text.empty()) {
      expected("a value");
    } else if (hasLeadingZero(text)) {
      mistake(start,
              formatted("{} has a leading zero, so it is ambiguous", shown(Node(text, origin))),
              "remove the zero");
    } else if (dialect_ == JsonDialect::Relaxed &&
               !Node::plain(std::string(text), origin).isString()) {
      return Node::plain(std::string(text), origin);
    } else {
      mistake(start, formatted("{} is not a JSON value", shown(Node(text, origin))),
              "write a number, true, false, or text in double quotes");
    }
    return Node(Node::Kind::Unknown, origin);
  }

  std::string string() {
    std::string result;
    if (failed_) {
      return result;
    }
    const std::size_t start = at_++;
    bool ascii = true;
    while (!failed_) {
      std::size_t end = at_;
      for (; end < text_.size() && text_[end] != '"' && text_[end] != '\\' && text_[end] != '\n';
           ++end) {
        ascii = ascii && static_cast<unsigned char>(text_[end]) < 0x80;
        if (text_[end] == '\t') {
          flaw(end, "a tab inside a string, which JSON does not allow", "write \\t");
        }
      }
      result.append(text_.substr(at_, end - at_));
      at_ = end;
      if (peek() == '"') {
        break;
      }
      if (peek() == '\\') {
        escape(result);
      } else {
        fail(start, "this quote is never closed");
      }
    }
    if (!ascii && !isUtf8(result)) {
      fail(start, "this text is not UTF-8; save the file as UTF-8", "encoding");
    }
    if (!failed_) {
      ++at_;
    }
    return result;
  }

  std::optional<char32_t> codeUnit() {
    const std::string_view escape = text_.substr(at_, 6);
    std::uint32_t unit = 0;
    if (escape.size() < 6 || !escape.starts_with("\\u") ||
        std::from_chars(escape.data() + 2, escape.data() + 6, unit, 16).ptr != escape.data() + 6) {
      return std::nullopt;
    }
    at_ += escape.size();
    return unit;
  }

  void escape(std::string& result) {
    constexpr std::string_view kLetters = "\"\\/bfnrt";
    constexpr std::string_view kMeanings = "\"\\/\b\f\n\r\t";
    const std::size_t start = at_;
    if (const auto index =
            at_ + 1 < text_.size() ? kLetters.find(text_[at_ + 1]) : std::string_view::npos;
        index != std::string_view::npos) {
      result += kMeanings[index];
      at_ += 2;
      return;
    }
    std::optional<char32_t> character = codeUnit();
    if (character && isHighSurrogate(*character)) {
      const char32_t low = codeUnit().value_or(0);
      character =
          isLowSurrogate(low) ? std::optional(fromSurrogates(*character, low)) : std::nullopt;
    }
    if (!character || isLowSurrogate(*character)) {
      fail(start, "not a valid escape; write a backslash as \\\\");
      return;
    }
    appendCharacter(result, *character);
  }

  const SourcePtr& source_;
  std::string_view text_;
  JsonDialect dialect_;
  Findings& findings_;
  std::size_t at_ = 0;
  std::size_t values_ = 0;
  bool failed_ = false;
};

}  // namespace

bool looksLikeJson(std::string_view text) {
  text = afterBlanks(text);
  if (text.starts_with('{')) {
    text = afterBlanks(text.substr(1));
    return text.empty() || text.starts_with('"') || text.starts_with('}') ||
           text.starts_with("...");
  }
  const std::size_t close = text.starts_with('"') ? text.find('"', 1) : std::string_view::npos;
  if (close == std::string_view::npos) {
    return false;
  }
  // `"key": value` is YAML too. A fragment of an engine's file opens with a section, whose name
  // ends so.
  const std::string key = lower(text.substr(0, close));
  return (key.ends_with("config") || key.ends_with("_env")) &&
         trim(text.substr(close + 1)).starts_with(':');
}

Node parseJson(const SourcePtr& source, JsonDialect dialect, Findings& findings) {
  return JsonParser(source, dialect, findings).document();
}

Node parseJsonText(const Node& holder, std::string& failure) {
  Findings findings;
  const Node tree = parseJson(std::make_shared<Source>("", holder.text(), Storage{}),
                              JsonDialect::Strict, findings);
  if (!findings.failed()) {
    return tree.stamped(holder.origin);
  }
  for (const Diagnostic& diagnostic : findings.diagnostics()) {
    if (diagnostic.severity != Severity::Error || !failure.empty()) {
      continue;
    }
    failure = formatted("{} ({}character {})", diagnostic.message,
                        diagnostic.line > 1 ? formatted("its line {}, ", diagnostic.line) : "",
                        diagnostic.column);
  }
  return {};
}

}  // namespace moeconf
