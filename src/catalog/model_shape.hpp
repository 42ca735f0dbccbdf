#pragma once

#include "deployment/model.hpp"

namespace moeconf {

struct ShapeReading {
  std::optional<ModelShape> shape;
  /// Why there is no shape.
  std::string failure;
  /// The keys that are set to something, and that the shape does not depend on.
  Strings unusedKeys;
};

/// Returns the part of a `config.json` that describes the language model. A multimodal model has it
/// under `text_config`.
const Node& textConfig(const Node& config);

/// Reads a Hugging Face `config.json`. It gives no shape for an architecture that the sizing
/// formulas do not cover.
ShapeReading readShape(const Node& config);

/// Leaves the keys that may change a model's size: those that configs/harmless-model-keys.json
/// does not list.
Strings withoutHarmlessKeys(Strings keys);

/// Whether the config gives a `model_type`, and it is not one that runs on DeepSeek-V3's code.
bool isUnlikeDeepSeek(const Node& config);

}  // namespace moeconf
