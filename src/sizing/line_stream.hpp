#pragma once

#include "document/reader.hpp"
#include "document/unicode.hpp"

namespace moeconf {

/// Reads the lines of a file of any size in bounded memory. The file may be UTF-8 or UTF-16, with
/// any kind of line end.
class LineStream {
 public:
  LineStream(std::istream& stream, const std::string& path, const Reader& reader,
             Findings& findings);

  /// Returns the next line that is not blank, which is valid until the next call. Returns nothing
  /// at the end, and after an error.
  std::optional<std::string_view> next();

  /// The number of the line that `next` returned last.
  int lineNumber() const { return lineNumber_; }

  /// Reports an error at `line`, or else at the current line, and ends the stream.
  Finding& fail(RuleId id, std::string message, std::optional<int> line = std::nullopt);
  bool failed() const { return failed_; }

 private:
  std::optional<std::string_view> takeLine();
  bool isWithinLimits(std::size_t lineLength);
  void readChunk();
  std::optional<std::string> decodeUtf16(const std::string& bytes);
  void appendText(std::string text);

  std::istream& stream_;
  std::string name_;
  const Reader& reader_;
  Findings& findings_;

  std::size_t bytesRead_ = 0;
  /// Not known for a pipe.
  std::optional<std::size_t> totalBytes_;
  /// Set if the file is UTF-16.
  std::optional<Utf16Decoder> utf16_;
  bool chunkEndedWithCarriageReturn_ = false;

  /// Decoded text with LF line ends. The part before `position_` has been returned.
  std::string text_;
  std::size_t position_ = 0;
  int lineNumber_ = 0;
  bool failed_ = false;
};

}  // namespace moeconf
