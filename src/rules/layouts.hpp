#pragma once

#include <functional>

#include "deployment/deployment.hpp"

// Finds the layouts that a help may suggest. A degree seldom changes alone, so a suggestion is
// always a whole layout that passes the rules on degrees together.
namespace moeconf {

/// The size of an instance, and the degrees that lie on it.
struct InstanceLayout {
  Int nodes = 1;
  Int devicesPerNode = 1;

  Int dp = 1;
  Int tp = 1;
  Int cp = 1;
  Int sp = 1;
  Int pp = 1;
  Int moeEp = 1;
  Int moeTp = 1;
  std::optional<Int> epLevel;

  Int devices() const { return nodes * devicesPerNode; }
  bool operator==(const InstanceLayout&) const = default;
};

using LayoutTest = std::function<bool(const InstanceLayout&)>;

/// Nothing if a degree is not known. Where the files do not tell the size, it follows from the
/// degrees.
std::optional<InstanceLayout> layoutOf(const Deployment& deployment, const Role& role);

/// The values keep their origins.
void applyLayout(const InstanceLayout& layout, Role& role);

struct LayoutSuggestion {
  InstanceLayout layout;
  /// The rule on memory would refuse it, though it does not refuse the role as it is.
  bool runsOutOfMemory = false;
};

/// The layout that is sound (layout_judge.hpp), passes `isWanted`, and differs least from the
/// role's. It takes other nodes only if no layout on the role's own will do.
std::optional<LayoutSuggestion> nearestLayout(const Deployment& deployment, const Role& role,
                                              const LayoutTest& isWanted);

}  // namespace moeconf
