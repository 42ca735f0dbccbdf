#pragma once

#include "deployment/model.hpp"

// The models of configs/models/, which has one file for each family. docs/architecture.md describes
// the files. A lookup parses only the family that it needs.
namespace moeconf {

/// The model that `init` and `plan` take if none is named.
inline constexpr std::string_view kUsualModelId = "deepseek-r1";

/// By family. Without `other`.
Strings modelIds();
/// The values that `model.id` may have: those ids, and `other`.
Strings modelChoices();
bool isModelId(std::string_view id);

/// Under the key names of a Hugging Face config.json. Absent for an id that is not built in.
Node builtInConfig(std::string_view id);
std::optional<ModelShape> builtInShape(std::string_view id);
/// Null for an id that is not built in.
const ModelProfile* builtInProfile(std::string_view id);

struct ModelMatch {
  /// `other`, unless a built-in model has this shape. Its longest context may differ.
  std::string id{kOtherModelId};
  const ModelProfile* profile = nullptr;
};

/// Finds a config's family by its `model_type`, and its model by its shape.
ModelMatch matchModel(std::string_view type, const std::optional<ModelShape>& shape);

}  // namespace moeconf
