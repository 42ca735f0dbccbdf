#include "pipeline/import_shorten.hpp"

#include <span>

#include "document/path.hpp"
#include "pipeline/import_draft.hpp"
#include "pipeline/meaning.hpp"

namespace moeconf {
namespace {

Node valuesForContainers(const Deployment& deployment) {
  if (!deployment.launcher().wrapsScripts()) {
    return {};
  }

  const ContainerSettings& container = deployment.container;
  return Node::array({container.sharedMemory.node(), container.privileged.node(), deployment.mounts,
                      deployment.model.mount.node()});
}

/// The values that show only in the hosts' files, which a spec without hosts does not render.
Node valuesForHosts(const Deployment& deployment) {
  if (deployment.launcher().placesRanks || !deployment.hosts.empty()) {
    return {};
  }

  const bool namesRankTable =
      deployment.runtime().usesRankTable && deployment.roles.front().nodesPerInstance.above(1);
  const Ports& ports = deployment.ports;
  return Node::array({deployment.model.servedName.node(), deployment.kvConnector.node(),
                      ports.http.node(), ports.rpc.node(), ports.kv.node(), ports.proxy.node(),
                      namesRankTable ? deployment.deployDir.node() : Node(),
                      valuesForContainers(deployment)});
}

/// Everything that a spec renders, as one tree. Absent if it does not render.
Node outcomeOf(const Node& spec, const Workspace& workspace) {
  Findings findings;
  std::optional<Compiled> compiled = compileDraft(spec, workspace, findings);
  if (!compiled || findings.fatalCount() > 0) {
    return {};
  }

  // A layout that is not the vendor's is clearer if the spec states it. So a spec that leaves such
  // a layout to moeconf has another outcome.
  const bool choseOwnLayout =
      std::ranges::count(findings.diagnostics(), "layout-not-vendor", &Diagnostic::rule) > 0;
  // The same files may be wrong without a key, as for another release. A recipe may give the
  // same values as a preset, but in another order.
  Node outcome = Node::object({{"choseOwnLayout", choseOwnLayout},
                               {"failed", findings.failed()},
                               {"followsRecipe", compiled->stated.followsRecipe},
                               {"forHosts", valuesForHosts(compiled->stated)}});

  for (File& file : compiled->files) {
    outcome.set(file.path, std::move(file.tree));
  }
  for (const Role& role : compiled->effective.roles) {
    outcome.set(role.name(), Node::array({fieldsOf(role), role.options, role.env}));
  }
  return outcome;
}

/// Removes those of the keys that the outcome does not depend on. That is true of most keys, so
/// trying many at once saves most renders.
void removeNeedlessKeys(Node& spec, std::span<const std::string> pointers, const Node& outcome,
                        const Workspace& workspace) {
  if (pointers.empty()) {
    return;
  }

  Node shorter = spec;
  for (const std::string& pointer : pointers) {
    shorter.takeAt(pointer);
  }
  if (equal(outcomeOf(shorter, workspace), outcome)) {
    spec = std::move(shorter);
    return;
  }

  if (pointers.size() > 1) {
    const std::size_t half = pointers.size() / 2;
    removeNeedlessKeys(spec, pointers.first(half), outcome, workspace);
    removeNeedlessKeys(spec, pointers.subspan(half), outcome, workspace);
  }
}

bool isAlwaysKept(const Node& section) {
  return oneOf(section.key(),
               {"version", "name", "image", "engine", "launcher", "hardware", "maxSeqLen", "nodes",
                "hosts", "nic", "logPath", "proxy", "patch", "env"});
}

bool isAlwaysKept(const Node& section, const Node& member) {
  return section.key() == "model" && !oneOf(member.key(), {"mount", "servedName"});
}

/// The keys that may be removed, as JSON Pointers.
struct RemovableKeys {
  Strings values;
  Strings sizes;
  Strings preset;

  void add(std::string pointer) {
    if (pointer == "/preset") {
      preset.push_back(std::move(pointer));
    } else if (oneOf(baseName(pointer), {"instances", "nodesPerInstance", "devicesPerNode"})) {
      sizes.push_back(std::move(pointer));
    } else {
      values.push_back(std::move(pointer));
    }
  }
};

RemovableKeys removableKeysOf(const Node& spec) {
  RemovableKeys keys;
  for (const Node& section : spec) {
    if (isAlwaysKept(section)) {
      continue;
    }

    const std::string sectionPointer = pointerToken(section.key());
    if (!section.isObject()) {
      keys.add(sectionPointer);
    }
    for (const Node& member : section) {
      if (!isAlwaysKept(section, member)) {
        keys.add(sectionPointer + pointerToken(member.key()));
      }
    }
  }
  return keys;
}

void removeEmptySections(Node& spec) {
  // An empty `mixed` has a meaning: it asks for a mixed deployment.
  spec.eraseIf([](const Node& section) {
    return section.isObject() && section.size() == 0 && section.key() != "mixed";
  });

  for (const RoleKind role : kRoleKinds) {
    if (Node* section = spec.find(nameOf(role))) {
      pruneEmpty(*section);
    }
  }
}

}  // namespace

void shortenSpec(Node& spec, Sizes sizes, const Workspace& workspace) {
  const Node outcome = outcomeOf(spec, workspace);
  const RemovableKeys keys = removableKeysOf(spec);

  // While the sizes and the preset stay, the values that follow from them can be removed.
  removeNeedlessKeys(spec, keys.values, outcome, workspace);
  if (sizes == Sizes::Shorten) {
    removeNeedlessKeys(spec, keys.sizes, outcome, workspace);
    removeNeedlessKeys(spec, keys.preset, outcome, workspace);
  }
  removeEmptySections(spec);
}

}  // namespace moeconf
