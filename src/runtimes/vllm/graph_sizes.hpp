#pragma once

#include "runtimes/vllm/settings.hpp"

// The step sizes that graph mode captures. They follow `_set_cudagraph_sizes` in
// vllm/config/vllm.py, and the default limit in vllm_ascend/platform.py.
namespace moeconf::vllm {

/// The most tokens in a step that vLLM captures as a graph, unless it is told otherwise.
inline constexpr Int kStockLargestGraph = 512;

/// Gives a role one graph size that the engine takes, if the engine's own would be refused.
void completeGraphSizes(const Deployment& deployment, Role& role);

void graphModeSizes(const Settings& settings, Findings& findings);

}  // namespace moeconf::vllm
