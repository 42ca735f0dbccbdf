#pragma once

#include "launch/file.hpp"

// What the readers of all runtimes find out about hosts, for `import` and `diff`.
namespace moeconf {

/// The key of `Deployment::settings` under which a reader notes what `import` needs beyond the
/// deployment's meaning. `Runtime::keepMeaning` removes it. The tree has these members:
///
/// - `hosts`: an entry for each host, under its `hostId`.
///   - `processes`: for each process, what places it and what it has in place of its role's values.
///     The keys are JSON Pointers into a start script's process, such as `/flags/port`. Null stands
///     for a value of the role that the process lacks.
///   - `env`: the host's variables, where they go with a config file.
///   - `files`: the paths of the host's JSON files, or of its first script.
/// - `proxy`: the proxy's values, by JSON Pointers into its script.
/// - `interface`: the network interface of files that name no host.
/// - `unusedFiles`: the paths of the files that belong to no host.
inline constexpr std::string_view kRecordsKey = "records";

/// In a record, a value that the spec may choose.
inline Node leftToSpec() {
  return Node(Node::Kind::Unknown);
}

/// The same map, with `fromEnv` in place of each value that a script takes from its environment.
Node withReferences(Node values);

/// Names for the hosts that these files belong to, after the folders that hold them. Empty unless
/// each host has a folder of its own.
Strings namesOfHostFolders(const Strings& paths);

/// The number that a start script of ours gives to its instance in its first lines.
std::optional<Int> writtenInstanceNumber(const File& script);

}  // namespace moeconf
