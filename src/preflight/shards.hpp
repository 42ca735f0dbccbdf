#pragma once

#include <map>

#include "preflight/machine.hpp"

// The files that hold a model's tensors. Only their indexes and headers are read.
namespace moeconf::preflight {

/// Tells the tensors of a model's MTP layers by their names.
class MtpNames {
 public:
  /// `layers` is the number of the model's other layers, if that is known.
  explicit MtpNames(std::optional<Int> layers);

  /// The text is a tensor's name, or a header with many of them.
  bool occurIn(std::string_view text) const;

 private:
  Strings marks_{"mtp."};
};

struct ShardIndex {
  /// By a shard's name, whether it has tensors besides those of the MTP layers.
  std::map<std::string, bool> shards;
  /// Why it is no valid index.
  std::optional<std::string> flaw;
};

ShardIndex readShardIndex(std::istream& stream, const MtpNames& mtp);

struct ShardHeader {
  bool hasMtpLayer = false;
  /// What is wrong with the file, as the end of a sentence about it.
  std::optional<std::string> flaw;
};

/// Holds a safetensors file of this size against its header.
ShardHeader readShardHeader(std::istream& stream, Int fileBytes, const MtpNames& mtp);

/// For `model-00002-of-00003.safetensors`, all three names. Empty for a name of another form.
Strings namesOfSeries(const std::string& shard);

}  // namespace moeconf::preflight
