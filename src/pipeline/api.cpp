// The functions of include/moeconf/, in terms of the pipeline.
#include <algorithm>
#include <sstream>

#include "document/file_system_reader.hpp"
#include "document/print.hpp"
#include "moeconf/check.hpp"
#include "moeconf/moeconf.hpp"
#include "pipeline/check.hpp"
#include "pipeline/report.hpp"
#include "pipeline/site_presets.hpp"
#include "pipeline/view.hpp"

namespace moeconf {
namespace {

/// Reads through a caller's `ReadFile`, which knows no folders and no modes.
class CallbackReader final : public Reader {
 public:
  explicit CallbackReader(const ReadFile& readFile) : readFile_(readFile) {}

  OpenedFile open(const std::string& path) const override {
    const std::optional<std::string> text = read(path);
    if (!text) {
      return {nullptr, "no such file"};
    }
    return {std::make_unique<std::istringstream>(*text), ""};
  }

  std::optional<FileStatus> status(const std::string& path) const override {
    if (!read(path)) {
      return std::nullopt;
    }
    return FileStatus{};
  }

 private:
  std::optional<std::string> read(const std::string& path) const {
    if (!readFile_) {
      return std::nullopt;
    }
    return readFile_(path);
  }

  const ReadFile& readFile_;
};

/// Fills in `report`. Returns nothing if the spec has errors.
std::optional<Compiled> compileSpec(const Spec& spec, Purpose purpose, Report& report) {
  const CallbackReader reader(spec.readFile);
  const Presets presets;
  Findings findings;

  SpecInput input{decode(spec.path, spec.text, findings)};
  for (const std::string& assignment : spec.settings) {
    input.settings.push_back(parseSetting(assignment));
  }

  std::optional<Compiled> compiled;
  if (input.source) {
    compiled = compile(input, purpose, {reader, presets}, findings);
  }

  report.ok = compiled && !findings.failed();
  report.diagnostics = findings.diagnostics();
  if (!report.ok) {
    return std::nullopt;
  }
  return compiled;
}

/// From a role's entry in the tree that `moeconf resolve` prints.
ResolvedRole resolvedRoleOf(const Node& role) {
  const auto number = [&](std::string_view key) {
    return static_cast<int>(role[key].integer().value_or(0));
  };
  return {.name = role.key(),
          .instances = number("instances"),
          .nodesPerInstance = number("nodesPerInstance"),
          .devicesPerInstance = number("devicesPerInstance"),
          .maxSeqLen = number("maxSeqLen"),
          .dp = number("dp"),
          .cp = number("cp"),
          .tp = number("tp"),
          .sp = number("sp"),
          .pp = number("pp"),
          .moe_ep = number("moe_ep"),
          .moe_tp = number("moe_tp")};
}

/// The settings that the command makes of the same flags, in the same order.
std::vector<Setting> settingsOfOptions(const CheckOptions& options) {
  std::vector<Setting> settings;
  const auto add = [&](const char* flag, const char* key, const std::optional<std::string>& value) {
    if (value) {
      settings.push_back({.flag = flag, .path = key, .value = *value});
    }
  };

  add("--hardware", "hardware", options.hardware);
  if (options.nodes) {
    add("--nodes", "nodes", std::to_string(*options.nodes));
  }
  add("--engine", "engine", options.engine);
  add("--engine-version", "engineVersion", options.engineVersion);
  add("--model", "model.id", options.model);
  add("--model-config", "model.config", options.modelConfig);
  add("--quantization", "model.quantization", options.quantization);
  add("--model-path", "model.path", options.modelPath);

  for (const std::string& assignment : options.settings) {
    settings.push_back(parseSetting(assignment));
  }
  if (!options.ignore.empty()) {
    settings.push_back({.flag = "--ignore",
                        .path = "ignore",
                        .value = join(options.ignore, ","),
                        .appends = true});
  }
  return settings;
}

}  // namespace

Resolved resolve(const Spec& spec) {
  Resolved result;
  const std::optional<Compiled> compiled = compileSpec(spec, Purpose::Describe, result);
  if (!compiled) {
    return result;
  }

  const Node tree = deploymentTree(compiled->stated);
  result.json = toJson(tree);
  for (const Role& role : compiled->stated.roles) {
    result.roles.push_back(resolvedRoleOf(tree[role.name()]));
  }
  return result;
}

Rendered render(const Spec& spec) {
  Rendered result;
  const std::optional<Compiled> compiled = compileSpec(spec, Purpose::Deploy, result);
  if (!compiled) {
    return result;
  }

  for (const File& file : compiled->files) {
    if (!file.isEmbedded) {
      result.files.push_back(
          {.path = file.path, .text = textOf(file), .mode = modeOf(file.format)});
    }
  }
  return result;
}

Report check(const std::vector<std::string>& paths, const ReadFile& readFile) {
  const CallbackReader reader(readFile);
  const Presets presets;

  Report result;
  result.diagnostics = check(Request{paths}, Workspace{reader, presets}).diagnostics;
  result.ok = summarise(result.diagnostics).errors == 0;
  return result;
}

Checked checkPaths(const CheckOptions& options, const FileSystem& fileSystem) {
  const FileSystemReader reader(fileSystem);
  Checked result;

  Presets presets;
  Findings presetFindings;
  for (const std::string& path : options.presets) {
    addSitePresets(presets, path, reader, presetFindings);
  }
  if (presetFindings.failed()) {
    result.diagnostics = presetFindings.diagnostics();
    return result;
  }

  const Request request{.paths = options.paths,
                        .overlays = options.overlays,
                        .settings = settingsOfOptions(options),
                        .variables = {options.variables.begin(), options.variables.end()}};
  CheckReport report = check(request, Workspace{reader, presets}, presetFindings);
  result.fileCount = report.account.checked.size();
  result.checked = checkedPaths(report.account);
  std::ranges::transform(report.account.passedOver, std::back_inserter(result.passedOver),
                         published);
  result.diagnostics = std::move(report.diagnostics);

  const Summary summary = summarise(result.diagnostics);
  const bool failsOnWarnings = options.strict && summary.warnings > 0;
  result.ok = summary.errors == 0 && !failsOnWarnings;
  return result;
}

}  // namespace moeconf
