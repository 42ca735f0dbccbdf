// What the launchers docker, compose and kubernetes write, and how it is read again.
#include "container_support.hpp"
#include "program.hpp"

namespace moeconf::test::wrapping {
namespace {

using importing::renderTexts;
using serving::build;
using serving::Built;
using serving::expectVerdict;

constexpr std::array kContainerLaunchers{"docker", "compose", "kubernetes"};
constexpr std::string_view kWorkerPod =
    "/LeaderWorkerSet/q-mixed-0/spec/leaderWorkerTemplate/workerTemplate";

Built buildWith(std::string_view launcher, const std::string& more) {
  return build(kSmallModel + launchedBy(launcher) + hostsNumbered({1, 2, 3, 4}) + more);
}

Node dockerOptions(const Built& built, std::string_view host = "n1") {
  return built.tree(formatted("hosts/{}/run.sh", host))["servers"]["options"];
}

std::string visibleDevices(const Built& built) {
  return built.tree("hosts/n1/start.sh").at("/processes/0/env/ASCEND_RT_VISIBLE_DEVICES").text();
}

bool hasMount(const Node& options, std::string_view part) {
  return std::ranges::any_of(options["mount"],
                             [&](const Node& mount) { return contains(mount.text(), part); });
}

// Devices, mounts and health checks.

TEST(Containers, APartOfANodeGetsItsOwnDevicesAndCountsThemFromZero) {
  const std::string upperHalf = kOneServer + "env: {ASCEND_RT_VISIBLE_DEVICES: '4,5,6,7'}\n";
  const Built built = buildWith("docker", upperHalf);
  expectVerdict(built.diagnostics, "");

  EXPECT_EQ(join(textsOf(dockerOptions(built)["device"]), " "),
            "/dev/davinci4 /dev/davinci5 /dev/davinci6 /dev/davinci7 /dev/davinci_manager "
            "/dev/devmm_svm /dev/hisi_hdc");
  EXPECT_EQ(visibleDevices(built), "0,1,2,3");
  EXPECT_EQ(dockerOptions(built)["shm-size"].text(), "16g");
  EXPECT_FALSE(dockerOptions(built)["privileged"].present());

  const Built privileged =
      buildWith("docker", upperHalf + "container: {privileged: true, shmSize: 2GiB}");
  EXPECT_EQ(visibleDevices(privileged), "4,5,6,7");
  EXPECT_TRUE(dockerOptions(privileged)["privileged"].isTrue());
  EXPECT_EQ(dockerOptions(privileged)["shm-size"].text(), "2g");
}

TEST(Containers, TheHardwareDecidesOnTheDeviceFiles) {
  const std::string spec =
      kSmallModel + launchedBy("docker") + hostsNumbered({1}) + "mixed: {dp: 1, tp: 1}\n";

  const Built pair = build(spec, "hardware=A3 env.ASCEND_RT_VISIBLE_DEVICES=3");
  EXPECT_TRUE(join(textsOf(dockerOptions(pair)["device"]), " ")
                  .starts_with("/dev/davinci2 /dev/davinci3 /dev/davinci_"));
  EXPECT_EQ(visibleDevices(pair), "1");

  const Node newer = dockerOptions(build(spec, "hardware=950DT"));
  EXPECT_TRUE(holds(textsOf(newer["device"]), "/dev/uburma"));
  EXPECT_TRUE(hasMount(newer, "/etc/hixlep"));
}

TEST(Containers, TheWeightsAreMountedWithoutHidingTheImage) {
  const std::pair<std::string_view, std::string_view> cases[] = {
      {"/data/w/q", "/data/w"},
      {"/root/q", "/root/q"},
      {"/q", "/q"},
      {"/hub/models--q/snapshots/1f", "/hub/models--q"}};
  const std::string spec = kSmallModel + launchedBy("docker") + hostsNumbered({1}) + kOneServer;

  for (const auto& [weights, mount] : cases) {
    const Built built = build(spec, formatted("model.path={}", weights));
    expectVerdict(built.diagnostics, "");
    EXPECT_TRUE(hasMount(dockerOptions(built), formatted("source={0},target={0},readonly", mount)))
        << weights;
  }

  const Built moved = build(spec + "mounts: {/nfs/q: /w/q}");
  expectVerdict(moved.diagnostics, "");
  EXPECT_FALSE(hasMount(dockerOptions(moved), "source=/w"));
}

TEST(Containers, OnlyNodesWithHttpHaveAHealthCheck) {
  const Built built = buildWith("docker", "mixed: {dp: 4, tp: 4}\n");
  EXPECT_TRUE(dockerOptions(built)["health-cmd"].text().ends_with(" http://192.0.2.1:8000/health"));
  EXPECT_FALSE(dockerOptions(built, "n2")["health-cmd"].present());
  EXPECT_TRUE(hasMount(dockerOptions(built, "n2"), "/etc/hccn.conf"));
  EXPECT_FALSE(hasMount(dockerOptions(buildWith("docker", kOneServer)), "/etc/hccn.conf"));

  const Node group = buildWith("kubernetes", "mixed: {dp: 4, tp: 4}\n")
                         .tree("kubernetes.yaml")
                         .at("/LeaderWorkerSet/q-mixed-0/spec/leaderWorkerTemplate");
  EXPECT_EQ(group.at("/leaderTemplate/spec/containers/0/startupProbe/failureThreshold").integer(),
            360);
  EXPECT_FALSE(group.at("/workerTemplate/spec/containers/0/startupProbe").present());
  EXPECT_FALSE(group.at("/workerTemplate/spec/containers/0/command").present());
}

TEST(Containers, MindieIsCheckedOnItsManagementPort) {
  const std::string spec = kSmallMindie + launchedBy("docker") + hostsNumbered({1}) + kOneServer;
  EXPECT_TRUE(dockerOptions(build(spec, "tls=false"))["health-cmd"].text().ends_with(
      "http://192.0.2.1:1026/health"));

  // The port may ask for a client's certificate.
  EXPECT_TRUE(contains(dockerOptions(build(spec))["health-cmd"].text(), "create_connection"));
}

TEST(Containers, TheProxyRunsOnTheFirstHostOnly) {
  const Built built = buildWith("compose", kSplit);
  expectVerdict(built.diagnostics, "");
  EXPECT_EQ(built.tree("hosts/n1/compose.yaml")["services"].keys(), (Strings{"servers", "proxy"}));
  EXPECT_EQ(built.tree("hosts/n2/compose.yaml")["services"].keys(), Strings{"servers"});
  EXPECT_FALSE(built.tree("hosts/n1/compose.yaml").at("/services/proxy/devices").present());
}

TEST(Containers, ANewImageIsDriftExceptForPlainScripts) {
  const std::string spec = kSmallModel + hostsNumbered({1}) + kOneServer;
  for (const std::string_view launcher : kContainerLaunchers) {
    EXPECT_NE(renderTexts(spec + launchedBy(launcher)),
              renderTexts(spec + launchedBy(launcher), "image=vllm-ascend:v0.23.1"));
  }

  EXPECT_TRUE(contains(describe(build(spec).diagnostics), "no file holds the image"));
  EXPECT_TRUE(contains(describe(build(spec).diagnostics), "docker, compose or kubernetes"));
}

TEST(Containers, TheFingerprintFollowsTheValuesAndNotTheirOrder) {
  const auto fingerprint = [](const std::string& env) {
    return buildWith("compose", kOneServer + env)
        .tree("hosts/n1/compose.yaml")
        .at("/services/servers/labels/moeconf.fingerprint")
        .text();
  };
  EXPECT_EQ(fingerprint("env: {A: 1, B: 2}"), fingerprint("env: {B: '2', A: 1}"));
  EXPECT_NE(fingerprint("env: {A: 1, B: 2}"), fingerprint("env: {A: 2, B: 1}"));
  EXPECT_NE(fingerprint(""), fingerprint("patch: {start.sh: {/flags/seed: 7}}"));
}

// Kubernetes.

TEST(Kubernetes, VolcanoGetsAscendsAnnotations) {
  const Built built =
      build(kSmallModel + launchedBy("kubernetes") +
                "mixed: {dp: 8, tp: 4}\n"
                "kubernetes: {scheduler: volcano, superPod: true, hostNetwork: true}",
            "hardware=A3");
  expectVerdict(built.diagnostics, "");

  const Node pod = built.tree("kubernetes.yaml").at(kWorkerPod);
  EXPECT_EQ(pod["metadata"]["annotations"]["huawei.com/schedule_policy"].text(), "chip2-node16-sp");
  EXPECT_TRUE(equal(pod["metadata"]["annotations"]["sp-block"], "32"));
  EXPECT_EQ(pod.at("/spec/nodeSelector/accelerator-type").text(), "module-a3-16-super-pod");
  EXPECT_EQ(pod.at("/spec/containers/0/env/1/valueFrom/fieldRef/fieldPath").text(),
            "metadata.annotations['huawei.com/Ascend910']");
  EXPECT_EQ(pod.at("/spec/containers/0/resources/limits")["huawei.com/Ascend910"].integer(), 16);
  EXPECT_EQ(pod.at("/spec/dnsPolicy").text(), "ClusterFirstWithHostNet");

  const std::string plain =
      renderTexts(kSmallModel + launchedBy("kubernetes") + kOneServer).at("kubernetes.yaml");
  EXPECT_FALSE(containsAny(
      plain, {"ASCEND_VISIBLE_DEVICES", "schedule_policy", "hostNetwork", "privileged"}));
}

TEST(Kubernetes, APatchReachesEveryObject) {
  const Built built = buildWith("kubernetes", kSplit + R"(patch:
  kubernetes.yaml:
    /*/*/metadata/labels/team: ml
    /LeaderWorkerSet/*/spec/leaderWorkerTemplate/*/spec/priorityClassName: high
    /Service/q/spec/type: NodePort
    /Secret/extra: {apiVersion: v1, kind: Secret, metadata: {name: extra}}
  env: {/NOTE: patched}
)");
  expectVerdict(built.diagnostics, "");

  const Node& tree = built.tree("kubernetes.yaml");
  EXPECT_EQ(tree.keys(),
            (Strings{"ConfigMap", "LeaderWorkerSet", "Deployment", "Service", "Secret"}));
  for (const std::string& object : pointersMatching(tree, "/*/*")) {
    EXPECT_EQ(tree.at(object + "/metadata/labels/team").text(),
              object == "/Secret/extra" ? "" : "ml")
        << object;
  }
  for (const std::string& pod :
       pointersMatching(tree, "/LeaderWorkerSet/*/spec/leaderWorkerTemplate/*")) {
    EXPECT_EQ(tree.at(pod + "/spec/priorityClassName").text(), "high") << pod;
  }
  EXPECT_TRUE(contains(tree.at("/ConfigMap/q-decode-0/data/node-1.env").text(), "NOTE=patched\n"));
}

// Mistakes.

struct Mistake {
  std::string_view launcher;
  std::string keys;
  std::string_view verdict;
};

std::string podPatch(std::string_view change) {
  return formatted("patch:\n  kubernetes.yaml:\n    {}{}", kWorkerPod, change);
}

std::string groupPatch(std::string_view change) {
  return formatted("patch:\n  kubernetes.yaml:\n    /LeaderWorkerSet/q-mixed-0/spec{}", change);
}

TEST(Containers, EachMistakeGivesOneFindingInTheSpec) {
  const Mistake mistakes[] = {
      {"compose", "patch: {compose.yaml: {/services/servers/restart: sometimes}}",
       "container-value"},
      {"compose", "patch: {compose.yaml: {/services/servers/restart: 'on-failure:3'}}", ""},
      {"compose",
       "patch: {compose.yaml: {/services/servers/devices/0: '/dev/davinci0:/dev/davinci0:xyz'}}",
       "container-value"},
      {"compose",
       "patch: {compose.yaml: {/services/servers/devices/0: '/dev/davinci0:/dev/davinci0:rw'}}",
       "container-value?"},
      {"compose", "patch: {compose.yaml: {/services/servers/ports: ['8000:8000']}}",
       "container-value"},
      {"compose", "patch: {compose.yaml: {/services/servers/shm_size: 64Gi}}", "container-value"},
      {"compose", "patch: {compose.yaml: {/services/servers/command: [sleep, infinity]}}",
       "container-value?"},
      {"compose", "patch: {compose.yaml: {/services/servers/devices/3: null}}",
       "container-devices"},
      {"compose", "patch: {compose.yaml: {/services/servers/devices/4: null}}",
       "container-devices"},
      {"compose", "patch: {compose.yaml: {/services/*/x: {fromEnv: X}}}", "unsupported-value"},
      {"compose", "patch: {run.sh: {/servers/image: x}}", "invalid-patch"},
      {"docker", "patch: {run.sh: {/servers/ulimit: memlock=-1}}", "invalid-patch"},
      {"docker", "patch: {run.sh: {/servers/options/ulimit: memlock=-1}}", ""},
      {"docker", "patch: {run.sh: {/servers/options/name: mine}}", "container-value"},
      {"docker", "patch: {run.sh: {/servers/options/shm-size: null}}", "shared-memory?"},
      {"docker", "container: {shmSize: 64}", "invalid-value"},
      {"docker", "tls: {cert: /etc/tls/a.pem, key: /w/a.key}", "weight-mount?"},
      {"docker", "env: {A: {fromSecret: {name: a, key: b}}}", "unsupported-value"},
      {"kubernetes", "kubernetes: {resourceName: huawei.com/ascend910}", "npu-resource"},
      {"kubernetes", "kubernetes: {resourceName: huawei.com/Ascend910B}", ""},
      {"kubernetes", "kubernetes: {resourceName: example.com/accelerator}", "npu-resource?"},
      {"kubernetes", "kubernetes: {superPod: true}", "unsupported-value"},
      {"kubernetes", "kubernetes: {nodeSelector: {pool: 'a b'}}", "object-name"},
      {"kubernetes", "kubernetes: {nodeSelector: {example.com/rack: 7}}", ""},
      {"kubernetes", "container: {privileged: true}", "npu-resource"},
      {"kubernetes", "namespace: Serving", "namespace"},
      {"kubernetes", groupPatch("/leaderWorkerTemplate/size: 0"), "container-value"},
      {"kubernetes", groupPatch("/leaderWorkerTemplate/size: 2"), "container-value"},
      {"kubernetes", groupPatch("/leaderWorkerTemplate/restartPolicy: Always"), "container-value"},
      {"kubernetes", groupPatch("/replicas: 2"), "container-value?"},
      {"kubernetes", podPatch("/metadata/annotations/huawei.com~1schedule_policy: chip8-node9"),
       "npu-resource"},
      {"kubernetes", podPatch("/metadata/annotations/sp-block: 4"), "container-value"},
      {"kubernetes", podPatch("/spec/containers/0/resources/requests/huawei.com~1Ascend910: 2"),
       "npu-resource"},
      {"kubernetes", podPatch("/spec/containers/0/ports/0/containerPort: 71000"),
       "container-value"},
      {"kubernetes", podPatch("/spec/containers/0/volumeMounts/-: {name: none, mountPath: /x}"),
       "container-value"},
      {"kubernetes", podPatch("/spec/containers/0/readinessProbe/httpGet/port: 80"),
       "container-health"},
      {"kubernetes", podPatch("/spec/dnsPolicy: ClusterLast"), "container-value"},
      {"kubernetes", podPatch("/spec/volumes/1/emptyDir/sizeLimit: 64GB"), "container-value"},
      {"kubernetes", "patch: {kubernetes.yaml: {/ConfigMap/q-mixed-0/data/node-0.env: A=1}}",
       "invalid-patch"},
      {"kubernetes", "patch: {kubernetes.yaml: {/Service/typo/spec/type: NodePort}}",
       "object-name"},
      {"kubernetes", "patch: {kubernetes.yaml: {/ConfigMap/q-code: null}}", "container-value"},
      {"kubernetes", "patch: {kubernetes.yaml: {/Job/*/spec/x: 1}}", "invalid-patch"},
  };

  for (const Mistake& mistake : mistakes) {
    SCOPED_TRACE(mistake.keys);
    const Built built = build(kSmallModel + launchedBy(mistake.launcher) + hostsNumbered({1}) +
                              kOneServer + mistake.keys);
    EXPECT_EQ(join(complaints(built.diagnostics), " "), mistake.verdict)
        << describe(built.diagnostics);
    for (const Diagnostic& each : built.diagnostics) {
      EXPECT_EQ(each.file, "spec.yaml");
    }
  }
}

TEST(Kubernetes, NamesPastItsLimitsAreErrors) {
  const std::string spec = kSmallModel + launchedBy("kubernetes") + kOneServer + "namespace: a\n";
  const std::size_t longest = 51 - std::string_view("-mixed-0").size();

  expectVerdict(build(spec, "name=" + std::string(longest, 'a')).diagnostics, "");
  for (const std::string& name :
       {std::string(longest + 1, 'a'), std::string("a.b"), std::string("3b"), std::string("Q")}) {
    EXPECT_EQ(complaints(build(spec, "name=" + name).diagnostics), Strings{"object-name"}) << name;
  }
}

TEST(Containers, ALauncherThatCannotStartTheEngineIsRefused) {
  const std::string oneHost = hostsNumbered({1}) + kOneServer;
  expectVerdict(build(kSmallMindie + oneHost + launchedBy("kubernetes")).diagnostics,
                "unsupported-value");
  expectVerdict(build(kSmallModel + oneHost + launchedBy("docker"), "engine=pymotor").diagnostics,
                "unsupported-value");
  expectVerdict(build(kSmallModel + oneHost + launchedBy("podman")).diagnostics, "invalid-value");
}

// Reading.

std::vector<Diagnostic> checkFolder(const Texts& texts) {
  const MemoryFiles files(texts);
  const Presets presets;
  const CheckReport report = check({.paths = {"."}}, {files, presets});
  EXPECT_TRUE(report.account.passedOver.empty());
  return report.diagnostics;
}

void expectRoundTrip(const std::string& spec) {
  SCOPED_TRACE(spec);
  const Texts files = renderTexts(spec);
  expectVerdict(checkFolder(files), "");

  const importing::Imported imported =
      importing::expectLossless(files, {.facts = kSmallModelFacts});
  EXPECT_EQ(imported.spec["patch"].present(), contains(spec, "patch:")) << imported.story();

  // The start scripts may have their flags in another order.
  for (const auto& [path, text] : renderTexts(imported.yaml())) {
    if (path.ends_with("run.sh") || path.ends_with("compose.yaml")) {
      EXPECT_EQ(text, files.at(path)) << imported.story();
    }
  }
}

TEST(ContainerImport, AllThatIsWrittenComesBack) {
  const std::string extras =
      "mounts: {'/a b': '/c$d'}\nlogPath: /logs\ncontainer: {shmSize: 10g}\nenv: {NOTE: 'a \"b\" "
      "#$c'}\n";

  for (const std::string_view launcher : kContainerLaunchers) {
    const std::string base = kSmallModel + launchedBy(launcher) + hostsNumbered({1, 2, 3, 4});
    expectRoundTrip(base + kSplit);
    expectRoundTrip(base + "mixed: {instances: 2, dp: 4, tp: 4}\n" + extras);
    expectRoundTrip(base + "mixed: {dp: 1, tp: 8, pp: 2}\ncontainer: {privileged: true}\n");
  }

  for (const std::string_view launcher : {"docker", "compose"}) {
    expectRoundTrip(kSmallModel + launchedBy(launcher) + hostsNumbered({1}) +
                    "mixed: {instances: 2, dp: 1, tp: 4, options: {api-key: {fromEnv: KEY}}}\n");
    expectRoundTrip(kSmallMindie + launchedBy(launcher) + importing::hostsWithDevices(2) +
                    "tls: false\nmixed: {instances: 2, dp: 2, tp: 4}\n" + extras);
  }
}

TEST(ContainerImport, ThePatchesAndTheClustersKeysComeBack) {
  const std::string base = kSmallModel + hostsNumbered({1, 2, 3, 4}) + kSplit;
  expectRoundTrip(base + launchedBy("docker") +
                  "patch: {run.sh: {/servers/options/ulimit: memlock=-1}}");
  expectRoundTrip(base + launchedBy("compose") +
                  "patch: {hosts/n2/compose.yaml: {/services/servers/pids_limit: -1}}");
  expectRoundTrip(base + launchedBy("kubernetes") +
                  "patch: {kubernetes.yaml: {/Service/q/spec/type: NodePort}}");

  const std::string cluster = kSmallModel + launchedBy("kubernetes") + R"(namespace: serving
mixed: {dp: 2, tp: 4, options: {api-key: {fromSecret: {name: api, key: key}}}}
env: {HF_TOKEN: {fromSecret: {name: hub, key: token}}}
kubernetes: {scheduler: volcano, hostNetwork: true, resourceName: huawei.com/ascend-1980, nodeSelector: {pool: a}}
)";
  expectRoundTrip(cluster);

  const Node spec = importing::importTexts(renderTexts(cluster), {.facts = kSmallModelFacts}).spec;
  EXPECT_TRUE(equal(spec["kubernetes"], parse(cluster)["kubernetes"])) << toYaml(spec);
  EXPECT_EQ(spec.at("/mixed/env/HF_TOKEN/fromSecret/name").text(), "hub") << toYaml(spec);
  EXPECT_EQ(spec.at("/mixed/options/api-key/fromSecret/name").text(), "api") << toYaml(spec);
}

TEST(ContainerImport, NewHostsAndANewNameLeaveNothingOfTheOld) {
  for (const std::string_view launcher : {"docker", "compose"}) {
    const Texts files =
        renderTexts(kSmallModel + launchedBy(launcher) + hostsNumbered({1}) + kOneServer);
    const importing::Imported imported = importing::importTexts(
        files,
        {.facts = kSmallModelFacts, .forSpec = "name=other hosts=[198.51.100.1] image=b:v0.23.0"});
    EXPECT_EQ(imported.losses(), Strings{});
    EXPECT_FALSE(imported.spec["patch"].present()) << imported.story();
  }
}

Int lineOf(const std::string& text, std::string_view part) {
  const std::string_view before = std::string_view(text).substr(0, text.find(part));
  return 1 + std::ranges::count(before, '\n');
}

TEST(ContainerCheck, AnEditIsReportedAtItsOwnLine) {
  struct Edit {
    std::string_view launcher;
    std::string path;
    std::string_view from;
    std::string_view to;
    std::string_view rule;
  };
  const Edit edits[] = {
      {"kubernetes", "kubernetes.yaml", "--max-model-len 8192", "--max-model-len 8q", "flag-value"},
      {"kubernetes", "kubernetes.yaml", "HCCL_BUFFSIZE=1024", "HCCL_BUFFSIZE=200M", "env-value"},
      {"kubernetes", "kubernetes.yaml", "  replicas: 1", "  startupPolicy: LeaderCreated ",
       "duplicate-key"},
      {"kubernetes", "kubernetes.yaml", "size: 1", "size: 0", "container-value"},
      {"compose", "hosts/n1/compose.yaml", "restart: unless-stopped", "restart: sometimes",
       "container-value"},
      {"compose", "hosts/n1/compose.yaml", ":8000/health", ":8001/health", "container-health"},
      {"docker", "hosts/n1/run.sh", "--shm-size 16g", "--shm-size=64m", "shared-memory"},
      {"docker", "hosts/n1/run.sh", "--network host", "--net=host -p 80:80", "container-value"},
  };

  for (const Edit& edit : edits) {
    Texts files =
        renderTexts(kSmallModel + launchedBy(edit.launcher) + hostsNumbered({1}) + kOneServer);
    std::string& text = files.at(edit.path);
    text = replaced(text, edit.from, edit.to);

    std::vector<Diagnostic> found = checkFolder(files);
    std::erase_if(found, [](const Diagnostic& each) { return each.severity == Severity::Note; });
    ASSERT_EQ(found.size(), 1U) << edit.to << "\n" << describe(found);
    EXPECT_EQ(found[0].rule, edit.rule);
    EXPECT_EQ(found[0].file, edit.path);

    const Int secondOfTwo = edit.rule == "duplicate-key" ? 1 : 0;
    EXPECT_EQ(found[0].line, lineOf(text, edit.to) + secondOfTwo) << edit.to;
  }
}

TEST(ContainerCheck, WhatIsNotReadIsNamed) {
  Texts files = renderTexts(kSmallModel + launchedBy("docker") + hostsNumbered({1}) + kOneServer);
  const std::string script = files.at("hosts/n1/run.sh");
  expectVerdict(checkFolder({{"run.sh", script}}), "unknown-file");

  files["hosts/n1/run.sh"] =
      replaced(script, "docker run --detach", "docker run --detach --privileged");
  EXPECT_TRUE(
      contains(describe(checkFolder(files)), "not checked: the shell code in hosts/n1/run.sh"));
  EXPECT_EQ(importing::importTexts(files, {.facts = kSmallModelFacts}).losses().size(), 1U);
}

}  // namespace
}  // namespace moeconf::test::wrapping
