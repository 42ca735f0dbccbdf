#include "pipeline/patch.hpp"

#include "catalog/engine_catalog.hpp"
#include "document/path.hpp"

namespace moeconf {
namespace {

/// Why the pointer cannot be followed; empty if it can. Keys that are missing are made on the way.
std::string obstacle(const Node& tree, const std::string& pointer) {
  if (!pointer.starts_with('/')) {
    return "a JSON Pointer starts with '/'";
  }
  const Strings keys = pointerKeys(pointer);
  if (keys.size() > kMaxDepth) {
    return "it is deeper than the limit of 64 levels";
  }
  const Node* at = &tree;
  std::string walked;
  for (const std::string& key : keys) {
    if (at->isScalar()) {
      return formatted("{} is a single value", walked);
    }
    const Node& next = at->at(pointerToken(key));
    const bool appends = key == "-" && &key == &keys.back();
    if (at->isArray() && !next.present() && !appends) {
      return formatted("{} has {}, counted from 0", walked, counted(std::ssize(*at), "item"));
    }
    if (!at->present() && allDigits(key)) {
      return formatted("there is no list at {}", walked);
    }
    walked += pointerToken(key);
    at = &next;
  }
  return {};
}

std::string patchableScriptParts() {
  std::string text = "a script has only /flags and /processes";
  for (const std::string& name : runtimeNames()) {
    if (const RuntimeTraits& runtime = runtimeTraits(name); runtime.hasConfigFile) {
      text += formatted(", and {}'s has neither", runtime.title);
    }
  }
  return text;
}

void applyOne(File& file, const Node& change, Findings& findings) {
  const std::string& pointer = change.key();
  std::string problem = obstacle(file.tree, pointer);
  const std::string section = problem.empty() ? pointerKeys(pointer).front() : "";
  if (problem.empty() && file.format == FileFormat::Script &&
      !(oneOf(section, {"flags", "processes"}) && file.tree[section].present())) {
    problem = patchableScriptParts();
  }
  if (!problem.empty()) {
    findings.add(
        "invalid-patch", {change.origin.key()},
        formatted("cannot patch {} in {}: {}", inQuotes(pointer), baseName(file.path), problem));
  } else if (change.isNull()) {
    if (file.tree.takeAt(pointer).present()) {
      // So that a key that the engine then misses is reported at the patch.
      file.tree.findAt(pointer.substr(0, pointer.rfind('/')))->origin = change.origin.key();
    } else {
      findings.add("skipped", {change.origin.key()},
                   formatted("{} has no {} to delete", baseName(file.path), inQuotes(pointer)));
    }
  } else if (Node* list = pointer.ends_with("/-")
                              ? file.tree.findAt(pointer.substr(0, pointer.size() - 2))
                              : nullptr;
             list != nullptr && list->isArray()) {
    list->push(change);
  } else {
    Node value = file.tree.at(pointer);
    merge(value, change);
    file.tree.setAt(pointer, std::move(value));
  }
}

void checkEnvFile(const File& file, Findings& findings) {
  for (const Node& variable : file.tree) {
    if (variable.isUnknown()) {
      continue;
    }
    if (!isVariableName(variable.key()) || !variable.isScalar()) {
      findings.add("invalid-patch", {variable},
                   formatted("{} is not a variable with a single value", inQuotes(variable.key())));
    } else if (variable.text().find_first_of("\r\n") != std::string::npos) {
      findings.add("unsupported-value", {variable},
                   formatted("{} holds a line end, which an env file cannot", variable.key()));
    }
  }
}

}  // namespace

void applyPatch(const Node& patch, Files& files, bool allWritten, Findings& findings) {
  // A patch for all hosts comes first, so that one for a single host wins.
  for (const bool forOneHost : {false, true}) {
    for (const Node& changes : patch) {
      if (contains(changes.key(), "/") != forOneHost || !changes.isObject()) {
        continue;
      }
      bool matched = false;
      for (File& file : files) {
        if (file.path != changes.key() && baseName(file.path) != changes.key()) {
          continue;
        }
        matched = true;
        for (const Node& change : changes) {
          applyOne(file, change, findings);
        }
      }
      if (matched || !allWritten) {
        continue;
      }
      Strings names;
      for (const File& file : files) {
        if (!holds(names, baseName(file.path))) {
          names.push_back(baseName(file.path));
        }
      }
      findings
          .add("invalid-patch", {changes.origin.key()},
               formatted("there is no file {} to patch", inQuotes(changes.key())))
          .help(suggestion(changes.key(), names));
    }
  }
  for (const File& file : files) {
    if (file.format == FileFormat::Env) {
      checkEnvFile(file, findings);
    }
  }
}

}  // namespace moeconf
