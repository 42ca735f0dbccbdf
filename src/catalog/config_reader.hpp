#pragma once

#include "deployment/fact.hpp"

namespace moeconf {

/// Reads one object of a model's config.json. It remembers the keys that were asked for, and the
/// first reason why the config cannot be used.
class ConfigReader {
 public:
  /// The object must outlive the reader.
  explicit ConfigReader(const Node& config) : config_(config) {}

  const Node& operator[](std::string_view key);
  /// Returns the first usable size among `keys`, which are names for the same size.
  std::optional<Int> find(Words keys);
  /// For a size that must be above 0. After a failure it returns 1, which is safe to divide by.
  Int require(Words keys);

  void fail(std::string reason);
  const std::optional<std::string>& failure() const { return failure_; }

  /// The keys that were not asked for, unless they are null, false, 0 or empty.
  Strings unusedKeys() const;

 private:
  const Node& config_;
  std::vector<const Node*> used_;
  std::optional<std::string> failure_;
};

}  // namespace moeconf
