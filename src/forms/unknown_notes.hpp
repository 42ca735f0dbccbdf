#pragma once

#include "launch/file.hpp"

namespace moeconf::forms {

/// Says what in a file's commands could not be checked. `assumed` is as in `ShellReading`.
void noteWhatIsUnknown(const File& script, const std::set<std::string>& assumed,
                       Findings& findings);

}  // namespace moeconf::forms
