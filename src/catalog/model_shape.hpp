#pragma once

#include "deployment/model.hpp"

namespace moeconf {

struct ShapeReading {
  std::optional<ModelShape> shape;
  /// Why there is none.
  std::string failure;
};

/// The part of a `config.json` that describes the language model; a multimodal one nests it.
inline const Node& textConfig(const Node& config) {
  return config["text_config"].isObject() ? config["text_config"] : config;
}

/// From a Hugging Face `config.json`. An architecture that our formulas are wrong for gives no
/// shape.
ShapeReading readShape(const Node& config);

}  // namespace moeconf
