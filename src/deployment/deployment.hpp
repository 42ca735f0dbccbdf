#pragma once

#include "deployment/containers.hpp"
#include "deployment/hardware.hpp"
#include "deployment/host.hpp"
#include "deployment/host_use.hpp"
#include "deployment/model.hpp"
#include "deployment/role.hpp"
#include "deployment/traits.hpp"
#include "deployment/version.hpp"

namespace moeconf {

inline constexpr Int kMaxNodes = 4096;
inline constexpr Int kLastPort = 65535;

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
  /// The spec's `version`, which chooses the defaults. Engine files have none.
  Count specVersion;
  /// Not given for engine files of unknown version.
  Text engineVersion;
  /// Null for engine files that do not tell it. The catalog owns it.
  const Hardware* hardware = nullptr;
  Origin hardwareOrigin;
  Origin engineOrigin;
  Origin nodesOrigin;
  Model model;
  /// Prefill then decode, or mixed alone. Scripts may show one side only.
  std::vector<Role> roles;
  /// After placement: by role, instance and node rank.
  std::vector<Host> hosts;
  /// Filled by the runtime's reader, in the first deployment that it returns.
  std::vector<HostUse> hostUses;

  Text name;
  Text jobId;
  Text image;
  /// Empty for scripts of ours that write no logs.
  Text logPath;
  Text deployDir;
  Text kvConnector;
  Switch wantsProxy;
  Ports ports;
  /// What the spec sets for all roles; each role's `env` includes it.
  Node env;
  Node tls;
  Node mounts;
  /// The ids of the rules that the spec waives.
  Node ignore;
  ContainerSettings container;
  ClusterSettings cluster;

  /// The preset's bucket and a name for it; not given without one.
  Text bucket;
  std::string presetName;
  /// The preset is one of the vendor's recipes, whose options and variables replace the defaults.
  bool followsRecipe = false;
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

  const RuntimeTraits& runtime() const { return *engine.runtime; }
  const LauncherTraits& launcher() const {
    return engine.launcherOf(isMixed() ? RoleKind::Mixed : RoleKind::Prefill);
  }
  /// What the model's family needs of this runtime. Absent if that is not known.
  const Node& modelNeeds() const {
    static const Node kUnknown;
    return model.profile != nullptr ? model.profile->needs[runtime().name] : kUnknown;
  }
  /// A spec of version 1 keeps the values that release 1.0 rendered, unless that refused it.
  bool takesNewerDefaults() const {
    return specVersion.above(1) || followsRecipe || model.hasNewId();
  }
  /// Whether an option can be taken from the environment when a server starts.
  bool takesOptionsFromEnv() const {
    return launcher().completesArguments && !runtime().hasConfigFile;
  }
  /// The most instances that one role may have.
  Int mostInstances() const { return launcher().limits ? launcher().limits->instances : kMaxNodes; }

  /// Whether the hardware is known to have a capability, or known to lack it.
  bool hardwareHas(bool Hardware::*capability) const {
    return hardware != nullptr && hardware->*capability;
  }
  bool hardwareLacks(bool Hardware::*capability) const {
    return hardware != nullptr && !(hardware->*capability);
  }

  std::optional<Version> version() const {
    return engineVersion ? parseVersion(*engineVersion) : std::nullopt;
  }
  /// False where the version is unknown.
  bool before(Version release) const { return version() && *version() < release; }
  bool since(Version release) const { return version() && *version() >= release; }
  /// Whether the version is known to be from before the runtime changed the format of its files.
  bool hasOlderFormat() const {
    return runtime().formatChange && before(runtime().formatChange->release);
  }

  /// As if no instances shared a host. Nothing if a role's size is unknown.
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
