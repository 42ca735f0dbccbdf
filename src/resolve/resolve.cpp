#include "resolve/resolve.hpp"

#include "catalog/hardware_catalog.hpp"
#include "catalog/model_files.hpp"
#include "document/path.hpp"
#include "resolve/choose_preset.hpp"
#include "resolve/given.hpp"
#include "resolve/launcher_keys.hpp"
#include "resolve/layout.hpp"
#include "resolve/role_values.hpp"
#include "site/hosts.hpp"
#include "spec/fields.hpp"

namespace moeconf {
namespace {

// The model.

void requireModelIdentity(const Model& model, Findings& findings) {
  Strings missing;
  if (!model.id.given()) {
    missing.emplace_back("model.id (--model) or model.config");
  }
  if (!model.quantization.given()) {
    missing.emplace_back("model.quantization (--quantization)");
  }
  if (missing.empty()) {
    return;
  }

  findings
      .add("missing-value", {model.path},
           "with model.path, the model and its quantization must be named")
      .help("set " + join(missing, ", and "));
}

/// By default the parent of the weight folder is mounted, unless that is the root.
void resolveWeightMount(Model& model, Findings& findings) {
  const std::string parent = parentPath(normalPath(*model.path));
  model.mount.fill(parent == "/" ? *model.path : parent, model.path.origin.derived());

  if (model.mount && normalPath(*model.mount) == "/") {
    findings
        .add("invalid-value", {model.mount, model.path},
             "the weights cannot be mounted from /, which would hide the container's own files")
        .help("name the weights' own folder");
  }
}

void resolveModel(const Node& section, Model& model, const Reader& reader, Findings& findings) {
  // An invalid section has been reported, so its keys must not be reported as missing.
  if (section.isUnknown()) {
    model.id = Text(section);
    model.path = Text(section);
  }

  describeModel(model, Text(section["config"]), reader, findings);
  if (model.path) {
    requireModelIdentity(model, findings);
    resolveWeightMount(model, findings);
  }
}

// Hardware, hosts and roles.

void requireHardware(const Node& spec, Findings& findings) {
  if (isGiven(spec["hardware"])) {
    return;
  }

  Strings names;
  for (const Hardware* kind : hardwareKinds()) {
    names.push_back(kind->name);
  }
  findings.add("missing-value", {}, "hardware is not given")
      .help("set hardware (--hardware) to " + listed(names));
}

/// Returns false if the hosts have an error. The deployment then gets those that could be read.
bool addHosts(const Node& spec, Deployment& deployment, const Reader& reader, Findings& findings) {
  const std::size_t earlierErrors = findings.fatalCount();
  deployment.hosts = hostsOf(spec, reader, findings);
  return findings.fatalCount() == earlierErrors && !spec["hosts"].isUnknown();
}

/// Returns false after an error.
bool addRoles(const Node& spec, Deployment& deployment, Findings& findings) {
  if (!isGiven(spec["mixed"])) {
    deployment.roles.push_back(roleFromSpec(spec, RoleKind::Prefill));
    deployment.roles.push_back(roleFromSpec(spec, RoleKind::Decode));
    return true;
  }

  if (isGiven(spec["prefill"]) || isGiven(spec["decode"])) {
    findings
        .add("invalid-value", {spec["mixed"].origin.key()},
             "mixed serves both phases, so it excludes prefill and decode")
        .help("keep either mixed, or prefill and decode");
    return false;
  }
  deployment.roles.push_back(roleFromSpec(spec, RoleKind::Mixed));
  return true;
}

bool hasInvalidEngineOrRole(const Node& spec) {
  const auto isUnknown = [&](std::string_view key) { return spec[key].isUnknown(); };
  return std::ranges::any_of(Words{"engine", "prefill", "decode", "mixed"}, isUnknown);
}

/// A prefill role may leave its nodes per instance to the preset, which usually has one size.
bool statesItsSize(const Role& role) {
  const bool statesNodes = role.nodesPerInstance.given() || role.kind == RoleKind::Prefill;
  return role.instances.given() && statesNodes;
}

/// Without hosts, the spec's `nodes` are shared if the devices of all instances fit on them.
Int hostsToShare(const Node& spec, const Deployment& deployment) {
  if (!deployment.hosts.empty() || deployment.launcher().runsInPods) {
    return std::ssize(deployment.hosts);
  }

  const Int perNode = deployment.hardware->devicesPerNode;
  Int devices = 0;
  for (const Role& role : deployment.roles) {
    const auto orOne = [](const Count& degree) { return Count(degree.valueOr(1), {}); };
    const Count each = product({orOne(role.dp), role.tp, orOne(role.cp), orOne(role.pp)});
    if (!each || each.above(perNode) || role.nodesPerInstance.above(1)) {
      return 0;
    }
    devices += *each * role.instances.valueOr(1);
  }

  const Int nodes = spec["nodes"].integer().value_or(0);
  return devices <= nodes * perNode ? nodes : 0;
}

/// How many instances each host must run, if the spec asks for more instances than it has hosts.
std::optional<Int> instancesPerSharedHost(const Node& spec, const Deployment& deployment) {
  Int instances = 0;
  for (const Role& role : deployment.roles) {
    instances += role.instances.valueOr(1);
  }

  const Int hosts = hostsToShare(spec, deployment);
  const bool isAskedFor = std::ranges::all_of(
      deployment.roles, [](const Role& role) { return role.instances || role.dp; });
  if (!isAskedFor || hosts == 0 || instances <= hosts || deployment.launcher().placesRanks) {
    return std::nullopt;
  }
  return divideRoundingUp(instances, hosts);
}

/// Without a dp, an instance fills its share of a host, as it otherwise fills its nodes.
void giveShareOfHost(Role& role, Int devicesOfShare, const Hardware& hardware) {
  const Int rankDevices = role.tp.valueOr(1) * role.cp.valueOr(1) * role.pp.valueOr(1);
  if (!role.tp || role.dp.given() || rankDevices > hardware.devicesPerNode) {
    return;
  }

  const Int ranks = std::max<Int>(devicesOfShare / rankDevices, 1);
  role.nodesPerInstance.fill(1, role.instances.origin.derived());
  if (role.nodesPerInstance.is(1)) {
    role.devicesPerNode.fill(ranks * rankDevices, role.instances.origin.derived());
  }
}

/// The spec's `nodes`, or else the number of hosts if the roles leave the size open. Where
/// instances must share the hosts, the roles alone decide.
Count nodeCount(const Node& spec, const Deployment& deployment) {
  Count nodes(spec["nodes"]);
  const bool countsHosts = !nodes.given() || nodes.is(hostsToShare(spec, deployment));
  if (countsHosts && instancesPerSharedHost(spec, deployment)) {
    return {};
  }

  const bool sizeIsOpen = !std::ranges::all_of(deployment.roles, statesItsSize);
  if (sizeIsOpen && !deployment.hosts.empty()) {
    nodes.fill(std::ssize(deployment.hosts), spec["hosts"].origin.derived());
  }
  return nodes;
}

// The preset, and what a spec must say without one.

/// Models that share a recipe may differ in their context, and only some can extend it.
Int defaultLength(const Preset& preset, const Deployment& deployment) {
  const std::optional<Int> context = deployment.model.longestContext();
  const bool extendsContext = deployment.modelNeeds()["yarn"].present();
  if (!preset.isRecipe || !context || extendsContext) {
    return *preset.length;
  }
  return std::min(*preset.length, *context);
}

bool requireLength(const Deployment& deployment, Findings& findings) {
  const auto hasLength = [](const Role& role) { return role.maxSeqLen.given(); };
  if (deployment.requestedSeqLen.given() || std::ranges::all_of(deployment.roles, hasLength)) {
    return true;
  }

  findings.add("missing-value", {}, "maxSeqLen is not given")
      .help("set maxSeqLen (--max-seq-len), such as 64k");
  return false;
}

bool requireTp(const Deployment& deployment, Findings& findings) {
  bool allHaveTp = true;
  for (const Role& role : deployment.roles) {
    if (role.tp.given()) {
      continue;
    }
    findings
        .add("missing-value", {role}, formatted("{} needs tp, since it has no preset", role.name()))
        .help(formatted("set {}.tp; moeconf plan suggests layouts", role.name()));
    allHaveTp = false;
  }
  return allHaveTp;
}

/// Chooses the preset, and gives each role its size and values. Returns false after an error.
bool resolveRoles(const Node& spec, Deployment& deployment, const Count& nodes,
                  const Presets& presets, Findings& findings) {
  const PresetChoice choice = choosePreset(spec, deployment, nodes, presets, findings);
  if (choice.failed) {
    return false;
  }
  const Preset* preset = choice.preset;
  if (preset != nullptr) {
    adoptPreset(*preset, deployment);
  }

  if (!requireLength(deployment, findings)) {
    return false;
  }
  if (preset == nullptr && !requireTp(deployment, findings)) {
    return false;
  }

  const std::optional<Int> sharers = instancesPerSharedHost(spec, deployment);
  if (sharers && preset == nullptr && !nodes.given()) {
    for (Role& role : deployment.roles) {
      giveShareOfHost(role, deployment.hardware->devicesPerNode / *sharers, *deployment.hardware);
    }
  }
  if (!resolveLayout(deployment, nodes, preset, findings)) {
    return false;
  }

  for (Role& role : deployment.roles) {
    resolveValues(role, spec, deployment, preset, findings);
  }
  return true;
}

// The keys that describe the site.

void fillDefaults(Deployment& deployment) {
  deployment.engineVersion.fill(deployment.runtime().defaultVersion);
  deployment.jobId.fill(deployment.name);
  if (deployment.name) {
    deployment.deployDir.fill("./" + *deployment.name, deployment.name.origin);
  }

  // An id that was found from a config.json may name another model of the same shape.
  Model& model = deployment.model;
  const bool idNamesModel = model.id && *model.id != kOtherModelId && !model.weights.config.source;
  if (idNamesModel) {
    model.servedName.fill(*model.id, model.id.origin.derived());
  }
  model.servedName.fill(deployment.name);
}

}  // namespace

void adoptPreset(const Preset& preset, Deployment& deployment) {
  deployment.bucket = {preset.bucket, preset.origin};
  deployment.presetName = preset.name();
  deployment.followsRecipe = preset.isRecipe;
  if (preset.connector) {
    deployment.kvConnector.fill(*preset.connector, preset.origin);
  }

  Model& model = deployment.model;
  if (!model.id.given()) {
    model.id = {preset.models.front(), preset.origin};
    describeBuiltInModel(model);
  }
  if (preset.lists(model) || preset.isRecipe) {
    model.quantization.fill(preset.quantization, preset.origin);
  }
  if (preset.length) {
    deployment.requestedSeqLen.fill(defaultLength(preset, deployment), preset.origin);
  }
}

std::optional<Deployment> resolveSpec(const Node& spec, const Presets& presets,
                                      const Reader& reader, Findings& findings) {
  // These steps do not depend on each other, so one run reports the errors of them all.
  Deployment deployment = statedFacts(spec);
  deployment.engine.writtenAs = WrittenAs::Spec;
  resolveModel(spec["model"], deployment.model, reader, findings);
  const bool hostsAreValid = addHosts(spec, deployment, reader, findings);
  requireHardware(spec, findings);
  const bool hasRoles = addRoles(spec, deployment, findings);
  if (!hasRoles || deployment.hardware == nullptr || hasInvalidEngineOrRole(spec)) {
    return std::nullopt;
  }

  if (!chooseLauncher(Text(spec["launcher"]), deployment, findings)) {
    return std::nullopt;
  }

  // Hosts with an error cannot be counted. Only a node count from the user lets the work go on.
  const Count nodes = nodeCount(spec, deployment);
  if (!hostsAreValid && !nodes.origin.fromUser()) {
    return std::nullopt;
  }
  if (!resolveRoles(spec, deployment, nodes, presets, findings)) {
    return std::nullopt;
  }

  noteUnusedSiteKeys(spec, deployment, findings);
  fillDefaults(deployment);

  if (!hostsAreValid || deployment.launcher().runsInPods) {
    deployment.hosts.clear();
  }
  if (!deployment.hosts.empty()) {
    placeHosts(deployment, spec["hosts"].origin.key(), findings);
  }
  return deployment;
}

}  // namespace moeconf
