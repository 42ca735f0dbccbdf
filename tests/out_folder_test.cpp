// `render -o`: what it replaces, what it keeps, and what is left after a failure.
#include <csignal>

#include <unistd.h>

#include "document/print.hpp"
#include "program.hpp"

namespace moeconf::test {
namespace {

/// A sandbox in which a.yaml has been rendered into out/.
class Folder : public testing::Test {
 protected:
  static constexpr std::string_view kRenderedFiles =
      ".moeconf-manifest.json\nmindie_env.json\nuser_config.json\n";

  void SetUp() override {
    box.write("a.yaml", readFile(sourcePath("configs/examples/a3-64k.yaml")));
    ASSERT_EQ(renderAgain().status, 0);
    firstConfig = config();
  }

  Outcome renderAgain(const std::string& flags = "") const {
    return box.run("render a.yaml -o out " + flags);
  }

  /// The program is killed at its `nth` use of one of these system calls.
  Outcome renderAndKill(const std::string& flags, std::string_view calls, int nth) const {
    return box.shell(
        formatted("ASAN_OPTIONS=detect_leaks=0 strace -o /dev/null -e 'trace={0}' "
                  "-e 'inject={0}:signal=KILL:when={1}' moeconf render a.yaml -o out {2}",
                  calls, nth, flags));
  }

  /// Changes the config as MindIE's deploy script does.
  void markAsDeployed(const std::string& modelId) const {
    Node tree = parse(config());
    tree.setAt("/deploy_config/model_id", modelId);
    box.write("out/user_config.json", toCompactJson(tree));
  }

  std::string config() const { return box.read("out/user_config.json"); }
  std::string listing() const { return box.shell("cd out && LC_ALL=C ls -A").out; }

  const Sandbox box;
  std::string firstConfig;
};

TEST_F(Folder, AnUnchangedFileKeepsItsTimeAndGetsItsModeBack) {
  box.shell("chmod 644 out/*.json; touch -d @1000 out/*.json");
  EXPECT_EQ(renderAgain("--check").status, 0);

  box.shell("umask 077; moeconf render a.yaml -o out --nodes 16");
  EXPECT_EQ(box.shell("stat -c '%a %Y' out/mindie_env.json").out, "640 1000\n");
  EXPECT_EQ(box.shell("stat -c %a out/user_config.json").out, "640\n");
}

TEST_F(Folder, CheckFailsOnDriftAndWritesNothing) {
  EXPECT_EQ(renderAgain("--check --nodes 16").status, 3);
  EXPECT_EQ(config(), firstConfig);

  EXPECT_EQ(box.run("render a.yaml -o elsewhere --check").status, 3);
  EXPECT_FALSE(box.has("elsewhere"));
}

TEST_F(Folder, AnInvalidSpecWritesNothing) {
  EXPECT_EQ(renderAgain("--set prefill.tp=4").status, 1);
  EXPECT_EQ(config(), firstConfig);
}

TEST_F(Folder, SeveralSpecsAreWrittenOnlyIfAllAreValid) {
  box.write("b.yaml", "extends: a.yaml\nname: other\nnodes: 2\n");
  EXPECT_EQ(box.run("render a.yaml b.yaml --out-root root").status, 1);
  EXPECT_FALSE(box.has("root"));

  EXPECT_EQ(box.run("render a.yaml b.yaml --out-root root --nodes 8").status, 0);
  EXPECT_TRUE(box.has("root/r1-prod/user_config.json"));
  EXPECT_TRUE(box.has("root/other/mindie_env.json"));
}

TEST_F(Folder, EachSpecNeedsAFolderOfItsOwnInsideTheRoot) {
  const Outcome sameName = box.run("render a.yaml a.yaml --out-root root");
  const Outcome outsideRoot =
      box.run("render a.yaml --out-root root --name .. --set namespace=a --set deployDir=a");

  EXPECT_EQ(sameName.status, 1);
  EXPECT_EQ(outsideRoot.status, 1);
  EXPECT_FALSE(box.has("root"));
}

TEST_F(Folder, AnEditedFileNeedsForce) {
  box.write("out/mindie_env.json", "{}");

  const Outcome refused = renderAgain("--nodes 16");
  EXPECT_EQ(refused.status, 2);
  EXPECT_TRUE(contains(refused.err, "mindie_env.json (it was edited")) << refused.err;
  EXPECT_EQ(config(), firstConfig);

  EXPECT_EQ(renderAgain("--nodes 16 --force").status, 0);
}

TEST_F(Folder, AFileThatMoeconfDidNotWriteNeedsForce) {
  box.write("theirs/user_config.json", "{}");

  EXPECT_EQ(box.run("render a.yaml -o theirs").status, 2);
}

TEST_F(Folder, OnlyStaleFilesThatMoeconfWroteAreRemoved) {
  box.write("out/notes.txt", "mine");

  EXPECT_EQ(renderAgain("--engine pymotor").status, 0);
  EXPECT_EQ(listing(), ".moeconf-manifest.json\nenv.json\nnotes.txt\nuser_config.json\n");
}

TEST_F(Folder, AManifestCannotRemoveAFileOutsideTheFolder) {
  // The hash is that of an empty file.
  box.write("outside", "");
  box.write("out/.moeconf-manifest.json",
            R"({"version": 1, "files": {"../outside": "cbf29ce484222325"}})");

  EXPECT_EQ(renderAgain("--force").status, 0);
  EXPECT_TRUE(box.has("outside"));
}

TEST_F(Folder, AManifestFromALaterReleaseIsRefused) {
  box.write("out/.moeconf-manifest.json", R"({"version": 2})");

  EXPECT_TRUE(contains(renderAgain().err, "format version 2"));
}

TEST_F(Folder, AModelIdIsNoDriftAndIsNeverLostSilently) {
  const std::string modelId = "r1-prod_20260101";
  markAsDeployed(modelId);

  EXPECT_EQ(renderAgain("--check").status, 0);
  EXPECT_EQ(renderAgain().status, 0);
  EXPECT_EQ(renderAgain("--nodes 16").status, 2);
  EXPECT_TRUE(contains(config(), modelId));

  const Outcome forced = renderAgain("--force");
  EXPECT_TRUE(contains(forced.err, modelId)) << forced.err;
  EXPECT_EQ(config(), firstConfig);
}

TEST_F(Folder, AFullDiskLeavesEveryFileWhole) {
  // mindie_env.json fits within this limit, and user_config.json does not.
  const Outcome outcome =
      box.shell("ulimit -f 4; moeconf render a.yaml -o out --nodes 16 --set env.A=1");
  EXPECT_EQ(outcome.status, 2);
  EXPECT_TRUE(contains(outcome.err, "cannot write out/user_config.json")) << outcome.err;

  EXPECT_EQ(listing(), kRenderedFiles);
  EXPECT_EQ(renderAgain("--check").status, 0);
  EXPECT_EQ(renderAgain("--nodes 16").status, 0);
}

TEST_F(Folder, AFullStandardOutputIsAnError) {
  EXPECT_EQ(box.run("render a.yaml >/dev/full").status, 2);
}

TEST_F(Folder, AReadOnlyFolderLeavesEveryFileWhole) {
  std::string command = "moeconf render a.yaml -o out --nodes 16";
  // Root may write anywhere until it gives up that right.
  if (::geteuid() == 0) {
    command = "setpriv --bounding-set=-dac_override --inh-caps=-dac_override " + command;
  }

  box.shell("chmod 555 out");
  const Outcome outcome = box.shell(command);
  box.shell("chmod 755 out");

  EXPECT_EQ(outcome.status, 2) << outcome.err;
  EXPECT_EQ(config(), firstConfig);
  EXPECT_EQ(renderAgain("--nodes 16").status, 0);
}

TEST_F(Folder, AKillAtAnyStepLeavesWholeFilesAndNeedsNoForce) {
  // Two files are written, and the manifest is written twice.
  constexpr int kWrites = 4;
  // A shell reports a signal as 128 plus its number.
  constexpr int kKilled = 128 + SIGKILL;

  const std::string change = "--nodes 16 --set env.A=1";
  const std::string secondConfig = box.run("render a.yaml " + change).out;

  for (const char* calls : {"fsync", "?rename,?renameat,?renameat2"}) {
    for (int nth = 1; nth <= kWrites; ++nth) {
      SCOPED_TRACE(formatted("call {} of {}", nth, calls));
      EXPECT_EQ(renderAndKill(change, calls, nth).status, kKilled);
      EXPECT_TRUE(oneOf(config(), {firstConfig, secondConfig}));

      // This is a third spec, so that it must replace whichever files the killed run left.
      const Outcome next = renderAgain("--nodes 32 --set env.A=2");
      EXPECT_EQ(next.status, 0) << next.err;
      EXPECT_EQ(listing(), kRenderedFiles);

      ASSERT_EQ(renderAgain().status, 0);
    }
  }
}

}  // namespace
}  // namespace moeconf::test
