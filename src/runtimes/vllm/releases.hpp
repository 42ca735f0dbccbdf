#pragma once

#include "deployment/version.hpp"

// The releases that the rules in code and the defaults depend on. Each constant is the first
// release with the change. What concerns only a name, a value or a simple relation is in the
// tables.
namespace moeconf::vllm {

// Context parallelism.

/// Only one way of sending tokens to the experts still needs VLLM_ASCEND_ENABLE_CONTEXT_PARALLEL.
inline constexpr Version kCpRarelyNeedsVariable{0, 13};
inline constexpr Version kCpNeedsNoVariable{0, 21};
inline constexpr Version kCpWithDpRefused{0, 22};
/// Only the second model runner still takes cp.
inline constexpr Version kCpRefused{0, 25};

/// It checks sp against the KV heads, and the interleave size against the block size.
inline constexpr Version kSpChecked{0, 12};
inline constexpr Version kSparseAttentionTiesSpToTp{0, 23};
/// With cp, sp need not divide tp. It spans cp, or both.
inline constexpr Version kSpSpansCp{0, 26};

// Memory.

/// `--gpu-memory-utilization` is 0.92 unless it is given, and no longer 0.9.
inline constexpr Version kStockFractionRaised{0, 20};
/// FlashComm1 no longer keeps the shared expert whole. That is so on main; the source of 0.24 to
/// 0.26 was not read, but MiniMax-M3's recipe for them would not fit otherwise.
inline constexpr Version kFlashCommSplitsSharedExpert{0, 24};

// Sparse attention.

/// The fused operator for MLA's inputs (MLAPO) is on unless it is turned off.
inline constexpr Version kMlapoIsDefault{0, 14};
/// DSA context parallelism is a key of `--additional-config`. Before, FlashComm1 implied it.
inline constexpr Version kDsaCpIsKey{0, 20};
/// A layer that shares another's indexer has no cache for one.
inline constexpr Version kSharedIndexersHaveNoCache{0, 23};
/// With DSA context parallelism, prefill no longer holds `o_proj` whole.
inline constexpr Version kLayerShardingRemoved{0, 24};

// Schedulers.

inline constexpr Version kAscendSchedulerRemoved{0, 13};
/// Balance scheduling is a key of `--additional-config`. Earlier releases read a variable.
inline constexpr Version kBalanceSchedulingIsKey{0, 23};
/// The schedulers' keys are under `scheduler_config`.
inline constexpr Version kSchedulerConfigAdded{0, 25};

// Experts.

/// The keys for expert load balancing are read only under `eplb_config`.
inline constexpr Version kEplbConfigAdded{0, 14};
/// Fused MC2 is a key of `--additional-config`. Earlier releases read a variable.
inline constexpr Version kFusedMc2IsKey{0, 20};

// Graph mode.

/// Graph mode takes MLA with any number of heads a rank.
inline constexpr Version kGraphsTakeAnyHeadCount{0, 10};
/// Graph sizes are rounded to whole requests with their draft tokens.
inline constexpr Version kGraphSizesRounded{0, 12};
/// With FlashComm1, they are rounded to tp as well.
inline constexpr Version kFlashCommAlignsGraphs{0, 16};
/// With sequence parallelism, tp need divide only some graph size, and no longer the largest.
inline constexpr Version kLargestGraphMayShrink{0, 18};
/// The limit on a step's tokens is a graph size too, if it is small enough.
inline constexpr Version kFullStepIsCaptured{0, 20};

// The command line.

/// `-O.key` no longer stands for a key of `--compilation-config`.
inline constexpr Version kLevelFlagLosesKeys{0, 13};
/// The keys of `--speculative-config` may have dashes for their underscores.
inline constexpr Version kSpeculativeKeysTakeDashes{0, 25};
/// Earlier releases pass a map of a `--config` file on as Python text.
inline constexpr Version kConfigMapsAreJson{0, 16};
/// Earlier releases drop a switch that such a file sets to false.
inline constexpr Version kConfigSwitchesAreNegated = kMainBranch;

// Processes and KV transfer.

/// A headless node refuses even `--api-server-count 1`.
inline constexpr Version kHeadlessRefusesOneServer{0, 15};
inline constexpr Version kLayerwiseTakesAnyTp{0, 15};
inline constexpr Version kLayerwiseNeedsNoSizes{0, 15};
/// With the pull connector, each request tells decode the tp of its prefill.
inline constexpr Version kRequestsCarryPrefillTp{0, 15};
/// A dense model cannot have one process for each dp rank.
inline constexpr Version kExternalRanksNeedExperts{0, 21};
/// The pull connector moves a cache between block sizes of which one divides the other.
inline constexpr Version kBlockSizesMayDiffer{0, 21};
/// The vendor's examples have a proxy for servers that do both prefill and decode.
inline constexpr Version kMixedProxyAdded{0, 12};
/// That example is gone, and another does its job.
inline constexpr Version kMixedProxyReplaced{0, 25};

}  // namespace moeconf::vllm
