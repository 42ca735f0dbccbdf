#pragma once

#include "catalog/config_reader.hpp"
#include "deployment/model_shape.hpp"

namespace moeconf {

/// Reads the sizes of the attention and sorts the layers into groups. `shape` must have its layers
/// and its hidden size. Layers of an unknown kind are a failure of `config`.
void readAttention(ConfigReader& config, ModelShape& shape);

}  // namespace moeconf
