#pragma once

#include "deployment/model.hpp"

namespace moeconf::forms {

/// What the name of a weight folder suggests.
struct NamedWeights {
  std::optional<std::string> modelId;
  std::optional<Quantization> quantization;
};

NamedWeights weightsNamedBy(std::string_view path);

}  // namespace moeconf::forms
