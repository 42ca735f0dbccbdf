#pragma once

#include "cli/exit.hpp"

namespace moeconf::cli {

/// Sets up signals and the heap. Call it first.
void prepareProcess();
/// Ends the process. Nothing is left to flush: all output is written unbuffered.
[[noreturn]] void endProcess(Exit status);

}  // namespace moeconf::cli
