#pragma once

#include "launchers/containers/container.hpp"

// The words of `docker run`, and the tree that stands for them. That tree has `options` by their
// long names, `labels`, `image` and `command`.
namespace moeconf::containers {

/// The tree of configs/launchers/run-options.json.
const Node& runOptionTable();

struct RunOption {
  /// It is empty for a word that is not known, and that may hold any options.
  std::string name;
  /// `true` or `false` for a switch.
  shell::Value value;
};

/// Takes the options from the front of `words`.
std::vector<RunOption> takeRunOptions(shell::ValueSpan& words);

void addRunOption(Node& container, const RunOption& option);

/// The values of an option that may be repeated.
std::vector<Node> valuesOfOption(const Node& option);

/// What such a tree gives its servers.
Container containerOfTree(const Node& tree, Findings& findings);

}  // namespace moeconf::containers
