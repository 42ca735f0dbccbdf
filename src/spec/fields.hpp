#pragma once

#include "spec/field.hpp"

// The tables of the keys that a spec and a preset file may have.
namespace moeconf {

inline constexpr Int kSpecVersion = 1;

/// The `model.id` of a model whose shape is not built in.
inline constexpr std::string_view kOtherModelId = "other";

Fields specFields();
Fields roleFields();
Fields presetFileFields();

}  // namespace moeconf
