#pragma once

#include <set>

#include "launch/reading.hpp"

// The YAML files that `vllm serve --config` takes.
namespace moeconf::vllm {

bool isConfigFile(const Node& tree);

/// vLLM turns the file's entries into flags, and drops those that are false.
Node configFlags(const Node& config, const ReadContext& context);

/// Finds the file that a script names: among those being read, or beside the script.
class ConfigFiles {
 public:
  ConfigFiles(const Files& files, const ReadContext& context) : files_(files), context_(context) {}

  /// Absent if the file is not at hand.
  Node flagsFor(const File& script, const Node& path);
  /// The files being read that no script has named so far.
  std::vector<const File*> unnamed() const;

 private:
  Node readBeside(const File& script, const Node& path) const;

  const Files& files_;
  const ReadContext& context_;
  std::set<const File*> named_;
};

}  // namespace moeconf::vllm
