#pragma once

#include <span>

#include "engines/engine.hpp"

namespace moeconf {

std::span<const Engine* const> engines();
const Engine& engineOf(std::string_view name);
inline const Engine& engineOf(const Deployment& deployment) {
  return engineOf(deployment.engine.name);
}

}  // namespace moeconf
