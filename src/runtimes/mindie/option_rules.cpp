// The model's options, from the atb_llm routers, flash_causal_deepseekv2.py and decoder_model.cpp.
#include "rules/rules.hpp"
#include "runtimes/mindie/defaults.hpp"
#include "runtimes/mindie/expert_map.hpp"
#include "runtimes/mindie/mindie.hpp"
#include "runtimes/mindie/options.hpp"
#include "runtimes/mindie/server_config.hpp"

namespace moeconf::mindie {
namespace {

class OptionRules {
 public:
  OptionRules(const Deployment& deployment, const Role& role, Findings& findings)
      : deployment_(deployment),
        role_(role),
        findings_(findings),
        sound_(layoutHolds(deployment, role)) {
    // The engine's defaults.
    level_ = role.epLevel;
    level_.fill(deployment.model.is(ModelFamily::QwenMoe) ? 2 : 1);
  }

  void check(const Reader& reader) {
    expertLevel();
    routingCutoff();
    balancing(reader);
    sharedExperts();
    if (sound_) {
      localTp();
    }
    buffers();
    combinations();
  }

 private:
  const Node& option(std::string_view pointer) const {
    return ModelOptions(deployment_.model, role_).at(pointer);
  }
  bool advisedAgainst(std::string_view pointer) const {
    return deployment_.hardware != nullptr &&
           runtimeDefaults(deployment_).value("advice", pointer).boolean() == false;
  }
  Count degree(std::string_view key) const {
    return Count(option(formatted("/parallel_options/{}", key)));
  }
  Finding& report(RuleId rule, Suspects suspects, const std::string& message) {
    return findings_.add(rule, std::move(suspects), formatted("{} {}", role_.name(), message));
  }

  void expertLevel() {
    if (!role_.moeEp.above(1) || !sound_) {
      return;
    }
    if (level_.is(2) && role_.moeTp.above(1) && !deployment_.model.is(ModelFamily::QwenMoe)) {
      report(
          "ep-level", {level_, role_.moeTp},
          formatted("has ep_level 2 with moe_tp {}, but that level needs moe_tp 1", *role_.moeTp))
          .help(formatted("set ep_level: 1, or moe_tp: 1 and moe_ep: {}",
                          *role_.moeEp * *role_.moeTp));
    }
    const bool wantsTwo =
        role_.kind == RoleKind::Decode ||
        (role_.kind == RoleKind::Prefill && deployment_.hardwareHas(&Hardware::fastAllToAll));
    if (wantsTwo && level_.is(1) && mayBeDeepSeek(deployment_.model)) {
      report("ep-level-advice", {level_, role_.origin.derived()},
             "has ep_level 1; the vendor advises 2 here")
          .help("set ep_level: 2, with moe_tp 1");
    }
    if (level_.is(2) && role_.nodesPerInstance.is(2) &&
        deployment_.hardwareLacks(&Hardware::fastAllToAll) && mayBeDeepSeek(deployment_.model)) {
      report("ep-level-advice", {level_},
             "has ep_level 2 on two nodes, which needs a switch between them, not direct cables");
    }
  }

  void routingCutoff() {
    constexpr double kLeastFactor = 0.25;
    const Real& factor = role_.topkScaling;
    if (role_.routingCutoff.is(true) && level_.is(1) && factor && *factor < kLeastFactor) {
      report(
          "topk-scaling", {factor},
          formatted("has topk_scaling_factor {}, but with the cutoff on it must be from 0.25 to 1",
                    *factor))
          .help("set topk_scaling_factor: 0.25");
    } else if (role_.routingCutoff.is(true) && level_.is(2)) {
      report("routing-cutoff", {role_.routingCutoff, level_},
             "turns on enable_init_routing_cutoff, which does nothing at ep_level 2");
    } else if (factor && *factor < 1 &&
               (!role_.routingCutoff.given() || role_.routingCutoff.is(false))) {
      report("routing-cutoff", {factor, role_.routingCutoff},
             "sets topk_scaling_factor, which does nothing without enable_init_routing_cutoff");
    }
  }

  void balancing(const Reader& reader) {
    const Count level(option("/eplb/level"));
    if (!level.above(0)) {
      return;
    }
    if (level_.is(1)) {
      report("eplb-advice", {level, level_},
             "balances experts at ep_level 1; the manual wants ep_level 2");
    }
    if (level.above(1)) {
      report("eplb-advice", {level},
             level.is(2) ? "has eplb level 2, which the manual calls unsupported"
                         : "has eplb level 3, which fakes the routing and gives wrong answers");
      return;
    }
    const Node& path = option("/eplb/expert_map_file");
    const auto map = readExpertMap(path, reader);
    const auto& shape = deployment_.model.shape;
    if (path.text().empty() && !path.isUnknown()) {
      report("expert-map", {path, level}, "has eplb level 1 without an expert_map_file")
          .help("name the map, or set level 0");
    } else if (!map) {
      findings_.skipped("the expert map", "run moeconf on a host that has the map file");
    } else if (map->flaw) {
      report("expert-map", {path}, "has an expert map that the engine refuses: " + *map->flaw);
    } else if (sound_ && map->devices != *role_.moeEp) {
      report("expert-map", {path},
             formatted("has moe_ep {}, but its expert map is for {} devices", *role_.moeEp,
                       map->devices));
    } else if (const Int layers =
                   shape ? shape->layers - shape->denseLayers + (role_.mtp.is(true) ? 1 : 0) : 0;
               map->layers < layers) {
      report("expert-map", {path},
             formatted("needs an expert map of {} layers, counting MTP's, but this one has {}",
                       layers, map->layers));
    }
  }

  void sharedExperts() {
    constexpr Int kAdvisedDangling = 32;
    const Node& mixing = option("/mix_shared_routing");
    const Count dangling(option("/num_dangling_shared_experts"));
    if (isOn(mixing) && dangling.above(0)) {
      report("shared-experts", {mixing, dangling},
             "has both mix_shared_routing and dangling shared experts")
          .help("keep one");
    }
    const WeightFacts& weights = deployment_.model.weights;
    const bool narrowExperts = weights.quantization.is(Quantization::W4A8) ||
                               weights.quantization.is(Quantization::W4A8C8);
    const bool narrowShared = weights.sharedExpertQuantization.is(Quantization::W4A8);
    if (narrowExperts && weights.sharedExpertQuantization && isOn(mixing) != narrowShared) {
      report(
          "shared-experts", {mixing, role_.origin.derived()},
          formatted("has a {} shared expert among W4A8 experts, so mix_shared_routing must be {}",
                    narrowShared ? "W4A8" : "W8A8", narrowShared));
    } else if (isOn(mixing) && !narrowShared &&
               (role_.kind == RoleKind::Prefill || role_.cp.above(1))) {
      report("shared-expert-advice", {mixing},
             "has mix_shared_routing, which the manual advises for decode without cp only");
    }
    if (dangling.above(0) && (advisedAgainst(kDanglingExperts) || *dangling != kAdvisedDangling)) {
      report("shared-expert-advice", {dangling},
             "has dangling shared experts; the manual advises 32 of them, on 144 A3 cards only");
    }
  }

  void localTp() {
    const auto refuseUnless = [&](bool holds, const Count& value, const Suspect& cause,
                                  std::string_view key, const std::string& need) {
      if (holds || !value.above(1)) {
        return;
      }
      report("local-tp", {value, cause}, formatted("has {} {}, which needs {}", key, *value, need))
          .help(formatted("remove {}, or meet that need", key));
    };
    const Int devices = *instanceDevices(deployment_, role_);
    const Int perNode = role_.devicesPerNode.valueOr(devices);
    const Count output = degree("o_proj_local_tp");
    refuseUnless(!output.above(perNode), output, output, "o_proj_local_tp",
                 formatted("no more than a node's {} devices", perNode));
    refuseUnless(role_.tp.is(1) && role_.dp.above(1), output, role_.tp, "o_proj_local_tp",
                 "tp 1 and dp above 1");
    refuseUnless(!level_.is(1), output, level_, "o_proj_local_tp", "ep_level 2");
    const Count head = degree("lm_head_local_tp");
    const Node& partition = role_.env["DP_PARTITION_UP_ENABLE"];
    refuseUnless(role_.tp.is(1), head, role_.tp, "lm_head_local_tp", "tp 1");
    refuseUnless(!role_.env.present() || isSet(partition) || partition.isUnknown(), head, partition,
                 "lm_head_local_tp", "DP_PARTITION_UP_ENABLE=1");
    refuseUnless(!countIn(role_.env["DEEPSEEK_MTP"]).above(0), head, role_.env["DEEPSEEK_MTP"],
                 "lm_head_local_tp", "DEEPSEEK_MTP unset");
    refuseUnless(!isOn(option("/stream_options/micro_batch")), head,
                 option("/stream_options/micro_batch"), "lm_head_local_tp", "micro_batch off");
    const Count dense = degree("dense_mlp_local_tp");
    const Int size = std::max<Int>(dense.valueOr(1), 1);
    refuseUnless(devices % size == 0 && (size <= perNode || size == devices) && size > *role_.tp,
                 dense, dense, "dense_mlp_local_tp",
                 formatted("a divisor of {} above tp {}, within a node or the whole instance",
                           devices, *role_.tp));
  }

  void buffers() {
    constexpr Int kMebi = 1 << 20U;
    const Count buffer = degree("hccl_moe_ep_buffer");
    const Count variable = countIn(role_.env["HCCL_BUFFSIZE"]);
    if (buffer && variable.above(*buffer)) {
      report(
          "ep-buffer", {buffer, variable},
          formatted("has hccl_moe_ep_buffer {}, below its HCCL_BUFFSIZE of {}", *buffer, *variable))
          .help(formatted("raise parallel_options.hccl_moe_ep_buffer to {}, or lower HCCL_BUFFSIZE",
                          *variable));
    }
    const auto& shape = deployment_.model.shape;
    if (!shape || !sound_ || !level_.is(2) || !role_.maxBatchSize) {
      return;
    }
    const auto tokens = static_cast<double>(
        divideRoundingUp(*role_.maxBatchSize, *instanceDevices(deployment_, role_)));
    for (const auto& [key, copies] :
         {std::pair("hccl_moe_ep_buffer", shape->experts + role_.tuning.redundantExperts),
          std::pair("hccl_moe_tp_buffer", *role_.moeTp)}) {
      const Count size = degree(key);
      const double need =
          tokens * static_cast<double>(shape->hidden) * static_cast<double>(copies) * 4 / kMebi + 1;
      if (!size || need <= static_cast<double>(*size)) {
        continue;
      }
      report("value-raised", {size, role_.maxBatchSize},
             formatted("will have its {} raised from {} to about {:.0f} MiB", key, *size, need));
    }
  }

  void combinations() {
    const Node& microBatch = option("/stream_options/micro_batch");
    const Node& mc2 = option("/ccl/enable_mc2");
    if (isOn(microBatch) && (!mc2.present() || isOn(mc2))) {
      report("option-conflict", {microBatch, mc2},
             "has micro_batch with enable_mc2, which is on by default")
          .help("set ccl.enable_mc2 to false");
    } else if (isOn(microBatch) &&
               (role_.cp.above(1) || role_.sp.above(1) || hasPlugin(role_, "prefix_cache") ||
                isSet(role_.env["MINDIE_ASYNC_SCHEDULING_ENABLE"]))) {
      report("option-advice", {microBatch},
             "has micro_batch, which the manual excludes with cp, sp, async scheduling and the "
             "prefix cache");
    }
    cacheLayout();
    if (isOn(option("/enable_oproj_prefetch")) &&
        (advisedAgainst(kOutputPrefetch) || !degree("o_proj_local_tp").is(2)) &&
        !option("/parallel_options/o_proj_local_tp").isUnknown()) {
      report(
          "option-advice", {degree("o_proj_local_tp"), option("/enable_oproj_prefetch")},
          "has enable_oproj_prefetch, which the manual advises on A3 with o_proj_local_tp 2 only");
    }
    for (const Node& entry : option("/h3p")) {
      const bool applies = entry.key() == "enable_qkvdown_dp"
                               ? role_.tp.above(1)
                               : level_.is(1) && (role_.dp.above(1) || role_.cp.above(1));
      if (isOn(entry) && sound_ && !applies) {
        report("option-advice", {entry},
               formatted("sets h3p.{}, which this layout makes the engine ignore", entry.key()));
      }
    }
  }

  void cacheLayout() {
    const Model& model = deployment_.model;
    const Node& nz = option("/kv_cache_options/enable_nz");
    const std::string key = modelKey(model, role_.options).value_or("");
    const bool otherCode = model.is(ModelFamily::QwenMoe) || model.is(ModelFamily::Other);
    if (const Node& section = role_.options["models"][key];
        otherCode && key == "deepseekv2" && section.present()) {
      report("option-advice", {section.origin.key()},
             "has options under models.deepseekv2, which this model does not read");
    } else if (otherCode && isOn(nz)) {
      report("option-conflict", {nz}, "sets enable_nz, which only DeepSeek supports");
    } else if (hasPlugin(role_, "prefix_cache") && !otherCode && !isOn(nz) && !nz.isUnknown() &&
               (model.shape || role_.options["models"][key].present())) {
      report("option-conflict", {role_.options["plugin_params"], nz},
             "has the prefix cache without kv_cache_options.enable_nz, which DeepSeek needs for it")
          .warningIf(!model.shape)
          .help("set kv_cache_options.enable_nz to true");
    }
  }

  const Deployment& deployment_;
  const Role& role_;
  Findings& findings_;
  bool sound_;
  Count level_;
};

}  // namespace

void checkOptions(const Deployment& deployment, const Role& role, const Reader& reader,
                  Findings& findings) {
  if (!usesTorch(role)) {
    OptionRules(deployment, role, findings).check(reader);
  }
}

}  // namespace moeconf::mindie
