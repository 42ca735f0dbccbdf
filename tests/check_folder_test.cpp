// `check FOLDER` accounts for every file.
#include <random>

#include "pipeline/check.hpp"
#include "program.hpp"

namespace moeconf::test::check_folder {
namespace {

using Contents = std::map<std::string, std::string>;

const std::string kSplitSpec = R"(name: r1
hardware: A910_93
maxSeqLen: 16k
nodes: 8
image: mindie:3.0.0-800I-A3
model:
  id: deepseek-r1
  quantization: w8a8
  path: /data/r1
)";

const std::string kHostsSpec = R"(name: q
engine: vllm
hardware: A2
maxSeqLen: 16k
model: {id: qwen3-30b-a3b, quantization: bf16, path: /w/q}
nic: eth0
mixed: {tp: 4, nodesPerInstance: 1}
)";

const std::string kTwoHosts =
    "hosts: [{name: n1, address: 192.0.2.1}, {name: n2, address: 192.0.2.2}]\n";
const std::string kInventory = "[worker]\n192.0.2.1\n192.0.2.2\n";
const std::string kPresets = R"(engine: mindie
hardware: A910_93
presets:
  - bucket: 32k
    length: 34000
    prefill: {dp: 4, tp: 4, moe_ep: 16, moe_tp: 1}
    decode: {dp: {2: 32, 4: 64}, tp: 1, moe_ep: {2: 32, 4: 64}, moe_tp: 1}
)";

CheckReport checkIn(const Contents& contents, const Strings& paths = {"."}) {
  const MemoryFiles disk(contents);
  const Presets presets;
  return check({.paths = paths}, {disk, presets});
}

/// Beside a good spec, so that the folder is never without one.
CheckReport checkBesideSpec(Contents contents) {
  contents.emplace("ok.yaml", kSplitSpec);
  return checkIn(contents);
}

/// The id of the reason, "checked" or "unnamed".
std::string fateOf(const std::string& path, const CheckReport& report) {
  for (const PassedOver& each : report.account.passedOver) {
    if (isUnder(path, each.path)) {
      return published(each).reason;
    }
  }
  return holds(checkedPaths(report.account), path) ? "checked" : "unnamed";
}

struct OtherFile {
  std::string path;
  std::string text;
  std::string reason;
};

std::vector<OtherFile> filesOfOtherTools() {
  return {
      {"values.yaml", "port: http\nreplicas: 2\n", "foreign"},
      {"chart/values.yaml", "image: {tag: 1}\nmodel: q\nhardware: npu\nresources: {}\n", "foreign"},
      {"a/values.yaml", "name: q\nimage: i\nmodel: q\nhardware: A2\nservice: {}\n", "foreign"},
      {"b/values.yaml", "model: /w\nmaxSeqLen: 4096\nreplicaCount: 2\n", "foreign"},
      {"bench.yaml", "name: a\nhardware: A2\nmodel: q\nthroughput: 1\nlatency: 2\n", "foreign"},
      {"job.yml", "extends: .base\nimage: x\nscript: [make]\n", "foreign"},
      {"eslint.json", R"({"extends": ["standard"], "env": {"node": true}})", "part-of-spec"},
      {"spare.conf", "netmask_0=255.255.255.0\n", "not-a-deployment"},
      {"install.sh", "pip install vllm servo -U\n", "idle-script"},
      {"stop.sh", "pkill –f 'vllm serve'\n", "quoted-command"},
      {"camel.yaml", "tensorParallelSize: 0\nmaxModelLen: auto\n", "foreign"},
      {"chart/pod.yaml", "{{- if .Values.on }}\napiVersion: v1\nkind: Pod\n{{- end }}\n",
       "foreign"},
      {"map.yaml",
       "apiVersion: v1\nkind: ConfigMap\ndata:\n  a: |\n    hardware: A3\n---\nkind: Pod\n",
       "foreign"},
      {"compose.yaml", "name: x\nservices:\n  a: {extends: {file: b.yaml}}\n", "foreign"},
      {"lint.yaml", "extends: default\nrules: {}\n", "foreign"},
      {"tsconfig.json", R"({"extends": "./a.json", "compilerOptions": {}})", "foreign"},
      {"package.json", R"({"name": "x", "eslintConfig": {)", "foreign"},
      {"babel.json", R"({"presets": ["env"]})", "foreign"},
      {"web/config.json", R"({"port": "http"})", "foreign"},
      {"eval.yaml", "model_name: q\nhardware: A2\ntasks: []\nmax_model_len: 0\n", "foreign"},
      {"nginx.conf", "export A=1\n", "foreign"},
      {"w/config.json", R"({"model_type": "qwen3_moe", "hardware": "x", "a": 1})", "model-config"},
      {"w/model.safetensors", "x", "other-name"},
      {"README.md", "vllm serve /w -tp 0\n", "other-name"},
      {"blob.json", std::string("\x01\x02\0x", 4), "not-text"},
      {"blank.yaml", "\n", "empty"},
      {"build.sh", "make\necho starting vllm now\n", "idle-script"},
      {"other.sh", "python -m sglang.launch_server\n", "other-engine"},
      {"remote.sh", "pkill -f 'vllm serve'\n", "quoted-command"},
      {"lone/env", "HCCL_IF_IP=192.0.2.1\n", "unloaded-env"},
      {"long.yaml", "maxSeqLen: 64k\n", "part-of-spec"},
      {"nodes.json", R"([{"name": "a", "address": "192.0.2.1"}])", "unused-inventory"},
      {".git/config", "x", "hidden"},
      {"1/2/3/4/5/6/7/8/9/a.yaml", "hardware: x\n", "deep-folder"},
  };
}

TEST(CheckFolder, PassesOverAnotherToolsFileAndNamesIt) {
  for (const OtherFile& file : filesOfOtherTools()) {
    const CheckReport report = checkBesideSpec({{file.path, file.text}});
    EXPECT_EQ(fateOf(file.path, report), file.reason) << file.path;
    EXPECT_EQ(rulesOf(report.diagnostics), Strings{}) << describe(report.diagnostics);
    EXPECT_TRUE(holds(rulesOf(report.diagnostics, Severity::Note), "passed-over")) << file.path;
  }
}

TEST(CheckFolder, EveryFileOfARandomFolderIsAccountedForOnce) {
  constexpr int kFolders = 20;
  const std::vector<OtherFile> files = filesOfOtherTools();

  for (unsigned seed = 0; seed < kFolders; ++seed) {
    std::mt19937 random(seed);
    Contents contents;
    for (const OtherFile& file : files) {
      const std::array<std::string, 4> folders{"", "hosts/n1/", "conf/", "a/b/"};
      contents[folders.at(random() % folders.size()) + file.path] = file.text;
    }

    const CheckReport report = checkBesideSpec(contents);
    EXPECT_EQ(report.account.checked, Strings{"ok.yaml"}) << seed;
    EXPECT_EQ(report.account.passedOver.size(), contents.size()) << seed;
    EXPECT_EQ(rulesOf(report.diagnostics), Strings{}) << describe(report.diagnostics);
  }
}

TEST(CheckFolder, WhatLooksLikeABrokenSpecIsAnError) {
  const auto with = [](std::string_view line) {
    return replaced(kSplitSpec, "hardware: A910_93", line);
  };
  const Strings texts{
      with("hardwre: A910_93"),
      with("hardware：A910_93"),
      with("hardware\xA3\xBA"
           "A910_93"),
      with(" hardware: A910_93"),
      with("\thardware: A910_93"),
      with("hardware = A910_93"),
      with("# hardware: A910_93"),
      with("hardware: A910_93\x1b[0m"),
      replaced(kSplitSpec, "\n", "\n  "),
      "```yaml\n" + kSplitSpec + "```\n",
      utf16Bytes(u"hardware: A3\nnodes: 8\n", std::endian::little) + "x",
      R"({"name": "a", "hardware": "A3", "nodes": 8)",
      "extend: ok.yaml\nnodes: 16\n",
      "extends: ok.yaml\nreplicas: 3\n",
      "extends: gone.yaml\n",
      "extends: ok\nnodes: 16\n",
      "hardware: A3\nbogus: 1\n",
      with("hardware: A4\nreplicas: 2"),
      "maxSeqLen: 64k\nnodse: 16\n",
  };

  for (const std::string& text : texts) {
    const CheckReport report = checkBesideSpec({{"bad.yaml", text}});
    EXPECT_NE(rulesOf(report.diagnostics), Strings{}) << text;
    EXPECT_EQ(fateOf("bad.yaml", report), "checked") << text;
  }
}

TEST(CheckFolder, WhatLooksLikeABrokenEngineFileIsOneError) {
  const std::string config = "{\n  \"Version\": \"1.0.0\",\n  \"ServerConfig\": {}\n}\n";
  const std::vector<std::pair<std::string, std::string>> files{
      {"user_config.json", ""},
      {"user_config.json", "{}"},
      {"user_config.json", R"({"motor_deploy_confg": {}})"},
      {"config.json", " \n"},
      {"config.json", std::string(16, '\0')},
      {"rank_table_a.json", "<html>404</html>"},
      {"a.json", config.substr(1)},
      {"a.json", config.substr(0, config.size() - 2)},
      {"a.json", "```json\n" + config + "```\n"},
      {"flags.yaml", "tensor-parallel-size: 4\nport: [\n"},
      {"user_config_a3.json", ""},
      {"user_config.json", R"([{"deploy_config": {}}])"},
      {"hosts/n1/start.sh", ""},
      {"run.sh", "vllm server /w --port 8000\n"},
      {"run.sh", "numactl -N 0 vlm serve /w\n"},
      {"run.sh", "python3 -m vllm.entrypoints.openai.apiserver --model /w\n"},
      {"run.sh", "nohup ./bin/mindieservice_deamon &\n"},
      {"run.sh", "echo \"starting\nvllm serve /w\n"},
  };

  for (const auto& [name, text] : files) {
    const CheckReport report = checkBesideSpec({{name, text}});
    EXPECT_EQ(rulesOf(report.diagnostics).size(), 1U) << text << describe(report.diagnostics);
  }
}

TEST(CheckFolder, AFileThatAnotherOneUsesCountsAsChecked) {
  const CheckReport report = checkIn({
      {"a.yaml", kHostsSpec + "hosts: nodes.ini\nextends: base.yaml\n"},
      {"base.yaml", "nic: eth1\n"},
      {"nodes.ini", kInventory},
      {"s/run.sh", "source ./.vars\nvllm serve /w --config /etc/flags.yaml\n"},
      {"s/.vars", "export A=1\n"},
      {"s/flags.yaml", "port: http\n"},
  });
  EXPECT_TRUE(report.account.passedOver.empty()) << describe(report.diagnostics);
  EXPECT_EQ(rulesOf(report.diagnostics), Strings{"flag-value"});
}

TEST(CheckFolder, AFileThatOnlyAnIdleScriptLoadsIsPassedOver) {
  const CheckReport report =
      checkBesideSpec({{"build.sh", "source ./vars.sh\nmake\n"}, {"vars.sh", "export A=1\n"}});
  EXPECT_EQ(fateOf("vars.sh", report), "idle-script");
}

TEST(CheckFolder, AnIncompleteBaseIsCheckedInItsSpecs) {
  const CheckReport report = checkIn({{"base.yaml", "engine: vllm\nhardware: A2\n"},
                                      {"a.yaml", kHostsSpec + kTwoHosts + "extends: base.yaml\n"}});
  EXPECT_EQ(rulesOf(report.diagnostics), Strings{}) << describe(report.diagnostics);
  EXPECT_EQ(fateOf("base.yaml", report), "checked");
}

TEST(CheckFolder, ChecksAPresetFile) {
  for (const std::string operand : {".", "site.yaml"}) {
    const CheckReport good = checkIn({{"site.yaml", kPresets}}, {operand});
    EXPECT_EQ(rulesOf(good.diagnostics), Strings{}) << describe(good.diagnostics);
    EXPECT_EQ(good.account.checked, Strings{"site.yaml"});

    const CheckReport bad =
        checkIn({{"site.yaml", replaced(kPresets, "tp: 4,", "tp: 2,")}}, {operand});
    EXPECT_EQ(rulesOf(bad.diagnostics), Strings{"attention-product"});
  }
}

TEST(CheckFolder, ChecksAnInventoryOrAnHccnConfAlone) {
  const std::vector<std::pair<std::string, std::string>> files{
      {"nodes.ini", "[worker]\na ansible_host=192.0.2.1\nb ansible_host=192.0.2.2\n"},
      {"nodes.csv", "name,address\na,192.0.2.1\nb,192.0.2.2\n"},
      {"nodes.yaml", "- {name: a, address: 192.0.2.1}\n- {name: b, address: 192.0.2.2}\n"},
      {"hccn.conf", "address_0=192.0.2.1\naddress_1=192.0.2.2\n"},
  };

  for (const auto& [name, text] : files) {
    const CheckReport good = checkIn({{name, text}}, {name});
    EXPECT_EQ(rulesOf(good.diagnostics), Strings{}) << describe(good.diagnostics);
    EXPECT_EQ(good.account.checked, Strings{name});

    const CheckReport bad = checkIn({{name, replaced(text, "2.2", "2.1")}}, {name});
    EXPECT_EQ(rulesOf(bad.diagnostics).size(), 1U) << name << describe(bad.diagnostics);
  }
}

TEST(CheckFolder, ANamedInventoryWithoutAnAddressGetsAnInventorysError) {
  const Contents files{
      {"a.ini", "[npu]\nn1\n"}, {"a.csv", "name,ip\nn1,192.0.2.1/24\n"}, {"hosts.txt", "n1\n"}};
  for (const auto& [name, text] : files) {
    EXPECT_EQ(rulesOf(checkIn(files, {name}).diagnostics), Strings{"host-address"}) << name;
  }
}

TEST(CheckFolder, AFileThatIsNamedTwiceIsReadOnce) {
  const Contents files{{"d/run.sh", "export HCCL_IF_IP=192.0.2.1\nvllm serve /w --port 8000\n"}};
  for (const Strings& paths : {Strings{"d", "."}, Strings{"d/run.sh", "./d/run.sh"}}) {
    EXPECT_EQ(rulesOf(checkIn(files, paths).diagnostics), Strings{}) << paths.back();
  }
}

TEST(CheckFolder, NodeFoldersAreComparedWithEachOther) {
  const std::string serve =
      "vllm serve /w -dp 2 --data-parallel-size-local 1 --data-parallel-address 192.0.2.1";
  const std::string leader = "export HCCL_IF_IP=192.0.2.1\n" + serve + " -tp 4\n";
  const std::string follower =
      "export HCCL_IF_IP=192.0.2.2\n" + serve + " --headless --data-parallel-start-rank 1 -tp 2\n";
  const auto warnings = [&](const std::string& stem) {
    const CheckReport report =
        checkIn({{stem + "0/run.sh", leader}, {stem + "1/run.sh", follower}});
    EXPECT_EQ(rulesOf(report.diagnostics), Strings{});
    return rulesOf(report.diagnostics, Severity::Warning);
  };

  EXPECT_TRUE(holds(warnings("node-"), "instance-mismatch"));
  EXPECT_FALSE(holds(warnings("version-"), "instance-mismatch"));
}

TEST(CheckFolder, ANoteOnManyFilesNamesTheirFolders) {
  constexpr int kShards = 40;
  Contents contents;
  for (int shard = 0; shard < kShards; ++shard) {
    contents[formatted("w/{}.bin", shard)] = "x";
  }

  const CheckReport report = checkBesideSpec(contents);
  EXPECT_TRUE(contains(describe(report.diagnostics), "40 in w/"));
  EXPECT_EQ(report.account.passedOver.size(), contents.size());
}

// On a real disk.

/// "reason path" for each path that the JSON report has as passed over.
Strings passedOverIn(const Outcome& outcome) {
  const Node report = parse(outcome.out);
  Strings entries;
  for (const Node& entry : report["passedOver"]) {
    entries.push_back(entry["reason"].text() + " " + entry["file"].text());
  }
  return entries;
}

TEST(CheckFolder, NamesLinksPipesAndEmptyFolders) {
  const Sandbox box;
  box.write("d/ok.yaml", kSplitSpec);
  box.shell("mkdir e; ln -s ../e d/link; ln -s gone d/a.yaml; mkfifo d/b.yaml");

  const Outcome outcome = box.run("check d e --strict --format json");
  EXPECT_EQ(outcome.status, 0);
  EXPECT_EQ(passedOverIn(outcome), (Strings{"unreadable d/a.yaml", "unreadable d/b.yaml",
                                            "linked-folder d/link", "empty-folder e"}));
  EXPECT_TRUE(box.run("check d e").out.ends_with("; 4 passed over\n"));
}

TEST(CheckFolder, AFreshlyRenderedFolderHasNothingToPassOver) {
  const Sandbox box;
  const std::string examples = sourcePath("configs/examples");
  for (const std::string name : {"a2-mixed", "a3-64k", "a3-pymotor", "a3-vllm"}) {
    ASSERT_EQ(box.run(formatted("render {}/{}.yaml -o {}", examples, name, name)).status, 0);
  }
  ASSERT_EQ(box.run(formatted("render {}/a2-mixed.yaml --host npu-2 -o one", examples)).status, 0);

  for (const std::string folder : {"a*", "one", "a3-vllm/hosts/npu-2", "a2-mixed/hosts"}) {
    const Outcome outcome = box.run(formatted("check {} --format json", folder));
    EXPECT_EQ(outcome.status, 0) << outcome.out;
    EXPECT_EQ(passedOverIn(outcome), Strings{}) << folder;
  }
}

class RenderedFolder : public testing::Test {
 protected:
  Strings errorsAfter(const std::string& edit, const std::string& arguments = "out") const {
    box.write("a.yaml", kHostsSpec + kTwoHosts);
    EXPECT_EQ(box.shell("rm -rf out; moeconf render a.yaml -o out && cd out && " + edit).status, 0);
    return rulesOf(box.check(arguments));
  }

  const Sandbox box;
};

TEST_F(RenderedFolder, ALostFileIsOneError) {
  for (const std::string edit :
       {"rm -r hosts/n2", "rm hosts/*/start.sh", ": > hosts/n2/start.sh", ": > hosts/n2/env",
        "echo true > hosts/n2/start.sh", "echo '<<<<<<< HEAD' >> hosts/n2/env",
        "echo '<<<<<<< HEAD' >> .moeconf-manifest.json", ": > .moeconf-manifest.json"}) {
    EXPECT_EQ(errorsAfter(edit), Strings{"manifest"}) << edit;
  }
}

TEST_F(RenderedFolder, ALostFileThatAnotherNamesIsOneError) {
  box.write("a.yaml", kSplitSpec);
  box.shell("moeconf render a.yaml -o out && : > out/mindie_env.json");
  EXPECT_EQ(rulesOf(box.check("out")), Strings{"manifest"});
}

TEST_F(RenderedFolder, AHarmlessEditIsNoError) {
  EXPECT_EQ(errorsAfter("echo A=1 >> hosts/n2/env"), Strings{});
}

TEST_F(RenderedFolder, AHostsFolderAnswersForItsOwnFiles) {
  EXPECT_EQ(errorsAfter("rm hosts/n2/env", "out/hosts/n2"), Strings{"manifest"});
  EXPECT_EQ(errorsAfter("rm hosts/n2/env", "out/hosts/n1"), Strings{});
}

TEST_F(RenderedFolder, TheRuleCanBeWaived) {
  EXPECT_EQ(errorsAfter("rm -r hosts/n2", "out --ignore manifest"), Strings{});
}

TEST_F(RenderedFolder, OtherCommandsSayWhatTheyDidNotRead) {
  ASSERT_EQ(errorsAfter("echo x > notes.txt"), Strings{});
  for (const std::string command : {"import", "estimate"}) {
    const Outcome outcome =
        box.run(command + " out --hardware A2 --model qwen3-30b-a3b --quantization bf16");
    EXPECT_TRUE(contains(outcome.err, "out/notes.txt: note[passed-over]")) << outcome.err;
  }
}

TEST(CheckFolder, NamesAFileThatAScriptLoadsInVain) {
  const Sandbox box;
  box.write("s.sh", R"sh(source /usr/local/Ascend/ascend-toolkit/set_env.sh
source ~/.bashrc
source ./common.sh
while read -r line; do export "$line"; done <"$here/env"
vllm serve /m
)sh");

  const std::string report = box.run("check s.sh").out;
  EXPECT_TRUE(contains(report, "what a script loads from common.sh")) << report;
  EXPECT_TRUE(contains(report, "what a script loads from env")) << report;
  EXPECT_FALSE(containsAny(report, {"set_env.sh", ".bashrc"})) << report;

  box.write("common.sh", "export A=1\n");
  box.write("env", "B=1\n");
  EXPECT_FALSE(contains(box.run("check s.sh").out, "loads from"));
}

TEST(CheckFolder, NoFormatHasARawControlCharacter) {
  const Sandbox box;
  box.write("d/a\x1b[31m.yaml", kSplitSpec + "x: 1\n");
  box.write("d/b\x1b[31m\a.txt", "x");

  for (const std::string format : {"text", "json", "sarif", "github"}) {
    const Outcome outcome = box.run("check d --format " + format);
    EXPECT_TRUE(contains(outcome.out, "31m")) << format;
    EXPECT_FALSE(containsAny(outcome.out + outcome.err, {"\x1b", "\a"})) << format;
  }
}

}  // namespace
}  // namespace moeconf::test::check_folder
