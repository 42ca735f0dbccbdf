#pragma once

#include "deployment/deployment.hpp"
#include "document/findings.hpp"

// The rules on one role, from vllm_ascend/platform.py and ascend_config.py, and from vLLM's own
// config checks. `checkRole` runs them. Each function's name starts with its rule's id.
namespace moeconf::vllm {

// parallel_rules.cpp
void prefillCp(const Deployment& deployment, const Role& role, Findings& findings);
void decodeCp(const Deployment& deployment, const Role& role, Findings& findings);
void decodeCpAdvice(const Deployment& deployment, const Role& role, Findings& findings);
void dpRankPacking(const Deployment& deployment, const Role& role, Findings& findings);
void sequenceParallel(const Deployment& deployment, const Role& role, Findings& findings);
void finegrainedTp(const Deployment& deployment, const Role& role, Findings& findings);

// scheduler_rules.cpp
void batchedTokens(const Deployment& deployment, const Role& role, Findings& findings);
void speculativeLimit(const Deployment& deployment, const Role& role, Findings& findings);
void schedulerRole(const Deployment& deployment, const Role& role, Findings& findings);
void additionalConfigProfiling(const Role& role, Findings& findings);

// expert_rules.cpp
void additionalConfigFusedMc2(const Deployment& deployment, const Role& role, Findings& findings);
void eplbConfig(const Deployment& deployment, const Role& role, Findings& findings);
void eplbAdvice(const Deployment& deployment, const Role& role, Findings& findings);
void hcclBuffer(const Deployment& deployment, const Role& role, Findings& findings);

// What those files share.

/// False if the model's shape is not known.
bool hasAttention(const Deployment& deployment, Attention attention);
/// True for decode, and for a role whose kind is not known.
bool mayBeDecode(const Role& role);

}  // namespace moeconf::vllm
