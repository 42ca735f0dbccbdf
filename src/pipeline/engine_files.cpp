#include "pipeline/engine_files.hpp"

#include <map>

#include "catalog/engine_catalog.hpp"
#include "catalog/model_files.hpp"
#include "document/path.hpp"
#include "forms/contained.hpp"
#include "forms/weight_names.hpp"
#include "pipeline/container_files.hpp"
#include "pipeline/engine.hpp"
#include "pipeline/manifest.hpp"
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
  ModelDescriber(Text config, bool mayGuess, const Reader& reader, Findings& findings)
      : config_(std::move(config)), mayGuess_(mayGuess), reader_(reader), findings_(findings) {}

  bool hasGuessed() const { return hasGuessed_; }

  void describe(Model& model) {
    const auto [entry, isNew] = modelsByPath_.try_emplace(model.path.valueOr(""), model);
    Model& described = entry->second;
    if (isNew) {
      describeModel(described, config_, reader_, findings_);
      guessFromName(described);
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
  void guessFromName(Model& model) {
    if (!mayGuess_ || !model.path) {
      return;
    }

    const forms::NamedWeights named = forms::weightsNamedBy(*model.path);
    const Origin origin = model.path.origin.derived();
    Strings guesses;
    Strings flags;

    if (named.modelId && !model.id.given() && !model.outline) {
      model.id = {named.modelId, origin};
      describeBuiltInModel(model);
      guesses.push_back(*model.id);
      flags.emplace_back("--model");
    }
    if (named.quantization && !model.quantization.given()) {
      model.quantization = {named.quantization, origin};
      guesses.emplace_back(nameOf(*named.quantization));
      flags.emplace_back("--quantization");
    }

    if (!guesses.empty()) {
      hasGuessed_ = true;
      findings_
          .add("adjusted-default", {origin},
               formatted("the weight folder's name suggests {}", join(guesses, " in ")))
          .help(formatted("give {} to confirm or to correct that", listed(flags, "and")));
    }
  }

  Text config_;
  bool mayGuess_;
  bool hasGuessed_ = false;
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

/// Adds what the containers suggest and the flags do not give. Returns whether there is any.
bool addSuggestedFacts(Node& flags, const Node& suggested, Findings& findings) {
  bool hasAny = false;
  for (const Node& fact : suggested) {
    if (flags[fact.key()].present()) {
      continue;
    }

    const bool isRelease = fact.key() == "engineVersion";
    const Origin origin = fact.origin.derived();
    findings
        .add("adjusted-default", {origin},
             formatted("this name suggests {} {}", isRelease ? "release" : "the hardware",
                       fact.text()))
        .help(formatted("give {} to confirm or to correct that",
                        isRelease ? "--engine-version" : "--hardware"));
    flags.set(fact.key(), {fact.text(), origin});
    hasAny = true;
  }
  return hasAny;
}

/// The files of one engine.
struct EngineFiles {
  EngineFacts engine;
  Files own;
  std::vector<const Node*> containers;
};

struct EngineResult {
  std::vector<Deployment> deployments;
  /// The files that the others name.
  Files followed;
  Findings findings;
  bool hasGuessed = false;
};

EngineResult readFilesOfEngine(const EngineFiles& files, Node flags, const Workspace& workspace,
                               const EngineReading& how) {
  EngineResult result;
  Findings& findings = result.findings;
  result.hasGuessed =
      how.mayGuess &&
      addSuggestedFacts(flags, forms::factsSuggestedBy(files.containers, *files.engine.runtime),
                        findings);

  // The readers need the model's shape if the flags give it. The weight folder is known only after
  // the files have been read.
  const Text modelConfig(flags.at("/model/config"));
  Deployment known = factsFromFlags(flags, files.engine);
  describeModel(known.model, modelConfig, workspace.reader, findings);

  result.deployments =
      readDeployments(files.own, {.known = known,
                                  .nodes = Count(flags["nodes"]),
                                  .reader = workspace.reader,
                                  .findings = findings,
                                  .followed = &result.followed,
                                  .needsHostDifferences = how.purpose == Purpose::Describe});

  const Text image = forms::imageOf(files.containers);
  ModelDescriber models(modelConfig, how.mayGuess, workspace.reader, findings);
  for (Deployment& deployment : result.deployments) {
    models.describe(deployment.model);
    markUsualValues(deployment, workspace.presets);
    runRules(deployment, workspace.reader, findings);
    deployment.image.fill(image);
  }

  forms::checkContainers(files.containers,
                         result.deployments.empty() ? known : result.deployments.front(), findings);
  result.hasGuessed = result.hasGuessed || models.hasGuessed();
  return result;
}

/// The spec of a rendered folder has told its facts, and they may differ from what names suggest.
bool areRendered(const Files& files, const Reader& reader) {
  const auto isWritten = [](const File& file) {
    return file.source && contains(file.source->text(), kWrittenScriptMark);
  };
  return std::ranges::any_of(files, isWritten) ||
         reader.status(joinPath(parentPath(files.front().path), Manifest::kFileName));
}

EngineResult readWithGuesses(const EngineFiles& files, const Node& flags,
                             const Workspace& workspace, EngineReading how) {
  how.mayGuess = how.mayGuess && !areRendered(files.own, workspace.reader);
  EngineResult result = readFilesOfEngine(files, flags, workspace, how);

  if (result.hasGuessed) {
    how.mayGuess = false;
    result.findings.softenGuesses(readFilesOfEngine(files, flags, workspace, how).findings,
                                  "this is an error if the names suggest the right facts");
  }
  return result;
}

}  // namespace

std::vector<Deployment> readEngineFiles(Files& files, const Node& flags, const Workspace& workspace,
                                        Findings& findings, const EngineReading& how) {
  applyWaivers(flags, findings);
  reportSpecOnlyFlags(flags, findings);

  std::vector<Deployment> found;
  for (const std::string& name : engineNames()) {
    EngineFiles ofEngine{.engine = findEngineFacts(name).value()};
    ofEngine.own = adoptLauncherOfFiles(ofEngine.engine, files);
    if (ofEngine.own.empty()) {
      continue;
    }

    ofEngine.containers = forms::containersOf(ofEngine.own, runtimeOf(*ofEngine.engine.runtime));
    EngineResult result = readWithGuesses(ofEngine, flags, workspace, how);
    findings.adopt(std::move(result.findings));
    std::ranges::move(result.followed, std::back_inserter(files));

    for (Deployment& deployment : result.deployments) {
      if (found.empty() || deployment.launcher().placesRanks) {
        setHomeToFileOf(deployment, findings);
      }
      found.push_back(std::move(deployment));
    }
  }

  noteUnusedContainerFiles(files, found, findings);
  return found;
}

}  // namespace moeconf
