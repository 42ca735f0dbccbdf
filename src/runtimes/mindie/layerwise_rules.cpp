// The rules on `layerwiseDisaggregated`, which splits a model's layers between an edge and a cloud
// server. From config_manager_impl.cpp and server_config.cpp.
#include "rules/key_values.hpp"
#include "runtimes/mindie/options.hpp"
#include "runtimes/mindie/rules.hpp"
#include "runtimes/mindie/server_config.hpp"

namespace moeconf::mindie {
namespace {

constexpr std::string_view kLayerwise = "layerwiseDisaggregated";
constexpr std::string_view kCloudAddresses = "layerwiseDisaggregatedSlaveIpAddress";
constexpr std::string_view kCloudNodesSwitch = "layerwiseDisaggregatedMultiNodesInferEnabled";

void missingKeyOfCloudPort(const Node& cloud, Findings& findings) {
  constexpr std::string_view kPort = "layerwiseDisaggregatedMultiNodesCtrlPort";

  if (cloud[kCloudNodesSwitch].boolean().has_value() && !cloud[kPort].present()) {
    findings.add(
        "missing-key", {cloud.origin.key()},
        formatted("{} lacks {}, which goes with {}", kLayerwise, kPort, kCloudNodesSwitch));
  }
}

/// The config manager logs these faults and goes on, so they are warnings.
void checkPeers(const Node& server, Findings& findings) {
  constexpr double kFirstUserPort = 1024;
  constexpr std::array kPeerKeys{
      choiceOf("layerwiseDisaggregatedRoleType", Need::Required, "master slave"),
      required("layerwiseDisaggregatedMasterIpAddress", KeyType::Address),
      required("layerwiseDisaggregatedDataPort", KeyType::Integer, kFirstUserPort, kLastPort)};

  Strings missing;
  for (const Key& key : kPeerKeys) {
    const Node& value = server[key.names];
    if (!value.present()) {
      missing.emplace_back(key.names);
    } else if (!value.isUnknown()) {
      checkKeyValue(value, key, /*inDoubt=*/true, findings);
    }
  }

  if (!missing.empty()) {
    findings
        .add("missing-key", {server[kLayerwise]},
             formatted("{} needs {}", kLayerwise, listed(missing, "and")))
        .warningIf(true);
  }
}

void optionConflictOfLayerwise(const Role& role, const Node& config, Findings& findings) {
  const auto report = [&](const Node& other) {
    findings
        .add("option-conflict", {config.at(kServerConfig)[kLayerwise], other},
             formatted("{} excludes {} {}", kLayerwise, other.key(), other.text()))
        .help("turn one of them off");
  };

  const Node& schedule = config.at(kScheduleConfig);
  for (const Node* other : {&config.at(kSeveralNodes), &config.at(kDistributedServer),
                            &schedule["supportSelectBatch"], &schedule["bufferResponseEnabled"]}) {
    if (other->isTrue()) {
      report(*other);
    }
  }
  if (const Node& type = config.at(kTemplateType); type.text() == "Mix") {
    report(type);
  }
  if (const Node& backend = role.options[kBackendType]; oneOf(backend.text(), {"torch", "ms"})) {
    report(backend);
  }
}

void optionConflictOfCloudNodes(const Role& role, const Node& server, const Node& cloud,
                                Findings& findings) {
  const Node& severalNodes = cloud[kCloudNodesSwitch];
  const Node& addresses = server[kCloudAddresses];
  const bool isSupported = (addresses.isUnknown() || addresses.size() == 2) && !role.dp.above(2);
  if (severalNodes.isTrue() && !isSupported) {
    findings.add("option-conflict", {severalNodes},
                 formatted("{} needs two addresses in {}, and dp 1 or 2", kCloudNodesSwitch,
                           kCloudAddresses));
  }
}

}  // namespace

void checkLayerwise(const Role& role, const Node& config, Findings& findings) {
  const Node& server = config.at(kServerConfig);
  const Node& cloud = config.at(kBackendConfig)[kLayerwise];
  missingKeyOfCloudPort(cloud, findings);
  if (!server[kLayerwise].isTrue()) {
    return;
  }

  optionConflictOfLayerwise(role, config, findings);
  optionConflictOfCloudNodes(role, server, cloud, findings);
  checkPeers(server, findings);
}

}  // namespace moeconf::mindie
