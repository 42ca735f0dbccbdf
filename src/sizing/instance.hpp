#pragma once

#include "deployment/deployment.hpp"
#include "sizing/calibration.hpp"
#include "sizing/units.hpp"

namespace moeconf {

/// Far above any real length or batch size.
inline constexpr Int kLargestLimit = Int{1} << 31U;

/// How tokens reach their experts. The values are those of the spec's `ep_level`.
enum class EpLevel {
  /// Every device receives every token.
  AllGather = 1,
  /// A token is sent only to the devices that hold its experts.
  AllToAll = 2,
};

/// One instance of a role, with a value for every fact that the formulas need. Degrees and limits
/// are at least 1. It must not outlive the deployment and the role that it was read from.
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
  /// Set only if the runtime has this setting and the role gives it.
  std::optional<EpLevel> epLevel;
  /// The fraction of the routed tokens that `EpLevel::AllGather` reserves memory for.
  double routedFraction = 1;

  Int draftTokens = 0;
  /// Whether the draft tokens come from the model's own MTP layer.
  bool usesMtpLayer = false;

  double memoryFraction = 1;
  /// The length that must fit for the engine to start.
  Int requestTokens = 1;
  /// The most requests and the most tokens in one step of one dp group.
  Int batchLimit = 1;
  Int stepTokens = 1;

  /// The devices of one pipeline stage.
  Int devices() const { return dp * tp * cp; }

  /// The devices that share one request's cache.
  Int cacheDevices() const { return sp * cp; }

  /// The tokens that a decode step computes for one request.
  Int decodeTokens() const { return 1 + draftTokens; }

  /// Whether the large matrices are multiplied in INT8.
  bool quantized() const {
    return quantization != Quantization::Bf16 && quantization != Quantization::W4A16;
  }
};

struct InstanceReading {
  std::optional<Instance> instance;
  /// If there is no instance, the first fact that was missing.
  std::string missing;
};

InstanceReading readInstance(const Deployment& deployment, const Role& role);

}  // namespace moeconf
