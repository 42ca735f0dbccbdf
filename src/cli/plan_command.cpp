#include "cli/console.hpp"
#include "cli/plan_plot.hpp"
#include "cli/session.hpp"
#include "pipeline/plan.hpp"

namespace moeconf::cli {
namespace {

std::size_t positiveCount(const Arguments& arguments, std::string_view flag,
                          std::string_view fallback) {
  constexpr Int kMost = 100;
  const auto count = parseInteger(arguments.value(flag, fallback));
  if (!(count >= 1 && count <= kMost)) {
    throw Failure(formatted("{} takes a number from 1 to {}", flag, kMost));
  }
  return static_cast<std::size_t>(*count);
}

Strings row(std::string label, const Candidate& candidate) {
  const Estimate& estimate = candidate.estimate;
  const SpeedEstimate& speed = *estimate.speed;
  Strings remarks;
  if (candidate.tied) {
    remarks.emplace_back("tied");
  }
  if (!estimate.missed.empty()) {
    remarks.push_back("misses " + join(estimate.missed, ", "));
  }
  Strings cells{
      std::move(label),
      layoutText(candidate.deployment),
      grouped(speed.outputTokensPerSecond),
      formatted("{:.0f}", speed.outputTokensPerSecond / static_cast<double>(estimate.devices)),
      grouped(speed.ttftMs),
      formatted("{:.0f}", speed.tpotMs),
      std::string(nameOf(std::ranges::max(estimate.memory, {}, &MemoryEstimate::verdict).verdict))};
  if (estimate.cost.perMillionOutputTokens) {
    cells.push_back(formatted("{:.2f}", *estimate.cost.perMillionOutputTokens));
  }
  if (estimate.cost.hours) {
    cells.push_back(formatted("{:.1f}", *estimate.cost.hours));
  }
  cells.push_back(join(remarks, "; "));
  return cells;
}

std::string planText(const Plan& plan) {
  const Cost& cost = plan.candidates.front().estimate.cost;
  std::vector<Strings> rows{
      {"#", "LAYOUT", "TOKENS/S", "PER DEVICE", "TTFT MS", "TPOT MS", "MEMORY"}};
  if (cost.perMillionOutputTokens) {
    rows[0].emplace_back("COST/M");
  }
  if (cost.hours) {
    rows[0].emplace_back("HOURS");
  }
  rows[0].emplace_back("");
  for (const Candidate& candidate : plan.candidates) {
    rows.push_back(row(std::to_string(rows.size()), candidate));
  }
  if (plan.vendor) {
    rows.push_back(row("vendor", *plan.vendor));
  }
  const Load& load = *plan.demand.load;
  return formatted("{}{}, for {} tokens in and {} out\n\n{}\n", counted(plan.nodes, "node"),
                   plan.fewestNodes ? ", the fewest that meet the targets" : "", load.inputTokens,
                   load.outputTokens, table(rows)) +
         "4×2P is 4 prefill instances of 2 nodes; D is decode, M mixed. Memory is estimated; speed "
         "and cost "
         "are rough.\n"
         "A mixed instance's TPOT leaves out its pauses for prefill. Layouts within 25% of the "
         "first are "
         "tied: try each.\n"
         "--pick N prints one as a spec.\n";
}

}  // namespace

Exit runPlan(Session& session) {
  const Arguments& arguments = session.arguments;
  const std::size_t pick = positiveCount(arguments, "--pick", "1");
  const std::size_t length = positiveCount(arguments, "--top", "5");
  const Volume volume = session.volume();
  const Node spec = session.loadSpec();
  const auto result = spec.present()
                          ? plan(spec, length, volume, session.workspace(), session.findings)
                          : std::nullopt;
  if (const Exit status = session.report(); status != Exit::Fine) {
    return status;
  }
  if (pick > result->candidates.size()) {
    throw Failure(
        formatted("--pick {} is beyond the shortlist of {}", pick, result->candidates.size()));
  }
  if (arguments.has("--svg")) {
    StagedFile(arguments.value("--svg"), planPlot(*result), modeOf(FileFormat::Json)).commit();
  }
  const bool json = arguments.value("--format") == "json";
  if (arguments.has("--pick")) {
    const Node& picked = result->candidates[pick - 1].spec;
    printTree(picked, json ? "json" : "yaml");
    for (const std::string_view pointer :
         {"/hosts", "/hccnConf", "/model/config", "/workload/trace"}) {
      const Node& path = picked.at(pointer);
      if (path.isString() && !path.text().starts_with('/')) {
        printMessage(formatted("note: {} is relative to the current folder; save the spec there\n",
                               inQuotes(path.text())));
      }
    }
    Findings lacking;
    compile(picked, Purpose::Deploy, session.workspace(), lacking);
    for (const Diagnostic& each : lacking.diagnostics()) {
      if (each.severity == Severity::Error && !each.waived) {
        printMessage(formatted("note: before rendering, {}\n", each.message));
      }
    }
  } else {
    json ? printTree(planTree(*result), "json") : printData(planText(*result));
  }
  return Exit::Fine;
}

}  // namespace moeconf::cli
