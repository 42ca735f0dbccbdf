// What `import` carries, and how it names what it cannot.
#include "document/natural_order.hpp"
#include "import_support.hpp"
#include "program.hpp"

namespace moeconf::test::importing {
namespace {

const std::string kServe = "vllm serve /w/q --tensor-parallel-size 8 --enable-expert-parallel";
const std::string kServeWithLength = kServe + " --max-model-len 8192";
const std::string kOwnAddress = "export HCCL_IF_IP=192.0.2.1\n";

/// The only host's start script, as an imported spec without hosts renders it.
std::string startScriptOf(const Imported& imported) {
  return renderTexts(imported.yaml(), "hosts=[192.0.2.7]").at("hosts/192.0.2.7/start.sh");
}

TEST(NaturalOrder, CountsNumbersAsNumbers) {
  const Strings sorted{"", "10.0.0.9", "10.0.0.10", "n", "n01", "n1", "n1a", "n2", "n10", "o"};
  for (std::size_t i = 0; i < sorted.size(); ++i) {
    for (std::size_t j = 0; j < sorted.size(); ++j) {
      EXPECT_EQ(naturalLess(sorted[i], sorted[j]), i < j) << sorted[i] << " " << sorted[j];
    }
  }
}

TEST(LosslessImport, AScriptWithoutAnAddressKeepsItsPortAndNameAndGainsNoLimit) {
  const Imported imported =
      expectLossless({{"a.sh", kServeWithLength + " --port 8900 --served-model-name chat"}});
  EXPECT_FALSE(imported.spec["hosts"].present());

  const std::string script = startScriptOf(imported);
  EXPECT_TRUE(contains(script, "--port 8900") && contains(script, "--served-model-name chat"));
  EXPECT_FALSE(containsAny(script, {"--max-num", "--gpu-memory", "--seed", "VISIBLE_DEVICES"}))
      << script;
}

TEST(LosslessImport, KeepsSeveralServedNamesOrNone) {
  const Imported several =
      expectLossless({{"a.sh", kServeWithLength + " --served-model-name a b"}});
  EXPECT_TRUE(contains(startScriptOf(several), "--served-model-name a b\n"));

  const Imported none = expectLossless({{"a.sh", kServeWithLength}});
  EXPECT_FALSE(contains(startScriptOf(none), "--served-model-name"));
}

TEST(LosslessImport, AddsNoLengthUnlessAskedTo) {
  const Texts files{{"a.sh", kServe}};
  EXPECT_FALSE(contains(startScriptOf(expectLossless(files)), "--max-model-len"));

  const Imported asked = importTexts(files, {.forSpec = "maxSeqLen=4096"});
  EXPECT_EQ(asked.losses(), Strings{});
  EXPECT_TRUE(contains(startScriptOf(asked), "--max-model-len 4096"));
}

TEST(LosslessImport, AValueThatTheSpecSetsWinsOverItsNull) {
  const Imported imported = expectLossless({{"a.sh", kOwnAddress + kServeWithLength}});
  const Texts files = renderTexts(imported.yaml(), "mixed.maxBatchSize=7 model.servedName=x");
  EXPECT_TRUE(contains(files.at("hosts/192.0.2.1/start.sh"), "--served-model-name x"));
  EXPECT_TRUE(contains(files.at("hosts/192.0.2.1/start.sh"), "--max-num-seqs 7"));
}

TEST(LosslessImport, KeepsAModelOnAHub) {
  const Imported imported =
      expectLossless({{"a.sh", replaced(kServeWithLength, "/w/q", "Qwen/Qwen3-30B-A3B")}});
  EXPECT_TRUE(contains(startScriptOf(imported), "  Qwen/Qwen3-30B-A3B\n"));
}

TEST(LosslessImport, KeepsInheritedValues) {
  const Imported imported =
      expectLossless({{"a.sh", "export LD_PRELOAD=/lib/a.so:$LD_PRELOAD HF_TOKEN=$TOKEN\n" +
                                   kServeWithLength + " --api-key \"$KEY\""}});
  EXPECT_EQ(imported.spec.at("/mixed/env/LD_PRELOAD/prepend").text(), "/lib/a.so");
  EXPECT_EQ(imported.spec.at("/mixed/env/HF_TOKEN/fromEnv").text(), "TOKEN");
  EXPECT_EQ(imported.spec.at("/mixed/options/api-key/fromEnv").text(), "KEY");
  EXPECT_EQ(imported.findings("copied-secret"), Strings{});
}

TEST(LosslessImport, ScriptsWithPlaceholdersMakeOneInstance) {
  const std::string script =
      "export HCCL_IF_IP=xxx GLOO_SOCKET_IFNAME=xxx\n" + kServeWithLength +
      " --data-parallel-size 2 --data-parallel-size-local 1 --data-parallel-address xxx"
      " --data-parallel-rpc-port 13389";
  const Imported imported = expectLossless(
      {{"a.sh", script + " --headless --data-parallel-start-rank 1"}, {"b.sh", script}});
  EXPECT_EQ(imported.spec["nodes"].integer(), 2);
  EXPECT_EQ(imported.spec.at("/ports/rpc").integer(), 13389);
  EXPECT_NE(imported.spec.at("/mixed/instances").integer(), 2);
}

TEST(LosslessImport, HostsThatDifferNeedAddresses) {
  const Texts files{{"n2.sh", kServeWithLength + " --port 8002"},
                    {"n10.sh", kServeWithLength + " \\\n --port 8010"}};
  EXPECT_EQ(importTexts(files).losses(),
            Strings{"n10.sh:2: the spec does not keep this host's --port"});

  const Imported imported = importTexts(files, {.forSpec = "hosts=[192.0.2.2,192.0.2.10]"});
  EXPECT_EQ(imported.losses(), Strings{});
  EXPECT_TRUE(
      contains(renderTexts(imported.yaml()).at("hosts/192.0.2.10/start.sh"), "--port 8010"));
}

TEST(LosslessImport, ManyInstancesComeBackByteForByte) {
  for (const std::string roles :
       {"mixed: {tp: 4, nodesPerInstance: 2, instances: 12}\n", "mixed: {tp: 8, instances: 24}\n",
        "engine: vllm\nlogPath: /logs\nmixed: {tp: 4, nodesPerInstance: 2, instances: 12}\n",
        "engine: vllm\nprefill: {tp: 8, instances: 12, nodesPerInstance: 1}\n"
        "decode: {tp: 8, instances: 12, nodesPerInstance: 1}\n"}) {
    const Texts files = renderTexts(kQwenSpec + roles + hostsWithDevices(24));
    const Imported imported = expectLossless(files, {.forSpec = "name=t"});
    EXPECT_FALSE(imported.spec["patch"].present()) << imported.yaml();
    EXPECT_TRUE(renderTexts(imported.yaml()) == files) << roles;
  }
}

TEST(LosslessImport, AnEditInALargeFolderIsKeptOrNamed) {
  Texts files = renderTexts(kQwenSpec + "engine: vllm\nmixed: {tp: 8, instances: 17}\n" +
                            hostsWithDevices(17));
  const std::string env = files["hosts/n5/env"];
  files["hosts/n5/env"] += "A=1\n";
  EXPECT_EQ(renderTexts(expectLossless(files).yaml()).at("hosts/n5/env"), env + "A=1\n");

  files["hosts/n5/env"] = env;
  files["hosts/n6/start.sh"] += "ulimit -n 9\n";
  EXPECT_EQ(importTexts(files).losses().size(), 1U);
}

TEST(LosslessImport, HostsMayInheritFromDifferentVariables) {
  const Imported imported =
      expectLossless({{"a.sh", "export HCCL_IF_IP=192.0.2.1 A=$X\n" + kServeWithLength},
                      {"b.sh", "export HCCL_IF_IP=192.0.2.2 A=$Y\n" + kServeWithLength}});
  const Texts again = renderTexts(imported.yaml());
  EXPECT_TRUE(contains(again.at("hosts/192.0.2.1/start.sh"), "${X"));
  EXPECT_TRUE(contains(again.at("hosts/192.0.2.2/start.sh"), "${Y"));
}

class NodeFolders : public testing::Test {
 protected:
  NodeFolders() {
    const Texts rendered =
        renderTexts(kQwenSpec + "mixed: {tp: 4, nodesPerInstance: 2}\n" + hostsWithDevices(2));
    for (const std::string node : {"n1", "n2"}) {
      files[node + "/config.json"] = rendered.at("hosts/" + node + "/config.json");
      files[node + "/hccl.json"] = rendered.at("ranktable.json");
    }
  }

  Texts files;
};

TEST_F(NodeFolders, CopiesOfTheRankTableAreOneInstance) {
  files["n1/config.json"] =
      replaced(files["n1/config.json"], "\"maxLinkNum\": 1000", "\"maxLinkNum\": 9");
  const Imported imported = expectLossless(files);
  EXPECT_EQ(imported.spec.at("/hosts/0/name").text(), "n2");
  EXPECT_EQ(imported.spec["hosts"].size(), 2U);

  const Texts again = renderTexts(imported.yaml());
  EXPECT_EQ(again.at("hosts/n1/config.json"), files["n1/config.json"]);
  EXPECT_EQ(again.at("hosts/n2/config.json"), files["n2/config.json"]);
}

TEST_F(NodeFolders, EveryNodeMayHaveTheLeadersConfig) {
  files["n1/config.json"] = files["n2/config.json"];
  const Texts again = renderTexts(expectLossless(files).yaml());
  EXPECT_EQ(again.at("hosts/n1/config.json"), files["n2/config.json"]);
}

TEST_F(NodeFolders, CopiesThatDifferAreAnError) {
  files["n2/hccl.json"] = replaced(files["n2/hccl.json"], "10.1.1.3", "10.1.1.33");
  const Imported imported = importTexts(files);
  EXPECT_EQ(rulesOf(imported.diagnostics), Strings{"rank-table"}) << imported.story();
  EXPECT_TRUE(contains(imported.story(), "differs from n1/hccl.json in server_list.1.device.2"));
}

TEST_F(NodeFolders, AStartScriptKeepsItsVariablesAndGainsNone) {
  for (const std::string node : {"1", "2"}) {
    files["n" + node + "/run.sh"] = formatted(
        "source /usr/local/Ascend/ascend-toolkit/set_env.sh\n"
        "export MIES_CONTAINER_IP=192.0.2.{} RANK_TABLE_FILE=/etc/hccl.json NOTE={}\n"
        "export LD_PRELOAD=/lib/a.so:$LD_PRELOAD\n"
        "cd /usr/local/Ascend/mindie/latest/mindie-service\n./bin/mindieservice_daemon\n",
        node == "1" ? 2 : 1, node);
  }

  const Texts again = renderTexts(expectLossless(files).yaml());
  EXPECT_EQ(
      again.at("hosts/n1/env"),
      "MIES_CONTAINER_IP=192.0.2.2\nRANK_TABLE_FILE=/etc/ranktable.json\n"
      "RANKTABLEFILE=/etc/ranktable.json\n# LD_PRELOAD is set by the start script.\nNOTE=1\n");
  EXPECT_TRUE(contains(again.at("hosts/n1/start.sh"), "/lib/a.so"));
}

TEST_F(NodeFolders, ALoneConfigMayListenAnywhere) {
  const std::string config =
      renderTexts(kQwenSpec + "mixed: {tp: 8}\n" + hostsWithDevices(1)).at("config.json");
  for (const char* address : {"192.0.2.1", "127.0.0.1", "0.0.0.0"}) {
    const std::string own = replaced(config, "192.0.2.1", address);
    EXPECT_EQ(renderTexts(expectLossless({{"config.json", own}}).yaml()).at("config.json"), own);
  }
}

TEST(NotCarried, NamesEachLossAtItsLine) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"@ --seed $(date +%s)", "2: the spec leaves out --seed, whose value is not known"},
      {"@ --port $1", "2: the spec leaves out --port, whose value is not known"},
      {"export OMP_NUM_THREADS=$(nproc)\n@",
       "2: the spec leaves out OMP_NUM_THREADS, whose value is not known"},
      {"@ \\\n $1", "3: the spec lacks the arguments that this word may hold"},
      {"@ --enforce-eager $MORE", "2: the spec lacks the arguments that this word may hold"},
      {"source /opt/env.sh\n@", "2: the spec does not load this file, and moeconf did not read it"},
      {"numactl -N 0 @", "2: the spec does not start the server through numactl"},
      {"sudo -E @", "2: the spec does not start the server through sudo"},
      {"/opt/venv/bin/@", "2: the spec does not start the server through /opt/venv/bin/vllm"},
      {"ulimit -n 65535\n@", "2: the spec does not run ulimit"},
      {"if true; then\n sysctl -w vm.swappiness=0\nfi\n@", "3: the spec does not run sysctl"},
      {"unset http_proxy\n@", "2: the spec does not run unset"},
      {"echo 0 > /proc/sys/vm/swappiness\n@", "2: the spec does not run echo"},
      {"nohup @ > out.log 2>&1 &", "2: the spec does not send the output to this file"},
      {"@ 2>&1 | tee log", "2: the spec does not send the output to this command"},
      {"cd /templates\n@ --chat-template a.jinja", "2: the spec does not run cd"},
      {"@ --download-dir ~/hub",
       "2: the spec keeps this path as text, and does not expand its ~ or *"},
      {"export PATH=~/bin:$PATH\n@",
       "2: the spec keeps this path as text, and does not expand its ~ or *"},
      {"for i in $(ls); do\n@ &\ndone",
       "3: the spec has this command once, although it is not known whether or how often it runs"},
      {"@ &\n@ --port 8001", "3: the files start 2 servers on this host, and the spec starts 1"},
  };

  for (const auto& [script, loss] : cases) {
    const Imported imported =
        importTexts({{"a.sh", kOwnAddress + replaced(script + " ", "@ ", kServeWithLength + " ")}});
    EXPECT_EQ(imported.losses(), Strings{"a.sh:" + loss}) << script << "\n" << imported.story();
    EXPECT_FALSE(containsAny(imported.yaml(), {"seed: 1", "OMP_NUM_THREADS: 1"}));
  }
}

TEST(NotCarried, IsSilentAboutCommandsThatChangeNothing) {
  expectLossless({{"common.sh", "export HCCL_BUFFSIZE=512\n"},
                  {"a.sh",
                   "#!/bin/bash\nset -euo pipefail\nsource ./common.sh\n"
                   "log() { echo \"$1\" >&2; }\n[[ -d /w && ( -r /w ) ]] || exit 1\n"
                   "case $HOME in /root | /home/*) log hi ;; esac\n"
                   "cmd=(" +
                       kServeWithLength + ")\n\"${cmd[@]}\" >/dev/null 2>&1 &\nwait\n"}});
}

TEST(NotCarried, AMissingHostIsOneFinding) {
  const Imported imported = importTexts(
      {{"a.sh", kServeWithLength +
                    " --data-parallel-size 2 --data-parallel-size-local 1 --headless"
                    " --data-parallel-start-rank 1 --data-parallel-address 192.0.2.1"}});
  EXPECT_EQ(imported.losses(),
            Strings{"a.sh:1: the files start servers on 1 host, and the spec on 2"});
}

TEST(NotCarried, ALossThatHostsRepeatIsOneFinding) {
  Texts files;
  for (Int host = 1; host <= 3; ++host) {
    files[formatted("n{}.sh", host)] =
        formatted("export HCCL_IF_IP=192.0.2.{}\nulimit -l unlimited\n{}", host, kServeWithLength);
  }
  files["tune.sh"] = "export A=1\n";
  EXPECT_EQ(importTexts(files).losses(),
            (Strings{"n1.sh:2: the spec does not run ulimit",
                     "tune.sh:0: the spec takes nothing from this file"}));
}

const std::string kScriptWithSecrets =
    kOwnAddress + "export HF_TOKEN=example-token\n" + kServeWithLength + " --api-key example-key";

TEST(ImportedSecrets, AreCopiedAndAnnounced) {
  const Imported imported = expectLossless({{"a.sh", kScriptWithSecrets}});
  EXPECT_EQ(imported.findings("copied-secret"),
            (Strings{"a.sh:2: the spec holds the secret of HF_TOKEN",
                     "a.sh:3: the spec holds the secret of api-key"}));
  EXPECT_TRUE(contains(describe(imported.diagnostics), "api-key: {fromEnv: API_KEY}"));
  EXPECT_EQ(imported.spec.at("/mixed/options/api-key").text(), "example-key");
}

TEST(ImportedSecrets, CanComeFromTheEnvironment) {
  const Sandbox box;
  box.write("a.sh", kScriptWithSecrets);
  box.write("b.sh", replaced(replaced(kScriptWithSecrets, "2.1", "2.2"), "example-", "example-b-"));

  const Outcome copied = box.run("import a.sh b.sh --hardware A2");
  EXPECT_FALSE(contains(copied.err, "example-")) << copied.err;

  const Outcome outcome = box.shell(
      "moeconf import a.sh b.sh --hardware A2 --secrets-from-env --strict >s.yaml && "
      "moeconf render s.yaml -o out && cat s.yaml out/hosts/*/*");
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_FALSE(contains(outcome.out + outcome.err, "example-")) << outcome.out;
  EXPECT_TRUE(contains(outcome.out, "fromEnv: API_KEY"));
}

TEST(ImportedSecrets, OneThatIsAlsoExportedUnderAnOrdinaryNameIsFound) {
  const Texts files{{"a.sh", "export K=example-key\n" + kServeWithLength + " --api-key \"$K\""}};
  EXPECT_EQ(importTexts(files).findings("copied-secret"),
            (Strings{"a.sh:1: the spec holds the secret of K",
                     "a.sh:2: the spec holds the secret of api-key"}));

  const Imported referring = importTexts(files, {.secrets = SecretHandling::TakeFromEnv});
  EXPECT_FALSE(contains(referring.story(), "example-key")) << referring.story();
}

TEST(ImportedSecrets, TwoThatDifferGetTwoVariables) {
  const Imported imported = importTexts(
      {{"a.sh", "export API_KEY=example-1\n" + kServeWithLength + " --api-key example-2"}},
      {.secrets = SecretHandling::TakeFromEnv});
  EXPECT_EQ(imported.spec.at("/mixed/env/API_KEY/fromEnv").text(), "API_KEY");
  EXPECT_EQ(imported.spec.at("/mixed/options/api-key/fromEnv").text(), "API_KEY_2");
}

TEST(ImportedSecrets, OneInsideJsonIsStillAnnounced) {
  const Imported imported = importTexts(
      {{"a.sh", kServeWithLength + R"( --additional-config '{"store": {"password": "example"}}')"}},
      {.secrets = SecretHandling::TakeFromEnv});
  EXPECT_EQ(imported.findings("copied-secret"),
            Strings{"a.sh:1: the spec holds the secret of password"});
}

}  // namespace
}  // namespace moeconf::test::importing
