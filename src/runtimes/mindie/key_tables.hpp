#pragma once

#include "rules/keys.hpp"

// The rows of configs/runtimes/mindie/options.txt as tables for `checkKeys`. Each is parsed when it
// is first asked for.
namespace moeconf::mindie {

/// config.json.
Keys serverKeys();
/// One model's entry under ModelConfig[0].models.
Keys modelOptionKeys();
/// The variables whose misspelling is worth a finding.
Keys variableKeys();
Keys rankTableKeys();

}  // namespace moeconf::mindie
