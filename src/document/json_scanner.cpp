#include "document/json_scanner.hpp"

#include <algorithm>
#include <charconv>

#include "document/character_set.hpp"
#include "document/parse_errors.hpp"
#include "document/pasted.hpp"
#include "document/unicode.hpp"

namespace moeconf {
namespace {

constexpr auto kJsonWordCharacters = CharacterSet::alphanumericAnd("+-._<>");

/// A string cannot hold these as they are.
constexpr CharacterSet kSpecialInJsonString("\"\\\n\t");

/// The character that a backslash and this letter stand for.
std::optional<char> escapedByLetter(char letter) {
  switch (letter) {
    case '"':
    case '\\':
    case '/':
      return letter;
    case 'b':
      return '\b';
    case 'f':
      return '\f';
    case 'n':
      return '\n';
    case 'r':
      return '\r';
    case 't':
      return '\t';
    default:
      return std::nullopt;
  }
}

}  // namespace

std::optional<std::size_t> jsonCommentLength(std::string_view text) {
  constexpr std::string_view kOpen = "/*";
  constexpr std::string_view kClose = "*/";

  if (text.starts_with('#') || text.starts_with("//")) {
    return std::min(text.find('\n'), text.size());
  }
  if (!text.starts_with(kOpen)) {
    return std::nullopt;
  }

  const std::size_t close = text.find(kClose, kOpen.size());
  if (close == std::string_view::npos) {
    return std::nullopt;
  }
  return close + kClose.size();
}

void JsonScanner::skipSpacesAndComments() {
  while (true) {
    while (isSpace(peek())) {
      ++offset_;
    }
    if (peek() != '#' && peek() != '/') {
      return;
    }

    const auto length = jsonCommentLength(rest());
    if (!length) {
      return;
    }
    reportExtension(offset_, "a comment, which JSON does not allow", "remove it");
    offset_ += *length;
  }
}

std::string_view JsonScanner::takeWord() {
  const std::string_view word = kJsonWordCharacters.prefixOf(rest());
  offset_ += word.size();
  return word;
}

std::string_view JsonScanner::takeString(std::string& unescaped) {
  const std::size_t openingQuote = offset_;
  advance();

  std::string_view text = takeTextBeforeEscape();
  if (peek() == '\\') {
    unescaped = text;
    while (peek() == '\\') {
      takeEscape(unescaped);
      unescaped += takeTextBeforeEscape();
    }
    text = unescaped;
  }

  if (peek() != '"') {
    fail(openingQuote, kOpenQuoteMessage);
  } else if (!isUtf8(text)) {
    fail(openingQuote, kNotUtf8Message, "encoding");
  }
  advance();
  return text;
}

/// Reads inside a string, up to a backslash, the closing quote or the end of the line.
std::string_view JsonScanner::takeTextBeforeEscape() {
  const std::size_t start = offset_;
  while (true) {
    offset_ += kSpecialInJsonString.textBefore(rest()).size();
    if (peek() != '\t') {
      return text_.substr(start, offset_ - start);
    }
    reportExtension(offset_, "a tab inside a string, which JSON does not allow", "write \\t");
    advance();
  }
}

void JsonScanner::takeEscape(std::string& text) {
  const std::size_t backslash = offset_;
  const char letter = backslash + 1 < text_.size() ? text_[backslash + 1] : kEnd;

  if (const auto escaped = escapedByLetter(letter)) {
    text += *escaped;
    advance();
    advance();
  } else if (const auto character = takeUnicodeEscape()) {
    appendCharacter(text, *character);
  } else {
    fail(backslash, "not a valid escape; write a backslash as \\\\");
  }
}

/// Reads one `\uXXXX`, or two that form a surrogate pair.
std::optional<char32_t> JsonScanner::takeUnicodeEscape() {
  const auto first = takeCodeUnit();
  if (!first || isLowSurrogate(*first)) {
    return std::nullopt;
  }
  if (!isHighSurrogate(*first)) {
    return first;
  }

  const auto second = takeCodeUnit();
  if (!second || !isLowSurrogate(*second)) {
    return std::nullopt;
  }
  return fromSurrogates(*first, *second);
}

std::optional<char32_t> JsonScanner::takeCodeUnit() {
  constexpr std::string_view kPrefix = "\\u";
  constexpr std::size_t kDigits = 4;
  constexpr int kHexadecimal = 16;

  if (!rest().starts_with(kPrefix)) {
    return std::nullopt;
  }

  const std::string_view digits = rest().substr(kPrefix.size(), kDigits);
  const char* const digitsEnd = digits.data() + digits.size();
  std::uint32_t unit = 0;
  const char* const numberEnd = std::from_chars(digits.data(), digitsEnd, unit, kHexadecimal).ptr;
  if (digits.size() < kDigits || numberEnd != digitsEnd) {
    return std::nullopt;
  }

  offset_ += kPrefix.size() + kDigits;
  return unit;
}

void JsonScanner::fail(std::size_t offset, std::string message, RuleId rule) {
  if (!failed_) {
    findings_.add(rule, {Origin::in(source_, offset)}, std::move(message));
  }
  failed_ = true;
  offset_ = text_.size();
}

void JsonScanner::failExpecting(std::string_view what) {
  if (const auto pasted = pastedCharacterAt(rest())) {
    fail(offset_, formatted("{} is not JSON; type it in ASCII", described(*pasted)));
    return;
  }

  if (rest().starts_with("```")) {
    fail(offset_, kMarkdownFenceMessage);
    return;
  }

  if (atEnd()) {
    fail(offset_, formatted("expected {}, but the text ends here", what));
  } else {
    fail(offset_, formatted("expected {}", what));
  }
}

void JsonScanner::reportExtension(std::size_t offset, std::string_view message,
                                  std::string_view help) {
  if (dialect_ == JsonDialect::Strict) {
    reportMistake(offset, message, help);
  }
}

void JsonScanner::reportMistake(std::size_t offset, std::string_view message,
                                std::string_view help) {
  if (dialect_ == JsonDialect::Relaxed) {
    fail(offset, formatted("{}; {}", message, help));
    return;
  }
  findings_.add("strict-json", {Origin::in(source_, offset)}, std::string(message))
      .help(std::string(help));
}

}  // namespace moeconf
