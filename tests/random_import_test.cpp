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

/// Scripts as people write them: one for each host, and one for the proxy.
class ScriptGenerator {
 public:
  explicit ScriptGenerator(unsigned seed) : random_(seed) {}

  /// A host's script is `<its address>.sh`.
  Texts next() {
    files_.clear();
    proxyFlags_.clear();
    names_ = anyOf({"", " --served-model-name chat", " --served_model_name chat chat-v2"});

    if (coin()) {
      addRole("", 1 + below(3));
      return files_;
    }

    addRole("producer", 1 + below(2));
    addRole("consumer", 1);
    if (coin()) {
      files_["proxy.sh"] = "python3 load_balance_proxy_server_example.py" + proxyFlags_ +
                           someOf({" --port 1999", " --host 0.0.0.0", " --max-retries 5"});
    }
    return files_;
  }

 private:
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

  std::mt19937 random_;
  Texts files_;
  std::string names_;
  std::string proxyFlags_;
};

TEST(RandomImport, HandWrittenScripts) {
  ScriptGenerator generator(11);
  for (int round = 0; round < 12; ++round) {
    const Texts files = generator.next();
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

/// Runs a script under bash, and returns what each of its servers got, by port.
Node serversOf(const Sandbox& box, const std::string& script) {
  const Outcome outcome = box.shell(formatted(
      "rm -rf records; mkdir records\n"
      "env -i PATH=\"$PWD/bin:/usr/bin:/bin\" RECORDS=\"$PWD/records\" LD_PRELOAD=libm.so.6 "
      "LD_LIBRARY_PATH=/lib PYTHONPATH=/py INHERITED='x y' bash {} && ls records/*.arguments",
      script));
  EXPECT_EQ(outcome.status, 0) << outcome.err;

  Node servers = Node::object();
  for (const std::string_view path : split(outcome.out, "\n")) {
    Node flags = flagsIn(box.read(std::string(path)));
    const std::string port = flags["--port"].item(0).text();
    Node variables = variablesIn(box.read(replaced(path, ".arguments", ".variables")));
    servers.set(port, Node::object({{"flags", std::move(flags)}, {"env", std::move(variables)}}));
  }
  return servers;
}

/// Bash is the judge here, so that a mistake in moeconf's reader cannot hide itself.
TEST(RandomImport, ServersGetTheSameArgumentsAndVariablesUnderBash) {
  ScriptGenerator generator(12);
  for (int round = 0; round < 4; ++round) {
    const Texts files = generator.next();
    const Imported imported = importTexts(files);
    const Sandbox box;
    box.write("bin/vllm", std::string(kStandIn), 0750);
    for (const auto& [path, text] : renderTexts(imported.yaml())) {
      box.write("out/" + path, text);
    }

    for (const auto& [path, text] : files) {
      if (path == "proxy.sh") {
        continue;
      }
      box.write(path, text);
      const Node original = serversOf(box, path);
      const Node again =
          serversOf(box, formatted("out/hosts/{}/start.sh", replaced(path, ".sh", "")));

      ASSERT_GT(original.size(), 0U);
      forEachDifference(original, again,
                        [&](const std::string& at, const Node& was, const Node& is) {
                          ADD_FAILURE() << at << ": " << toCompactJson(was) << " became "
                                        << toCompactJson(is) << "\n"
                                        << imported.story();
                        });
    }
  }
}

}  // namespace
}  // namespace moeconf::test::importing
