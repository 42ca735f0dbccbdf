// The patch that `import` adds, for what users' scripts say and no key of a spec can.
#include "runtimes/vllm/vllm.hpp"
#include "site/hosts.hpp"

namespace moeconf::vllm {
namespace {

/// A limit that moeconf always writes, and that a user's script may leave to vLLM.
struct StatedLimit {
  std::string_view specKey;
  std::string_view flag;
};

constexpr std::array kStatedLimits{
    StatedLimit{"maxBatchSize", "max-num-seqs"},
    StatedLimit{"maxBatchedTokens", "max-num-batched-tokens"},
    StatedLimit{"memoryFraction", "gpu-memory-utilization"},
};

/// An imported host has no name, so its folder is named after its address.
std::string importedHostFile(std::string_view address, std::string_view file) {
  return hostFile(Host{.name = replaced(address, ":", "-")}, file);
}

/// A patch is a map of files, each with a map from JSON Pointers to values.
void addPatchEntry(Node& patch, std::string_view file, std::string_view pointer, Node value) {
  patch.setAt(pointerToken(file) + pointerToken(pointer), std::move(value));
}

std::vector<RoleKind> rolesWithout(const StatedLimit& limit, const Deployment& deployment) {
  std::vector<RoleKind> kinds;
  for (const Role& role : deployment.roles) {
    if (!fieldsOf(role)[limit.specKey].present()) {
      kinds.push_back(role.kind);
    }
  }
  return kinds;
}

/// Removes the limit from the scripts of each role that does not set it.
void patchOmittedLimit(Node& patch, const StatedLimit& limit, const Deployment& deployment) {
  const std::string pointer = formatted("/flags/{}", limit.flag);
  const Node removal(Node::Kind::Null);

  const std::vector<RoleKind> kinds = rolesWithout(limit, deployment);
  if (kinds.size() == deployment.roles.size()) {
    addPatchEntry(patch, "start.sh", pointer, removal);
    return;
  }

  for (const Host& host : deployment.hosts) {
    if (holds(kinds, *host.role)) {
      addPatchEntry(patch, importedHostFile(*host.address, "start.sh"), pointer, removal);
    }
  }
}

/// `change` is a value that one host has in place of its role's. Its key is a dotted path that
/// starts with `flags` or `env`.
void patchHostValue(Node& patch, std::string_view address, const Node& change) {
  constexpr std::string_view kVariables = "/env";

  const std::string pointer = "/" + replaced(change.key(), ".", "/");
  if (change.key().starts_with("env.")) {
    addPatchEntry(patch, importedHostFile(address, "env"), pointer.substr(kVariables.size()),
                  change);
  } else {
    addPatchEntry(patch, importedHostFile(address, "start.sh"), pointer, change);
  }
}

}  // namespace

Node patchForImport(const Deployment& deployment) {
  Node patch;
  for (const StatedLimit& limit : kStatedLimits) {
    patchOmittedLimit(patch, limit, deployment);
  }

  for (const Node& changes : deployment.settings["hostFiles"]) {
    // A script that does not tell its address is listed by its file name, and is not a host.
    const std::string& address = changes.key();
    if (!canonicalAddress(address)) {
      continue;
    }

    for (const Node& change : changes) {
      if (!change.isUnknown()) {
        patchHostValue(patch, address, change);
      }
    }
  }
  return patch;
}

}  // namespace moeconf::vllm
