// `import` loses nothing of seeded random specs and scripts.
#include <random>

#include "import_support.hpp"
#include "program.hpp"
#include "spec_generator.hpp"

namespace moeconf::test::importing {
namespace {

TEST(RandomImport, RenderedFoldersOfEveryEngine) {
  SpecGenerator generator(11);
  for (std::size_t round = 0; round < 2 * kSpecKinds.size(); ++round) {
    const Node spec = generator.next();
    SCOPED_TRACE(toYaml(spec));

    std::string facts =
        formatted("hardware={} model.id={} model.quantization={}", spec["hardware"].text(),
                  spec.at("/model/id").text(), spec.at("/model/quantization").text());
    if (const Node& version = spec["engineVersion"]; version.present()) {
      facts += " engineVersion=" + version.text();
    }
    expectLossless(renderTexts(toYaml(spec)), {.facts = facts});
  }
}

class Dice {
 public:
  explicit Dice(unsigned seed) : random_(seed) {}

  /// The distributions of the standard library differ between its versions.
  Int below(Int bound) { return static_cast<Int>(random_() % static_cast<unsigned>(bound)); }
  bool coin() { return below(2) == 0; }
  std::string anyOf(Words choices) {
    return std::string(choices.begin()[below(std::ssize(choices))]);
  }

  std::string someOf(Words choices) {
    std::string text;
    for (const std::string_view choice : choices) {
      text += coin() ? choice : "";
    }
    return text;
  }

 private:
  std::mt19937 random_;
};

TEST(RandomImport, ManyInstancesOfEveryEngine) {
  Dice dice(11);
  for (const std::string engine : {"mindie", "vllm", "pymotor"}) {
    for (const bool isMixed : {true, false}) {
      const Int instances = 11 + dice.below(6);
      const Int nodesEach = engine == "pymotor" ? 1 : 1 + dice.below(2);
      const std::string role =
          formatted("{{tp: 4, nodesPerInstance: {}, instances: {}}}\n", nodesEach, instances);
      std::string spec =
          kQwenSpec + "engine: " + engine + "\n" +
          (isMixed ? "mixed: " + role
                   : "decode: {tp: 4, nodesPerInstance: 1, instances: 2}\nprefill: " + role);

      const bool runsOnHosts = engine == "vllm" || (engine == "mindie" && isMixed);
      spec += runsOnHosts ? hostsWithDevices(instances * nodesEach + (isMixed ? 0 : 2))
                          : "image: a:1\n";
      SCOPED_TRACE(spec);

      const Texts files = renderTexts(spec);
      EXPECT_TRUE(renderTexts(expectLossless(files, {.forSpec = "name=t"}).yaml()) == files);
    }
  }
}

/// vLLM scripts as people write them: one for each host, and one for the proxy.
class ScriptGenerator : private Dice {
 public:
  using Dice::Dice;

  /// A host's script is `<its address>.sh`.
  Texts next(Int leastInstances = 1) {
    files_.clear();
    proxyFlags_.clear();
    names_ = anyOf({"", " --served-model-name chat", " --served_model_name chat chat-v2"});

    if (coin()) {
      addRole("", leastInstances + below(3));
      return files_;
    }

    addRole("producer", leastInstances + below(2));
    addRole("consumer", 1);
    if (coin()) {
      files_["proxy.sh"] = "python3 load_balance_proxy_server_example.py" + proxyFlags_ +
                           someOf({" --port 1999", " --host 0.0.0.0", " --max-retries 5"});
    }
    return files_;
  }

 private:
  std::string roleVariables() {
    return someOf({"export HCCL_BUFFSIZE=512\n", "export NOTE='a b $c'\n", "export EMPTY=\n",
                   "export LD_PRELOAD=/lib/a.so:$LD_PRELOAD\n", "export TOKEN_FILE=$INHERITED\n",
                   "export PYTHONPATH=\"${PYTHONPATH}:/opt/x\"\n", "export OMP_NUM_THREADS=10\n",
                   "export LD_LIBRARY_PATH=/opt/lib:$LD_LIBRARY_PATH\n",
                   "nic=eth1\nexport GLOO_SOCKET_IFNAME=$nic\n",
                   "export HCCL_SOCKET_IFNAME=eth2\n"});
  }

  std::string roleFlags() {
    return names_ +
           someOf({" --max-model-len 8192", " --max-num-seqs 32", " --max-num-batched-tokens=4096",
                   " --gpu-memory-utilization 0.85", " --seed 7", " --trust-remote-code",
                   " --no-enable-prefix-caching", " --enforce-eager", " --enable-expert-parallel",
                   " --chat-template \"$INHERITED\"",
                   R"( --additional-config '{"enable_cpu_binding": true, "a.b": [1, 2]}')"});
  }

  std::string connectorFlag(const std::string& kvRole) {
    if (kvRole.empty()) {
      return "";
    }
    const Int port = 30000 + 100 * below(4);
    return formatted(
        R"( --kv-transfer-config '{{"kv_connector": "MooncakeConnectorV1", "kv_role": "kv_{}", )"
        R"("kv_port": {},{} "kv_connector_extra_config": {{"prefill": {{"dp_size": 2, )"
        R"("tp_size": 4}}, "decode": {{"dp_size": 2, "tp_size": 4}}}}}}')",
        kvRole, port, anyOf({"", R"( "engine_id": "e7",)"}));
  }

  std::string nextAddress() const { return formatted("10.0.0.{}", files_.size() + 8); }

  void addHost(const std::string& variables, const std::string& commands) {
    const std::string address = nextAddress();
    const std::string own = someOf({"export ONLY_HERE=1\n"});
    files_[address + ".sh"] = formatted("#!/bin/bash\nexport HCCL_IF_IP={}\n{}{}{}\nwait\n",
                                        address, variables, own, commands);
  }

  void addRole(const std::string& kvRole, Int instances) {
    const std::string variables = roleVariables();
    const std::string flags = roleFlags();
    const Int form = below(3);

    Strings hosts;
    Strings ports;
    for (Int instance = 0; instance < instances; ++instance) {
      const std::string leader = nextAddress();
      const Int port = 8000 + 10 * below(2);
      const std::string listens = anyOf({"", " --host 0.0.0.0", " --host $HCCL_IF_IP"});
      const std::string serve = "vllm serve /w/q --tensor-parallel-size 4 --data-parallel-size 2" +
                                flags + connectorFlag(kvRole) + listens;
      const std::string meets = formatted(" \\\n --data-parallel-address {}{}", leader,
                                          someOf({" --data-parallel-rpc-port 13389"}));
      hosts.push_back(leader);
      ports.push_back(std::to_string(port));

      if (form == 0) {
        addHost(variables, formatted("{} --port {}", serve, port));
      } else if (form == 1) {
        const std::string shared = serve + meets + " --data-parallel-size-local 1";
        addHost(variables,
                formatted("ASCEND_RT_VISIBLE_DEVICES=4,5,6,7 {} --port {}", shared, port));
        addHost(variables, shared + " --headless --data-parallel-start-rank 1");
      } else {
        hosts.push_back(leader);
        ports.push_back(std::to_string(port + 5));
        addHost(variables,
                formatted(
                    "ASCEND_RT_VISIBLE_DEVICES=4,5,6,7 {0} --data-parallel-rank 0 --port {1} &\n"
                    "ASCEND_RT_VISIBLE_DEVICES=0,1,2,3 {0} --data-parallel-rank 1 --port {2}{3} &",
                    serve + meets, port, port + 5, someOf({" --swap-space 2"})));
      }
    }

    const std::string side = kvRole == "producer" ? "prefiller" : "decoder";
    proxyFlags_ +=
        formatted(" --{0}-hosts {1} --{0}-ports {2}", side, join(hosts, " "), join(ports, " "));
  }

  Texts files_;
  std::string names_;
  std::string proxyFlags_;
};

TEST(RandomImport, HandWrittenScripts) {
  ScriptGenerator generator(11);
  for (int round = 0; round < 8; ++round) {
    const Texts files = generator.next(round < 7 ? 1 : 11);
    SCOPED_TRACE(testing::PrintToString(files));
    expectLossless(files);
  }
}

/// Records its arguments and its variables, each ended by a zero byte.
constexpr std::string_view kStandIn = R"(#!/bin/bash
record=$(mktemp "$RECORDS/XXXXXX")
printf '%s\0' "$@" >"$record.arguments"
env -0 >"$record.variables"
)";

Node flagValueOf(std::string_view word) {
  if (!word.starts_with('{')) {
    return word;
  }

  // vLLM takes this port as a number or as text.
  Node json = parse(std::string(word));
  json.set("kv_port", Text(json["kv_port"]).node());
  return json;
}

/// As argparse sees them: the last of a name wins, and some flags have defaults.
Node flagsIn(const std::string& record) {
  Node flags =
      Node::object({{"--host", Node::array({"0.0.0.0"})}, {"--port", Node::array({"8000"})}});
  std::string flag = "positional";
  flags.set(flag, Node::array());

  for (std::string_view word : split(record, std::string_view("\0", 1))) {
    if (word.starts_with("--")) {
      flag = replaced(word.substr(0, word.find('=')), "_", "-");
      flags.set(flag, Node::array());
      word.remove_prefix(std::min(flag.size() + 1, word.size()));
    }
    if (!word.empty()) {
      flags.find(flag)->push(flagValueOf(word));
    }
  }

  if (flags["--headless"].present()) {
    flags.take("--host");
  }
  return flags;
}

Node variablesIn(const std::string& record) {
  Node variables = Node::object();
  for (const std::string_view entry : split(record, std::string_view("\0", 1))) {
    const std::string_view name = entry.substr(0, entry.find('='));
    if (!oneOf(name, {"_", "SHLVL", "PWD", "OLDPWD", "RECORDS"})) {
      variables.set(name, entry.substr(name.size() + 1));
    }
  }
  return variables;
}

/// Runs a script under bash with the stand-ins in `bin`, and returns the paths of their records.
Strings recordsOfRun(const Sandbox& box, const std::string& script) {
  const Outcome outcome = box.shell(formatted(
      "rm -rf records; mkdir records\n"
      "env -i PATH=\"$PWD/bin:/usr/bin:/bin\" RECORDS=\"$PWD/records\" LD_PRELOAD=libm.so.6 "
      "LD_LIBRARY_PATH=/lib PYTHONPATH=/py INHERITED='x y' bash {} && ls records/*.arguments",
      script));
  EXPECT_EQ(outcome.status, 0) << outcome.err;

  Strings records;
  for (const std::string_view path : split(outcome.out, "\n")) {
    records.push_back(replaced(path, ".arguments", ""));
  }
  return records;
}

/// What each of a script's servers got, by port.
Node serversOf(const Sandbox& box, const std::string& script) {
  Node servers = Node::object();
  for (const std::string& record : recordsOfRun(box, script)) {
    Node flags = flagsIn(box.read(record + ".arguments"));
    const std::string port = flags["--port"].item(0).text();
    Node variables = variablesIn(box.read(record + ".variables"));
    servers.set(port, Node::object({{"flags", std::move(flags)}, {"env", std::move(variables)}}));
  }
  return servers;
}

/// The proxy's flags. The rendered script has its own path for the program.
Node proxyOf(const Sandbox& box, const std::string& script) {
  Node flags = flagsIn(box.read(recordsOfRun(box, script).at(0) + ".arguments"));
  flags.take("positional");
  return flags;
}

/// Writes the files, and into `out` those that their imported spec renders.
void writeBoth(const Sandbox& box, const Texts& files, const Imported& imported) {
  for (const auto& [path, text] : files) {
    box.write(path, text);
  }
  for (const auto& [path, text] : renderTexts(imported.yaml())) {
    box.write("out/" + path, text);
  }
}

void expectSameStart(const Node& original, const Node& again) {
  ASSERT_GT(original.size(), 0U);
  forEachDifference(original, again, [](const std::string& at, const Node& was, const Node& is) {
    ADD_FAILURE() << at << ": " << toCompactJson(was) << " became " << toCompactJson(is);
  });
}

/// Bash is the judge here, so that a mistake in moeconf's reader cannot hide itself.
TEST(RandomImport, ServersGetTheSameArgumentsAndVariablesUnderBash) {
  ScriptGenerator generator(12);
  for (int round = 0; round < 6; ++round) {
    const Texts files = generator.next(round < 5 ? 1 : 11);
    const Imported imported = importTexts(files);
    SCOPED_TRACE(imported.story());

    const Sandbox box;
    box.write("bin/vllm", std::string(kStandIn), 0750);
    box.write("bin/python3", std::string(kStandIn), 0750);
    writeBoth(box, files, imported);

    for (const auto& [path, text] : files) {
      if (path == "proxy.sh") {
        expectSameStart(proxyOf(box, path), proxyOf(box, "out/proxy.sh"));
      } else {
        const std::string again = formatted("out/hosts/{}/start.sh", replaced(path, ".sh", ""));
        expectSameStart(serversOf(box, path), serversOf(box, again));
      }
    }
  }
}

/// A folder for each MindIE node, with its config, a copy of its rank table and a script.
Texts nodeFolders(Dice& dice, Int instances) {
  const Texts rendered =
      renderTexts(kQwenSpec + hostsWithDevices(2 * instances) +
                  formatted("mixed: {{tp: 4, nodesPerInstance: 2, instances: {}}}", instances));
  const std::string variables = dice.someOf(
      {"export NPU_MEMORY_FRACTION=0.9\n", "export LD_PRELOAD=/lib/a.so:$LD_PRELOAD\n",
       "export NOTE='a b $c'\n", "export TOKEN_FILE=$INHERITED\n", "export WORLD_SIZE=16\n",
       "export GLOO_SOCKET_IFNAME=eth1\n", "export OMP_NUM_THREADS=10\n"});

  Texts files;
  for (Int number = 1; number <= 2 * instances; ++number) {
    const std::string node = formatted("n{}", number);
    const std::string& config = rendered.at("hosts/" + node + "/config.json");
    files[node + "/config.json"] = replaced(
        config, "\"maxLinkNum\": 1000", "\"maxLinkNum\": " + dice.anyOf({"1000", "500", "200"}));
    files[node + "/hccl.json"] =
        rendered.at(formatted("ranktable-{}.json", instances - (number + 1) / 2));
    files[node + "/run.sh"] = formatted(
        "export MIES_CONTAINER_IP={1} MIES_CONFIG_JSON_PATH={0}/config.json\n"
        "export RANK_TABLE_FILE={0}/hccl.json RANKTABLEFILE={0}/hccl.json\n{2}{3}"
        "mindieservice_daemon\n",
        node, parse(config).at("/ServerConfig/ipAddress").text(), variables,
        dice.someOf({"export ONLY_HERE=1\n"}));
  }
  return files;
}

/// The daemon's variables, with the content of each file in place of its path.
Node daemonOf(const Sandbox& box, const std::string& script) {
  const std::string record = recordsOfRun(box, script).at(0);
  Node variables = variablesIn(box.read(record + ".variables"));
  for (const char* name : {"MIES_CONFIG_JSON_PATH", "RANK_TABLE_FILE", "RANKTABLEFILE"}) {
    variables.set(name, parse(box.shell("cat " + variables[name].text()).out));
  }
  return variables;
}

TEST(RandomImport, DaemonsGetTheSameFilesAndVariablesUnderBash) {
  Dice dice(13);
  for (const Int instances : {2, 11}) {
    const Texts files = nodeFolders(dice, instances);
    const Imported imported = expectLossless(files);
    SCOPED_TRACE(imported.story());

    const Sandbox box;
    box.write("bin/mindieservice_daemon", std::string(kStandIn), 0750);
    writeBoth(box, files, imported);

    for (Int number = 1; number <= 2 * instances; ++number) {
      expectSameStart(daemonOf(box, formatted("n{}/run.sh", number)),
                      daemonOf(box, formatted("out/hosts/n{}/start.sh", number)));
    }
  }
}

}  // namespace
}  // namespace moeconf::test::importing
