#pragma once

#include "deployment/deployment.hpp"
#include "sizing/calibration.hpp"

namespace moeconf {

/// Far above any real length or batch.
inline constexpr Int kLargestLimit = Int{1} << 31U;

/// The formulas multiply many sizes, which would overflow an integer.
constexpr double real(Int count) {
  return static_cast<double>(count);
}

/// One instance of a role with every fact that the formulas need settled. Degrees and limits are at
/// least 1. It refers to the deployment and the role that it was made from.
struct Instance {
  const ModelShape& shape;
  const Hardware& hardware;
  const Tuning& tuning;
  const RuntimeTraits& runtime;
  Calibration calibration;
  RoleKind kind = RoleKind::Mixed;
  Quantization quantization = Quantization::Bf16;
  bool int8Cache = false;
  Int dp = 1;
  Int tp = 1;
  Int cp = 1;
  Int sp = 1;
  Int pp = 1;
  Int moeEp = 1;
  Int moeTp = 1;
  /// MindIE's `ep_level`; 0 where there is none.
  Int epLevel = 0;
  /// The share of routed tokens that `ep_level` 1 keeps room for.
  double routedShare = 1;
  Int draftTokens = 0;
  /// Whether the drafts come from the model's own MTP layer.
  bool mtpLayer = false;
  double memoryFraction = 1;
  /// The length that must fit for the engine to start.
  Int requestTokens = 1;
  /// The limits of one step in one dp group.
  Int batchLimit = 1;
  Int stepTokens = 1;

  /// The devices of one pipeline stage.
  Int devices() const { return dp * tp * cp; }
  /// The devices that share one request's cache.
  Int cacheSpread() const { return sp * cp; }
  bool quantized() const { return quantization != Quantization::Bf16; }
};

struct InstanceReading {
  std::optional<Instance> instance;
  /// Without one: the missing fact.
  std::string missing;
};

InstanceReading readInstance(const Deployment& deployment, const Role& role);

}  // namespace moeconf
