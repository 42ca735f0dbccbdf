#pragma once

#include "deployment/hardware.hpp"
#include "deployment/host.hpp"
#include "deployment/model.hpp"
#include "deployment/role.hpp"
#include "deployment/version.hpp"

namespace moeconf {

inline constexpr Int kMaxNodes = 4096;
inline constexpr Int kLastPort = 65535;

/// The values of `kvConnector`.
inline constexpr std::string_view kPullConnector = "MooncakeConnectorV1";
inline constexpr std::string_view kLayerwiseConnector = "MooncakeLayerwiseConnector";
inline constexpr std::string_view kHybridConnector = "MooncakeHybridConnector";

/// The code that runs the model. PyMotor deploys vLLM.
enum class Runtime { MindIE, Vllm };
template <>
inline constexpr std::array<std::string_view, 2> kNames<Runtime> = {"mindie", "vllm"};

/// Where engines differ in ways that the resolver and the shared rules must know; from
/// configs/engines.json.
struct EngineFacts {
  std::string name;
  Runtime runtime = Runtime::MindIE;
  std::string defaultVersion;
  /// Whether prefill/decode, and mixed, deployments go through a Kubernetes deploy script.
  bool splitOnKubernetes = false;
  bool mixedOnKubernetes = false;
  /// That script's limits.
  Int maxInstances = kMaxNodes;
  Int maxPrefillNodes = kMaxNodes;
  Int maxDecodeNodes = kMaxNodes;
};

struct Ports {
  Count http;
  Count rpc;
  Count kv;
  Count proxy;
};

struct Workload {
  Count inputTokens;
  Count outputTokens;
  /// Requests in flight over the whole deployment.
  Count concurrency;
  /// Targets.
  Real ttftMs;
  Real tpotMs;
  Real outputTokensPerSecond;
  Text trace;
};

/// Everything known about one deployment, from a spec or from an engine's files.
struct Deployment {
  EngineFacts engine;
  /// Not given for engine files of unknown version.
  Text engineVersion;
  std::optional<Hardware> hardware;
  Origin hardwareOrigin;
  Origin engineOrigin;
  Origin nodesOrigin;
  Model model;
  /// Prefill then decode, or mixed alone. Scripts may show one side only.
  std::vector<Role> roles;
  /// After placement: by role, instance and node rank.
  std::vector<Host> hosts;

  Text name;
  Text jobId;
  Text image;
  Text logPath;
  Text deployDir;
  Text kvConnector;
  Ports ports;
  /// What the spec sets for all roles; each role's `env` includes it.
  Node env;
  Node tls;
  Node mounts;

  /// The preset's bucket and a name for it; not given without one.
  Text bucket;
  std::string presetName;
  Count requestedSeqLen;

  Workload workload;
  Real pricePerDeviceHour;
  /// The fitted constants of configs/sizing.json, with a site's overrides.
  Node calibration;

  /// What the files hold beyond the typed fields, without what has no meaning. Filled by engine
  /// readers for `diff`.
  Node settings;

  const Role* role(RoleKind kind) const {
    const auto found = std::ranges::find(roles, kind, &Role::kind);
    return found == roles.end() ? nullptr : &*found;
  }
  bool isMixed() const { return role(RoleKind::Mixed) != nullptr; }
  bool runs(Runtime runtime) const { return engine.runtime == runtime; }
  bool onKubernetes() const {
    return isMixed() ? engine.mixedOnKubernetes : engine.splitOnKubernetes;
  }
  bool on(Generation generation) const { return hardware && hardware->generation == generation; }
  std::optional<Version> version() const {
    return engineVersion ? parseVersion(*engineVersion) : std::nullopt;
  }
  /// False where the version is unknown.
  bool before(Version release) const { return version() && *version() < release; }
  bool since(Version release) const { return version() && *version() >= release; }

  /// Nothing if a role's size is unknown.
  std::optional<Int> nodes() const {
    Int total = 0;
    for (const Role& each : roles) {
      const Count count = product({each.instances, each.nodesPerInstance});
      if (!count) {
        return std::nullopt;
      }
      total += *count;
    }
    return total;
  }
};

}  // namespace moeconf
