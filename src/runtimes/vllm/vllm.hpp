#pragma once

#include "launch/runtime.hpp"

namespace moeconf::vllm {

const Runtime& runtime();

// The parts behind that runtime.
void completeRoles(Deployment& deployment, Findings& findings);
std::optional<std::string> typedKeyFor(std::string_view pointer);
/// For a launcher that leaves the placing of ranks to us.
void completePlacement(Deployment& deployment, Findings& findings);
LaunchPlan plan(const Deployment& deployment);
/// For `import`: takes out the limits that `plan` always states, where the scripts leave them to
/// vLLM, and adds what single hosts do differently.
Node patchForImport(const Deployment& deployment);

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
