// The rules on one server's name, ports, timeouts and variables. From src/config_manager.
#include "rules/rules.hpp"
#include "runtimes/mindie/options.hpp"
#include "runtimes/mindie/rules.hpp"
#include "runtimes/mindie/server_config.hpp"
#include "runtimes/mindie/tls_rules.hpp"

namespace moeconf::mindie {
namespace {

void keyRangeOfBackendName(const Node& config, Findings& findings) {
  constexpr std::size_t kLongest = 50;

  const Node& name = config.at("/BackendConfig/backendName");
  const std::string& text = name.text();
  const auto isAllowed = [](char c) { return (c >= 'a' && c <= 'z') || c == '_'; };
  const bool hasWholeWords =
      !text.empty() && !text.starts_with('_') && !text.ends_with('_') && !contains(text, "__");
  const bool isValid =
      hasWholeWords && text.size() <= kLongest && std::ranges::all_of(text, isAllowed);
  if (!name.isString() || isValid) {
    return;
  }

  findings
      .add("key-range", {name},
           formatted("backendName must be lower-case words joined by '_', at most {} characters "
                     "in all, not {}",
                     kLongest, shown(name)))
      .help("use the stock name, mindieservice_llm_engine");
}

/// The HTTP ports may equal each other, so each is compared with the nodes' port alone.
void portClash(const Node& config, Findings& findings) {
  const Count rpc(config.at(kRpcPort));
  const auto compare = [&](std::string_view pointer, std::string use) {
    if (const Count port{config.at(pointer)}; rpc && port) {
      checkPortClashes(
          {{*rpc, 1, "multiNodesInferPort", rpc.origin}, {*port, 1, std::move(use), port.origin}},
          "", findings);
    }
  };

  compare(kServicePort, "the service's port");
  // Only then does something listen on it.
  if (config.at(kSeveralNodes).isTrue()) {
    compare(kManagementPort, "managementPort");
    compare(kMetricsPort, "metricsPort");
  }
}

void timeouts(const Node& value, Int advisedSeconds, Findings& findings) {
  const Count timeout(value);
  if (timeout && *timeout < advisedSeconds) {
    findings.add("timeouts", {timeout},
                 formatted("{} is {} s; the vendor advises {} or more", value.key(), *timeout,
                           advisedSeconds));
  }
}

void checkTimeouts(const Node& config, Findings& findings) {
  constexpr Int kAdvisedTokenSeconds = 60;
  constexpr Int kAdvisedAnswerSeconds = 600;

  timeouts(config.at("/ServerConfig/tokenTimeout"), kAdvisedTokenSeconds, findings);
  timeouts(config.at(kAnswerTimeout), kAdvisedAnswerSeconds, findings);
}

// Variables.

void launchVariablesOfThreads(const Role& role, Findings& findings) {
  if (!role.env.present() || role.env["OMP_NUM_THREADS"].present()) {
    return;
  }

  findings
      .add("launch-variables", {role.env.origin.key().derived()},
           formatted("{} does not set OMP_NUM_THREADS, so loading a large model can take hours",
                     role.name()))
      .help("set it, for example to 1 or 8");
}

/// `tune` leaves the role's memory fraction unknown if the variable is not valid.
void envValue(const Role& role, Findings& findings) {
  const Node& fraction = role.env[kFractionVariable];
  if (!fraction.isScalar() || role.memoryFraction) {
    return;
  }

  findings.add(
      "env-value", {fraction},
      formatted("{} must be above 0 and at most 1, not {}", kFractionVariable, shown(fraction)));
}

}  // namespace

void checkServer(const Deployment& deployment, const Role& role, const Reader& reader,
                 Findings& findings) {
  const Node& config = configOf(deployment, role);
  checkWeights(deployment, role, reader, findings);
  keyRangeOfBackendName(config, findings);
  checkDeviceIds(role, config, findings);
  portClash(config, findings);
  checkTimeouts(config, findings);
  checkLayerwise(role, config, findings);

  // The deploy script replaces the TLS keys of prefill and decode.
  if (role.kind == RoleKind::Mixed) {
    checkTls(deployment, config, reader, findings);
  }

  launchVariablesOfThreads(role, findings);
  envValue(role, findings);
}

}  // namespace moeconf::mindie
