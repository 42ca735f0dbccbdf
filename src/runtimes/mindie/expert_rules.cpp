// The rules on how the experts are placed and how tokens reach them.
#include "rules/advice.hpp"
#include "runtimes/mindie/expert_map.hpp"
#include "runtimes/mindie/option_rules.hpp"

namespace moeconf::mindie {
namespace {

// The level of expert parallelism.

bool sendsAllToAll(const InstanceLayout& layout) {
  return layout.epLevel == 2 && layout.moeTp == 1;
}

void epLevel(const OptionCheck& check) {
  const Role& role = check.role;
  const bool conflicts = check.epLevel.is(2) && role.moeTp.above(1);
  if (!conflicts || check.deployment.model.is(ModelCode::QwenMoe)) {
    return;
  }

  const auto keepsMoeTp = [&](const InstanceLayout& layout) {
    return role.moeTp.is(layout.moeTp) && layout.epLevel == 1;
  };
  check
      .report(
          "ep-level", {check.epLevel, role.moeTp},
          formatted("has ep_level 2 with moe_tp {}, but that level needs moe_tp 1", *role.moeTp))
      .help(layoutHelp(check.deployment, role, {keepsMoeTp, sendsAllToAll}));
}

void epLevelAdvice(const OptionCheck& check) {
  const Deployment& deployment = check.deployment;
  const Role& role = check.role;
  if (!mayBeDeepSeek(deployment.model)) {
    return;
  }

  const bool isFastPrefill =
      role.kind == RoleKind::Prefill && deployment.hardwareHas(&Hardware::fastAllToAll);
  const bool wantsLevelTwo = role.kind == RoleKind::Decode || isFastPrefill;
  if (wantsLevelTwo && check.epLevel.is(1)) {
    check
        .report("ep-level-advice", {check.epLevel, role.origin.derived()},
                "has ep_level 1; the vendor advises 2 here")
        .help(layoutHelp(deployment, role, {sendsAllToAll}));
  }

  const bool mayHaveDirectCables =
      role.nodesPerInstance.is(2) && deployment.hardwareLacks(&Hardware::fastAllToAll);
  if (mayHaveDirectCables && check.epLevel.is(2)) {
    check.report(
        "ep-level-advice", {check.epLevel},
        "has ep_level 2 on two nodes, which needs a switch between them, not direct cables");
  }
}

// The routing cutoff.

void topkScaling(const OptionCheck& check) {
  constexpr double kLeastFactor = 0.25;

  const Real& factor = check.role.topkScaling;
  const bool cutsOff = check.role.routingCutoff.is(true) && check.epLevel.is(1);
  if (!cutsOff || !factor || *factor >= kLeastFactor) {
    return;
  }

  check
      .report(
          "topk-scaling", {factor},
          formatted("has topk_scaling_factor {}, but with the cutoff on it must be from {} to 1",
                    *factor, kLeastFactor))
      .help(formatted("set topk_scaling_factor: {}", kLeastFactor));
}

void routingCutoff(const OptionCheck& check) {
  const Switch& cutoff = check.role.routingCutoff;
  if (cutoff.is(true) && check.epLevel.is(2)) {
    check.report("routing-cutoff", {cutoff, check.epLevel},
                 "turns on enable_init_routing_cutoff, which does nothing at ep_level 2");
  }

  const Real& factor = check.role.topkScaling;
  const bool cutoffIsOff = !cutoff.given() || cutoff.is(false);
  if (cutoffIsOff && factor && *factor < 1) {
    check.report("routing-cutoff", {factor, cutoff},
                 "sets topk_scaling_factor, which does nothing without enable_init_routing_cutoff");
  }
}

// Balancing the experts over the devices (EPLB).

void eplbAdvice(const OptionCheck& check, const Count& level) {
  if (level.above(0) && check.epLevel.is(1)) {
    check.report("eplb-advice", {level, check.epLevel},
                 "balances experts at ep_level 1; the manual wants ep_level 2");
  }

  if (level.is(kEplbDynamic)) {
    check.report("eplb-advice", {level}, "has eplb level 2, which the manual calls unsupported");
  } else if (level.above(kEplbDynamic)) {
    check.report("eplb-advice", {level},
                 "has eplb level 3, which fakes the routing and gives wrong answers");
  }
}

/// What is wrong with a map, as the end of a sentence that starts with the role.
std::optional<std::string> faultOfMap(const ExpertMap& map, const OptionCheck& check) {
  const Role& role = check.role;
  if (map.flaw) {
    return "has an expert map that the engine refuses: " + *map.flaw;
  }
  if (check.layoutHolds && map.devices != *role.moeEp) {
    return formatted("has moe_ep {}, but its expert map is for {} devices", *role.moeEp,
                     map.devices);
  }

  const std::optional<ModelShape>& shape = check.deployment.model.shape;
  if (!shape) {
    return std::nullopt;
  }
  const Int mtpLayers = role.mtp.is(true) ? 1 : 0;
  const Int layers = shape->layers - shape->denseLayers + mtpLayers;
  if (map.layers < layers) {
    return formatted("needs an expert map of {} layers, counting MTP's, but this one has {}",
                     layers, map.layers);
  }
  return std::nullopt;
}

void expertMap(const OptionCheck& check, const Count& level, const Reader& reader) {
  if (!level.is(kEplbByMap)) {
    return;
  }

  const Node& path = check.options.at(kExpertMapFile);
  if (path.text().empty() && !path.isUnknown()) {
    check.report("expert-map", {path, level}, "has eplb level 1 without an expert_map_file")
        .help("name the map, or set level 0");
    return;
  }

  const std::optional<ExpertMap> map = readExpertMap(path, reader);
  if (!map) {
    check.findings.skipped("the expert map", "run moeconf where it can read the map file");
  } else if (const std::optional<std::string> fault = faultOfMap(*map, check)) {
    check.report("expert-map", {path}, *fault);
  }
}

// The shared expert. It may be mixed in among the routed ones, or it may be "dangling": on devices
// of its own.

void sharedExperts(const OptionCheck& check, const Node& mixing, const Count& dangling) {
  if (isOn(mixing) && dangling.above(0)) {
    check
        .report("shared-experts", {mixing, dangling},
                "has both mix_shared_routing and dangling shared experts")
        .help("keep one");
  }
}

bool hasW4A8SharedExpert(const WeightFacts& weights) {
  return weights.sharedExpertQuantization.is(Quantization::W4A8);
}

/// Among W4A8 experts, the shared one is mixed in exactly if it is W4A8 too. Returns whether it
/// reported the option.
bool sharedExpertsOfQuantization(const OptionCheck& check, const Node& mixing) {
  const WeightFacts& weights = check.deployment.model.weights;
  const bool hasW4A8Experts =
      weights.quantization.is(Quantization::W4A8) || weights.quantization.is(Quantization::W4A8C8);
  const bool mustMix = hasW4A8SharedExpert(weights);
  if (!hasW4A8Experts || !weights.sharedExpertQuantization || isOn(mixing) == mustMix) {
    return false;
  }

  check.report(
      "shared-experts", {mixing, check.role.origin.derived()},
      formatted("has a {} shared expert among W4A8 experts, so mix_shared_routing must be {}",
                mustMix ? "W4A8" : "W8A8", mustMix));
  return true;
}

void sharedExpertAdviceOnMixing(const OptionCheck& check, const Node& mixing) {
  const bool mixesByChoice = isOn(mixing) && !hasW4A8SharedExpert(check.deployment.model.weights);
  const bool isAdvised = check.role.kind != RoleKind::Prefill && !check.role.cp.above(1);
  if (mixesByChoice && !isAdvised) {
    check.report("shared-expert-advice", {mixing},
                 "has mix_shared_routing, which the manual advises for decode without cp only");
  }
}

void sharedExpertAdviceOnDangling(const OptionCheck& check, const Count& dangling) {
  constexpr Int kAdvisedCount = 32;

  if (!dangling.above(0)) {
    return;
  }
  if (dangling.is(kAdvisedCount) && !check.isAdvisedAgainst(kDanglingExperts)) {
    return;
  }

  check.report(
      "shared-expert-advice", {dangling},
      formatted("has dangling shared experts; the manual advises {} of them, on 144 A3 cards only",
                kAdvisedCount));
}

}  // namespace

void checkExperts(const OptionCheck& check, const Reader& reader) {
  if (check.role.moeEp.above(1) && check.layoutHolds) {
    epLevel(check);
    epLevelAdvice(check);
  }

  topkScaling(check);
  routingCutoff(check);

  const Count eplbLevel(check.options.at(kEplbLevel));
  eplbAdvice(check, eplbLevel);
  expertMap(check, eplbLevel, reader);

  const Node& mixing = check.options.at("/mix_shared_routing");
  const Count dangling(check.options.at(kDanglingExperts));
  sharedExperts(check, mixing, dangling);
  if (!sharedExpertsOfQuantization(check, mixing)) {
    sharedExpertAdviceOnMixing(check, mixing);
  }
  sharedExpertAdviceOnDangling(check, dangling);
}

}  // namespace moeconf::mindie
