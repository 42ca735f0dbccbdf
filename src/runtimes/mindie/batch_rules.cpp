// The rules on batch sizes. From config_manager_impl.cpp (CheckAllParam) and schedule_config.cpp.
#include "runtimes/mindie/rules.hpp"
#include "runtimes/mindie/server_config.hpp"

namespace moeconf::mindie {
namespace {

constexpr std::string_view kPreemptCount = "maxPreemptCount";

void batchLimits(const Role& role, const Node& schedule, Findings& findings) {
  const Count& batchSize = role.maxBatchSize;
  if (!batchSize) {
    return;
  }

  for (const std::string_view key : Words{"maxPrefillBatchSize", kPreemptCount, "maxN"}) {
    const Count value(schedule[key]);
    if (!value.above(*batchSize)) {
      continue;
    }

    findings
        .add("batch-limits", {value, batchSize},
             formatted("{} {} {} is above maxBatchSize {}", role.name(), key, *value, *batchSize))
        .help(formatted("set {} to {} or less", key, *batchSize));
  }
}

void lengthCappedBatchSize(const Role& role, Findings& findings) {
  if (!role.maxPrefillTokens || !role.maxSeqLen) {
    return;
  }
  // The engine may raise maxPrefillTokens as far as maxSeqLen.
  const Int mostTokens = std::max(*role.maxPrefillTokens, *role.maxSeqLen);
  if (!role.maxBatchSize.above(mostTokens)) {
    return;
  }

  findings
      .add("length-capped", {role.maxBatchSize},
           formatted("{} maxBatchSize {} is above maxPrefillTokens {}, which silently caps it",
                     role.name(), *role.maxBatchSize, *role.maxPrefillTokens))
      .help(formatted("set maxBatchSize: {} or less, since each request takes a token of the batch",
                      *role.maxPrefillTokens));
}

void batchLimitsOfPreemption(const Role& role, const Node& schedule, Findings& findings) {
  const Count preempted(schedule[kPreemptCount]);
  const Node& hostMemory = role.options["cpuMemSize"];
  if (preempted.above(0) && hostMemory.integer() == 0) {
    findings.add("batch-limits", {preempted, hostMemory},
                 "maxPreemptCount above 0 needs cpuMemSize above 0");
  }
}

void batchLimitsOfPartialPrefills(const Node& schedule, Findings& findings) {
  Real all(schedule["maxNumPartialPrefills"]);
  Real longOnes(schedule["maxLongPartialPrefills"]);
  const bool isDefault = !longOnes.given();
  constexpr double kStockLongPrefills = 8;
  longOnes.fill(kStockLongPrefills);
  if (!all || !longOnes.above(*all)) {
    return;
  }

  findings
      .add("batch-limits", {longOnes, all},
           formatted("maxLongPartialPrefills is {}{}, which is above maxNumPartialPrefills {}",
                     *longOnes, isDefault ? " by default" : "", *all))
      .help(formatted("set maxLongPartialPrefills to {} or less", *all));
}

void batchLimitsOfBlockSize(const Node& schedule, Findings& findings) {
  constexpr Int kBlockMultiple = 16;

  const Count block(schedule["cacheBlockSize"]);
  if (!block || *block % kBlockMultiple == 0) {
    return;
  }

  findings
      .add("batch-limits", {block},
           formatted("cacheBlockSize {} is not a multiple of {}, as the manual wants", *block,
                     kBlockMultiple))
      .warningIf(true)
      .help("set cacheBlockSize: 128");
}

}  // namespace

void checkBatches(const Role& role, const Node& config, Findings& findings) {
  const Node& schedule = config.at(kScheduleConfig);
  batchLimits(role, schedule, findings);
  lengthCappedBatchSize(role, findings);
  batchLimitsOfPreemption(role, schedule, findings);
  batchLimitsOfPartialPrefills(schedule, findings);
  batchLimitsOfBlockSize(schedule, findings);
}

}  // namespace moeconf::mindie
