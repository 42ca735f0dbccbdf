// The program as a user runs it: its flags, its help, and what each command prints.
#include "document/print.hpp"
#include "program.hpp"

namespace moeconf::test {
namespace {

/// Arguments, and some words that the program must print for them.
struct ExpectedMessage {
  std::string arguments;
  std::string words;
};

/// A sandbox with a copy of the examples in it.
class CommandLine : public testing::Test {
 protected:
  void SetUp() override {
    const std::string examples = shellWord(sourcePath("configs/examples"));
    ASSERT_EQ(box.shell(formatted("cp -r {}/. .", examples)).status, 0);
  }

  void expectUsageErrors(const std::vector<ExpectedMessage>& cases) const {
    for (const ExpectedMessage& expected : cases) {
      SCOPED_TRACE(expected.arguments);
      const Outcome outcome = box.run(expected.arguments);

      EXPECT_EQ(outcome.status, 2);
      EXPECT_EQ(outcome.out, "");
      EXPECT_TRUE(contains(outcome.err, expected.words)) << outcome.err;
    }
  }

  const Sandbox box;
};

// Help.

TEST_F(CommandLine, EachHelpHasAUsageLineAndAnExample) {
  const std::string overview = box.run("--help").out;

  for (const std::string command : {"init", "presets", "resolve", "render", "check", "rules",
                                    "import", "diff", "estimate", "plan", "schema", "completion"}) {
    SCOPED_TRACE(command);
    EXPECT_TRUE(contains(overview, "\n  " + command + " "));

    const Outcome help = box.run(command + " --help");
    EXPECT_EQ(help.status, 0);
    EXPECT_TRUE(contains(help.out, "Usage: moeconf " + command));

    const std::string example = help.out.substr(help.out.find("Example:"));
    EXPECT_TRUE(contains(example, "moeconf " + command)) << help.out;
  }
}

TEST_F(CommandLine, HelpIsPrintedEvenIfTheRestOfTheLineIsWrong) {
  const std::string help = box.run("render --help").out;

  EXPECT_EQ(box.run("help render").out, help);
  EXPECT_EQ(box.run("render --nodez --format xml -h").out, help);
}

TEST_F(CommandLine, HelpListsTheEnginesAndTheHardwareOfTheCatalog) {
  const std::string help = box.run("render --help").out;

  EXPECT_TRUE(contains(help, "mindie, vllm")) << help;
  EXPECT_TRUE(contains(help, "A910_93 (A3), A910B (A2)")) << help;
}

// Parsing.

TEST_F(CommandLine, AnUnknownCommandOrFlagIsAUsageError) {
  expectUsageErrors({
      {"rendr", "did you mean render?"},
      {"render a3-64k.yaml --nodez 3", "did you mean --nodes?"},
      {"render a3-64k.yaml -x", "no option"},
      {"rules --nodes 3", "no option"},
  });
}

TEST_F(CommandLine, AnUnsetShellVariableIsAUsageError) {
  expectUsageErrors({
      {"render a3-64k.yaml --nodes ''", "unset"},
      {"render --nodes= a3-64k.yaml", "unset"},
      {"render a3-64k.yaml --nodes --name x", "unset"},
      {"render a3-64k.yaml -o", "unset"},
      {"render a3-64k.yaml --set decode.tp=", "unset"},
      {"render ''", "unset"},
  });
}

TEST_F(CommandLine, AWrongUseOfAFlagIsAUsageError) {
  expectUsageErrors({
      {"render a3-64k.yaml --set x", "KEY=VALUE"},
      {"render a3-64k.yaml --nodes 8 --nodes 16", "twice"},
      {"render a3-64k.yaml --format xml", "json or yaml"},
      {"render a3-64k.yaml -o out --force=no", "takes no value"},
      {"render a3-64k.yaml --check", "-o"},
      {"render a3-64k.yaml --file x", "mindie_env.json"},
      {"resolve a3-vllm.yaml --host x", "npu-4"},
      {"plan --top 0", "from 1"},
  });
}

TEST_F(CommandLine, AWrongOperandIsAUsageError) {
  expectUsageErrors({
      {"render missing.yaml", "No such file"},
      {"render hccn", "directory"},
      {"resolve a3-64k.yaml a2-16k.yaml", "unexpected"},
      {"diff a3-64k.yaml", "two sides"},
      {"rules atention-product", "attention-product"},
  });
}

TEST_F(CommandLine, AnyFileNameCanBeAnOperand) {
  for (const std::string name : {"--strict", "-x", "[a,b]", "++", "render"}) {
    box.write(name, box.read("a3-64k.yaml"));
  }

  const Outcome outcome = box.run("check '[a,b]' ++ render -- --strict -x");
  EXPECT_EQ(outcome.out, "5 files: 0 errors, 0 warnings\n") << outcome.err;
}

TEST_F(CommandLine, AFileStandardInputAndFlagsGiveTheSameBytes) {
  const std::string fromFile = box.run("render a3-64k.yaml").out;
  EXPECT_EQ(parse(fromFile).at("/deploy_config/job_id").text(), "r1-prod");

  EXPECT_EQ(box.run("render - <a3-64k.yaml").out, fromFile);
  EXPECT_EQ(box.run("render <(cat a3-64k.yaml)").out, fromFile);
  EXPECT_EQ(box.run("render --set nodes=8 a3-64k.yaml --set tls=null").out, fromFile);

  const Outcome fromFlags = box.shell(R"(
LC_ALL=de_DE.UTF-8 TZ=Asia/Shanghai moeconf render --name r1-prod --hardware A3 --max-seq-len=64k \
  --prefill-instances 4 --decode-instances 2 --nodes-per-prefill 1 --nodes-per-decode 2 \
  --image mindie:3.0.0-800I-A3 --model deepseek-r1 --quantization w8a8 \
  --model-path /data/weights/deepseek-r1-w8a8)");
  EXPECT_EQ(fromFlags.out, fromFile);

  const std::string asYaml = box.run("render a3-64k.yaml --format yaml").out;
  EXPECT_TRUE(equal(parse(asYaml), parse(fromFile)));
}

// render and diff.

TEST_F(CommandLine, RenderNamesAllThatItsTargetNeeds) {
  const Outcome outcome = box.run("render --hardware A3 --max-seq-len 16k --nodes 8");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_TRUE(contains(outcome.err, "need name, image and model.path")) << outcome.err;

  EXPECT_TRUE(contains(box.run("render a3-64k.yaml --engine vllm").err, "need hosts"));
}

TEST_F(CommandLine, OneVariableIsOneMismatchWithARunningService) {
  const Outcome outcome = box.shell(R"(
moeconf render a3-64k.yaml --set env.A=1 -o live 2>/dev/null
sed -i 's/"model_id": ""/"model_id": "x_1"/' live/user_config.json
moeconf render a3-64k.yaml --running live/user_config.json 2>&1 | grep -c running-mismatch)");

  EXPECT_EQ(outcome.out, "1\n");
}

TEST_F(CommandLine, DiffFailsIfAValueThatItCannotReadMayHideAChange) {
  struct Case {
    std::string spec;
    std::string sedEdit;
    int status = 0;
  };
  const std::vector<Case> cases{
      {"a3-64k.yaml", R"(s/"npuMemSize": -1/"npuMemSize": 0/)", 1},
      {"a3-64k.yaml", R"(s/"ep_level": 2/"ep_level": 3/)", 1},
      {"a3-64k.yaml", "s/800I_A3/A3/", 1},
      // This edit breaks a rule too, but every value can be read.
      {"a3-pymotor.yaml", "0,/deepseek-r1-w8a8/s//other-weights/", 3},
  };

  for (const Case& each : cases) {
    const Outcome outcome = box.shell(formatted(R"(
rm -rf original edited
moeconf render {} -o original
cp -rp original edited
sed -i {} edited/user_config.json
moeconf diff original edited)",
                                                each.spec, shellWord(each.sedEdit)));
    EXPECT_EQ(outcome.status, each.status) << each.sedEdit << outcome.out << outcome.err;
  }
}

// check.

TEST_F(CommandLine, CheckReportsAPatchOrKeyThatDoesNotDoWhatWasMeant) {
  const std::vector<ExpectedMessage> cases{
      {"a3-64k.yaml --set 'patch={user_config.json: {/deploy_config/p_instances_num: 15}}'",
       "with the patch, the roles take"},
      {"a2-mixed.yaml --set 'patch={hosts/npu-2/env: {/MIES_CONTAINER_IP: 192.0.2.1}}'",
       "two hosts have MIES_CONTAINER_IP"},
      {"a3-vllm.yaml --set 'patch={hosts/npu-2/start.sh: {/flags/max-model-len: 4096}}'",
       "disagree: max-model-len"},
      {"a3-pymotor.yaml --set 'patch={user_config.json: "
       "{/motor_engine_prefill_config/engine_config/model: /mnt/weight/x}}'",
       "for prefill, but"},
      {"a3-vllm.yaml --set 'patch={hosts/npu-2/env: {/HCCL_IF_IP: 192.0.2.11}}'",
       "--set patch: error[visible-devices]"},
      {"a3-vllm.yaml --set namespace=prod", "namespace has no effect"},
      {"a3-64k.yaml --set nic=bond0", "nic has no effect"},
      {"a3-64k.yaml --set 'decode={maxSeqLen: 18,000}'", "a comma ends a value"},
      {"a3-64k.yaml --nodes 1", "mixed: {}"},
  };

  for (const ExpectedMessage& expected : cases) {
    const Outcome outcome = box.run("check " + expected.arguments);
    const std::string printed = outcome.out + outcome.err;
    EXPECT_TRUE(contains(printed, expected.words)) << expected.arguments << "\n" << printed;
  }
}

TEST_F(CommandLine, EveryExampleIsCleanAndSoIsWhatItRenders) {
  const Outcome outcome = box.shell(R"(
moeconf check --strict *.yaml &&
moeconf render *.yaml --out-root out &&
moeconf check --strict out)");

  EXPECT_EQ(outcome.status, 0) << outcome.out << outcome.err;
}

TEST_F(CommandLine, ABaseSpecNeedNotBeCompleteWhenAnotherExtendsIt) {
  box.write("specs/base.yaml", "hardware: A3\nmaxSeqLen: 16k\nnodes: 8\n");
  box.write("specs/values.yaml", "replicas: 3\n");
  EXPECT_EQ(box.run("check specs").status, 1);

  box.write("specs/prod.yaml", R"(extends: base.yaml
name: a
image: a:1
model: {id: deepseek-r1, quantization: w8a8, path: /w/r1}
)");
  EXPECT_TRUE(box.run("check specs")
                  .out.ends_with("2 files: 0 errors, 0 warnings, 1 note; 1 passed over\n"));
}

TEST_F(CommandLine, AnInventoryNamedAsASpecShowsNoPassword) {
  box.write("inventory", "[worker]\n192.0.2.1 ansible_ssh_pass=\"hunter2: x\"\n");
  box.write("hosts.csv", "ip,password\n192.0.2.1,hunter2\n");

  for (const char* command :
       {"check inventory", "render inventory", "check hosts.csv", "import inventory",
        "render a3-64k.yaml --overlay inventory", "presets --presets inventory",
        "check a3-64k.yaml --model-config hosts.csv", "estimate a3-64k.yaml --trace hosts.csv"}) {
    const Outcome outcome = box.run(command);
    const bool takesInventory = oneOf(command, {"check inventory", "check hosts.csv"});
    EXPECT_EQ(outcome.status, takesInventory ? 0 : 1) << command;
    EXPECT_FALSE(contains(outcome.out + outcome.err, "hunter2")) << command;
  }
}

// resolve.

TEST_F(CommandLine, ARoleWithoutASizeGetsTheNodesThatAreLeft) {
  const Outcome outcome = box.run(
      "resolve --hardware A3 --max-seq-len 16k --nodes 8 --set preset=none "
      "--set prefill.tp=16 --prefill-instances 4 --nodes-per-prefill 1 "
      "--set decode.tp=1 --decode-instances 1");

  EXPECT_EQ(parse(outcome.out).at("/decode/dp").integer(), 64) << outcome.out << outcome.err;
}

TEST_F(CommandLine, ResolvePrintsSingleValuesAndRowsForScripts) {
  EXPECT_EQ(box.run("resolve a3-64k.yaml --get decode.dp").out, "32\n");
  EXPECT_EQ(box.run("resolve a3-64k.yaml --get decode.dq").status, 1);
  EXPECT_EQ(box.run("resolve a3-vllm.yaml --host npu-4 --get dpRankStart").out, "16\n");
  EXPECT_EQ(box.run("resolve a3-vllm.yaml --get hosts.3.masterAddress").out, "192.0.2.13\n");
  EXPECT_EQ(box.run("resolve a3-vllm.yaml --host 192.0.2.12 --format tsv").out,
            "npu-2\t192.0.2.12\tprefill\t1\t0\t192.0.2.12\t0\t7100,7101\n");
}

TEST_F(CommandLine, ResolvePrintsVariablesThatAreSafeToEvaluate) {
  const Outcome outcome = box.shell(R"sh(
eval "$(moeconf resolve a3-64k.yaml --format env --image 'a b:$(touch hit)')"
echo "$MOECONF_DECODE_NODES_PER_INSTANCE $MOECONF_PREFILL_MTP $MOECONF_IMAGE")sh");

  EXPECT_EQ(outcome.out, "2 true a b:$(touch hit)\n");
  EXPECT_FALSE(box.has("hit"));
}

// init and schema.

TEST_F(CommandLine, InitGivesASpecThatResolvesAndRendersOnceFilledIn) {
  ASSERT_EQ(box.run("init --hardware a2 --max-seq-len 64k >new.yaml").status, 0);
  EXPECT_TRUE(box.read("new.yaml").starts_with("# yaml-language-server: $schema="));
  EXPECT_EQ(box.run("resolve new.yaml --get bucket").out, "64k\n");

  EXPECT_EQ(box.run("render new.yaml").status, 1);
  EXPECT_EQ(box.shell(R"(sed -E 's/# (image|path):/\1:/' new.yaml | moeconf render -)").status, 0);
}

TEST_F(CommandLine, InitChecksItsFlagsAndGivesAValidSpec) {
  EXPECT_EQ(box.run("init --nodes 0").status, 1);

  const Outcome outcome = box.shell(R"(
moeconf init --engine vllm --hosts inventory.ini --model-path /w/r1 \
  --set decode.maxBatchSize=8 >new.yaml &&
moeconf check new.yaml)");
  EXPECT_EQ(outcome.status, 0) << outcome.out << outcome.err;
}

TEST_F(CommandLine, ARealValidatorAcceptsEveryExampleAndRefusesMistakes) {
  box.write("forms.yaml", R"(
env: {A: {prepend: a, append: b, separator: " "}, B: {fromSecret: {name: hub, key: token}}}
mixed: {options: {api-key: {fromEnv: KEY}, additional-config: {a: 1}, seed: 7, dtype: null}}
)");
  box.write("validate.py", R"(
import glob, json, jsonschema, yaml

schema = json.load(open('schema.json'))
jsonschema.Draft7Validator.check_schema(schema)
is_valid = jsonschema.Draft7Validator(schema).is_valid

examples = glob.glob('*.yaml')
assert len(examples) > 7
print('refused:', [name for name in examples if not is_valid(yaml.safe_load(open(name)))])

mistakes = [{'nodez': 8}, {'nodes': 0}, {'hardware': 'H100'}, {'decode': {'tp': 'x'}},
            {'env': {'A': {'prepnd': 'a'}}}, {'env': {'A': {'prepend': 'a', 'fromEnv': 'B'}}},
            {'env': {'A': {'fromEnv': '$B'}}}, {'env': {'A': {'append': 'a', 'separator': '-'}}},
            {'mixed': {'options': {'api-key': {'fromEnv': 'A', 'default': 'b'}}}}]
print('accepted:', [spec for spec in mistakes if is_valid(spec)])
)");

  const Outcome outcome = box.shell(R"(
moeconf schema >schema.json &&
moeconf init >init.yaml &&
moeconf plan --hardware A3 --nodes 4 --pick 1 >plan.yaml &&
/usr/bin/python3 validate.py)");
  EXPECT_EQ(outcome.out, "refused: []\naccepted: []\n") << outcome.err;
}

// completion.

TEST_F(CommandLine, CompletionWorksInBash) {
  const auto offersFor = [&](const std::string& line) {
    const std::string script = "COMP_WORDS=(" + line + ")" + R"sh(
COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
source <(moeconf completion bash)
_moeconf
echo "${COMPREPLY[*]}")sh";
    return box.shell(script).out;
  };

  EXPECT_EQ(offersFor("moeconf ren"), "render\n");
  EXPECT_EQ(offersFor("moeconf render --out-"), "--out-root\n");
  EXPECT_EQ(offersFor("moeconf check --format s"), "sarif\n");
  EXPECT_EQ(offersFor("moeconf rules kv-si"), "kv-sizes\n");
  EXPECT_EQ(box.shell("moeconf completion bash | shellcheck -").status, 0);
}

TEST_F(CommandLine, CompletionWorksInFish) {
  const Outcome outcome = box.shell(R"(
moeconf completion fish >script.fish
HOME=$PWD fish -c 'source script.fish; complete -C "moeconf check --format s"' | cut -f1)");

  EXPECT_EQ(outcome.out, "sarif\n") << outcome.err;
}

TEST_F(CommandLine, CompletionWorksInZsh) {
  // The stand-in for `_arguments` prints what it is given.
  const Outcome outcome = box.shell(R"(
moeconf completion zsh >script.zsh
zsh -fc '
  compdef() { }
  _arguments() { print -l -- $@ }
  source script.zsh
  words=(moeconf check --)
  CURRENT=3
  _moeconf')");

  EXPECT_TRUE(contains(outcome.out, ":value:(text json sarif github)")) << outcome.err;
}

TEST_F(CommandLine, TheManPageHasASectionForACommand) {
  EXPECT_TRUE(contains(box.run("completion man").out, ".SS render"));
}

}  // namespace
}  // namespace moeconf::test
