#pragma once

#include "document/findings.hpp"

namespace moeconf::shell {

/// A position in a script's text. It has the steps that are needed both between words and inside
/// them.
class Cursor {
 public:
  /// `range` is a part of the source's text. Offsets still count from the start of the source.
  Cursor(const SourcePtr& source, std::string_view range, Findings& findings)
      : source_(source),
        findings_(findings),
        offset_(static_cast<std::size_t>(range.data() - source->text().data())),
        text_(source->text().data(), offset_ + range.size()) {}

  bool atEnd() const { return offset_ >= text_.size(); }
  std::size_t offset() const { return offset_; }
  std::string_view rest() const { return text_.substr(offset_); }

  /// Returns '\0' beyond the end of the text.
  char peek(std::size_t ahead = 0) const {
    return offset_ + ahead < text_.size() ? text_[offset_ + ahead] : '\0';
  }

  /// Moves on by `length`, or to the end of the text if that is nearer.
  void skip(std::size_t length) { offset_ += std::min(length, text_.size() - offset_); }
  void moveTo(std::size_t offset) { offset_ = offset; }

  /// Moves on as `skip` does, and returns the text that was passed.
  std::string_view take(std::size_t length) {
    const std::string_view taken = text_.substr(offset_, length);
    offset_ += taken.size();
    return taken;
  }

  /// The text from `offset` up to the next line end.
  std::string_view lineFrom(std::size_t offset) const;
  /// Returns the rest of this line, and moves to the start of the next one.
  std::string_view takeLine();

  /// Returns the lines of a here-document, and moves past the line that ends it.
  std::string_view takeLinesBefore(std::string_view lastLine);

  /// Takes the text through the bracket that closes `opener`, such as `$(` or `${`. If it is never
  /// closed, it takes all the rest.
  std::string_view takeBracketed(std::string_view opener, char closingBracket);

  /// The length of the placeholder that starts here, if there is one. Manuals write `<your_ip>` for
  /// a value to fill in, and nobody means two redirections by it.
  std::optional<std::size_t> placeholderLength() const;

  bool atProcessSubstitution() const { return (peek() == '<' || peek() == '>') && peek(1) == '('; }

  /// The offset of the next line that starts with a flag, if only comments and blank lines come
  /// before it. The cursor must be at the start of a line.
  std::optional<std::size_t> nextFlagLine() const;

  /// Skips a backslash that ends a line, or that was meant to. After reporting a broken
  /// continuation, it reads on as the user meant it, so that the flags below are still checked.
  /// Returns false if there is no such backslash here.
  bool skipContinuation();

  Finding& report(std::size_t offset, std::string message);

 private:
  const SourcePtr& source_;
  Findings& findings_;
  std::size_t offset_;
  std::string_view text_;
  /// Quotes between brackets count until one is found that is never closed.
  bool trustsQuotes_ = true;
};

}  // namespace moeconf::shell
