// `render -o`: what it replaces, what it keeps, and what is left after a failure.
#include <csignal>

#include <unistd.h>

#include "document/print.hpp"
#include "program.hpp"

namespace moeconf::test {
namespace {

class Folder : public testing::Test {
 protected:
  void SetUp() override {
    box.write("a.yaml", readFile(sourcePath("configs/examples/a3-64k.yaml")));
    ASSERT_EQ(renderWith("").status, 0);
    first = box.read("out/user_config.json");
  }
  Outcome renderWith(const std::string& flags) const {
    return box.run("render a.yaml -o out " + flags);
  }
  std::string listing() const { return box.shell("cd out && LC_ALL=C ls -A").out; }

  /// As MindIE's deploy script leaves the file.
  void deploy() const {
    Node config = box.readTree("out/user_config.json");
    config.setAt("/deploy_config/model_id", "r1-prod_20260101");
    box.write("out/user_config.json", toCompactJson(config));
  }

  const Sandbox box;
  std::string first;
  const std::string kFiles = ".moeconf-manifest.json\nmindie_env.json\nuser_config.json\n";
};

TEST_F(Folder, AnUnchangedFileKeepsItsTimeAndGetsItsModeBack) {
  box.shell("chmod 644 out/*.json; touch -d @1000 out/*.json");
  EXPECT_EQ(renderWith("--check").status, 0);
  EXPECT_EQ(box.shell("umask 077; moeconf render a.yaml -o out --nodes 16; stat -c '%a %Y' "
                      "out/mindie_env.json; stat -c %a out/user_config.json")
                .out,
            "640 1000\n640\n");
}

TEST_F(Folder, CheckFailsOnDriftAndWritesNothing) {
  EXPECT_EQ(renderWith("--check --nodes 16").status, 3);
  EXPECT_EQ(box.read("out/user_config.json"), first);
  EXPECT_EQ(box.run("render a.yaml -o elsewhere --check").status, 3);
  EXPECT_FALSE(box.has("elsewhere"));
}

TEST_F(Folder, NothingIsWrittenUnlessEverythingIsValid) {
  EXPECT_EQ(renderWith("--set prefill.tp=4").status, 1);
  EXPECT_EQ(box.read("out/user_config.json"), first);
  box.write("b.yaml", "extends: a.yaml\nname: other\nnodes: 2\n");
  EXPECT_EQ(box.run("render a.yaml b.yaml --out-root root").status, 1);
  EXPECT_EQ(box.run("render a.yaml a.yaml --out-root root").status, 1);
  EXPECT_EQ(
      box.run("render a.yaml --out-root root --name .. --set namespace=a --set deployDir=a").status,
      1);
  EXPECT_FALSE(box.has("root"));
  EXPECT_EQ(box.run("render a.yaml b.yaml --out-root root --nodes 8").status, 0);
  EXPECT_TRUE(box.has("root/r1-prod/user_config.json") && box.has("root/other/mindie_env.json"));
}

TEST_F(Folder, AnEditedOrForeignFileNeedsForce) {
  box.write("out/mindie_env.json", "{}");
  const Outcome refused = renderWith("--nodes 16");
  EXPECT_EQ(refused.status, 2);
  EXPECT_TRUE(contains(refused.err, "mindie_env.json (it was edited")) << refused.err;
  EXPECT_EQ(box.read("out/user_config.json"), first);
  EXPECT_EQ(renderWith("--nodes 16 --force").status, 0);
  box.write("theirs/user_config.json", "{}");
  EXPECT_EQ(box.run("render a.yaml -o theirs").status, 2);
}

TEST_F(Folder, OnlyItsOwnStaleFilesGo) {
  box.write("out/notes.txt", "mine");
  EXPECT_EQ(renderWith("--engine pymotor").status, 0);
  EXPECT_EQ(listing(), ".moeconf-manifest.json\nenv.json\nnotes.txt\nuser_config.json\n");
  box.write("victim", "");
  box.write("out/.moeconf-manifest.json",
            R"({"version": 1, "files": {"../victim": "cbf29ce484222325"}})");
  EXPECT_EQ(renderWith("--force").status, 0);
  EXPECT_TRUE(box.has("victim"));
}

TEST_F(Folder, AModelIdIsNoDriftAndIsNeverLostSilently) {
  deploy();
  EXPECT_EQ(renderWith("--check").status, 0);
  EXPECT_EQ(renderWith("").status, 0);
  EXPECT_EQ(renderWith("--nodes 16").status, 2);
  EXPECT_TRUE(contains(box.read("out/user_config.json"), "r1-prod_20260101"));
  const Outcome forced = renderWith("--force");
  EXPECT_TRUE(contains(forced.err, "r1-prod_20260101")) << forced.err;
  EXPECT_EQ(box.read("out/user_config.json"), first);
}

TEST_F(Folder, AFullDiskLeavesEveryFileWhole) {
  // The limit lets mindie_env.json through, and not user_config.json.
  const Outcome outcome =
      box.shell("ulimit -f 4; moeconf render a.yaml -o out --nodes 16 --set env.A=1");
  EXPECT_EQ(outcome.status, 2);
  EXPECT_TRUE(contains(outcome.err, "cannot write out/user_config.json")) << outcome.err;
  EXPECT_EQ(listing(), kFiles);
  EXPECT_EQ(renderWith("--check").status, 0);
  EXPECT_EQ(renderWith("--nodes 16").status, 0);
  EXPECT_EQ(box.run("render a.yaml >/dev/full").status, 2);
}

TEST_F(Folder, AReadOnlyFolderLeavesEveryFileWhole) {
  // Root may write anywhere until it gives up that right.
  const std::string asUser =
      ::geteuid() == 0 ? "setpriv --bounding-set=-dac_override --inh-caps=-dac_override " : "";
  const Outcome outcome =
      box.shell("chmod 555 out; " + asUser +
                "moeconf render a.yaml -o out --nodes 16; status=$?; chmod 755 out; exit $status");
  EXPECT_EQ(outcome.status, 2) << outcome.err;
  EXPECT_EQ(box.read("out/user_config.json"), first);
  EXPECT_EQ(renderWith("--nodes 16").status, 0);
}

TEST_F(Folder, AKillAtAnyStepLeavesWholeFilesAndNeedsNoForce) {
  const std::string change = "--nodes 16 --set env.A=1";
  const std::string second = box.run("render a.yaml " + change).out;
  int kills = 0;
  for (const char* call : {"fsync", "?rename,?renameat,?renameat2"}) {
    for (int nth = 1; nth <= 4; ++nth) {
      const Outcome outcome =
          box.shell(formatted("ASAN_OPTIONS=detect_leaks=0 strace -o /dev/null -e 'trace={0}' -e "
                              "'inject={0}:signal=KILL:when={1}' moeconf render a.yaml -o out {2}",
                              call, nth, change));
      kills += outcome.status == 128 + SIGKILL ? 1 : 0;
      EXPECT_TRUE(oneOf(box.read("out/user_config.json"), {first, second}));
      // Yet another spec, so that neither version passes as "already right".
      const Outcome next = renderWith("--nodes 32 --set env.A=2");
      EXPECT_EQ(next.status, 0) << call << nth << next.err;
      EXPECT_EQ(listing(), kFiles);
      ASSERT_EQ(renderWith("").status, 0);
    }
  }
  EXPECT_EQ(kills, 8);
}

TEST_F(Folder, AManifestFromALaterReleaseIsRefusedByName) {
  box.write("out/.moeconf-manifest.json", R"({"version": 2})");
  EXPECT_TRUE(contains(renderWith("").err, "format version 2"));
}

}  // namespace
}  // namespace moeconf::test
