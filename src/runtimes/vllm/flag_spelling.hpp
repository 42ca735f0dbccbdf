#pragma once

#include "runtimes/vllm/flags.hpp"
#include "shell/shell.hpp"

// The ways in which a command may spell one flag. They follow vLLM's FlexibleArgumentParser
// (vllm/utils/argparse_utils.py), and Python's argparse below it.
namespace moeconf::vllm {

struct SpeltFlag {
  /// The long name, without its dashes.
  std::string name;
  /// Of `--flag.key.key`.
  Strings keys;
  /// Of `--flag.key+`, whose value is a list with commas.
  bool addsItems = false;
  /// Of `--flag=value`, or `-O3`.
  std::optional<std::string> attached;
};

/// Reports a short form that the release does not have. Without a release, no name is completed.
SpeltFlag readSpelling(const ShellWord& word, const std::optional<Release>& release,
                       Findings& findings);

/// Adds the value of `--flag.key` to a map of flags.
void addDottedKey(Node& flags, const SpeltFlag& flag, const Node& value);

}  // namespace moeconf::vllm
