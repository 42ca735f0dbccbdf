#pragma once

#include "deployment/deployment.hpp"

// Which processes run on which host, with which devices and ports.
namespace moeconf::vllm {

/// Whether the role's dp ranks fill its nodes evenly, or each spans whole nodes.
bool packsIntoNodes(const Role& role);
/// One entry for each process on the host: `env` and `flags`, beyond what the role's processes
/// share.
Node processesOn(const Host& host, const Deployment& deployment, const Role& role);
/// `--kv-transfer-config` for one instance.
Node transferConfigFor(const Deployment& deployment, const Role& role, Int instance);

}  // namespace moeconf::vllm
