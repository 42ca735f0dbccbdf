// Each host's start.sh and env, and proxy.sh. A start script's tree has the `flags` that its
// processes share, and `processes`, each with its own `env` and `flags`.
#include "catalog/catalog.hpp"
#include "document/print.hpp"
#include "engines/common.hpp"
#include "engines/vllm/command_line.hpp"
#include "engines/vllm/placement.hpp"
#include "engines/vllm/role_flags.hpp"
#include "engines/vllm/vllm.hpp"
#include "rules/rules.hpp"
#include "site/hosts.hpp"

namespace moeconf::vllm {
namespace {

std::string flagsText(const Node& flags, std::string_view separator) {
  std::string text;
  for (const Node& flag : flags) {
    const std::string word = flag.key() == "model" ? shellWord(flag.text()) : flagText(flag);
    if (!word.empty()) {
      text.append(separator).append(word);
    }
  }
  return text;
}

std::string printStartScript(const Node& tree) {
  std::string script = scriptPrologue(
      tree["about"], "# shellcheck disable=SC2016 # Single quotes keep a $ as text.\n");
  if (tree["libraryPath"].isString()) {
    script += formatted("export LD_LIBRARY_PATH={}\"${{LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}}\"\n",
                        shellWord(tree["libraryPath"].text()));
  }
  const std::string& logs = tree["logPath"].text();
  if (!logs.empty()) {
    script += formatted("mkdir -p -- {}\n", shellWord(logs));
  }
  script += builtInText("launchers/script/supervise.sh");
  script += formatted("\nshared=({}\n)\n\n", flagsText(tree["flags"], "\n  "));
  std::size_t index = 0;
  for (const Node& process : tree["processes"]) {
    for (const Node& variable : process["env"]) {
      if (isVariableName(variable.key())) {
        script += formatted("{}={} ", variable.key(), shellWord(toBareText(variable)));
      }
    }
    const std::string log =
        logs.empty()
            ? ""
            : formatted(" >>{} 2>&1",
                        shellWord(formatted("{}/{}-{}.log", logs, tree["host"].text(), index++)));
    script += formatted("vllm serve \"${{shared[@]}}\" \\\n {} </dev/null{} &\npids+=(\"$!\")\n",
                        flagsText(process["flags"], " "), log);
  }
  return script + "\nsupervise\n";
}

std::string printProxyScript(const Node& tree) {
  return formatted(
      "#!/usr/bin/env bash\n# The router in front of all instances. Run it on the first prefill "
      "host.\n"
      "# Written by moeconf: change the spec, not this file.\nset -euo pipefail\n\n"
      "# The proxy is an example in vllm-ascend's source, which the vendor's image has in this "
      "folder.\n"
      "examples=${{VLLM_ASCEND_SOURCE:-/vllm-workspace/vllm-ascend}}/examples/"
      "disaggregated_prefill_v1\n"
      "exec python3 \"$examples\"/{}{} \"$@\"\n",
      shellWord(tree["program"].text()), flagsText(tree["flags"], " \\\n  "));
}

Node envFor(const Host& host, const Role& role) {
  Node env = Node::object({{"HCCL_IF_IP", host.address.node()}});
  for (const std::string_view name : kInterfaceVariables) {
    env.set(name, host.nic.node());
  }
  merge(env, role.env);
  env.take(kVisibleDevices);
  return env;
}

Node startScriptFor(const Host& host, const Deployment& deployment, const Role& role) {
  Node flags = flagsOf(deployment, role);
  if (!flags["host"].present()) {
    flags.set("host", contains(*host.address, ":") ? "::" : "0.0.0.0");
  }
  // No host can listen on another's address, so one host's address stands for each one's own.
  const auto isNamed = [&](const Host& each) { return each.address.is(flags["host"].text()); };
  if (std::ranges::any_of(deployment.hosts, isNamed)) {
    flags.set("host", host.address.node());
  }
  if (!deployment.isMixed()) {
    flags.set("kv-transfer-config", transferConfigFor(deployment, role, *host.instance));
  }
  Node tree = Node::object(
      {{"about",
        formatted("Starts vLLM on {}: node {} of {} instance {} of {}.", host.name, host.nodeRank,
                  role.name(), *host.instance, deployment.name.valueOr("the deployment"))},
       {"host", host.name},
       {"logPath", deployment.logPath.node()},
       {"libraryPath", deployment.isMixed()
                           ? Node()
                           : builtIn("runtimes/vllm/defaults.json")["mooncake library"]}});
  tree.set("flags", std::move(flags));
  tree.set("processes", processesOn(host, deployment, role));
  return tree;
}

Node proxyScript(const Deployment& deployment) {
  // The layerwise proxy is called back by decode, and so refuses a wildcard address.
  Node flags = Node::object(
      {{"host", deployment.hosts.front().address.node()}, {"port", deployment.ports.proxy.node()}});
  for (const Role& role : deployment.roles) {
    Node addresses = Node::array();
    Node ports = Node::array();
    for (const Host& host : deployment.hosts) {
      if (!host.role.is(role.kind)) {
        continue;
      }
      for (const Node& port : host.ports["http"]) {
        addresses.push(host.address.node());
        ports.push(port);
      }
    }
    const std::string_view side = role.kind == RoleKind::Prefill ? "prefiller" : "decoder";
    flags.set(formatted("{}-hosts", side), std::move(addresses));
    flags.set(formatted("{}-ports", side), std::move(ports));
  }
  const bool layerwise = deployment.kvConnector.is(std::string(kLayerwiseConnector));
  return Node::object({{"program", formatted("load_balance_proxy_{}server_example.py",
                                             layerwise ? "layerwise_" : "")},
                       {"flags", flags}});
}

}  // namespace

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

Files write(const Deployment& deployment) {
  const auto placeable = [&](const Role& role) {
    return layoutHolds(deployment, role) && packsIntoNodes(role);
  };
  if (deployment.hosts.empty() || !deployment.hosts.front().ports.present() ||
      !std::ranges::all_of(deployment.roles, placeable)) {
    return {};
  }
  Files files;
  for (const Host& host : deployment.hosts) {
    const Role& role = *deployment.role(*host.role);
    files.push_back({hostFile(host, "start.sh"), FileFormat::Script,
                     startScriptFor(host, deployment, role), printStartScript});
    files.push_back({hostFile(host, "env"), FileFormat::Env, envFor(host, role)});
  }
  if (!deployment.isMixed()) {
    files.push_back({"proxy.sh", FileFormat::Script, proxyScript(deployment), printProxyScript});
  }
  return files;
}

}  // namespace moeconf::vllm
