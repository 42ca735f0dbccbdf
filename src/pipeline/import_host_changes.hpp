#pragma once

#include "pipeline/check.hpp"
#include "pipeline/import_hosts.hpp"
#include "pipeline/import_losses.hpp"

// What the files of single hosts have, and a spec without a patch for them does not render.
namespace moeconf {

/// The changes that one rendered file needs.
struct FileChanges {
  std::string path;
  /// By JSON Pointer, as in a patch. Null removes a value.
  Node values = Node::object();
};

/// Each file that was compared has an entry, even if it needs no change.
using HostChanges = std::vector<FileChanges>;

/// Compares what a reader has recorded about each host with the files that a spec renders for it.
/// What no patch could change goes to `losses`.
HostChanges findHostChanges(const Subject& subject, const Node& records, const HostMatch& match,
                            const Compiled& rendered, Losses& losses);

}  // namespace moeconf
