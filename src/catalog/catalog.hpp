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

std::optional<ModelShape> builtInShape(std::string_view id);
/// The first built-in model of this shape, whatever its longest context.
std::optional<std::string> builtInIdOf(ModelShape shape);
/// Without `other`.
Strings modelIds();
/// The values that `model.id` may have: those ids, and `other`.
Strings modelChoices();

}  // namespace moeconf
