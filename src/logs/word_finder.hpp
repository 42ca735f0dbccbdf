#pragma once

#include "document/text.hpp"

namespace moeconf::logs {

/// Finds many words in one pass over a line, in a time that hardly grows with their number.
class WordFinder {
 public:
  /// Each word must have at least four bytes.
  explicit WordFinder(Strings words);

  /// Replaces `found` by the positions in the list of the words that the line has, in rising order.
  void find(std::string_view line, std::vector<std::size_t>& found) const;

 private:
  Strings words_;
  /// By the hash of four bytes: 0, or 1 more than the position in `buckets_` of the words that
  /// start so.
  std::vector<std::uint16_t> bucketByHash_;
  std::vector<std::vector<std::size_t>> buckets_;
};

}  // namespace moeconf::logs
