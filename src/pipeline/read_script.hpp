#pragma once

#include "launch/file.hpp"

namespace moeconf {

/// Reads a user's script for the commands that launch any runtime, and notes what in them is known
/// at run time only.
File readScript(const SourcePtr& source, const ShellVariables& variables, const Reader& reader,
                Findings& findings);

}  // namespace moeconf
