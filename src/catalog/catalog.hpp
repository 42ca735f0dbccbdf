#pragma once

#include "deployment/deployment.hpp"

// The facts under configs/. Each file is parsed when it is first needed, to keep start-up short.
namespace moeconf {

bool isBuiltIn(std::string_view path);
std::string_view builtInText(std::string_view path);
/// Its values stand as defaults.
const Node& builtIn(std::string_view path);
/// An entry of a table in which `like` names the entry that it starts from.
Node inheritedEntry(const Node& table, std::string_view name);

}  // namespace moeconf
