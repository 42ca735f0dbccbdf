#pragma once

#include "deployment/deployment.hpp"

// How large HCCL's buffer must be for the operator that dispatches tokens to the experts.
namespace moeconf::vllm {

/// The size that applies without HCCL_BUFFSIZE.
inline constexpr Int kStockBufferMiB = 200;

/// The MiB that a full batch needs, if each request has `draftTokens` beside its own token. Nothing
/// if the operator is not used, or if a fact is missing.
std::optional<Int> hcclBufferNeeded(const Deployment& deployment, const Role& role,
                                    Int draftTokens);

}  // namespace moeconf::vllm
