// The vendor's published deployments, and the presets made from them.
#include "document/print.hpp"
#include "sizing/memory.hpp"
#include "vllm_support.hpp"

namespace moeconf::test::serving {
namespace {

/// The built-in model of the same shape.
std::string modelIdOf(const std::string& name) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 12> kIds{
      {{"deepseek-v3.2", "deepseek-v3.2"},
       {"deepseek-v3.1", "deepseek-v3.1"},
       {"deepseek-v3", "deepseek-v3"},
       {"deepseek-r1", "deepseek-r1"},
       {"kimi-k2", "kimi-k2"},
       {"qwen3-235b", "qwen3-235b-a22b"},
       {"qwen3-30b", "qwen3-30b-a3b"},
       {"qwen3-coder-30b", "qwen3-30b-a3b"},
       {"glm-4.7", "glm-4.5"},
       {"glm-5", "glm-5"},
       {"glm5", "glm-5.2"},
       {"minimax-m2", "minimax-m2"}}};
  for (const auto& [prefix, id] : kIds) {
    if (lower(name).starts_with(prefix)) {
      return std::string(id);
    }
  }
  return "other";
}

Node roleOfRow(const Node& row, const Node& role) {
  const Int nodes = *role["nodes"].integer() / *role["instances"].integer();
  const Int devices = *role["devices_per_instance"].integer();
  Node section =
      Node::object({{"instances", role["instances"]},
                    {"nodesPerInstance", nodes},
                    {"devicesPerNode", devices / nodes},
                    {"dp", role["dp"]},
                    {"tp", role["tp"]},
                    {"pp", role["pp"]},
                    {"cp", role["pcp"]},
                    {"sp", role["dcp"]},
                    {"moe_ep", role["ep"].isTrue() ? devices / *role["pp"].integer() : Int{1}},
                    {"maxSeqLen", role["max_model_len"]},
                    {"maxBatchSize", role["max_num_seqs"]},
                    {"maxBatchedTokens", role["max_num_batched_tokens"]},
                    {"memoryFraction", role["gpu_memory_utilization"]},
                    {"speculativeTokens", role["speculative_tokens"]},
                    {"speculativeMethod", role["speculative_method"]},
                    {"launch", row["launch"].text() == "external_dp" ? "external" : "internal"}});
  section.eraseIf(&Node::isNull);
  if (role["enforce_eager"].isTrue()) {
    section.setAt("/options/enforce-eager", true);
  }
  // The rows do not name their draft models.
  if (oneOf(role["speculative_method"].text(), {"eagle3", "dflash"})) {
    section.setAt("/options/speculative-config/model", "/weights/draft");
  }
  if (role["block_size"].integer()) {
    section.setAt("/options/block-size", role["block_size"]);
  }
  return section;
}

Node specOfRow(const Node& row) {
  // Where the model's name does not tell the weights' type; the GLM-5.2 page does in its text.
  const std::string quantized = row["model"].text() == "GLM5.2" ? "w4a8c8" : "w8a8";
  const std::string unnamed = row["quantization_flag"].isNull() ? "bf16" : quantized;
  const std::string quantization =
      row["weight_quantization"].isNull() ? unnamed : row["weight_quantization"].text();
  Node spec = Node::object(
      {{"name", "row"},
       {"engine", "vllm"},
       {"engineVersion", row["ref"]},
       {"hardware", row["hardware"]},
       {"model", Node::object({{"id", modelIdOf(row["model"].text())},
                               {"quantization", quantization == "w4a4" ? "other" : quantization},
                               {"path", "/weights/row"}})}});
  Int nodes = 0;
  Int length = 0;
  for (const Node& role : row["roles"]) {
    spec.set(role.key() == "colocated" ? "mixed" : role.key(), roleOfRow(row, role));
    nodes += *role["nodes"].integer();
    length = std::max(length, role["max_model_len"].integer().value_or(0));
    for (const Node& connector : role["kv_connectors"]) {
      if (role.key() != "colocated" && connector.text().starts_with("Mooncake")) {
        spec.set("kvConnector", connector);
      }
    }
  }
  spec.set("nodes", nodes);
  spec.set("maxSeqLen", length > 0 ? length : Int{4096});
  merge(spec, parse(hostsLine(nodes)));
  return spec;
}

void expectRowRenders(const Node& row, const Built& built) {
  EXPECT_EQ(rulesOf(built.diagnostics), Strings{}) << describe(built.diagnostics);
  if (!built.compiled) {
    return;
  }
  for (const Role& role : built.compiled->effective.roles) {
    const Node& wanted = row["roles"][role.kind == RoleKind::Mixed ? "colocated" : role.name()];
    // The roles of `effective` are read back from the scripts.
    for (const auto& [key, fact] :
         {std::pair("dp", role.dp), std::pair("tp", role.tp), std::pair("pp", role.pp),
          std::pair("pcp", role.cp), std::pair("dcp", role.sp),
          std::pair("max_model_len", role.maxSeqLen), std::pair("max_num_seqs", role.maxBatchSize),
          std::pair("max_num_batched_tokens", role.maxBatchedTokens)}) {
      EXPECT_EQ(fact.value, wanted[key].isNull() ? fact.value : wanted[key].integer()) << key;
    }
    const auto inRole = [&](const Host& host) { return host.role.is(role.kind); };
    EXPECT_EQ(std::ranges::count_if(built.compiled->stated.hosts, inRole),
              wanted["nodes"].integer());
    EXPECT_NE(estimateMemory(built.compiled->effective, role).verdict, Verdict::DoesNotFit);
  }
  EXPECT_EQ(built.compiled->files.size(),
            2 * built.compiled->stated.hosts.size() + (row["mode"].text() == "pd" ? 1 : 0));
}

class VllmRecipes : public WithData {};

TEST_F(VllmRecipes, EveryA2AndA3DeploymentRenders) {
  int rows = 0;
  for (const Node& row : parse(readFile(dataPath("known-good/vllm-ascend.json")))) {
    if (!oneOf(row["hardware"].text(), {"A2", "A3"})) {
      continue;
    }
    SCOPED_TRACE(row["id"].text());
    ++rows;
    const std::string spec = toJson(specOfRow(row));
    expectRowRenders(row, build(spec, "preset=none"));
    expectRowRenders(row, build(spec));
  }
  EXPECT_EQ(rows, 111);
}

TEST(VllmPresets, GiveNoErrorOrWarningInAnyRelease) {
  int built = 0;
  const Presets presets;
  for (const Preset* preset : presets.all()) {
    if (preset->runtime != "vllm") {
      continue;
    }
    std::vector<Int> sizes;
    for (const Split& layout : preset->layouts) {
      sizes.push_back(layout.prefill.total() + layout.decode.total());
    }
    if (preset->isMixed()) {
      sizes = preset->sizesOf(RoleKind::Mixed, preset->hardware == "A910B" ? 8 : 16);
    }
    for (const Int nodes : sizes) {
      const std::string spec = formatted(
          "name: p\nhardware: {}\npreset: {}\nnodes: {}\nmaxSeqLen: {}\nmodel: {{id: {}, "
          "quantization: {}, "
          "path: /w/m}}\n{}",
          preset->hardware, preset->bucket, nodes, preset->length.value_or(8192),
          preset->models.front(), nameOf(preset->quantization),
          preset->isMixed() ? "mixed: {}\n" : "");
      for (const std::string_view version : {"0.13", "0.18", "0.23", "main"}) {
        SCOPED_TRACE(formatted("{}{}", spec, version));
        expectVerdict(
            build(spec + hostsLine(nodes), formatted("engine=vllm engineVersion={}", version))
                .diagnostics,
            "");
        expectVerdict(
            build(spec, formatted("engine=pymotor image=motor-vllm:1 engineVersion={}", version))
                .diagnostics,
            "");
        ++built;
      }
    }
  }
  EXPECT_GE(built, 60);
}

TEST(VllmPresets, PutSettingsWhereTheReleaseReadsThem) {
  struct Case {
    std::string settings;
    std::string file;
    std::string pointer;
  };
  const std::string mixed = "mixed={} maxSeqLen=16k nodes=1 ";
  const std::string qwen = "model.id=qwen3-235b-a22b maxSeqLen=32k nodes=3 ";
  for (const Case& each : std::vector<Case>{
           {mixed + "engineVersion=0.18", "1/env", "/VLLM_ASCEND_BALANCE_SCHEDULING"},
           {mixed + "engineVersion=0.23", "1/start.sh",
            "/flags/additional-config/enable_balance_scheduling"},
           {mixed + "engineVersion=main", "1/start.sh",
            "/flags/additional-config/scheduler_config/enable_balance_scheduling"},
           {"engineVersion=0.23", "3/start.sh",
            "/flags/additional-config/recompute_scheduler_enable"},
           {"engineVersion=main", "3/start.sh",
            "/flags/additional-config/scheduler_config/recompute_scheduler_enable"},
           {qwen + "engineVersion=0.18", "1/env", "/VLLM_ASCEND_ENABLE_FUSED_MC2"},
           {qwen + "engineVersion=0.23", "1/start.sh", "/flags/additional-config/enable_fused_mc2"},
           {"engineVersion=0.18 prefill.cp=2 prefill.dp=1", "1/env",
            "/VLLM_ASCEND_ENABLE_CONTEXT_PARALLEL"}}) {
    const Built built = build(recipeSpec(), each.settings);
    EXPECT_TRUE(
        oneOf(built.tree("hosts/10.0.0." + each.file).at(each.pointer).text(), {"1", "true"}))
        << each.settings;
  }
}

TEST(VllmSpecs, RefuseWhatVllmCannotExpress) {
  struct Case {
    std::string settings;
    std::string rule;
    std::string help;
  };
  for (const Case& each : std::vector<Case>{
           {"hardware=A2", "no-preset", "let moeconf plan choose"},
           {"prefill.maxPrefillTokens=4096", "unsupported-value", "maxBatchedTokens"},
           {"prefill.maxInputTokenLen=4096", "unsupported-value", "maxSeqLen"},
           {"decode.maxIterTimes=512", "unsupported-value", "max_new_tokens"},
           {"decode.ep_level=2", "unsupported-value", "remove it"},
           {"prefill.moe_ep=4 prefill.moe_tp=4", "unsupported-value", "moe_ep: 16"},
           {"decode.options.tensor_parallel_size=2", "invalid-value", "tp"},
           {"decode.options.data-parallel-rank=2", "invalid-value", "patch"},
           {"env.HCCL_IF_IP=10.0.0.1", "invalid-value", "each host's address"},
           {"decode.options.kv-transfer-config=3", "flag-value", "JSON"},
           {"ports.http=36000", "port-clash", "its own port"},
           {"ports.proxy=7100", "port-clash", "its own port"},
           {"ports.http=65530", "port-clash", "start lower"},
           {"engineVersion=0.18 kvConnector=MooncakeHybridConnector", "kv-connector", ""}}) {
    SCOPED_TRACE(each.settings);
    const Built built = build(recipeSpec(), each.settings);
    expectVerdict(built.diagnostics, each.rule);
    EXPECT_TRUE(contains(describe(built.diagnostics), each.help)) << describe(built.diagnostics);
  }
}

TEST(VllmSpecs, RaiseTheDefaultBufferButNotTheUsersOwn) {
  const Built built = build(recipeSpec(), "decode.maxBatchSize=128");
  expectVerdict(built.diagnostics, "");
  // 2 × 256 tokens × (14848 × 256 experts + 14336 × 8) bytes is 1912 MiB.
  EXPECT_EQ(built.tree("hosts/10.0.0.3/env")["HCCL_BUFFSIZE"].text(), "1913");
  expectVerdict(
      build(recipeSpec(), "decode.maxBatchSize=128 decode.env.HCCL_BUFFSIZE=512").diagnostics,
      "hccl-buffer");
}

TEST(VllmSpecs, APatchGoesThroughTheRules) {
  const auto patched = [](std::string_view changes) {
    return build(formatted("{}patch: {}\n", recipeSpec(), changes));
  };
  const Built good = patched("{start.sh: {/flags/seed: 7}, hosts/10.0.0.1/env: {/EXTRA: 1}}");
  expectVerdict(good.diagnostics, "");
  EXPECT_EQ(good.tree("hosts/10.0.0.4/start.sh").at("/flags/seed").integer(), 7);
  expectVerdict(patched("{hosts/10.0.0.1/start.sh: {/processes/1/flags/port: 7100}}").diagnostics,
                "port-clash headless?");
  expectVerdict(
      patched("{hosts/10.0.0.4/start.sh: {/processes/0/flags/data-parallel-rank: 0}}").diagnostics,
      "dp-rank");
  expectVerdict(patched("{env: {/ASCEND_LAUNCH_BLOCKING: 1}}").diagnostics, "graph-mode");
}

}  // namespace
}  // namespace moeconf::test::serving
