#include "runtimes/host_folders.hpp"

#include <set>

#include "document/launch_value.hpp"
#include "document/path.hpp"

namespace moeconf {
namespace {

bool canNameHosts(const Strings& names) {
  // Some file systems ignore letter case.
  std::set<std::string> seen;
  return std::ranges::all_of(names, [&](const std::string& name) {
    return madeOf(name, "_.-") && isAlphanumeric(name.front()) && seen.insert(lower(name)).second;
  });
}

}  // namespace

Node withReferences(Node values) {
  for (Node& value : values) {
    if (const std::optional<std::string> variable = value.inheritedVariable()) {
      value.become(launchNode(FromEnv{*variable}, value.origin));
    }
  }
  return values;
}

Strings namesOfHostFolders(const Strings& paths) {
  // A host's file may lie in a subfolder, such as node1/conf/.
  constexpr int kMostLevels = 3;

  const bool isOnlyHost = paths.size() == 1;
  if (isOnlyHost && !isHostFolder(parentPath(paths.front()))) {
    return {};
  }

  Strings folders = paths;
  for (int level = 0; level < kMostLevels; ++level) {
    Strings names;
    for (std::string& folder : folders) {
      folder = parentPath(folder);
      names.push_back(baseName(folder));
    }
    if (canNameHosts(names)) {
      return names;
    }
  }
  return {};
}

std::optional<Int> writtenInstanceNumber(const File& script) {
  constexpr std::string_view kLabel = " instance ";

  if (script.commands.empty() || !script.commands.front().words.front().origin.source) {
    return std::nullopt;
  }
  const std::string_view text = script.commands.front().words.front().origin.source->text();
  const std::size_t mark = text.find(kWrittenScriptMark);
  if (mark == std::string_view::npos) {
    return std::nullopt;
  }

  const std::string_view header = text.substr(0, mark);
  const std::size_t label = header.find(kLabel);
  if (label == std::string_view::npos) {
    return std::nullopt;
  }
  const std::string_view rest = header.substr(label + kLabel.size());
  return parseInteger(rest.substr(0, rest.find(' ')));
}

}  // namespace moeconf
