#pragma once

#include "launchers/containers/container_launcher.hpp"

// A script for each host that starts, stops and watches its containers with `docker run`.
namespace moeconf::docker {

const Launcher& launcher();

// The parts behind that launcher. The script's tree has `name`, and `servers` and `proxy` for its
// containers. Each of those has `options` by their long names, `labels`, `image` and `command`.

inline constexpr std::string_view kRunScript = "run.sh";
/// In a volume, this stands for the rendered folder.
inline constexpr std::string_view kRenderedFolder = ".";

/// The part of the script that is the same for every host.
std::string_view fixedCode();

Node containerTree(const containers::PlannedContainer& container, const Deployment& deployment);
std::string printRunScript(const Node& tree);

/// The tree is absent after an error.
Node parseRunScript(const SourcePtr& source, Findings& findings);
std::vector<containers::Container> containersInScript(const File& script, Findings& findings);

}  // namespace moeconf::docker
