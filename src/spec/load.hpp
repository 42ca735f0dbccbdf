#pragma once

#include "document/node.hpp"
#include "document/reader.hpp"

namespace moeconf {

/// A value from the command line.
struct Setting {
  /// As typed, for messages: `--nodes`.
  std::string flag;
  /// `decode.tp`, `env.NAME` or `patch.FILE./json/pointer`.
  std::string path;
  std::string value;
  /// Whether the value may be null, a list or a map, as with `--set`. Otherwise it is text.
  bool structured = false;
  /// Whether the value adds to the spec's list, as with `--ignore`.
  bool appends = false;
};

/// From `key.path=value`, as `--set` takes it.
Setting parseSetting(const std::string& assignment);

struct SpecInput {
  /// Null for flags alone.
  SourcePtr source;
  Strings overlays;
  std::vector<Setting> settings;
};

/// The spec with `extends`, overlays and flags merged in, normalised. Absent if a file could not be
/// read.
Node loadSpec(const SpecInput& input, const Reader& reader, Findings& findings);

/// The flags alone, normalised.
Node settingsTree(const std::vector<Setting>& settings, Findings& findings);

}  // namespace moeconf
