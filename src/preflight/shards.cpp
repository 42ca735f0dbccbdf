#include "preflight/shards.hpp"

#include "document/json_stream.hpp"

namespace moeconf::preflight {
namespace {

// From huggingface/safetensors, safetensors/src/tensor.rs. A file is the header's length, the
// header as JSON, and the data. The library refuses a file that is shorter or longer than that.
constexpr Int kLengthBytes = 8;
constexpr std::uint64_t kLongestHeader = 100'000'000;

std::uint64_t littleEndian(std::string_view bytes) {
  constexpr unsigned kByteBits = 8;

  std::uint64_t value = 0;
  for (std::size_t index = bytes.size(); index > 0; --index) {
    value = value << kByteBits | static_cast<unsigned char>(bytes[index - 1]);
  }
  return value;
}

std::string readBytes(std::istream& stream, std::uint64_t count) {
  std::string bytes(count, '\0');
  stream.read(bytes.data(), static_cast<std::streamsize>(count));
  bytes.resize(static_cast<std::size_t>(stream.gcount()));
  return bytes;
}

/// The largest second number of `"data_offsets": [begin, end]`. A search is many times faster than
/// a parser, and the headers of a large model have 20 MB. Nothing if such a list is damaged.
std::optional<Int> endOfData(std::string_view header) {
  constexpr std::string_view kKey = "\"data_offsets\"";

  Int end = 0;
  for (std::size_t at = header.find(kKey); at != std::string_view::npos; at = header.find(kKey)) {
    header.remove_prefix(at + kKey.size());
    const std::string_view list = header.substr(0, header.find(']'));
    const std::optional<Int> last = parseInteger(trim(list.substr(list.find(',') + 1)));
    if (!last) {
      return std::nullopt;
    }
    end = std::max(end, *last);
  }
  return end;
}

}  // namespace

MtpNames::MtpNames(std::optional<Int> layers) {
  // Some families store it as one more layer after the last.
  if (layers) {
    marks_.push_back(formatted("layers.{}.", *layers));
  }
}

bool MtpNames::occurIn(std::string_view text) const {
  return std::ranges::any_of(marks_, [&](const std::string& mark) { return contains(text, mark); });
}

ShardIndex readShardIndex(std::istream& stream, const MtpNames& mtp) {
  ShardIndex index;
  index.flaw = streamJson(stream, [&](const JsonPath& keys, const std::string& shard) {
    if (keys.size() == 2 && keys.front() == "weight_map") {
      bool& hasOtherTensors = index.shards[shard];
      hasOtherTensors = hasOtherTensors || !mtp.occurIn(keys.back());
    }
  });

  if (!index.flaw && index.shards.empty()) {
    index.flaw = "without a weight_map";
  }
  return index;
}

ShardHeader readShardHeader(std::istream& stream, Int fileBytes, const MtpNames& mtp) {
  const std::string start = readBytes(stream, kLengthBytes);
  if (start == "version ") {
    return {.flaw = "is a Git LFS pointer, and not the file itself"};
  }
  if (std::ssize(start) < kLengthBytes) {
    return {.flaw = start.empty() ? "is empty" : "ends inside its header"};
  }

  ShardHeader damaged{.flaw = "does not start with a safetensors header"};
  const std::uint64_t length = littleEndian(start);
  if (length > kLongestHeader) {
    return damaged;
  }

  const Int dataBytes = fileBytes - kLengthBytes - static_cast<Int>(length);
  if (dataBytes < 0) {
    return {.flaw = "ends inside its header"};
  }

  const std::string header = readBytes(stream, length);
  const std::optional<Int> end = endOfData(header);
  if (!end || !trim(header).starts_with('{') || !trim(header).ends_with('}') ||
      holds(header, '\0')) {
    return damaged;
  }

  if (dataBytes != *end) {
    return {.flaw =
                formatted("has {} bytes of data, but its header describes {}", dataBytes, *end)};
  }
  return {.hasMtpLayer = mtp.occurIn(header)};
}

Strings namesOfSeries(const std::string& shard) {
  constexpr std::string_view kOf = "-of-";
  constexpr std::size_t kMostDigits = 6;

  const std::size_t of = shard.rfind(kOf);
  if (of == std::string::npos) {
    return {};
  }

  const std::string stem = shard.substr(0, shard.find_last_not_of("0123456789", of - 1) + 1);
  const std::string ending = shard.substr(of);
  const std::string total = ending.substr(kOf.size(), ending.find('.') - kOf.size());
  if (stem.size() >= of || !allDigits(total) || total.size() > kMostDigits) {
    return {};
  }

  Strings names;
  for (int number = 1; number <= std::stoi(total); ++number) {
    names.push_back(formatted("{}{:0{}}{}", stem, number, of - stem.size(), ending));
  }
  return names;
}

}  // namespace moeconf::preflight
