#pragma once

#include "document/node.hpp"
#include "document/reader.hpp"
#include "spec/setting.hpp"

namespace moeconf {

/// The layers of a spec. A later layer overrides an earlier one.
struct SpecInput {
  /// Null if there are only flags.
  SourcePtr source;
  Strings overlays;
  std::vector<Setting> settings;
};

/// The normalised spec, with `extends`, overlays and flags merged in. It is absent if a file could
/// not be read.
Node loadSpec(const SpecInput& input, const Reader& reader, Findings& findings);

/// The flags alone, as a normalised spec.
Node settingsTree(const std::vector<Setting>& settings, Findings& findings);

}  // namespace moeconf
