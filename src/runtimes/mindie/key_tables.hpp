#pragma once

#include "rules/keys.hpp"

namespace moeconf::mindie {

/// config.json.
Keys serverKeys();
/// One model's entry under ModelConfig[0].models.
Keys modelOptionKeys();
/// user_config.json, with only what the deploy script needs of the two roles.
Keys userConfigKeys();
/// mindie_env.json.
Keys envConfigKeys();
/// The environment variables that are worth telling a misspelling of.
Keys variableKeys();
Keys rankTableKeys();

}  // namespace moeconf::mindie
