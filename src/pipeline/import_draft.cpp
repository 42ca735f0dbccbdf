#include "pipeline/import_draft.hpp"

#include "catalog/engine_catalog.hpp"
#include "document/path.hpp"
#include "pipeline/engine.hpp"
#include "pipeline/import_facts.hpp"
#include "pipeline/import_hosts.hpp"
#include "pipeline/nearest_preset.hpp"
#include "spec/fields.hpp"
#include "spec/normalise.hpp"

namespace moeconf {
namespace {

/// Absent for a fact that is not known, so that the spec leaves its key out.
template <class T>
Node ifKnown(const Fact<T>& fact) {
  if (!fact) {
    return {};
  }
  return fact.node();
}

template <class T>
Node flagOrFact(const Node& flag, const Fact<T>& fact) {
  if (flag.present()) {
    return flag;
  }
  return ifKnown(fact);
}

// Roles.

bool isLeftOutOfSpec(const Node& field, RoleKind kind, const RuntimeTraits& runtime) {
  if (field.isUnknown()) {
    return true;
  }

  const std::string& key = field.key();
  if (key == "pp") {
    return !runtime.appliesPp;
  }
  if (key == "speculativeTokens") {
    return field.integer() == 0;
  }
  if (key == "maxIterTimes" && kind == RoleKind::Prefill) {
    // Prefill's value is a copy of decode's.
    return true;
  }

  const bool isLimit = key.starts_with("max") || key == "memoryFraction";
  return isLimit && field.origin.standing == Standing::Default;
}

/// Sets to null the optional keys that the preset would add and the files do not have.
void cancelOptionalPresetKeys(Node& section, const RolePreset& preset) {
  for (const PresetKey& key : preset.keys()) {
    const bool isOptional = oneOf(key.name, {"enable_init_routing_cutoff", "topk_scaling_factor"});
    if (isOptional && !section[key.name].present()) {
      section.set(key.name, Node(Node::Kind::Null));
    }
  }
}

Node roleSection(const Role& role, const Preset* preset, const RuntimeTraits& runtime) {
  Node section = fieldsOf(role);
  section.eraseIf([&](const Node& field) { return isLeftOutOfSpec(field, role.kind, runtime); });
  if (preset != nullptr) {
    cancelOptionalPresetKeys(section, preset->role(role.kind));
  }
  return section;
}

// The other keys.

/// Null for a mixed deployment, and if the nearest preset does not serve the deployment's length.
const Preset* presetToStartFrom(const Deployment& deployment, const Presets& presets) {
  if (deployment.isMixed()) {
    return nullptr;
  }

  const Preset* preset = nearestPreset(deployment, presets);
  const Count& length = deployment.roles.back().maxSeqLen;
  const bool servesLength = preset != nullptr && length && *length <= *preset->length;
  return servesLength ? preset : nullptr;
}

std::string specName(const Deployment& deployment, const Node& flags) {
  if (const Text name(flags["name"]); name) {
    return *name;
  }
  if (deployment.container.namePrefix) {
    return *deployment.container.namePrefix;
  }
  if (deployment.jobId) {
    return *deployment.jobId;
  }
  return baseName(deployment.model.servedName.valueOr("imported"));
}

Node engineUnlessDefault(const Deployment& deployment) {
  if (deployment.engine.name == defaultEngine().name) {
    return {};
  }
  return deployment.engine.name;
}

/// Absent for a relative path and for the root folder.
Node ifUsablePath(const Text& path) {
  const bool isUsable = path && path->starts_with('/') && normalPath(*path) != "/";
  return isUsable ? path.node() : Node();
}

Node modelSection(const Model& model, const Node& flags, Findings& findings) {
  if (!model.id) {
    findings.skipped("the model's heads, experts, context and memory",
                     "name the model with --model or --model-config");
  }

  Node section = Node::object();
  if (const Node& config = flags.at("/model/config"); config.present()) {
    section.set("config", config);
  } else {
    section.set("id", model.id.valueOr(std::string(kOtherModelId)));
  }
  section.set("quantization", nameOf(model.quantization.valueOr(Quantization::Other)));
  section.set("path", ifUsablePath(model.path));
  section.set("mount", ifUsablePath(model.mount));
  section.set("servedName", ifKnown(model.servedName));

  // A path from the flags wins.
  section.set("path", flags.at("/model/path"));
  return section;
}

/// Every spec has a length. A server that is given none takes the model's longest context.
Count specLength(const Deployment& deployment) {
  for (const Count& length :
       {deployment.roles.back().maxSeqLen, deployment.roles.front().maxSeqLen}) {
    if (length) {
      return length;
    }
  }

  const std::optional<ModelShape>& shape = deployment.model.shape;
  return {shape ? shape->longestContext : std::nullopt, Origin::engineDefault()};
}

Node generalKeys(const Deployment& deployment, const Node& flags, const Preset* preset,
                 Findings& findings) {
  return Node::object(
      {{"version", kSpecVersion},
       {"name", specName(deployment, flags)},
       {"namespace", ifKnown(deployment.jobId)},
       {"engine", engineUnlessDefault(deployment)},
       {"engineVersion", ifKnown(deployment.engineVersion)},
       {"launcher",
        deployment.launcher().wrapsScripts() ? Node(deployment.launcher().name) : Node()},
       {"hardware", deployment.hardware->name},
       {"maxSeqLen", flagOrFact(flags["maxSeqLen"], specLength(deployment))},
       {"nodes", *deployment.nodes()},
       {"preset", preset != nullptr ? preset->bucket : std::string(kNoPresetName)},
       {"image", flagOrFact(flags["image"], deployment.image)},
       {"model", modelSection(deployment.model, flags, findings)}});
}

void addConnectorAndPorts(Node& spec, const Deployment& deployment) {
  const Text& connector = deployment.kvConnector;
  if (connector && holds(deployment.runtime().connectors, *connector)) {
    spec.set("kvConnector", connector.node());
  }

  const Ports& ports = deployment.ports;
  spec.setAt("/ports/http", ifKnown(ports.http));
  spec.setAt("/ports/rpc", ifKnown(ports.rpc));
  spec.setAt("/ports/kv", ifKnown(ports.kv));
  spec.setAt("/ports/proxy", ifKnown(ports.proxy));
}

/// A finding hides later ones at the same place, so each value needs a place of its own. One that
/// comes from a user's file or a flag has that already.
Node withOwnPlaces(Node spec) {
  const auto draft = std::make_shared<const Source>("the imported spec");
  std::uint32_t nextPlace = 0;

  spec.visit([&](Node& value) {
    Origin& origin = value.origin;
    if (!origin.source || !origin.fromUser()) {
      origin = {.source = draft, .offset = nextPlace, .keyOffset = nextPlace + 1};
      nextPlace += 2;
    }
    origin.standing = std::max(origin.standing, Standing::Written);
  });
  return spec;
}

}  // namespace

Node draftSpec(const Subject& subject, const Node& flags, const Presets& presets,
               Findings& findings) {
  const Deployment& read = subject.deployment;
  Deployment deployment = read;
  if (!settleSizes(deployment, findings)) {
    return {};
  }
  settleHardware(deployment, findings);

  const Preset* preset = presetToStartFrom(deployment, presets);
  Node spec = generalKeys(deployment, flags, preset, findings);
  addSpecKeys(read, spec);
  spec.set("logPath", ifUsablePath(deployment.logPath));

  // This also applies a pending scale step to the instance counts, so the nodes are counted again.
  keepMeaning(deployment);
  deployment.hosts = read.hosts;
  spec.set("nodes", *deployment.nodes());

  for (const Role& role : deployment.roles) {
    Node section = roleSection(role, preset, deployment.runtime());
    merge(section, spec.take(role.name()), Nulls::Keep);
    spec.set(role.name(), std::move(section));
  }
  addConnectorAndPorts(spec, deployment);
  addHostKeys(spec, deployment, flags["hosts"], findings);
  return spec;
}

std::optional<Compiled> compileDraft(const Node& spec, const Workspace& workspace,
                                     Findings& findings) {
  const Node normalised = normalise(withOwnPlaces(spec), specFields(), "", findings);
  return compile(normalised, Purpose::Describe, workspace, findings);
}

}  // namespace moeconf
