#pragma once

#include "pipeline/check.hpp"

namespace moeconf {

/// Whether a draft spec renders exactly the subject's files, apart from the comments at the top of
/// the scripts. It reads nothing back, so it takes a fraction of the time of `compileDraft`.
bool rendersSameFiles(const Node& spec, const Subject& subject, const Workspace& workspace);

/// The comments at the top of our scripts name the deployment, which may have another name by now.
std::string_view withoutHeader(std::string_view script);

/// The path that `render` would give to a file: `hosts/<name>/<file>`, or else its bare name.
std::string renderedPathOf(const std::string& path);

}  // namespace moeconf
