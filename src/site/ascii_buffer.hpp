#pragma once

#include <algorithm>
#include <istream>
#include <optional>
#include <streambuf>
#include <string>
#include <string_view>

#include "document/unicode.hpp"

namespace moeconf {

/// Streams a UTF-8 or UTF-16 file as ASCII, and counts its lines. Each code unit that is not ASCII
/// becomes `?`, so text that the caller does not need can never cause an encoding error.
class AsciiBuffer : public std::streambuf {
 public:
  static constexpr std::size_t kChunkBytes = std::size_t{64} * 1024;

  /// The file is `head` and then `rest`. The stream ends early if it is longer than `maxBytes`.
  AsciiBuffer(std::string_view head, std::istream& rest, std::size_t maxBytes);

  bool isOverLimit() const { return bytesRead_ > std::min(maxBytes_, stretchEnd_); }

  /// Ends the stream early if more than `bytes` are read before the next call.
  void limitStretch(std::size_t bytes) {
    if (!isOverLimit()) {
      stretchEnd_ = bytesRead_ + bytes;
    }
  }

  /// The next characters, up to a chunk, without reading them.
  std::string_view upcoming();

  /// The number of line ends that the stream's user has read so far.
  std::size_t lineEndsRead();

 protected:
  int_type underflow() override;

 private:
  void skipByteOrderMark();
  void readChunk();

  std::string_view head_;
  std::istream& rest_;
  std::size_t maxBytes_;
  std::size_t stretchEnd_ = maxBytes_;
  /// Set if the file is UTF-16, which the `>` of PowerShell writes.
  std::optional<Utf16Decoder> utf16_;

  std::string chunk_;
  std::size_t bytesRead_ = 0;
  std::size_t lineEnds_ = 0;
  /// The line ends of the chunk are counted up to here.
  char* countedUpTo_ = nullptr;
};

}  // namespace moeconf
