#pragma once

#include "document/reader.hpp"
#include "document/unicode.hpp"

namespace moeconf {

/// The lines of a UTF-8 or UTF-16 file of any size, with any kind of line end, in bounded memory.
class LineStream {
 public:
  LineStream(std::istream& stream, const std::string& path, const Reader& reader,
             Findings& findings);

  /// The next line that is not blank, valid until the next call. Nothing at the end, or after an
  /// error.
  std::optional<std::string_view> next();
  /// Of the line last returned.
  int lineNumber() const { return lineNumber_; }
  /// Reports an error at that line, or at `line`, and ends the stream.
  Finding& fail(RuleId id, std::string message, std::optional<int> line = std::nullopt);
  bool failed() const { return failed_; }

 private:
  std::optional<std::string_view> takeLine();
  void refill();
  std::string fromUtf16(const std::string& bytes);

  std::istream& stream_;
  std::string name_;
  const Reader& reader_;
  Findings& findings_;
  std::size_t bytesRead_ = 0;
  std::size_t totalBytes_ = 0;
  /// Set if the file is UTF-16.
  std::optional<Utf16Decoder> utf16_;
  std::string text_;
  std::size_t position_ = 0;
  int lineNumber_ = 0;
  bool afterCarriageReturn_ = false;
  bool failed_ = false;
};

}  // namespace moeconf
