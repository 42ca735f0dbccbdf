// The rules on the names and folders of the model and its LoRA adapters. From
// model_deploy_config.cpp, utils/safe_path.cpp and atb_llm's base router.
#include "catalog/model_files.hpp"
#include "document/json_stream.hpp"
#include "document/path.hpp"
#include "rules/rules.hpp"
#include "runtimes/mindie/options.hpp"
#include "runtimes/mindie/rules.hpp"
#include "runtimes/mindie/server_config.hpp"
#include "runtimes/mindie/storage_rules.hpp"

namespace moeconf::mindie {
namespace {

// Names and paths.

void modelName(const Text& name, std::string_view what, Findings& findings) {
  constexpr std::size_t kLongest = 256;

  if (!name) {
    return;
  }
  const bool hasValidText = madeOf(*name, "_.-") && name->size() <= kLongest;
  if (hasValidText && isAlphanumeric(name->front()) && isAlphanumeric(name->back())) {
    return;
  }

  findings.add("model-name", {name}, formatted("{} is no valid {}", inQuotes(*name), what))
      .help(formatted(
          "use up to {} letters, digits, '_', '.' and '-', with a letter or digit at both ends",
          kLongest));
}

/// The engine tests the path after it has resolved `~`, `.` and `..`.
bool isAcceptedPath(std::string_view path) {
  path.remove_prefix(path.starts_with("~/") ? 1 : 0);
  const auto isAccepted = [](std::string_view part) {
    return part == ".." || (madeOf(part, "_.-") && !contains(part, ".."));
  };
  return !path.empty() && std::ranges::all_of(split(path, "/"), isAccepted);
}

void modelNameOfPath(const Text& path, bool inDoubt, Findings& findings) {
  if (!path || isAcceptedPath(*path)) {
    return;
  }

  findings
      .add("model-name", {path}, formatted("MindIE refuses the weight path {}", inQuotes(*path)))
      .warningIf(inDoubt && !path->empty())
      .help(
          "name a folder whose path has only letters, digits, '_', '.', '/' and '-', and no '..'");
}

/// Returns whether some model has this name, or may have it.
bool mayBeServed(const std::string& name, const Role& role, const Node& config) {
  const auto mayHaveName = [&](const Node& model) {
    return model[kModelName].isUnknown() || model[kModelName].text() == name;
  };
  return !role.options.present() || mayHaveName(role.options) ||
         std::ranges::any_of(config.at(kModelConfigs), mayHaveName);
}

void checkAdapter(const Node& adapter, const Role& role, const Node& config, bool inDoubt,
                  Findings& findings) {
  modelName(Text(adapter["name"]), "name for a LoRA adapter", findings);
  modelNameOfPath(Text(adapter["path"]), inDoubt, findings);

  const Text base(adapter["baseModelName"]);
  if (base && !mayBeServed(*base, role, config)) {
    findings
        .add("model-name", {base, role.options[kModelName]},
             formatted("the adapter's baseModelName {} is not the modelName", inQuotes(*base)))
        .warningIf(inDoubt)
        .help(formatted("set it to {}", shown(role.options[kModelName])));
  }
}

// The weight folder.

void modelNameOfFolder(const Text& folder, Findings& findings) {
  // It is in doubt, because this host may only have the mount point.
  findings
      .add("model-name", {folder},
           formatted("on this host, the weight folder {} has no config.json", inQuotes(*folder)))
      .warningIf(true);
}

void fileModeOfWeights(const Text& folder, const std::string& configPath, Findings& findings) {
  findings
      .add("file-mode", {folder.origin.derived()},
           formatted("MindIE refuses a weight folder with a mode looser than {:o}, or its "
                     "config.json with one looser than {:o}",
                     kLoosestFolderMode, kLoosestConfigMode))
      .help(formatted("chmod {:o} {}; chmod {:o} {}", kLoosestFolderMode, *folder,
                      kLoosestConfigMode, configPath));
}

/// Does nothing unless the weights are on this host.
void checkWeightFolder(const Text& path, const Reader& reader, Findings& findings) {
  if (!path || !path->starts_with('/')) {
    return;
  }
  const std::optional<FileStatus> folder = reader.status(*path);
  if (!folder || !folder->isFolder || reader.obstacle(*path)) {
    return;
  }

  const std::string configPath = joinPath(*path, kModelConfigName);
  const std::optional<FileStatus> config = reader.status(configPath);
  const bool folderIsTooOpen = (folder->mode.value_or(0) & ~kLoosestFolderMode) != 0;
  if (!config) {
    modelNameOfFolder(path, findings);
  } else if (folderIsTooOpen || hasLooseMode(*config)) {
    fileModeOfWeights(path, configPath, findings);
  }
}

// Quantized weights.

/// Nothing if the file is not readable JSON. A quantization description is too large for a tree.
std::optional<bool> hasTopKey(const std::string& path, std::string_view key, const Reader& reader) {
  bool isFound = false;
  const auto look = [&](const JsonPath& keys, const std::string& /*value*/) {
    isFound = isFound || (keys.size() == 1 && keys.front() == key);
  };

  const auto stream = reader.open(path).stream;
  const bool wasRead = stream && !streamJson(*stream, look).has_value();
  return wasRead ? std::optional(isFound) : std::nullopt;
}

/// The atb backend takes weights for unquantized unless config.json has `quantize`, or a
/// description of the usual name has `model_quant_type`.
void missingKeyOfQuantize(const Model& model, const Role& role, const Reader& reader,
                          Findings& findings) {
  const Fact<Quantization>& inFiles = model.weights.quantization;
  if (!inFiles || !inFiles.origin.source || usesTorch(role)) {
    return;
  }

  const std::string& description = inFiles.origin.source->name();
  const std::string config = joinPath(parentPath(description), kModelConfigName);
  if (hasTopKey(config, "quantize", reader) != false) {
    return;
  }
  const bool hasUsualName = baseName(description) == "quant_model_description.json";
  if (hasUsualName && hasTopKey(description, "model_quant_type", reader) != false) {
    return;
  }

  findings
      .add("missing-key", {model.weights.config.derived()},
           formatted("the weights are {}, but {} lacks quantize, so MindIE loads them as "
                     "unquantized",
                     nameOf(*inFiles), config))
      .warningIf(!model.weights.inWeightFolder)
      .help(R"(add the weights' type to that file, as in "quantize": "w8a8")");
}

}  // namespace

void checkWeights(const Deployment& deployment, const Role& role, const Reader& reader,
                  Findings& findings) {
  const Node& config = configOf(deployment, role);
  const bool isOlder = isForOlderRelease(deployment, config);
  modelName(Text(role.options[kModelName]), kModelName, findings);

  // In a spec, a path that looks like an example may still be the real one.
  const bool isFromSpec = deployment.name.given();
  const Text weights(role.options[kWeightPath]);
  if (!reportPlaceholder(weights, "the weight path", isFromSpec, findings)) {
    modelNameOfPath(weights, isOlder, findings);
    checkWeightFolder(weights, reader, findings);
  }
  missingKeyOfQuantize(deployment.model, role, reader, findings);

  for (const Node& adapter : config.at("/BackendConfig/ModelDeployConfig/LoraModules")) {
    checkAdapter(adapter, role, config, isOlder, findings);
  }
}

}  // namespace moeconf::mindie
