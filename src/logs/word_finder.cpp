#include "logs/word_finder.hpp"

#include <cstring>
#include <stdexcept>

namespace moeconf::logs {
namespace {

constexpr std::size_t kHashedBytes = sizeof(std::uint32_t);
constexpr unsigned kHashBits = 16;

/// Knuth's multiplicative hash.
std::size_t hashAt(const char* bytes) {
  constexpr std::uint32_t kMultiplier = 2654435761U;
  constexpr unsigned kWordBits = 32;

  std::uint32_t word = 0;
  std::memcpy(&word, bytes, kHashedBytes);
  return (word * kMultiplier) >> (kWordBits - kHashBits);
}

}  // namespace

WordFinder::WordFinder(Strings words)
    : words_(std::move(words)), bucketByHash_(std::size_t{1} << kHashBits) {
  for (std::size_t index = 0; index < words_.size(); ++index) {
    if (words_[index].size() < kHashedBytes) {
      throw std::logic_error(formatted("'{}' is too short to be searched for", words_[index]));
    }

    std::uint16_t& bucket = bucketByHash_[hashAt(words_[index].data())];
    if (bucket == 0) {
      buckets_.emplace_back();
      bucket = static_cast<std::uint16_t>(buckets_.size());
    }
    buckets_[bucket - 1U].push_back(index);
  }
}

void WordFinder::find(std::string_view line, std::vector<std::size_t>& found) const {
  found.clear();

  const std::uint16_t* const table = bucketByHash_.data();
  for (std::size_t at = 0; at + kHashedBytes <= line.size(); ++at) {
    const std::uint16_t bucket = table[hashAt(line.data() + at)];
    if (bucket == 0) {
      continue;
    }

    for (const std::size_t index : buckets_[bucket - 1U]) {
      if (line.substr(at).starts_with(words_[index]) && !holds(found, index)) {
        found.push_back(index);
      }
    }
  }
  std::ranges::sort(found);
}

}  // namespace moeconf::logs
