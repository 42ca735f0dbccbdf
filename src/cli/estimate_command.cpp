#include <cmath>

#include "cli/console.hpp"
#include "cli/session.hpp"
#include "cli/table.hpp"

namespace moeconf::cli {
namespace {

constexpr Flag kEstimateFormat = formatFlag("text|json");
constexpr std::array kEstimateFlags{kEstimateFormat, kVariableFlag};

// How far a figure can be trusted. The last column of each table says it.
constexpr const char* kComputed = "computed";
constexpr const char* kEstimated = "estimated";
constexpr const char* kRough = "rough";

std::string gibibytes(double bytes) {
  return formatted("{:.1f} GiB", bytes / kGibibyte);
}

/// The device's memory between brackets: `[####++====..]`. What does not fit goes on after the
/// closing bracket.
std::string memoryBar(const MemoryEstimate& memory) {
  constexpr double kDeviceCells = 60;
  constexpr double kLargestShare = 1.25;

  const auto cellsFor = [&](double bytes) {
    const double share = std::clamp(bytes / memory.visible, 0.0, kLargestShare);
    return static_cast<std::size_t>(std::lround(share * kDeviceCells));
  };
  const double endOfOverhead = memory.weights + memory.overhead;
  const double endOfCache = endOfOverhead + std::max(memory.kvBudget, 0.0);

  std::string bar(cellsFor(memory.weights), '#');
  bar.resize(cellsFor(endOfOverhead), '+');
  bar.resize(std::max(bar.size(), cellsFor(endOfCache)), '=');
  bar.resize(std::max(bar.size(), cellsFor(memory.visible)), '.');
  bar.insert(cellsFor(memory.visible), "]");
  return "[" + bar;
}

std::string memoryText(const Deployment& deployment, const Role& role,
                       const MemoryEstimate& memory) {
  if (memory.verdict == Verdict::Unknown) {
    return formatted("{}: unknown, since the estimate lacks {}\n", role.name(),
                     memory.unknownBecause);
  }

  Rows rows{{"# weights", gibibytes(memory.weights), kComputed},
            {"+ overhead", gibibytes(memory.overhead), kEstimated},
            {"= KV budget", gibibytes(memory.kvBudget), kEstimated},
            {". outside the memory fraction", gibibytes(memory.visible - memory.limit), kComputed},
            {"KV bytes a token", withCommas(memory.kvBytesPerToken), kComputed}};
  if (memory.kvBytesPerRequest > 0) {
    rows.push_back({"bytes a request for states and windows", withCommas(memory.kvBytesPerRequest),
                    kComputed});
  }
  rows.push_back({"KV tokens, and longest request", withCommas(memory.kvTokens), kEstimated});
  rows.push_back({formatted("requests of {} tokens an instance", withCommas(memory.requestTokens)),
                  withCommas(memory.concurrentRequests), kEstimated});

  std::string text = formatted("{}, each device: {}\n", role.name(), nameOf(memory.verdict));
  text += formatted("  {} {}\n", memoryBar(memory), gibibytes(memory.visible));
  text += table(rows, "  ");
  for (const std::string& part : uncountedParts(deployment, role)) {
    text += formatted("  not counted: {}\n", part);
  }
  return text;
}

Strings lengthsRow(const char* label, const LengthSummary& lengths) {
  return {label,
          withCommas(lengths.mean),
          withCommas(lengths.p50),
          withCommas(lengths.p90),
          withCommas(lengths.p99),
          withCommas(lengths.longest)};
}

std::string traceText(const Demand& demand) {
  const TraceSummary& trace = *demand.trace;
  const Rows rows{{"tokens", "mean", "p50", "p90", "p99", "max"},
                  lengthsRow("input", trace.input),
                  lengthsRow("output", trace.output),
                  lengthsRow("total", trace.total)};

  std::string text = formatted("\ntrace of {} requests (computed)\n", withCommas(trace.requests));
  text += table(rows, "  ");

  for (const auto& [bucket, length] : demand.buckets) {
    const auto tooLong = static_cast<double>(trace.above.at(length));
    const double percent = 100 * tooLong / static_cast<double>(trace.requests);
    text += formatted("  {} ({}) turns away {:.2f}%\n", bucket, length, percent);
  }
  return text;
}

std::string speedText(const Load& load, const Estimate& estimate) {
  if (!estimate.speed) {
    return formatted("\nno speed estimate: {}\n", estimate.noSpeedBecause);
  }

  const SpeedEstimate& speed = *estimate.speed;
  Rows rows{{"time to first token", withCommas(speed.ttftMs) + " ms", kRough},
            {"time per output token", formatted("{:.0f} ms", speed.tpotMs), kRough},
            {"output tokens a second", withCommas(speed.outputTokensPerSecond), kRough},
            {"requests served at once", withCommas(speed.concurrency), kEstimated},
            {"limited by", std::string(nameOf(speed.limitedBy)), kRough}};
  if (speed.prefillPerDecode) {
    const std::string ratio = formatted("{:.1f}:1", *speed.prefillPerDecode);
    rows.push_back({"best prefill:decode instances", ratio, kRough});
  }
  if (!estimate.missed.empty()) {
    rows.push_back({"targets missed", join(estimate.missed, ", "), kRough});
  }

  return formatted("\nspeed at {} tokens in and {} out\n{}", load.inputTokens, load.outputTokens,
                   table(rows, "  "));
}

std::string costText(const Estimate& estimate, const Volume& volume) {
  constexpr double kHoursPerDay = 24;
  const Cost& cost = estimate.cost;

  Rows rows;
  if (cost.perHour) {
    rows.push_back({"an hour", formatted("{:.2f}", *cost.perHour), kComputed});
  }
  if (cost.perMillionOutputTokens) {
    const std::string price = formatted("{:.2f}", *cost.perMillionOutputTokens);
    rows.push_back({"a million output tokens", price, kRough});
  }
  if (cost.hours) {
    const double days = *cost.hours / kHoursPerDay;
    rows.push_back({formatted("time for {} tokens", withCommas(*volume.tokens)),
                    formatted("{:.1f} hours, {:.1f} days", *cost.hours, days), kRough});
  }
  if (cost.total) {
    rows.push_back({"cost of those tokens", withCommas(*cost.total), kRough});
  }

  if (rows.empty()) {
    return "";
  }
  return formatted("\ncost of {} devices, {:.0f}% busy\n{}", estimate.devices,
                   100 * volume.utilization, table(rows, "  "));
}

std::string estimateText(const Deployment& deployment, const Demand& demand, const Volume& volume,
                         const Estimate& estimate) {
  Strings roles;
  for (std::size_t index = 0; index < estimate.memory.size(); ++index) {
    roles.push_back(memoryText(deployment, deployment.roles[index], estimate.memory[index]));
  }

  std::string text = join(roles, "\n");
  if (demand.trace) {
    text += traceText(demand);
  }
  if (demand.load) {
    text += speedText(*demand.load, estimate);
  }
  return text + costText(estimate, volume);
}

/// Leaves out the warning on tight memory, because the estimate itself shows that.
Exit reportBesideEstimate(const Findings& findings) {
  std::vector<Diagnostic> diagnostics = findings.diagnostics();
  std::erase_if(diagnostics, [](const Diagnostic& each) { return each.rule == "memory-tight"; });
  return reportFindings(diagnostics);
}

Exit runEstimate(Session& session) {
  const Arguments& arguments = session.arguments;
  Findings& findings = session.findings;
  const Volume volume = volumeOf(arguments);

  const auto subject = loadSubject(requestOf(arguments), session.workspace(), findings);
  if (!subject) {
    return reportBesideEstimate(findings);
  }

  const Deployment& deployment = subject->deployment;
  const Demand demand = demandOf(deployment, session.workspace(), findings);
  if (volume.tokens && !demand.load && !findings.failed()) {
    throw Failure("--tokens needs a workload: --input-tokens and --output-tokens, or --trace");
  }

  const Exit status = reportBesideEstimate(findings);
  if (findings.fatalCount() > 0) {
    return status;
  }

  const Estimate result = estimate(deployment, demand, volume);
  if (arguments.format(kEstimateFormat) == Format::Json) {
    printTree(estimateTree(deployment, demand, result), Format::Json);
    return status;
  }

  printData(estimateText(deployment, demand, volume, result));
  if (!demand.load) {
    printNote("--input-tokens and --output-tokens, or --trace, add speed");
  }
  return status;
}

}  // namespace

constexpr Command kEstimateCommand{
    .name = "estimate",
    .summary = "Estimate memory, speed and cost",
    .operands = {.usage = "[SPEC|FILE...]", .most = Operands::kUnlimited},
    .example = "moeconf estimate prod.yaml --input-tokens 3500 --output-tokens 1500 --price 2",
    .ownFlags = kEstimateFlags,
    .takesWorkloadFlags = true,
    .takesSpecFlags = true,
    .run = runEstimate,
};

}  // namespace moeconf::cli
