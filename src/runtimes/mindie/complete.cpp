// Adds MindIE's defaults to a resolved spec. complete_options.cpp does that for the options.
#include "launch/completing.hpp"
#include "runtimes/mindie/defaults.hpp"
#include "runtimes/mindie/mindie.hpp"
#include "runtimes/mindie/options.hpp"
#include "runtimes/mindie/server_config.hpp"

namespace moeconf::mindie {
namespace {

/// Without the vendor's values for its generation, a hardware would get files that only look right.
void refuseUnknownGeneration(const Deployment& deployment, Findings& findings) {
  if (runtimeDefaults(deployment).coversHardware()) {
    return;
  }

  const Hardware& hardware = *deployment.hardware;
  findings
      .add("unsupported-value", {deployment.hardwareOrigin},
           formatted("moeconf has no {} settings for {}, whose hardware generation is {}",
                     deployment.runtime().title, hardware.name, hardware.generation))
      .help("choose another engine, or other hardware");
}

void refuseUnsupportedKeys(const Deployment& deployment, Findings& findings) {
  const std::string& title = deployment.runtime().title;
  refuse(deployment.kvConnector.origin, "kvConnector", title,
         "remove it; MindIE has its own transfer", findings);
  refuse(deployment.model.draftPath.origin, "model.draftPath", title, "remove it, or use MTP",
         findings);
  refuse(deployment.ports.kv.origin, "ports.kv", title, "remove it", findings);
  refuse(deployment.ports.proxy.origin, "ports.proxy", title,
         "use ports.http, on which clients connect", findings);
}

void refuseUnsupportedRoleKeys(const Role& role, const RuntimeTraits& traits, Findings& findings) {
  refuseRoleKeys(role, traits, findings);

  if (!role.speculativeMethod.is("mtp")) {
    refuse(role.speculativeMethod.origin, "speculativeMethod", traits.title,
           "use MTP, or options.plugin_params", findings);
  }
  if (role.pp.above(1)) {
    refuse(role.pp.origin, "pp above 1", "MindIE's server, which ignores it",
           "set pp: 1, and fill the instance with tp or dp", findings);
  }
}

void deriveIfMissing(Count& limit, const Count& source) {
  limit.fill(source.value, source.origin.derived());
}

void completeLimits(Role& role, const Defaults& defaults) {
  deriveIfMissing(role.maxInputTokenLen, role.maxSeqLen);
  deriveIfMissing(role.maxPrefillTokens, role.maxInputTokenLen);

  // The stock 512 would cut every long answer short.
  if (role.kind != RoleKind::Prefill) {
    deriveIfMissing(role.maxIterTimes, role.maxSeqLen);
  }

  role.maxBatchSize.fill(Count(defaults.value(roleSection(role.kind, "server"), kMaxBatchSize)));
}

Node defaultVariables(const Role& role, const Defaults& defaults) {
  if (role.kind != RoleKind::Mixed) {
    return defaults.section("env", role.kind);
  }

  // The plain `env` section is for prefill and decode only.
  Node variables = defaults.section("mixed env");
  if (role.nodesPerInstance.above(1)) {
    merge(variables, defaults.section("multi-node env"));
  }
  return variables;
}

void duplicateKey(const Role& role, Findings& findings) {
  const Node& variable = role.env[kFractionVariable];
  if (!variable.origin.fromUser() || !role.memoryFraction.origin.fromUser()) {
    return;
  }

  findings
      .add("duplicate-key", {variable},
           formatted("{} sets both memoryFraction and {}", role.name(), kFractionVariable))
      .help("keep one");
}

void completeVariables(Role& role, const Defaults& defaults, Findings& findings) {
  duplicateKey(role, findings);

  Node variables = defaultVariables(role, defaults);
  variables.set(kFractionVariable, role.memoryFraction.node());
  merge(variables, std::move(role.env));
  role.env = std::move(variables);

  // The variable is what the engine reads, so the field follows it.
  role.memoryFraction = {};
  if (const Node& fraction = role.env[kFractionVariable]; fraction.present()) {
    role.memoryFraction = {parseNumber(fraction.text()), fraction.origin};
  }
}

/// A mixed server gets a whole config.json, and runs on hosts that the spec names.
void completeMixed(Deployment& deployment) {
  Role& role = deployment.roles.front();
  role.paths.mounts = deployment.mounts;

  const Node& stock = stockConfig(deployment);
  role.maxBatchSize.fill(Count(stock.at(kMaxBatchSize)));
  deployment.ports.http.fill(Count(stock.at(kServicePort)));
  deployment.ports.rpc.fill(Count(stock.at(kRpcPort)));

  for (Host& host : deployment.hosts) {
    host.ports = portsOn(host, portsOf(deployment, role, positionOfRank(host.nodeRank)));
  }
}

}  // namespace

void complete(Deployment& deployment, Findings& findings) {
  refuseUnknownGeneration(deployment, findings);
  refuseUnsupportedKeys(deployment, findings);
  for (const Role& role : deployment.roles) {
    refuseUnsupportedRoleKeys(role, deployment.runtime(), findings);
  }

  const Defaults defaults = runtimeDefaults(deployment);
  for (Role& role : deployment.roles) {
    completeLimits(role, defaults);
    completeOptions(deployment, role, findings);
    completeVariables(role, defaults, findings);
  }

  if (deployment.isMixed()) {
    completeMixed(deployment);
  }
}

}  // namespace moeconf::mindie
