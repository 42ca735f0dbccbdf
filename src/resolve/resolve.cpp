#include "resolve/resolve.hpp"

#include "catalog/catalog.hpp"
#include "catalog/engine_catalog.hpp"
#include "catalog/hardware_catalog.hpp"
#include "catalog/model_files.hpp"
#include "document/path.hpp"
#include "resolve/choose_preset.hpp"
#include "resolve/layout.hpp"
#include "resolve/role_values.hpp"
#include "site/hosts.hpp"
#include "spec/normalise.hpp"

namespace moeconf {
namespace {

bool given(const Node& value) {
  return value.present() && !value.isNull();
}

bool addRoles(const Node& spec, Deployment& deployment, Findings& findings) {
  if (!given(spec["mixed"])) {
    deployment.roles = {roleFromSpec(spec, RoleKind::Prefill),
                        roleFromSpec(spec, RoleKind::Decode)};
    return true;
  }
  deployment.roles = {roleFromSpec(spec, RoleKind::Mixed)};
  if (!given(spec["prefill"]) && !given(spec["decode"])) {
    return true;
  }
  findings
      .add("invalid-value", {spec["mixed"].origin.key()},
           "mixed serves both phases, so it excludes prefill and decode")
      .help("keep either mixed, or prefill and decode");
  return false;
}

void resolveModel(const Node& spec, Model& model, const Reader& reader, Findings& findings) {
  if (spec["model"].isUnknown()) {
    model.id = model.path = Text(spec["model"]);
  }
  describeModel(model, Text(spec.at("/model/config")), reader, findings);
  Strings missing;
  if (!model.id.given()) {
    missing.emplace_back("model.id (--model) or model.config");
  }
  if (!model.quantization.given()) {
    missing.emplace_back("model.quantization (--quantization)");
  }
  if (model.path && !missing.empty()) {
    findings
        .add("missing-value", {model.path},
             "with model.path, the model and its quantization must be named")
        .help("set " + join(missing, ", and "));
  }
  if (!model.path) {
    return;
  }
  const std::string parent = parentPath(normalPath(*model.path));
  model.mount.fill(parent == "/" ? *model.path : parent, model.path.origin.derived());
  if (model.mount && normalPath(*model.mount) == "/") {
    findings
        .add("invalid-value", {model.mount, model.path},
             "the weights cannot be mounted from /, which would hide the container's own files")
        .help("name the weights' own folder");
  }
}

/// `nodes`, or the number of hosts where the roles leave the size open.
Count nodeCount(const Node& spec, const Deployment& deployment) {
  Count nodes(spec["nodes"]);
  const auto sized = [](const Role& role) {
    return role.instances.given() &&
           (role.nodesPerInstance.given() || role.kind == RoleKind::Prefill);
  };
  if (!deployment.hosts.empty() && !std::ranges::all_of(deployment.roles, sized)) {
    nodes.fill(std::ssize(deployment.hosts), spec["hosts"].origin.derived());
  }
  return nodes;
}

void adoptPreset(const Preset& preset, Deployment& deployment) {
  deployment.bucket = {preset.bucket, preset.origin};
  deployment.presetName = preset.name();
  if (preset.length) {
    deployment.requestedSeqLen.fill(preset.length, preset.origin);
  }
  Model& model = deployment.model;
  if (!model.id.given()) {
    model.id = {preset.models.front(), preset.origin};
    model.shape = builtInShape(*model.id);
  }
  if (holds(preset.models, *model.id)) {
    model.quantization.fill(preset.quantization, preset.origin);
  }
}

/// What a spec must say itself when no preset says it.
bool requireBasics(const Deployment& deployment, const Preset* preset, Findings& findings) {
  const auto hasLength = [&](const Role& role) { return role.maxSeqLen.given(); };
  if (!deployment.requestedSeqLen.given() && !std::ranges::all_of(deployment.roles, hasLength)) {
    findings.add("missing-value", {}, "maxSeqLen is not given")
        .help("set maxSeqLen (--max-seq-len), such as 64k");
    return false;
  }
  bool complete = true;
  for (const Role& role : deployment.roles) {
    if (preset != nullptr || role.tp.given()) {
      continue;
    }
    findings
        .add("missing-value", {role}, formatted("{} needs tp, since it has no preset", role.name()))
        .help(formatted("set {}.tp; moeconf plan suggests layouts", role.name()));
    complete = false;
  }
  return complete;
}

/// Not errors: they describe the site, so one base spec may hold them for several targets.
void noteUnusedSiteKeys(const Node& spec, const Deployment& deployment, Findings& findings) {
  const LauncherTraits& launcher = deployment.launcher();
  const auto note = [&](std::string_view key, bool unused, std::string_view because) {
    if (unused && given(spec[key])) {
      findings.add("skipped", {spec[key]}, formatted("{} has no effect: {}", key, because));
    }
  };
  note("namespace", !launcher.usesNamespace, "this target runs without Kubernetes");
  note("nic", launcher.placesRanks, "this target's pods find their own interface");
  note("deployDir", !launcher.needsDeployDir && !deployment.runtime().needsDeployDir,
       formatted("{}'s scripts run from any folder", deployment.runtime().title));
}

void fillDefaults(Deployment& deployment) {
  deployment.engineVersion.fill(deployment.runtime().defaultVersion);
  deployment.jobId.fill(deployment.name);
  if (deployment.name) {
    deployment.deployDir.fill("./" + *deployment.name, deployment.name.origin);
  }
  Model& model = deployment.model;
  if (model.id && *model.id != "other" && !model.weights.config.source) {
    model.servedName.fill(*model.id, model.id.origin.derived());
  }
  model.servedName.fill(deployment.name);
}

}  // namespace

Deployment statedFacts(const Node& spec) {
  Deployment deployment;
  const Text engine(spec["engine"]);
  deployment.engine = engine ? findEngineFacts(*engine).value() : defaultEngine();
  deployment.engineVersion = Text(spec["engineVersion"]);
  if (spec["hardware"].isString()) {
    deployment.hardware = findHardware(spec["hardware"].text());
  }
  deployment.hardwareOrigin = spec["hardware"].origin;
  deployment.engineOrigin = spec["engine"].origin;
  deployment.nodesOrigin = spec["nodes"].origin;
  const Node& model = spec["model"];
  deployment.model = {.id = Text(model["id"]),
                      .quantization = Fact<Quantization>(model["quantization"]),
                      .path = Text(model["path"]),
                      .mount = Text(model["mount"]),
                      .servedName = Text(model["servedName"]),
                      .expertMap = Text(model["expertMap"])};
  deployment.name = Text(spec["name"]);
  deployment.jobId = Text(spec["namespace"]);
  deployment.image = Text(spec["image"]);
  deployment.logPath = Text(spec["logPath"]);
  deployment.deployDir = Text(spec["deployDir"]);
  deployment.kvConnector = Text(spec["kvConnector"]);
  const Node& ports = spec["ports"];
  deployment.ports = {Count(ports["http"]), Count(ports["rpc"]), Count(ports["kv"]),
                      Count(ports["proxy"])};
  deployment.env = spec["env"].isObject() ? spec["env"] : Node();
  // Merging into nothing drops the nulls.
  if (given(spec["tls"])) {
    merge(deployment.tls, spec["tls"]);
  }
  if (spec["mounts"].isObject()) {
    merge(deployment.mounts, spec["mounts"]);
  }
  deployment.requestedSeqLen = Count(spec["maxSeqLen"]);
  const Node& load = spec["workload"];
  deployment.workload = {Count(load["inputTokens"]), Count(load["outputTokens"]),
                         Count(load["concurrency"]), Real(load["ttftMs"]),
                         Real(load["tpotMs"]),       Real(load["outputTokensPerSecond"]),
                         Text(load["trace"])};
  deployment.pricePerDeviceHour = Real(spec["pricePerDeviceHour"]);
  for (const Node& constant : spec["calibration"]) {
    if (!deployment.calibration.present()) {
      deployment.calibration = builtIn("sizing.json");
    }
    if (constant.number()) {
      deployment.calibration.set(constant.key(), constant);
    }
  }
  return deployment;
}

std::vector<Host> hostsOf(const Node& spec, const Reader& reader, Findings& findings) {
  Node entries = spec["hosts"];
  if (entries.isString()) {
    const Node inventory = readInventory(Text(entries), reader, findings);
    if (!inventory.present()) {
      return {};
    }
    entries =
        normalise(Node::object({{"hosts", inventory}}), specFields(), "", findings).take("hosts");
  }
  if (!entries.isArray()) {
    return {};
  }
  if (std::ssize(entries) > kMaxNodes) {
    findings.add("limit", {spec["hosts"]},
                 formatted("{} hosts are more than the limit of {}", entries.size(), kMaxNodes));
    return {};
  }
  entries.eraseIf([](const Node& entry) { return !entry.isObject(); });
  return makeHosts(entries, Text(spec["nic"]), Text(spec["hccnConf"]), reader, findings);
}

void applyWaivers(const Node& spec, Findings& findings) {
  for (const Node& id : spec["ignore"]) {
    if (id.isUnknown()) {
      continue;
    }
    const Rule* rule = findRule(id.text());
    if (rule != nullptr && rule->waivable) {
      findings.waive(id.text());
    } else if (rule != nullptr) {
      findings.add(
          "invalid-value", {id},
          formatted("{} cannot be ignored: there would be nothing sound to write", id.text()));
    } else {
      findings.add("invalid-value", {id}, formatted("there is no rule {}", inQuotes(id.text())))
          .help(ruleSuggestion(id.text()));
    }
  }
}

std::optional<Deployment> resolveSpec(const Node& spec, const Presets& presets,
                                      const Reader& reader, Findings& findings) {
  Deployment deployment = statedFacts(spec);
  resolveModel(spec, deployment.model, reader, findings);
  const std::size_t errorsBeforeHosts = findings.fatalCount();
  deployment.hosts = hostsOf(spec, reader, findings);
  const bool hostsFailed = findings.fatalCount() > errorsBeforeHosts || spec["hosts"].isUnknown();
  if (!given(spec["hardware"])) {
    Strings kinds;
    for (const Hardware* kind : hardwareKinds()) {
      kinds.push_back(kind->name);
    }
    findings.add("missing-value", {}, "hardware is not given")
        .help("set hardware (--hardware) to " + listed(kinds));
  }
  const auto unusable = [&](std::string_view key) { return spec[key].isUnknown(); };
  if (!addRoles(spec, deployment, findings) || !deployment.hardware ||
      std::ranges::any_of(Words{"engine", "prefill", "decode", "mixed"}, unusable)) {
    return std::nullopt;
  }

  Count nodes = nodeCount(spec, deployment);
  if (hostsFailed && !nodes.origin.fromUser()) {
    return std::nullopt;
  }
  const auto [preset, failed] = choosePreset(spec, deployment, nodes, presets, findings);
  if (failed) {
    return std::nullopt;
  }
  if (preset != nullptr) {
    adoptPreset(*preset, deployment);
  }
  if (!requireBasics(deployment, preset, findings) ||
      !resolveLayout(deployment, nodes, preset, findings)) {
    return std::nullopt;
  }
  for (Role& role : deployment.roles) {
    resolveValues(role, spec, deployment, preset, findings);
  }
  noteUnusedSiteKeys(spec, deployment, findings);
  fillDefaults(deployment);
  if (hostsFailed) {
    deployment.hosts.clear();
  }
  if (!deployment.hosts.empty()) {
    placeHosts(deployment, spec["hosts"].origin.key(), findings);
  }
  return deployment;
}

}  // namespace moeconf
