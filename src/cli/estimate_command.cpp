#include <cmath>

#include "cli/console.hpp"
#include "cli/session.hpp"

namespace moeconf::cli {
namespace {

std::string gibibytes(double bytes) {
  return formatted("{:.1f} GiB", bytes / kGibibyte);
}

/// The whole device from left to right; what does not fit runs on past the bracket.
std::string memoryBar(const MemoryEstimate& memory) {
  constexpr double kCells = 60;
  const auto cells = [&](double bytes) {
    return static_cast<std::size_t>(
        std::lround(std::clamp(bytes / memory.visible, 0.0, 1.25) * kCells));
  };
  std::string bar(cells(memory.weights), '#');
  bar.resize(cells(memory.weights + memory.overhead), '+');
  bar.resize(std::max(bar.size(),
                      cells(memory.weights + memory.overhead + std::max(memory.kvBudget, 0.0))),
             '=');
  bar.resize(std::max(bar.size(), cells(memory.visible)), '.');
  return "[" + bar.insert(cells(memory.visible), "]");
}

std::string memoryText(const Role& role, const MemoryEstimate& memory) {
  if (memory.verdict == Verdict::Unknown) {
    return formatted("{}: unknown, since the estimate lacks {}\n", role.name(),
                     memory.unknownBecause);
  }
  const auto tokens = [](Int count) { return grouped(static_cast<double>(count)); };
  return formatted("{}, each device: {}\n  {} {}\n", role.name(), nameOf(memory.verdict),
                   memoryBar(memory), gibibytes(memory.visible)) +
         table({{"# weights", gibibytes(memory.weights), "computed"},
                {"+ overhead", gibibytes(memory.overhead), "estimated"},
                {"= KV budget", gibibytes(memory.kvBudget), "estimated"},
                {". outside the memory fraction", gibibytes(memory.visible - memory.limit),
                 "computed"},
                {"KV bytes a token", grouped(memory.kvBytesPerToken), "computed"},
                {"KV tokens, and longest request", tokens(memory.kvTokens), "estimated"},
                {formatted("requests of {} tokens an instance", tokens(memory.requestTokens)),
                 tokens(memory.concurrentRequests), "estimated"}},
               "  ");
}

std::string traceText(const Demand& demand) {
  const TraceSummary& trace = *demand.trace;
  std::vector<Strings> rows{{"tokens", "mean", "p50", "p90", "p99", "max"}};
  for (const auto& [name, lengths] :
       {std::pair("input", trace.input), std::pair("output", trace.output),
        std::pair("total", trace.total)}) {
    rows.push_back({name, grouped(lengths.mean)});
    for (const Int length : {lengths.p50, lengths.p90, lengths.p99, lengths.longest}) {
      rows.back().push_back(grouped(static_cast<double>(length)));
    }
  }
  std::string text = formatted("\ntrace of {} requests (computed)\n",
                               grouped(static_cast<double>(trace.requests))) +
                     table(rows, "  ");
  for (const auto& [name, length] : demand.buckets) {
    text += formatted(
        "  {} ({}) turns away {:.2f}%\n", name, length,
        100 * static_cast<double>(trace.above.at(length)) / static_cast<double>(trace.requests));
  }
  return text;
}

std::string speedText(const Load& load, const Estimate& estimate) {
  if (!estimate.speed) {
    return formatted("\nno speed estimate: {}\n", estimate.noSpeedBecause);
  }
  const SpeedEstimate& speed = *estimate.speed;
  std::vector<Strings> rows{
      {"time to first token", grouped(speed.ttftMs) + " ms", "rough"},
      {"time per output token", formatted("{:.0f} ms", speed.tpotMs), "rough"},
      {"output tokens a second", grouped(speed.outputTokensPerSecond), "rough"},
      {"requests decoding at once", grouped(static_cast<double>(speed.concurrency)), "estimated"},
      {"limited by", std::string(nameOf(speed.limitedBy)), "rough"}};
  if (speed.prefillPerDecode) {
    rows.push_back(
        {"best prefill:decode instances", formatted("{:.1f}:1", *speed.prefillPerDecode), "rough"});
  }
  if (!estimate.missed.empty()) {
    rows.push_back({"targets missed", join(estimate.missed, ", "), "rough"});
  }
  return formatted("\nspeed at {} tokens in and {} out\n", load.inputTokens, load.outputTokens) +
         table(rows, "  ");
}

std::string costText(const Estimate& estimate, const Volume& volume) {
  const Cost& cost = estimate.cost;
  std::vector<Strings> rows;
  if (cost.perHour) {
    rows.push_back({"an hour", formatted("{:.2f}", *cost.perHour), "computed"});
  }
  if (cost.perMillionOutputTokens) {
    rows.push_back(
        {"a million output tokens", formatted("{:.2f}", *cost.perMillionOutputTokens), "rough"});
  }
  if (cost.hours) {
    rows.push_back({formatted("time for {} tokens", grouped(*volume.tokens)),
                    formatted("{:.1f} hours, {:.1f} days", *cost.hours, *cost.hours / 24),
                    "rough"});
  }
  if (cost.total) {
    rows.push_back({"cost of those tokens", grouped(*cost.total), "rough"});
  }
  return rows.empty() ? ""
                      : formatted("\ncost of {} devices, {:.0f}% busy\n", estimate.devices,
                                  100 * volume.utilization) +
                            table(rows, "  ");
}

}  // namespace

Exit runEstimate(Session& session) {
  const Volume volume = session.volume();
  Findings& findings = session.findings;
  const auto subject = loadSubject(session.request(), session.workspace(), findings);
  const Demand demand =
      subject ? demandOf(subject->deployment, session.workspace(), findings) : Demand();
  if (subject && volume.tokens && !demand.load && !findings.failed()) {
    throw Failure("--tokens needs a workload: --input-tokens and --output-tokens, or --trace");
  }
  std::vector<Diagnostic> diagnostics = findings.diagnostics();
  // The figures below say as much.
  std::erase_if(diagnostics, [](const Diagnostic& each) { return each.rule == "memory-tight"; });
  const Exit status = Session::report(diagnostics);
  if (!subject || findings.fatalCount() > 0) {
    return status;
  }

  const Deployment& deployment = subject->deployment;
  const Estimate result = estimate(deployment, demand, volume);
  if (session.arguments.value("--format") == "json") {
    printTree(estimateTree(deployment, demand, result), "json");
    return status;
  }
  Strings roles;
  for (std::size_t i = 0; i < result.memory.size(); ++i) {
    roles.push_back(memoryText(deployment.roles[i], result.memory[i]));
  }
  printData(join(roles, "\n") + (demand.trace ? traceText(demand) : "") +
            (demand.load ? speedText(*demand.load, result) : "") + costText(result, volume));
  if (!demand.load) {
    printMessage("note: --input-tokens and --output-tokens, or --trace, add speed\n");
  }
  return status;
}

}  // namespace moeconf::cli
