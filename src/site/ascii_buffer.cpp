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

/// Decodes code units apart from those around them. Half of a surrogate pair gives nothing.
std::optional<std::string> decodeAlone(Utf16Decoder decoder, std::string_view bytes) {
  return decoder.decodeLastChunk(bytes);
}

/// Returns one byte for each code unit, which is the first byte of its UTF-8 form.
std::string leadBytesOf(const Utf16Decoder& decoder, std::string_view bytes) {
  // Nearly every chunk is all ASCII. To decode it at once takes 5 ns a unit, and not 25 ns.
  std::optional<std::string> text = decodeAlone(decoder, bytes);
  const bool isAllAscii = text && text->size() == bytes.size() / kUtf16UnitBytes;
  if (isAllAscii) {
    return std::move(*text);
  }

  // One by one, an invalid unit does not spoil the others.
  std::string leadBytes;
  for (; bytes.size() >= kUtf16UnitBytes; bytes.remove_prefix(kUtf16UnitBytes)) {
    const auto character = decodeAlone(decoder, bytes.substr(0, kUtf16UnitBytes));
    leadBytes += character ? character->front() : kNotAscii;
  }
  return leadBytes;
}

}  // namespace

AsciiBuffer::AsciiBuffer(std::string_view head, std::istream& rest, std::size_t maxBytes)
    : head_(head), rest_(rest), maxBytes_(maxBytes), utf16_(Utf16Decoder::detect(head)) {
  skipByteOrderMark();
}

std::string_view AsciiBuffer::upcoming() {
  sgetc();
  return {gptr(), egptr()};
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
  const std::string_view firstUnit = head_.substr(0, kUtf16UnitBytes);
  if (utf16_ && decodeAlone(*utf16_, firstUnit) == kUtf8ByteOrderMark) {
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
