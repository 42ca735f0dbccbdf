#include "sizing/line_stream.hpp"

#include <limits>
#include <utility>

namespace moeconf {
namespace {

constexpr std::size_t kChunkBytes = kMebibyte / 4;
constexpr std::size_t kLongestLine = 4 * kMebibyte;

/// 0 for a pipe.
std::size_t sizeOf(std::istream& stream) {
  const std::streamoff start = stream.tellg();
  if (start < 0) {
    return 0;
  }
  const std::streamoff end = stream.seekg(0, std::ios::end).tellg();
  stream.clear();
  if (end <= start) {
    return 0;
  }
  stream.seekg(start);
  return static_cast<std::size_t>(end - start);
}

}  // namespace

LineStream::LineStream(std::istream& stream, const std::string& path, const Reader& reader,
                       Findings& findings)
    : stream_(stream),
      name_(path == "-" ? "<stdin>" : path),
      reader_(reader),
      findings_(findings),
      totalBytes_(sizeOf(stream)) {}

Finding& LineStream::fail(RuleId id, std::string message, std::optional<int> line) {
  failed_ = true;
  const auto source = std::make_shared<Source>(name_, std::max(line.value_or(lineNumber_), 1));
  return findings_.add(id, {Origin::in(source, 0)}, std::move(message));
}

std::optional<std::string_view> LineStream::next() {
  while (auto line = takeLine()) {
    // On any line, since files that were joined keep their marks.
    if (line->starts_with(kUtf8ByteOrderMark)) {
      line->remove_prefix(kUtf8ByteOrderMark.size());
    }
    if (!trim(*line).empty() && *line != "\x1A") {
      return line;
    }
  }
  return std::nullopt;
}

std::optional<std::string_view> LineStream::takeLine() {
  std::size_t length = 0;
  while (!failed_) {
    length = std::min(text_.find('\n', position_ + length), text_.size()) - position_;
    const bool complete = position_ + length < text_.size();
    if (lineNumber_ == std::numeric_limits<int>::max()) {
      fail("limit", "the file has too many lines");
    } else if (length > kLongestLine) {
      fail("limit", "the line is longer than the limit of 4 MiB", lineNumber_ + 1);
    } else if (!complete && stream_) {
      refill();
    } else if (complete || length > 0) {
      const std::string_view line = std::string_view(text_).substr(position_, length);
      position_ += length + (complete ? 1 : 0);
      ++lineNumber_;
      return line;
    } else {
      break;
    }
  }
  return std::nullopt;
}

void LineStream::refill() {
  text_.erase(0, std::exchange(position_, 0));
  std::string bytes;
  readUpTo(stream_, kChunkBytes, bytes);
  if (stream_.bad()) {
    fail("unreadable-file", formatted("cannot read {} to its end", name_));
    return;
  }
  if (bytesRead_ == 0) {
    utf16_ = Utf16Decoder::detect(bytes);
  }
  bytesRead_ += bytes.size();
  reader_.progress("reading the trace", bytesRead_, totalBytes_);
  if (utf16_) {
    bytes = fromUtf16(bytes);
  }
  if (bytes.empty()) {
    return;
  }
  const bool splitPair =
      std::exchange(afterCarriageReturn_, bytes.ends_with('\r')) && bytes.starts_with('\n');
  if (splitPair) {
    bytes.erase(0, 1);
  }
  text_ += withUnixLineEnds(std::move(bytes));
}

std::string LineStream::fromUtf16(const std::string& bytes) {
  const bool moreFollows = static_cast<bool>(stream_);
  std::optional<std::string> text =
      moreFollows ? utf16_->decodeChunk(bytes) : utf16_->decodeLastChunk(bytes);
  if (!text) {
    fail("encoding", "from here on, the file is neither UTF-8 nor valid UTF-16", lineNumber_ + 1);
  }
  return std::move(text).value_or("");
}

}  // namespace moeconf
