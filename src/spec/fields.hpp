#pragma once

#include "spec/field.hpp"

// The tables of the keys that a spec and a preset file may have.
namespace moeconf {

inline constexpr Int kSpecVersion = 2;
inline constexpr Int kPresetFileVersion = 1;

Fields specFields();
Fields roleFields();
Fields presetFileFields();

}  // namespace moeconf
