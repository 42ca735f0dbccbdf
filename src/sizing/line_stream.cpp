#include "sizing/line_stream.hpp"

#include <limits>

#include "document/file_kinds.hpp"

namespace moeconf {
namespace {

constexpr std::size_t kChunkBytes = kMebibyte / 4;
constexpr std::size_t kLongestLine = 4 * kMebibyte;

/// Some Windows tools end a file with Ctrl-Z.
constexpr std::string_view kDosEndOfFile = "\x1A";

/// Returns nothing for a stream that cannot seek, such as a pipe, and for one that seems empty.
std::optional<std::size_t> remainingBytes(std::istream& stream) {
  const std::streamoff start = stream.tellg();
  if (start < 0) {
    return std::nullopt;
  }

  const std::streamoff end = stream.seekg(0, std::ios::end).tellg();
  stream.clear();
  if (end <= start) {
    return std::nullopt;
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
      totalBytes_(remainingBytes(stream)) {}

Finding& LineStream::fail(RuleId id, std::string message, std::optional<int> line) {
  failed_ = true;

  // An error before any line was read is shown at the first line.
  const int shownLine = std::max(line.value_or(lineNumber_), 1);
  const auto source = std::make_shared<Source>(name_, shownLine);
  return findings_.add(id, {Origin::in(source, 0)}, std::move(message));
}

std::optional<std::string_view> LineStream::next() {
  while (auto line = takeLine()) {
    // A byte order mark can start any line, because files that were joined keep their marks.
    if (line->starts_with(kUtf8ByteOrderMark)) {
      line->remove_prefix(kUtf8ByteOrderMark.size());
    }

    const bool isBlank = trim(*line).empty() || *line == kDosEndOfFile;
    if (!isBlank) {
      return line;
    }
  }
  return std::nullopt;
}

std::optional<std::string_view> LineStream::takeLine() {
  // After reading another chunk, the search continues from this length.
  std::size_t length = 0;

  while (!failed_) {
    const std::string_view unread = std::string_view(text_).substr(position_);
    length = std::min(unread.find('\n', length), unread.size());
    if (!isWithinLimits(length)) {
      return std::nullopt;
    }

    const bool hasLineEnd = length < unread.size();
    if (!hasLineEnd && stream_) {
      readChunk();
      continue;
    }
    if (unread.empty()) {
      return std::nullopt;
    }

    position_ += hasLineEnd ? length + 1 : length;
    ++lineNumber_;
    return unread.substr(0, length);
  }
  return std::nullopt;
}

bool LineStream::isWithinLimits(std::size_t lineLength) {
  if (lineNumber_ == std::numeric_limits<int>::max()) {
    fail("limit", "the file has too many lines");
    return false;
  }
  if (lineLength > kLongestLine) {
    fail("limit", "the line is longer than the limit of 4 MiB", lineNumber_ + 1);
    return false;
  }
  return true;
}

void LineStream::readChunk() {
  text_.erase(0, position_);
  position_ = 0;

  std::string bytes;
  readUpTo(stream_, kChunkBytes, bytes);
  if (stream_.bad()) {
    fail("unreadable-file", formatted("cannot read {} to its end", name_));
    return;
  }

  const bool isFirstChunk = bytesRead_ == 0;
  if (isFirstChunk) {
    if (const auto kind = binaryKindOf(name_, bytes)) {
      fail("encoding", notTextMessage(*kind));
      return;
    }
    utf16_ = Utf16Decoder::detect(bytes);
  }
  bytesRead_ += bytes.size();
  reader_.progress("reading the trace", bytesRead_, totalBytes_);

  if (!utf16_) {
    appendText(std::move(bytes));
  } else if (auto text = decodeUtf16(bytes)) {
    appendText(std::move(*text));
  } else {
    fail("encoding", "from here on, the file is neither UTF-8 nor valid UTF-16", lineNumber_ + 1);
  }
}

std::optional<std::string> LineStream::decodeUtf16(const std::string& bytes) {
  const bool moreFollows = static_cast<bool>(stream_);
  return moreFollows ? utf16_->decodeChunk(bytes) : utf16_->decodeLastChunk(bytes);
}

void LineStream::appendText(std::string text) {
  if (text.empty()) {
    return;
  }

  // If a chunk ends inside a CRLF, its CR has already ended the line.
  const bool completesCrLf = chunkEndedWithCarriageReturn_ && text.starts_with('\n');
  chunkEndedWithCarriageReturn_ = text.ends_with('\r');
  if (completesCrLf) {
    text.erase(0, 1);
  }

  text_ += withUnixLineEnds(std::move(text));
}

}  // namespace moeconf
