#include "pipeline/passed_over.hpp"

#include <map>

#include "document/path.hpp"

namespace moeconf {
namespace {

/// A note with more paths than this names their folders.
constexpr std::size_t kMostPathsInNote = 12;

struct ReasonWording {
  /// Public: never rename one.
  std::string_view id;
  std::string_view what;
  std::string_view help;
};

ReasonWording wordingOf(PassReason reason) {
  constexpr std::string_view kNameIt = "if it is a spec or an engine's file, name it to check it";

  switch (reason) {
    case PassReason::Unreadable:
      return {"unreadable", "cannot be read", ""};
    case PassReason::LinkedFolder:
      return {"linked-folder", "a link to a folder, not entered", "name the link to check it"};
    case PassReason::DeepFolder:
      return {"deep-folder", "a folder more than 8 levels down, not entered",
              "name the folder to check it"};
    case PassReason::EmptyFolder:
      return {"empty-folder", "an empty folder", ""};
    case PassReason::TooLarge:
      return {"too-large", "larger than any spec or engine's file may be", ""};
    case PassReason::NotText:
      return {"not-text", "not a text file", ""};
    case PassReason::Empty:
      return {"empty", "an empty file", ""};
    case PassReason::PartOfSpec:
      return {"part-of-spec", "keys of a spec, but too few for a deployment",
              "if it is an overlay, check it with its spec: moeconf check SPEC --overlay FILE"};
    case PassReason::QuotedCommand:
      return {"quoted-command", "a file that names an engine's command but does not run it",
              "name it to see what it lacks"};
    case PassReason::OtherEngine:
      return {"other-engine", "a launch of another engine, or one on GPUs", ""};
    case PassReason::IdleScript:
      return {"idle-script", "a script with no engine's command",
              "if a variable holds the command, give its value with --var"};
    case PassReason::UnloadedEnv:
      return {"unloaded-env", "an env file that no start script here loads",
              "check it together with the script that loads it"};
    case PassReason::UnusedInventory:
      return {"unused-inventory", "an inventory that no spec here uses", "name it to check it"};
    case PassReason::NotADeployment:
      return {"not-a-deployment", "presets or device addresses that no deployment here uses", ""};
    case PassReason::ModelConfig:
      return {"model-config", "a model's config that no deployment here uses",
              "give it with --model-config"};
    case PassReason::Foreign:
      return {"foreign", "does not look like a spec or an engine's file", kNameIt};
    case PassReason::OtherName:
      return {"other-name", "the name does not end in .yaml, .yml, .json or .sh",
              "if it is a spec, an engine's file, a runbook or an inventory, name it to check it; "
              "moeconf triage reads logs"};
    case PassReason::Hidden:
      return {"hidden", "hidden", "name it to have it read"};
    case PassReason::NotALog:
      return {"not-a-log", "does not look like a log", "if it is one, name it"};
  }
  return {};
}

using PathsByFolder = std::map<std::string, Strings>;

std::ptrdiff_t depthOf(const std::string& folder) {
  return std::ranges::count(folder, '/');
}

/// Moves the paths of the deepest folders to those folders' parents. Returns false at the top.
bool mergeDeepestFolders(PathsByFolder& byFolder) {
  std::ptrdiff_t deepest = 0;
  for (const auto& [folder, paths] : byFolder) {
    deepest = std::max(deepest, depthOf(folder));
  }
  if (deepest <= 1) {
    return false;
  }

  PathsByFolder merged;
  for (auto& [folder, paths] : byFolder) {
    Strings& target = merged[depthOf(folder) == deepest ? parentPath(folder) : folder];
    std::ranges::move(paths, std::back_inserter(target));
  }
  byFolder = std::move(merged);
  return true;
}

/// Several paths below one folder become "163 in weights/".
Strings summarisedByFolder(const Strings& paths) {
  PathsByFolder byFolder;
  for (const std::string& path : paths) {
    byFolder[normalPath(parentPath(path))].push_back(path);
  }
  while (byFolder.size() > kMostPathsInNote && mergeDeepestFolders(byFolder)) {
  }

  Strings parts;
  for (const auto& [folder, inside] : byFolder) {
    parts.push_back(inside.size() == 1 ? inside.front()
                                       : formatted("{} in {}/", inside.size(), folder));
  }
  return parts;
}

void noteOneReason(const PassedOver& first, const Strings& paths, Findings& findings) {
  const bool namesAll = paths.size() <= kMostPathsInNote;
  const std::string reason = describeReason(first);
  const std::string names = listed(namesAll ? paths : summarisedByFolder(paths), "and");

  findings
      .add("passed-over", {Origin::named(first.path, Standing::Written)},
           paths.size() == 1 ? "not checked: " + reason
                             : formatted("not checked ({}): {}", reason, names))
      .note(namesAll ? "" : formatted("moeconf check --format json lists all {}", paths.size()))
      .help(std::string(wordingOf(first.reason).help));
}

}  // namespace

std::string describeReason(const PassedOver& passed) {
  const std::string_view what = wordingOf(passed.reason).what;
  return passed.cause ? formatted("{}: {}", what, *passed.cause) : std::string(what);
}

PassedOverPath published(const PassedOver& passed) {
  return {.path = passed.path,
          .reason = std::string(wordingOf(passed.reason).id),
          .message = describeReason(passed)};
}

Node passedOverTree(const std::vector<PassedOver>& all) {
  Node list = Node::array();
  for (const PassedOver& each : all) {
    const PassedOverPath entry = published(each);
    list.push(
        Node::object({{"file", entry.path}, {"reason", entry.reason}, {"message", entry.message}}));
  }
  return list;
}

void notePassedOver(const std::vector<PassedOver>& all, Findings& findings) {
  std::map<std::pair<PassReason, std::optional<std::string>>, Strings> pathsByReason;
  for (const PassedOver& passed : all) {
    pathsByReason[{passed.reason, passed.cause}].push_back(passed.path);
  }

  for (const auto& [reason, paths] : pathsByReason) {
    noteOneReason({paths.front(), reason.first, reason.second}, paths, findings);
  }
}

}  // namespace moeconf
