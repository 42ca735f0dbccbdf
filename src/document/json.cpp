// nlohmann_json gives no positions and stops at the first flaw. An engine file that was edited by
// hand can have several flaws, and each must be reported at its line. So this reader is our own.
#include "document/json.hpp"

#include <algorithm>

#include "document/json_scanner.hpp"
#include "document/parse_errors.hpp"
#include "document/pasted_finder.hpp"
#include "document/unicode.hpp"

namespace moeconf {
namespace {

/// Manuals leave parts of a file out with this mark.
constexpr std::string_view kEllipsis = "...";

/// Checks the parts of JSON's grammar for numbers that are stricter than `parseNumber`.
bool followsJsonNumberGrammar(std::string_view word) {
  if (word.starts_with('-')) {
    word.remove_prefix(1);
  }
  if (word.empty() || !isDigit(word.front()) || !isDigit(word.back())) {
    return false;
  }

  const bool hasZeroBeforeDigit = word.size() > 1 && word[0] == '0' && isDigit(word[1]);
  const std::size_t dot = word.find('.');
  const bool lacksFraction = dot != std::string_view::npos && !isDigit(word[dot + 1]);
  return !hasZeroBeforeDigit && !lacksFraction && !holds(word, '_');
}

/// `word` must follow JSON's grammar. The result is a string if it is not a number after all.
Node jsonNumber(std::string_view word, const Origin& origin) {
  Node number = Node::plain(std::string(word), origin);
  if (number.isString()) {
    if (const auto tooLargeForInteger = parseNumber(word)) {
      number = Node(*tooLargeForInteger, origin);
    }
  }
  return number;
}

class JsonParser {
 public:
  JsonParser(const SourcePtr& source, JsonDialect dialect, Findings& findings)
      : source_(*source),
        scanner_(source, dialect, findings),
        dialect_(dialect),
        findings_(findings) {}

  Node parse() {
    scanner_.skipSpacesAndComments();
    const bool isFragment = scanner_.peek() == '"' && looksLikeJson(source_.text());
    Node root = isFragment ? parseFragment() : parseValue();

    scanner_.skipSpacesAndComments();
    if (!scanner_.atEnd()) {
      scanner_.fail(scanner_.offset(), "more text follows the end of the JSON document");
    }
    if (scanner_.failed()) {
      return {};
    }
    return root;
  }

 private:
  /// Reads the members of an object that has no braces.
  Node parseFragment() {
    scanner_.reportExtension(scanner_.offset(), "a fragment: the outer { and } are missing",
                             "complete the file; the engine reads no partial one");
    Node object(Node::Kind::Object, scanner_.here());
    parseChildren(object, JsonScanner::kEnd);
    return object;
  }

  Node parseValue() {
    if (++valueCount_ > kMaxValues) {
      scanner_.fail(scanner_.offset(), tooManyValuesMessage(), "limit");
    }

    switch (scanner_.peek()) {
      case '"':
        return parseString();
      case '{':
        return parseContainer(Node::Kind::Object, '}');
      case '[':
        return parseContainer(Node::Kind::Array, ']');
      default:
        return parseWord();
    }
  }

  Node parseString() {
    Origin origin = scanner_.here();
    std::string unescaped;
    return {scanner_.takeString(unescaped), std::move(origin)};
  }

  Node parseContainer(Node::Kind kind, char closer) {
    if (depth_ >= kMaxDepth) {
      scanner_.fail(scanner_.offset(), kTooDeepMessage, "limit");
    }

    Node container(kind, scanner_.here());
    scanner_.advance();
    parseChildren(container, closer);
    scanner_.advance();
    return container;
  }

  /// Reads members or items up to `closer`.
  void parseChildren(Node& container, char closer) {
    ++depth_;
    scanner_.skipSpacesAndComments();
    while (!scanner_.failed() && scanner_.peek() != closer) {
      if (scanner_.rest().starts_with(kEllipsis)) {
        parseEllipsis(container);
        continue;
      }

      if (container.isObject()) {
        parseMember(container);
      } else {
        container.push(parseValue());
      }
      parseComma(closer);
    }
    --depth_;
  }

  void parseEllipsis(Node& container) {
    constexpr const char* kMessage = "'...' stands for text that is still to be filled in";
    if (dialect_ == JsonDialect::Relaxed) {
      scanner_.fail(scanner_.offset(), kMessage);
      return;
    }

    findings_.add("placeholder", {scanner_.here()}, kMessage);
    if (container.isArray()) {
      container.push(Node(Node::Kind::Unknown, scanner_.here()));
    }
    while (scanner_.peek() == '.' || scanner_.peek() == ',') {
      scanner_.advance();
    }
    scanner_.skipSpacesAndComments();
  }

  /// Reads what follows a member or an item.
  void parseComma(char closer) {
    const std::size_t valueEnd = scanner_.offset();
    scanner_.skipSpacesAndComments();
    const char next = scanner_.peek();

    if (next == ',') {
      const std::size_t comma = scanner_.offset();
      scanner_.advance();
      scanner_.skipSpacesAndComments();
      if (scanner_.peek() == closer) {
        scanner_.reportExtension(comma, "a trailing comma, which JSON does not allow", "remove it");
      }
      return;
    }

    const bool startsValue = next == '"' || next == '{';
    const bool mayStartEllipsis = next == '.';
    if (startsValue) {
      scanner_.reportMistake(valueEnd, "a comma is missing", "add it");
    } else if (next != closer && !mayStartEllipsis) {
      scanner_.failExpecting(closer == ']' ? "',' or ']'" : "',' or '}'");
    }
  }

  void parseMember(Node& object) {
    if (scanner_.peek() != '"') {
      scanner_.failExpecting("a key in double quotes");
      return;
    }
    const std::size_t keyOffset = scanner_.offset();
    std::string unescaped;
    const std::string_view key = scanner_.takeString(unescaped);

    scanner_.skipSpacesAndComments();
    if (scanner_.peek() != ':') {
      scanner_.failExpecting("':' after the key");
      return;
    }
    scanner_.advance();
    scanner_.skipSpacesAndComments();

    Node value = parseValue();
    value.origin.keyOffset = static_cast<std::uint32_t>(keyOffset);
    if (Node* first = object.find(key)) {
      reportRepeatedKey(Node(key, value.origin.key()), *first);
      first->become(std::move(value));
    } else {
      object.append(key, std::move(value));
    }
  }

  void reportRepeatedKey(const Node& key, const Node& first) {
    const bool isStrict = dialect_ == JsonDialect::Strict;
    const RuleId rule = isStrict ? RuleId("repeated-key") : RuleId("duplicate-key");
    findings_.add(rule, {key}, repeatedKeyMessage(key, first, source_)).help("keep one");
  }

  Node parseWord() {
    const Origin origin = scanner_.here();
    const std::string_view word = scanner_.takeWord();
    if (word == "true" || word == "false") {
      return {word == "true", origin};
    }
    if (word == "null") {
      return Node(Node::Kind::Null, origin);
    }
    return parseOtherWord(word, origin);
  }

  Node parseOtherWord(std::string_view word, const Origin& origin) {
    const bool isNumber = followsJsonNumberGrammar(word);
    Node value = isNumber ? jsonNumber(word, origin) : Node::plain(std::string(word), origin);

    // moeconf's own inputs may spell a value as YAML does, such as `yes` or `18_000`.
    const bool isAllowed = isNumber || dialect_ == JsonDialect::Relaxed;
    if (!isAllowed || value.isString()) {
      reportBadWord(Node(word, origin));
      value = Node(Node::Kind::Unknown, origin);
    }
    return value;
  }

  void reportBadWord(const Node& word) {
    const std::size_t offset = word.origin.offset;
    if (word.text().empty()) {
      scanner_.failExpecting("a value");
    } else if (hasLeadingZero(word.text())) {
      scanner_.reportMistake(offset, shown(word) + " has a leading zero, so it is ambiguous",
                             "remove the zero");
    } else {
      scanner_.reportMistake(offset, shown(word) + " is not a JSON value",
                             "write a number, true, false, or text in double quotes");
    }
  }

  const Source& source_;
  JsonScanner scanner_;
  JsonDialect dialect_;
  Findings& findings_;
  /// The number of containers that are open.
  std::size_t depth_ = 0;
  std::size_t valueCount_ = 0;
};

std::string_view afterSpacesAndComments(std::string_view text) {
  text = trim(text);
  while (const auto length = jsonCommentLength(text)) {
    text = trim(text.substr(*length));
  }
  return text;
}

/// `{key: value}` is YAML, so what follows the brace decides.
bool startsJsonObject(std::string_view text) {
  if (!text.starts_with('{')) {
    return false;
  }
  const std::string_view inside = afterSpacesAndComments(text.substr(1));
  const bool isEmptyOrElided =
      inside.empty() || inside.starts_with('}') || inside.starts_with(kEllipsis);
  return isEmptyOrElided || inside.starts_with('"');
}

/// `"key": value` is YAML too. It counts as a fragment of an engine's file only if the key is named
/// like a section of one.
bool startsJsonFragment(std::string_view text) {
  if (!text.starts_with('"')) {
    return false;
  }
  const std::size_t closingQuote = text.find('"', 1);
  if (closingQuote == std::string_view::npos) {
    return false;
  }

  const std::string key = lower(text.substr(0, closingQuote));
  const bool namesSection = key.ends_with("config") || key.ends_with("_env");
  return namesSection && trim(text.substr(closingQuote + 1)).starts_with(':');
}

/// The first error, with its position inside the JSON text.
std::string firstErrorWithPosition(const Findings& findings) {
  const std::vector<Diagnostic> diagnostics = findings.diagnostics();
  const Diagnostic& error = *std::ranges::find(diagnostics, Severity::Error, &Diagnostic::severity);
  if (error.line > 1) {
    return formatted("{} (its line {}, character {})", error.message, error.line, error.column);
  }
  return formatted("{} (character {})", error.message, error.column);
}

}  // namespace

bool looksLikeJson(std::string_view text) {
  text = afterSpacesAndComments(text);

  // The first key decides, and it may come with a pasted space or quote.
  const std::string_view start = text.substr(0, text.find(':'));
  if (!isAscii(start) && startsJsonObject(trim(asTyped(start)))) {
    return true;
  }
  return startsJsonObject(text) || startsJsonFragment(text);
}

Node parseJson(const SourcePtr& source, JsonDialect dialect, Findings& findings) {
  const SourcePtr meant = asMeant(source, pastesInJson(source->text()), findings);
  return JsonParser(meant, dialect, findings).parse();
}

Node parseJsonText(const Node& holder, std::string& failure) {
  const SourcePtr source = std::make_shared<Source>("", holder.text(), Storage{});
  Findings findings;
  Node tree = JsonParser(source, JsonDialect::Strict, findings).parse();
  if (findings.failed()) {
    failure = firstErrorWithPosition(findings);
    return {};
  }
  return std::move(tree).stamped(holder.origin);
}

}  // namespace moeconf
