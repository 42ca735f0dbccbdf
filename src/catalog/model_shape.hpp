#pragma once

#include "deployment/model.hpp"

namespace moeconf {

struct ShapeReading {
  std::optional<ModelShape> shape;
  /// Why there is no shape.
  std::string failure;
};

/// Returns the part of a `config.json` that describes the language model. A multimodal model has it
/// under `text_config`.
const Node& textConfig(const Node& config);

/// Reads a Hugging Face `config.json`. It gives no shape for an architecture that the sizing
/// formulas do not cover.
ShapeReading readShape(const Node& config);

}  // namespace moeconf
