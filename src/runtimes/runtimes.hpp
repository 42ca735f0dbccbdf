#pragma once

#include <span>

#include "launch/runtime.hpp"

namespace moeconf {

std::span<const Runtime* const> runtimes();
/// Throws `std::logic_error` for a runtime that has traits and no code.
const Runtime& runtimeOf(const RuntimeTraits& traits);

inline const Runtime& runtimeOf(const Deployment& deployment) {
  return runtimeOf(deployment.runtime());
}

}  // namespace moeconf
