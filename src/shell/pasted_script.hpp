#pragma once

#include "shell/shell.hpp"

namespace moeconf::shell {

/// Reports the pasted characters that change what a script does, and returns the script as it was
/// meant. The arguments of a command count only if it is `wanted`, sets variables or has flags.
SourcePtr scriptAsMeant(const SourcePtr& script, const CommandFilter& wanted, Findings& findings);

}  // namespace moeconf::shell
