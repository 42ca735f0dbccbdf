// Instances that share a host, and what `diff` says about each host.
#include <random>

#include "container_support.hpp"
#include "program.hpp"

namespace moeconf::test::wrapping {
namespace {

using importing::renderTexts;
using serving::build;
using serving::Built;
using serving::expectVerdict;

// Shared hosts.

/// Each server of a host as `devices:port`.
std::string serversOn(const Built& built, std::string_view host) {
  Strings servers;
  for (const Node& process : built.tree(formatted("hosts/{}/start.sh", host))["processes"]) {
    servers.push_back(formatted("{}:{}", process["env"]["ASCEND_RT_VISIBLE_DEVICES"].text(),
                                process["flags"]["port"].text()));
  }
  return join(servers, " ");
}

TEST(SharedHost, InstancesAreSpreadWithTheirOwnDevicesAndPorts) {
  const Built built = build(kSmallModel + hostsNumbered({1, 2}) + "mixed: {instances: 3, tp: 4}");
  expectVerdict(built.diagnostics, "");
  EXPECT_EQ(serversOn(built, "n1"), "0,1,2,3:8000 4,5,6,7:8001");
  EXPECT_EQ(serversOn(built, "n2"), "0,1,2,3:8000");

  const Node& proxy = built.tree("proxy.sh")["flags"];
  EXPECT_EQ(join(textsOf(proxy["dp-hosts"]), " "), "192.0.2.1 192.0.2.2 192.0.2.1");
  EXPECT_EQ(join(textsOf(proxy["dp-ports"]), " "), "8000 8000 8001");
}

TEST(SharedHost, PrefillAndDecodeKeepTheirOwnFlags) {
  const std::string spec = kSmallModel + hostsNumbered({1}) +
                           "prefill: {instances: 1, dp: 1, tp: 4}\ndecode: {instances: 1, dp: 2, "
                           "tp: 2, env: {OWN: d}}\n";
  const Built built = build(spec);
  expectVerdict(built.diagnostics, "");
  EXPECT_EQ(serversOn(built, "n1"), "0,1,2,3:7100 4,5:7101 6,7:7102");

  const Node& processes = built.tree("hosts/n1/start.sh")["processes"];
  EXPECT_EQ(processes.at("/0/flags/kv-transfer-config/kv_role").text(), "kv_producer");
  EXPECT_EQ(processes.at("/2/flags/tensor-parallel-size").integer(), 2);
  EXPECT_FALSE(processes.at("/0/env/OWN").present() || built.tree("hosts/n1/env")["OWN"].present());
  EXPECT_EQ(processes.at("/1/env/OWN").text(), "d");

  const importing::Imported imported = importing::expectLossless(renderTexts(spec));
  EXPECT_FALSE(imported.spec["patch"].present()) << imported.story();
}

TEST(SharedHost, OneMindieDaemonRunsTheInstancesOfItsHost) {
  const std::string spec =
      kSmallMindie + hostsNumbered({1, 2}) + "tls: false\nmixed: {instances: 3, tp: 4}\n";
  const Built built = build(spec);
  expectVerdict(built.diagnostics, "");

  const Node& backend = built.tree("hosts/n1/config.json")["BackendConfig"];
  EXPECT_EQ(toCompactJson(backend["npuDeviceIds"]), "[[0,1,2,3],[4,5,6,7]]");
  EXPECT_EQ(backend["modelInstanceNumber"].integer(), 2);
  EXPECT_EQ(built.tree("hosts/n2/config.json").at("/BackendConfig/modelInstanceNumber").integer(),
            1);
  EXPECT_EQ(importing::expectLossless(renderTexts(spec)).spec.at("/mixed/instances").integer(), 3);
}

TEST(SharedHost, HostsAreSharedOnlyIfTheyAreTooFewAndTheDevicesSuffice) {
  const std::string roles = "mixed: {instances: 2, dp: 1, tp: 4}";
  EXPECT_EQ(serversOn(build(kSmallModel + hostsNumbered({1, 2}) + roles), "n1"), "0,1,2,3:8000");
  expectVerdict(build(kSmallModel + hostsNumbered({1}) + roles, "mixed.instances=3").diagnostics,
                "host-count");
  expectVerdict(
      build(kSmallModel + "hosts: [{address: 192.0.2.1, devices: 4}]\n" + roles).diagnostics,
      "host-count");
}

TEST(MixedProxy, ComesWithVersionTwoAndFollowsTheRelease) {
  const std::string spec =
      kSmallModel + hostsNumbered({1, 2}) + "mixed: {instances: 2, dp: 2, tp: 4}\n";
  const auto proxyWith = [&](std::string_view settings) {
    return renderTexts(spec, settings)["proxy.sh"];
  };

  EXPECT_TRUE(contains(proxyWith(""), "external_online_dp") &&
              contains(proxyWith(""), "--dp-hosts"));
  EXPECT_TRUE(contains(proxyWith("engineVersion=0.25"), "hybrid_proxy_server.py \\\n  --host"));
  EXPECT_TRUE(contains(proxyWith("engineVersion=0.25"), "--server-ports 8000 8000"));
  EXPECT_TRUE(
      contains(proxyWith("hosts=['2001:db8::1','2001:db8::2']"), "--dp-hosts '[2001:db8::1]'"));
  EXPECT_NE(proxyWith("version=1 proxy=true"), "");

  for (const std::string_view settings : {"version=1", "proxy=false", "mixed.instances=1 nodes=1",
                                          "engineVersion=0.11", "tls.cert=/w/c tls.key=/w/k"}) {
    EXPECT_EQ(proxyWith(settings), "") << settings;
  }
}

TEST(HostClash, SpecsThatAreCheckedTogetherMustKeepApart) {
  const std::string first = kSmallModel + hostsNumbered({1}) + kOneServer;
  const std::string second = replaced(first, "name: q\n", "name: r\n");
  const auto findings = [&](const std::string& other) {
    return checkInMemory({{"a.yaml", first}, {"b.yaml", other}}, {});
  };

  expectVerdict(findings(second), "host-clash?");
  EXPECT_TRUE(
      contains(describe(findings(second)), "a.yaml also uses device 0 and port 8000 on n1"));

  // The devices of a container count by the host's numbers.
  const std::string apart = "ports: {http: 8001}\nenv: {ASCEND_RT_VISIBLE_DEVICES: '4,5,6,7'}\n";
  expectVerdict(findings(second + apart + launchedBy("docker")), "");
  expectVerdict(
      findings(replaced(kSmallMindie, "name: q", "name: r") + hostsNumbered({1}) + kOneServer),
      "host-clash?");
  expectVerdict(findings(replaced(second, "192.0.2.1", "192.0.2.2")), "");
  expectVerdict(findings(first + "env: {A: 1}"), "");
}

// Actions.

Subject subjectOf(const Texts& texts) {
  const MemoryFiles files(texts);
  const Presets presets;
  Findings findings;
  std::optional<Subject> subject = loadSubject({.paths = {"."}}, {files, presets}, findings);
  EXPECT_TRUE(subject) << describe(findings.diagnostics());
  return std::move(subject).value();
}

Difference diffOfSpecs(const std::string& before, const std::string& after) {
  return diff(subjectOf({{"a.yaml", before}}), subjectOf({{"b.yaml", after}}));
}

/// Such as `scale: start n3, proxy restart`. It leaves out what is kept.
std::string actionsOf(const Difference& difference) {
  Strings steps;
  for (const HostStep& step : difference.rollout.hosts) {
    if (step.action != HostAction::Keep) {
      steps.push_back(formatted("{} {}", nameOf(step.action), step.name));
    }
  }
  if (difference.rollout.proxy != HostAction::Keep) {
    steps.push_back(formatted("proxy {}", nameOf(difference.rollout.proxy)));
  }
  return formatted("{}: {}", nameOf(difference.action), join(steps, ", "));
}

TEST(Rollout, EachChangeTouchesOnlyItsHosts) {
  const std::string spec =
      kSmallModel + launchedBy("docker") + kSplit + hostsNumbered({1, 2, 3, 4});
  const std::pair<std::string, std::string_view> cases[] = {
      {spec, "none: "},
      {replaced(spec, "tp: 2}", "tp: 2, maxBatchSize: 9}"), "restart: restart n3, restart n4"},
      {replaced(spec, "dp: 8, tp: 2", "dp: 4, tp: 4"),
       "restart: restart n1, restart n2, restart n3, restart n4, proxy restart"},
      {replaced(spec, "v0.23.0", "v0.23.1"),
       "restart: restart n1, restart n2, restart n3, restart n4, proxy restart"},
      {spec + "ports: {proxy: 2000}", "restart: proxy restart"},
      {spec + "logPath: /logs", "restart: restart n1, restart n2, restart n3, restart n4"},
      {spec + "patch: {hosts/n2/run.sh: {/servers/options/pids-limit: -1}}", "restart: restart n2"},
      {spec + "patch: {hosts/n4/env: {/A: 1}}", "restart: restart n3, restart n4"},
      {replaced(spec, "instances: 2", "instances: 3") +
           "  - {name: n5, address: 192.0.2.5, role: prefill, instance: 2}",
       "scale: start n5, proxy restart"}};

  for (const auto& [changed, actions] : cases) {
    EXPECT_EQ(actionsOf(diffOfSpecs(spec, changed)), actions) << changed;
    EXPECT_EQ(actionsOf(diff(subjectOf(renderTexts(spec)), subjectOf({{"b.yaml", changed}}))),
              actions)
        << changed;
  }
}

TEST(Rollout, ASecondMixedInstanceIsAScaleStepThatBringsTheProxy) {
  for (const std::string_view launcher : {"script", "docker", "compose"}) {
    const std::string one = kSmallModel + launchedBy(launcher) + hostsNumbered({1, 2}) +
                            "mixed: {instances: 1, nodesPerInstance: 1, tp: 4}";
    const std::string two = replaced(one, "instances: 1", "instances: 2");
    EXPECT_EQ(actionsOf(diffOfSpecs(one, two)), "scale: start n2, proxy start") << launcher;
    EXPECT_EQ(actionsOf(diffOfSpecs(two, one)), "scale: stop n2, proxy stop") << launcher;
  }

  const std::string pods = kSmallModel + launchedBy("kubernetes") + kSplit;
  EXPECT_EQ(actionsOf(diffOfSpecs(pods, replaced(pods, "instances: 2", "instances: 3"))),
            "scale: start q-prefill-2-0, proxy restart");
}

TEST(Rollout, RanksThatChangePlacesAreAChange) {
  const std::string spec = kSmallModel + "mixed: {dp: 6, tp: 4}\n";
  const Difference difference =
      diffOfSpecs(spec + hostsNumbered({1, 2, 3}), spec + hostsNumbered({1, 3, 2}));
  EXPECT_EQ(actionsOf(difference), "restart: restart n1, restart n3, restart n2");
  EXPECT_EQ(difference.rollout.pins.at(1).name, "n2");
}

TEST(Rollout, TheProgramPrintsPinsThatKeepTheHosts) {
  const Sandbox box;
  const std::string roles = replaced(kSplit, "instances: 2", "instances: 1");
  box.write("a.yaml", kSmallModel + kSplit + hostsNumbered({1, 2, 3, 4}));
  box.write("b.yaml", kSmallModel + roles + hostsNumbered({2, 3, 4}));
  ASSERT_EQ(box.run("render a.yaml -o a").status, 0);

  const std::string text = box.run("diff a b.yaml").out;
  EXPECT_TRUE(contains(
      text, "Hosts to stop: n1\nHosts to restart: n2\nHosts to keep: n3 n4\nProxy: restart\n"))
      << text;
  ASSERT_TRUE(contains(text, "only because of their order")) << text;

  const std::size_t first = text.find("  - {");
  box.write("b.yaml", kSmallModel + roles + "nic: eth0\nhosts:\n" +
                          text.substr(first, text.rfind("}\n") + 2 - first));
  const Node report = parse(box.run("diff a b.yaml --format json").out);
  EXPECT_EQ(report["action"].text(), "scale") << toJson(report);
  EXPECT_EQ(toCompactJson(report["hosts"].item(0)),
            R"({"name":"n2","action":"keep","address":"192.0.2.2"})");
  EXPECT_EQ(report["proxy"].text(), "restart");
  EXPECT_EQ(toCompactJson(report["proxyHost"]), R"({"from":"n1","to":"n2"})");
  EXPECT_EQ(report["pins"].size(), 0U);
}

// A series of scale steps.

/// Hosts with one instance each, which come and go at random.
class Fleet {
 public:
  explicit Fleet(unsigned seed) : random_(seed) {}

  std::string spec() const {
    std::string text = kSmallModel + launchedBy("compose") + "nic: eth0\n";
    for (const std::string_view role : {"prefill", "decode"}) {
      text += formatted("{}: {{instances: {}, dp: 2, tp: 4}}\n", role,
                        std::ranges::count(hosts_, role, &Member::role));
    }

    text += "hosts:\n";
    for (const Member& host : hosts_) {
      const std::string pin = host.instance ? formatted(", instance: {}", *host.instance) : "";
      text += formatted("  - {{name: n{0}, address: 192.0.2.{0}, role: {1}{2}}}\n", host.number,
                        host.role, pin);
    }
    return text;
  }

  void step() {
    const auto place = hosts_.begin() + static_cast<std::ptrdiff_t>(random_() % hosts_.size());
    if (random_() % 2 == 0 && std::ranges::count(hosts_, place->role, &Member::role) > 1) {
      hosts_.erase(place);
    } else {
      hosts_.insert(place, {++lastNumber_, random_() % 2 == 0 ? "prefill" : "decode"});
    }
  }

  bool wantsPins() { return random_() % 2 == 0; }

  void adopt(const std::vector<Host>& pins) {
    for (Member& host : hosts_) {
      const auto pin = std::ranges::find(pins, formatted("n{}", host.number), &Host::name);
      if (pin != pins.end()) {
        host.instance = pin->instance.value;
      }
    }
  }

 private:
  struct Member {
    Int number = 0;
    std::string_view role;
    std::optional<Int> instance;
  };

  std::mt19937 random_;
  std::vector<Member> hosts_{{1, "prefill"}, {2, "prefill"}, {3, "decode"}};
  Int lastNumber_ = 3;
};

std::string engineIdIn(const std::string& script) {
  const std::size_t start = script.find("\"engine_id\"");
  return script.substr(start, script.find(',', start) - start);
}

/// Does what the steps say to `live`, the start script that runs on each host.
void apply(const Rollout& rollout, const Texts& files, Texts& live) {
  for (const HostStep& step : rollout.hosts) {
    if (step.action == HostAction::Stop) {
      EXPECT_EQ(live.erase(step.name), 1U);
      continue;
    }

    const std::string& script = files.at(formatted("hosts/{}/start.sh", step.name));
    EXPECT_EQ(live.contains(step.name), step.action != HostAction::Start) << step.name;
    EXPECT_EQ(live[step.name] == script, step.action == HostAction::Keep) << step.name;
    if (step.action != HostAction::Keep) {
      live[step.name] = script;
    }
  }
}

TEST(Rollout, NoSeriesOfStepsGivesTwoLiveInstancesOneEngineId) {
  int stepsWithPins = 0;
  for (unsigned seed = 1; seed <= 4; ++seed) {
    Fleet fleet(seed);
    Texts deployed = renderTexts(fleet.spec());
    Texts live;
    for (const char* name : {"n1", "n2", "n3"}) {
      live[name] = deployed.at(formatted("hosts/{}/start.sh", name));
    }

    for (int step = 0; step < 6; ++step) {
      fleet.step();
      Difference difference = diff(subjectOf(deployed), subjectOf({{"spec.yaml", fleet.spec()}}));
      if (!difference.rollout.pins.empty() && fleet.wantsPins()) {
        fleet.adopt(difference.rollout.pins);
        difference = diff(subjectOf(deployed), subjectOf({{"spec.yaml", fleet.spec()}}));
        EXPECT_EQ(difference.action, Action::Scale)
            << fleet.spec() << toJson(differenceTree(difference));
        ++stepsWithPins;
      }

      SCOPED_TRACE(fleet.spec());
      const bool restarts =
          std::ranges::count(difference.rollout.hosts, HostAction::Restart, &HostStep::action) > 0;
      EXPECT_EQ(difference.action, restarts ? Action::Restart : Action::Scale)
          << toJson(differenceTree(difference));

      deployed = renderTexts(fleet.spec());
      apply(difference.rollout, deployed, live);

      std::set<std::string> ids;
      for (const auto& [name, script] : live) {
        EXPECT_TRUE(ids.insert(engineIdIn(script)).second) << name;
      }
    }
  }
  EXPECT_GT(stepsWithPins, 0);
}

TEST(Rollout, OneEngineIdForTwoInstancesIsReported) {
  const std::string spec = kSmallModel + kSplit + hostsNumbered({1, 2, 3, 4});
  expectVerdict(
      build(spec + "patch: {hosts/n2/start.sh: {/flags/kv-transfer-config/engine_id: '0'}}")
          .diagnostics,
      "kv-config?");
}

}  // namespace
}  // namespace moeconf::test::wrapping
