// The patch that `import` adds, for what users' scripts say and no key of a spec can.
#include "runtimes/vllm/vllm.hpp"
#include "site/hosts.hpp"

namespace moeconf::vllm {

Node patchForImport(const Deployment& deployment) {
  Node patch;
  for (const auto& [key, flag] : {std::pair("maxBatchSize", "max-num-seqs"),
                                  std::pair("maxBatchedTokens", "max-num-batched-tokens"),
                                  std::pair("memoryFraction", "gpu-memory-utilization")}) {
    const auto omits = [name = key](const Role& role) { return !fieldsOf(role)[name].present(); };
    const std::string pointer = pointerToken(formatted("/flags/{}", flag));
    if (std::ranges::all_of(deployment.roles, omits)) {
      patch.setAt("/start.sh" + pointer, Node(Node::Kind::Null));
      continue;
    }
    for (Host host : deployment.hosts) {
      host.name = replaced(*host.address, ":", "-");
      if (omits(*deployment.role(*host.role))) {
        patch.setAt(pointerToken(hostFile(host, "start.sh")) + pointer, Node(Node::Kind::Null));
      }
    }
  }
  for (const Node& own : deployment.settings["hostFiles"]) {
    if (!canonicalAddress(own.key())) {
      continue;
    }
    const Host host{.name = replaced(own.key(), ":", "-")};
    for (const Node& change : own) {
      if (change.isUnknown()) {
        continue;
      }
      const bool isVariable = change.key().starts_with("env.");
      const std::string pointer = "/" + replaced(change.key(), ".", "/");
      patch.setAt(pointerToken(hostFile(host, isVariable ? "env" : "start.sh")) +
                      pointerToken(isVariable ? pointer.substr(pointer.find('/', 1)) : pointer),
                  change);
    }
  }
  return patch;
}

}  // namespace moeconf::vllm
