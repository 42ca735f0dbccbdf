#include "sizing/trace.hpp"

#include <bit>
#include <random>

#include "support.hpp"

namespace moeconf::test {
namespace {

struct TraceOutcome {
  std::optional<TraceSummary> summary;
  std::vector<Diagnostic> diagnostics;
};

TraceOutcome readTraceFrom(const Reader& reader, const std::vector<Int>& limits = {}) {
  Findings findings;
  auto summary =
      readTrace({"trace", Origin::named("--trace", Standing::Flag)}, limits, reader, findings);
  EXPECT_NE(summary.has_value(), findings.failed());
  return {std::move(summary), findings.diagnostics()};
}

TraceOutcome readTraceText(const std::string& text, const std::vector<Int>& limits = {}) {
  MemoryFiles disk;
  disk.files["trace"] = text;
  return readTraceFrom(disk, limits);
}

/// The same two requests, (1234, 12) and (6, 0), in each format.
Strings equivalentTraces() {
  const std::string mooncake =
      R"({"timestamp": 0, "input_length": 1234, "output_length": 12, "hash_ids": [0, 1, 2]}
{"timestamp": 1.5e3, "input_length": 6, "output_length": 0, "hash_ids": []})";

  const std::string responseLog =
      R"({"input": "say \"}\"", "usage": {"prompt_tokens": 1234, "completion_tokens": 12.0}, "x": NaN}

 {"meta": {"input_length": 9}, "inputTokens": "6", "outputTokens": 0, "usage": null})";

  const std::string azure =
      "TIMESTAMP,ContextTokens,GeneratedTokens\r\n"
      "2023-11-16 18:15:46.68,1234,12\r\n"
      "2023-11-16,6,0\r\n";

  const std::string semicolonsAndCarriageReturns =
      "\xEF\xBB\xBFOutput Tokens;INPUT_TOKENS\r12.0;1234\r;\r0;6";

  const std::string spreadsheetWithTitleAndQuotes =
      "Requests, by \"day\n"
      ",,\n\n"
      "\"isl\",\"osl\",note\n"
      "\"1,234\", 12 ,\"two\n\n\"\"lines\"\", here\"\n"
      "6,0,5\" disk,\n"
      "\x1A";

  return {mooncake,
          responseLog,
          azure,
          semicolonsAndCarriageReturns,
          spreadsheetWithTitleAndQuotes,
          utf16Bytes(u"\uFEFFinput\toutput\r\n1234\t12\r\n6\t0\r\n", std::endian::little),
          utf16Bytes(u"input\toutput\n1234\t12\n6\t0", std::endian::big)};
}

TEST(Trace, APointMayGroupThousandsWhereCellsAreNotSeparatedByCommas) {
  const TraceOutcome grouped = readTraceText("isl;osl\n3.000;12\n");
  EXPECT_TRUE(contains(describe(grouped.diagnostics), "'3.000' may mean 3 or 3000"));
  EXPECT_TRUE(readTraceText("isl,osl\n3.000,12\n").summary);
}

TEST(Trace, AWorkbookIsNamedAsOne) {
  const TraceOutcome workbook = readTraceText("PK\x03\x04 xl/workbook.xml");
  EXPECT_TRUE(contains(describe(workbook.diagnostics), "an Excel workbook"));
}

TEST(Trace, ReadsEveryFormat) {
  for (const std::string& text : equivalentTraces()) {
    const auto [summary, diagnostics] = readTraceText(text);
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

  const TraceSummary summary = readTraceText(text, {100, 200, 5'000'001}).summary.value();
  EXPECT_EQ(summary.input.p50, 100);
  EXPECT_EQ(summary.input.p90, 180);
  EXPECT_EQ(summary.total.p99, 199);
  EXPECT_EQ(summary.total.longest, 5'000'001);
  EXPECT_EQ(summary.above, (std::map<Int, Int>{{100, 101}, {200, 1}, {5'000'001, 0}}));
}

TEST(Trace, ABadRowIsAnErrorAtItsLine) {
  // Each bad row is on line 3.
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
    const std::vector<Diagnostic> diagnostics = readTraceText(text).diagnostics;
    ASSERT_EQ(rulesOf(diagnostics), Strings{rule}) << text.substr(0, 80);
    EXPECT_EQ(diagnostics[0].file, "trace");
    EXPECT_EQ(diagnostics[0].line, 3) << describe(diagnostics);
  }
}

TEST(Trace, AFileWithoutRequestsIsAnError) {
  const std::string oddLength = utf16Bytes(u"input", std::endian::little) + "x";

  EXPECT_EQ(rulesOf(readTraceText("").diagnostics), Strings{"invalid-value"});
  EXPECT_EQ(rulesOf(readTraceText("input,output\n").diagnostics), Strings{"invalid-value"});
  EXPECT_EQ(rulesOf(readTraceText(oddLength).diagnostics), Strings{"encoding"});
  EXPECT_EQ(rulesOf(readTraceFrom(MemoryFiles()).diagnostics), Strings{"unreadable-file"});
}

struct FilesWithProgress : MemoryFiles {
  mutable int progressReports = 0;

  void progress(std::string_view /*what*/, std::size_t done,
                std::optional<std::size_t> total) const override {
    EXPECT_LE(done, total);
    ++progressReports;
  }
};

TEST(Trace, LineEndsAndCharactersMaySpanChunks) {
  constexpr int kRowsForTwoChunks = 34000;
  const std::u16string row = u"1,2,\U0001F600\r\n";

  // The padding moves the end of the first chunk through every position of a row.
  for (std::size_t padding = 0; padding < row.size(); ++padding) {
    std::u16string text = u"input,output,note" + std::u16string(padding, u' ') + u"\r\n";
    for (int i = 0; i < kRowsForTwoChunks; ++i) {
      text += row;
    }
    text += u"x,1";

    FilesWithProgress disk;
    disk.files["trace"] =
        utf16Bytes(text, padding % 2 == 0 ? std::endian::big : std::endian::little);

    // The bad last row has the right line number only if every line end was counted once.
    EXPECT_EQ(readTraceFrom(disk).diagnostics.at(0).line, kRowsForTwoChunks + 2);
    EXPECT_GT(disk.progressReports, 1);
  }
}

TEST(Trace, DamagedFilesGiveASummaryOrOneError) {
  constexpr std::string_view kSpecialBytes = "\"\\{}[],;:\t\r\n-.e9 \xFF\xD8";
  std::mt19937 random(1);

  for (const std::string& intact : equivalentTraces()) {
    for (int round = 0; round < 300; ++round) {
      std::string text = intact;
      const bool cutShort = round % 3 == 0;
      if (cutShort) {
        text.resize(1 + random() % text.size());
      }
      for (int edit = 0; edit < 2; ++edit) {
        text[random() % text.size()] = kSpecialBytes[random() % kSpecialBytes.size()];
      }

      EXPECT_LE(readTraceText(text).diagnostics.size(), 1U) << text;
    }
  }
}

}  // namespace
}  // namespace moeconf::test
