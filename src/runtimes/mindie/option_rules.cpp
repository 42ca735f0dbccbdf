// The rules on a model's options, apart from those on its experts.
#include "runtimes/mindie/option_rules.hpp"

#include "rules/advice.hpp"
#include "rules/rules.hpp"
#include "runtimes/mindie/defaults.hpp"
#include "runtimes/mindie/rules.hpp"

namespace moeconf::mindie {
namespace {

std::string parallelOptionSetTo(const OptionCheck& check, std::string_view key, Int value) {
  return optionSetTo(check.deployment, formatted("parallel_options.{}", key), value);
}

// Tensors that have a tp of their own. These rules run only if the layout holds.

/// Reports that the option `key` needs something that `cause` rules out.
void localTp(const OptionCheck& check, std::string_view key, const Suspect& cause,
             std::string_view need) {
  const Count degree(check.options.parallel(key));
  check
      .report("local-tp", {degree, cause},
              formatted("has {} {}, which needs {}", key, *degree, need))
      .help(formatted("set {}, or meet that need", parallelOptionSetTo(check, key, 1)));
}

void localTpOfOutput(const OptionCheck& check, Int devicesPerNode) {
  const Role& role = check.role;
  const Count degree(check.options.parallel(kOutputTp));
  if (!degree.above(1)) {
    return;
  }

  if (degree.above(devicesPerNode)) {
    localTp(check, kOutputTp, degree,
            formatted("no more than a node's {} devices", devicesPerNode));
  }
  if (!role.tp.is(1) || !role.dp.above(1)) {
    localTp(check, kOutputTp, role.tp, "tp 1 and dp above 1");
  }
  if (check.epLevel.is(1)) {
    localTp(check, kOutputTp, check.epLevel, "ep_level 2");
  }
}

void localTpOfHead(const OptionCheck& check) {
  const Role& role = check.role;
  if (!Count(check.options.parallel(kHeadTp)).above(1)) {
    return;
  }

  if (!role.tp.is(1)) {
    localTp(check, kHeadTp, role.tp, "tp 1");
  }

  const Node& partition = role.env[kPartitionVariable];
  const bool partitionIsKnown = role.env.present() && !partition.isUnknown();
  if (partitionIsKnown && !isSet(partition)) {
    localTp(check, kHeadTp, partition, "DP_PARTITION_UP_ENABLE=1");
  }

  const Node& mtpVariable = role.env["DEEPSEEK_MTP"];
  if (countIn(mtpVariable).above(0)) {
    localTp(check, kHeadTp, mtpVariable, "DEEPSEEK_MTP unset");
  }

  const Node& microBatch = check.options.at(kMicroBatch);
  if (isOn(microBatch)) {
    localTp(check, kHeadTp, microBatch, "micro_batch off");
  }
}

void localTpOfDenseLayers(const OptionCheck& check, Int devices, Int devicesPerNode) {
  const Count degree(check.options.parallel(kDenseTp));
  if (!degree.above(1)) {
    return;
  }

  const Int tp = *check.role.tp;
  const bool dividesDevices = devices % *degree == 0;
  const bool fitsNodes = *degree <= devicesPerNode || *degree == devices;
  if (dividesDevices && fitsNodes && *degree > tp) {
    return;
  }

  localTp(
      check, kDenseTp, degree,
      formatted("a divisor of {} above tp {}, within a node or the whole instance", devices, tp));
}

void checkLocalTp(const OptionCheck& check) {
  const Int devices = *instanceDevices(check.deployment, check.role);
  const Int devicesPerNode = check.role.devicesPerNode.valueOr(devices);

  localTpOfOutput(check, devicesPerNode);
  localTpOfHead(check);
  localTpOfDenseLayers(check, devices, devicesPerNode);
}

// HCCL's buffers.

void epBuffer(const OptionCheck& check) {
  const Count buffer(check.options.parallel(kEpBuffer));
  const Count variable = countIn(check.role.env[kBufferVariable]);
  if (!buffer || !variable.above(*buffer)) {
    return;
  }

  check
      .report(
          "ep-buffer", {buffer, variable},
          formatted("has hccl_moe_ep_buffer {}, below its HCCL_BUFFSIZE of {}", *buffer, *variable))
      .help(formatted("set {}, or {}={}", parallelOptionSetTo(check, kEpBuffer, *variable),
                      kBufferVariable, *buffer));
}

/// The engine enlarges a buffer that cannot hold `copies` copies of one device's share of a batch.
void valueRaisedOfBuffer(const OptionCheck& check, std::string_view key, Int copies) {
  // Both are from the engine's formula.
  constexpr double kBytesPerValue = 4;
  constexpr double kSpareMiB = 1;

  const Count size(check.options.parallel(key));
  if (!size) {
    return;
  }

  const Role& role = check.role;
  const Int tokens = divideRoundingUp(*role.maxBatchSize, *instanceDevices(check.deployment, role));
  const double values = static_cast<double>(tokens) *
                        static_cast<double>(check.deployment.model.shape->hidden) *
                        static_cast<double>(copies);
  const double neededMiB = values * kBytesPerValue / static_cast<double>(kMebibyte) + kSpareMiB;
  if (neededMiB <= static_cast<double>(*size)) {
    return;
  }

  check.report(
      "value-raised", {size, role.maxBatchSize},
      formatted("will have its {} raised from {} to about {:.0f} MiB", key, *size, neededMiB));
}

void checkBuffers(const OptionCheck& check) {
  epBuffer(check);

  const Role& role = check.role;
  const std::optional<ModelShape>& shape = check.deployment.model.shape;
  const bool needsAreKnown = shape && check.layoutHolds && role.maxBatchSize;
  if (needsAreKnown && check.epLevel.is(2)) {
    valueRaisedOfBuffer(check, kEpBuffer, shape->experts + role.tuning.redundantExperts);
    valueRaisedOfBuffer(check, kTpBuffer, *role.moeTp);
  }
}

// Options that do not go with other settings.

/// Returns whether it reported the option.
bool optionConflictOfMicroBatch(const OptionCheck& check, const Node& microBatch) {
  const Node& mc2 = check.options.at("/ccl/enable_mc2");
  if (mc2.present() && !isOn(mc2)) {
    return false;
  }

  check
      .report("option-conflict", {microBatch, mc2},
              "has micro_batch with enable_mc2, which is on by default")
      .help("set " + optionSetTo(check.deployment, "ccl.enable_mc2", false));
  return true;
}

void optionAdviceOnMicroBatch(const OptionCheck& check, const Node& microBatch) {
  const Role& role = check.role;
  const bool isExcluded =
      splitsContext(role) || hasPlugin(role, "prefix_cache") || isSet(role.env[kAsyncVariable]);
  if (isExcluded) {
    check.report("option-advice", {microBatch},
                 "has micro_batch, which the manual excludes with cp, sp, async scheduling and the "
                 "prefix cache");
  }
}

void checkMicroBatch(const OptionCheck& check) {
  const Node& microBatch = check.options.at(kMicroBatch);
  if (isOn(microBatch) && !optionConflictOfMicroBatch(check, microBatch)) {
    optionAdviceOnMicroBatch(check, microBatch);
  }
}

/// For a model that does not run on DeepSeek's code. Returns whether it reported the section.
bool optionAdviceOnSection(const OptionCheck& check) {
  const Node& section = check.options.section();
  if (section.key() != kDeepSeekKey) {
    return false;
  }

  check.report("option-advice", {section.origin.key()},
               "has options under models.deepseekv2, which this model does not read");
  return true;
}

/// For a model that does not run on DeepSeek's code.
void optionConflictOfNz(const OptionCheck& check, const Node& nzLayout) {
  if (isOn(nzLayout)) {
    check.report("option-conflict", {nzLayout}, "sets enable_nz, which only DeepSeek supports");
  }
}

void optionConflictOfPrefixCache(const OptionCheck& check, const Node& nzLayout) {
  if (isOn(nzLayout) || nzLayout.isUnknown() || !hasPlugin(check.role, "prefix_cache")) {
    return;
  }
  // Only its section suggests that an unknown model is DeepSeek.
  const bool modelIsKnown = check.deployment.model.shape.has_value();
  if (!modelIsKnown && !check.options.section().present()) {
    return;
  }

  check
      .report(
          "option-conflict", {check.role.options[kPluginParams], nzLayout},
          "has the prefix cache without kv_cache_options.enable_nz, which DeepSeek needs for it")
      .warningIf(!modelIsKnown)
      .help("set " + optionSetTo(check.deployment, "kv_cache_options.enable_nz", true));
}

void checkCacheLayout(const OptionCheck& check) {
  const Model& model = check.deployment.model;
  const Node& nzLayout = check.options.at("/kv_cache_options/enable_nz");

  if (!model.isUnlikeDeepSeek()) {
    optionConflictOfPrefixCache(check, nzLayout);
  } else if (!optionAdviceOnSection(check)) {
    optionConflictOfNz(check, nzLayout);
  }
}

void optionAdviceOnPrefetch(const OptionCheck& check) {
  const Node& prefetch = check.options.at(kOutputPrefetch);
  const Node& outputTp = check.options.parallel(kOutputTp);
  if (!isOn(prefetch) || outputTp.isUnknown()) {
    return;
  }
  if (outputTp.integer() == 2 && !check.isAdvisedAgainst(kOutputPrefetch)) {
    return;
  }

  check.report(
      "option-advice", {Count(outputTp), prefetch},
      "has enable_oproj_prefetch, which the manual advises on A3 with o_proj_local_tp 2 only");
}

bool h3pOptionApplies(const OptionCheck& check, std::string_view key) {
  const Role& role = check.role;
  if (key == "enable_qkvdown_dp") {
    return role.tp.above(1);
  }
  return check.epLevel.is(1) && (role.dp.above(1) || role.cp.above(1));
}

void optionAdviceOnH3p(const OptionCheck& check) {
  if (!check.layoutHolds) {
    return;
  }

  for (const Node& option : check.options.at("/h3p")) {
    if (isOn(option) && !h3pOptionApplies(check, option.key())) {
      check.report(
          "option-advice", {option},
          formatted("sets h3p.{}, which this layout makes the engine ignore", option.key()));
    }
  }
}

Count effectiveEpLevel(const Model& model, const Role& role) {
  const Int engineDefault = model.is(ModelCode::QwenMoe) ? 2 : 1;

  Count level = role.epLevel;
  level.fill(engineDefault);
  return level;
}

}  // namespace

Finding& OptionCheck::report(RuleId rule, Suspects suspects, std::string_view message) const {
  return findings.add(rule, std::move(suspects), formatted("{} {}", role.name(), message));
}

bool OptionCheck::isAdvisedAgainst(std::string_view option) const {
  if (deployment.hardware == nullptr) {
    return false;
  }
  return runtimeDefaults(deployment).value("advice", option).boolean() == false;
}

void checkOptions(const Deployment& deployment, const Role& role, const Reader& reader,
                  Findings& findings) {
  if (usesTorch(role)) {
    return;
  }

  const OptionCheck check{.deployment = deployment,
                          .role = role,
                          .options = ModelOptions(deployment.model, role),
                          .epLevel = effectiveEpLevel(deployment.model, role),
                          .layoutHolds = layoutHolds(deployment, role),
                          .findings = findings};
  checkExperts(check, reader);
  if (check.layoutHolds) {
    checkLocalTp(check);
  }
  checkBuffers(check);

  checkMicroBatch(check);
  checkCacheLayout(check);
  optionAdviceOnPrefetch(check);
  optionAdviceOnH3p(check);
}

}  // namespace moeconf::mindie
