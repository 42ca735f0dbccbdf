#pragma once

#include "deployment/model.hpp"
#include "document/reader.hpp"

namespace moeconf {

inline constexpr std::string_view kModelConfigName = "config.json";

/// Fills in the model's shape and the facts about its weights. They come from the first of these:
///
/// 1. `config`, which is a config.json or its folder;
/// 2. the weight folder, if it exists on this host;
/// 3. the built-in table.
void describeModel(Model& model, const Text& config, const Reader& reader, Findings& findings);

/// The same from the model's id alone, which must be known.
void describeBuiltInModel(Model& model);

}  // namespace moeconf
