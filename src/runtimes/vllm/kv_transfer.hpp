#pragma once

#include "deployment/deployment.hpp"

// `--kv-transfer-config`: the connector that moves a request's cache from prefill to decode.
namespace moeconf::vllm {

inline constexpr std::string_view kTransferFlag = "kv-transfer-config";

// The values of the spec's `kvConnector`.
inline constexpr std::string_view kPullConnector = "MooncakeConnectorV1";
inline constexpr std::string_view kLayerwiseConnector = "MooncakeLayerwiseConnector";
inline constexpr std::string_view kHybridConnector = "MooncakeHybridConnector";

/// Whether this is one of the three connectors above.
bool isMooncake(std::string_view connector);

// Reading the flag.

/// The Mooncake connector's entry in a MultiConnector. Null if there is none.
Node* innerConnector(Node& config);
/// The Mooncake connector's entry in a MultiConnector, or else the whole flag.
const Node& transferConfig(const Node& flags);

/// The kind of role that `kv_role` names.
RoleKind kindOf(const Node& flags);
/// False if the flag could not be read. The role may then be of any kind.
bool kindIsKnown(const Role& role);
/// A mixed role may have one too, for a cache pool.
bool hasConnector(const Role& role);
/// Whether it is prefill or decode with a Mooncake connector. Other connectors have other needs.
bool movesCacheByMooncake(const Role& role);

// Writing the flag.

/// The first of an instance's KV ports. `ports.kv` and the roles' sizes must be known.
Int firstKvPort(const Deployment& deployment, const Role& role, Int instance);
/// The flag's value for one instance.
Node transferConfigFor(const Deployment& deployment, const Role& role, Int instance);
/// Removes what `transferConfigFor` works out, and so leaves what the user added.
void dropDerivedTransferKeys(Node& config);

}  // namespace moeconf::vllm
