#include "resolve/presets.hpp"

#include <map>
#include <mutex>
#include <span>
#include <stdexcept>

#include "catalog/catalog.hpp"
#include "catalog/engine_catalog.hpp"
#include "catalog/hardware_catalog.hpp"
#include "document/yaml.hpp"
#include "spec/normalise.hpp"

namespace moeconf {
namespace {

RoleSize sizeFrom(const Node& pair) {
  return {pair.item(0).integer().value_or(0), pair.item(1).integer().value_or(0)};
}

/// `file` holds what all its presets share.
Preset presetFrom(const Node& entry, const Node& file) {
  const auto field = [&](std::string_view key) -> const Node& {
    return entry[key].present() ? entry[key] : file[key];
  };
  Preset preset;
  preset.origin = entry.origin;
  preset.runtime = findEngineFacts(field("engine").text()).value_or(defaultEngine()).runtime->name;
  preset.hardware = field("hardware").text();
  for (const RoleKind role : kRoleKinds) {
    if (entry[nameOf(role)].isObject()) {
      preset.roles.emplace_back(role, entry[nameOf(role)]);
    }
  }
  preset.bucket = Text(entry["bucket"]).valueOr(preset.isMixed() ? "mixed" : "");
  if (entry["length"].present()) {
    preset.length = entry["length"].integer();
  } else if (const RolePreset* prefill = preset.findRole(RoleKind::Prefill)) {
    preset.length = prefill->valuesFor(std::nullopt).maxSeqLen.value;
  }
  for (const Node& model : field("models")) {
    preset.models.push_back(lower(model.text()));
  }
  preset.quantization = Fact<Quantization>(field("quantization")).valueOr(Quantization::W8A8);
  preset.source = field("source").text();
  for (const Node& layout : field("layouts")) {
    preset.layouts.push_back({sizeFrom(layout["prefill"]), sizeFrom(layout["decode"])});
  }
  return preset;
}

bool replaces(const Preset& own, const Preset& other) {
  return own.runtime == other.runtime && own.hardware == other.hardware &&
         lower(own.bucket) == lower(other.bucket) &&
         std::ranges::all_of(other.models,
                             [&](const std::string& id) { return holds(own.models, id); });
}

/// Fills in what a site's preset may leave out, and tells what it may not.
Strings completeSitePreset(Preset& preset) {
  Strings missing;
  const auto hardware = findHardware(preset.hardware);
  if (!hardware) {
    return {"hardware"};
  }
  preset.hardware = hardware->family;
  const std::vector<Preset>& builtIns = builtInPresets(preset.runtime, preset.hardware);
  const Preset vendor = builtIns.empty() ? Preset{.models = {"other"}} : builtIns.front();
  if (preset.models.empty()) {
    preset.models = vendor.models;
  }
  if (preset.layouts.empty() && !preset.isMixed()) {
    preset.layouts = vendor.layouts;
  }
  if (preset.source.empty()) {
    preset.source = preset.origin.source->name();
  }
  if (preset.bucket.empty() || preset.bucket == "none") {
    missing.emplace_back("bucket");
  }
  if (!preset.length && !preset.isMixed()) {
    missing.emplace_back("length");
  }
  if (preset.roles.size() != (preset.isMixed() ? 1 : 2)) {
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
  for (const Split& layout : preset.layouts) {
    if (layout.prefill.total() == 0 || layout.decode.total() == 0) {
      missing.emplace_back("[instances, nodes] for both roles of each layout");
    }
  }
  for (const std::string& id : preset.models) {
    if (id != "other" && !builtInShape(id)) {
      missing.push_back(formatted("a built-in model or other in place of {}", inQuotes(id)));
    }
  }
  return missing;
}

}  // namespace

const RolePreset* Preset::findRole(RoleKind kind) const {
  const auto found = std::ranges::find(roles, kind, &RolePreset::kind);
  return found == roles.end() ? nullptr : &*found;
}

const RolePreset& Preset::role(RoleKind kind) const {
  const RolePreset* found = findRole(kind);
  if (found == nullptr) {
    throw std::logic_error(formatted("preset {} has no {} role", name(), nameOf(kind)));
  }
  return *found;
}

const std::vector<Preset>& builtInPresets(std::string_view runtime, const std::string& hardware) {
  static std::mutex mutex;
  static std::map<std::string, std::vector<Preset>> loaded;
  const std::lock_guard lock(mutex);
  const auto [entry, isNew] =
      loaded.try_emplace(formatted("presets/{}-{}.json", runtime, hardware));
  if (!isNew || !isBuiltIn(entry->first)) {
    return entry->second;
  }
  const Node& file = builtIn(entry->first);
  for (const Node& each : file["presets"]) {
    Preset& preset = entry->second.emplace_back(presetFrom(each, file));
    preset.origin = Origin::named("preset " + preset.name(), Standing::Preset);
    for (RolePreset& role : preset.roles) {
      role.stamp(preset.origin);
    }
  }
  return entry->second;
}

std::vector<Preset> Presets::addFile(const std::string& path, const Reader& reader,
                                     Findings& findings) {
  const std::size_t earlierErrors = findings.fatalCount();
  const SourcePtr source = readSource(reader, path, {}, findings);
  const Node root = source ? parseDocument(source, findings) : Node();
  if (!root.present() || !checkFormatVersion(root, findings)) {
    return {};
  }
  Node file = root.isObject() ? normalise(root, presetFileFields(), "", findings, FileKind::Presets)
                              : Node();
  if (findings.fatalCount() > earlierErrors) {
    return {};
  }
  if (file["presets"].size() == 0) {
    findings.add("missing-value", {root}, "a preset file needs a list under presets");
  }
  // A spec's own value should take the blame where it conflicts with a preset's.
  file.visit([](Node& node) { node.origin.standing = Standing::Usual; });

  std::vector<Preset> added;
  for (const Node& entry : file["presets"]) {
    Preset preset = presetFrom(entry, file);
    if (const Strings missing = completeSitePreset(preset); !missing.empty()) {
      findings.add("missing-value", {entry}, "this preset needs " + listed(missing, "and"));
    } else if (std::ranges::any_of(added,
                                   [&](const Preset& other) { return replaces(preset, other); })) {
      findings.add("duplicate-key", {entry}, formatted("preset {} is given twice", preset.name()));
    } else {
      added.push_back(std::move(preset));
    }
  }
  site_.insert(site_.begin(), added.begin(), added.end());
  return added;
}

std::vector<const Preset*> Presets::forTarget(std::string_view runtime,
                                              const std::string& hardware) const {
  std::vector<const Preset*> found;
  const auto add = [&](const Preset& preset, std::size_t rivals) {
    const auto hides = [&](const Preset& own) { return replaces(own, preset); };
    if (preset.runtime == runtime && preset.hardware == hardware &&
        std::ranges::none_of(std::span(site_).first(rivals), hides)) {
      found.push_back(&preset);
    }
  };
  for (std::size_t i = 0; i < site_.size(); ++i) {
    add(site_[i], i);
  }
  for (const Preset& preset : builtInPresets(runtime, hardware)) {
    add(preset, site_.size());
  }
  return found;
}

std::vector<const Preset*> Presets::all() const {
  std::vector<const Preset*> found;
  for (const std::string& runtime : runtimeNames()) {
    for (const Hardware* family : hardwareFamilies()) {
      std::ranges::copy(forTarget(runtime, family->name), std::back_inserter(found));
    }
  }
  return found;
}

}  // namespace moeconf
