// The weights against what the deployment says of them.
#include "catalog/model_catalog.hpp"
#include "catalog/model_files.hpp"
#include "catalog/model_shape.hpp"
#include "document/path.hpp"
#include "preflight/server_paths.hpp"
#include "preflight/weight_folder.hpp"
#include "rules/advice.hpp"

namespace moeconf::preflight {
namespace {

/// The roles that run on this host, or all if that is not known.
std::vector<const Role*> rolesOn(const Inspection& host) {
  std::vector<const Role*> own;
  std::vector<const Role*> all;
  for (const Role& role : host.deployment.roles) {
    const auto runsHere = [&](const Host& seat) {
      return seat.address.is(host.use.address) && seat.role.is(role.kind);
    };

    all.push_back(&role);
    if (std::ranges::any_of(host.deployment.hosts, runsHere)) {
      own.push_back(&role);
    }
  }
  return own.empty() ? all : own;
}

/// Not known if the folder cannot be checked, or if a finding about it would repeat another.
Text folderOnHost(const Text& path, std::string_view what, Inspection& host) {
  if (!path || !path->starts_with('/')) {
    host.findings.skipped(what, "give an absolute path; any other may be a name on a model hub");
    return {};
  }

  const std::optional<std::string> onHost = pathOnHost(*path, host.use);
  if (!onHost) {
    host.findings.skipped(what, "no folder of this host is mounted there");
    return {};
  }
  return host.isKnownMissing(*onHost) ? Text() : Text(onHost, path.origin);
}

/// "61 layers, not 94".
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

void weightConfig(const Node& config, const std::string& folder, Inspection& host) {
  const Model& model = host.deployment.model;
  const bool isNamed = model.id && model.id.origin.fromUser() && isModelId(*model.id);
  const std::optional<ModelShape> expected = isNamed ? builtInShape(*model.id) : model.shape;
  const std::optional<ModelShape> found = readShape(config).shape;

  if (!isNamed && (model.weights.inWeightFolder || !expected)) {
    host.findings.skipped("that these are the weights of the intended model",
                          "name it with --model or --model-config");
    return;
  }
  if (!found || !expected) {
    host.findings.skipped("that these are the weights of the intended model",
                          "the shape in their config.json is not understood");
    return;
  }

  const Strings differences = differencesOf(*found, *expected);
  if (differences.empty()) {
    return;
  }

  // For a quick trial, people leave out layers on purpose.
  const bool isOnlyShorter = differences.size() == 1 && found->layers < expected->layers;
  host.findings
      .add("weight-config", {atPath(joinPath(folder, kModelConfigName))},
           formatted("these are not the weights of {}: they have {}",
                     isNamed ? *model.id : "the given config", listed(differences, "and")))
      .warningIf(isOnlyShorter)
      .help("correct the weights' path, or name the model that they belong to");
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
  const Text folder = folderOnHost(path, "the weights", host);
  if (!folder) {
    return;
  }

  const bool needsMtpLayer = std::ranges::any_of(roles, &Role::needsMtpLayer);
  const FolderContents contents =
      checkWeightFolder(folder, "the weight folder", needsMtpLayer, host);
  if (!contents.config.isObject()) {
    return;
  }

  weightConfig(contents.config, *folder, host);
  if (host.findings.has("weight-config")) {
    return;
  }

  checkDescription(contents.config, *folder, host);
  if (needsMtpLayer && contents.hasMtpLayer == false) {
    host.findings
        .add("mtp-weights", {atPath(*folder)},
             "MTP is on, but no shard that the servers load has the MTP layer")
        .help(mtpWeightsHelp(host.deployment));
  }
}

}  // namespace

void checkWeights(Inspection& host) {
  const std::vector<const Role*> roles = rolesOn(host);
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
    if (!draft.given() ||
        std::ranges::count(host.use.weightFolders, draft.value, &Text::value) > 0) {
      continue;
    }
    if (const Text folder = folderOnHost(draft, "the draft model", host)) {
      checkWeightFolder(folder, "the draft model's folder", true, host);
    }
  }
}

}  // namespace moeconf::preflight
