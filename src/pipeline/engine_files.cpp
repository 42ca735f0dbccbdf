#include "pipeline/engine_files.hpp"

#include <map>

#include "catalog/engine_catalog.hpp"
#include "catalog/model_files.hpp"
#include "pipeline/container_files.hpp"
#include "pipeline/engine.hpp"
#include "pipeline/nearest_preset.hpp"
#include "resolve/resolve.hpp"

namespace moeconf {
namespace {

/// The spec keys with which flags add to what an engine's files tell.
constexpr std::array<std::string_view, 6> kFactKeys = {
    "engineVersion", "hardware", "model", "workload", "pricePerDeviceHour", "calibration"};

void reportSpecOnlyFlags(const Node& flags, Findings& findings) {
  for (const Node& flag : flags) {
    const std::string_view key = flag.key();
    const bool appliesToFiles = holds(kFactKeys, key) || oneOf(key, {"engine", "nodes", "ignore"});
    if (!appliesToFiles) {
      findings.add("skipped", {flag},
                   formatted("{} applies to specs only, and not to an engine's files", key));
    }
  }
}

Deployment factsFromFlags(const Node& flags, const EngineFacts& engine) {
  Node spec = Node::object();
  for (const std::string_view key : kFactKeys) {
    spec.set(key, flags[key]);
  }

  Deployment known = statedFacts(spec);
  known.engine = engine;
  return known;
}

/// Reads each weight folder once, however many deployments name it.
class ModelDescriber {
 public:
  /// `config` is the model's config.json, if a flag names one.
  ModelDescriber(Text config, const Reader& reader, Findings& findings)
      : config_(std::move(config)), reader_(reader), findings_(findings) {}

  void describe(Model& model) {
    const auto [entry, isNew] = modelsByPath_.try_emplace(model.path.valueOr(""), model);
    Model& described = entry->second;
    if (isNew) {
      describeModel(described, config_, reader_, findings_);
    }

    model.id = described.id;
    model.shape = described.shape;
    model.outline = described.outline;
    model.profile = described.profile;
    model.unknownBecause = described.unknownBecause;
    model.quantization = described.quantization;
    model.weights = described.weights;
  }

 private:
  Text config_;
  const Reader& reader_;
  Findings& findings_;
  std::map<std::string, Model> modelsByPath_;
};

/// Findings that have no place of their own go to the file of the deployment's first role.
void setHomeToFileOf(const Deployment& deployment, Findings& findings) {
  if (deployment.roles.empty()) {
    return;
  }
  if (const SourcePtr& file = deployment.roles.front().origin.source) {
    findings.setHome(Origin::in(file, 0));
  }
}

/// Adds the deployments of one engine to `found`.
void readFilesOfEngine(EngineFacts engine, Files& files, const Node& flags,
                       const Workspace& workspace, Findings& findings, Purpose purpose,
                       std::vector<Deployment>& found) {
  const Files ownFiles = adoptLauncherOfFiles(engine, files);
  if (ownFiles.empty()) {
    return;
  }

  // The readers need the model's shape if the flags give it. The weight folder is known only after
  // the files have been read.
  const Text modelConfig(flags.at("/model/config"));
  Deployment known = factsFromFlags(flags, engine);
  describeModel(known.model, modelConfig, workspace.reader, findings);

  const ReadContext context{.known = known,
                            .nodes = Count(flags["nodes"]),
                            .reader = workspace.reader,
                            .findings = findings,
                            .followed = &files,
                            .needsHostDifferences = purpose == Purpose::Describe};
  ModelDescriber models(modelConfig, workspace.reader, findings);

  for (Deployment& deployment : readDeployments(ownFiles, context)) {
    models.describe(deployment.model);
    markUsualValues(deployment, workspace.presets);

    const bool isMainDeployment = found.empty() || deployment.launcher().placesRanks;
    if (isMainDeployment) {
      setHomeToFileOf(deployment, findings);
    }

    runRules(deployment, workspace.reader, findings);
    found.push_back(std::move(deployment));
  }
}

}  // namespace

std::vector<Deployment> readEngineFiles(Files& files, const Node& flags, const Workspace& workspace,
                                        Findings& findings, Purpose purpose) {
  applyWaivers(flags, findings);
  reportSpecOnlyFlags(flags, findings);

  std::vector<Deployment> found;
  for (const std::string& name : engineNames()) {
    readFilesOfEngine(findEngineFacts(name).value(), files, flags, workspace, findings, purpose,
                      found);
  }

  noteUnusedContainerFiles(files, found, findings);
  return found;
}

}  // namespace moeconf
