// Finds the pasted characters in YAML, which takes each of them for ordinary text. It follows the
// text as it was meant, and leaves all other mistakes to the parser.
#include "document/pasted_finder.hpp"
#include "document/unicode.hpp"

namespace moeconf {
namespace {

class YamlPasteScanner {
 public:
  explicit YamlPasteScanner(std::string_view text) : text_(text), finder_(text) {}

  Pastes run() && {
    while (offset_ < text_.size()) {
      passToken();
    }
    return finder_.take();
  }

 private:
  /// The ASCII character that is meant at `offset`. The end of the text is a line end.
  char meantAt(std::size_t offset) const {
    if (offset >= text_.size()) {
      return '\n';
    }
    if (const auto pasted = finder_.characterAt(offset)) {
      return pasted->isHidden() ? ' ' : pasted->meant.front();
    }
    return text_[offset];
  }

  std::size_t sizeAt(std::size_t offset) const {
    const auto pasted = finder_.characterAt(offset);
    return pasted ? pasted->size : 1;
  }

  /// Passes a character of YAML's own syntax.
  void passMark() {
    if (finder_.characterAt(offset_)) {
      finder_.add(offset_, Paste::Harm::BreaksSyntax);
    }
    offset_ += sizeAt(offset_);
  }

  void passLine() { offset_ = std::min(text_.find('\n', offset_), text_.size()); }

  void passToken() {
    const char next = meantAt(offset_);
    const bool standsAlone = isSpace(meantAt(offset_ + sizeAt(offset_)));

    if (isSpace(next)) {
      passSpace();
    } else if (next == '#' && (expectsKey_ || text_[offset_] == '#')) {
      passMark();
      passLine();
    } else if (text_[offset_] == ':' && (standsAlone || isInFlow())) {
      expectsKey_ = false;
      passMark();
    } else if (next == '-' && standsAlone && expectsKey_) {
      passMark();
    } else if (holds(std::string_view("[]{},"), text_[offset_]) || (next == ',' && followsItem())) {
      passFlowMark(next);
    } else if (next == '"' || next == '\'') {
      passQuoted();
    } else if (holds(std::string_view("|>"), text_[offset_]) && !isInFlow()) {
      passBlockScalar();
    } else if (holds(std::string_view("&!"), text_[offset_])) {
      // An anchor or a tag comes before its value.
      offset_ = std::min(text_.find_first_of(" \n", offset_), text_.size());
    } else {
      passPlain();
    }
  }

  bool isInFlow() const { return !openBrackets_.empty(); }

  /// True after a closing quote or bracket, where no value can start.
  bool followsItem() const {
    const std::string_view before = text_.substr(0, offset_);
    return isInFlow() && (holds(std::string_view("\"']}"), before.back()) || before.ends_with("”"));
  }

  void passSpace() {
    if (text_[offset_] == '\n') {
      lineStart_ = offset_ + 1;
      expectsKey_ = expectsKey_ || !isInFlow();
    }

    // A full-width space indents as far as two ASCII ones.
    const bool isIndentation = offset_ == lineStart_ || offset_ == indentationEnd_;
    const auto pasted = finder_.characterAt(offset_);
    if (pasted) {
      Paste& paste = finder_.add(offset_, Paste::Harm::BreaksSyntax);
      if (isIndentation && pasted->code == U'\u3000') {
        paste.character.meant = "  ";
      }
    }

    offset_ += sizeAt(offset_);
    if (isIndentation) {
      indentationEnd_ = offset_;
    }
  }

  void passFlowMark(char mark) {
    if (mark == '[' || mark == '{') {
      openBrackets_ += mark;
    } else if (mark != ',' && isInFlow()) {
      openBrackets_.pop_back();
    }
    expectsKey_ = !openBrackets_.ends_with('[');
    passMark();
  }

  void passQuoted() {
    const std::size_t opening = offset_;
    if (finder_.characterAt(opening)) {
      passCurlyQuoted();
      return;
    }

    const char quote = text_[opening];
    offset_ = finder_.passQuoted(opening, quote == '"' ? Backslash::Escapes : Backslash::IsText,
                                 Paste::Harm::BreaksSyntax);
    if (offset_ == opening + 1 || text_[offset_ - 1] != quote) {
      return;
    }

    const std::string_view content = text_.substr(opening + 1, offset_ - opening - 2);
    if (meantAt(offset_) == ':') {
      finder_.addInQuotes(content, Paste::Harm::Certain);
      passColon();
    } else {
      finder_.addInQuotes(content);
    }
  }

  /// Curly quotes were meant as YAML's only if they enclose the whole value.
  void passCurlyQuoted() {
    const auto end = PasteFinder(text_).passCurlyQuoted(offset_, Paste::Harm::Certain);
    if (!end || !endsScalar(*end)) {
      passPlain();
      return;
    }
    finder_.passCurlyQuoted(offset_, Paste::Harm::Certain);
    offset_ = *end;
    if (meantAt(offset_) == ':') {
      passColon();
    }
  }

  bool endsScalar(std::size_t offset) const {
    while (meantAt(offset) == ' ') {
      offset += sizeAt(offset);
    }
    return holds(std::string_view(isInFlow() ? "\n#:,]}" : "\n#:"), meantAt(offset));
  }

  void passBlockScalar() {
    const auto indentationOf = [&](std::size_t lineStart) {
      return std::min(text_.find_first_not_of(' ', lineStart), text_.size()) - lineStart;
    };

    const std::size_t outer = indentationOf(lineStart_);
    for (passLine(); offset_ < text_.size(); passLine()) {
      const std::size_t indentation = indentationOf(offset_ + 1);
      const bool isBlankLine = meantAt(offset_ + 1 + indentation) == '\n';
      if (!isBlankLine && indentation <= outer) {
        return;
      }
      ++offset_;
    }
  }

  /// Whether the scalar that starts at `start` is a key that ends at the cursor.
  bool atColonAfterKey(std::size_t start) const {
    if (meantAt(offset_) != ':') {
      return false;
    }

    const bool spaceFollows = isSpace(meantAt(offset_ + sizeAt(offset_)));
    if (text_[offset_] == ':') {
      return spaceFollows && (expectsKey_ || !finder_.characterAt(offset_ + 1));
    }

    // A full-width colon has its own space.
    constexpr std::size_t kLongestKey = 128;
    const std::size_t length = offset_ - start;
    return expectsKey_ && length <= kLongestKey &&
           madeOf(trim(asTyped(text_.substr(start, length))), "_-.");
  }

  bool atEndOfPlain() const {
    const char next = meantAt(offset_);
    const bool commentFollows =
        next == ' ' && text_.substr(offset_ + sizeAt(offset_)).starts_with('#');
    return next == '\n' || commentFollows ||
           (isInFlow() && holds(std::string_view(",]}"), text_[offset_]));
  }

  void passPlain() {
    const std::size_t start = offset_;
    do {
      offset_ += sizeAt(offset_);
    } while (!atEndOfPlain() && !atColonAfterKey(start));

    const std::string_view scalar = trim(text_.substr(start, offset_ - start));
    if (meantAt(offset_) == ':') {
      finder_.addInName(scalar);
      // In `10.0.0.1：80`, the colon is a part of the value.
      passColon(contains(scalar, ".") ? ":" : ": ");
      return;
    }

    finder_.addInValue(scalar);
    if (const std::size_t comment = scalar.find(" ＃"); comment != std::string_view::npos) {
      finder_.add(start + comment + 1, Paste::Harm::Possible).valueOffset = start;
    }
  }

  void passColon(std::string_view meantBeforeText = ": ") {
    const std::size_t after = offset_ + sizeAt(offset_);
    if (finder_.characterAt(offset_)) {
      finder_.add(offset_, Paste::Harm::BreaksSyntax).character.meant =
          isSpace(meantAt(after)) ? ":" : meantBeforeText;
    }
    offset_ = after;
    expectsKey_ = false;
  }

  std::string_view text_;
  PasteFinder finder_;
  std::size_t offset_ = 0;
  std::size_t lineStart_ = 0;
  /// Where the spaces at the start of this line end, as far as they have been passed.
  std::size_t indentationEnd_ = 0;
  /// Each `[` and `{` that is open.
  std::string openBrackets_;
  /// A key may start here.
  bool expectsKey_ = true;
};

}  // namespace

Pastes pastesInYaml(std::string_view text) {
  if (isAscii(text)) {
    return {};
  }
  return YamlPasteScanner(text).run();
}

}  // namespace moeconf
