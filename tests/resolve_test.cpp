#include <random>

#include "document/print.hpp"
#include "moeconf/moeconf.hpp"
#include "pipeline/check.hpp"
#include "pipeline/diff.hpp"
#include "program.hpp"
#include "resolve/presets.hpp"
#include "spec/fields.hpp"

namespace moeconf::test {
namespace {

/// "4x1+2x2": each role's instances and nodes per instance. After an error, the findings.
std::string sizesOf(const Resolved& resolved) {
  if (!resolved.ok) {
    return describe(resolved.diagnostics);
  }

  Strings parts;
  for (const ResolvedRole& role : resolved.roles) {
    parts.push_back(formatted("{}x{}", role.instances, role.nodesPerInstance));
  }
  return join(parts, "+");
}

bool notesOwnLayout(const Resolved& resolved) {
  return holds(rulesOf(resolved.diagnostics, Severity::Note), "layout-not-vendor");
}

TEST(Layout, NodesAlonePickTheVendorsLayout) {
  for (const auto& [hardware, nodes, layout] :
       {std::tuple("A3", 8, "4x1+2x2"), std::tuple("A3", 16, "8x1+2x4"),
        std::tuple("A3", 32, "16x1+4x4"), std::tuple("A2", 8, "2x2+1x4"),
        std::tuple("A2", 16, "4x2+2x4")}) {
    const Resolved resolved =
        resolve({formatted("{{hardware: {}, maxSeqLen: 16k, nodes: {}}}", hardware, nodes)});
    EXPECT_EQ(sizesOf(resolved), layout);
    EXPECT_FALSE(notesOwnLayout(resolved));
  }
}

// The tie-break is frozen: a change here would move running deployments.
TEST(Layout, OtherCountsGiveDecodeNearestToHalf) {
  for (const auto& [rest, layout] :
       {std::pair("nodes: 3", "1x1+1x2"), std::pair("nodes: 6", "4x1+1x2"),
        std::pair("nodes: 12", "6x1+3x2"), std::pair("nodes: 13", "7x1+3x2"),
        std::pair("nodes: 48", "20x1+14x2"), std::pair("nodes: 64", "20x1+11x4"),
        std::pair("nodes: 16, decode: {nodesPerInstance: 8}", "8x1+1x8"),
        std::pair("nodes: 16, prefill: {instances: 4}", "4x1+6x2"),
        std::pair("nodes: 8, decode: {dp: 64}", "4x1+1x4")}) {
    const Resolved resolved = resolve({formatted("{{hardware: A3, maxSeqLen: 16k, {}}}", rest)});
    EXPECT_EQ(sizesOf(resolved), layout) << rest;
    EXPECT_TRUE(notesOwnLayout(resolved)) << rest;
  }
}

TEST(Layout, NamesTheNearestCountsThatWork) {
  const Resolved resolved = resolve({"{hardware: A2, maxSeqLen: 16k, nodes: 9}"});
  ASSERT_EQ(rulesOf(resolved.diagnostics), Strings{"no-layout"});
  EXPECT_EQ(resolved.diagnostics[0].help, "use 8 or 10 nodes");
}

TEST(Layout, FollowsTheRolesAndTheHosts) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"prefill: {instances: 3}, decode: {instances: 2, nodesPerInstance: 4}", "3x1+2x4"},
      {"mixed: {}, nodes: 3", "3x1"},
      {"mixed: {tp: 8}, nodes: 2", "1x2"},
      {"mixed: {tp: 8, dp: 4}", "1x2"},
      {"mixed: {tp: 8}, hosts: [192.0.2.1, 192.0.2.2]", "1x2"},
      {"hosts: [{address: 192.0.2.1, role: prefill}, {address: 192.0.2.2, role: decode}, "
       "{address: 192.0.2.3, role: decode}, {address: 192.0.2.4, role: decode}, "
       "{address: 192.0.2.5, role: decode}]",
       "1x1+2x2"},
  };
  for (const auto& [rest, layout] : cases) {
    const Resolved resolved = resolve({formatted("{{hardware: A3, maxSeqLen: 8k, {}}}", rest)});
    EXPECT_EQ(sizesOf(resolved), layout) << rest;
  }
}

TEST(Degrees, AreDerivedOnlyWithoutAPreset) {
  const Node own = parse(resolve({R"(
hardware: A3
maxSeqLen: 20k
preset: none
prefill: {tp: 4, nodesPerInstance: 1}
decode: {tp: 1, nodesPerInstance: 2}
)"})
                             .json);
  EXPECT_TRUE(own["bucket"].isNull());
  EXPECT_EQ(own.at("/prefill/maxSeqLen").integer(), 20480);
  EXPECT_EQ(own.at("/prefill/dp").integer(), 4);
  EXPECT_EQ(own.at("/decode/moe_ep").integer(), 32);

  const Resolved withPreset =
      resolve({"{hardware: A3, maxSeqLen: 16k, nodes: 8, prefill: {tp: 4}}"});
  EXPECT_EQ(rulesOf(withPreset.diagnostics), Strings{"attention-product"});
}

TEST(Explain, GivesEachOriginAndDrawsGroupsThatCrossNodes) {
  const Sandbox box;
  box.write("a.yaml", "hardware: A2\nmaxSeqLen: 64k\nprefill:\n  maxBatchSize: 20\n");
  const Node origins =
      parse(box.run("resolve a.yaml --nodes 8 --explain --format json").out)["origins"];
  EXPECT_EQ(origins["prefill.maxBatchSize"].text(), "a.yaml:4");
  EXPECT_EQ(origins["nodes"].text(), "--nodes");
  EXPECT_EQ(origins["prefill.tp"].text(), "preset A910B/64k");
  EXPECT_EQ(origins["decode.instances"].text(), "derived");

  const std::string picture = box.run("resolve a.yaml --nodes 8 --explain").out;
  EXPECT_TRUE(contains(picture, "cp group        0*  1*  2*  3*  4*  5*  6*  7* crosses nodes\n"))
      << picture;
  EXPECT_TRUE(contains(picture, "tp group        1   1   1   1   1   1   1   1\n")) << picture;
}

/// One row of the vendor's preset table, from ascend-deployer's MindiePDConfig.
struct VendorRow {
  std::string hardware;
  std::string bucket;
  /// Every limit on tokens, in both roles.
  int length;
  bool mtp;
  // Prefill.
  int dp;
  int cp;
  int tp;
  int sp;
  int moeEp;
  int moeTp;
  int epLevel;
  std::optional<bool> routingCutoff;
  std::optional<double> topkScaling;
  /// Decode's dp and moe_ep, by nodes per instance. Its other degrees are 1, and its ep_level is 2.
  std::map<int, int> decodeDegree;
};

std::vector<VendorRow> vendorTable() {
  const std::map<int, int> a3Decode{{2, 32}, {4, 64}, {8, 128}};
  const std::map<int, int> a2Decode{{4, 32}, {8, 64}};
  const auto none = std::nullopt;

  // clang-format off
  return {
      // hardware  bucket  length  MTP    dp cp tp sp  ep etp level cutoff top-k decode
      {"A910_93",  "16k",   18000, true,  2, 1, 8, 1,  16, 1,  2,   none,  none, a3Decode},
      {"A910_93",  "64k",   68000, true,  1, 2, 8, 8,  16, 1,  2,   none,  none, a3Decode},
      {"A910_93",  "128k", 134000, false, 1, 2, 8, 8,  16, 1,  2,   none,  none, a3Decode},
      {"A910B",    "16k",   18000, true,  2, 1, 8, 1,   4, 4,  1,   false, none, a2Decode},
      {"A910B",    "64k",   68000, true,  1, 2, 8, 8,  16, 1,  1,   true,  0.25, a2Decode},
      {"A910B",    "128k", 134000, false, 1, 2, 8, 8,  16, 1,  1,   true,  0.25, a2Decode},
  };
  // clang-format on
}

void expectSharedValues(const RoleConfig& role, const VendorRow& row) {
  EXPECT_EQ(role.maxSeqLen, row.length);
  EXPECT_EQ(role.maxInputTokenLen, row.length);
  EXPECT_EQ(role.maxPrefillTokens, row.length);
  EXPECT_EQ(role.pp, 1);
  EXPECT_EQ(role.MTP, row.mtp);
}

void expectVendorPrefill(const PrefillConfig& prefill, const VendorRow& row) {
  expectSharedValues(prefill, row);
  EXPECT_EQ(prefill.dp, row.dp);
  EXPECT_EQ(prefill.cp, row.cp);
  EXPECT_EQ(prefill.tp, row.tp);
  EXPECT_EQ(prefill.sp, row.sp);
  EXPECT_EQ(prefill.moe_ep, row.moeEp);
  EXPECT_EQ(prefill.moe_tp, row.moeTp);
  EXPECT_EQ(prefill.ep_level, row.epLevel);
  EXPECT_EQ(prefill.enable_init_routing_cutoff, row.routingCutoff);
  EXPECT_EQ(prefill.topk_scaling_factor, row.topkScaling);
}

/// Checks all but dp and moe_ep, which depend on the instance's size.
void expectVendorDecode(const DecodeConfig& decode, const VendorRow& row) {
  expectSharedValues(decode, row);
  EXPECT_EQ(decode.maxIterTimes, row.length);
  EXPECT_EQ(decode.cp, 1);
  EXPECT_EQ(decode.tp, 1);
  EXPECT_EQ(decode.sp, 1);
  EXPECT_EQ(decode.moe_tp, 1);
  EXPECT_EQ(decode.ep_level, 2);
}

TEST(VendorPresets, TheLibraryGivesTheTable) {
  for (const VendorRow& row : vendorTable()) {
    SCOPED_TRACE(formatted("{}/{}", row.hardware, row.bucket));
    expectVendorPrefill(prefillPreset(row.hardware, row.bucket).value(), row);

    const DecodeConfig decode = decodePreset(row.hardware, row.bucket).value();
    expectVendorDecode(decode, row);
    EXPECT_EQ(decode.dp, row.decodeDegree);
    EXPECT_EQ(decode.moe_ep, row.decodeDegree);
  }
}

int intAt(const Node& role, std::string_view key) {
  return static_cast<int>(role[key].integer().value());
}

RoleConfig resolvedSharedValues(const Node& role) {
  return {.maxSeqLen = intAt(role, "maxSeqLen"),
          .maxInputTokenLen = intAt(role, "maxInputTokenLen"),
          .maxPrefillTokens = intAt(role, "maxPrefillTokens"),
          .cp = intAt(role, "cp"),
          .tp = intAt(role, "tp"),
          .sp = intAt(role, "sp"),
          .pp = intAt(role, "pp"),
          .moe_tp = intAt(role, "moe_tp"),
          .ep_level = intAt(role, "ep_level"),
          .MTP = role["MTP"].boolean().value()};
}

void expectResolvesToRow(const VendorRow& row, int decodeNodes) {
  const std::string spec = formatted(
      "{{hardware: {}, maxSeqLen: {}, prefill: {{instances: 2}}, decode: {{nodesPerInstance: "
      "{}}}}}",
      row.hardware, row.bucket, decodeNodes);
  SCOPED_TRACE(spec);
  const Resolved resolved = resolve({spec});
  ASSERT_TRUE(resolved.ok) << describe(resolved.diagnostics);
  const Node tree = parse(resolved.json);

  const Node& prefill = tree["prefill"];
  expectVendorPrefill(
      {resolvedSharedValues(prefill), intAt(prefill, "dp"), intAt(prefill, "moe_ep"),
       prefill["enable_init_routing_cutoff"].boolean(), prefill["topk_scaling_factor"].number()},
      row);

  const Node& decode = tree["decode"];
  expectVendorDecode({resolvedSharedValues(decode), {}, {}, intAt(decode, "maxIterTimes")}, row);
  EXPECT_EQ(intAt(decode, "dp"), row.decodeDegree.at(decodeNodes));
  EXPECT_EQ(intAt(decode, "moe_ep"), row.decodeDegree.at(decodeNodes));
  EXPECT_FALSE(decode["enable_init_routing_cutoff"].present());
  EXPECT_FALSE(decode["topk_scaling_factor"].present());
}

TEST(VendorPresets, SpecsResolveToTheTable) {
  for (const VendorRow& row : vendorTable()) {
    for (const auto& [nodes, degree] : row.decodeDegree) {
      expectResolvesToRow(row, nodes);
    }
  }
}

const std::string kSitePreset = R"(presets:
- hardware: A3
  bucket: 32k
  length: 34000
  prefill: {dp: 4, tp: 4, moe_ep: 16, moe_tp: 1}
  decode: {dp: {2: 32}, tp: 1, moe_ep: {2: 32}, moe_tp: 1}
)";

/// The one preset of a site's file.
Preset loadSitePreset(const std::string& text) {
  const MemoryFiles disk({{"site.yaml", text}});
  Findings findings;
  const std::vector<Preset> added = Presets().addFile("site.yaml", disk, findings);
  EXPECT_FALSE(findings.failed()) << describe(findings.diagnostics());
  return added.at(0);
}

/// A preset that has this section for the role of this kind.
Preset presetWithRole(RoleKind kind, const std::string& section) {
  std::string roles = formatted("mixed: {}", section);
  if (kind != RoleKind::Mixed) {
    roles = formatted("prefill: {0}, decode: {0}", section);
  }
  return loadSitePreset(formatted("presets: [{{hardware: A3, bucket: b, length: 9, {}}}]", roles));
}

TEST(SitePresets, LoadIntoThePublicStructs) {
  const Preset preset = loadSitePreset(kSitePreset);

  const PrefillConfig& prefill = preset.role(RoleKind::Prefill).prefillConfig();
  EXPECT_EQ(prefill.dp, 4);
  EXPECT_EQ(prefill.tp, 4);
  EXPECT_EQ(prefill.moe_ep, 16);

  const DecodeConfig& decode = preset.role(RoleKind::Decode).decodeConfig();
  EXPECT_EQ(decode.dp, (std::map<int, int>{{2, 32}}));
  EXPECT_EQ(decode.moe_ep, decode.dp);
}

TEST(SitePresets, GiveOnlyTheKeysThatTheyHaveWithTheirLines) {
  const Preset preset = loadSitePreset(kSitePreset);
  const RolePreset& decode = preset.role(RoleKind::Decode);

  const Role values = decode.valuesFor(2);
  EXPECT_EQ(fieldsOf(values).keys(), (Strings{"dp", "tp", "moe_ep", "moe_tp"}));
  EXPECT_EQ(values.dp.value, 32);
  EXPECT_EQ(values.dp.origin.describe(), "site.yaml:6");

  const Count dpOfOtherSize = decode.valuesFor(3).dp;
  EXPECT_TRUE(dpOfOtherSize.given());
  EXPECT_FALSE(dpOfOtherSize.value);
}

// A role key that is added to the field table must also get a member in `RolePreset`.
TEST(SitePresets, KeepEveryRoleKeyInEveryRoleInTheFilesOrder) {
  const std::string withTables = R"({
    options: {a: {b: 1}}, env: {A: x}, speculativeMethod: mtp, launch: external,
    maxBatchedTokens: 21, memoryFraction: 0.5, maxBatchSize: 20, speculativeTokens: 0,
    topk_scaling_factor: 0.25, enable_init_routing_cutoff: false, maxIterTimes: 19,
    maxPrefillTokens: 18, MTP: false, ep_level: 2, moe_tp: 17, moe_ep: {4: 15, 2: 16}, pp: 14,
    sp: 13, tp: 12, cp: 11, dp: {8: 9, 1: 10}, maxInputTokenLen: 8, maxSeqLen: 7,
    devicesPerNode: 6, nodesPerInstance: 5, instances: 4})";
  const std::string withNumbers =
      replaced(replaced(withTables, "{4: 15, 2: 16}", "15"), "{8: 9, 1: 10}", "9");
  ASSERT_EQ(parse(withTables).size(), roleFields().size());

  for (const std::string& section : {withTables, withNumbers}) {
    for (const RoleKind kind : kRoleKinds) {
      const Preset preset = presetWithRole(kind, section);
      EXPECT_EQ(toJson(preset.role(kind).toSection()), toJson(parse(section))) << nameOf(kind);
    }
  }
}

TEST(SitePresets, AddAndReplace) {
  const Sandbox box;
  box.write("added.yaml", kSitePreset);
  box.write("replacing.yaml", replaced(replaced(kSitePreset, "32k", "16k"), "34000", "18000"));

  const std::string ask = "resolve --hardware A3 --nodes 8 ";
  EXPECT_EQ(box.run(ask + "--max-seq-len 20k --presets added.yaml --get bucket").out, "32k\n");
  EXPECT_EQ(box.run(ask + "--max-seq-len 16k --presets added.yaml --get prefill.tp").out, "8\n");
  EXPECT_EQ(box.run(ask + "--max-seq-len 16k --presets replacing.yaml --get prefill.tp").out,
            "4\n");
}

TEST(SitePresets, AreValidatedEvenWhenUnused) {
  const Sandbox box;
  for (const auto& [from, to, rule] :
       {std::tuple("tp: 4,", "tp: 2,", "attention-product"),
        std::tuple("tp: 4,", "tpp: 4,", "unknown-key"),
        std::tuple("  length: 34000\n", "", "missing-value"),
        std::tuple("moe_ep: {2: 32}", "moe_ep: {2: 16}", "expert-product")}) {
    box.write("bad.yaml", replaced(kSitePreset, from, to));
    const Outcome outcome = box.run("presets --presets bad.yaml");
    EXPECT_EQ(outcome.status, 1) << to;
    EXPECT_TRUE(outcome.err.starts_with("bad.yaml:") && contains(outcome.err, rule)) << outcome.err;
  }
}

// The program trusts its own files, so this is where they meet the field table and the rules.
TEST(SitePresets, TheBuiltInFilesPassTheSameValidation) {
  const Sandbox box;
  const Outcome builtIn = box.run("presets --format json");
  box.write("all.json", builtIn.out);
  EXPECT_EQ(box.run("presets --presets all.json --format json").out, builtIn.out);

  const Outcome files = box.shell(
      formatted("for file in {}/*.json; do moeconf presets --presets \"$file\" || exit; done",
                shellWord(sourcePath("configs/presets"))));
  EXPECT_EQ(files.status, 0) << files.err;
}

struct RandomSpec {
  Spec spec;
  int nodes = 0;
};

class RandomSpecs {
 public:
  RandomSpec next() {
    // A little above the last bucket.
    constexpr unsigned kLongest = 140000;
    constexpr unsigned kMostOverrides = 2;

    const std::string engine = pick({"mindie", "mindie", "pymotor", "vllm"});
    const int nodes = std::stoi(pick({"2", "3", "4", "6", "8", "8", "12", "16", "16", "21", "32"}));
    Spec spec{kIdentity};
    spec.settings = {"engine=" + engine, "hardware=" + pick({"A3", "A3", "A2", "A910B-32G"}),
                     formatted("nodes={}", nodes),
                     formatted("maxSeqLen={}", 1 + random_() % kLongest)};

    if (engine == "vllm") {
      spec.text += hostList(nodes);
    }
    for (auto count = random_() % (kMostOverrides + 1); count > 0; --count) {
      spec.settings.push_back(roleSetting());
    }
    return {spec, nodes};
  }

 private:
  static constexpr const char* kIdentity =
      "name: a\n"
      "image: a:1\n"
      "nic: eth0\n"
      "model: {id: deepseek-r1, quantization: w8a8, path: /w/r1}\n";

  static std::string hostList(int nodes) {
    std::string text = "hosts:\n";
    for (int host = 1; host <= nodes; ++host) {
      text += formatted("- 192.0.2.{}\n", host);
    }
    return text;
  }

  std::string roleSetting() {
    const std::string key =
        pick({"dp", "tp", "cp", "sp", "pp", "moe_ep", "moe_tp", "instances", "nodesPerInstance",
              "devicesPerNode", "maxBatchSize", "speculativeTokens", "ep_level"});
    const std::string value = pick({"0", "1", "1", "2", "2", "3", "4", "8", "16", "32", "null"});
    const std::string role = pick({"prefill", "decode"});
    return formatted("{}.{}={}", role, key, value);
  }

  std::string pick(const Strings& choices) { return choices[random_() % choices.size()]; }

  std::mt19937 random_{20261225};
};

void expectDegreesFillTheNodes(const Resolved& resolved, int wantedNodes) {
  int nodes = 0;
  for (const ResolvedRole& role : resolved.roles) {
    EXPECT_EQ(role.dp * role.tp * role.cp * role.pp, role.devicesPerInstance);
    EXPECT_EQ(role.moe_ep * role.moe_tp * role.pp, role.devicesPerInstance);
    nodes += role.instances * role.nodesPerInstance;
  }
  EXPECT_EQ(nodes, wantedNodes);
}

void expectFilesReadBackEqual(const Spec& spec, const Rendered& rendered) {
  MemoryFiles disk({{"spec.yaml", spec.text}});
  for (const RenderedFile& file : rendered.files) {
    disk.files["out/" + file.path] = file.text;
  }
  Request request{.paths = {"spec.yaml"}};
  std::ranges::transform(spec.settings, std::back_inserter(request.settings), parseSetting);

  const Presets presets;
  Findings findings;
  const auto fromSpec = loadSubject(request, {disk, presets}, findings);
  const auto fromFiles = loadSubject({.paths = {"out"}}, {disk, presets}, findings);
  ASSERT_TRUE(fromSpec && fromFiles && !findings.failed()) << describe(findings.diagnostics());

  const Difference difference = diff(fromSpec->deployment, fromFiles->deployment);
  EXPECT_TRUE(difference.changes.empty()) << toJson(differenceTree(difference));
}

TEST(Property, ARandomSpecIsRefusedOrHoldsAndReadsBackEqual) {
  RandomSpecs specs;
  int accepted = 0;
  for (int round = 0; round < 300; ++round) {
    const auto [spec, nodes] = specs.next();
    SCOPED_TRACE(join(spec.settings, " "));
    const Rendered rendered = render(spec);
    if (!rendered.ok) {
      EXPECT_FALSE(rulesOf(rendered.diagnostics).empty());
      EXPECT_TRUE(rendered.files.empty());
      continue;
    }

    ++accepted;
    expectDegreesFillTheNodes(resolve(spec), nodes);
    expectFilesReadBackEqual(spec, rendered);
  }

  // Both outcomes must be common, or the test shows little.
  EXPECT_GT(accepted, 60);
  EXPECT_LT(accepted, 240);
}

}  // namespace
}  // namespace moeconf::test
