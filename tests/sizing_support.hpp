#pragma once

#include "catalog/engine_catalog.hpp"
#include "catalog/hardware_catalog.hpp"
#include "catalog/model_catalog.hpp"
#include "catalog/model_shape.hpp"
#include "sizing/memory.hpp"
#include "support.hpp"

// Deployments that are built directly, without a spec, for the tests of the sizing formulas.
namespace moeconf::test::sizing {

template <class T>
Fact<T> known(T value) {
  return {std::move(value), Origin::engineDefault()};
}

inline Count count(Int value) {
  return known(value);
}

/// Given, but with a value that cannot be used.
template <class T>
Fact<T> unknown() {
  return {std::nullopt, Origin::engineDefault()};
}

/// A role that spreads its experts over all its devices.
inline Role roleOf(Int dp, Int tp, RoleKind kind = RoleKind::Mixed) {
  return {.kind = kind,
          .maxSeqLen = count(16384),
          .dp = count(dp),
          .tp = count(tp),
          .moeEp = count(dp * tp),
          .moeTp = count(1)};
}

inline void setDraftTokens(Role& role, Int tokens) {
  role.mtp = known(tokens > 0);
  role.speculativeTokens = count(tokens);
}

inline Deployment deploymentOf(std::string_view model, Quantization quantization,
                               std::vector<Role> roles, std::string_view hardware = "A3",
                               std::string_view engine = "vllm") {
  return {.engine = findEngineFacts(engine).value(),
          .hardware = findHardware(hardware),
          .model = {.shape = builtInShape(model), .quantization = known(quantization)},
          .roles = std::move(roles)};
}

/// The estimate for the last role, which is the decode role if there are two.
inline MemoryEstimate memoryOf(const Deployment& deployment) {
  return estimateMemory(deployment, deployment.roles.back());
}

}  // namespace moeconf::test::sizing
