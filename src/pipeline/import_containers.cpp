#include "pipeline/import_containers.hpp"

#include <map>

#include "document/path.hpp"
#include "document/print.hpp"
#include "pipeline/engine.hpp"
#include "pipeline/import_same_files.hpp"

namespace moeconf {
namespace {

class ContainerComparer {
 public:
  ContainerComparer(const Subject& subject, const HostMatch& match, const Compiled& rendered,
                    Losses& losses)
      : subject_(subject),
        rendered_(rendered),
        launcher_(launcherOf(rendered.stated)),
        losses_(losses),
        formerWords_(match.formerAddresses.begin(), match.formerAddresses.end()) {
    const Text& name = subject.deployment.container.namePrefix;
    if (name && name.value != rendered.effective.container.namePrefix.value) {
      formerWords_.push_back(*name);
    }
  }

  HostChanges compare() && {
    const std::map<std::string, const File*> originals = originalsByRenderedPath();

    HostChanges changes;
    for (const File& file : rendered_.files) {
      if (!file.describesContainers()) {
        continue;
      }

      const auto original = originals.find(file.path);
      if (original != originals.end()) {
        changes.push_back(compareFile(file, *original->second));
      } else {
        losses_.add({}, formatted("the spec adds {}, which the files do not have", file.path),
                    "name the whole folder");
      }
    }
    return changes;
  }

 private:
  /// The spec may give a host another name, and its files then have another folder.
  std::map<std::string, const File*> originalsByRenderedPath() {
    std::map<std::string, std::string> namesById;
    for (const Host& host : rendered_.stated.hosts) {
      namesById.emplace(hostId(host), host.name);
    }

    std::map<std::string, std::string> newNames;
    for (const Host& host : subject_.deployment.hosts) {
      const std::string& name = namesById[hostId(host)];
      if (!host.name.empty() && newNames.emplace(host.name, name).second && name != host.name) {
        formerWords_.push_back(hostFile(host, ""));
      }
    }

    std::map<std::string, const File*> originals;
    for (const File& file : subject_.files) {
      const auto renamed = newNames.find(baseName(parentPath(file.path)));
      originals.emplace(renamed != newNames.end()
                            ? hostFile({.name = renamed->second}, baseName(file.path))
                            : renderedPathOf(file.path),
                        &file);
    }
    return originals;
  }

  /// A flag of `import` gave the deployment another name or other hosts.
  bool holdsFormerWord(const Node& value) const {
    const std::string text = toCompactJson(value);
    return std::ranges::any_of(formerWords_,
                               [&](const std::string& word) { return contains(text, word); });
  }

  FileChanges compareFile(const File& file, const File& original) {
    FileChanges changes{.path = file.path};
    const auto add = [&](const std::string& pointer, const Node& given, const Node& wanted) {
      const bool isNewObject = !wanted.present() && given.isObject() && !formerWords_.empty();
      if (given.origin.standing == Standing::Flag || isNewObject) {
        return;
      }

      if (wanted.isUnknown() || (wanted.isObject() && holdsFormerWord(wanted))) {
        losses_.add(wanted.origin, formatted("the spec may not keep {}", labelOfPointer(pointer)),
                    "compare it with the rendered file");
      } else if (!holdsFormerWord(wanted)) {
        changes.values.set(
            pointer, wanted.present() ? wanted : Node(Node::Kind::Null, original.tree.origin));
      }
    };
    forEachDifference(launcher_.asWritten(file.tree), launcher_.asWritten(original.tree), add);
    return changes;
  }

  const Subject& subject_;
  const Compiled& rendered_;
  const Launcher& launcher_;
  Losses& losses_;
  Strings formerWords_;
};

}  // namespace

HostChanges findContainerChanges(const Subject& subject, const HostMatch& match,
                                 const Compiled& rendered, Losses& losses) {
  if (!rendered.stated.launcher().wrapsScripts()) {
    return {};
  }
  return ContainerComparer(subject, match, rendered, losses).compare();
}

}  // namespace moeconf
