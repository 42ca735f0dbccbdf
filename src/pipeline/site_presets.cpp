#include "pipeline/site_presets.hpp"

#include <sstream>

#include "catalog/hardware_catalog.hpp"
#include "pipeline/compile.hpp"

namespace moeconf {
namespace {

/// The role whose values depend on the size of an instance.
RoleKind sizedRoleOf(const Preset& preset) {
  return preset.isMixed() ? RoleKind::Mixed : RoleKind::Decode;
}

/// The numbers of nodes in an instance that the preset has values for.
std::vector<Int> instanceSizesOf(const Preset& preset) {
  const RoleKind kind = sizedRoleOf(preset);
  const Count ownDevices = preset.role(kind).valuesFor(std::nullopt).devicesPerNode;
  const Int devicesPerNode = ownDevices.valueOr(findHardware(preset.hardware)->devicesPerNode);
  return preset.sizesOf(kind, devicesPerNode);
}

/// The smallest spec that uses the preset. Findings about it point at the preset.
Node specUsing(const Preset& preset, Int nodesPerInstance) {
  // For a preset that has no length of its own. It is short, so that the length causes no error.
  constexpr Int kShortLength = 4096;

  return Node::object({{"engine", preset.runtime},
                       {"hardware", preset.hardware},
                       {"preset", preset.bucket},
                       {"maxSeqLen", preset.length.value_or(kShortLength)},
                       {"model", Node::object({{"id", preset.models.front()}})},
                       {nameOf(sizedRoleOf(preset)),
                        Node::object({{"nodesPerInstance", nodesPerInstance}})}})
      .stamped(preset.origin.derived());
}

/// What the rules find in each of a file's presets, in each of its sizes.
std::vector<Findings> trialsOf(const std::vector<Preset>& added, const Workspace& workspace) {
  std::vector<Findings> trials;
  for (const Preset& preset : added) {
    for (const Int nodes : instanceSizesOf(preset)) {
      compile(specUsing(preset, nodes), Purpose::Describe, workspace, trials.emplace_back());
    }
  }
  return trials;
}

/// Gives a file that has been read, because standard input can be read only once.
class OneFileReader final : public Reader {
 public:
  explicit OneFileReader(const Source& source) : source_(source) {}

  OpenedFile open(const std::string& path) const override {
    if (path != source_.name()) {
      return {.failure = "no such file"};
    }
    return {.stream = std::make_unique<std::istringstream>(source_.text())};
  }

  std::optional<FileStatus> status(const std::string& /*path*/) const override {
    return std::nullopt;
  }

 private:
  const Source& source_;
};

}  // namespace

void addSitePresets(Presets& presets, const std::string& path, const Reader& reader,
                    Findings& findings) {
  for (Findings& trial : trialsOf(presets.addFile(path, reader, findings), {reader, presets})) {
    // A rule's warnings show when a spec uses the preset, so that the spec can waive them.
    if (trial.failed()) {
      findings.adopt(std::move(trial));
    }
  }
}

void checkPresetFile(const SourcePtr& source, Findings& findings) {
  const OneFileReader reader(*source);
  Presets presets;
  const std::vector<Preset> added = presets.addFile(source->name(), reader, findings);

  findings.setHome(Origin::in(source, 0));
  for (Findings& trial : trialsOf(added, {reader, presets})) {
    findings.adopt(std::move(trial));
  }
}

}  // namespace moeconf
