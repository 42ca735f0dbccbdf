#include "sizing/json_line.hpp"

#include "document/node.hpp"

namespace moeconf {
namespace {

/// Each `take` function moves past one part of the grammar, and returns whether it was there. After
/// a failure, `offset` is the place of the error.
class JsonLineScanner {
 public:
  JsonLineScanner(std::string_view text, const MemberAction& action)
      : text_(text), action_(action) {}

  std::size_t offset() const { return offset_; }

  bool takeWholeLine() {
    if (!takePunctuation('{') || !takeRestOfObject(kOutermostDepth)) {
      return false;
    }

    skipSpaces();
    return atEnd();
  }

 private:
  static constexpr std::size_t kOutermostDepth = 1;

  bool atEnd() const { return offset_ == text_.size(); }
  bool nextIs(char wanted) const { return !atEnd() && text_[offset_] == wanted; }
  bool nextIsDigit() const { return !atEnd() && isDigit(text_[offset_]); }

  std::string_view textSince(std::size_t start) const {
    return text_.substr(start, offset_ - start);
  }

  void skipSpaces() {
    while (!atEnd() && isSpace(text_[offset_])) {
      ++offset_;
    }
  }

  bool takeCharacter(char wanted) {
    if (!nextIs(wanted)) {
      return false;
    }

    ++offset_;
    return true;
  }

  bool takePunctuation(char wanted) {
    skipSpaces();
    return takeCharacter(wanted);
  }

  bool takeWord(std::string_view wanted) {
    if (!text_.substr(offset_).starts_with(wanted)) {
      return false;
    }

    offset_ += wanted.size();
    return true;
  }

  bool takeDigits() {
    const std::size_t start = offset_;
    while (nextIsDigit()) {
      ++offset_;
    }
    return offset_ > start;
  }

  bool takeUnsignedNumber() {
    if (!takeDigits()) {
      return false;
    }
    if (takeCharacter('.') && !takeDigits()) {
      return false;
    }

    const bool hasExponent = takeCharacter('e') || takeCharacter('E');
    if (!hasExponent) {
      return true;
    }
    if (nextIs('+') || nextIs('-')) {
      ++offset_;
    }
    return takeDigits();
  }

  // The `takeRestOf` functions start after the opening quote or bracket.

  bool takeRestOfString() {
    while (!atEnd() && !nextIs('"')) {
      // A backslash escapes the character after it.
      const std::size_t length = nextIs('\\') ? 2 : 1;
      offset_ = std::min(offset_ + length, text_.size());
    }
    return takeCharacter('"');
  }

  bool takeRestOfArray(std::size_t depth) {
    if (takePunctuation(']')) {
      return true;
    }

    do {
      if (!takeValue(depth)) {
        return false;
      }
    } while (takePunctuation(','));
    return takeCharacter(']');
  }

  bool takeRestOfObject(std::size_t depth) {
    if (takePunctuation('}')) {
      return true;
    }

    do {
      if (!takeMember(depth)) {
        return false;
      }
    } while (takePunctuation(','));
    return takeCharacter('}');
  }

  bool takeMember(std::size_t depth) {
    if (!takePunctuation('"')) {
      return false;
    }

    const std::size_t keyStart = offset_;
    if (!takeRestOfString()) {
      return false;
    }
    std::string_view key = textSince(keyStart);
    key.remove_suffix(1);  // The closing quote.

    if (!takePunctuation(':')) {
      return false;
    }

    skipSpaces();
    const std::size_t valueStart = offset_;
    if (!takeValue(depth)) {
      return false;
    }

    if (depth == kOutermostDepth) {
      action_(key, textSince(valueStart));
    }
    return true;
  }

  bool takeValue(std::size_t depth) {
    skipSpaces();
    if (nextIsDigit()) {
      return takeUnsignedNumber();
    }
    if (takeCharacter('"')) {
      return takeRestOfString();
    }
    if (takeCharacter('[')) {
      return depth < kMaxDepth && takeRestOfArray(depth + 1);
    }
    if (takeCharacter('{')) {
      return depth < kMaxDepth && takeRestOfObject(depth + 1);
    }

    // NaN and Infinity are not JSON, but Python's json module writes them.
    if (takeCharacter('-')) {
      return takeWord("Infinity") || takeUnsignedNumber();
    }
    return takeWord("true") || takeWord("false") || takeWord("null") || takeWord("NaN") ||
           takeWord("Infinity");
  }

  std::string_view text_;
  const MemberAction& action_;
  std::size_t offset_ = 0;
};

}  // namespace

std::optional<std::size_t> scanJsonObject(std::string_view line, const MemberAction& action) {
  JsonLineScanner scanner(line, action);
  if (!scanner.takeWholeLine()) {
    return scanner.offset();
  }
  return std::nullopt;
}

}  // namespace moeconf
