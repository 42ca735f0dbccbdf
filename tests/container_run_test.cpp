// The scripts for containers run under bash, with the programs of tests/stand_ins/.
#include <filesystem>

#include <unistd.h>

#include "container_support.hpp"
#include "host_support.hpp"
#include "manual.hpp"

namespace moeconf::test::wrapping {
namespace {

/// A value that a shell, compose or Kubernetes would each change if they got the chance.
constexpr std::string_view kHostileText = R"(a  b #c $HOME ${X} $(POD_IP) $$ "d" 'e' `f` \g)";

class ContainerRun : public testing::Test {
 protected:
  ContainerRun() {
    box.write("state/source/examples/external_online_dp/dp_load_balance_proxy_server.py",
              "import os, sys\nos.execvp('serve', ['serve', sys.argv[2]] + sys.argv[1:])\n");
  }

  /// Tests that run side by side each have their own loopback addresses.
  Outcome shell(const std::string& script) const {
    const int id = getpid();
    return box.shell(
        formatted("export PATH={}:$PATH STATE=$PWD/state LOOPBACK=127.{}.{} HOST=local\n{}",
                  shellWord(sourcePath("tests/stand_ins")), 1 + id / 250 % 250, id % 250, script));
  }

  std::string outputOf(const std::string& script) const {
    const Outcome outcome = shell(script);
    EXPECT_EQ(outcome.status, 0) << script << "\n" << outcome.out << outcome.err;
    return outcome.out;
  }

  void render(const std::string& spec, std::string_view launcher) const {
    box.write("spec.yaml", spec + launchedBy(launcher));
    outputOf("rm -rf out state/started.* state/local; moeconf render spec.yaml -o out");
  }

  /// The arguments and our own variables of each server that has started, in a fixed order.
  Strings startedServers() const {
    Strings servers;
    for (const auto& entry : std::filesystem::directory_iterator(box.path("state"))) {
      if (!entry.path().filename().string().starts_with("started.")) {
        continue;
      }

      std::string server = replaced(readFile(entry.path() / "arguments"), "=", "\n");
      const std::string env = readFile(entry.path() / "env");
      std::vector<std::string_view> variables = split(env, "\n");
      std::ranges::sort(variables);
      for (const std::string_view variable : variables) {
        if (containsAny(variable.substr(0, variable.find('=')),
                        {"HCCL_", "ASCEND_RT", "GLOO_", "VLLM_HOST", "NOTE"})) {
          server.append(variable).append("\n");
        }
      }
      servers.push_back(std::move(server));
    }
    std::ranges::sort(servers);
    return servers;
  }

  Strings serversOfPlainScripts(const std::string& spec) const {
    render(spec, "script");
    outputOf("set -e; for script in out/hosts/*/start.sh; do $script; done");
    return startedServers();
  }

  /// Runs each pod of the manifest as a kubelet would. The pod on host number N has 192.0.2.N.
  void runPods() const {
    box.write("state/names", "");
    box.write("bin/getent", "#!/bin/sh\ngrep \" $2$\" \"$STATE/names\"\n", 0750);

    // PyYAML reads the manifest, so that a fault of our own reader cannot hide one of the writer.
    const Node objects = parse(
        outputOf("/usr/bin/python3 -c 'import json, sys, yaml; "
                 "print(json.dumps(list(yaml.safe_load_all(sys.stdin))))' <out/kubernetes.yaml"));

    Int host = 0;
    for (const Node& group : objects) {
      if (group["kind"].text() != "LeaderWorkerSet") {
        continue;
      }

      const Node& templates = group["spec"]["leaderWorkerTemplate"];
      const std::string leader = group["metadata"]["name"].text() + "-0";
      box.write("state/names", formatted("192.0.2.{} {}\n", host + 1, leader));

      for (Int rank = 0; rank < templates["size"].integer(); ++rank) {
        const Node& worker = templates["workerTemplate"];
        const Node& pod = rank == 0 ? firstPresent(templates["leaderTemplate"], worker) : worker;
        runPod(pod, objects,
               formatted("POD_IP=192.0.2.{} LWS_WORKER_INDEX={} LWS_LEADER_ADDRESS={}", ++host,
                         rank, leader));
      }
    }
  }

  void runPod(const Node& pod, const Node& objects, const std::string& variables) const {
    outputOf("rm -rf pod");
    for (const Node& source : pod.at("/spec/volumes/0/projected/sources")) {
      for (const Node& object : objects) {
        if (object["kind"].text() == "ConfigMap" &&
            equal(object["metadata"]["name"], source["configMap"]["name"])) {
          std::ranges::for_each(object["data"], [&](const Node& file) {
            box.write("pod/" + file.key(), file.text());
          });
        }
      }
    }

    std::string secrets;
    for (const Node& variable : pod.at("/spec/containers/0/env")) {
      if (const Node& secret = variable["valueFrom"]["secretKeyRef"]; secret.present()) {
        secrets += formatted(" {}={}-of-{}", variable["name"].text(), secret["key"].text(),
                             secret["name"].text());
      }
    }

    const std::string command =
        replaced(join(textsOf(pod.at("/spec/containers/0/args")), " "), "/moeconf/", "pod/");
    outputOf(formatted("PATH=$PWD/bin:$PATH {}{} {}", variables, secrets, command));
  }

  Sandbox box;
};

Strings layoutsWithHostileText() {
  const std::string quoted = toCompactJson(kHostileText);
  const std::string common =
      kSmallModel + hostsNumbered({1, 2, 3, 4}) + formatted("env: {{NOTE: {}}}\n", quoted);
  const std::string option = formatted("options: {{chat-template: {}}}", quoted);

  return {common + kSplit,
          common + formatted("mixed: {{instances: 2, dp: 4, tp: 4, {}}}\n", option),
          common + "mixed: {dp: 1, tp: 8, pp: 2}\n"};
}

TEST_F(ContainerRun, PodsStartTheServersThatThePlainScriptsDo) {
  for (const std::string& spec : layoutsWithHostileText()) {
    SCOPED_TRACE(spec);
    const Strings expected = serversOfPlainScripts(spec);
    ASSERT_GE(expected.size(), 2U);
    EXPECT_TRUE(contains(expected.front(), formatted("\nNOTE={}\n", kHostileText)));

    render(spec, "kubernetes");
    runPods();
    EXPECT_EQ(startedServers(), expected);
  }
}

TEST_F(ContainerRun, RunScriptsStartTheServersThatThePlainScriptsDo) {
  for (const std::string& spec : layoutsWithHostileText()) {
    SCOPED_TRACE(spec);
    const Strings expected = serversOfPlainScripts(spec);

    render(spec, "docker");
    outputOf(R"(set -e
      for script in out/hosts/*/run.sh; do
        export HOST=local/$(basename "${script%/*}")
        $script start servers
        while [[ $($script status servers) == *running* ]]; do sleep 0.02; done
      done)");
    EXPECT_EQ(startedServers(), expected);
  }
}

TEST_F(ContainerRun, APodFindsItsInterfaceAndItsSecrets) {
  render(kSmallModel +
             "mixed: {dp: 4, tp: 4, options: {api-key: {fromSecret: {name: a-b, key: c}}}}\n"
             "env: {NOTE: {fromSecret: {name: a, key: b-c}}}\n",
         "kubernetes");
  runPods();
  for (const std::string& server : startedServers()) {
    EXPECT_TRUE(contains(server, "--api-key\nc-of-a-b\n") && contains(server, "NOTE=b-c-of-a\n"))
        << server;
  }

  const std::string pod =
      "export PATH=$PWD/bin:$PATH MOECONF_SECRET_A_B_C=1 MOECONF_SECRET_A_B_C_=2 "
      "POD_IP=127.0.0.1\n";
  outputOf("rm -r state/started.*\n" + pod + "LWS_WORKER_INDEX=0 bash pod/pod.sh");
  EXPECT_TRUE(contains(startedServers().at(0), "GLOO_SOCKET_IFNAME=lo\n"));

  const Outcome lost = shell(
      pod + "LWS_WORKER_INDEX=1 LWS_LEADER_ADDRESS=gone MOECONF_LEADER_SECONDS=0 bash pod/pod.sh");
  EXPECT_EQ(lost.status, 1);
  EXPECT_TRUE(contains(lost.err, "the leader gone has no address")) << lost.err;
  outputOf("shellcheck pod/*.sh");
}

TEST_F(ContainerRun, EachActionOfARunScriptIsSafeToRepeat) {
  const std::string spec =
      kSmallModel + hostsNumbered({1}) + "mixed: {instances: 2, dp: 1, tp: 4}\n";
  render(spec, "docker");
  box.write("state/serve", "");
  const std::string run = "out/hosts/n1/run.sh ";

  EXPECT_EQ(shell(run + "status").status, 3);
  EXPECT_EQ(outputOf(run + "stop"), "");
  EXPECT_EQ(outputOf(run + "start"), "q-servers: started\nq-proxy: started\n");
  EXPECT_EQ(outputOf(run + "start"), "q-servers: already running\nq-proxy: already running\n");
  EXPECT_EQ(outputOf(run + "wait"), "q-servers: ready\nq-proxy: ready\n");
  EXPECT_TRUE(contains(outputOf(run + "logs proxy --tail 5"), "GET /healthcheck"));

  outputOf("moeconf render spec.yaml -o out --set mixed.options.seed=7");
  EXPECT_EQ(outputOf(run + "status"),
            "q-servers: running, healthy, from other files\nq-proxy: running, healthy\n");
  EXPECT_EQ(outputOf(run + "start"),
            "q-servers: stopped\nq-servers: started\nq-proxy: already running\n");
  EXPECT_EQ(outputOf(run + "stop"), "q-proxy: stopped\nq-servers: stopped\n");

  EXPECT_EQ(shell(run + "wait").status, 1);
  EXPECT_EQ(shell(run + "restart").status, 2);
  EXPECT_EQ(shell("touch state/daemon-is-down; " + run + "stop").status, 1);
}

TEST_F(ContainerRun, ARunScriptPassesPathsAndVariablesAsText) {
  render(kSmallModel + hostsNumbered({1}) + kOneServer + "env: {NOTE: {fromEnv: MINE}}\n" +
             formatted("mounts: {{{}: /x:y}}\n", toCompactJson(formatted("/{},", kHostileText))),
         "docker");
  outputOf("shellcheck out/hosts/n1/*.sh && moeconf check out --strict");

  const Outcome unset = shell("out/hosts/n1/run.sh start");
  EXPECT_EQ(unset.status, 1);
  EXPECT_TRUE(contains(unset.err, "MINE is empty or not set")) << unset.err;

  outputOf(
      "MINE='p w' out/hosts/n1/run.sh start; while [[ $(out/hosts/n1/run.sh status) == *running* "
      "]]; do sleep 0.02; done");
  EXPECT_TRUE(contains(startedServers().at(0), "NOTE=p w\n"));

  const std::string arguments = box.read("state/local/q-servers/arguments");
  EXPECT_TRUE(contains(arguments, formatted("\ntype=bind,\"source=/{},\",target=/x:y\n",
                                            replaced(kHostileText, "\"", "\"\""))))
      << arguments;
  EXPECT_FALSE(contains(arguments, "p w"));
}

TEST_F(ContainerRun, MindieStartsFromItsMountedFolder) {
  render(kSmallMindie + importing::hostsWithDevices(2) + "tls: false\nmixed: {dp: 4, tp: 4}\n",
         "docker");
  box.write("bin/mindie_llm_server",
            "#!/bin/sh\ncat \"$RANK_TABLE_FILE\" \"$MIES_CONFIG_JSON_PATH\"\n", 0750);

  const std::string log = outputOf(R"(PATH=$PWD/bin:$PATH; run=out/hosts/n1/run.sh
      $run start; while [[ $($run status) == *running* ]]; do sleep 0.02; done; $run logs)");
  EXPECT_TRUE(contains(log, "server_list") && contains(log, "ServerConfig")) << log;
}

// The manual's rollout script.

class RolloutScript : public ContainerRun {
 protected:
  RolloutScript() {
    const std::vector<FencedBlock> blocks = blocksOf("docs/rollout.md");
    box.write("rollout.sh", std::ranges::find(blocks, "bash", &FencedBlock::language)->text, 0750);
    box.write("state/serve", "");

    // All hosts share one made-up root. This machine has none of their addresses.
    hosts::writeHost(box, "state/root", 8);
    hosts::writeWeights(box, "state/root/w/q", "qwen3-30b-a3b");
    box.write("bin/moeconf",
              formatted(R"(#!/bin/sh
[ "$1" = preflight ] || exec {0} "$@"
echo "$HOST $*" >>"$STATE/calls"
exec {0} "$@" --root "$STATE/root"
)",
                        shellWord(MOECONF_PROGRAM)),
              0750);
  }

  /// Instances of two hosts each.
  Outcome rollOut(const std::vector<Int>& hosts, std::string_view variables = "",
                  const std::string& moreKeys = "") const {
    box.write("spec.yaml",
              kSmallModel + launchedBy("docker") + hostsNumbered(hosts) + moreKeys +
                  "ignore: [host-interface]\n" +
                  formatted("mixed: {{instances: {}, dp: 4, tp: 4}}\n", hosts.size() / 2));
    return shell(formatted(": >state/calls; PATH=$PWD/bin:$PATH {} ./rollout.sh spec.yaml deployed",
                           variables));
  }

  /// The last digit of each host's address on which a call had this text, in rising order.
  std::string hostsWith(std::string_view call) const {
    std::string digits;
    const std::string calls = box.read("state/calls");
    for (const std::string_view line : split(calls, "\n")) {
      const char digit = line[line.find(' ') - 1];
      if (contains(line, call) && !holds(digits, digit)) {
        digits += digit;
      }
    }
    std::ranges::sort(digits);
    return digits;
  }
};

TEST_F(RolloutScript, TouchesOnlyTheHostsThatDiffNames) {
  outputOf("shellcheck rollout.sh");

  const Outcome first = rollOut({1, 2, 3, 4});
  ASSERT_EQ(first.status, 0) << first.out << first.err;
  EXPECT_EQ(hostsWith("start.sh"), "1234");
  EXPECT_EQ(hostsWith("proxy.sh"), "1");
  EXPECT_TRUE(contains(first.out, "port 1999 answers") && contains(first.out, "qwen3-30b-a3b"))
      << first.out;

  const std::string calls = box.read("state/calls");
  EXPECT_LT(calls.rfind("start.sh"), calls.find("proxy.sh"));
  EXPECT_EQ(hostsWith("preflight"), "1234");
  EXPECT_LT(calls.rfind("preflight"), calls.find("start.sh"));

  EXPECT_EQ(rollOut({1, 2, 3, 4}).status, 0);
  EXPECT_EQ(hostsWith("ssh"), "");

  // A follower is replaced, so its leader restarts too. The proxy's list stays.
  EXPECT_EQ(rollOut({1, 2, 3, 5}).status, 0);
  EXPECT_EQ(hostsWith("ssh"), "345");
  EXPECT_EQ(hostsWith("start.sh"), "35");
  EXPECT_FALSE(box.has("state/192.0.2.4/q-servers"));
}

TEST_F(RolloutScript, ABrokenHostStopsItBeforeAnyChange) {
  outputOf("truncate -s -1 state/root/w/q/model-00001*");
  const Outcome broken = rollOut({1, 2});
  EXPECT_EQ(broken.status, 1);
  EXPECT_TRUE(contains(broken.out, "error[weight-files]")) << broken.out << broken.err;
  EXPECT_EQ(hostsWith("docker"), "");

  // A port counts once the old servers have stopped.
  hosts::writeWeights(box, "state/root/w/q", "qwen3-30b-a3b");
  box.write("state/root/proc/net/tcp", "0: 00000000:1F40 00000000:0000 0A 0:0 0:0 0 0 0 7\n");
  const Outcome busy = rollOut({1, 2});
  EXPECT_TRUE(contains(busy.out, "error[busy-port]")) << busy.out << busy.err;
  EXPECT_EQ(hostsWith("docker ps"), "12");
  EXPECT_EQ(hostsWith("start.sh"), "");
}

TEST_F(RolloutScript, FindsTheLogsBelowLogPath) {
  box.write("state/stuck", "192.0.2.1\n");
  const Outcome failed =
      rollOut({1, 2}, "WAIT_SECONDS=1", formatted("logPath: {}\n", box.path("my logs")));
  EXPECT_EQ(failed.status, 1);
  EXPECT_TRUE(contains(failed.err, "error[out-of-memory]") && contains(failed.err, "n1-0.log"))
      << failed.err;
}

TEST_F(RolloutScript, StopsAtAHostThatNeverGetsReady) {
  ASSERT_EQ(rollOut({1, 2}).status, 0);

  box.write("state/stuck", "192.0.2.3\n");
  const Outcome failed = rollOut({1, 2, 3, 4}, "WAIT_SECONDS=2");
  EXPECT_EQ(failed.status, 1);
  EXPECT_TRUE(contains(failed.err, "192.0.2.3 is loading") && contains(failed.err, "failed on n3"))
      << failed.err;
  EXPECT_EQ(hostsWith("proxy.sh"), "");
  EXPECT_FALSE(box.has("deployed/hosts/n3"));
  EXPECT_TRUE(contains(failed.err, "n3.log:2:1: error[out-of-memory]")) << failed.err;

  // The same command goes on once the fault is mended, and the first instance has never stopped.
  box.write("state/stuck", "");
  const Outcome mended = rollOut({1, 2, 3, 4});
  EXPECT_EQ(mended.status, 0) << mended.err;
  EXPECT_EQ(hostsWith("docker stop q-servers"), "34");
  EXPECT_EQ(hostsWith("proxy.sh"), "1");
}

}  // namespace
}  // namespace moeconf::test::wrapping
