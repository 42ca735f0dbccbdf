#pragma once

#include "document/findings.hpp"

// Bash misreads UTF-16, a byte order mark and Windows line ends.
namespace moeconf::shell {

void checkScriptStorage(const SourcePtr& script, Findings& findings);

/// For a file that `script` loads line by line.
void checkEnvFileStorage(const SourcePtr& file, const Source& script, Findings& findings);

}  // namespace moeconf::shell
