// Values that are completed at launch: from the spec, through real bash, to a stand-in server.
#include "check_support.hpp"
#include "document/launch_value.hpp"
#include "document/print.hpp"
#include "program.hpp"

namespace moeconf::test::launch_values {
namespace {

constexpr std::string_view kCommonKeys = R"(
name: t
hardware: A2
maxSeqLen: 16k
model: {id: qwen3-30b-a3b, quantization: bf16, path: /w/q}
)";

constexpr std::string_view kVllm = "{engine: vllm, mixed: {tp: 8}, nic: eth0, hosts: [192.0.2.1]}";
constexpr std::string_view kMindie = "{mixed: {tp: 8}, tls: false, nic: eth0, hosts: [192.0.2.1]}";
constexpr std::string_view kVllmSplit = R"({engine: vllm, nic: eth0, hosts: [192.0.2.1, 192.0.2.2],
  prefill: {tp: 8, instances: 1, nodesPerInstance: 1},
  decode: {tp: 8, instances: 1, nodesPerInstance: 1}})";
constexpr std::string_view kPymotor =
    "{engine: pymotor, image: 'a/b:1', mixed: {tp: 8, instances: 1, nodesPerInstance: 1}}";
constexpr std::string_view kMindieDeploy =
    "{image: 'a/b:3.0.0-800I-A2', nodes: 8, model: {id: deepseek-r1, quantization: w8a8}}";

constexpr std::string_view kRecorder =
    "#!/bin/bash\nprintf '%s\\0' \"$@\" >\"$RECORDS/words\"\nenv -0 >\"$RECORDS/variables\"\n";

/// Each would run a command, expand, split or end a quote if it were pasted into a script.
const Strings kHostileTexts{"a  b",         "=a",   "it's",   "\"q\"",    "`touch ran`",
                            "$(touch ran)", "$x",   "back\\", "a;b&c|d",  "*",
                            "~/x",          "}{",   "!!",     "#no-note", "'\"'\\\"",
                            "-n",           "模型", "“q”",    "‘q’"};

class LaunchValues : public testing::Test {
 protected:
  void SetUp() override { box.write("bin/vllm", std::string(kRecorder), 0750); }

  /// `values` is a spec that extends the one for `target`.
  void writeSpec(std::string_view target, std::string_view values) {
    Node base = parse(std::string(kCommonKeys));
    merge(base, parse(std::string(target)));
    box.write("base.yaml", toYaml(base));
    box.write("spec.yaml", formatted("extends: base.yaml\n{}\n", values));
  }

  void render(std::string_view target, std::string_view values, const std::string& flags = "") {
    writeSpec(target, values);
    const Outcome outcome = box.run("render spec.yaml -o out --force " + flags);
    ASSERT_EQ(outcome.status, 0) << outcome.err;
  }

  std::vector<Diagnostic> check(std::string_view target, std::string_view values) {
    writeSpec(target, values);
    std::vector<Diagnostic> found = box.check("spec.yaml");
    std::erase_if(found, [](const Diagnostic& each) { return each.severity == Severity::Note; });
    return found;
  }

  /// The script inherits only `variables`, which are shell words.
  Outcome start(const std::string& variables = "", const std::string& arguments = "") {
    return box.shell(
        formatted("rm -f words variables; env -i RECORDS=\"$PWD\" PATH=\"$PWD/bin:/usr/bin:/bin\" "
                  "MINDIE_DAEMON=vllm {} out/hosts/192.0.2.1/start.sh {}",
                  variables, arguments));
  }

  Strings recorded(const std::string& file) const {
    const std::string text = box.read(file);
    const std::vector<std::string_view> items = split(text, std::string_view("\0", 1));
    return {items.begin(), items.end()};
  }

  /// What the server got.
  std::string variable(const std::string& name) const {
    for (const std::string& assignment : recorded("variables")) {
      if (assignment.starts_with(name + "=")) {
        return assignment.substr(name.size() + 1);
      }
    }
    return "(not set)";
  }

  void expectFolderToEqualSpec() const {
    const Outcome outcome = box.run("diff spec.yaml out");
    EXPECT_EQ(outcome.status, 0) << outcome.out << outcome.err;
    EXPECT_TRUE(contains(outcome.out, "No difference: nothing")) << outcome.out << outcome.err;
  }

  Sandbox box;
};

// Under bash.

TEST_F(LaunchValues, AnExtensionLeavesNoStraySeparator) {
  for (const std::string_view target : {kVllm, kMindie}) {
    render(target,
           "env: {A: {prepend: /a}, B: {append: /b}, C: {prepend: x, append: y, "
           "separator: ' '}}");
    const auto values = [&] { return Strings{variable("A"), variable("B"), variable("C")}; };

    start("A=/old B=/old C=old");
    EXPECT_EQ(values(), (Strings{"/a:/old", "/old:/b", "x old y"}));
    for (const char* inherited : {"", "A= B= C="}) {
      start(inherited);
      EXPECT_EQ(values(), (Strings{"/a", "/b", "x y"}));
    }
  }
}

TEST_F(LaunchValues, HostileTextStaysTextInEveryForm) {
  Node env = Node::object();
  std::string inherited;
  for (std::size_t i = 0; i < kHostileTexts.size(); ++i) {
    const std::string& text = kHostileTexts[i];
    env.set(formatted("PLAIN_{}", i), text);
    env.set(formatted("FRONT_{}", i), launchNode(Extension{.prepend = text}));
    env.set(formatted("BACK_{}", i), launchNode(Extension{.append = text, .separator = ";"}));
    env.set(formatted("COPY_{}", i), launchNode(FromEnv{formatted("SOURCE_{}", i)}));
    inherited += formatted(" FRONT_{0}={1} BACK_{0}={1} SOURCE_{0}={1}", i, shellWord(text));
  }

  for (const std::string_view target : {kVllm, kMindie}) {
    render(target, toYaml(Node::object({{"env", env}})));
    start(inherited);

    for (std::size_t i = 0; i < kHostileTexts.size(); ++i) {
      const std::string& text = kHostileTexts[i];
      EXPECT_EQ(variable(formatted("PLAIN_{}", i)), text);
      EXPECT_EQ(variable(formatted("FRONT_{}", i)), text + ":" + text);
      EXPECT_EQ(variable(formatted("BACK_{}", i)), text + ";" + text);
      EXPECT_EQ(variable(formatted("COPY_{}", i)), text);
    }
    EXPECT_FALSE(box.has("ran"));

    const Outcome lint = box.shell("shellcheck out/hosts/*/start.sh");
    EXPECT_EQ(lint.status, 0) << lint.out << lint.err;
    EXPECT_EQ(complaints(box.check("out")), Strings{});
    expectFolderToEqualSpec();
  }
}

TEST_F(LaunchValues, AnOptionFromTheEnvironmentIsOneWord) {
  render(kVllm, "mixed: {options: {api-key: {fromEnv: KEY}}}");
  expectFolderToEqualSpec();

  render(kVllm, "mixed: {options: {api-key: {fromEnv: KEY}, middleware: [a, {fromEnv: KEY}]}}");
  for (const std::string& text : kHostileTexts) {
    start("KEY=" + shellWord(text));
    const Strings words = recorded("words");
    EXPECT_TRUE(holds(words, "--api-key=" + text)) << text;
    EXPECT_TRUE(contains(join(words, "\n"), formatted("--middleware\na\n{}\n", text))) << text;
  }
  EXPECT_FALSE(box.has("ran"));
}

TEST_F(LaunchValues, AMissingVariableStopsTheScriptBeforeAnyServer) {
  for (const std::string_view target : {kVllm, kMindie}) {
    render(target, "env: {HF_TOKEN: {fromEnv: HUB}, OTHER: {fromEnv: SECOND}}");

    for (const char* inherited : {"HUB=s3cret", "HUB=s3cret SECOND="}) {
      const Outcome outcome = start(inherited);
      EXPECT_EQ(outcome.status, 1);
      EXPECT_TRUE(contains(outcome.err, "SECOND: is empty or not set")) << outcome.err;
      EXPECT_FALSE(contains(outcome.out + outcome.err, "s3cret"));
      EXPECT_FALSE(box.has("words"));
    }
  }
}

TEST_F(LaunchValues, ASecretReachesTheServerAndNoFile) {
  writeSpec(kVllm, formatted("logPath: {}\nenv: {{HF_TOKEN: {{fromEnv: HF_TOKEN}}}}\n"
                             "mixed: {{options: {{api-key: {{fromEnv: HF_TOKEN}}}}}}",
                             box.path("out/logs")));
  const Outcome rendered = box.shell("HF_TOKEN=s3cret moeconf render spec.yaml -o out");
  const Outcome started = start("HF_TOKEN=s3cret");

  EXPECT_EQ(variable("HF_TOKEN"), "s3cret");
  EXPECT_FALSE(contains(rendered.out + rendered.err + started.out + started.err, "s3cret"));
  EXPECT_EQ(box.shell("grep -r s3cret out").status, 1);
}

TEST_F(LaunchValues, TheConnectorsLibraryLiesInsideTheSpecsExtension) {
  render(kVllmSplit, "env: {LD_LIBRARY_PATH: {prepend: /a, append: /z}}");
  start("LD_LIBRARY_PATH=/old");

  const std::string path = variable("LD_LIBRARY_PATH");
  EXPECT_TRUE(path.starts_with("/a:/") && path.ends_with("/mooncake:/old:/z")) << path;
  expectFolderToEqualSpec();

  for (const char* value : {"/plain", "{fromEnv: LD_LIBRARY_PATH}"}) {
    render(kVllmSplit, formatted("env: {{LD_LIBRARY_PATH: {}}}", value));
    start("LD_LIBRARY_PATH=/plain");
    EXPECT_TRUE(variable("LD_LIBRARY_PATH").ends_with("/mooncake:/plain")) << value;
    expectFolderToEqualSpec();
  }
}

TEST_F(LaunchValues, AnEnvFileFromWindowsIsReadAsMeant) {
  for (const std::string_view target : {kVllm, kMindie}) {
    render(target, "");
    box.write("out/hosts/192.0.2.1/env",
              "\xEF\xBB\xBF"
              "FIRST=1\r\n\r\n# A note\r\nLAST=a b\r");
    start();
    EXPECT_EQ(variable("FIRST"), "1");
    EXPECT_EQ(variable("LAST"), "a b");
    EXPECT_FALSE(contains(box.run("check out").out, "[shell-syntax]"));
  }
}

TEST_F(LaunchValues, TheVendorsScriptsDoNotSeeTheDaemonsArguments) {
  render(kMindie, "");
  box.write("vendor/cann/set_env.sh", "export VENDOR_SAW=\"$# arguments\"\n");
  box.shell("sed -i \"s|/usr/local/Ascend/{|$PWD/vendor/{|\" out/hosts/*/start.sh");

  start("", "--expert-parallel true");
  EXPECT_EQ(variable("VENDOR_SAW"), "0 arguments");
  EXPECT_EQ(recorded("words"), (Strings{"--expert-parallel", "true"}));
}

TEST_F(LaunchValues, PymotorsExportsCompleteTheForms) {
  render(kPymotor, R"(env: {COPY: {fromEnv: PLAIN}, PLAIN: p, TOKEN: {fromEnv: HUB},
                            A: {prepend: "it's \"a\" `touch ran` \\"}, B: {append: /b}})");
  expectFolderToEqualSpec();
  EXPECT_EQ(complaints(box.check("out")), Strings{});

  // As the deploy script prints them.
  std::string exports;
  const Node file = box.readTree("out/env.json");
  for (const Node& each : file["motor_engine_union_env"]) {
    const std::string escaped = replaced(replaced(each.text(), "\\", "\\\\"), "\"", "\\\"");
    exports += formatted("export {}=\"{}\"\n", each.key(), replaced(escaped, "`", "\\`"));
  }
  box.write("out/hosts/192.0.2.1/start.sh", "#!/bin/bash\n" + exports + "vllm\n", 0750);

  start("A=/old HUB=s3cret");
  EXPECT_EQ(variable("A"), "it's \"a\" `touch ran` \\:/old");
  EXPECT_EQ(variable("B"), "/b");
  EXPECT_EQ(variable("COPY"), "p");
  EXPECT_EQ(variable("TOKEN"), "s3cret");

  EXPECT_TRUE(contains(start().err, "HUB: is empty or not set"));
  EXPECT_FALSE(box.has("words"));
}

// Merging.

TEST_F(LaunchValues, LayersMergeKeyByKeyAndARoleAddsToTheTopLevel) {
  struct Case {
    const char* inBase;
    const char* inSpec;
    const char* flags;
    const char* expected;
  };

  for (const Case& each : std::initializer_list<Case>{
           {"{prepend: a}", "env: {V: {append: b}}", "", "a:old:b"},
           {"{prepend: a}", "env: {V: {prepend: b}}", "", "b:old"},
           {"{prepend: a, append: b}", "env: {V: {prepend: null}}", "", "old:b"},
           {"{prepend: a}", "env: {V: text}", "", "text"},
           {"{prepend: a}", "env: {V: null}", "", "old"},
           {"{prepend: a}", "env: {V: {fromEnv: W}}", "", "w"},
           {"text", "env: {V: {prepend: a}}", "", "a:text"},
           {"{prepend: a}", "mixed: {env: {V: {prepend: b}}}", "", "b:a:old"},
           {"{prepend: a, separator: ','}", "mixed: {env: {V: {append: b}}}", "", "a,old,b"},
           {"{prepend: a}", "", "--set env.V.append=b", "a:old:b"},
           {"text", "", "--set 'mixed.env.V={fromEnv: W}'", "w"},
           {"{prepend: a}", "patch: {env: {/V: {append: b}}}", "", "a:old:b"},
           {"text", "patch: {env: {/V: {fromEnv: W}}}", "", "w"},
           {"{prepend: a}", "patch: {start.sh: {/processes/0/env/V: {append: b}}}", "", "a:old:b"},
           {"{fromEnv: HCCL_IF_IP}", "", "", "192.0.2.1"}}) {
    const std::string target =
        formatted("{}, env: {{V: {}}}}}", kVllm.substr(0, kVllm.size() - 1), each.inBase);
    render(target, each.inSpec, each.flags);
    start("V=old W=w");
    EXPECT_EQ(variable("V"), each.expected) << each.inBase << each.inSpec << each.flags;
  }
}

TEST_F(LaunchValues, ASitesPresetMayHoldForms) {
  const auto writePresets = [&](std::string_view form) {
    box.write("site.yaml", formatted(R"(version: 1
presets:
  - {{engine: vllm, hardware: A910B, bucket: site, length: 16384, models: [qwen3-30b-a3b],
     quantization: bf16, mixed: {{dp: 1, tp: 8, moe_ep: 8, env: {{V: {}}}}}}}
)",
                                     form));
  };

  writePresets("{prepend: site}");
  render(kVllm, "preset: site\nenv: {V: {prepend: own}}", "--presets site.yaml");
  start("V=old");
  EXPECT_EQ(variable("V"), "own:site:old");

  writePresets("{separator: ','}");
  const Outcome refused = box.run("check spec.yaml --presets site.yaml");
  EXPECT_TRUE(contains(refused.out + refused.err, "nothing to add")) << refused.out << refused.err;
}

// Findings.

TEST_F(LaunchValues, EachMistakeGivesOneFindingAtItsLine) {
  struct Case {
    std::string_view target;
    const char* values;
    const char* rule;
    const char* words;
  };

  for (const Case& each : std::initializer_list<Case>{
           {kVllm, "env: {V: {prepnd: a}}", "unknown-key", "did you mean prepend?"},
           {kVllm, "env: {V: {fromEnv:W}}", "unknown-key", "space missing"},
           {kVllm, "env: {V: {prepend: a, fromEnv: W}}", "invalid-value", "together"},
           {kVllm, "env: {V: {fromEnv: $W}}", "invalid-value", "without $"},
           {kVllm, "env: {V: {fromEnv: 'a;b'}}", "invalid-value", "name of a variable"},
           {kVllm, "env: {V: {fromEnv: true}}", "invalid-value", "name the variable"},
           {kVllm, "env: {V: {}}", "invalid-value", "empty map"},
           {kVllm, "env: {V: {separator: ','}}", "missing-value", "nothing to add"},
           {kVllm, "env: {V: {prepend: [a]}}", "invalid-value", "must be text"},
           {kVllm, "env: {V: {prepend: \"a\\nb\"}}", "invalid-value", "one line"},
           {kVllm, "env: {V: {prepend: a, separator: '}'}}", "invalid-value", "separator cannot"},
           {kVllm, "env: {V: {prepend: 'a:'}}", "env-value?", "twice"},
           {kVllm, "env: {V: {fromSecret: {name: a}}}", "missing-value", "both name and key"},
           {kVllm, "env: {V: {fromSecret: {name: A, key: b}}}", "invalid-value", "lower-case"},
           {kVllm, "env: {V: {fromEnv: W}, W: {append: a}}", "unsupported-value", "itself"},
           {kVllm, "env: {HCCL_BUFFSIZE: {prepend: 1}}", "env-value", "whole number"},
           {kVllm, "env: {ASCEND_RT_VISIBLE_DEVICES: {fromEnv: W}}", "unsupported-value", "ids"},
           {kVllm, "mixed: {env: {V: {append: a}}}\nenv: {V: {fromEnv: W}}", "invalid-value",
            "cannot be added"},
           {kVllm, "mixed: {env: {V: {append: a, separator: ','}}}\nenv: {V: {append: b}}",
            "invalid-value", "same separator"},
           {kVllm, "mixed: {maxBatchSize: {fromEnv: W}}", "invalid-value", "under env or options"},
           {kVllm, "mixed: {options: {api-key: {append: a}}}", "invalid-value", "inherits no"},
           {kVllm, "mixed: {options: {enforce-eager: {fromEnv: W}}}", "unsupported-value",
            "switch"},
           {kVllm, "mixed: {options: {hf-overrides: {a: {fromEnv: W}}}}", "unsupported-value",
            "inside"},
           {kVllm, "patch: {env: {/V: {prepnd: a}}}", "unknown-key", "prepend"},

           // What a launcher cannot complete.
           {kVllm, "env: {V: {fromSecret: {name: a, key: b}}}", "unsupported-value", "fromEnv: V"},
           {kPymotor, "env: {V: {fromSecret: {name: a, key: b}}}", "unsupported-value", "Secret"},
           {kPymotor, "env: {V: {prepend: '$(id)'}}", "env-value", "will expand"},
           {kPymotor, "mixed: {options: {api-key: {fromEnv: W}}}", "unsupported-value", "file"},
           {kMindie, "mixed: {options: {npuMemSize: {fromEnv: W}}}", "unsupported-value", "file"},
           {kMindie, "patch: {config.json: {/Version: {fromEnv: W}}}", "unsupported-value",
            "as it"},
           {kMindieDeploy, "env: {V: {prepend: a}}", "unsupported-value", "fixed text"},
           {kMindieDeploy, "decode: {env: {V: {fromEnv: W}}}", "unsupported-value", "fixed text"},

           // Text that no form can replace.
           {kVllm, "env: {V: $HOME/cache}", "env-reference?", "in place of $HOME"},
           {kVllm, "env: {V: {prepend: 'a:$V'}}", "env-reference?", "remove $V"},
           {kVllm, "patch: {env: {/V: 'a:$V'}}", "env-reference?", "{prepend: a}"},
           {kMindieDeploy, "env: {V: 'a:$V'}", "env-reference?", "in place of $V"}}) {
    const std::vector<Diagnostic> found = check(each.target, each.values);
    ASSERT_EQ(complaints(found), Strings{each.rule}) << each.values << "\n" << describe(found);
    EXPECT_TRUE(describe(found).starts_with("spec.yaml:2:")) << describe(found);
    EXPECT_TRUE(contains(describe(found), each.words)) << describe(found);
  }
}

TEST_F(LaunchValues, TheFormThatEnvReferenceShowsDoesWhatAShellWould) {
  for (const std::string text : {"/x.so:$V", "${V}:/b", "/a:$V:/b", "-O2 $V", "/a${V:+:$V}", "$W",
                                 "${W}", "/it's here, {a}:$V"}) {
    const std::vector<Diagnostic> found = check(kVllm, formatted("env: {{V: \"{}\"}}", text));
    ASSERT_EQ(complaints(found), Strings{"env-reference?"}) << text;

    const std::string mended = formatted("env: {{V: {}}}", replaced(found[0].help, "write ", ""));
    EXPECT_EQ(complaints(check(kVllm, mended)), Strings{}) << mended;

    render(kVllm, mended);
    start("V=old W=w");
    EXPECT_EQ(variable("V"), box.shell(formatted("V=old W=w; printf %s \"{}\"", text)).out);
  }

  const std::vector<Diagnostic> found = check(kVllm, "mixed: {options: {api-key: $KEY}}");
  ASSERT_EQ(complaints(found), Strings{"env-reference?"});
  EXPECT_EQ(found[0].help, "write {fromEnv: KEY}");
}

TEST_F(LaunchValues, OtherDollarsAreNoReferences) {
  const std::vector<Diagnostic> found = check(kVllm, R"(
env: {A: pa$SWORD, B: 5$, C: $1, D: $ecret, LD_LIBRARY_PATH: $ORIGIN/lib}
mixed: {options: {chat-template: "It costs $PRICE"}})");
  EXPECT_EQ(describe(found), "");
}

TEST_F(LaunchValues, RulesTakeAReferenceAsSetButUnknown) {
  constexpr std::string_view kLocalHead = R"(model: {id: deepseek-r1}
mixed:
  tp: 1
  options: {parallel_options: {lm_head_local_tp: 8}}
  env: {DP_PARTITION_UP_ENABLE: VALUE})";
  const auto mentionsIt = [&](std::string_view value) {
    const std::string values = replaced(kLocalHead, "VALUE", value);
    return contains(describe(check(kMindie, values)), "DP_PARTITION_UP_ENABLE");
  };
  EXPECT_TRUE(mentionsIt("0"));
  EXPECT_FALSE(mentionsIt("{fromEnv: W}"));

  EXPECT_EQ(describe(check(kVllm, "env: {HCCL_BUFFSIZE: {fromEnv: W}}")), "");
  EXPECT_EQ(describe(check(kMindie, "env: {NPU_MEMORY_FRACTION: {fromEnv: W}}")), "");
}

}  // namespace
}  // namespace moeconf::test::launch_values
