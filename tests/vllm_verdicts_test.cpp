// Commands on which the engine has given its verdict: those of tests/engine/, and the reference
// data's.
#include "document/print.hpp"
#include "vllm_support.hpp"

namespace moeconf::test::verdicts {
namespace {

/// The engine's configuration stage has no devices and loads no weights.
std::vector<Diagnostic> withoutLaterStages(std::vector<Diagnostic> found) {
  std::erase_if(found, [](const Diagnostic& each) {
    return oneOf(each.rule, {"memory-fit", "memory-tight"}) ||
           (each.rule == "visible-devices" && contains(each.message, "but a node has"));
  });
  return found;
}

/// `RELEASE MODEL EXPECT [VAR=VALUE…] -- WORDS…`, as tests/engine/README.md describes.
void expectLineHolds(const std::string& line) {
  const std::size_t dashes = (line + " ").find(" -- ");
  const auto head = split(std::string_view(line).substr(0, dashes), " ");
  const Strings variables(head.begin() + 3, head.end());

  const std::string script = formatted(
      "export HCCL_BUFFSIZE=1024 {}\nvllm serve /weights -tp 8 -dp 2 --enable-expert-parallel "
      "--max-model-len 8192 --max-num-seqs 8 --max-num-batched-tokens 2048 --quantization ascend "
      "{}\n",
      join(variables, " "), line.substr(dashes + 3));
  const auto found = withoutLaterStages(serving::checkTogether(
      {{"serve.sh", script}},
      formatted("hardware=A3 engineVersion={} model.id={} model.quantization=w8a8", head[0],
                head[1])));

  const auto expected = split(head[2], ":");
  const bool wantsError = expected.front() == "error";
  const Strings rules = rulesOf(found, wantsError ? Severity::Error : Severity::Warning);
  EXPECT_TRUE(wantsError || rulesOf(found).empty()) << line << "\n" << describe(found);
  EXPECT_TRUE(expected.front() == "ok" || holds(rules, expected.back())) << line << "\n"
                                                                         << describe(found);
}

class VllmCommands : public testing::TestWithParam<const char*> {};

TEST_P(VllmCommands, EachGetsItsVerdict) {
  std::istringstream lines(
      readFile(formatted("{}/tests/engine/{}.txt", MOECONF_SOURCE_DIR, GetParam())));

  int count = 0;
  for (std::string line; std::getline(lines, line);) {
    if (!line.empty() && !line.starts_with('#')) {
      expectLineHolds(line);
      ++count;
    }
  }
  EXPECT_GT(count, 0);
}

INSTANTIATE_TEST_SUITE_P(Files, VllmCommands,
                         testing::Values("ascend", "vllm", "spelling", "sizes", "differences"),
                         [](const auto& file) { return std::string(file.param); });

/// The engine is given converted weights wherever the command asks for them.
std::vector<Diagnostic> checkRow(const Node& row) {
  std::string script;
  for (const Node& variable : row["env"]) {
    script += formatted("export {}={}\n", variable.key(), shellWord(variable.text()));
  }
  script += "vllm serve";
  bool isConverted = false;
  for (const Node& word : row["argv"]) {
    script += " " + shellWord(word.text());
    isConverted = isConverted || word.text() == "ascend";
  }

  const std::string config = dataPath(formatted("models/{}/config.json", row["model"].text()));
  return withoutLaterStages(serving::checkTogether(
      {{"serve.sh", script}, {"/model.json", readFile(config)}},
      formatted("hardware=A3 engineVersion={} model.config=/model.json model.quantization={}",
                row["release"].text(), isConverted ? "w8a8" : "bf16")));
}

class VllmVerdicts : public WithData {};

TEST_F(VllmVerdicts, RefusalsAreFoundAndAcceptedCommandsPass) {
  // Configuration passes, but the worker stops: in AscendMLAMetadataBuilder.__init__
  // (attention/mla_v1.py), and in get_prefill_pp_indices (mooncake_connector.py).
  const Strings refusedLater{"ngram16", "partition-count"};

  int refusals = 0;
  std::istringstream lines(readFile(dataPath("engine/vllm-verdicts.jsonl")));
  for (std::string line; std::getline(lines, line);) {
    const Node row = parse(line);
    const std::vector<Diagnostic> found = checkRow(row);
    SCOPED_TRACE(
        formatted("{} in {}\n{}", row["id"].text(), row["release"].text(), describe(found)));

    const bool hasError = !rulesOf(found).empty();
    if (row["verdict"].text() == "accepts") {
      EXPECT_EQ(hasError, holds(refusedLater, row["id"].text()));
      continue;
    }

    // Main may have gained a name since the table was made.
    const bool warnsOfName = holds(complaints(found), "unknown-option?") ||
                             std::ranges::any_of(found, [](const Diagnostic& each) {
                               return contains(each.message, "main may not take");
                             });
    EXPECT_TRUE(hasError || (row["release"].text() == "main" && warnsOfName));
    ++refusals;
  }
  EXPECT_GT(refusals, 250);
}

}  // namespace
}  // namespace moeconf::test::verdicts
