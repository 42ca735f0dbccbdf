#pragma once

#include <map>
#include <string>

namespace moeconf::fuzz {

/// Feeds any bytes to one reader. Throws if the result breaks a promise, such as a refusal without
/// an error.
using Target = void (*)(const std::string& bytes);

/// By name, which is also the folder of a target's saved inputs.
const std::map<std::string, Target>& targets();

}  // namespace moeconf::fuzz
