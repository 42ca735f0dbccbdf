#include "pipeline/import_patch.hpp"

#include "document/path.hpp"
#include "pipeline/engine.hpp"

namespace moeconf {
namespace {

/// The rendered file of which each host gets a copy with its own address.
constexpr std::string_view kSharedConfigPath = "config.json";

/// A key in common shows that a JSON file is of the same kind. Unrelated files may have a version.
bool hasKeyInCommon(const File& rendered, const File& original) {
  const auto isInOriginal = [&](const Node& member) {
    return original.tree[member.key()].present() && lower(member.key()) != "version";
  };
  return original.format == FileFormat::Json && std::ranges::any_of(rendered.tree, isInOriginal);
}

/// The user's file of the same kind, or null. A file of the same name is preferred, and then one
/// that does not belong to a single host.
const File* findSharedOriginal(const File& rendered, const Files& originals) {
  const auto preference = [&](const File& file) {
    const bool sameName = baseName(file.path) == rendered.path;
    const bool isShared = !isHostFolder(parentPath(file.path));
    return std::pair(sameName, isShared);
  };

  const File* best = nullptr;
  for (const File& file : originals) {
    if (!hasKeyInCommon(rendered, file)) {
      continue;
    }
    if (best == nullptr || preference(file) > preference(*best)) {
      best = &file;
    }
  }
  return best;
}

/// The user's file at the same path in a host's folder, or null.
const File* findHostOriginal(const File& rendered, const Files& originals) {
  const std::string ending = "/" + rendered.path;
  const auto found = std::ranges::find_if(
      originals, [&](const File& file) { return ("/" + file.path).ends_with(ending); });
  return found == originals.end() ? nullptr : &*found;
}

const File* findOriginal(const File& rendered, const Files& originals) {
  if (patchScopeOf(rendered.path) == PatchScope::OneHost) {
    return findHostOriginal(rendered, originals);
  }
  return findSharedOriginal(rendered, originals);
}

bool isComparedForPatch(const File& file, const RuntimeTraits& runtime) {
  if (file.format == FileFormat::Env) {
    return runtime.hasConfigFile;
  }
  return file.format == FileFormat::Json;
}

bool isAddressOfAHost(const Node& value, const Node& hosts) {
  return std::ranges::any_of(hosts,
                             [&](const Node& host) { return equal(host["address"], value); });
}

bool needsPatch(const File& file, const Node& rendered, const Node& wanted, const Node& hosts) {
  if (wanted.isUnknown()) {
    return false;
  }

  // An env file holds only text, so 1 and "1" are the same.
  const bool sameText = rendered.present() == wanted.present() && rendered.text() == wanted.text();
  if (file.format == FileFormat::Env && sameText) {
    return false;
  }

  const bool isOwnAddress = file.path == kSharedConfigPath && isAddressOfAHost(rendered, hosts) &&
                            isAddressOfAHost(wanted, hosts);
  return !isOwnAddress;
}

void addFilePatch(Node& patch, const File& file, const Node& wantedTree, const Node& hosts) {
  const auto addChange = [&](const std::string& pointer, const Node& rendered, const Node& wanted) {
    if (needsPatch(file, rendered, wanted, hosts)) {
      patch.setAt(pointerToken(file.path) + pointerToken(pointer), orNull(wanted));
    }
  };
  forEachDifference(file.tree, wantedTree, addChange);
}

}  // namespace

void addPatch(Node& spec, const Subject& subject, const Files& rendered, PatchScope scope) {
  const Launcher& launcher = launcherOf(subject.deployment);
  const RuntimeTraits& runtime = subject.deployment.runtime();

  Node patch = spec["patch"];
  for (const File& file : rendered) {
    if (patchScopeOf(file.path) != scope || !isComparedForPatch(file, runtime)) {
      continue;
    }
    if (const File* original = findOriginal(file, subject.files)) {
      addFilePatch(patch, file, launcher.asWritten(original->tree), spec["hosts"]);
    }
  }
  spec.set("patch", std::move(patch));
}

}  // namespace moeconf
