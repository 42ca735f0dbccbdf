// `render` and `plan --svg` change nothing but what they were asked to write.
#include <filesystem>

#include "document/print.hpp"
#include "program.hpp"
#include "spec_generator.hpp"

namespace moeconf::test {
namespace {

constexpr std::string_view kOneHostSpec = R"(name: chat
engine: vllm
hardware: A2
maxSeqLen: 16k
model: {id: qwen3-30b-a3b, quantization: bf16, path: /w}
mixed: {tp: 8, nodesPerInstance: 1}
hosts: [{name: n1, address: 192.0.2.1}]
)";

constexpr std::string_view kTwoHostSpec = R"(extends: one.yaml
hosts: [{name: n1, address: 192.0.2.1}, {name: n2, address: 192.0.2.2}]
)";

/// Every name, type, mode, time and content under a folder.
std::string snapshotOf(const Sandbox& box, const std::string& folder) {
  return box
      .shell(formatted(
          "find {0} -printf '%p %y %m %T@\\n' | sort; find {0} -type f -exec cat {{}} +", folder))
      .out;
}

/// A sandbox in which two.yaml has been rendered into out/.
class HostsFolder : public testing::Test {
 protected:
  void SetUp() override {
    box.write("one.yaml", std::string(kOneHostSpec));
    box.write("two.yaml", std::string(kTwoHostSpec));
    ASSERT_EQ(box.run("render two.yaml -o out").status, 0);
  }

  const Sandbox box;
};

TEST_F(HostsFolder, ALinkedFolderNeedsForceAndIsReplacedItself) {
  box.shell("mv out/hosts/n1 outside; ln -s ../../outside out/hosts/n1");
  const std::string before = snapshotOf(box, "outside");

  EXPECT_EQ(box.run("render two.yaml -o out --check").status, 3);
  const Outcome refused = box.run("render two.yaml -o out --set env.A=1");
  EXPECT_EQ(refused.status, 2);
  EXPECT_TRUE(contains(refused.err, "out/hosts/n1 (it is a link")) << refused.err;

  EXPECT_EQ(box.run("render two.yaml -o out --set env.A=1 --force").status, 0);
  EXPECT_TRUE(contains(box.read("out/hosts/n1/env"), "A=1"));
  EXPECT_EQ(snapshotOf(box, "outside"), before);
}

TEST_F(HostsFolder, AStaleFileBehindALinkStays) {
  box.shell("mv out/hosts/n2 outside; ln -s ../../outside out/hosts/n2");

  const Outcome outcome = box.run("render one.yaml -o out --force");
  EXPECT_EQ(outcome.status, 0);
  EXPECT_TRUE(contains(outcome.err, "out/hosts/n2 is a link")) << outcome.err;
  EXPECT_TRUE(box.has("outside/start.sh"));
}

TEST_F(HostsFolder, TheFolderThatTheUserNamesMayBeALink) {
  box.shell("ln -s out current; mkdir root; ln -s ../out root/chat");

  EXPECT_EQ(box.run("render one.yaml --out-root root --force").status, 2);
  EXPECT_TRUE(box.has("out/hosts/n2"));
  EXPECT_EQ(box.run("render one.yaml -o current").status, 0);
  EXPECT_FALSE(box.has("out/hosts/n2"));
}

TEST_F(HostsFolder, AMergeConflictInTheManifestIsReportedAndLosesNoEntry) {
  box.shell("sed -i '3a <<<<<<< HEAD' out/.moeconf-manifest.json");
  EXPECT_EQ(box.run("render two.yaml -o out --check").status, 3);

  const Outcome outcome = box.run("render one.yaml -o out");
  EXPECT_EQ(outcome.status, 0);
  EXPECT_TRUE(contains(outcome.err, "merge conflict")) << outcome.err;
  EXPECT_FALSE(box.has("out/hosts/n2"));
  EXPECT_EQ(box.run("render one.yaml -o out --check").status, 0);
}

TEST_F(HostsFolder, FilesThatAnEmptyManifestHasLostAreNamed) {
  box.write("out/.moeconf-manifest.json", "");

  const Outcome outcome = box.run("render one.yaml -o out");
  EXPECT_TRUE(contains(outcome.err, "is damaged: it is empty")) << outcome.err;
  EXPECT_TRUE(contains(outcome.err, "out/hosts/n2/env is not tracked")) << outcome.err;

  const Outcome later = box.run("render one.yaml -o out --check");
  EXPECT_EQ(later.status, 3);
  EXPECT_TRUE(contains(later.err, "out/hosts/n2/start.sh is not tracked")) << later.err;
}

TEST_F(HostsFolder, AnyLaterRunClearsWhatAKilledRunLeft) {
  box.write("out/hosts/n9/.env.moeconf-new", "A=1");
  box.write("out/.proxy.sh.moeconf-new", "");
  box.write("out/mine/.notes.moeconf-new", "");
  EXPECT_EQ(box.run("render two.yaml -o out --check").status, 3);

  EXPECT_EQ(box.run("render two.yaml -o out --host n1").status, 0);
  EXPECT_EQ(box.shell("find out -name '*moeconf-new' -o -name n9").out,
            "out/mine/.notes.moeconf-new\n");
}

TEST_F(HostsFolder, WindowsLineEndsAreDriftButNoEdit) {
  box.shell("sed -i 's/$/\\r/' out/hosts/n1/env");

  const Outcome drift = box.run("render two.yaml -o out --check");
  EXPECT_EQ(drift.status, 3);
  EXPECT_TRUE(contains(drift.err, "env has Windows line ends")) << drift.err;

  EXPECT_EQ(box.run("render two.yaml -o out").status, 0);
  EXPECT_FALSE(contains(box.read("out/hosts/n1/env"), "\r"));
}

TEST_F(HostsFolder, APathCannotControlTheTerminal) {
  for (const char* flags : {"--check", "", "--set env.A=1 --check"}) {
    const Outcome outcome = box.run(formatted("render one.yaml -o $'a\\e[31m\\n::b' {}", flags));
    EXPECT_TRUE(contains(outcome.err, "a?[31m ::b")) << outcome.err;
    EXPECT_FALSE(contains(outcome.err, "\x1b")) << outcome.err;
  }
  EXPECT_FALSE(contains(box.run("render one.yaml -o $'one.yaml/\\e[31m'").err, "\x1b"));

  box.write("a\x1b.yaml", box.read("one.yaml"));
  EXPECT_TRUE(contains(box.run("resolve --explain $'a\\e.yaml'").out, "a?.yaml"));
}

TEST_F(HostsFolder, APlotReplacesOnlyAnSvgOrAnEmptyFile) {
  const std::string plan = "plan one.yaml --svg ";
  box.write("empty", "");
  box.write("old.svg", "<?xml version=\"1.0\"?>\n<!-- a > b -->\n<svg/>\n");
  box.write("page.svg", "<!DOCTYPE html>\n<p><svg/></p>\n");
  box.shell("ln -s old.svg link.svg; mkfifo pipe");

  for (const char* name : {"one.yaml", "page.svg", "link.svg", "pipe", "out"}) {
    EXPECT_EQ(box.run(plan + name).status, 2) << name;
  }
  EXPECT_EQ(box.read("one.yaml"), kOneHostSpec);

  for (const char* name : {"new.svg", "empty", "old.svg"}) {
    EXPECT_EQ(box.run(plan + name).status, 0) << name;
    EXPECT_TRUE(contains(box.read(name), "<circle")) << name;
  }
}

TEST_F(HostsFolder, OutRootPassesOverOnlyABaseThatIsNotComplete) {
  box.write("base.yaml", "engine: vllm\nhardware: A2\n");
  box.write("child.yaml", "extends: [base.yaml, one.yaml]\nname: child\n");

  const Outcome outcome = box.run("render ./base.yaml child.yaml one.yaml --out-root root");
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_TRUE(contains(outcome.err, "base.yaml is passed over")) << outcome.err;
  EXPECT_EQ(box.shell("ls root").out, "chat\nchild\n");

  EXPECT_EQ(box.run("render base.yaml one.yaml --out-root root").status, 1);
}

TEST_F(HostsFolder, AFolderThatNoSpecNamesIsDriftAndIsNeverRemoved) {
  ASSERT_EQ(box.run("render one.yaml --out-root root --name old").status, 0);
  box.write("root/notes/todo.txt", "mine");

  EXPECT_TRUE(
      contains(box.run("render one.yaml --out-root root --force").err, "root/old is stale"));
  const Outcome drift = box.run("render one.yaml --out-root root --check");
  EXPECT_EQ(drift.status, 3);
  EXPECT_EQ(drift.err.substr(drift.err.find("drift:")),
            "drift: root/old is stale: none of these specs has that name\n");
}

/// Moves a file or folder of out/ to outside/, and leaves a link in its place.
void moveOutsideAndLink(const Sandbox& box, std::mt19937& random) {
  namespace fs = std::filesystem;

  std::vector<fs::path> entries;
  for (const auto& entry : fs::recursive_directory_iterator(box.path("out"))) {
    if (!entry.is_symlink()) {
      entries.push_back(entry.path());
    }
  }
  if (entries.empty()) {
    return;
  }
  std::ranges::sort(entries);

  const fs::path& inside = entries[random() % entries.size()];
  const fs::path outside = box.path(formatted("outside/{}", random()));
  fs::rename(inside, outside);
  // A mode that moeconf would want to restore.
  fs::permissions(outside, fs::perms::others_read, fs::perm_options::add);

  if (fs::is_regular_file(outside) && random() % 2 == 0) {
    fs::create_hard_link(outside, inside);
  } else {
    fs::create_symlink(outside, inside);
  }
}

TEST(OutFolderProperty, NothingOutsideTheFolderChanges) {
  constexpr int kRounds = 18;
  SpecGenerator specs(11);
  std::mt19937 random(11);

  for (int round = 0; round < kRounds; ++round) {
    const Sandbox box;
    const SpecKind kind = kSpecKinds.at(static_cast<std::size_t>(round) % kSpecKinds.size());
    box.write("outside/keep", "mine");
    box.write("first.yaml", toYaml(specs.next(kind)));
    box.write("second.yaml", toYaml(specs.next(kind)));
    ASSERT_EQ(box.run("render first.yaml -o out").status, 0);

    for (int link = 0; link < 3; ++link) {
      moveOutsideAndLink(box, random);
    }
    const std::string before = snapshotOf(box, "outside");
    const std::string render =
        round % 4 == 0 ? "render first.yaml -o out" : "render second.yaml -o out";

    box.run(render);
    const Outcome forced = box.run(render + " --force");
    EXPECT_EQ(forced.status, 0) << forced.err;
    EXPECT_EQ(snapshotOf(box, "outside"), before) << "round " << round;
    EXPECT_TRUE(box.run(render + " --check").err.ends_with("no drift\n"));
  }
}

}  // namespace
}  // namespace moeconf::test
