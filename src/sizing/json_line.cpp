#include "sizing/json_line.hpp"

#include "document/node.hpp"

namespace moeconf {
namespace {

/// Each function takes one thing off the front of the text, and returns whether it was there.
class Scanner {
 public:
  Scanner(std::string_view text, const MemberAction& action) : text_(text), action_(action) {}
  std::size_t offset() const { return at_; }

  bool wholeObject() {
    if (!punctuation('{') || !members(1)) {
      return false;
    }
    skipSpaces();
    return at_ == text_.size();
  }

 private:
  char peek() const { return at_ < text_.size() ? text_[at_] : '\0'; }
  std::string_view since(std::size_t start) const { return text_.substr(start, at_ - start); }

  void skipSpaces() {
    while (isSpace(peek())) {
      ++at_;
    }
  }

  bool character(char wanted) {
    if (peek() != wanted) {
      return false;
    }
    ++at_;
    return true;
  }

  bool punctuation(char wanted) {
    skipSpaces();
    return character(wanted);
  }

  bool word(std::string_view wanted) {
    if (!text_.substr(at_).starts_with(wanted)) {
      return false;
    }
    at_ += wanted.size();
    return true;
  }

  bool digits() {
    const std::size_t start = at_;
    while (isDigit(peek())) {
      ++at_;
    }
    return at_ > start;
  }

  bool number() {
    if (!digits() || (character('.') && !digits())) {
      return false;
    }
    if (!character('e') && !character('E')) {
      return true;
    }
    if (!character('+')) {
      character('-');
    }
    return digits();
  }

  bool restOfString() {
    while (at_ < text_.size() && peek() != '"') {
      at_ = std::min(at_ + (peek() == '\\' ? 2 : 1), text_.size());
    }
    return character('"');
  }

  bool items(std::size_t depth) {
    if (punctuation(']')) {
      return true;
    }
    do {
      if (!value(depth)) {
        return false;
      }
    } while (punctuation(','));
    return character(']');
  }

  bool members(std::size_t depth) {
    if (punctuation('}')) {
      return true;
    }
    do {
      if (!punctuation('"')) {
        return false;
      }
      const std::size_t keyStart = at_;
      if (!restOfString()) {
        return false;
      }
      const std::string_view key = text_.substr(keyStart, at_ - keyStart - 1);
      if (!punctuation(':')) {
        return false;
      }
      const std::size_t valueStart = at_;
      if (!value(depth)) {
        return false;
      }
      if (depth == 1) {
        action_(key, trim(since(valueStart)));
      }
    } while (punctuation(','));
    return character('}');
  }

  bool value(std::size_t depth) {
    skipSpaces();
    if (isDigit(peek())) {
      return number();
    }
    if (character('"')) {
      return restOfString();
    }
    if (character('[')) {
      return depth < kMaxDepth && items(depth + 1);
    }
    if (character('{')) {
      return depth < kMaxDepth && members(depth + 1);
    }
    // Python's json module writes NaN and Infinity.
    if (character('-')) {
      return word("Infinity") || number();
    }
    return word("true") || word("false") || word("null") || word("NaN") || word("Infinity");
  }

  std::string_view text_;
  const MemberAction& action_;
  std::size_t at_ = 0;
};

}  // namespace

std::optional<std::size_t> scanJsonObject(std::string_view line, const MemberAction& action) {
  Scanner scanner(line, action);
  return scanner.wholeObject() ? std::nullopt : std::optional(scanner.offset());
}

}  // namespace moeconf
