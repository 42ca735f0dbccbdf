#include "pipeline/import_same_files.hpp"

#include <map>

#include "document/path.hpp"
#include "pipeline/engine.hpp"
#include "pipeline/patch.hpp"
#include "resolve/resolve.hpp"
#include "spec/fields.hpp"
#include "spec/normalise.hpp"

namespace moeconf {
namespace {

/// Empty after an error.
Files filesOfDraft(const Node& draft, const Workspace& workspace) {
  Findings findings;
  const Node spec = normalise(draft, specFields(), "", findings);
  std::optional<Deployment> deployment =
      resolveSpec(spec, workspace.presets, workspace.reader, findings);
  if (!deployment) {
    return {};
  }

  completeDeployment(*deployment, findings);
  const LaunchPlan plan = runtimeOf(*deployment).plan(*deployment, findings);
  Files files = writeFiles(*deployment, plan, spec["patch"], findings);
  reportUnknownFiles(spec["patch"], files, findings);
  if (findings.fatalCount() > 0) {
    return {};
  }
  return files;
}

bool hasSameText(const File& original, const File& rendered) {
  const std::string text = textOf(rendered);
  const std::string read = textOf(original);
  return original.format == FileFormat::Script ? withoutHeader(text) == withoutHeader(read)
                                               : text == read;
}

}  // namespace

bool rendersSameFiles(const Node& spec, const Subject& subject, const Workspace& workspace) {
  std::map<std::string, const File*> originals;
  for (const File& file : subject.files) {
    originals.emplace(renderedPathOf(file.path), &file);
  }
  if (!subject.passedOver.empty() || originals.size() != subject.files.size()) {
    return false;
  }

  const Files rendered = filesOfDraft(spec, workspace);
  const auto isAmongOriginals = [&](const File& file) {
    const auto found = originals.find(file.path);
    return found != originals.end() && hasSameText(*found->second, file);
  };
  return rendered.size() == originals.size() && std::ranges::all_of(rendered, isAmongOriginals);
}

std::string_view withoutHeader(std::string_view script) {
  while (script.starts_with('#') && contains(script, "\n")) {
    script.remove_prefix(script.find('\n') + 1);
  }
  return script;
}

std::string renderedPathOf(const std::string& path) {
  const std::string folder = parentPath(path);
  if (!isHostFolder(folder)) {
    return baseName(path);
  }
  return hostFile({.name = baseName(folder)}, baseName(path));
}

}  // namespace moeconf
