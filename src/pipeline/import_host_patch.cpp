#include "pipeline/import_host_patch.hpp"

#include <map>

#include "document/path.hpp"

namespace moeconf {
namespace {

/// The changes that all files of one name need, by that name.
using CommonChanges = std::map<std::string, Node>;

bool changesVariable(const FileChanges& file, const Node& change) {
  return baseName(file.path) == "env" || contains(change.key(), "/env/");
}

CommonChanges commonChanges(const HostChanges& changes, const HostMatch& match) {
  CommonChanges common;
  for (const FileChanges& file : changes) {
    Node& values = common.try_emplace(baseName(file.path), file.values).first->second;
    values.eraseIf([&](const Node& change) {
      // A host whose script was not given has other ranks, but probably the same variables.
      const bool mayHoldForAll = match.hasAllHosts() || changesVariable(file, change);
      return !mayHoldForAll || !equal(change, file.values[change.key()]);
    });
  }
  return common;
}

/// The place of a change in a process does not matter to a user.
std::string labelOfChange(std::string_view pointer) {
  constexpr std::string_view kProcesses = "/processes/";

  if (pointer.starts_with(kProcesses)) {
    pointer.remove_prefix(pointer.find('/', kProcesses.size()));
  }
  return labelOfPointer(pointer);
}

}  // namespace

bool addHostPatch(Node& spec, const HostChanges& changes, const HostMatch& match) {
  const CommonChanges common = commonChanges(changes, match);

  Node added;
  for (const auto& [name, values] : common) {
    if (values.size() > 0) {
      added.set(name, values);
    }
  }

  for (const FileChanges& file : changes) {
    Node own = file.values;
    const Node& shared = common.at(baseName(file.path));
    own.eraseIf([&](const Node& change) { return shared[change.key()].present(); });
    if (own.size() > 0 && match.names == HostNames::OfSpec) {
      added.set(file.path, std::move(own));
    }
  }

  Node patch = spec.take("patch");
  merge(patch, added, Nulls::Keep);
  spec.set("patch", std::move(patch));
  return added.present();
}

void addLostChanges(const HostChanges& changes, const HostMatch& match, Losses& losses) {
  // The missing hosts have been named, and without them a script may be matched with the wrong
  // host.
  if (match.names == HostNames::StandIns && !match.hasAllHosts()) {
    return;
  }

  const std::string help = match.names == HostNames::StandIns
                               ? "give --hosts, so that the spec can have a patch for each host"
                               : "change the rendered file, or do without the difference";

  for (const FileChanges& file : changes) {
    for (const Node& change : file.values) {
      const std::string label = labelOfChange(change.key());
      losses.add(change.origin,
                 change.isNull() ? formatted("the spec sets {}, and this host does not", label)
                                 : formatted("the spec does not keep this host's {}", label),
                 help);
    }
  }
}

}  // namespace moeconf
