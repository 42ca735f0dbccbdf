// The manual's commands are run, and its generated pages and links are checked.
#include <filesystem>

#include "document/print.hpp"
#include "manual.hpp"
#include "program.hpp"

namespace moeconf::test {
namespace {

/// `$ command` lines with their output; `...` stands for the rest of it.
void runTranscript(const Sandbox& box, const std::string& transcript) {
  const std::string marked = replaced("\n" + transcript, "\n$ ", "\n\x01");
  for (const std::string_view step : split(std::string_view(marked).substr(1), "\x01")) {
    const std::string command(step.substr(0, step.find('\n')));
    const std::string expected(step.substr(command.size() + 1));
    const std::string output = box.shell("exec 2>&1; " + command).out;
    const std::size_t cut = expected.find("...\n");
    EXPECT_EQ(output.substr(0, cut), expected.substr(0, cut)) << command;
  }
}

/// A YAML block whose first line names a file is saved under that name.
int runPage(const Sandbox& box, const std::string& page) {
  int scripts = 0;
  for (const FencedBlock& block : blocksOf(page)) {
    if (block.language == "yaml" && block.text.starts_with("# ")) {
      box.write(block.text.substr(2, block.text.find('\n') - 2), block.text);
    }
    if (block.language == "console") {
      runTranscript(box, block.text);
    }
    if (block.language != "sh") {
      continue;
    }
    const Outcome outcome = box.shell("set -e; PATH=$PWD/bin:$PATH\n" + block.text);
    EXPECT_EQ(outcome.status, 0) << page << "\n" << block.text << outcome.out << outcome.err;
    ++scripts;
  }
  return scripts;
}

TEST(Docs, TheReadmesCommandsWork) {
  for (const char* page : {"README.md", "README.zh-CN.md"}) {
    const Sandbox box;
    // The real two build the program and run this test.
    box.write("scripts/run", "#!/bin/sh\nexec moeconf \"$@\"\n", 0750);
    box.write("scripts/test", "#!/bin/sh\n", 0750);
    box.shell(formatted("cp -r {} .", shellWord(sourcePath("configs"))));
    EXPECT_GE(runPage(box, page), 1);
    EXPECT_TRUE(box.has("out/user_config.json") && box.has("r1-prod/mindie_env.json")) << page;
  }
}

TEST(Docs, TheRecipesWork) {
  const Sandbox box;
  ASSERT_EQ(box.shell(formatted("git init -q . && cp -r {} specs",
                                shellWord(sourcePath("configs/examples"))))
                .status,
            0);
  EXPECT_EQ(runPage(box, "docs/recipes.md"), 5);
  EXPECT_EQ(box.readTree("moeconf.sarif")["version"].text(), "2.1.0");
  const std::string commit =
      "git add specs && git -c user.name=a -c user.email=a@example.org -c commit.gpgsign=false -c "
      "core.hooksPath=.git/hooks commit -qm a";
  EXPECT_EQ(box.shell(commit).status, 0);
  EXPECT_EQ(box.shell("echo 'prefill: {tp: 4}' >> specs/a3-64k.yaml; " + commit).status, 1);
}

TEST(Docs, TheFirstPageLeadsToARequest) {
  const Sandbox box;
  for (const char* tool : {"ssh", "rsync", "kubectl", "curl"}) {
    box.write(formatted("bin/{}", tool), "#!/bin/sh\necho \"${0##*/} $*\" >> tools.log\n", 0750);
  }
  EXPECT_GE(runPage(box, "docs/start.md"), 6);

  const std::string calls = box.read("tools.log");
  EXPECT_TRUE(box.has("qwen/hosts/npu-1/compose.yaml"));
  EXPECT_TRUE(contains(calls, "qwen/hosts/npu-1/compose.yaml up")) << calls;
  EXPECT_TRUE(contains(calls, "http://192.0.2.11:8000/v1/chat/completions")) << calls;

  const std::string manifest = box.read("ds/kubernetes.yaml");
  EXPECT_TRUE(contains(calls, "port-forward service/ds 1999")) << calls;
  EXPECT_TRUE(contains(manifest, "      port: 1999\n"));
  EXPECT_TRUE(contains(manifest, "--served-model-name deepseek-v3.1\n"));
}

TEST(Docs, TheContainerPagesExamplesWork) {
  const Sandbox box;
  EXPECT_EQ(runPage(box, "docs/containers.md"), 1);
  EXPECT_EQ(runPage(box, "docs/kubernetes.md"), 1);
}

TEST(Docs, TheTriagePagesExamplesWork) {
  const Sandbox box;
  EXPECT_EQ(runPage(box, "docs/triage.md"), 2);
}

TEST(Docs, TheSpecPagesExamplesWork) {
  const Sandbox box;
  const std::vector<FencedBlock> blocks = blocksOf("docs/spec.md");
  ASSERT_EQ(blocks.size(), 3U);
  box.write("forms.yaml", blocks[0].text);
  box.write("patch.yaml", blocks[1].text);
  box.write("presets.yaml", blocks[2].text);

  const Outcome forms = box.run(
      "render forms.yaml --engine vllm --hardware A2 --model qwen3-30b-a3b --model-path /w"
      " --quantization bf16"
      " --max-seq-len 16k --set mixed.tp=8 --set nic=eth0 --set 'hosts=[192.0.2.1]' -o out");
  ASSERT_EQ(forms.status, 0) << forms.err;
  EXPECT_TRUE(contains(box.read("out/hosts/192.0.2.1/start.sh"), "--api-key=\"${API_KEY}\""));

  const Outcome outcome =
      box.run(formatted("render {} --overlay patch.yaml --presets presets.yaml --max-seq-len 32k",
                        shellWord(sourcePath("configs/examples/a3-64k.yaml"))));
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_EQ(parse(outcome.out).at("/mindie_ms_controller_config/digs_decode_slo").integer(), 100);
  EXPECT_TRUE(contains(outcome.out, "\"dp\": 4,"));
}

TEST(Docs, TheKeyReferenceIsCurrent) {
  EXPECT_EQ(readFile(sourcePath("docs/spec-keys.md")),
            Sandbox().run("schema --format markdown").out);
}

TEST(Docs, TheReadmeLinksEveryPageAndEveryLinkLeadsSomewhere) {
  const std::string readme = readFile(sourcePath("README.md"));
  Strings pages{"README.md", "README.zh-CN.md"};
  for (const auto& entry : std::filesystem::directory_iterator(sourcePath("docs"))) {
    pages.push_back("docs/" + entry.path().filename().string());
    EXPECT_TRUE(contains(readme, "(" + pages.back() + ")")) << pages.back();
  }
  for (const std::string& page : pages) {
    const std::string text = readFile(sourcePath(page));
    for (auto at = text.find("]("); at != std::string::npos; at = text.find("](", at + 1)) {
      const std::string target = text.substr(at + 2, text.find_first_of(")#", at) - at - 2);
      EXPECT_TRUE(contains(target, "://") ||
                  std::filesystem::exists(sourcePath(joinPath(parentPath(page), target))))
          << page << ": " << target;
    }
  }
}

}  // namespace
}  // namespace moeconf::test
