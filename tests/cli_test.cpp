#include "document/print.hpp"
#include "program.hpp"

namespace moeconf::test {
namespace {

const Strings kCommandNames{"init",   "presets", "resolve",  "render", "check",  "rules",
                            "import", "diff",    "estimate", "plan",   "schema", "completion"};

/// A sandbox with a copy of the examples in it.
class CommandLine : public testing::Test {
 protected:
  void SetUp() override {
    ASSERT_EQ(
        box.shell(formatted("cp -r {}/. .", shellWord(sourcePath("configs/examples")))).status, 0);
  }
  const Sandbox box;
};

TEST_F(CommandLine, EachHelpHasAnExample) {
  for (const std::string& command : kCommandNames) {
    const Outcome help = box.run(command + " --help");
    EXPECT_EQ(help.status, 0);
    EXPECT_TRUE(contains(help.out.substr(help.out.find("Example:")), "moeconf " + command))
        << help.out;
  }
}

TEST_F(CommandLine, DiffVouchesOnlyForWhatItCouldRead) {
  for (const auto& [spec, edit, status] :
       {std::tuple("a3-64k.yaml", R"(s/"npuMemSize": -1/"npuMemSize": 0/)", 1),
        std::tuple("a3-64k.yaml", R"(s/"ep_level": 2/"ep_level": 3/)", 1),
        std::tuple("a3-64k.yaml", R"(s/800I_A3/A3/)", 1),
        std::tuple("a3-pymotor.yaml", "0,/deepseek-r1-w8a8/s//other-weights/", 3)}) {
    const Outcome outcome =
        box.shell(formatted("rm -rf a z; moeconf render {} -o a; cp -rp a z; sed -i {} "
                            "z/user_config.json; moeconf diff a z",
                            spec, shellWord(edit)));
    EXPECT_EQ(outcome.status, status) << edit << outcome.out << outcome.err;
  }
}

TEST_F(CommandLine, OneVariableIsOneMismatchWithARunningService) {
  const Outcome outcome = box.shell(R"(moeconf render a3-64k.yaml --set env.A=1 -o live 2>/dev/null
sed -i 's/"model_id": ""/"model_id": "x_1"/' live/user_config.json
moeconf render a3-64k.yaml --running live/user_config.json 2>&1 | grep -c running-mismatch)");
  EXPECT_EQ(outcome.out, "1\n");
}

TEST_F(CommandLine, NothingSlipsByUnsaid) {
  for (const auto& [arguments, words] :
       {std::pair(
            "a3-64k.yaml --set 'patch={user_config.json: {/deploy_config/p_instances_num: 15}}'",
            "with the patch, the roles take"),
        std::pair("a2-mixed.yaml --set 'patch={hosts/npu-2/env: {/MIES_CONTAINER_IP: 192.0.2.1}}'",
                  "two hosts have MIES_CONTAINER_IP"),
        std::pair("a3-vllm.yaml --set 'patch={hosts/npu-2/start.sh: {/flags/max-model-len: 4096}}'",
                  "disagree: max-model-len"),
        std::pair("a3-pymotor.yaml --set 'patch={user_config.json: "
                  "{/motor_engine_prefill_config/engine_config/model: /mnt/weight/x}}'",
                  "for prefill, but"),
        std::pair("a3-vllm.yaml --set 'patch={hosts/npu-2/env: {/HCCL_IF_IP: 192.0.2.11}}'",
                  "--set patch: error[visible-devices]"),
        std::pair("a3-vllm.yaml --set namespace=prod", "namespace has no effect"),
        std::pair("a3-64k.yaml --set nic=bond0", "nic has no effect"),
        std::pair("a3-64k.yaml --set 'decode={maxSeqLen: 18,000}'", "a comma ends a value"),
        std::pair("a3-64k.yaml --nodes 1", "mixed: {}")}) {
    const Outcome outcome = box.run(formatted("check {}", arguments));
    EXPECT_TRUE(contains(outcome.out + outcome.err, words))
        << arguments << outcome.out << outcome.err;
  }
}

TEST_F(CommandLine, ARoleWithoutASizeGetsTheNodesThatAreLeft) {
  const Outcome outcome = box.run(
      "resolve --hardware A3 --max-seq-len 16k --nodes 8 --set preset=none --set prefill.tp=16 "
      "--set "
      "decode.tp=1 --prefill-instances 4 --nodes-per-prefill 1 --decode-instances 1");
  EXPECT_EQ(parse(outcome.out).at("/decode/dp").integer(), 64) << outcome.out << outcome.err;
}

TEST_F(CommandLine, AWrongCommandLineExitsWithTwoAndSaysWhy) {
  for (const auto& [arguments, cause] :
       {std::pair("rendr", "did you mean render?"),
        std::pair("render a3-64k.yaml --nodez 3", "did you mean --nodes?"),
        std::pair("render a3-64k.yaml --nodes ''", "unset"),
        std::pair("render --nodes= a3-64k.yaml", "unset"),
        std::pair("render a3-64k.yaml --nodes --name x", "unset"),
        std::pair("render a3-64k.yaml -o", "unset"),
        std::pair("render a3-64k.yaml --set decode.tp=", "unset"),
        std::pair("render ''", "unset"),
        std::pair("render a3-64k.yaml --set x", "KEY=VALUE"),
        std::pair("render a3-64k.yaml --nodes 8 --nodes 16", "twice"),
        std::pair("render a3-64k.yaml -x", "no option"),
        std::pair("render a3-64k.yaml --format xml", "json or yaml"),
        std::pair("render a3-64k.yaml --check", "-o"),
        std::pair("render a3-64k.yaml --file x", "mindie_env.json"),
        std::pair("render missing.yaml", "No such file"),
        std::pair("render hccn", "directory"),
        std::pair("resolve a3-64k.yaml a2-16k.yaml", "unexpected"),
        std::pair("resolve a3-vllm.yaml --host x", "npu-4"),
        std::pair("diff a3-64k.yaml", "two sides"),
        std::pair("rules atention-product", "attention-product"),
        std::pair("plan --top 0", "from 1")}) {
    const Outcome outcome = box.run(arguments);
    EXPECT_EQ(outcome.status, 2) << arguments;
    EXPECT_EQ(outcome.out, "") << arguments;
    EXPECT_TRUE(contains(outcome.err, cause)) << arguments << ": " << outcome.err;
  }
}

TEST_F(CommandLine, AFileStandardInputAndFlagsGiveTheSameBytes) {
  const std::string fromFile = box.run("render a3-64k.yaml").out;
  EXPECT_EQ(parse(fromFile).at("/deploy_config/job_id").text(), "r1-prod");
  EXPECT_EQ(box.run("render - <a3-64k.yaml").out, fromFile);
  EXPECT_EQ(box.run("render <(cat a3-64k.yaml)").out, fromFile);
  EXPECT_EQ(
      box.shell("LC_ALL=de_DE.UTF-8 TZ=Asia/Shanghai moeconf render --name r1-prod --hardware A3 "
                "--max-seq-len=64k --prefill-instances 4 "
                "--decode-instances 2 --nodes-per-prefill 1 --nodes-per-decode 2 --image "
                "mindie:3.0.0-800I-A3 --model deepseek-r1 "
                "--quantization w8a8 --model-path /data/weights/deepseek-r1-w8a8")
          .out,
      fromFile);
  EXPECT_EQ(box.run("render --set nodes=8 a3-64k.yaml --set tls=null").out, fromFile);
  EXPECT_TRUE(equal(parse(box.run("render a3-64k.yaml --format yaml").out), parse(fromFile)));
}

TEST_F(CommandLine, RenderNamesAllThatItsTargetNeeds) {
  const Outcome outcome = box.run("render --hardware A3 --max-seq-len 16k --nodes 8");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_TRUE(contains(outcome.err, "need name, image and model.path")) << outcome.err;
  EXPECT_TRUE(contains(box.run("render a3-64k.yaml --engine vllm").err, "need hosts"));
}

TEST_F(CommandLine, ResolveServesScripts) {
  EXPECT_EQ(box.run("resolve a3-64k.yaml --get decode.dp").out, "32\n");
  EXPECT_EQ(box.run("resolve a3-64k.yaml --get decode.dq").status, 1);
  EXPECT_EQ(box.run("resolve a3-vllm.yaml --host npu-4 --get dpRankStart").out, "16\n");
  EXPECT_EQ(box.run("resolve a3-vllm.yaml --get hosts.3.masterAddress").out, "192.0.2.13\n");
  EXPECT_EQ(box.run("resolve a3-vllm.yaml --host 192.0.2.12 --format tsv").out,
            "npu-2\t192.0.2.12\tprefill\t1\t0\t192.0.2.12\t0\t7100,7101\n");
  EXPECT_EQ(
      box.shell("eval \"$(moeconf resolve a3-64k.yaml --format env --image 'a b:$(touch hit)')\"; "
                "echo \"$MOECONF_DECODE_NODES_PER_INSTANCE $MOECONF_PREFILL_MTP $MOECONF_IMAGE\"")
          .out,
      "2 true a b:$(touch hit)\n");
  EXPECT_FALSE(box.has("hit"));
}

TEST_F(CommandLine, InitGivesASpecThatResolvesAndRendersOnceFilledIn) {
  ASSERT_EQ(box.run("init --hardware a2 --max-seq-len 64k >new.yaml").status, 0);
  EXPECT_TRUE(box.read("new.yaml").starts_with("# yaml-language-server: $schema="));
  EXPECT_EQ(box.run("resolve new.yaml --get bucket").out, "64k\n");
  EXPECT_EQ(box.run("render new.yaml").status, 1);
  EXPECT_EQ(box.shell("sed -E 's/# (image|path):/\\1:/' new.yaml | moeconf render -").status, 0);
  EXPECT_EQ(box.run("init --nodes 2").status, 1);
  EXPECT_EQ(box.shell("moeconf init --engine vllm --hosts inventory.ini --model-path /w/r1 --set "
                      "decode.maxBatchSize=8 >v.yaml && moeconf check v.yaml")
                .status,
            0);
}

TEST_F(CommandLine, EveryExampleIsCleanAndSoIsWhatItRenders) {
  const Outcome outcome = box.shell(
      "moeconf check --strict *.yaml && moeconf render *.yaml --out-root out && moeconf check "
      "--strict out");
  EXPECT_EQ(outcome.status, 0) << outcome.out << outcome.err;
}

TEST_F(CommandLine, ABaseSpecNeedNotBeCompleteWhenAnotherExtendsIt) {
  box.write("specs/base.yaml", "hardware: A3\nmaxSeqLen: 16k\nnodes: 8\n");
  box.write("specs/values.yaml", "replicas: 3\n");
  EXPECT_EQ(box.run("check specs").status, 1);
  box.write("specs/prod.yaml",
            "extends: base.yaml\nname: a\nimage: a:1\nmodel: {id: deepseek-r1, quantization: w8a8, "
            "path: /w/r1}\n");
  EXPECT_EQ(box.run("check specs").out, "2 files: 0 errors, 0 warnings\n");
}

TEST_F(CommandLine, AnInventoryNamedAsASpecShowsNoPassword) {
  box.write("inventory", "[worker]\n192.0.2.1 ansible_ssh_pass=\"hunter2: x\"\n");
  box.write("hosts.csv", "ip,password\n192.0.2.1,hunter2\n");
  for (const char* command :
       {"check inventory", "render inventory", "check hosts.csv", "import inventory",
        "render a3-64k.yaml --overlay inventory", "presets --presets inventory",
        "check a3-64k.yaml --model-config hosts.csv", "estimate a3-64k.yaml --trace hosts.csv"}) {
    const Outcome outcome = box.run(command);
    EXPECT_EQ(outcome.status, 1) << command;
    EXPECT_FALSE(contains(outcome.out + outcome.err, "hunter2")) << command;
  }
}

TEST_F(CommandLine, ARealValidatorAcceptsEveryExampleAndRefusesMistakes) {
  box.write(
      "validate.py",
      "import glob, json, jsonschema, yaml\n"
      "schema = json.load(open('schema.json'))\n"
      "jsonschema.Draft7Validator.check_schema(schema)\n"
      "valid = jsonschema.Draft7Validator(schema).is_valid\n"
      "print([name for name in glob.glob('*.yaml') if not valid(yaml.safe_load(open(name)))], "
      "len(glob.glob('*.yaml')) > 7)\n"
      "print([spec for spec in ({'nodez': 8}, {'nodes': 0}, {'hardware': 'H100'}, {'decode': "
      "{'tp': "
      "'x'}}) if valid(spec)])\n");
  const Outcome outcome = box.shell(
      "moeconf schema >schema.json && moeconf init >init.yaml && "
      "moeconf plan --hardware A3 --nodes 4 --pick 1 >plan.yaml && /usr/bin/python3 validate.py");
  EXPECT_EQ(outcome.out, "[] True\n[]\n") << outcome.err;
}

TEST_F(CommandLine, CompletionsWorkInTheirShells) {
  const auto inBash = [&](const std::string& words) {
    return box
        .shell(formatted(
            "source <(moeconf completion bash); COMP_WORDS=({}); "
            "COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1)); _moeconf; echo \"${{COMPREPLY[*]}}\"",
            words))
        .out;
  };
  EXPECT_EQ(inBash("moeconf ren"), "render\n");
  EXPECT_EQ(inBash("moeconf render --out-"), "--out-root\n");
  EXPECT_EQ(inBash("moeconf check --format s"), "sarif\n");
  EXPECT_EQ(inBash("moeconf rules kv-si"), "kv-sizes\n");
  EXPECT_EQ(box.shell("moeconf completion bash | shellcheck -").status, 0);
  EXPECT_EQ(
      box.shell("moeconf completion fish >c.fish; HOME=$PWD fish -c 'source c.fish; complete -C "
                "\"moeconf check --format s\"' | cut -f1")
          .out,
      "sarif\n");
  const Outcome zsh = box.shell(
      "moeconf completion zsh >c.zsh; zsh -fc 'compdef() { }; _arguments() { print -l -- $@ }; "
      "source c.zsh; "
      "words=(moeconf check --); CURRENT=3; _moeconf'");
  EXPECT_TRUE(contains(zsh.out, ":value:(text json sarif github)")) << zsh.err;
  EXPECT_TRUE(contains(box.run("completion man").out, ".SS render"));
}

}  // namespace
}  // namespace moeconf::test
