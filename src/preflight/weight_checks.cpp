// The weights against what the deployment says of them.
#include "catalog/model_catalog.hpp"
#include "catalog/model_files.hpp"
#include "catalog/model_shape.hpp"
#include "document/path.hpp"
#include "preflight/weight_folder.hpp"
#include "rules/advice.hpp"

namespace moeconf::preflight {
namespace {

/// "61 layers in place of 94".
Strings differencesOf(const ModelShape& found, const ModelShape& expected) {
  constexpr std::array kSizes{
      std::pair("layers", &ModelShape::layers), std::pair("hidden channels", &ModelShape::hidden),
      std::pair("heads", &ModelShape::heads), std::pair("experts", &ModelShape::experts)};

  Strings differences;
  for (const auto& [name, size] : kSizes) {
    if (found.*size != expected.*size) {
      differences.push_back(formatted("{} {} in place of {}", found.*size, name, expected.*size));
    }
  }
  if (found.attention != expected.attention) {
    differences.emplace_back("another kind of attention");
  }
  return differences;
}

/// Returns false after an error.
bool weightConfig(const Node& config, const std::string& folder, Inspection& host) {
  const Model& model = host.deployment.model;
  const bool isNamed = model.id && model.id.origin.fromUser() && isModelId(*model.id);
  const std::optional<ModelShape> expected = isNamed ? builtInShape(*model.id) : model.shape;
  const std::optional<ModelShape> found = readShape(config).shape;

  if (!isNamed && (model.weights.inWeightFolder || !expected)) {
    host.findings.skipped("that these are the weights of the intended model",
                          "name it with --model or --model-config");
    return true;
  }
  if (!found || !expected) {
    host.findings.skipped("that these are the weights of the intended model",
                          "the shape in their config.json is not understood");
    return true;
  }

  Strings differences = differencesOf(*found, *expected);

  // People leave out layers for a quick trial, and the vision tower to save memory.
  const bool mayBeMeant =
      differences.empty() || (differences.size() == 1 && found->layers < expected->layers);
  if (found->vision.has_value() != expected->vision.has_value()) {
    differences.emplace_back(found->vision ? "a vision tower" : "no vision tower");
  }
  if (differences.empty()) {
    return true;
  }

  host.findings
      .add("weight-config", {atPath(joinPath(folder, kModelConfigName))},
           formatted("these are not the weights of {}: they have {}",
                     isNamed ? *model.id : "the given config", listed(differences, "and")))
      .warningIf(mayBeMeant)
      .help("correct the weights' path, or name the model that they belong to");
  return mayBeMeant || host.findings.waives("weight-config");
}

/// `check` has compared a description that it could read.
void checkDescription(const Node& config, const std::string& folder, Inspection& host) {
  const Model& model = host.deployment.model;
  if (const auto& damaged = model.weights.damagedDescription) {
    host.findings
        .add("weight-files", {atPath(joinPath(folder, baseName(*damaged)))},
             "the quantization description is not valid JSON")
        .help("copy it again");
    return;
  }

  const bool isConverted = model.quantization.is(Quantization::W8A8) ||
                           model.quantization.is(Quantization::W4A8) || model.hasInt8Cache();
  if (isConverted && model.weights.lacksDescription && !config["quantization_config"].present()) {
    host.findings
        .add("quantization-mismatch", {model.quantization},
             formatted("the quantization is given as {}, but {} has no quantization description",
                       nameOf(*model.quantization), folder))
        .warningIf(true)
        .help("copy quant_model_description.json there, or give the weights' true type");
  }
}

void checkModelFolder(const Text& path, const std::vector<const Role*>& roles, Inspection& host) {
  const bool needsMtpLayer = std::ranges::any_of(roles, &Role::needsMtpLayer);
  const FolderContents contents = checkWeightFolder(path, "the weight folder", needsMtpLayer, host);
  if (!contents.config.isObject() || !weightConfig(contents.config, contents.path, host)) {
    return;
  }

  checkDescription(contents.config, contents.path, host);
  if (needsMtpLayer && contents.hasMtpLayer == false) {
    host.findings
        .add("mtp-weights", {atPath(contents.path)},
             "MTP is on, but no shard that the servers load has the MTP layer")
        .help(mtpWeightsHelp(host.deployment));
  }
}

}  // namespace

void checkWeights(Inspection& host) {
  const std::vector<const Role*> roles = host.roles();
  for (const Role* role : roles) {
    if (const auto& option = role->paths.otherLoading) {
      host.findings.skipped("the weights", formatted("{} changes how they are loaded", *option));
      return;
    }
  }

  if (host.use.weightFolders.empty()) {
    host.findings.skipped("the weights", "give their folder with --model-path");
  }
  for (const Text& path : host.use.weightFolders) {
    checkModelFolder(path, roles, host);
  }

  for (const Role* role : roles) {
    const Text& draft = role->paths.draftWeights;
    if (draft.given() &&
        std::ranges::count(host.use.weightFolders, draft.value, &Text::value) == 0) {
      checkWeightFolder(draft, "the draft model's folder", true, host);
    }
  }
}

}  // namespace moeconf::preflight
