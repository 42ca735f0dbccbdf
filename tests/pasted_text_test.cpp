// Text as it is pasted from a page or typed with an input method, in each kind of file.
#include "document/json.hpp"
#include "document/pasted.hpp"
#include "document/print.hpp"
#include "vllm_support.hpp"

namespace moeconf::test::pasted {
namespace {

using serving::build;

constexpr std::string_view kServe = "vllm serve /w/q --max-model-len 16384 -tp 8 ";
constexpr std::string_view kSpec =
    "name: t\nengine: vllm\nhardware: A2\nnic: eth0\nhosts: [192.0.2.1]\n"
    "model: {id: qwen3-30b-a3b, quantization: bf16, path: /w/q}\n";
constexpr std::string_view kLayout = "maxSeqLen: 16k\nmixed: {tp: 4}\n";

std::vector<Diagnostic> checkFiles(const Texts& texts) {
  return serving::checkTogether(texts,
                                "hardware=A2 model.id=qwen3-30b-a3b model.quantization=bf16");
}

std::vector<Diagnostic> checkFlags(const std::string& flags) {
  return checkFiles({{"s.sh", formatted("{}{}\n", kServe, flags)}});
}

std::vector<Diagnostic> checkLines(const std::string& lines) {
  return checkFiles({{"s.sh", formatted("{}\n{}\n", lines, kServe)}});
}

struct Mistake {
  std::string text;
  /// A part of the message.
  std::string names;
  std::string rule = "pasted-character";
};

const Diagnostic& firstComplaint(const std::vector<Diagnostic>& diagnostics) {
  return *std::ranges::find_if(
      diagnostics, [](const Diagnostic& each) { return each.severity != Severity::Note; });
}

void expectOnly(const Mistake& mistake, const std::vector<Diagnostic>& diagnostics) {
  SCOPED_TRACE(mistake.text + "\n" + describe(diagnostics));
  ASSERT_EQ(complaints(diagnostics), Strings{mistake.rule});
  EXPECT_TRUE(contains(firstComplaint(diagnostics).message, mistake.names));
}

void expectNothing(const std::string& text, const std::vector<Diagnostic>& diagnostics) {
  EXPECT_EQ(complaints(diagnostics), Strings{}) << text << "\n" << describe(diagnostics);
}

TEST(PastedText, TheTableGivesEachCharactersMeaning) {
  EXPECT_EQ(asTyped("–ｔｐ\u00A0１６，“a”\u200B：【b】"), "-tp 16,\"a\":[b]");
  EXPECT_EQ(described(pastedIn("a\u2011b").value()), "a non-breaking hyphen (U+2011)");
  EXPECT_FALSE(pastedIn("你好，世界"));
  EXPECT_EQ(inQuotes("0，1"), "'0，1' [with a full-width comma (U+FF0C)]");
}

TEST(PastedText, IsNamedOnceInACommand) {
  for (const Mistake& mistake : std::vector<Mistake>{
           {"–max-num-seqs 16", "an en dash (U+2013)"},
           {"——enforce-eager", "an em dash (U+2014)"},
           {"−q ascend", "a minus sign (U+2212)"},
           {"－－seed 1", "U+FF0D"},
           {"--max\u2011num\u2011seqs 16", "U+2011"},
           {"--max-num-seqs\u00A016", "a no-break space (U+00A0)"},
           {"--max-num-seqs\u300016", "U+3000"},
           {"--max-num-seqs 16\u200B", "a zero-width space (U+200B)"},
           {"--max-num\u00AD-seqs 16", "a soft hyphen (U+00AD)"},
           {"--max-num-seqs １６", "a full-width digit (U+FF11)", "flag-value"},
           {"--m\u0430x-num-seqs 16", "U+0430"},
           {"\u2063--seed 1", "U+2063"},
           {"--download-dir /w/【new】", "U+3010", "pasted-character?"},
           {"--additional-config '{\"a\u200B\": 1}'", "U+200B", "flag-value"},
           {"--max-num-seqs＝16", "U+FF1D"},
           {"\\\u00A0\n --seed 1", "U+00A0"},
           {"\\\n\u00A0\u00A0--seed 1 \\\n\u00A0\u00A0--dtype auto", "U+00A0"},
           {"＼\n --seed 1", "a full-width backslash (U+FF3C)"},
           {"--served-model-name “qwen 3”", "a curly quote (U+201C)"},
           {"--dtype ＂auto＂", "U+FF02"},
           {"--dtype \"auto”", "U+201D"},
           {"--dtype ‘auto'", "U+2018"},
           {"\u00A0# 注释：“你好”", "U+00A0"},
           {"--served-model-name qwen–3", "U+2013", "pasted-character?"},
           {"--chat-template \"auto\u200B\"", "U+200B", "pasted-character?"},
           {"--max-num-seqs \"１６\"", "U+FF11", "flag-value"},
           {"--max-num-seqs \"16\u200B\"", "U+200B", "flag-value"},
       }) {
    expectOnly(mistake, checkFlags(mistake.text));
  }
}

TEST(PastedText, IsNamedOnceInOtherLinesOfAScript) {
  for (const Mistake& mistake : std::vector<Mistake>{
           {"export\u00A0HCCL_BUFFSIZE=1024", "U+00A0"},
           {"export HCCL_OP_EXPANSION_MODE=“AIV”", "U+201C"},
           {"export HCCL_BUFFSIZE＝1024", "U+FF1D"},
           {"export ＨＣＣＬ_BUFFSIZE=1024", "a full-width letter (U+FF28)"},
           {"export ASCEND_RT_VISIBLE_DEVICES=0，1，2，3，4，5，6，7", "U+FF0C", "visible-devices"},
           {"export HCCL_IF_IP=192．0．2．1", "U+FF0E", "pasted-character?"},
           {"export HCCL_OP_EXPANSION_MODE=ＡＩＶ", "U+FF21"},
           {"export PYTORCH_NPU_ALLOC_CONF=\"expandable_segments：True\"", "U+FF1A"},
           {"((a = 1 << 2))\nexport\u00A0B=1", "U+00A0"},
           {"ｅｘｐｏｒｔ A=1", "U+FF45"},
           {"log -n “done”", "U+201C", "pasted-character?"},
           {"A=1\n\uFEFFexport B=1", "a byte order mark (U+FEFF)"},
           {"\uFEFFexport B=1", "a byte order mark (U+FEFF)"},
           {"more=(\n  –seed 1\n)", "U+2013"},
           {"more=\"--seed 1 –enforce-eager\"", "U+2013"},
           {"sysctl –w vm.swappiness=0", "U+2013"},
       }) {
    expectOnly(mistake, checkLines(mistake.text));
  }
  expectOnly({"the command's name", "U+00A0"},
             checkFiles({{"s.sh", "vllm\u00A0serve /w/q --max-model-len 16384 -tp 8\n"}}));
}

TEST(PastedText, HasItsExactPlace) {
  const auto found =
      checkFiles({{"s.sh", "# 注释\nvllm serve /模型 -tp 8 –seed 1 \\\n –q ascend\n"}});
  const Diagnostic& first = firstComplaint(found);
  EXPECT_EQ(std::pair(first.line, first.column), std::pair(2, 22));
  EXPECT_EQ(first.notes, Strings{"it is also on line 3"});
}

TEST(PastedText, TheRestIsCheckedAsItWasMeant) {
  EXPECT_EQ(complaints(checkFlags("–max-num-seqs 0")).size(), 2U);
}

TEST(PastedText, ProseAndQuotedTextInAScriptAreMeant) {
  for (const char* flags :
       {"# 注释：“你好”，–x", "--served-model-name 通义，千问", "--chat-template \"it’s – fine\"",
        "--chat-template '你好，“世界”\u3000：{{ x }}'", "--chat-template '<｜User｜>'",
        "--served-model-name '“a”' \"b–c\"", "--chat-template $'\\u200b\\r\\''"}) {
    expectNothing(flags, checkFlags(flags));
  }
  for (const char* lines : {"echo “启动”，请等待 –x", "log “done” — ok", "cat <<EOF\n–x “a”\nEOF",
                            "if true; then echo $(date) “a” >&2; fi", "cd /数据/模型（新）",
                            "sed -i s/，/,/g a", "export IMAGE=a:{{ tag }}", "mkdir -p /w/a：b",
                            "A=\"“多行\n文本”\"", ": <<'注释'\n–x “a”\n注释"}) {
    expectNothing(lines, checkLines(lines));
  }
}

TEST(PastedText, IsNamedOnceInASpec) {
  for (const Mistake& mistake : std::vector<Mistake>{
           {"maxSeqLen：16k\nmixed: {tp: 4}", "a full-width colon (U+FF1A)", "syntax"},
           {"maxSeqLen:\u00A016k\nmixed: {tp: 4}", "U+00A0", "syntax"},
           {"maxSeqLen\u200B: 16k\nmixed: {tp: 4}", "U+200B"},
           {"maxSeqLen: １６k\nmixed: {tp: 4}", "U+FF11", "invalid-value"},
           {"maxSeqLen: 16k\u3000# 注释\nmixed: {tp: 4}", "U+3000", "syntax"},
           {"maxSeqLen: 16k\nmixed:\n\u3000tp: 4\n  dp: 2", "U+3000", "syntax"},
           {"maxSeqLen: 16k\nmixed: {tp: 4，dp: 2}", "U+FF0C"},
           {"maxSeqLen: 16k\nmixed: {tp: 4, options: {–seed: 1}}", "U+2013"},
       }) {
    expectOnly(mistake, build(formatted("{}{}\n", kSpec, mistake.text)).diagnostics);
  }

  for (const Mistake& mistake : std::vector<Mistake>{
           {"env: {A: “AIV”}", "U+201C"},
           {"env:\n  A: \"AIV”\n  B: \"x\"", "U+201D", "syntax"},
           {"env:\n  A: |-\n    a：“b”\n  Ｂ: 1", "U+FF22"},
           {"env:\n  Ａ: 1", "U+FF21"},
           {"ignore:\n  – skipped", "U+2013", "syntax"},
       }) {
    const auto found = build(formatted("{}{}{}\n", kSpec, kLayout, mistake.text)).diagnostics;
    expectOnly(mistake, found);
  }
}

TEST(PastedText, IsNamedInASetting) {
  const std::string spec = formatted("{}{}", kSpec, kLayout);
  for (const Mistake& mistake : std::vector<Mistake>{{"env.A=“x”", "U+201C"},
                                                     {"maxSeqLen\u200B=16k", "U+200B"},
                                                     {"mixed.tp=４", "U+FF14", "invalid-value"}}) {
    expectOnly(mistake, build(spec, mistake.text).diagnostics);
  }
}

TEST(PastedText, ProseAndQuotedTextInASpecKeepTheirValue) {
  for (const auto& [yaml, value] :
       std::map<std::string, std::string>{{"你好，世界：“a”", "你好，世界：“a”"},
                                          {"It’s fine — really", "It’s fine — really"},
                                          {"【注意】请勿修改", "【注意】请勿修改"},
                                          {"'“AIV”'", "“AIV”"},
                                          {"\"a\\u200bb\"", "a\u200Bb"},
                                          {"|-\n    a：“b”", "a：“b”"},
                                          {"x # 注释：“a”", "x"}}) {
    const auto built = build(formatted("{}{}env:\n  A: {}\n", kSpec, kLayout, yaml));
    expectNothing(yaml, built.diagnostics);
    EXPECT_EQ(built.compiled.value().stated.roles.front().env["A"].text(), value);
  }
}

TEST(PastedText, AMarkInAValueIsAWarningAndStays) {
  for (const char* value :
       {"/w/【new】", "【INFO】", "a，b", "Qwen3：A", "＃1", "a\u3000b", "1 ＃ x"}) {
    for (const std::string& env :
         {formatted("env:\n  A: {}\n", value), formatted("env: {{B: 1, A: {}}}\n", value)}) {
      const auto built = build(formatted("{}{}{}", kSpec, kLayout, env));
      EXPECT_EQ(complaints(built.diagnostics), Strings{"pasted-character?"}) << env;
      EXPECT_EQ(built.compiled.value().stated.roles.front().env["A"].text(), value);
    }
  }
}

TEST(PastedText, WhatCanBeSeenIsWrittenAsItIs) {
  for (const std::string text : {"/w/a–b【1】", "it’s “a”", "你好\u3000‘世界’"}) {
    EXPECT_EQ(toCompactJson(Node(text, {})), "\"" + text + "\"");
    EXPECT_EQ(shellWord(text), "'" + text + "'");
  }
  EXPECT_EQ(toCompactJson(Node("a\u00A0b", {})), R"("a\u00a0b")");
  EXPECT_EQ(shellWord("a\u00A0b"), R"($'a\xc2\xa0b')");
}

TEST(PastedText, JsonIsReadAsItWasMeant) {
  for (const Mistake& mistake :
       std::vector<Mistake>{{"{“a”: 1, “b”: “x”}", "U+201C", "syntax"},
                            {"{\"a\"：1, \"b\"：\"x\"}", "U+FF1A", "syntax"},
                            {"{\"a\": 1，\"b\": \"x\"}", "U+FF0C", "syntax"},
                            {"{\u00A0\"a\": 1, \"b\": \"x\"}", "U+00A0", "syntax"},
                            {"{\"a\": １, \"b\": \"x\"}", "U+FF11", "syntax"},
                            {"{\"a\u200B\": 1, \"b\": \"x\"}", "U+200B"},
                            {"{\"a\": 1,\n\"b\": \"x”\n}", "U+201D", "syntax"}}) {
    Findings findings;
    const auto source = std::make_shared<Source>("a.json", mistake.text, Storage{});
    EXPECT_TRUE(looksLikeJson(mistake.text)) << mistake.text;
    EXPECT_EQ(toCompactJson(parseJson(source, JsonDialect::Strict, findings)),
              R"({"a":1,"b":"x"})");
    expectOnly(mistake, findings.diagnostics());
  }
}

TEST(PastedText, AMarkdownFenceAroundJsonIsNamed) {
  Findings findings;
  parseJson(std::make_shared<Source>("a.json", "```json\n{}\n```\n", Storage{}),
            JsonDialect::Relaxed, findings);
  expectOnly({"a.json", "Markdown fence", "syntax"}, findings.diagnostics());
}

TEST(PastedText, IsNamedInAConfigFile) {
  expectOnly({"c.yaml", "U+2011"},
             checkFiles({{"s.sh", formatted("{}--config c.yaml\n", kServe)},
                         {"c.yaml", "port: 8000\nmax\u2011num\u2011seqs: 16\n"}}));
}

TEST(PastedText, IsNamedInAnEnvFile) {
  const std::string script =
      formatted("while read -r line; do export \"$line\"; done <env\n{}\n", kServe);
  for (const Mistake& mistake :
       std::vector<Mistake>{{"HCCL_IF_IP=192.0.2.1\nMODE=“AIV”\n", "U+201C"},
                            {"HCCL_IF_IP=192.0.2.1\u00A0\n", "U+00A0"},
                            {"HCCL_IF_IP=192.0.2.1\nHCCL_BUFFSIZE＝1024\n", "U+FF1D"},
                            {"HCCL_IF_IP=192.0.2.1 \n", "the spaces", "env-value?"},
                            {"HCCL_IF_IP=192.0.2.1 # n1\n", "the comment", "env-value?"},
                            {"HCCL_IF_IP=\"192.0.2.1\"\n", "the quotes", "env-value?"},
                            {"HCCL_IF_IP=192.0.2.1\r\n", "Windows line ends", "shell-syntax"},
                            {"\uFEFFHCCL_IF_IP=192.0.2.1\n", "byte order mark", "shell-syntax"}}) {
    expectOnly(mistake, checkFiles({{"s.sh", script}, {"env", mistake.text}}));
  }

  expectOnly({"source", "Windows line ends", "shell-syntax"},
             checkFiles({{"s.sh", formatted("source ./env\n{}\n", kServe)},
                         {"env", "HCCL_IF_IP=192.0.2.1\r\n"}}));
}

TEST(SplitValues, JsonThatTheShellChangesIsAnError) {
  for (const Mistake& mistake :
       std::vector<Mistake>{{R"(--override-generation-config {"a": true})", "gets no JSON"},
                            {R"(--override-generation-config={"a":1})", "gets no JSON"},
                            {R"(--override-generation-config {\"a\":1,\"b\":2})", "gets no JSON"},
                            {R"(--compilation-config "{"a": 1}")", "gets no JSON"},
                            {R"(--limit-mm-per-prompt "{"image": $N}")", "gets no JSON"},
                            {R"(--allowed-origins ["*"])", "needs a JSON list"},
                            {"--override-generation-config ‘{“a”: true}’", "U+2018"},
                            {"--override-generation-config “{\"a\": true}”", "U+201C"},
                            {"--override-generation-config '{\"a\"：true}'", "U+FF1A"},
                            {"--max-num-seqs 16 32", "'32' belongs to no flag"},
                            {"--dtype auto max-num-seqs 16", "'max-num-seqs' belongs to no flag"},
                            {"--seed", "has no value"}}) {
    expectOnly({mistake.text, mistake.names, "flag-value"}, checkFlags(mistake.text));
  }

  for (const char* flags : {R"(--override-generation-config "{\"a\": 1, \"b\": 2}")",
                            R"(--override-generation-config {\"a\":1})",
                            R"(--allowed-origins '["*"]')", "--seed -1 \"$@\""}) {
    expectNothing(flags, checkFlags(flags));
  }

  // A flag that we do not know may take a list.
  EXPECT_EQ(complaints(checkFlags("--new-flag a b --other {a,b}")), Strings(2, "unknown-option?"));
  EXPECT_EQ(rulesOf(checkFlags(R"(--new-flag {"a": 1})")), Strings{"flag-value"});
}

TEST(Numbers, AreReadAsTheEngineReadsThem) {
  for (const char* flags :
       {"--max-num-seqs '8 '", "--max-num-seqs 08", "--max-num-batched-tokens 16.4k",
        "--kv-cache-memory-bytes 10G", "--block-size +1_28", "--gpu-memory-utilization ' .9'"}) {
    expectNothing(flags, checkFlags(flags));
  }

  for (const char* flags :
       {"--max-num-seqs 1k", "--max-num-batched-tokens 16.5K", "--gpu-memory-utilization 90%",
        "--block-size 128.0", "--cpu-offload-gb 4GB", "--kv-cache-memory-bytes 10GiB",
        "--cudagraph-capture-sizes 1,2,4",
        R"(--compilation-config '{"cudagraph_capture_sizes": ["1k"]}')"}) {
    expectOnly({flags, "must be", "flag-value"}, checkFlags(flags));
  }
}

TEST(Numbers, InVariablesTakeNoUnit) {
  expectOnly({"", "'1024M'", "env-value"}, checkLines("export HCCL_BUFFSIZE=1024M"));
  expectOnly({"", "'120s'", "env-value"}, checkLines("export HCCL_CONNECT_TIMEOUT=120s"));
  expectOnly({"", "'1h'", "env-value?"}, checkLines("export HCCL_EXEC_TIMEOUT=1h"));
  expectNothing("", checkLines("export OMP_NUM_THREADS=4,2 SITE_TIMEOUT=30s"));
}

TEST(Numbers, OfTheProxyAreChecked) {
  for (const Mistake& mistake :
       std::vector<Mistake>{{"192.0.2.1 192.0.2.2", "no --prefiller-ports", "flag-value"},
                            {"192.0.2.1", "default port", "flag-value?"},
                            {"192.0.2.1 --prefiller-ports 80x", "'80x'", "flag-value"}}) {
    expectOnly(mistake, checkFiles({{"p.sh", "python p.py --prefiller-hosts " + mistake.text}}));
  }
}

TEST(YamlNull, AfterAnAnchorIsNotBlank) {
  const Node tree = parse("a: &x null\nb: &y\nc: 1\n");
  EXPECT_TRUE(tree["a"].isNull() && !tree["a"].isBlank());
  EXPECT_TRUE(tree["b"].isBlank());
}

TEST(BinaryFiles, AreNamedForWhatTheyAre) {
  const std::string zip = "PK\x03\x04";
  const std::string compound = "\xD0\xCF\x11\xE0";
  for (const auto& [file, names] : std::map<std::pair<std::string, std::string>, std::string>{
           {{"hosts.XLSX", zip}, "an Excel workbook, not a text file; save it as CSV"},
           {{"hosts.csv", zip + "..xl/workbook.xml"}, "an Excel workbook"},
           {{"hosts.xls", compound}, "an Excel workbook"},
           {{"hosts.et", compound}, "a WPS workbook"},
           {{"notes", zip + "..word/document.xml"}, "a Word document"},
           {{"a.zip", zip}, "a zip archive"},
           {{"a.yaml", "\x1F\x8B\x08"}, "a gzip archive"},
           {{"a.pdf", "%PDF-1.7\n"}, "a PDF document"}}) {
    Findings findings;
    EXPECT_EQ(decode(file.first, file.second, findings), nullptr);
    expectOnly({file.first, names, "encoding"}, findings.diagnostics());
  }
}

}  // namespace
}  // namespace moeconf::test::pasted
