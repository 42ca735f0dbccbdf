#pragma once

#include "document/findings.hpp"
#include "document/node.hpp"

namespace moeconf {

/// A value from the command line.
struct Setting {
  /// The flag as it was typed, for messages: `--nodes`.
  std::string flag;
  /// `decode.tp`, `env.NAME` or `patch.FILE./json/pointer`.
  std::string path;
  std::string value;
  /// Whether the value may be null, a list or a map, as with `--set`. Otherwise it is text.
  bool structured = false;
  /// Whether the value adds to the spec's list, as with `--ignore`.
  bool appends = false;
};

/// Reads `key.path=value`, as `--set` takes it. `settingLayer` reports text of another form.
Setting parseSetting(const std::string& assignment);

/// A normalised spec that holds this one value.
Node settingLayer(const Setting& setting, Findings& findings);

}  // namespace moeconf
