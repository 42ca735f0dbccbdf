#include "pipeline/import_patch.hpp"

#include "document/path.hpp"
#include "pipeline/engine.hpp"
#include "pipeline/import_hosts.hpp"

namespace moeconf {
namespace {

/// The user's file of the same kind, or null. The one that the first role was read from is
/// preferred, and then one of the same name.
const File* findSharedOriginal(const File& rendered, const Subject& subject) {
  const SourcePtr& sourceOfRole = subject.deployment.roles.front().origin.source;
  const auto preference = [&](const File& file) {
    return std::pair(file.tree.origin.source == sourceOfRole, baseName(file.path) == rendered.path);
  };

  const File* best = nullptr;
  for (const File& file : subject.files) {
    if (!hasKeyInCommon(rendered, file)) {
      continue;
    }
    if (best == nullptr || preference(file) > preference(*best)) {
      best = &file;
    }
  }
  return best;
}

/// Each host has a copy of a shared config with its own address. And a flag of `import` wins over
/// the files.
bool needsSharedPatch(const Node& rendered, const Node& wanted,
                      const std::set<std::string>& hostAddresses) {
  return !wanted.isUnknown() && !hostAddresses.contains(wanted.text()) &&
         rendered.origin.standing != Standing::Flag;
}

/// A deploy script reads one file of each kind.
void addUnusedDeployFiles(const Files& files, const std::set<const File*>& used, Losses& losses) {
  for (const File& file : files) {
    if (!used.contains(&file)) {
      losses.addUnusedFile(file.path);
    }
  }
}

}  // namespace

bool hasKeyInCommon(const File& rendered, const File& original) {
  // Unrelated files may have a version.
  const auto isInOriginal = [&](const Node& member) {
    return original.tree[member.key()].present() && lower(member.key()) != "version";
  };
  return original.format == FileFormat::Json && std::ranges::any_of(rendered.tree, isInOriginal);
}

void addSharedPatch(Node& spec, const Subject& subject, const Files& rendered, Losses& losses) {
  const Launcher& launcher = launcherOf(subject.deployment);
  const std::set<std::string> hostAddresses = reachableAddresses(subject.deployment.hosts);
  std::set<const File*> used;

  Node patch = spec["patch"];
  for (const File& file : rendered) {
    const bool isShared = file.format == FileFormat::Json && file.hosts.empty();
    const File* original = isShared ? findSharedOriginal(file, subject) : nullptr;
    if (original == nullptr) {
      continue;
    }
    used.insert(original);

    const auto addChange = [&](const std::string& pointer, const Node& given, const Node& wanted) {
      if (needsSharedPatch(given, wanted, hostAddresses)) {
        patch.setAt(pointerToken(file.path) + pointerToken(pointer), orNull(wanted));
      }
    };
    forEachDifference(file.tree, launcher.asWritten(original->tree), addChange);
  }
  spec.set("patch", std::move(patch));

  if (subject.deployment.launcher().placesRanks) {
    addUnusedDeployFiles(subject.files, used, losses);
  }
}

}  // namespace moeconf
