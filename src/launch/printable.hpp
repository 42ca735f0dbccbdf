#pragma once

#include "document/findings.hpp"
#include "launch/file.hpp"

namespace moeconf {

/// Under this key, a script's tree holds the launch values of the env file beside it.
inline constexpr std::string_view kLaunchVariablesKey = "launchVariables";

/// The last step before the files are printed or read back, and so after any patch. It reports what
/// an env file or a script cannot hold, and hands each env file's launch values to its script.
void makePrintable(Files& files, Findings& findings);

}  // namespace moeconf
