#pragma once

#include "deployment/deployment.hpp"
#include "document/findings.hpp"
#include "runtimes/vllm/kv_transfer.hpp"

// One role as `vllm serve` flags. A role's `options` are those flags without the typed fields and
// without what places a process.
namespace moeconf::vllm {

/// The flags that all processes of a role share.
Node flagsOf(const Deployment& deployment, const Role& role);

/// Reads the flags into a role whose kind is set. `open` says that there may be more flags than
/// these, so that a missing flag is unknown and not at its default.
void takeRole(Node flags, bool open, Deployment& deployment, Role& role, Findings& findings);

/// A flag's value. Reports one that is not a whole number in the range.
Count readCount(const Node& value, std::string_view flag, Int least, Int most, Findings& findings);
/// The same, and removes the flag.
Count takeCount(Node& flags, std::string_view flag, Int least, Int most, Findings& findings);

}  // namespace moeconf::vllm
