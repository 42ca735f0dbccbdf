#pragma once

#include "deployment/deployment.hpp"
#include "document/findings.hpp"

// One role as `vllm serve` flags. A role's `options` are those flags without the typed fields and
// without what places a process.
namespace moeconf::vllm {

/// The flags that all processes of a role share.
Node flagsOf(const Deployment& deployment, const Role& role);
/// Reads the flags into a role whose kind is set. With `open`, a flag that is missing is unknown,
/// not at its default.
void takeRole(Node flags, bool open, Deployment& deployment, Role& role, Findings& findings);

/// A count from a flag, which is taken out. Reports what is no whole number in range.
Count takeCount(Node& flags, std::string_view flag, Int least, Int most, Findings& findings);

/// Values of `kvConnector`.
inline constexpr std::string_view kPullConnector = "MooncakeConnectorV1";
inline constexpr std::string_view kLayerwiseConnector = "MooncakeLayerwiseConnector";
inline constexpr std::string_view kHybridConnector = "MooncakeHybridConnector";

/// Where a MultiConnector lists its connectors.
inline constexpr std::string_view kConnectorsPointer = "/kv_connector_extra_config/connectors";
/// One of the three connectors that move a cache from prefill to decode.
bool isMooncake(std::string_view connector);
/// That connector's entry in a MultiConnector, if it has one.
Node* innerConnector(Node& config);
/// `--kv-transfer-config`, or the Mooncake connector inside a MultiConnector.
const Node& transferConfig(const Node& flags);
/// By `kv_role`.
RoleKind kindOf(const Node& flags);
/// False where `--kv-transfer-config` could not be read, so that the role may be any.
inline bool kindIsKnown(const Role& role) {
  return !role.options["kv-transfer-config"].isUnknown();
}

/// A key of `--additional-config`, which later releases also take under `scheduler_config`.
const Node& additional(const Role& role, std::string_view key);
/// A variable or option that is switched on: 1 or true.
bool isOn(const Node& value);
inline bool usesGraphs(const Role& role) {
  return !role.options["enforce-eager"].isTrue() &&
         role.options.at("/compilation-config/cudagraph_mode").text() != "NONE";
}

}  // namespace moeconf::vllm
