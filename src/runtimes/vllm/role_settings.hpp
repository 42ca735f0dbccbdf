#pragma once

#include "deployment/role.hpp"

// Looks up vLLM-Ascend's settings in a role. Many have several places, because they moved between
// releases.
namespace moeconf::vllm {

/// The block size that Ascend's attention is built for.
inline constexpr Int kStockBlockTokens = 128;

inline constexpr std::string_view kBalanceKey = "enable_balance_scheduling";
inline constexpr std::string_view kBalanceVariable = "VLLM_ASCEND_BALANCE_SCHEDULING";
inline constexpr std::string_view kFusedMc2Key = "enable_fused_mc2";
inline constexpr std::string_view kFusedMc2Variable = "VLLM_ASCEND_ENABLE_FUSED_MC2";
inline constexpr std::string_view kRecomputeKey = "recompute_scheduler_enable";
inline constexpr std::string_view kCpVariable = "VLLM_ASCEND_ENABLE_CONTEXT_PARALLEL";

/// Whether a variable or an option is switched on, as 1 or as true.
bool isOn(const Node& value);

/// Whether the role's environment is known, and does not switch this variable on.
bool lacksSwitch(const Role& role, std::string_view variable);

/// A key of `--additional-config`. Later releases also take it under `scheduler_config`.
const Node& additional(const Role& role, std::string_view key);

/// The copies of routed experts that expert load balancing adds.
const Node& redundantExpertsSetting(const Role& role);
Int redundantExperts(const Role& role);

bool usesGraphs(const Role& role);

/// Whether prefill or decode context parallelism spreads a request's cache over several devices.
bool splitsCache(const Role& role);

}  // namespace moeconf::vllm
