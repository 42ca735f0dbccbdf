// The library's `checkPaths` must give what `moeconf check` prints.
#include <algorithm>
#include <filesystem>

#include "moeconf/check.hpp"
#include "moeconf/disk.hpp"
#include "pipeline/report.hpp"
#include "program.hpp"

namespace moeconf::test::library_check {
namespace {

constexpr const char* kScript = "vllm serve /weights --tensor-parallel-size 5\n";

constexpr const char* kSitePresets = R"(version: 1
presets:
  - engine: mindie
    hardware: A910_93
    bucket: 32k
    length: 34000
    prefill: {dp: 4, tp: 4, moe_ep: 16, moe_tp: 1}
    decode: {dp: {2: 32, 4: 64}, tp: 1, moe_ep: {2: 32, 4: 64}, moe_tp: 1}
)";

/// Runs in the sandbox's folder, so that the library and the command get the same paths.
class LibraryCheck : public testing::Test {
 protected:
  void SetUp() override { std::filesystem::current_path(box.path(".")); }
  void TearDown() override { std::filesystem::current_path(start_); }

  void copyExamples() const {
    std::filesystem::copy(sourcePath("configs/examples"), box.path("examples"),
                          std::filesystem::copy_options::recursive);
  }

  /// Compares all that the command prints, and its verdict. Gives the library's result.
  Checked expectSameAs(const std::string& arguments, const CheckOptions& options) const {
    SCOPED_TRACE(arguments);
    const Outcome command = box.run("check " + arguments);
    Checked library = checkPaths(options, DiskFileSystem());

    std::string expected = textReport(library.diagnostics, false);
    if (library.fileCount > 0) {
      expected += counted(static_cast<Int>(library.fileCount), "file") + ": ";
    }
    expected += summaryText(summarise(library.diagnostics));
    if (!library.passedOver.empty()) {
      expected += formatted("; {} passed over", library.passedOver.size());
    }
    expected += "\n";
    EXPECT_EQ(command.out, expected) << command.err;
    EXPECT_EQ(command.status == 0, library.ok);
    return library;
  }

  const Sandbox box;

 private:
  const std::filesystem::path start_ = std::filesystem::current_path();
};

bool reports(const Checked& result, std::string_view rule) {
  return std::ranges::count(result.diagnostics, rule, &Diagnostic::rule) > 0;
}

TEST_F(LibraryCheck, TakesTheModelTheHardwareAndTheRelease) {
  box.write("run.sh", kScript);
  EXPECT_TRUE(expectSameAs("run.sh", {.paths = {"run.sh"}}).ok);
  EXPECT_FALSE(expectSameAs("run.sh --model qwen3-235b-a22b",
                            {.paths = {"run.sh"}, .model = "qwen3-235b-a22b"})
                   .ok);

  box.write("large.sh", "vllm serve /weights -tp 8\n");
  EXPECT_FALSE(expectSameAs("large.sh --model qwen3-235b-a22b --quantization bf16 --hardware A2",
                            {.paths = {"large.sh"},
                             .model = "qwen3-235b-a22b",
                             .quantization = "bf16",
                             .hardware = "A2"})
                   .ok);

  box.write("cp.sh", "vllm serve /weights -tp 8 -pcp 2\n");
  EXPECT_TRUE(
      expectSameAs("cp.sh --engine-version 0.23", {.paths = {"cp.sh"}, .engineVersion = "0.23"})
          .ok);
  EXPECT_FALSE(
      expectSameAs("cp.sh --engine-version main", {.paths = {"cp.sh"}, .engineVersion = "main"})
          .ok);
}

TEST_F(LibraryCheck, AWrongOptionIsReportedUnderItsFlag) {
  const std::vector<std::pair<std::string, CheckOptions>> cases{
      {"--model nope", {.model = "nope"}},
      {"--model-config nope", {.modelConfig = "nope"}},
      {"--model-path nope", {.modelPath = "nope"}},
      {"--quantization nope", {.quantization = "nope"}},
      {"--hardware nope", {.hardware = "nope"}},
      {"--nodes 0", {.nodes = 0}},
      {"--engine nope", {.engine = "nope"}},
      {"--engine-version nope", {.engineVersion = "nope"}},
      {"--set nope=1", {.settings = {"nope=1"}}},
      {"--ignore nope", {.ignore = {"nope"}}},
  };
  copyExamples();

  for (auto [flag, options] : cases) {
    options.paths = {"examples/a3-64k.yaml"};
    const Checked result = expectSameAs("examples/a3-64k.yaml " + flag, options);
    const std::string name = flag.substr(0, flag.find(' '));
    EXPECT_TRUE(contains(describe(result.diagnostics), name)) << describe(result.diagnostics);
  }
}

TEST_F(LibraryCheck, SeesFoldersOfSpecsAndOfRenderedFiles) {
  copyExamples();
  EXPECT_GT(expectSameAs("examples", {.paths = {"examples"}}).fileCount, 1U);

  for (const std::string name : {"a2-mixed", "a3-64k", "a3-pymotor", "a3-vllm"}) {
    ASSERT_EQ(box.run(formatted("render examples/{0}.yaml -o out/{0}", name)).status, 0);
  }
  EXPECT_TRUE(expectSameAs("out", {.paths = {"out"}}).ok);
  EXPECT_FALSE(
      expectSameAs("out --model qwen3-235b-a22b --hardware A2 --nodes 2",
                   {.paths = {"out"}, .model = "qwen3-235b-a22b", .hardware = "A2", .nodes = 2})
          .ok);
}

TEST_F(LibraryCheck, SeesModesLinksAndPipes) {
  copyExamples();
  const Outcome prepared = box.shell(
      "set -e; moeconf render examples/a2-mixed.yaml -o out\n"
      "chmod 666 out/hosts/npu-1/config.json; ln -s . out/loop; mkfifo out/pipe.json");
  ASSERT_EQ(prepared.status, 0) << prepared.err;

  EXPECT_TRUE(reports(expectSameAs("out", {.paths = {"out"}}), "file-mode"));
}

TEST_F(LibraryCheck, SaysWhyAFileCannotBeRead) {
  copyExamples();
  box.write("empty/notes.txt", "");

  EXPECT_TRUE(reports(expectSameAs("gone.yaml", {.paths = {"gone.yaml"}}), "unreadable-file"));
  EXPECT_TRUE(reports(expectSameAs("empty", {.paths = {"empty"}}), "unknown-file"));
  EXPECT_TRUE(reports(expectSameAs("examples/a3-64k.yaml --overlay empty",
                                   {.paths = {"examples/a3-64k.yaml"}, .overlays = {"empty"}}),
                      "unreadable-file"));
}

TEST_F(LibraryCheck, TakesOverlaysSettingsAndWaivers) {
  copyExamples();
  box.write("over.yaml", "model: {quantization: bf16}\n");
  const std::string arguments = "examples/a3-64k.yaml --overlay over.yaml";
  CheckOptions options{.paths = {"examples/a3-64k.yaml"}, .overlays = {"over.yaml"}};
  EXPECT_FALSE(expectSameAs(arguments, options).ok);

  options.ignore = {"file-mode", "memory-fit"};
  EXPECT_TRUE(expectSameAs(arguments + " --ignore file-mode --ignore memory-fit", options).ok);

  options.ignore = {};
  options.settings = {"model.quantization=w8a8"};
  EXPECT_TRUE(expectSameAs(arguments + " --set model.quantization=w8a8", options).ok);
}

TEST_F(LibraryCheck, TakesAScriptsVariables) {
  box.write("run.sh", "vllm serve /weights -dp 4 -dpn $1\n");

  EXPECT_TRUE(
      expectSameAs("run.sh --var 1=3", {.paths = {"run.sh"}, .variables = {{"1", "3"}}}).ok);
  EXPECT_FALSE(
      expectSameAs("run.sh --var 1=4", {.paths = {"run.sh"}, .variables = {{"1", "4"}}}).ok);
}

TEST_F(LibraryCheck, StrictFailsOnAWarning) {
  box.write("run.sh", "vllm serve /weights --tensor-paralel-size 8\n");

  EXPECT_TRUE(expectSameAs("run.sh", {.paths = {"run.sh"}}).ok);
  EXPECT_FALSE(expectSameAs("run.sh --strict", {.paths = {"run.sh"}, .strict = true}).ok);
}

TEST_F(LibraryCheck, TakesASitesPresetsAndStopsAtAnErrorInThem) {
  copyExamples();
  box.write("site.yaml", kSitePresets);
  const std::string arguments = "examples/a3-64k.yaml --set preset=32k --set maxSeqLen=32k";
  CheckOptions options{.paths = {"examples/a3-64k.yaml"},
                       .settings = {"preset=32k", "maxSeqLen=32k"}};
  EXPECT_FALSE(expectSameAs(arguments, options).ok);

  options.presets = {"site.yaml"};
  EXPECT_TRUE(expectSameAs(arguments + " --presets site.yaml", options).ok);

  box.write("site.yaml", replaced(kSitePresets, "tp: 4,", "tp: 2,"));
  const Checked refused = checkPaths(options, DiskFileSystem());
  EXPECT_FALSE(refused.ok);
  EXPECT_TRUE(reports(refused, "attention-product"));
  EXPECT_TRUE(box.run("check --presets site.yaml " + arguments)
                  .err.starts_with(textReport(refused.diagnostics, false)));
}

TEST_F(LibraryCheck, WithoutPathsTheOptionsAreTheSpec) {
  expectSameAs("--hardware A3 --nodes 8 --set maxSeqLen=64k",
               {.hardware = "A3", .nodes = 8, .settings = {"maxSeqLen=64k"}});
  EXPECT_FALSE(checkPaths({}, DiskFileSystem()).ok);
}

/// A folder that is on no disk. It lists its names out of order, and gives no reason for a failure.
class TwoScripts final : public FileSystem {
 public:
  std::unique_ptr<std::istream> open(const std::string& path, std::error_code&) const override {
    if (!isScript(path)) {
      return nullptr;
    }
    return std::make_unique<std::istringstream>("vllm serve /weights -tp 0\n");
  }

  std::optional<FileInfo> info(const std::string& path) const override {
    if (path != "site" && !isScript(path)) {
      return std::nullopt;
    }
    return FileInfo{.isFolder = path == "site"};
  }

  Strings list(const std::string& /*folder*/) const override { return {"b.sh", "a.sh"}; }

 private:
  static bool isScript(const std::string& path) { return oneOf(path, {"site/a.sh", "site/b.sh"}); }
};

TEST_F(LibraryCheck, ReadsACallersOwnFileSystem) {
  const Checked inMemory = checkPaths({.paths = {"site", "gone.sh"}}, TwoScripts());

  box.write("site/a.sh", "vllm serve /weights -tp 0\n");
  box.write("site/b.sh", "vllm serve /weights -tp 0\n");
  const Checked onDisk = expectSameAs("site gone.sh", {.paths = {"site", "gone.sh"}});
  EXPECT_EQ(inMemory.fileCount, 2U);
  EXPECT_EQ(describe(inMemory.diagnostics), describe(onDisk.diagnostics));
}

}  // namespace
}  // namespace moeconf::test::library_check
