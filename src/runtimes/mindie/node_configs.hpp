#pragma once

#include "runtimes/mindie/host_files.hpp"

// The hosts that a mixed deployment's files describe, for `import` and `diff`.
namespace moeconf::mindie {

/// A host with its files. A file that was not given is null.
struct HostWithFiles {
  Host host;
  const File* config = nullptr;
  const RankTable* table = nullptr;
};

/// By instance and rank. Each rank table is an instance. Without tables, each config is one.
std::vector<HostWithFiles> hostsWithFiles(const HostFiles& files);

/// The tree that `kRecordsKey` describes, for a user's files.
Node recordsOf(const std::vector<HostWithFiles>& hosts, const HostFiles& files);
/// The same for the files of a spec.
Node recordsOfWritten(const HostFiles& files);

/// Adds the spec keys that keep a user's variables as they are.
void addVariableKeys(const Deployment& deployment, Node& spec);

}  // namespace moeconf::mindie
