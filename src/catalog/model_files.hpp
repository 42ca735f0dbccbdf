#pragma once

#include "deployment/model.hpp"
#include "document/reader.hpp"

namespace moeconf {

/// Fills in the model's shape and weight facts: from `config` (a config.json or its folder) if that
/// is given, else from the weight folder if it exists on this host, else from the built-in table.
void describeModel(Model& model, const Text& config, const Reader& reader, Findings& findings);

}  // namespace moeconf
