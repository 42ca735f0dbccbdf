#pragma once

#include "deployment/deployment.hpp"
#include "document/findings.hpp"

namespace moeconf {

/// What it takes to go from one deployment to another, from the least to the most disruptive.
enum class Action { None, Scale, Restart };
template <>
inline constexpr std::array<std::string_view, 3> kNames<Action> = {"none", "scale", "restart"};

struct Change {
  /// It uses the spec's keys where there are any, as in `decode.tp`.
  std::string path;
  /// Absent where a side has no such value.
  Node from;
  Node to;
  Action action = Action::Restart;
};

struct Difference {
  std::vector<Change> changes;
  Action action = Action::None;
  /// What only one side tells, and so was not compared.
  Strings uncompared;
};

/// Both deployments must have been read from files, by their engines' readers.
Difference diff(Deployment before, Deployment after);

/// What `diff --format json` prints.
Node differenceTree(const Difference& difference);

/// Whether a reader refused a value. Such a value is unknown, so `diff` cannot show that it has not
/// changed.
bool leftValuesUnread(const Findings& findings);

}  // namespace moeconf
