#pragma once

#include "document/json.hpp"

namespace moeconf {

/// The length of the `#`, `//` or `/* */` comment that `text` starts with, if it starts with one.
std::optional<std::size_t> jsonCommentLength(std::string_view text);

/// Reads the spaces, comments, strings and bare words of a JSON text, and reports what is wrong.
/// After an error that ends reading, it stands at the end of the text.
class JsonScanner {
 public:
  /// What `peek` returns at the end of the text.
  static constexpr char kEnd = '\0';

  JsonScanner(const SourcePtr& source, JsonDialect dialect, Findings& findings)
      : source_(source), text_(source->text()), dialect_(dialect), findings_(findings) {}

  bool atEnd() const { return offset_ >= text_.size(); }
  char peek() const { return atEnd() ? kEnd : text_[offset_]; }
  std::string_view rest() const { return text_.substr(offset_); }
  std::size_t offset() const { return offset_; }
  Origin here() const { return Origin::in(source_, offset_); }
  bool failed() const { return failed_; }

  /// Moves past one character.
  void advance() { offset_ = std::min(offset_ + 1, text_.size()); }
  void skipSpacesAndComments();
  /// Reads what could be a number, `true`, `false`, `null` or a `<placeholder>`. It may be empty.
  std::string_view takeWord();
  /// Reads from the opening quote through the closing one. The result points into the source, or
  /// into `unescaped` if the string has escapes.
  std::string_view takeString(std::string& unescaped);

  /// Reports an error that ends reading. Only the first one is reported.
  void fail(std::size_t offset, std::string message, RuleId rule = "syntax");
  /// Fails because something else stands here.
  void failExpecting(std::string_view what);
  /// Reports what only the relaxed dialect allows.
  void reportExtension(std::size_t offset, std::string_view message, std::string_view help);
  /// Reports what no dialect allows. The strict dialect reads on, to find the file's other flaws.
  void reportMistake(std::size_t offset, std::string_view message, std::string_view help);

 private:
  std::string_view takeTextBeforeEscape();
  void takeEscape(std::string& text);
  std::optional<char32_t> takeUnicodeEscape();
  std::optional<char32_t> takeCodeUnit();

  const SourcePtr& source_;
  std::string_view text_;
  JsonDialect dialect_;
  Findings& findings_;
  std::size_t offset_ = 0;
  bool failed_ = false;
};

}  // namespace moeconf
