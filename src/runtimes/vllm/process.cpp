#include "runtimes/vllm/process.hpp"

#include <map>
#include <set>

#include "document/path.hpp"
#include "document/yaml.hpp"
#include "rules/rules.hpp"
#include "runtimes/vllm/command_line.hpp"
#include "runtimes/vllm/role_flags.hpp"
#include "runtimes/vllm/vllm.hpp"
#include "site/hosts.hpp"

namespace moeconf::vllm {
namespace {

Text addressOrUnknown(const Node& value, std::string_view what, Findings& findings) {
  Text address(value);
  if (reportPlaceholder(address, what, true, findings)) {
    address.value.reset();
  }
  if (address) {
    address.value = canonicalAddress(*address).value_or(*address);
  }
  return address;
}

void takePlacement(Process& process, Findings& findings) {
  constexpr Int kLastRank = 65535;
  Node& flags = process.flags;
  process.port = takeCount(flags, "port", 1, kLastPort, findings);
  process.rank = takeCount(flags, "data-parallel-rank", 0, kLastRank, findings);
  process.startRank = takeCount(flags, "data-parallel-start-rank", 0, kLastRank, findings);
  process.localRanks = takeCount(flags, "data-parallel-size-local", 0, kLastRank, findings);
  process.rpcPort = takeCount(flags, "data-parallel-rpc-port", 1, kLastPort, findings);
  process.nodes = takeCount(flags, "nnodes", 1, kMaxNodes, findings);
  process.nodeRank = takeCount(flags, "node-rank", 0, kMaxNodes, findings);
  process.masterPort = takeCount(flags, "master-port", 1, kLastPort, findings);
  process.dpAddress =
      addressOrUnknown(flags.take("data-parallel-address"), "--data-parallel-address", findings);
  process.masterAddress = addressOrUnknown(flags.take("master-addr"), "--master-addr", findings);
  process.headless = Switch(flags.take("headless"));
  process.headless.fill(process.open ? std::nullopt : std::optional(false));
  constexpr Int kStockPort = 8000;
  if (process.headless.is(false) && !process.open) {
    process.port.fill(kStockPort, process.origin);
  }
  process.kind = kindOf(flags);
  process.kvPort = countIn(transferConfig(flags)["kv_port"]);
  if (oneOf(flags["host"].text(), {"0.0.0.0", "::"})) {
    flags.take("host");
  }
  if (Node* config = flags.find("kv-transfer-config");
      config != nullptr && process.kind != RoleKind::Mixed) {
    config->take("engine_id");
    takeCount(*config, "kv_port", 1, kLastPort, findings);
  }
  process.addressOrigin = process.env["HCCL_IF_IP"].origin;
  process.address =
      addressOrUnknown(process.env.take("HCCL_IF_IP"), "HCCL_IF_IP", findings).valueOr("");
  process.visibleDevices = Text(process.env.take(kVisibleDevices));
  for (const std::string_view name : kInterfaceVariables) {
    process.nic.fill(Text(process.env.take(name)));
  }
}

/// vLLM turns the file's entries into flags, and drops those that are false.
Node configFlags(const Node& config, Findings& findings) {
  Node flags = config;
  flags.eraseIf([&](const Node& entry) {
    if (entry.isNull()) {
      findings
          .add("flag-value", {entry},
               formatted("{} is null, which vLLM passes on as the text None", entry.key()))
          .help("remove it");
    } else if (const auto negated = negatedName(replaced(entry.key(), "_", "-"));
               entry.boolean() == false && negated) {
      findings
          .add("flag-value", {entry},
               formatted("vLLM drops {}: false, so its default applies", entry.key()))
          .warningIf(true)
          .help(formatted("write {}: true", *negated));
    } else if (entry.isObject()) {
      findings
          .add("flag-value", {entry.origin.key().derived()},
               formatted("some releases pass the map under {} as Python text, not JSON",
                         entry.key()))
          .warningIf(true)
          .help("write it as JSON in single quotes");
    }
    return entry.isNull() || entry.boolean() == false;
  });
  return canonicalFlags(flags, findings);
}

/// A container gets what `-e` gives it, and nothing else of the script's environment.
Node envOf(std::span<const Node> launcher, const Node& exported) {
  if (!oneOf(baseName(launcher.front().text()), {"docker", "podman", "nerdctl"})) {
    return exported;
  }
  Node env(Node::Kind::Object, exported.origin);
  for (std::size_t i = 1; i + 1 < launcher.size(); ++i) {
    const Node& value = launcher[i + 1];
    if (launcher[i].text().starts_with("--env-file")) {
      return {};
    }
    if (!oneOf(launcher[i].text(), {"-e", "--env"})) {
      continue;
    }
    if (value.isUnknown()) {
      return {};
    }
    const std::size_t equals = value.text().find('=');
    env.set(value.text().substr(0, equals),
            equals == std::string::npos ? exported[value.text()]
                                        : Node(value.text().substr(equals + 1), value.origin));
  }
  return env;
}

class LaunchReader {
 public:
  LaunchReader(const Files& files, const ReadContext& context) : files_(files), context_(context) {
    for (const File& file : files) {
      if (file.format == FileFormat::Env) {
        envs_[parentPath(file.path)] = &file.tree;
      }
    }
  }

  Launches read() {
    for (const File& file : files_) {
      if (file.format != FileFormat::Script) {
        continue;
      }
      for (const Node& command : file.tree["commands"]) {
        addCommand(file, command);
      }
      for (const Node& entry : file.tree["processes"]) {
        addWritten(file, entry);
      }
      if (file.tree["program"].present()) {
        launches_.proxies.push_back(file.tree["flags"]);
      }
    }
    for (const File& file : files_) {
      if (file.format != FileFormat::Json || usedConfigs_.contains(&file)) {
        continue;
      }
      add({.origin = file.tree.origin,
           .file = file.path,
           .flags = configFlags(file.tree, context_.findings)});
    }
    return std::move(launches_);
  }

 private:
  void add(Process process) {
    takePlacement(process, context_.findings);
    launches_.processes.push_back(std::move(process));
  }

  void addWritten(const File& file, const Node& entry) {
    Process process{.file = file.path, .background = true, .flags = file.tree["flags"]};
    merge(process.flags, entry["flags"]);
    process.env = *envs_.at(parentPath(file.path));
    merge(process.env, entry["env"]);
    for (const Node& variable : entry["env"]) {
      if (!isVariableName(variable.key())) {
        context_.findings.add("invalid-patch", {variable},
                              inQuotes(variable.key()) + " is not a variable name");
      }
    }
    add(std::move(process));
  }

  void addCommand(const File& file, const Node& command) {
    const std::vector<Node> words(command["words"].begin(), command["words"].end());
    const auto first = serveArguments(words);
    if (!first) {
      if (const auto proxy = proxyArguments(words)) {
        launches_.proxies.push_back(
            parseArguments(std::span(words).subspan(*proxy), context_.findings).flags);
      }
      return;
    }
    Arguments arguments = parseArguments(std::span(words).subspan(*first), context_.findings);
    if (const Node path = arguments.flags.take("config"); path.present()) {
      Node flags = readConfig(file, path);
      arguments.open = arguments.open || !flags.present();
      // The command line wins over the file, flag by flag.
      for (const Node& flag : flags) {
        if (!arguments.flags[flag.key()].present()) {
          arguments.flags.set(flag.key(), flag);
        }
      }
    }
    add({.origin = words[*first - 1].origin,
         .file = file.path,
         .background = command["background"].isTrue(),
         .open = arguments.open,
         .flags = std::move(arguments.flags),
         .env = envOf(std::span(words).first(*first), command["env"])});
  }

  Node readConfig(const File& script, const Node& path) {
    for (const File& file : files_) {
      if (file.format != FileFormat::Json || baseName(file.path) != baseName(path.text())) {
        continue;
      }
      usedConfigs_.insert(&file);
      return configFlags(file.tree, context_.findings);
    }
    const std::string beside = joinPath(parentPath(script.path), path.text());
    const auto status = path.isString() ? context_.reader.status(beside) : std::nullopt;
    const SourcePtr source =
        status && !status->isFolder
            ? readSource(context_.reader, beside, path.origin, context_.findings)
            : nullptr;
    const Node config = source ? parseYaml(source, context_.findings) : Node();
    if (config.isObject()) {
      return configFlags(config, context_.findings);
    }
    context_.findings.skipped("the flags in the --config file", "name that file too");
    return {};
  }

  const Files& files_;
  const ReadContext& context_;
  std::map<std::string, const Node*> envs_;
  std::set<const File*> usedConfigs_;
  Launches launches_;
};

}  // namespace

Launches launchesIn(const Files& files, const ReadContext& context) {
  return LaunchReader(files, context).read();
}

std::vector<Instance> instancesOf(const std::vector<Process>& processes) {
  std::vector<Instance> instances;
  std::map<std::tuple<RoleKind, std::string, Int>, std::size_t> positions;
  for (const Process& process : processes) {
    const Text& master = process.masterAddress ? process.masterAddress : process.dpAddress;
    const bool joinsOthers = master && (process.nodes.above(1) || process.rank.given() ||
                                        process.localRanks.given() || process.startRank.given());
    const Int port = (process.masterAddress ? process.masterPort : process.rpcPort).valueOr(0);
    // Each host has a loopback address of its own.
    std::string leader = master.valueOr("");
    if (oneOf(leader, {"127.0.0.1", "::1", "localhost"})) {
      leader += process.address.empty() ? process.file : process.address;
    }
    const std::size_t position =
        joinsOthers
            ? positions.try_emplace({process.kind, leader, port}, instances.size()).first->second
            : instances.size();
    if (position == instances.size()) {
      instances.emplace_back();
    }
    instances[position].push_back(&process);
  }
  return instances;
}

bool isConfigFile(const Node& tree) {
  const auto has = [&](Words keys) {
    return std::ranges::any_of(tree,
                               [&](const Node& entry) { return oneOf(folded(entry.key()), keys); });
  };
  return !has({"hardware", "maxseqlen", "extends", "prefill", "decode", "mixed", "engine",
               "nodes"}) &&
         has({"tensorparallelsize", "dataparallelsize", "maxmodellen", "servedmodelname",
              "gpumemoryutilization", "trustremotecode", "maxnumseqs", "kvtransferconfig",
              "enableexpertparallel", "port"});
}

}  // namespace moeconf::vllm
