#pragma once

#include "document/node.hpp"

// The deploy script pastes each text of env.json into `export NAME="..."`, and leaves a `$` as it
// is. So the pod's shell can complete a launch value.
namespace moeconf::pymotor {

/// A section of env.json. All values are text, because JSON's false would be exported as `False`.
Node exportsOf(const Node& variables);

/// Takes the texts that `exportsOf` writes for launch values out of a section, and returns them as
/// forms. Any other `$` may be an accident, so its text stays for the rules to report.
Node takeLaunchValues(Node& section);

}  // namespace moeconf::pymotor
