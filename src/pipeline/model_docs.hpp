#pragma once

#include "document/node.hpp"

// What `moeconf models` and docs/models.md say of the built-in models.
namespace moeconf {

/// The model must be built in. docs/commands.md describes the tree.
Node modelTree(std::string_view id);
/// `{"models": [...]}`.
Node modelsTree();

/// The text of docs/models.md.
std::string modelsPage();

/// For an entry of a model's `engines`: "--tool-call-parser glm47 --reasoning-parser glm45".
std::string neededFlagsText(const Node& engine);

}  // namespace moeconf
