#include "pipeline/patch.hpp"

#include "catalog/engine_catalog.hpp"
#include "document/launch_value.hpp"
#include "document/path.hpp"
#include "launch/printable.hpp"

namespace moeconf {
namespace {

/// In a JSON Pointer, this key names the place after the last item of a list.
constexpr std::string_view kEndOfList = "-";

/// Why the keys cannot be followed in `tree`. A key that is missing is no problem, because the
/// patch creates it.
std::optional<std::string> whyNotReachable(const Node& tree, const Strings& keys) {
  const Node* current = &tree;
  std::string walked;

  for (std::size_t depth = 0; depth < keys.size(); ++depth) {
    if (current->isScalar()) {
      return formatted("{} is a single value", walked);
    }

    const std::string& key = keys[depth];
    const std::string token = pointerToken(key);
    const Node& next = current->at(token);
    const bool appends = key == kEndOfList && depth + 1 == keys.size();
    if (current->isArray() && !next.present() && !appends) {
      return formatted("{} has {}, counted from 0", walked, counted(std::ssize(*current), "item"));
    }
    if (!current->present() && allDigits(key)) {
      return formatted("there is no list at {}", walked);
    }

    walked += token;
    current = &next;
  }
  return std::nullopt;
}

std::string patchableScriptParts() {
  std::string text = "a script has only /flags and /processes";
  for (const std::string& name : runtimeNames()) {
    const RuntimeTraits& runtime = runtimeTraits(name);
    if (runtime.hasConfigFile) {
      text += formatted(", and {}'s has neither", runtime.title);
    }
  }
  return text;
}

std::optional<std::string> whyNotPatchable(const File& file, const std::string& pointer) {
  if (!pointer.starts_with('/')) {
    return "a JSON Pointer starts with '/'";
  }

  const Strings keys = pointerKeys(pointer);
  if (keys.size() > kMaxDepth) {
    return formatted("it is deeper than the limit of {} levels", kMaxDepth);
  }
  if (auto problem = whyNotReachable(file.tree, keys)) {
    return problem;
  }

  const std::string& part = keys.front();
  const bool isScriptPart =
      oneOf(part, {"flags", "processes", "libraryPath"}) && file.tree[part].present();
  if (file.format == FileFormat::Script && !isScriptPart) {
    return patchableScriptParts();
  }
  return std::nullopt;
}

std::string_view parentPointer(std::string_view pointer) {
  return pointer.substr(0, pointer.rfind('/'));
}

void deleteValue(File& file, const Node& change, Findings& findings) {
  const std::string& pointer = change.key();
  const Node deleted = file.tree.takeAt(pointer);
  if (!deleted.present()) {
    findings.add("skipped", {change.origin.key()},
                 formatted("{} has no {} to delete", baseName(file.path), inQuotes(pointer)));
    return;
  }

  // If the engine needs the deleted key, the finding then points at the patch.
  file.tree.findAt(parentPointer(pointer))->origin = change.origin.key();
}

/// Null unless the pointer names the end of a list.
Node* listToAppendTo(Node& tree, std::string_view pointer) {
  if (!pointer.ends_with(pointerToken(kEndOfList))) {
    return nullptr;
  }

  Node* parent = tree.findAt(parentPointer(pointer));
  return parent != nullptr && parent->isArray() ? parent : nullptr;
}

void mergeValue(Node& tree, const Node& change) {
  const std::string& pointer = change.key();

  // As members, the two merge as they would anywhere else in a tree.
  Node holder = Node::object({{pointer, tree.at(pointer)}});
  merge(holder, Node::object({{pointer, change}}));
  if (Node value = holder.take(pointer); value.present()) {
    tree.setAt(pointer, std::move(value));
  }
}

bool holdsReference(const Node& value) {
  return isReference(value) || std::ranges::any_of(value, holdsReference);
}

/// The key of `change` is a JSON Pointer.
void applyChange(File& file, const Node& change, Findings& findings) {
  const std::string& pointer = change.key();
  if (const auto problem = whyNotPatchable(file, pointer)) {
    findings.add(
        "invalid-patch", {change.origin.key()},
        formatted("cannot patch {} in {}: {}", inQuotes(pointer), baseName(file.path), *problem));
    return;
  }

  if ((file.format == FileFormat::Json || file.describesContainers()) && holdsReference(change)) {
    findings
        .add("unsupported-value", {change},
             formatted("{} is read as it is, so a value in it cannot be completed at launch",
                       baseName(file.path)))
        .help("write the value itself");
    return;
  }

  if (change.isNull()) {
    deleteValue(file, change, findings);
  } else if (Node* list = listToAppendTo(file.tree, pointer)) {
    list->push(change);
  } else {
    mergeValue(file.tree, change);
  }
}

/// In a file that describes containers, the key `*` stands for all that is there.
void applyToAllMatches(File& file, const Node& change, Findings& findings) {
  const std::string& pattern = change.key();
  if (!file.describesContainers() || !pattern.starts_with('/') ||
      !holds(pointerKeys(pattern), "*")) {
    applyChange(file, change, findings);
    return;
  }

  Node changes;
  for (const std::string& pointer : pointersMatching(file.tree, pattern)) {
    changes.set(pointer, change);
  }
  if (!changes.present()) {
    findings.add("invalid-patch", {change.origin.key()},
                 formatted("nothing in {} matches {}", baseName(file.path), inQuotes(pattern)));
  }

  // From the end, so that a removed item of a list moves no other that is yet to be changed.
  std::for_each(std::make_reverse_iterator(changes.end()),
                std::make_reverse_iterator(changes.begin()),
                [&](const Node& each) { applyChange(file, each, findings); });
}

bool isNamed(const File& file, const std::string& name) {
  return file.path == name || baseName(file.path) == name;
}

void patchNamedFiles(const Node& changes, Files& files, Findings& findings) {
  for (File& file : files) {
    if (!isNamed(file, changes.key())) {
      continue;
    }

    for (const Node& change : changes) {
      applyToAllMatches(file, change, findings);
    }
    if (file.describesContainers()) {
      findings.skipped(
          formatted("whether {} may have the keys that the patch sets", baseName(file.path)),
          "try the file with its own tool first");
    }
  }
}

void reportNoFileToPatch(const Node& changes, const Files& files, Findings& findings) {
  Strings names;
  for (const File& file : files) {
    std::string name = baseName(file.path);
    if (!holds(names, name)) {
      names.push_back(std::move(name));
    }
  }

  findings
      .add("invalid-patch", {changes.origin.key()},
           formatted("there is no file {} to patch", inQuotes(changes.key())))
      .help(suggestion(changes.key(), names));
}

}  // namespace

PatchScope patchScopeOf(std::string_view fileName) {
  return contains(fileName, "/") ? PatchScope::OneHost : PatchScope::AllHosts;
}

void applyPatch(const Node& patch, Files& files, Findings& findings) {
  // A patch for all hosts comes first, so that one for a single host wins.
  for (const PatchScope scope : {PatchScope::AllHosts, PatchScope::OneHost}) {
    for (const Node& changes : patch) {
      if (changes.isObject() && patchScopeOf(changes.key()) == scope) {
        patchNamedFiles(changes, files, findings);
      }
    }
  }

  makePrintable(files, findings);
}

void reportUnknownFiles(const Node& patch, const Files& files, Findings& findings) {
  for (const Node& changes : patch) {
    const auto isMeant = [&](const File& file) { return isNamed(file, changes.key()); };
    if (changes.isObject() && std::ranges::none_of(files, isMeant)) {
      reportNoFileToPatch(changes, files, findings);
    }
  }
}

}  // namespace moeconf
