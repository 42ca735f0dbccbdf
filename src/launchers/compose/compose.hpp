#pragma once

#include "launchers/containers/container_launcher.hpp"

// A compose file for each host.
namespace moeconf::compose {

const Launcher& launcher();

// The parts behind that launcher. In a file's tree, a `$` is plain text.

inline constexpr std::string_view kComposeFile = "compose.yaml";

Node serviceTree(const containers::PlannedContainer& container, const Deployment& deployment);
std::string printComposeFile(const Node& tree);

/// The tree is absent after a syntax error.
Node parseComposeFile(const SourcePtr& source, Findings& findings);
std::vector<containers::Container> containersInFile(const File& file, Findings& findings);

}  // namespace moeconf::compose
