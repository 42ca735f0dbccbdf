#pragma once

#include "engines/engine.hpp"

namespace moeconf::vllm {

const Engine& engine();

// The parts behind that engine. PyMotor shares those that are about a role and not about hosts.
void completeRoles(Deployment& deployment, const Engine& owner, Findings& findings);
std::optional<std::string> typedKeyFor(std::string_view pointer);
void planPorts(Deployment& deployment, Findings& findings);
Files write(const Deployment& deployment);
/// For `import`: takes out the limits that `write` always states, where the scripts leave them to
/// vLLM, and adds what single hosts do differently.
Node patchForImport(const Deployment& deployment);
bool isConfigFile(const Node& tree);
std::vector<Deployment> read(const Files& files, const ReadContext& context);
void keepMeaning(Deployment& deployment);
void tune(Deployment& deployment);
void checkRole(const Deployment& deployment, const Role& role, Findings& findings);
void checkTransfer(const Deployment& deployment, Findings& findings);

/// The HCCL_BUFFSIZE, in MiB, that A3's expert dispatch needs. Nothing where that operator is not
/// used or a fact is missing.
std::optional<Int> hcclBufferNeeded(const Deployment& deployment, const Role& role);

/// What applies without HCCL_BUFFSIZE and --block-size.
inline constexpr Int kStockBufferMiB = 200;
inline constexpr Int kStockBlockTokens = 128;

inline constexpr std::string_view kVisibleDevices = "ASCEND_RT_VISIBLE_DEVICES";
inline constexpr std::array<std::string_view, 3> kInterfaceVariables{
    "GLOO_SOCKET_IFNAME", "TP_SOCKET_IFNAME", "HCCL_SOCKET_IFNAME"};

}  // namespace moeconf::vllm
