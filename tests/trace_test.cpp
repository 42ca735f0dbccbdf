#include "sizing/trace.hpp"

#include <random>

#include "support.hpp"

namespace moeconf::test {
namespace {

struct TraceOutcome {
  std::optional<TraceSummary> summary;
  std::vector<Diagnostic> diagnostics;
};

TraceOutcome readFrom(const Reader& reader, const std::vector<Int>& limits = {}) {
  Findings findings;
  auto summary =
      readTrace({"trace", Origin::named("--trace", Standing::Flag)}, limits, reader, findings);
  EXPECT_NE(summary.has_value(), findings.failed());
  return {std::move(summary), findings.diagnostics()};
}

TraceOutcome read(const std::string& text, const std::vector<Int>& limits = {}) {
  MemoryFiles disk;
  disk.files["trace"] = text;
  return readFrom(disk, limits);
}

std::string utf16(std::u16string_view text, bool bigEndian) {
  std::string bytes;
  for (const char16_t unit : text) {
    bytes += static_cast<char>(bigEndian ? unit >> 8U : unit);
    bytes += static_cast<char>(bigEndian ? unit : unit >> 8U);
  }
  return bytes;
}

/// Each holds the requests (1234, 12) and (6, 0).
Strings spellings() {
  return {
      R"({"timestamp": 0, "input_length": 1234, "output_length": 12, "hash_ids": [0, 1, 2]}
{"timestamp": 1.5e3, "input_length": 6, "output_length": 0, "hash_ids": []})",
      R"({"input": "say \"}\"", "usage": {"prompt_tokens": 1234, "completion_tokens": 12.0}, "x": NaN}

 {"meta": {"input_length": 9}, "inputTokens": "6", "outputTokens": 0, "usage": null})",
      "TIMESTAMP,ContextTokens,GeneratedTokens\r\n2023-11-16 "
      "18:15:46.68,1234,12\r\n2023-11-16,6,0\r\n",
      "\xEF\xBB\xBFOutput Tokens;INPUT_TOKENS\r12.0;1234\r;\r0;6",
      std::string(
          "Requests, by \"day\n,,\n\n\"isl\",\"osl\",note\n\"1,234\", 12 ,\"two\n\n\"\"lines\"\", "
          "here\"\n6,0,5\" disk,\n\x1A"),
      utf16(u"\uFEFFinput\toutput\r\n1234\t12\r\n6\t0\r\n", false),
      utf16(u"input\toutput\n1234\t12\n6\t0", true)};
}

TEST(Trace, ReadsEverySpelling) {
  for (const std::string& text : spellings()) {
    const auto [summary, diagnostics] = read(text);
    ASSERT_TRUE(summary) << text << describe(diagnostics);
    EXPECT_EQ(summary->requests, 2) << text;
    EXPECT_EQ(summary->input.mean, 620) << text;
    EXPECT_EQ(summary->output.mean, 6) << text;
  }
}

TEST(Trace, PercentilesAreExact) {
  std::string text = "input,output\n5000000,1\n";
  for (int length = 1; length < 200; ++length) {
    text += formatted("{},1\n", length);
  }
  const TraceSummary summary = read(text, {100, 200, 5'000'001}).summary.value();
  EXPECT_EQ(summary.input.p50, 100);
  EXPECT_EQ(summary.input.p90, 180);
  EXPECT_EQ(summary.total.p99, 199);
  EXPECT_EQ(summary.total.longest, 5'000'001);
  EXPECT_EQ(summary.above, (std::map<Int, Int>{{100, 101}, {200, 1}, {5'000'001, 0}}));
}

TEST(Trace, ABadRowIsAnErrorAtItsLine) {
  const std::string json = "{\"isl\": 1, \"osl\": 1}\n\n";
  const std::string csv = "input,output\r\n\r\n";
  const std::vector<std::pair<std::string, std::string>> cases = {
      {json + R"({"isl": 1, "osl": 1, "ids": [1, 2)", "syntax"},
      {json + R"({"isl": 1, "osl": 1} {"isl": 1, "osl": 1})", "syntax"},
      {json + "{\"a\":" + std::string(100000, '['), "syntax"},
      {json + R"({"isl": 1})", "invalid-value"},
      {json + R"({"isl": null, "osl": 1})", "invalid-value"},
      {json + std::string(5 * kMebibyte, 'x'), "limit"},
      {csv + "1,-1", "invalid-value"},
      {csv + "1.5,1", "invalid-value"},
      {csv + ",1", "invalid-value"},
      {csv + "1,234,5", "syntax"},
      {csv + "1,\"2\n3,4\n", "syntax"},
      {csv + "99999999999999999999,1", "limit"},
      {"\n\na,b\n1,2\n", "syntax"}};
  for (const auto& [text, rule] : cases) {
    const std::vector<Diagnostic> diagnostics = read(text).diagnostics;
    ASSERT_EQ(rulesOf(diagnostics), Strings{rule}) << text.substr(0, 80);
    EXPECT_EQ(diagnostics[0].file, "trace");
    EXPECT_EQ(diagnostics[0].line, 3) << describe(diagnostics);
  }
}

TEST(Trace, AFileWithoutRequestsIsAnError) {
  EXPECT_EQ(rulesOf(read("").diagnostics), Strings{"invalid-value"});
  EXPECT_EQ(rulesOf(read("input,output\n").diagnostics), Strings{"invalid-value"});
  EXPECT_EQ(rulesOf(read(utf16(u"input", false) + "x").diagnostics), Strings{"encoding"});
  EXPECT_EQ(rulesOf(readFrom(MemoryFiles()).diagnostics), Strings{"unreadable-file"});
}

TEST(Trace, LineEndsAndCharactersMaySpanChunks) {
  struct Watched : MemoryFiles {
    mutable int reports = 0;
    void progress(std::string_view /*what*/, std::size_t done, std::size_t total) const override {
      EXPECT_LE(done, total);
      ++reports;
    }
  };
  const std::u16string row = u"1,2,\U0001F600\r\n";
  for (std::size_t shift = 0; shift < row.size(); ++shift) {
    std::u16string text = u"input,output,note" + std::u16string(shift, u' ') + u"\r\n";
    for (int i = 0; i < 34000; ++i) {
      text += row;
    }
    Watched disk;
    disk.files["trace"] = utf16(text + u"x,1", shift % 2 == 0);
    EXPECT_EQ(readFrom(disk).diagnostics.at(0).line, 34002);
    EXPECT_GT(disk.reports, 1);
  }
}

TEST(Trace, DamagedFilesGiveASummaryOrOneError) {
  constexpr std::string_view kBytes = "\"\\{}[],;:\t\r\n-.e9 \xFF\xD8";
  std::mt19937 random(1);
  for (const std::string& whole : spellings()) {
    for (int round = 0; round < 300; ++round) {
      std::string text =
          whole.substr(0, round % 3 == 0 ? 1 + random() % whole.size() : whole.size());
      for (int edit = 0; edit < 2; ++edit) {
        text[random() % text.size()] = kBytes[random() % kBytes.size()];
      }
      EXPECT_LE(read(text).diagnostics.size(), 1U) << text;
    }
  }
}

}  // namespace
}  // namespace moeconf::test
