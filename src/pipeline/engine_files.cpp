#include "pipeline/engine_files.hpp"

#include "catalog/engine_catalog.hpp"
#include "catalog/model_files.hpp"
#include "pipeline/engine.hpp"
#include "resolve/resolve.hpp"

namespace moeconf {
namespace {

/// The preset's values for `role`, written over `defaults`. `preset` may be null.
Node presetValues(const Preset* preset, const Role& role, const Role& defaults = {}) {
  const RolePreset* values = preset != nullptr ? preset->findRole(role.kind) : nullptr;
  if (values == nullptr) {
    return fieldsOf(defaults);
  }
  return fieldsOf(values->valuesOver(defaults, role.nodesPerInstance.value));
}

/// Among values that conflict, the one that departs from the vendor's is the likely mistake.
void markUsualValues(Deployment& deployment, const Presets& presets) {
  const Preset* preset = nearestPreset(deployment, presets);
  Role defaults;
  defaults.cp.fill(1);
  defaults.sp.fill(1);
  defaults.pp.fill(1);
  if (deployment.hardware) {
    defaults.devicesPerNode.fill(deployment.hardware->devicesPerNode);
  }
  for (Role& role : deployment.roles) {
    const Node usual = presetValues(preset, role, defaults);
    forEachField(role, [&](std::string_view key, auto& fact) {
      if (fact && fact.origin.standing == Standing::Written && equal(fact.node(), usual[key])) {
        fact.origin.standing = Standing::Usual;
      }
    });
  }
}

void refuseSpecFlags(const Node& flags, Findings& findings) {
  for (const Node& flag : flags) {
    if (oneOf(flag.key(), {"engine", "engineVersion", "hardware", "model", "nodes", "ignore",
                           "workload", "pricePerDeviceHour", "calibration"})) {
      continue;
    }
    findings.add("skipped", {flag},
                 formatted("{} applies to specs only, and not to an engine's files", flag.key()));
  }
}

}  // namespace

const Preset* nearestPreset(const Deployment& deployment, const Presets& presets) {
  const Preset* best = nullptr;
  int bestScore = 0;
  for (const Preset* preset : deployment.hardware ? presets.forTarget(deployment.runtime().name,
                                                                      deployment.hardware->family)
                                                  : presets.all()) {
    if (preset->runtime != deployment.runtime().name || preset->isMixed() != deployment.isMixed()) {
      continue;
    }
    int score = deployment.model.id && holds(preset->models, *deployment.model.id) ? 1 : 0;
    for (const Role& role : deployment.roles) {
      const Node values = presetValues(preset, role);
      for (const Node& field : fieldsOf(role)) {
        score += field.isScalar() && equal(field, values[field.key()]) ? 1 : 0;
      }
    }
    if (score <= bestScore) {
      continue;
    }
    best = preset;
    bestScore = score;
  }
  return best;
}

std::vector<Deployment> readEngineFiles(Files& files, const Node& flags, const Workspace& workspace,
                                        Findings& findings) {
  applyWaivers(flags, findings);
  refuseSpecFlags(flags, findings);
  std::vector<Deployment> found;
  for (const std::string& name : engineNames()) {
    const EngineFacts engine = findEngineFacts(name).value();
    Files own;
    std::ranges::copy_if(files, std::back_inserter(own),
                         [&](const File& file) { return engineRecognises(engine, file); });
    if (own.empty()) {
      continue;
    }
    Deployment known =
        statedFacts(Node::object({{"engineVersion", flags["engineVersion"]},
                                  {"hardware", flags["hardware"]},
                                  {"model", flags["model"]},
                                  {"workload", flags["workload"]},
                                  {"pricePerDeviceHour", flags["pricePerDeviceHour"]},
                                  {"calibration", flags["calibration"]}}));
    known.engine = engine;
    // Readers need the shape where the flags give it; the weight folder is known only afterwards.
    const Text config(flags.at("/model/config"));
    describeModel(known.model, config, workspace.reader, findings);
    std::map<std::string, Model> described;
    for (Deployment& deployment :
         readDeployments(own, {known, Count(flags["nodes"]), workspace.reader, findings, &files})) {
      Model& model = deployment.model;
      const auto [entry, isNew] = described.try_emplace(model.path.valueOr(""), model);
      if (isNew) {
        describeModel(entry->second, config, workspace.reader, findings);
      }
      const Model& facts = entry->second;
      std::tie(model.id, model.shape, model.unknownBecause, model.quantization, model.weights) =
          std::tie(facts.id, facts.shape, facts.unknownBecause, facts.quantization, facts.weights);
      markUsualValues(deployment, workspace.presets);
      if ((found.empty() || deployment.launcher().placesRanks) && !deployment.roles.empty() &&
          deployment.roles.front().origin.source) {
        findings.setHome(Origin::in(deployment.roles.front().origin.source, 0));
      }
      runRules(deployment, workspace.reader, findings);
      found.push_back(std::move(deployment));
    }
  }
  return found;
}

}  // namespace moeconf
