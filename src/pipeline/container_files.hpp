#pragma once

#include "launch/file.hpp"

// The files in which a launcher describes containers, among those that a command reads.
namespace moeconf {

/// The file, and then the files inside it. Nothing unless a launcher of ours wrote this text.
std::optional<Files> readContainerFile(const SourcePtr& source, const ShellVariables& variables,
                                       Findings& findings);

/// Makes `engine` use the launcher whose files are among these. Returns the files that it then
/// reads, which are none unless it reads more than those of the containers.
Files adoptLauncherOfFiles(EngineFacts& engine, const Files& files);

/// Notes each such file that belongs to none of the deployments that were read.
void noteUnusedContainerFiles(const Files& files, const std::vector<Deployment>& found,
                              Findings& findings);

}  // namespace moeconf
