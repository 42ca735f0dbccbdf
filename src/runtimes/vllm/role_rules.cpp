// From vllm_ascend/platform.py and ascend_config.py, and vLLM's own config checks.
#include "catalog/catalog.hpp"
#include "rules/rules.hpp"
#include "runtimes/vllm/placement.hpp"
#include "runtimes/vllm/role_flags.hpp"
#include "runtimes/vllm/vllm.hpp"

namespace moeconf::vllm {
namespace {

class RoleRules {
 public:
  RoleRules(const Deployment& deployment, const Role& role, Findings& findings)
      : deployment_(deployment), role_(role), findings_(findings) {}

  void check() {
    prefillContext();
    decodeContext();
    packing();
    batches();
    sequenceParallel();
    if (kindIsKnown(role_)) {
      schedulers();
    }
    finegrained();
    additionalKeys();
    balancing();
    graphs();
    buffer();
  }

 private:
  Finding& report(RuleId rule, Suspects suspects, const std::string& message) {
    return findings_.add(rule, std::move(suspects), formatted("{} {}", role_.name(), message));
  }
  const Node& key(std::string_view name) const { return additional(role_, name); }
  /// The key, or else the variable that earlier releases read.
  const Node& keyOr(std::string_view name, std::string_view variable) const {
    return key(name).present() ? key(name) : role_.env[variable];
  }
  bool versionUnknown() const { return !deployment_.version(); }
  bool has(Attention attention) const {
    return deployment_.model.shape && deployment_.model.shape->attention == attention;
  }
  bool isDecode() const { return role_.kind == RoleKind::Decode || !kindIsKnown(role_); }

  void prefillContext() {
    if (!role_.cp.above(1)) {
      return;
    }
    const Node& variable = role_.env["VLLM_ASCEND_ENABLE_CONTEXT_PARALLEL"];
    if (!deployment_.before({0, 25}) && !isOn(role_.env["VLLM_USE_V2_MODEL_RUNNER"])) {
      report("prefill-cp", {role_.cp},
             "uses prefill context parallelism, which vLLM-Ascend refuses from 0.25 on")
          .warningIf(versionUnknown())
          .help("set cp: 1 and use pp or a larger tp, or name an earlier engineVersion");
    } else if (role_.dp.above(1) && deployment_.since({0, 22}) && deployment_.before({0, 25})) {
      report("prefill-cp", {role_.cp, role_.dp},
             "has both cp and dp above 1, which releases 0.22 to 0.24 refuse")
          .help("set dp: 1, or cp: 1");
    } else if (deployment_.before({0, 21}) && role_.env.present() && !isOn(variable) &&
               !variable.isUnknown()) {
      report("prefill-cp", {role_.cp, variable},
             "uses prefill context parallelism without VLLM_ASCEND_ENABLE_CONTEXT_PARALLEL=1");
    }
  }

  void decodeContext() {
    if (!role_.sp.above(1) || !role_.tp) {
      return;
    }
    const Int shards = *role_.sp;
    if (*role_.tp % shards != 0) {
      report("decode-cp", {role_.sp, role_.tp},
             formatted("has decode context parallel size (sp) {}, which does not divide tp {}",
                       shards, *role_.tp))
          .warningIf(role_.cp.above(1))
          .help("use " + listed(asText(divisors(*role_.tp))));
    } else if (has(Attention::SparseMla) && shards != *role_.tp && !deployment_.before({0, 23})) {
      report("decode-cp", {role_.sp, role_.tp},
             formatted(
                 "has sparse attention, whose decode context parallel size (sp) must equal tp {}",
                 *role_.tp))
          .warningIf(versionUnknown());
    } else if (has(Attention::Gqa) &&
               std::max<Int>(*role_.tp / deployment_.model.shape->kvHeads, 1) % shards != 0) {
      report(
          "decode-cp-advice", {role_.sp},
          formatted("has decode context parallel size (sp) {}, which should divide tp / KV heads",
                    shards));
    } else if (role_.kind == RoleKind::Mixed && kindIsKnown(role_) && role_.mtp.is(true) &&
               (has(Attention::Gqa) || has(Attention::Mla))) {
      report("decode-cp-advice", {role_.sp},
             "has decode context parallelism with speculation, which the manual excludes in a "
             "mixed instance");
    }
  }

  void packing() {
    if (!role_.devices() || !layoutHolds(deployment_, role_)) {
      return;
    }
    const Count group = role_.groupDevices();
    if (!packsIntoNodes(role_)) {
      report("dp-rank", {role_.tp, role_.pp, role_.cp, role_.devicesPerNode},
             formatted("has ranks of {} devices, which neither fill a node of {} evenly nor span "
                       "whole nodes",
                       *group, *role_.devicesPerNode));
    }
  }

  void batches() {
    constexpr Int kMostDraftTokens = 15;
    const Count& tokens = role_.maxBatchedTokens;
    const Node& chunked = role_.options["enable-chunked-prefill"];
    const Node& ascendScheduler = key("ascend_scheduler_config");
    const bool wholePrompts =
        chunked.boolean() == false ||
        (isOn(ascendScheduler["enabled"]) && !isOn(ascendScheduler["enable_chunked_prefill"]) &&
         !deployment_.since({0, 13}));
    if (tokens && role_.maxBatchSize.above(*tokens)) {
      report("batched-tokens", {tokens, role_.maxBatchSize},
             formatted("batches {} tokens a step, fewer than its {} sequences", *tokens,
                       *role_.maxBatchSize))
          .help(formatted("raise max-num-batched-tokens to {} or more", *role_.maxBatchSize));
    } else if (tokens && wholePrompts && role_.maxSeqLen.above(*tokens)) {
      report(
          "batched-tokens", {tokens, role_.maxSeqLen},
          formatted(
              "has chunked prefill off, so its {} batched tokens must reach the model length, {}",
              *tokens, *role_.maxSeqLen))
          .warningIf(chunked.boolean() != false && versionUnknown())
          .help(formatted("raise max-num-batched-tokens to {}, or turn chunked prefill on",
                          *role_.maxSeqLen));
    }
    if (role_.speculativeTokens.above(kMostDraftTokens)) {
      report(
          "speculative-limit", {role_.speculativeTokens},
          formatted("drafts {} tokens, but attention takes at most 15", *role_.speculativeTokens));
    }
  }

  void sequenceParallel() {
    const Node& pass = role_.options.at("/compilation-config/pass_config");
    const Node& flashComm =
        keyOr("enable_flashcomm1", role_.env["VLLM_ASCEND_ENABLE_FLASHCOMM"].present()
                                       ? "VLLM_ASCEND_ENABLE_FLASHCOMM"
                                       : "VLLM_ASCEND_ENABLE_FLASHCOMM1");
    const Node& compiled =
        pass["enable_sp"].present() ? pass["enable_sp"] : pass["enable_sequence_parallelism"];
    const Node& enabled = isOn(compiled) ? compiled : flashComm;
    // Later releases ignore the FlashComm1 switch.
    if (!isOn(enabled) || (!isOn(compiled) && deployment_.since({0, 26}))) {
      return;
    }
    const auto& shape = deployment_.model.shape;
    if (role_.tp.is(1)) {
      report("sequence-parallel", {enabled, role_.tp},
             "turns on sequence parallelism (FlashComm1), which needs tp above 1");
    } else if (role_.tp && role_.moeEp.is(1) && shape && shape->isMoe()) {
      report("sequence-parallel", {enabled},
             "turns on sequence parallelism (FlashComm1), which needs expert parallelism in an MoE "
             "model");
    }
  }

  void schedulers() {
    const Node& balance = keyOr("enable_balance_scheduling", "VLLM_ASCEND_BALANCE_SCHEDULING");
    const Node& recompute = key("recompute_scheduler_enable");
    const bool unchecked = versionUnknown() || deployment_.before({0, 18});
    if (isOn(balance) && role_.kind != RoleKind::Mixed) {
      report("scheduler-role", {balance},
             "turns on balance scheduling, which only a mixed instance may")
          .warningIf(unchecked);
    }
    if (isOn(recompute) && role_.kind == RoleKind::Mixed) {
      report("scheduler-role", {recompute},
             "turns on the recompute scheduler, which needs a prefill/decode split")
          .warningIf(unchecked);
    } else if (isOn(recompute) && role_.kind == RoleKind::Prefill) {
      report("scheduler-role", {recompute},
             "turns on the recompute scheduler, which has lowered accuracy there and which 0.23 "
             "ignores")
          .warningIf(true)
          .help("keep it on decode only");
    }
    const Node& chunks = key("profiling_chunk_config")["enabled"];
    if (isOn(chunks) && (role_.pp.is(1) || isOn(balance))) {
      report("additional-config", {chunks},
             "turns on profiling_chunk_config, which needs pp above 1 and no balance scheduling");
    }
  }

  void finegrained() {
    const bool recomputes = isOn(key("recompute_scheduler_enable"));
    for (const Node& entry : key("finegrained_tp_config")) {
      const Count size = countIn(entry);
      if (!size.above(0)) {
        continue;
      }
      const auto refuseIf = [&](bool broken, std::string_view need,
                                std::optional<Version> since = {}) {
        if (!broken) {
          return;
        }
        report("finegrained-tp", {size},
               formatted("has {} {}, which needs {}", entry.key(), *size, need))
            .warningIf(since && !deployment_.since(*since));
      };
      const bool isOutput = entry.key() == "oproj_tensor_parallel_size";
      refuseIf(deployment_.model.shape && !deployment_.model.shape->isMoe(), "an MoE model",
               Version{0, 21});
      refuseIf(role_.dp && *role_.dp % *size != 0,
               formatted("to divide dp {}", role_.dp.valueOr(0)));
      refuseIf(isOutput && (!isDecode() || !usesGraphs(role_)), "a decode role in graph mode");
      refuseIf(isOutput && role_.tp.above(1), "tp 1", Version{0, 23});
      refuseIf((isOutput || entry.key() == "embedding_tensor_parallel_size") && !recomputes,
               "recompute_scheduler_enable", Version{0, 23});
    }
  }

  void additionalKeys() {
    if (const Node& nz = key("enable_kv_nz");
        isOn(nz) && (!isDecode() || has(Attention::Gqa) || has(Attention::SparseMla))) {
      report("additional-config", {nz},
             "turns on enable_kv_nz, which only a decode role of a model with plain MLA may");
    }
    const Node& fused = keyOr("enable_fused_mc2", "VLLM_ASCEND_ENABLE_FUSED_MC2");
    if (countIn(fused).above(1)) {
      report("additional-config", {fused},
             formatted("has enable_fused_mc2 {}; current releases take 0 or 1", fused.text()))
          .warningIf(!deployment_.since({0, 24}));
    } else if (isOn(fused) && isOn(key("enable_mc2_hierarchy_comm"))) {
      report("additional-config", {fused, key("enable_mc2_hierarchy_comm")},
             "has both enable_fused_mc2 and enable_mc2_hierarchy_comm");
    } else if (isOn(fused) && isOn(key("multistream_overlap_shared_expert"))) {
      report("additional-config", {key("multistream_overlap_shared_expert"), fused},
             "has fused MC2, which switches multistream_overlap_shared_expert off")
          .warningIf(true);
    }
  }

  void balancing() {
    constexpr Int kFewExperts = 8;
    constexpr Int kShortPrompt = 1024;
    const Node& config = key("eplb_config");
    const auto names = split(builtIn("runtimes/vllm/defaults.json")["eplb keys"].text(), " ");
    for (const Node& entry : config) {
      if (holds(names, entry.key())) {
        continue;
      }
      report("eplb-config", {entry.origin.key()},
             formatted("has the unknown key {} in eplb_config", inQuotes(entry.key())))
          .help(suggestion(entry.key(), {names.begin(), names.end()}));
    }
    if (config.present() && deployment_.before({0, 14})) {
      report("eplb-config", {config}, "has eplb_config, which release 0.13 ignores")
          .warningIf(true)
          .help("use the top-level dynamic_eplb and init_redundancy_expert");
    }
    const Node& dynamic =
        config["dynamic_eplb"].present() ? config["dynamic_eplb"] : key("dynamic_eplb");
    if (!isOn(dynamic)) {
      return;
    }
    const bool oldPlace = !config["dynamic_eplb"].present();
    if (oldPlace && deployment_.since({0, 14})) {
      report("eplb-config", {dynamic},
             "has dynamic_eplb outside eplb_config, where this release ignores it")
          .warningIf(true)
          .help("move it into eplb_config");
      return;
    }
    const Node& variable = role_.env["DYNAMIC_EPLB"];
    const auto& shape = deployment_.model.shape;
    if (role_.env.present() && !isOn(variable) && !variable.isUnknown() &&
        !isOn(role_.env["EXPERT_MAP_RECORD"])) {
      report("eplb-config", {dynamic}, "has dynamic_eplb without the variable DYNAMIC_EPLB=true")
          .warningIf(oldPlace || deployment_.before({0, 18}));
    } else if (role_.moeEp.is(1)) {
      report("eplb-config", {dynamic}, "balances experts without expert parallelism");
    } else if ((role_.kind == RoleKind::Decode && shape && role_.moeEp &&
                shape->experts / *role_.moeEp <= kFewExperts) ||
               (role_.kind == RoleKind::Prefill && role_.maxSeqLen &&
                *role_.maxSeqLen < kShortPrompt)) {
      report("eplb-advice", {dynamic},
             "balances experts where the manual expects no gain: with 8 or fewer a device, or with "
             "prompts "
             "under 1024 tokens");
    }
  }

  void graphs() {
    if (const Node& blocking = role_.env["ASCEND_LAUNCH_BLOCKING"];
        isOn(blocking) && usesGraphs(role_)) {
      report("graph-mode", {blocking}, "has ASCEND_LAUNCH_BLOCKING=1, which graph mode excludes")
          .help("unset it, or pass --enforce-eager");
    }
    const Node& torchair = key("torchair_graph_config")["enabled"];
    const bool oldGraphs = isOn(torchair) || (deployment_.before({0, 10}) && usesGraphs(role_));
    if (!oldGraphs || deployment_.since({0, 10}) || !has(Attention::Mla) || !role_.tp) {
      return;
    }
    if (const Int heads = deployment_.model.shape->heads / *role_.tp;
        !holds(std::array<Int, 3>{32, 64, 128}, heads)) {
      report(
          "graph-mode", {role_.tp},
          formatted("has {} heads a rank; MLA in the graph mode of 0.9 needs 32, 64 or 128", heads))
          .warningIf(versionUnknown())
          .help("lower tp, or run eager");
    }
  }

  void buffer() {
    constexpr Int kFewRanks = 8;
    Count size = countIn(role_.env["HCCL_BUFFSIZE"]);
    if (role_.env.present()) {
      size.fill(kStockBufferMiB, role_.origin.derived());
    }
    const auto need =
        layoutHolds(deployment_, role_) ? hcclBufferNeeded(deployment_, role_) : std::nullopt;
    if (size && need > *size) {
      // Without fixed graph sizes, the release's own choice of them decides how much of a step with
      // draft tokens takes this route; one of the vendor's recipes would be refused if all of it
      // did.
      Role undrafted = role_;
      undrafted.mtp.value = false;
      report("hccl-buffer", {size},
             formatted(
                 "has HCCL_BUFFSIZE {}, but dispatching a full batch to its experts needs {} MiB",
                 *size, *need))
          .warningIf(!role_.maxBatchSize.origin.fromUser() ||
                     hcclBufferNeeded(deployment_, undrafted) <= *size)
          .help(formatted("set HCCL_BUFFSIZE to {} or more, or lower the batch size", *need));
    } else if (size && *size < kStockBufferMiB && role_.moeEp.above(kFewRanks)) {
      report(
          "hccl-buffer", {size},
          formatted(
              "has HCCL_BUFFSIZE {}, below the default, with {} expert ranks; a buffer that is too "
              "small shows as a device address out of range",
              *size, *role_.moeEp))
          .warningIf(true)
          .help("use 200 or more, as all of the vendor's recipes do");
    }
  }

  const Deployment& deployment_;
  const Role& role_;
  Findings& findings_;
};

}  // namespace

void checkRole(const Deployment& deployment, const Role& role, Findings& findings) {
  RoleRules(deployment, role, findings).check();
}

}  // namespace moeconf::vllm
