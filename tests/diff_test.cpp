// `diff` reports each difference, or says that it did not compare it.
#include "pipeline/diff.hpp"

#include <random>

#include "document/print.hpp"
#include "spec_generator.hpp"
#include "support.hpp"

namespace moeconf::test {
namespace {

class Diff : public testing::Test {
 protected:
  /// Nothing if `diff` would stop with an error.
  std::optional<Subject> load(const std::string& path) const {
    Findings findings;
    std::optional<Subject> subject = loadSubject({.paths = {path}}, {disk, presets}, findings);
    if (findings.fatalCount() > 0 || leftValuesUnread(findings)) {
      return std::nullopt;
    }
    return subject;
  }

  Difference between(const std::string& before, const std::string& after) const {
    return diff(load(before).value(), load(after).value());
  }

  /// The changed paths, then a bar, then what was not compared although it could have been.
  std::string outcome(const std::string& before, const std::string& after) const {
    const Difference difference = between(before, after);
    Strings words;
    for (const Change& change : difference.changes) {
      words.push_back(change.path);
    }
    words.emplace_back("|");
    for (const Uncompared& each : difference.uncompared) {
      if (each.reason != Uncompared::Reason::NotInFiles) {
        words.push_back(each.path);
      }
    }
    return join(words, " ");
  }

  std::string outcomeOfScripts(const std::string& before, const std::string& after) {
    const std::string start = "export HCCL_IF_IP=192.0.2.1 Z=1\n";
    disk.files["old.sh"] = start + replaced(before, "SERVE", "vllm serve /w/q") + "\n";
    disk.files["new.sh"] = start + replaced(after, "SERVE", "vllm serve /w/q") + "\n";
    return outcome("old.sh", "new.sh");
  }

  /// Writes spec.yaml, and its files into `out`. Returns their paths.
  Strings writeRendered(const Node& spec) {
    disk.files = {{"spec.yaml", toYaml(spec)}};
    Findings findings;
    const SpecInput input{readSource(disk, "spec.yaml", {}, findings), {}, {}};
    const Compiled compiled = compile(input, Purpose::Deploy, {disk, presets}, findings).value();

    Strings paths;
    for (const File& file : compiled.files) {
      paths.push_back("out/" + file.path);
      disk.files[paths.back()] = textOf(file);
    }
    return paths;
  }

  MemoryFiles disk;
  Presets presets;
};

TEST_F(Diff, TheOrderAndQuotesOfFlagsDoNotCount) {
  EXPECT_EQ(
      outcomeOfScripts("SERVE --seed 1 --dtype 'auto'", "# A\nSERVE --dtype auto \\\n --seed=1"),
      "|");
  EXPECT_EQ(conclusionOf(between("old.sh", "new.sh")), "No difference: nothing to do.");
}

TEST_F(Diff, UnknownValuesAreNamedAtAnyDepth) {
  EXPECT_EQ(outcomeOfScripts("SERVE --seed $(a)", "SERVE --seed $(a)"), "| mixed.options.seed");
  EXPECT_EQ(outcomeOfScripts("A=$(a) SERVE", "A=1 SERVE"), "| mixed.env.A new.sh:2");
  EXPECT_NE(conclusionOf(between("old.sh", "new.sh")), "No difference: nothing to do.");
}

TEST_F(Diff, HiddenFlagsAreNamed) {
  const std::string hidden = outcomeOfScripts(R"(SERVE $MORE)", "SERVE --seed 1");
  EXPECT_TRUE(hidden.starts_with("|") && contains(hidden, "mixed.options")) << hidden;
  EXPECT_TRUE(
      outcomeOfScripts(R"(SERVE $MORE)", R"(SERVE --seed 1 $MORE)").starts_with("mixed.options |"));
}

TEST_F(Diff, ExtendedAndInheritedVariablesAreCompared) {
  const std::string extends = "export LD_PRELOAD=/a.so:$LD_PRELOAD\nSERVE";
  EXPECT_EQ(outcomeOfScripts(extends, extends), "|");
  for (const char* other :
       {"SERVE", "export LD_PRELOAD=/a.so\nSERVE", "export LD_PRELOAD=$LD_PRELOAD:/a.so\nSERVE"}) {
    EXPECT_EQ(outcomeOfScripts(extends, other), "mixed.env.LD_PRELOAD |");
  }

  EXPECT_EQ(outcomeOfScripts("A=$B SERVE", "A=$B SERVE"), "|");
  EXPECT_EQ(outcomeOfScripts("A=$B SERVE", "A=$C SERVE"), "mixed.env.A |");
  EXPECT_TRUE(outcomeOfScripts("A=$B SERVE", "A=1 SERVE").starts_with("| mixed.env.A"));
}

TEST_F(Diff, AServedNameIsAChangeFromNone) {
  EXPECT_EQ(outcomeOfScripts("SERVE", "SERVE --served-model-name a"), "model.servedName |");
}

TEST_F(Diff, OtherCommandsAreNamedWhereTheyDiffer) {
  EXPECT_EQ(outcomeOfScripts("ulimit -n 1024\nSERVE", "ulimit -n 4096\nSERVE"), "| new.sh:2");
  EXPECT_EQ(outcomeOfScripts("ulimit -n 1 -l 2\nSERVE", "ulimit -n 2 -l 1\nSERVE"), "| new.sh:2");
  EXPECT_EQ(outcomeOfScripts("sysctl a=0 b=1\nSERVE", "sysctl a=1 b=0\nSERVE"), "| new.sh:2");
}

TEST_F(Diff, AFileThatAScriptLoadsIsNamed) {
  disk.files["common.sh"] = "ulimit -n 1024\n";
  EXPECT_EQ(outcomeOfScripts(". ./common.sh\nSERVE", ". ./common.sh\nSERVE"), "| new.sh:2");
  EXPECT_EQ(outcomeOfScripts(". /opt/env.sh\nSERVE", ". /opt/env.sh\nSERVE"), "|");

  disk.files["common.sh"] = "vllm serve /w/q\n";
  EXPECT_EQ(outcomeOfScripts("ulimit -n 1\n. ./common.sh", "ulimit -n 2\n. ./common.sh"),
            "| old.sh");
}

TEST_F(Diff, AVariableThatIsPassedAsASecretIsNotShown) {
  outcomeOfScripts("export K=example-1 N=one\nSERVE --api-key $K",
                   "export K=example-2 N=two\nSERVE --api-key $K");
  const std::string shown = toCompactJson(differenceTree(between("old.sh", "new.sh")));
  EXPECT_TRUE(contains(shown, "mixed.env.K") && contains(shown, "two")) << shown;
  EXPECT_FALSE(contains(shown, "example-")) << shown;
}

TEST_F(Diff, AFileThatIsPassedOverIsNamed) {
  writeRendered(SpecGenerator(1).next(SpecKind::VllmMixed));
  disk.files["out/notes.yaml"] = "a: 1\n";
  EXPECT_EQ(outcome("spec.yaml", "out"), "| out/notes.yaml");
}

TEST_F(Diff, AMissingEnvironmentIsNoDifference) {
  writeRendered(SpecGenerator(1).next(SpecKind::MindieSplit));
  disk.files.erase("out/mindie_env.json");
  const std::string result = outcome("out", "spec.yaml");
  EXPECT_TRUE(result.starts_with("| prefill.memoryFraction prefill.env")) << result;
  EXPECT_TRUE(contains(outcome("out", "out"), "decode.env"));
}

TEST_F(Diff, AMissingRoleIsNoDifference) {
  for (const std::string& path : writeRendered(SpecGenerator(1).next(SpecKind::VllmSplit))) {
    if (contains(disk.files[path], "kv_consumer")) {
      disk.files.erase(path);
    }
  }
  const std::string result = outcome("spec.yaml", "out");
  EXPECT_TRUE(result.starts_with("| decode")) << result;
}

TEST_F(Diff, TwoSpecsDifferInWhatNoScriptHolds) {
  Node spec = SpecGenerator(1).next(SpecKind::VllmMixed);
  spec.set("image", "a:1");
  writeRendered(spec);

  spec.set("mounts", Node::object({{"/a", "/b"}}));
  disk.files["mounts.yaml"] = toYaml(spec);
  EXPECT_TRUE(outcome("spec.yaml", "mounts.yaml").starts_with("| mounts"));

  spec.set("image", "a:2");
  disk.files["image.yaml"] = toYaml(spec);
  EXPECT_TRUE(outcome("spec.yaml", "image.yaml").starts_with("image |"));
}

TEST_F(Diff, ASpecAndItsFolderAreComparedInFull) {
  SpecGenerator specs(2);
  for (int round = 0; round < 18; ++round) {
    writeRendered(specs.next());
    EXPECT_EQ(outcome("spec.yaml", "out"), "|") << disk.files["spec.yaml"];
  }
}

/// The last character of each word that is in no comment.
std::vector<std::size_t> wordEnds(const std::string& text) {
  std::vector<std::size_t> ends;
  for (std::size_t place = 0; place + 1 < text.size(); ++place) {
    if (text[place] == '#') {
      place = text.find('\n', place);
    } else if (isAlphanumeric(text[place]) && holds(std::string_view(" \n\",'"), text[place + 1])) {
      ends.push_back(place);
    }
  }
  return ends;
}

TEST_F(Diff, NoEditOfARenderedFolderPassesInSilence) {
  SpecGenerator specs(3);
  std::mt19937 random(3);
  int changes = 0;

  for (const SpecKind kind : kSpecKinds) {
    const Strings paths = writeRendered(specs.next(kind));
    const Subject original = load("out").value();

    for (int round = 0; round < 20; ++round) {
      const std::string& path = paths[random() % paths.size()];
      std::string& text = disk.files[path];
      const std::vector<std::size_t> ends = wordEnds(text);
      const std::size_t place = ends[random() % ends.size()];
      const char was = std::exchange(text[place], text[place] == '1' ? '2' : '1');

      if (const std::optional<Subject> edited = load("out")) {
        const Difference difference = diff(original, *edited);
        changes += difference.changes.empty() ? 0 : 1;
        EXPECT_NE(conclusionOf(difference), "No difference: nothing to do.")
            << path << ": " << text.substr(text.rfind('\n', place) + 1, 100);
      }
      text[place] = was;
    }
  }
  EXPECT_GT(changes, 30);
}

}  // namespace
}  // namespace moeconf::test
