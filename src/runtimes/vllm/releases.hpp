#pragma once

#include "deployment/version.hpp"

// The releases of vLLM-Ascend that changed what a role needs. Each constant is the first release
// with the change.
namespace moeconf::vllm {

// Context parallelism.

/// Earlier releases need VLLM_ASCEND_ENABLE_CONTEXT_PARALLEL for cp.
inline constexpr Version kCpNeedsNoVariable{0, 21};
inline constexpr Version kCpWithDpRefused{0, 22};
inline constexpr Version kSparseAttentionTiesSpToTp{0, 23};
/// Only the second model runner still takes cp.
inline constexpr Version kCpRefused{0, 25};

// Tensor and sequence parallelism.

inline constexpr Version kFinegrainedTpNeedsMoe{0, 21};
/// A split output projection needs tp 1. It and a split embedding need the recompute scheduler.
inline constexpr Version kFinegrainedTpRestricted{0, 23};
inline constexpr Version kFlashCommIgnored{0, 26};

// Schedulers.

inline constexpr Version kAscendSchedulerRemoved{0, 13};
/// It refuses a scheduler that does not suit the role.
inline constexpr Version kSchedulerRoleChecked{0, 18};
/// Balance scheduling is a key of `--additional-config`. Earlier releases read a variable.
inline constexpr Version kBalanceSchedulingIsKey{0, 23};
/// The schedulers' keys are under `scheduler_config`.
inline constexpr Version kSchedulerConfigAdded{0, 25};

// Experts.

/// The keys for expert load balancing are under `eplb_config`.
inline constexpr Version kEplbConfigAdded{0, 14};
/// It refuses `dynamic_eplb` without the variable DYNAMIC_EPLB.
inline constexpr Version kEplbVariableChecked{0, 18};
/// Fused MC2 is a key of `--additional-config`. Earlier releases read a variable.
inline constexpr Version kFusedMc2IsKey{0, 20};
/// `enable_fused_mc2` takes only 0 and 1.
inline constexpr Version kFusedMc2IsSwitch{0, 24};

// Graph mode and KV transfer.

/// Graph mode takes MLA with any number of heads a rank.
inline constexpr Version kGraphsTakeAnyHeadCount{0, 10};
inline constexpr Version kHybridConnectorAdded{0, 20};

}  // namespace moeconf::vllm
