#include "resolve/preset_files.hpp"

#include "catalog/catalog.hpp"
#include "catalog/engine_catalog.hpp"
#include "catalog/hardware_catalog.hpp"
#include "catalog/load_once.hpp"
#include "catalog/model_catalog.hpp"
#include "document/yaml.hpp"
#include "spec/normalise.hpp"

namespace moeconf {
namespace {

/// One entry under `presets`, with the file that holds it.
struct PresetEntry {
  const Node& own;
  const Node& file;

  /// The top of the file gives what the entry leaves out.
  const Node& ownOrShared(std::string_view key) const {
    return own[key].present() ? own[key] : file[key];
  }
};

/// Reads `[instances, nodes]`.
std::optional<RoleSize> readRoleSize(const Node& pair) {
  const auto instances = pair.item(0).integer();
  const auto nodes = pair.item(1).integer();
  if (!instances || !nodes) {
    return std::nullopt;
  }
  return RoleSize{*instances, *nodes};
}

std::optional<Split> readPresetLayout(const Node& layout) {
  const auto prefill = readRoleSize(layout["prefill"]);
  const auto decode = readRoleSize(layout["decode"]);
  if (!prefill || !decode) {
    return std::nullopt;
  }
  return Split{*prefill, *decode};
}

std::optional<Int> readPresetLength(const PresetEntry& entry, const Preset& preset) {
  if (const Node& length = entry.own["length"]; length.present()) {
    return length.integer();
  }
  if (const RolePreset* prefill = preset.findRole(RoleKind::Prefill)) {
    return prefill->valuesFor(std::nullopt).maxSeqLen.value;
  }
  return std::nullopt;
}

Preset readPreset(const PresetEntry& entry) {
  const auto named = findEngineFacts(entry.ownOrShared("engine").text());
  const EngineFacts engine = named ? *named : defaultEngine();
  const Fact<Quantization> quantization(entry.ownOrShared("quantization"));

  Preset preset{.runtime = engine.runtime->name,
                .hardware = entry.ownOrShared("hardware").text(),
                .bucket = entry.own["bucket"].text(),
                .quantization = quantization.valueOr(Quantization::W8A8),
                .source = entry.ownOrShared("source").text(),
                .origin = entry.own.origin};

  for (const Node& model : entry.ownOrShared("models")) {
    preset.models.push_back(lower(model.text()));
  }
  for (const Node& layout : entry.ownOrShared("layouts")) {
    if (const auto split = readPresetLayout(layout)) {
      preset.layouts.push_back(*split);
    }
  }

  // A preset has prefill and decode, or mixed alone.
  preset.roles.reserve(entry.own[nameOf(RoleKind::Mixed)].isObject() ? 1 : 2);
  for (const RoleKind kind : kRoleKinds) {
    if (const Node& section = entry.own[nameOf(kind)]; section.isObject()) {
      preset.roles.emplace_back(kind, section);
    }
  }

  preset.length = readPresetLength(entry, preset);
  if (preset.bucket.empty() && preset.isMixed()) {
    preset.bucket = nameOf(RoleKind::Mixed);
  }
  return preset;
}

/// The built-in files are not checked here. The tests read them as a site's files.
std::vector<Preset> loadBuiltInPresets(const std::string& path) {
  if (!isBuiltIn(path)) {
    return {};
  }

  const Node& file = builtIn(path);
  std::vector<Preset> presets;
  presets.reserve(file["presets"].size());
  for (const Node& entry : file["presets"]) {
    Preset& preset = presets.emplace_back(readPreset({entry, file}));
    preset.origin = Origin::named("preset " + preset.name(), Standing::Preset);
    for (RolePreset& role : preset.roles) {
      role.stamp(preset.origin);
    }
  }
  return presets;
}

// A site's presets.

/// The normalised file. Nothing after an error.
std::optional<Node> parsePresetFile(const std::string& path, const Reader& reader,
                                    Findings& findings) {
  const std::size_t earlierErrors = findings.fatalCount();
  const SourcePtr source = readSource(reader, path, {}, findings);
  if (!source) {
    return std::nullopt;
  }
  const Node root = parseDocument(source, findings);
  if (!root.present() || !checkFormatVersion(root, kPresetFileVersion, findings)) {
    return std::nullopt;
  }

  Node file;
  if (root.isObject()) {
    file = normalise(root, presetFileFields(), "", findings, FileKind::Presets);
  }
  if (findings.fatalCount() > earlierErrors) {
    return std::nullopt;
  }
  if (file["presets"].size() == 0) {
    findings.add("missing-value", {root}, "a preset file needs a list under presets");
    return std::nullopt;
  }

  // Where a spec's value conflicts with a preset's, the finding should point at the spec.
  file.visit([](Node& node) { node.origin.standing = Standing::Usual; });
  return file;
}

/// A site's preset takes the models and layouts that it leaves out from the first built-in one.
void fillSiteDefaults(Preset& preset) {
  if (preset.source.empty()) {
    preset.source = preset.origin.source->name();
  }

  const std::vector<Preset>& builtIns = builtInPresets(preset.runtime, preset.hardware);
  if (builtIns.empty()) {
    if (preset.models.empty()) {
      preset.models.emplace_back(kOtherModelId);
    }
    return;
  }

  if (preset.models.empty()) {
    preset.models = builtIns.front().models;
  }
  if (preset.layouts.empty() && !preset.isMixed()) {
    preset.layouts = builtIns.front().layouts;
  }
}

void addMissingRoleParts(const Preset& preset, Strings& missing) {
  const std::size_t wantedRoles = preset.isMixed() ? 1 : 2;
  if (preset.roles.size() != wantedRoles) {
    missing.emplace_back("prefill and decode, or mixed alone");
  }

  for (const RolePreset& role : preset.roles) {
    const Role values = role.valuesFor(std::nullopt);
    if (!values.dp.given()) {
      missing.push_back(formatted("{}.dp", values.name()));
    }
    if (!values.tp.given()) {
      missing.push_back(formatted("{}.tp", values.name()));
    }
  }
}

/// What a site's preset must have and lacks, in the words of a message.
Strings missingParts(const Preset& preset, const PresetEntry& entry) {
  Strings missing;
  if (preset.bucket.empty() || preset.bucket == kNoPresetName) {
    missing.emplace_back("bucket");
  }
  if (!preset.length && !preset.isMixed()) {
    missing.emplace_back("length");
  }
  addMissingRoleParts(preset, missing);

  for (const Node& layout : entry.ownOrShared("layouts")) {
    if (!readPresetLayout(layout)) {
      missing.emplace_back("[instances, nodes] for both roles of each layout");
    }
  }
  for (const std::string& id : preset.models) {
    if (!isModelId(id)) {
      missing.push_back(formatted("a built-in model or other in place of {}", inQuotes(id)));
    }
  }
  return missing;
}

void reportIncomplete(const PresetEntry& entry, const Strings& missing, Findings& findings) {
  findings.add("missing-value", {entry.own}, "this preset needs " + listed(missing, "and"));
}

/// Nothing after an error.
std::optional<Preset> readSitePreset(const PresetEntry& entry, Findings& findings) {
  Preset preset = readPreset(entry);
  const Hardware* hardware = findHardware(preset.hardware);
  if (hardware == nullptr) {
    reportIncomplete(entry, {"hardware"}, findings);
    return std::nullopt;
  }
  preset.hardware = hardware->family;
  fillSiteDefaults(preset);

  if (const Strings missing = missingParts(preset, entry); !missing.empty()) {
    reportIncomplete(entry, missing, findings);
    return std::nullopt;
  }
  return preset;
}

}  // namespace

const std::vector<Preset>& builtInPresets(std::string_view runtime, std::string_view family) {
  static LoadOnce<std::vector<Preset>> files;
  const std::string path = formatted("presets/{}-{}.json", runtime, family);
  return files.get(path, [&] { return loadBuiltInPresets(path); });
}

std::vector<Preset> readSitePresets(const std::string& path, const Reader& reader,
                                    Findings& findings) {
  const std::optional<Node> file = parsePresetFile(path, reader, findings);
  if (!file) {
    return {};
  }

  std::vector<Preset> presets;
  for (const Node& entry : (*file)["presets"]) {
    std::optional<Preset> preset = readSitePreset({entry, *file}, findings);
    if (!preset) {
      continue;
    }

    const auto isReplaced = [&](const Preset& earlier) { return preset->replaces(earlier); };
    if (std::ranges::any_of(presets, isReplaced)) {
      findings.add("duplicate-key", {entry}, formatted("preset {} is given twice", preset->name()));
      continue;
    }
    presets.push_back(std::move(*preset));
  }
  return presets;
}

}  // namespace moeconf
