#pragma once

#include "pipeline/compile.hpp"

namespace moeconf {

/// Turns the compiled main file into the step that scales the service whose file is at
/// `runningPath`. Reports any difference other than the instance counts.
void scaleRunning(Compiled& compiled, const std::string& runningPath, const Workspace& workspace,
                  Findings& findings);

}  // namespace moeconf
