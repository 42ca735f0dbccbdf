#include <random>

#include "document/json.hpp"
#include "document/path.hpp"
#include "document/print.hpp"
#include "document/unicode.hpp"
#include "document/yaml.hpp"
#include "program.hpp"

namespace moeconf::test {
namespace {

std::vector<Diagnostic> flawsOf(const std::string& text, JsonDialect dialect) {
  Findings findings;
  parseJson(std::make_shared<Source>("a.json", text, Storage{}), dialect, findings);
  return findings.diagnostics();
}

TEST(Numbers, AreDecimalAndUnambiguous) {
  EXPECT_EQ(parseInteger("18_000"), 18000);
  EXPECT_EQ(parseInteger("1,234,567"), 1234567);
  EXPECT_EQ(parseInteger("-0"), 0);
  for (const char* text : {"010", "0x10", "1,5", "18,00", "1_000,000", ",100", "", "-", "1e3",
                           "9223372036854775808"}) {
    EXPECT_EQ(parseInteger(text), std::nullopt) << text;
  }
}

TEST(Numbers, PrintWithADot) {
  EXPECT_EQ(numberText(1), "1.0");
  EXPECT_EQ(numberText(0.92), "0.92");
  EXPECT_EQ(numberText(1e-8), "1.0e-08");
}

TEST(Paths, CompareByWholeComponents) {
  EXPECT_TRUE(isUnder("/data/w/r1", "/data/w/"));
  EXPECT_TRUE(isUnder("/data/w", "/data/w"));
  EXPECT_FALSE(isUnder("/data/w2", "/data/w"));
  EXPECT_FALSE(isUnder("/data/w/../x", "/data/w"));
}

TEST(Paths, IgnoreTrailingSlashes) {
  EXPECT_EQ(parentPath("/weights/"), "/");
  EXPECT_EQ(parentPath("weights/"), "");
  EXPECT_EQ(baseName("/data/weights//"), "weights");
  EXPECT_EQ(normalPath("./data//weights/../"), "data");
  EXPECT_EQ(normalPath("data/.."), ".");
}

TEST(Paths, KeepAStepAboveTheRoot) {
  EXPECT_EQ(normalPath("/data/../../etc"), "/../etc");
}

TEST(Utf16, JoinsASurrogatePairAcrossChunks) {
  // U+1F600 is D83D DE00, here in little-endian order after a byte order mark.
  const std::string firstChunk = "\xFF\xFE\x3D\xD8";
  const std::string lastChunk("\x00\xDE", 2);

  auto decoder = Utf16Decoder::detect(firstChunk);
  ASSERT_TRUE(decoder);
  EXPECT_EQ(decoder->decodeChunk(firstChunk), kUtf8ByteOrderMark);
  EXPECT_EQ(decoder->decodeLastChunk(lastChunk), "😀");
  EXPECT_EQ(decoder->decodeLastChunk(firstChunk), std::nullopt);
}

TEST(Yaml, TellsABlankFromAWrittenNull) {
  const Node tree = parse("blank: &anchor\nwritten: null\nalias: *anchor\n");
  EXPECT_TRUE(tree["blank"].isNull());
  EXPECT_TRUE(tree["blank"].isBlank());
  EXPECT_FALSE(tree["written"].isBlank());
  EXPECT_FALSE(tree["alias"].isBlank());
  EXPECT_FALSE(tree.stamped(Origin::engineDefault())["blank"].isBlank());
}

TEST(Tree, AnObjectLiteralLeavesItsNamedValuesIntact) {
  Node list = parse("[1, 2]");
  const Node object = Node::object({{"a", list}, {"absent", Node()}, {"b", list}});
  EXPECT_EQ(toCompactJson(object), R"({"a":[1,2],"b":[1,2]})");
  EXPECT_EQ(list.size(), 2U);
}

TEST(Tree, NamesEachDifferenceByItsPointer) {
  const Node before = parse("{same: 1, a/b: [{x: 1}], list: [1, 2], removed: 1}");
  const Node after = parse("{added: 1, list: [1, 3], a/b: [{x: 2}], same: 1.0}");

  Strings pointers;
  forEachDifference(before, after, [&](const std::string& pointer, const Node&, const Node&) {
    pointers.push_back(pointer);
  });
  EXPECT_EQ(pointers, (Strings{"/a~1b/0/x", "/list", "/removed", "/added"}));
}

TEST(Tree, MergesMapsReplacesListsAndDeletesNulls) {
  Node base = parse("{a: {b: 1, c: [1, 2]}, d: 4}");
  merge(base, parse("{a: {c: [3], e: {f: null}}, d: null}"));
  EXPECT_EQ(toCompactJson(base), R"({"a":{"b":1,"c":[3],"e":{}}})");
}

TEST(Tree, FindsEveryKeyOfALargeMapAfterRemovals) {
  constexpr int kSize = 500;
  const auto shuffledKey = [](int i) { return std::to_string(i * 7 % kSize); };

  Node map;
  for (int i = 0; i < kSize; ++i) {
    map.set(shuffledKey(i), i);
  }
  map.take(shuffledKey(0));
  map.eraseIf([](const Node& value) { return value.integer() == 1; });

  EXPECT_FALSE(map[shuffledKey(0)].present());
  EXPECT_FALSE(map[shuffledKey(1)].present());
  for (int i = 2; i < kSize; ++i) {
    EXPECT_EQ(map[shuffledKey(i)].integer(), i);
  }
}

TEST(StrictJson, ReportsEachFlawAtItsLineAndGoesOn) {
  const auto found =
      flawsOf("{\n\"a\": 1, // one\n\"b\": [1,],\n\"c\": True\n\"a\": 010\n}", JsonDialect::Strict);
  std::vector<std::pair<int, std::string>> places;
  for (const Diagnostic& each : found) {
    places.emplace_back(each.line, each.rule);
  }
  const std::vector<std::pair<int, std::string>> expected{{2, "strict-json"},  {3, "strict-json"},
                                                          {4, "strict-json"},  {4, "strict-json"},
                                                          {5, "repeated-key"}, {5, "strict-json"}};
  EXPECT_EQ(places, expected) << describe(found);
}

TEST(StrictJson, RefusesWhatAStrictParserDoes) {
  for (const char* text : {R"({"a": 1.})", R"({"a": .5})", R"({"a": +1})", R"({"a": 1e999})",
                           R"({"a": "\x"})", R"({"a": "\ud800"})", R"({"a": 1} x)", R"({"a" 1})",
                           "{\"a\": \"\xff\"}", R"({"a": 1_000})", R"({"a": [)"}) {
    EXPECT_FALSE(rulesOf(flawsOf(text, JsonDialect::Strict)).empty()) << text;
  }
}

TEST(StrictJson, ReadsEscapes) {
  EXPECT_EQ(parse(R"({"a": "\ud83d\ude00\u00e9\n"})")["a"].text(), "😀é\n");
}

TEST(Findings, CountColumnsInCharactersAndPointInCells) {
  const auto found = flawsOf("{\"名字\": oops}", JsonDialect::Strict);
  ASSERT_EQ(found.size(), 1U);
  EXPECT_EQ(found[0].column, 8);
  EXPECT_EQ(found[0].excerpt, "  1 | {\"名字\": oops}\n    |          ^");
}

/// Texts that YAML or a shell could read as something else, each as its own key.
Node awkwardTexts() {
  const Strings pieces{"no",         "1.0",    "010",
                       "0x10",       "18_000", "12:30",
                       "2026-01-01", "null",   "~",
                       "",           " ",      "a: b",
                       "#",          "- ",     "'",
                       "\"",         "\\",     "$(id)",
                       "`id`",       "\n",     "\t",
                       "中文",       "😀",      "\u0085",
                       "\u2028",     "*a",     "&a",
                       "!",          "%",      "1e3",
                       "64k",        "y",      "=",
                       "<<",         ".inf",   "/",
                       "\x7f",       "\uFEFF", std::string(200, 'k')};

  Node texts;
  for (const std::string& piece : pieces) {
    texts.set(piece, piece);
  }

  std::mt19937 random(1);
  for (int i = 0; i < 200; ++i) {
    const std::string text = pieces[random() % pieces.size()] + pieces[random() % pieces.size()];
    texts.set(text, text);
  }
  return texts;
}

TEST(Printing, ReadsBackEqualHereAndInPyYaml) {
  const Node tree = Node::object({{"texts", awkwardTexts()},
                                  {"numbers", Node::array({1.0, 1e-8, 1e20, 0.92, 7, -1})},
                                  {"nested", parse("[{a: [], b: {}}, [[1], [x]], true, null]")}});
  EXPECT_TRUE(equal(parse(toJson(tree)), tree));
  EXPECT_TRUE(equal(parse(toYaml(tree)), tree));

  const Sandbox box;
  box.write("a.json", toJson(tree));
  box.write("a.yaml", toYaml(tree));
  const Outcome python = box.shell(
      "/usr/bin/python3 -X utf8 -c 'import json, yaml\n"
      "assert repr(json.load(open(\"a.json\"))) == repr(yaml.safe_load(open(\"a.yaml\")))'");
  EXPECT_EQ(python.status, 0) << python.err;
}

TEST(Printing, AShellWordStaysText) {
  std::string script = "printf '%s|'";
  std::string expected;
  for (const Node& text : awkwardTexts()) {
    script += " " + shellWord(text.text());
    expected += text.text() + "|";
  }
  EXPECT_EQ(Sandbox().shell(script).out, expected);
}

}  // namespace
}  // namespace moeconf::test
