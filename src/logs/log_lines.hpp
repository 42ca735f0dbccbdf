#pragma once

#include "document/node.hpp"
#include "document/reader.hpp"
#include "document/unicode.hpp"

namespace moeconf::logs {

/// Reads a log of any size in bounded memory. Unlike a trace's reader it refuses nothing, and a
/// carriage return starts a piece of the same line, as a progress bar means it.
class LogLines {
 public:
  LogLines(std::istream& stream, const Reader& reader);

  /// The first bytes, as text if they are UTF-16. It is valid until the first call of `next`.
  std::string_view start() const { return text_; }

  /// The next piece, which is valid until the next call. Nothing at the end.
  std::optional<std::string_view> next();
  /// The line of that piece, as an editor counts it.
  Int lineNumber() const { return lineNumber_; }
  bool isFirstPiece() const { return isFirstPiece_; }
  bool isLastPiece() const { return endedLine_; }

 private:
  void readChunk();

  std::istream& stream_;
  const Reader& reader_;
  std::optional<Utf16Decoder> utf16_;
  std::size_t bytesRead_ = 0;

  /// The part before `position_` has been returned.
  std::string text_;
  std::size_t position_ = 0;
  /// Where the current line ends, or the text if it has no line end.
  std::size_t lineEnd_ = 0;

  Int lineNumber_ = 0;
  bool isFirstPiece_ = true;
  bool endedLine_ = true;
};

}  // namespace moeconf::logs
