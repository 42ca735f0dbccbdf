#include "logs/log_lines.hpp"

namespace moeconf::logs {
namespace {

constexpr std::size_t kChunkBytes = kMebibyte / 4;
/// A longer line is read in pieces.
constexpr std::size_t kLongestPiece = kMebibyte;

}  // namespace

LogLines::LogLines(std::istream& stream, const Reader& reader) : stream_(stream), reader_(reader) {
  readChunk();
}

void LogLines::readChunk() {
  std::string bytes(kChunkBytes, '\0');
  stream_.read(bytes.data(), kChunkBytes);
  bytes.resize(static_cast<std::size_t>(stream_.gcount()));

  // A log that was emptied while it was open starts with zeros, and is no UTF-16.
  if (bytesRead_ == 0 && !bytes.starts_with(std::string(2, '\0'))) {
    utf16_ = Utf16Decoder::detect(bytes);
  }
  bytesRead_ += bytes.size();
  reader_.progress("reading the log", bytesRead_, std::nullopt);

  text_.erase(0, position_);
  position_ = 0;
  if (!utf16_) {
    text_ += bytes;
  } else if (const auto decoded = utf16_->decodeChunk(bytes.substr(0, bytes.size() / 2 * 2))) {
    text_ += *decoded;
  } else {
    stream_.setstate(std::ios::badbit);
  }
  lineEnd_ = std::min(text_.find('\n'), text_.size());
}

std::optional<std::string_view> LogLines::next() {
  if (lineEnd_ < position_) {
    position_ = std::min(position_, text_.size());
    lineEnd_ = std::min(text_.find('\n', position_), text_.size());
  }

  const auto restOfLine = [&] {
    return std::string_view(text_).substr(position_, lineEnd_ - position_);
  };
  std::size_t length = restOfLine().find('\r');
  while (length == std::string_view::npos && lineEnd_ == text_.size() && stream_ &&
         restOfLine().size() < kLongestPiece) {
    readChunk();
    length = restOfLine().find('\r');
  }
  if (position_ == text_.size()) {
    return std::nullopt;
  }

  isFirstPiece_ = endedLine_;
  lineNumber_ += endedLine_ ? 1 : 0;

  const std::string_view piece = restOfLine().substr(0, length);
  const std::size_t end = position_ + piece.size();
  endedLine_ = end == lineEnd_ && end < text_.size();
  position_ = std::min(end + 1, text_.size());
  return piece;
}

}  // namespace moeconf::logs
