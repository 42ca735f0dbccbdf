// import, diff and render --running, through the program.
#include "mindie_support.hpp"
#include "program.hpp"

namespace moeconf::test::mindie {
namespace {

void writeFolder(const Sandbox& box, const std::string& folder, const Texts& files) {
  for (const auto& [path, text] : files) {
    box.write(joinPath(folder, path), text);
  }
}

/// Imports the files, which carry the names that moeconf writes, and returns the spec.
std::string expectRoundTrip(const Texts& files) {
  const Sandbox box;
  writeFolder(box, "in", files);
  const Outcome imported = box.run("import in");
  EXPECT_EQ(imported.status, 0) << imported.err;
  EXPECT_FALSE(contains(imported.err, "not-carried")) << imported.err;

  Texts again = rendered(imported.out);
  for (const auto& [path, text] : files) {
    if (path.ends_with(".json")) {
      EXPECT_EQ(differences(parse(again[path]), parse(text)), Strings{}) << path << "\n"
                                                                         << imported.out;
    } else if (path.ends_with("env")) {
      EXPECT_EQ(again[path], text) << imported.out;
    }
  }
  return imported.out;
}

std::size_t linesOf(const std::string& text) {
  return split(text, "\n").size();
}

using MindieImportData = WithData;

TEST_F(MindieImportData, DeployerOutputsGiveAPresetAndNoOverrides) {
  for (const PresetCase& each : presetCases()) {
    const std::string text = expectRoundTrip({{"user_config.json", readFile(each.deployerOutput())},
                                              {"mindie_env.json", readFile(each.deployerEnv())}});
    const Node spec = parse(text);

    // The weight folder's name gives the model, and the preset follows from that.
    EXPECT_TRUE(spec["model"]["id"].text().starts_with("deepseek-")) << text;
    EXPECT_FALSE(spec["preset"].present()) << text;
    for (const char* role : {"prefill", "decode"}) {
      for (const Node& field : spec[role]) {
        EXPECT_TRUE(oneOf(field.key(), {"instances", "nodesPerInstance"})) << text;
      }
    }
    EXPECT_LE(linesOf(text), 29U) << text;
  }
}

TEST_F(MindieImportData, TemplatesAndPublishedFilesRenderEqualValues) {
  const auto data = [](const std::string& path) { return readFile(dataPath(path)); };
  for (const char* name : {"mindie/", "mindie/older-kmc/"}) {
    const std::string folder = name;
    for (const Texts& files :
         {Texts{{"user_config.json", data(folder + "user_config.json")},
                {"mindie_env.json", data(folder + "mindie_env.json")}},
          Texts{{"user_config.json", data(folder + "user_config_base_A3.json")},
                {"mindie_env.json", data(folder + "mindie_env_a3.json")}},
          Texts{{"config.json", data(folder + "server_config.json")}}}) {
      EXPECT_LE(linesOf(expectRoundTrip(files)), 55U);
    }
  }
  expectRoundTrip({{"user_config.json", data("wild/03-qwen3-235b-1p1d.user_config.json")},
                   {"mindie_env.json", data("wild/04-qwen3-235b-1p1d.mindie_env.json")}});
  expectRoundTrip({{"config.json", data("wild/06-v31-tp16-generated.config.json")},
                   {"ranktable.json", data("wild/02-r1-2xa2.ranktable.json")}});
  expectRoundTrip({{"config.json", data("wild/10-r1-distill-defaults.config.json")}});
}

TEST(MindieImport, WhatHasASpecKeyNeedsNoPatch) {
  for (const std::string& spec :
       {kA3, kA2 + "engineVersion: '2.1'\ntls: false", kA3 + "tls: {infer: false}",
        kA2 + "tls: {etcd: false, metrics: {cert: /c/a.pem}, infer: {key: /c/i.key}}",
        kA3 + "mounts: {/a: /b}\n"
              "logPath: /logs\n"
              "ports: {http: 8000}\n"
              "env: {A: 1}\n"
              "decode: {maxBatchSize: 32, options: {cpuMemSize: 0}, memoryFraction: 0.95}",
        replaced(kA3, "servedName", "expertMap: /maps/r1.json, servedName"), kMixed,
        kMixed + "tls: false\nports: {http: 8000}",
        kIdentity + "hardware: A3\nmaxSeqLen: 8k\nnodes: 2\nmixed: {nodesPerInstance: 2, tp: 8}\n" +
            hostsOf(2, 16, SuperPod::Yes),
        kIdentity + "hardware: A2\nmaxSeqLen: 8k\nmixed: {instances: 2, nodesPerInstance: 2}\n" +
            hostsOf(4, 8)}) {
    const std::string imported = expectRoundTrip(rendered(spec));
    EXPECT_FALSE(parse(imported)["patch"].present()) << imported;
  }
}

TEST(MindieImport, KeepsOneHostsOwnValues) {
  expectRoundTrip(rendered(kMixed + "patch: {hosts/n2/config.json: {/ServerConfig/maxLinkNum: 9}, "
                                    "hosts/n2/env: {/OMP_NUM_THREADS: 4}}"));
}

TEST(MindieImport, LeavesOutTheStateOfARunningService) {
  const Sandbox box;
  writeFolder(box, "live",
              edited(rendered(kA3), "deploy/model_id: mindie_1, deploy/p_instances_scale_num: 2"));
  const Texts files = rendered(box.run("import live").out);
  EXPECT_EQ(valueAt(files, "deploy/model_id").text(), "");
  EXPECT_EQ(valueAt(files, "deploy/p_instances_num").integer(), 6);
  EXPECT_EQ(valueAt(files, "deploy/p_instances_scale_num").integer(), 0);
}

/// The action, then the paths that differ.
std::string difference(const Sandbox& box, const std::string& sides) {
  const Outcome outcome = box.run("diff --format json " + sides);
  const Node report = parse(outcome.out);
  Strings words{report["action"].text()};
  for (const Node& change : report["changes"]) {
    words.push_back(change["path"].text());
  }
  EXPECT_EQ(outcome.status, words.size() > 1 ? 3 : 0) << outcome.err;
  return join(words, " ");
}

TEST(MindieDiff, ComparesMeaning) {
  const Sandbox box;
  box.write("spec.yaml", kA3);
  const Texts files = rendered(kA3);
  const std::vector<std::pair<std::string, std::string>> cases{
      {"deploy/model_id: mindie_1, Denv/OMP_NUM_THREADS: '8', P/S/cacheBlockSize: 128", "none"},
      {R"(D/M/plugin_params: '{ "num_speculative_tokens":1, "plugin_type": "mtp" }')", "none"},
      {"deploy/deploy_mount_path/ms_controller_mount: {$a: $b}, D/M/pp: remove", "none"},
      {"deploy/p_instances_num: 6", "scale prefill.instances"},
      {"deploy/model_id: x, deploy/d_instances_scale_num: -1", "scale decode.instances"},
      {"D/S/maxBatchSize: 32, deploy/p_instances_num: 6",
       "restart prefill.instances decode.maxBatchSize"},
      {"Denv/HCCL_BUFFSIZE: 512", "restart decode.env.HCCL_BUFFSIZE"},
      {"deploy/image_name: 'mindie:other'", "restart image"},
      {"deploy/tls_config/tls_enable: false", "restart deploy_config.tls_config.tls_enable"},
  };

  for (const auto& [edits, wanted] : cases) {
    Texts changed = edited(files, edits);
    for (auto& file : changed) {
      // Neither the order of the keys nor the layout of the text counts.
      Node tree = parse(file.second);
      const std::string movedKey = tree.keys().at(1);
      tree.set(movedKey, tree.take(movedKey));
      file.second = toCompactJson(tree);
    }
    writeFolder(box, "files", changed);
    EXPECT_EQ(difference(box, "spec.yaml files"), wanted) << edits;
  }
}

TEST(MindieDiff, MixedHosts) {
  const Sandbox box;
  box.write("spec.yaml", kMixed);
  box.write("more.yaml",
            replaced(replaced(kMixed, hostsOf(2, 8), hostsOf(4, 8)), "nodes: 2\nmixed: {}",
                     "mixed: {instances: 2, nodesPerInstance: 2}"));
  writeFolder(box, "same", rendered(kMixed));
  writeFolder(box, "device",
              edited(rendered(kMixed), "table/server_list/1/device/0/device_ip: 198.51.100.99"));
  writeFolder(box, "host",
              rendered(kMixed + "patch: {hosts/n2/config.json: {/ServerConfig/maxLinkNum: 9}}"));
  EXPECT_EQ(difference(box, "spec.yaml same"), "none");
  EXPECT_EQ(difference(box, "spec.yaml more.yaml"),
            "scale mixed.instances hosts.192.0.2.3 hosts.192.0.2.4");
  EXPECT_EQ(difference(box, "same device"), "restart hosts.192.0.2.2.deviceIps");
  EXPECT_EQ(difference(box, "same host"), "restart hostFiles");
}

TEST(MindieScale, WritesTheStepAndRefusesAnythingElse) {
  const Sandbox box;
  const Texts live = edited(
      rendered(kA3), "deploy/model_id: mindie_1, coordinator/request_limit/max_requests: 10000");
  writeFolder(box, "live", live);
  writeFolder(box, "fresh", rendered(kA3));
  box.write("spec.yaml", PresetCase{"A3", "64k", 2}.spec(6, 1));
  const Outcome step = box.run("render spec.yaml --running live/user_config.json");
  ASSERT_EQ(step.status, 0) << step.err;

  const Texts wanted =
      edited(live, "deploy/p_instances_scale_num: 2, deploy/d_instances_scale_num: -1");
  EXPECT_EQ(differences(parse(step.out), parse(wanted.at("user_config.json"))), Strings{});

  for (const char* other :
       {"live/user_config.json --max-seq-len 16k", "live/user_config.json --set env.A=1",
        "live/user_config.json --nodes-per-decode 4", "live/user_config.json --image mindie:new",
        "fresh/user_config.json"}) {
    const Outcome refused = box.run(formatted("render spec.yaml --running {}", other));
    EXPECT_EQ(refused.status, 1) << other;
    EXPECT_EQ(refused.out, "");
    EXPECT_TRUE(contains(refused.err, "error[running-mismatch]")) << refused.err;
  }
}

TEST(MindieScale, InTheDeployedFolder) {
  const Sandbox box;
  box.write("spec.yaml", PresetCase{"A3", "64k", 2}.spec(4, 2));
  ASSERT_EQ(box.run("render spec.yaml -o out").status, 0);

  box.write("out/user_config.json", replaced(box.read("out/user_config.json"), R"("model_id": "")",
                                             R"("model_id": "mindie_1")"));
  const Outcome step =
      box.run("render spec.yaml --prefill-instances 5 --running out/user_config.json -o out");
  ASSERT_EQ(step.status, 0) << step.err;

  const Node deploy = box.readTree("out/user_config.json").take("deploy_config");
  EXPECT_EQ(deploy["model_id"].text(), "mindie_1");
  EXPECT_EQ(deploy["p_instances_num"].integer(), 4);
  EXPECT_EQ(deploy["p_instances_scale_num"].integer(), 1);
  EXPECT_EQ(complaints(box.check("out")), Strings{});
}

}  // namespace
}  // namespace moeconf::test::mindie
