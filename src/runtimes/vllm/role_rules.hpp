#pragma once

#include "runtimes/vllm/settings.hpp"

// The rules on roles that need more than a row of the tables: they search for a layout to suggest,
// or compare two roles. Each function's name starts with its rule's id.
namespace moeconf::vllm {

/// Runs the tables' rules too.
void checkRole(const Settings& settings, Findings& findings);
/// `roles` has an entry for each role of one deployment.
void checkTransfer(std::span<const Settings> roles, Findings& findings);

// parallel_rules.cpp
void prefillCp(const Deployment& deployment, const Role& role, Findings& findings);
void decodeCp(const Deployment& deployment, const Role& role, Findings& findings);
void decodeCpAdvice(const Deployment& deployment, const Role& role, Findings& findings);
void dpRankPacking(const Deployment& deployment, const Role& role, Findings& findings);

// scheduler_rules.cpp
void batchedTokens(const Deployment& deployment, const Role& role, Findings& findings);

// expert_rules.cpp
void eplbAdvice(const Settings& settings, Findings& findings);
void hcclBuffer(const Deployment& deployment, const Role& role, Findings& findings);

// port_rules.cpp
void reservedPort(const Deployment& deployment, Findings& findings);

// What those files share.

/// False if the model's shape is not known.
bool hasAttention(const Deployment& deployment, Attention attention);

}  // namespace moeconf::vllm
