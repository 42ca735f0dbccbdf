#include "site/ascii_buffer.hpp"

#include <algorithm>

namespace moeconf {
namespace {

constexpr char kNotAscii = '?';
constexpr std::size_t kUtf16UnitBytes = sizeof(char16_t);

/// A zero byte is replaced too, because a JSON parser would take it for the end of the file.
char asAscii(char byte) {
  constexpr unsigned char kLastAscii = 0x7F;
  const bool isAscii = byte != '\0' && static_cast<unsigned char>(byte) <= kLastAscii;
  return isAscii ? byte : kNotAscii;
}

/// Decodes one code unit on its own. Half of a surrogate pair gives nothing.
std::optional<std::string> decodeUnit(Utf16Decoder decoder, std::string_view bytes) {
  return decoder.decodeLastChunk(bytes.substr(0, kUtf16UnitBytes));
}

/// Returns one byte for each code unit: the first of its UTF-8 form. The units are decoded one by
/// one, so that an invalid one does not spoil the others.
std::string leadBytesOf(const Utf16Decoder& decoder, std::string_view bytes) {
  std::string leadBytes;
  for (; bytes.size() >= kUtf16UnitBytes; bytes.remove_prefix(kUtf16UnitBytes)) {
    const auto character = decodeUnit(decoder, bytes);
    leadBytes += character ? character->front() : kNotAscii;
  }
  return leadBytes;
}

}  // namespace

AsciiBuffer::AsciiBuffer(std::string_view head, std::istream& rest, std::size_t maxBytes)
    : head_(head), rest_(rest), maxBytes_(maxBytes), utf16_(Utf16Decoder::detect(head)) {
  skipByteOrderMark();
}

std::size_t AsciiBuffer::lineEndsRead() {
  lineEnds_ += static_cast<std::size_t>(std::count(countedUpTo_, gptr(), '\n'));
  countedUpTo_ = gptr();
  return lineEnds_;
}

AsciiBuffer::int_type AsciiBuffer::underflow() {
  // The old chunk's line ends must be counted before it is replaced.
  lineEndsRead();

  readChunk();
  if (utf16_) {
    chunk_ = leadBytesOf(*utf16_, chunk_);
  }
  std::ranges::transform(chunk_, chunk_.begin(), asAscii);

  setg(chunk_.data(), chunk_.data(), chunk_.data() + chunk_.size());
  countedUpTo_ = chunk_.data();
  if (chunk_.empty()) {
    return traits_type::eof();
  }
  return traits_type::to_int_type(chunk_.front());
}

void AsciiBuffer::skipByteOrderMark() {
  if (utf16_ && decodeUnit(*utf16_, head_) == kUtf8ByteOrderMark) {
    head_.remove_prefix(kUtf16UnitBytes);
  } else if (head_.starts_with(kUtf8ByteOrderMark)) {
    head_.remove_prefix(kUtf8ByteOrderMark.size());
  }
}

/// Every chunk but the last is full, so no chunk ends inside a code unit.
void AsciiBuffer::readChunk() {
  chunk_.resize(kChunkBytes);
  const std::size_t fromHead = head_.copy(chunk_.data(), kChunkBytes);
  head_.remove_prefix(fromHead);

  rest_.read(chunk_.data() + fromHead, static_cast<std::streamsize>(kChunkBytes - fromHead));
  chunk_.resize(fromHead + static_cast<std::size_t>(rest_.gcount()));

  bytesRead_ += chunk_.size();
  if (isOverLimit()) {
    chunk_.clear();
  }
}

}  // namespace moeconf
