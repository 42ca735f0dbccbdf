#pragma once

#include "rules/keys.hpp"

namespace moeconf::mindie {

/// config.json.
Keys serverKeys();
/// One model's entry under ModelConfig[0].models.
Keys modelOptionKeys();
/// The variables whose misspelling is worth a finding.
Keys variableKeys();
Keys rankTableKeys();

}  // namespace moeconf::mindie
