// Rendered scripts, run under bash with stand-ins for `vllm` and the proxy.
#include <set>

#include "program.hpp"
#include "vllm_support.hpp"

namespace moeconf::test::serving {
namespace {

/// One call of a stand-in.
struct Call {
  Strings words;
  std::map<std::string, std::string> env;

  Strings values(std::string_view flag) const {
    auto first = std::ranges::find(words, flag);
    if (first != words.end()) {
      ++first;
    }
    return {first, std::find_if(first, words.end(),
                                [](const std::string& word) { return word.starts_with("--"); })};
  }
  std::string value(std::string_view flag) const { return join(values(flag), " "); }
};

class VllmLaunch : public testing::Test {
 protected:
  void render(const std::string& spec, const std::string& flags = "") {
    box.write("spec.yaml", spec);
    const Outcome outcome = box.run("render spec.yaml -o 'the out' " + flags);
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    expectVerdict(box.check("'the out'"), "");
    expectVerdict(box.check("'the out'/hosts/*/start.sh 'the out/proxy.sh'"), "");
  }

  std::vector<Call> calls(const std::string& script) {
    for (const std::string program : {"vllm", "python3"}) {
      box.write("bin/" + program,
                "#!/bin/bash\n{ printf '%s\\0' \"$@\" ENV; env -0; } >\"$CALLS/$$\"\n", 0750);
    }
    const Outcome outcome = box.shell(
        "rm -rf calls; mkdir calls; export CALLS=$PWD/calls PATH=$PWD/bin:$PATH\n"
        "(cd bin && \"../the out/" +
        script + "\") && ls calls");
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    std::vector<Call> found;
    for (const std::string_view name : split(outcome.out, "\n")) {
      const std::string record = box.read(formatted("calls/{}", name));
      Call& call = found.emplace_back();
      bool inEnv = false;
      for (const std::string_view word : split(record, std::string_view("\0", 1))) {
        if (inEnv) {
          call.env.emplace(word.substr(0, word.find('=')), word.substr(word.find('=') + 1));
        }
        inEnv = inEnv || word == "ENV";
        if (!inEnv) {
          call.words.emplace_back(word);
        }
      }
    }
    return found;
  }
  std::vector<Call> callsOn(int host) { return calls(formatted("hosts/10.0.0.{}/start.sh", host)); }

  /// Runs the first host's two servers, which note the signal that stops them, and then `action`
  /// once both are up.
  Outcome supervised(const std::string& action) {
    box.write("bin/vllm", R"sh(#!/bin/bash
me=${ASCEND_RT_VISIBLE_DEVICES%%,*}
for signal in HUP INT TERM; do trap "echo $signal >got.$me; exit 0" $signal; done
echo $$ >pid.$me
for ((i = 0; i < 1200; i++)); do sleep 0.05; done
)sh",
              0750);
    return box.shell(
        "rm -f got.* pid.*; set -m; PATH=$PWD/bin:$PATH\n'the out/hosts/10.0.0.1/start.sh' & "
        "script=$!\nset "
        "+m\n"
        "until [[ -s pid.0 && -s pid.8 ]] || ! kill -0 $script; do sleep 0.02; done\n" +
        action + "\nwait $script; echo $? $(cat got.*)");
  }

  Sandbox box;
};

void expectFlags(const Call& call, const std::map<std::string, std::string>& wanted) {
  for (const auto& [flag, value] : wanted) {
    EXPECT_TRUE(holds(call.words, flag)) << flag;
    if (value.starts_with('{')) {
      EXPECT_TRUE(equal(parse(call.value(flag)), parse(value))) << call.value(flag);
    } else {
      EXPECT_EQ(call.value(flag), value) << flag;
    }
  }
}

void expectRecipe(const Call& call, bool prefill) {
  expectFlags(call, {{"serve", "/weights/ds"},
                     {"--host", "0.0.0.0"},
                     {"--enable-expert-parallel", ""},
                     {"--seed", "1024"},
                     {"--max-model-len", "65536"},
                     {"--trust-remote-code", ""},
                     {"--quantization", "ascend"},
                     {"--no-enable-prefix-caching", ""},
                     {"--speculative-config", "{method: mtp, num_speculative_tokens: 1}"},
                     {"--data-parallel-size", prefill ? "2" : "32"},
                     {"--tensor-parallel-size", prefill ? "8" : "1"},
                     {"--max-num-batched-tokens", prefill ? "16384" : "256"},
                     {"--max-num-seqs", prefill ? "8" : "28"},
                     {"--gpu-memory-utilization", prefill ? "0.9" : "0.92"}});
  EXPECT_EQ(holds(call.words, "--enforce-eager"), prefill);
  if (!prefill) {
    expectFlags(call,
                {{"--compilation-config", "{cudagraph_mode: FULL_DECODE_ONLY}"},
                 {"--additional-config",
                  "{recompute_scheduler_enable: true, multistream_overlap_shared_expert: true, "
                  "finegrained_tp_config: {lmhead_tensor_parallel_size: 16}}"}});
  }
  const Node transfer = parse(call.value("--kv-transfer-config"));
  EXPECT_EQ(transfer["kv_connector"].text(), "MooncakeConnectorV1");
  EXPECT_EQ(transfer["kv_role"].text(), prefill ? "kv_producer" : "kv_consumer");
  EXPECT_TRUE(
      equal(transfer["kv_connector_extra_config"],
            parse("{prefill: {dp_size: 2, tp_size: 8}, decode: {dp_size: 32, tp_size: 1}}")));
  EXPECT_EQ(call.env.at("HCCL_BUFFSIZE"), prefill ? "256" : "1100");
  EXPECT_EQ(call.env.at("GLOO_SOCKET_IFNAME"), "eth0");
  EXPECT_TRUE(contains(call.env.at("LD_LIBRARY_PATH"), "mooncake"));
}

TEST_F(VllmLaunch, FourNodesStartEachRankOnceAsTheVendorsRecipeDoes) {
  render(recipeSpec());
  std::map<std::string, std::multiset<Int>> ranks;
  std::map<std::string, std::multiset<std::string>> endpoints;
  for (int host = 1; host <= 4; ++host) {
    const std::string address = formatted("10.0.0.{}", host);
    std::multiset<Int> devices;
    std::set<Int> ports{1999, 12321};
    for (const Call& call : callsOn(host)) {
      expectRecipe(call, host <= 2);
      EXPECT_EQ(call.env.at("HCCL_IF_IP"), address);
      const Int rank = std::stol(call.value("--data-parallel-rank"));
      ranks[call.value("--data-parallel-address")].insert(rank);
      endpoints[host <= 2 ? "--prefiller" : "--decoder"].insert(address + ":" +
                                                                call.value("--port"));
      EXPECT_TRUE(ports.insert(std::stol(call.value("--port"))).second);
      const auto own = split(call.env.at("ASCEND_RT_VISIBLE_DEVICES"), ",");
      EXPECT_EQ(own.size(), host <= 2 ? 8U : 1U);
      Int kvPort = std::stol(parse(call.value("--kv-transfer-config"))["kv_port"].text()) +
                   rank * std::ssize(own);
      for (const std::string_view device : own) {
        devices.insert(*parseInteger(device));
        EXPECT_GE(kvPort, 36000);
        EXPECT_TRUE(ports.insert(kvPort++).second);
      }
    }
    EXPECT_EQ(devices, (std::multiset<Int>{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15}));
  }
  std::multiset<Int> all;
  for (Int rank = 0; rank < 32; ++rank) {
    all.insert(rank);
  }
  EXPECT_EQ(ranks,
            (decltype(ranks){{"10.0.0.1", {0, 1}}, {"10.0.0.2", {0, 1}}, {"10.0.0.3", all}}));

  const Call proxy = calls("proxy.sh").at(0);
  EXPECT_EQ(baseName(proxy.words.at(0)), "load_balance_proxy_server_example.py");
  for (const auto& [side, wanted] : endpoints) {
    const Strings hosts = proxy.values(side + "-hosts");
    std::multiset<std::string> listedEndpoints;
    for (const std::string& port : proxy.values(side + "-ports")) {
      listedEndpoints.insert(hosts.at(listedEndpoints.size()) + ":" + port);
    }
    EXPECT_EQ(listedEndpoints, wanted);
  }
}

TEST_F(VllmLaunch, InternalDpHasOneServerAndHeadlessFollowers) {
  render(recipeSpec(), "--set decode.launch=internal --set kvConnector=MooncakeLayerwiseConnector");
  expectFlags(callsOn(3).at(0), {{"--port", "7100"},
                                 {"--data-parallel-size-local", "16"},
                                 {"--data-parallel-address", "10.0.0.3"}});
  const auto followers = callsOn(4);
  ASSERT_EQ(followers.size(), 1U);
  expectFlags(followers[0], {{"--headless", ""},
                             {"--data-parallel-start-rank", "16"},
                             {"--data-parallel-address", "10.0.0.3"}});
  const Call proxy = calls("proxy.sh").at(0);
  EXPECT_TRUE(contains(proxy.words.at(0), "layerwise"));
  expectFlags(
      proxy,
      {{"--host", "10.0.0.1"}, {"--decoder-hosts", "10.0.0.3"}, {"--decoder-ports", "7100"}});
}

TEST_F(VllmLaunch, OneRankSpansNodes) {
  render(recipeSpec(), "--set 'prefill={nodesPerInstance: 2, dp: 1, tp: 16, pp: 2}'");
  const Call leader = callsOn(1).at(0);
  expectFlags(leader, {{"--nnodes", "2"},
                       {"--node-rank", "0"},
                       {"--master-addr", "10.0.0.1"},
                       {"--pipeline-parallel-size", "2"}});
  EXPECT_FALSE(holds(leader.words, "--headless") || holds(leader.words, "--data-parallel-rank"));
  EXPECT_EQ(parse(leader.value("--kv-transfer-config"))
                .at("/kv_connector_extra_config/prefill/pp_size")
                .integer(),
            2);
  expectFlags(callsOn(2).at(0), {{"--node-rank", "1"},
                                 {"--headless", ""},
                                 {"--master-addr", "10.0.0.1"},
                                 {"--master-port", leader.value("--master-port")}});
  EXPECT_EQ(calls("proxy.sh").at(0).value("--prefiller-hosts"), "10.0.0.1");
}

TEST_F(VllmLaunch, ARankWithPipelineStagesGetsAllItsDevices) {
  render(recipeSpec(), "--set prefill.tp=4 --set prefill.pp=2");
  std::set<std::string> devices;
  for (const Call& call : callsOn(1)) {
    devices.insert(call.env.at("ASCEND_RT_VISIBLE_DEVICES"));
  }
  EXPECT_EQ(devices, (std::set<std::string>{"0,1,2,3,4,5,6,7", "8,9,10,11,12,13,14,15"}));
}

TEST_F(VllmLaunch, Ipv6HostsListenOnIpv6) {
  render(recipeSpec(), R"(--set 'hosts=["fd00::1", "fd00::2", "fd00::3", "fd00::4"]')");
  const Call call = calls("hosts/fd00--4/start.sh").at(0);
  expectFlags(call, {{"--host", "::"}, {"--data-parallel-address", "fd00::3"}});
  EXPECT_EQ(call.env.at("HCCL_IF_IP"), "fd00::4");
}

const char* const kAwkwardValues = R"yaml(logPath: "@/log $(touch ran) dir"
env: {NOTE: "a \"b\" 'c' $(touch ran) `touch ran` \\ #"}
prefill: {options: {chat-template: "it's $(touch ran) \"*\"\n;", hf-overrides: {note: "'$HOME'"}}}
)yaml";

TEST_F(VllmLaunch, ValuesStayText) {
  render(replaced(recipeSpec(), "/weights/ds", "'/my weights/$(touch ran)'") +
         replaced(kAwkwardValues, "@", box.path("logs")));
  const Call call = callsOn(1).at(0);
  EXPECT_EQ(call.words.at(1), "/my weights/$(touch ran)");
  EXPECT_EQ(call.env.at("NOTE"), "a \"b\" 'c' $(touch ran) `touch ran` \\ #");
  EXPECT_EQ(call.values("--chat-template"), Strings{"it's $(touch ran) \"*\"\n;"});
  EXPECT_EQ(parse(call.value("--hf-overrides"))["note"].text(), "'$HOME'");
  EXPECT_TRUE(box.has("logs/log $(touch ran) dir/10.0.0.1-1.log"));
}

TEST_F(VllmLaunch, ShellcheckIsClean) {
  if (box.shell("command -v shellcheck").status != 0) {
    GTEST_SKIP() << "shellcheck is not installed";
  }
  render(recipeSpec() + replaced(kAwkwardValues, "@", ""));
  const Outcome outcome =
      box.shell("shellcheck 'the out'/hosts/10.0.0.[13]/start.sh 'the out/proxy.sh'");
  EXPECT_EQ(outcome.status, 0) << outcome.out;
}

TEST_F(VllmLaunch, ADyingServerStopsTheRestAndFailsTheScript) {
  render(recipeSpec());
  EXPECT_EQ(supervised("kill -KILL $(cat pid.8)").out, "137 TERM\n");
}

TEST_F(VllmLaunch, SignalsArePassedOn) {
  render(recipeSpec());
  EXPECT_EQ(supervised("kill -TERM $script").out, "143 TERM TERM\n");
  // A shell cannot catch a signal that it was started to ignore, as under nohup.
  for (const auto& [signal, wanted] :
       {std::pair("HUP", "129 HUP HUP\n"), std::pair("INT", "130 INT INT\n")}) {
    if (!box.shell(formatted("trap -p {}", signal)).out.empty()) {
      continue;
    }
    EXPECT_EQ(supervised(formatted("kill -{} $script", signal)).out, wanted);
  }
}

}  // namespace
}  // namespace moeconf::test::serving
