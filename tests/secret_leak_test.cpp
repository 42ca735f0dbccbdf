// Plants a secret in many places, damages the file, and looks for the secret in all that is
// printed.
#include <random>

#include "pipeline/check.hpp"
#include "pipeline/report.hpp"
#include "program.hpp"

namespace moeconf::test {
namespace {

constexpr std::string_view kPlanted = "Zq7Xw9Kv3Jm5";

constexpr std::string_view kSecretSpec = R"(name: t
engine: vllm
hardware: A2
maxSeqLen: 16k
model: {id: qwen3-30b-a3b, quantization: bf16, path: /w/q}
hosts: [{name: n1, address: 192.0.2.1, nic: eth0}]
env:
  HF_TOKEN: %
  https_proxy: http://me:%@proxy.example:3128
  DB_PASSWORD: "% x"
  WANDB_API_KEY: >-
    %
mixed:
  tp: 4
  env: {A: 1, MY_SECRET: '%', B: 2}
  options:
    api-key:
      - %
    additional-config: {store: {access_token: %, size: 1}}
patch:
  start.sh:
    /flags/hf-token: %
)";

constexpr std::string_view kSecretScript = R"(export HCCL_IF_IP=192.0.2.1
export HF_TOKEN=% HCCL_BUFFSIZE=512
export https_proxy="http://me:%@proxy.example:3128"
mine='%'
vllm serve /w/q --max-model-len 16384 --tensor-parallel-size 8 --hf-token "$mine" \
  --api-key \
  % \
  --additional-config '{"store": {"access_token": "%", "size": 1}}' \
  --otlp-traces-endpoint=https://me:%@traces.example
)";

constexpr std::string_view kSecretJson = R"({
  "mindie_common_env": {"HF_TOKEN": "%", "A": true,
    "https_proxy": "http://me:%@proxy.example",
    "MY_PASSWORD":
      "%"
  }
}
)";

/// Places where a slip leaves the secret's name, or its URL, as it is.
std::vector<std::size_t> placesForSlips(const std::string& text) {
  std::vector<std::size_t> places;
  for (std::size_t place = 1; place < text.size(); ++place) {
    if (holds(std::string_view(" \n\"'{},%"), text[place]) && text[place - 1] != '%') {
      places.push_back(place);
    }
  }
  return places;
}

std::string withSlip(std::string text, std::mt19937& random) {
  const Strings slips{"\"",     "'",      "\t", "{",  "]", ",", ": ",
                      "\u00A0", "\u201C", "$",  "\\", "*", "&"};
  const std::vector<std::size_t> places = placesForSlips(text);
  const std::size_t place = places[random() % places.size()];

  const std::size_t lineStart = text.rfind('\n', place - 1) + 1;
  const std::size_t lineEnd = text.find('\n', place) + 1;
  switch (random() % 4) {
    case 0:
      return text[place] == '%' || text[place] == ' ' ? text : text.erase(place, 1);
    case 1:
      return text.insert(lineStart, text.substr(lineStart, lineEnd - lineStart));
    default:
      return text.insert(place, slips[random() % slips.size()]);
  }
}

TEST(SecretLeaks, NoFindingAboutADamagedFileShowsOne) {
  const Presets presets;
  std::mt19937 random(11);
  int excerptsWithMask = 0;

  for (const auto& [name, sample] : {std::pair("spec.yaml", kSecretSpec),
                                     {"serve.sh", kSecretScript},
                                     {"mindie_env.json", kSecretJson}}) {
    for (int round = 0; round < 200; ++round) {
      const std::string text = replaced(withSlip(std::string(sample), random), "%", kPlanted);
      MemoryFiles disk;
      disk.files[name] = text;
      const CheckReport report = check({.paths = {name}}, {disk, presets});

      const std::string printed = textReport(report.diagnostics, false);
      EXPECT_FALSE(contains(printed, kPlanted.substr(0, 5))) << printed;
      excerptsWithMask += contains(printed, "***") ? 1 : 0;
    }
  }
  EXPECT_GT(excerptsWithMask, 50);
}

TEST(SecretLeaks, TheCaretStaysUnderItsPlace) {
  MemoryFiles disk;
  disk.files["spec.yaml"] = "env: {HF_TOKEN: abcdefgh, A: 1, A: 2}\n";
  const Presets presets;
  const CheckReport report = check({.paths = {"spec.yaml"}}, {disk, presets});
  ASSERT_FALSE(report.diagnostics.empty());
  EXPECT_TRUE(contains(textReport(report.diagnostics, false),
                       "  1 | env: {HF_TOKEN: ***, A: 1, A: 2}\n"
                       "    |                            ^"))
      << textReport(report.diagnostics, false);
}

class SecretsInCommands : public testing::Test {
 protected:
  void SetUp() override {
    box.write("spec.yaml", replaced(kSecretSpec, "%", kPlanted));
    box.write("new.yaml", replaced(kSecretSpec, "%", std::string(kPlanted) + "2"));
    box.write("old.sh", replaced(kSecretScript, "%", kPlanted));
    box.write("new.sh", replaced(kSecretScript, "%", std::string(kPlanted) + "2"));
    box.write("bad.sh", replaced(replaced(kSecretScript, "%", kPlanted), "1}}", "1}"));
  }

  Outcome runWithoutLeak(const std::string& arguments) const {
    Outcome outcome = box.run(replaced(arguments, "%", kPlanted));
    EXPECT_FALSE(contains(outcome.out + outcome.err, kPlanted)) << arguments << "\n"
                                                                << outcome.out << outcome.err;
    return outcome;
  }

  Sandbox box;
};

TEST_F(SecretsInCommands, DiffReportsAChangedSecretWithoutShowingIt) {
  for (const std::string sides : {"old.sh new.sh", "spec.yaml new.yaml", "old.sh spec.yaml"}) {
    EXPECT_EQ(runWithoutLeak("diff --format json " + sides).status, 3);
    EXPECT_EQ(runWithoutLeak("diff " + sides).status, 3);
  }
  EXPECT_TRUE(contains(box.run("diff old.sh new.sh").out, R"("***" -> "***" (a secret differs))"));
}

TEST_F(SecretsInCommands, NoReportFormatShowsOne) {
  for (const std::string format : {"text", "json", "github", "sarif"}) {
    EXPECT_NE(runWithoutLeak("check bad.sh --format " + format).status, 0);
  }
}

TEST_F(SecretsInCommands, NoFlagShowsOne) {
  for (const std::string flag : {"env.HF_TOKEN:%", "'env.HF_TOKEN %'", "'env.HF_TOKEN=[%]'",
                                 "'env={HF_TOKEN: % x: y}'", "HF_TOKEN=%", "nodes=http://a:%@b"}) {
    EXPECT_NE(runWithoutLeak("check spec.yaml --set " + flag).status, 0) << flag;
  }
  runWithoutLeak("check old.sh --var HF_TOKEN:%");
}

TEST_F(SecretsInCommands, ResolveAndEstimateShowNone) {
  for (const std::string command : {"resolve", "resolve --explain", "resolve --format env",
                                    "estimate", "estimate --format json"}) {
    EXPECT_EQ(runWithoutLeak(command + " spec.yaml").status, 0) << command;
  }
}

TEST_F(SecretsInCommands, PlanRefersToThem) {
  box.write("plain.yaml",
            replaced(kSecretSpec.substr(0, kSecretSpec.find("mixed:")), "%", kPlanted) +
                "mixed: {tp: 4, options: {api-key: x}}\n");
  EXPECT_EQ(runWithoutLeak("plan spec.yaml --top 1 --format json").status, 0);

  const Outcome picked = box.run("plan plain.yaml --top 1 --pick 1 > picked.yaml");
  EXPECT_TRUE(contains(picked.err, "env.HF_TOKEN holds a secret")) << picked.err;
  EXPECT_EQ(box.readTree("picked.yaml").at("/env/HF_TOKEN/fromEnv").text(), "HF_TOKEN");
  EXPECT_EQ(box.run("render picked.yaml -o out").status, 0);
  EXPECT_TRUE(contains(box.read("out/hosts/n1/start.sh"), "${API_KEY"));
}

}  // namespace
}  // namespace moeconf::test
