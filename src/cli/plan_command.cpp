#include "cli/console.hpp"
#include "cli/plan_plot.hpp"
#include "cli/session.hpp"
#include "cli/svg_file.hpp"
#include "cli/table.hpp"
#include "pipeline/plan.hpp"
#include "pipeline/spec_secrets.hpp"

namespace moeconf::cli {
namespace {

constexpr std::size_t kDefaultShortlist = 5;
constexpr Int kLongestShortlist = 100;
constexpr std::string_view kVendorRow = "vendor";

constexpr Flag kPlanFormat = formatFlag("text|json");
constexpr Flag kTopFlag{
    .name = "--top", .value = "N", .help = "Number of layouts to list (default 5)"};
constexpr Flag kPickFlag{.name = "--pick",
                         .value = "N",
                         .help = "Print layout N of the list as a spec; N may be the word vendor"};
constexpr Flag kSvgFlag{.name = "--svg",
                        .value = "FILE",
                        .help = "Write a plot of throughput per device against latency"};
constexpr std::array kPlanFlags{kPlanFormat, kTopFlag, kPickFlag, kSvgFlag};

/// The value of `--top` or `--pick`.
std::optional<std::size_t> shortlistNumber(const Arguments& arguments, const Flag& flag) {
  const auto text = arguments.value(flag);
  if (!text) {
    return std::nullopt;
  }

  const auto number = parseInteger(*text);
  if (!number || *number < 1 || *number > kLongestShortlist) {
    throw Failure(formatted("{} takes a number from 1 to {}{}", flag.name, kLongestShortlist,
                            flag.name == kPickFlag.name ? ", or vendor" : ""));
  }
  return static_cast<std::size_t>(*number);
}

Strings planHeadings(const Cost& cost) {
  Strings headings{"#",          "LAYOUT",  "BATCH",   "TOKENS/S",
                   "PER DEVICE", "TTFT MS", "TPOT MS", "MEMORY"};
  if (cost.perMillionOutputTokens) {
    headings.emplace_back("COST/M");
  }
  if (cost.hours) {
    headings.emplace_back("HOURS");
  }

  // The remarks have no heading.
  headings.emplace_back("");
  return headings;
}

std::string remarksOn(const Candidate& candidate) {
  Strings remarks;
  if (candidate.tied) {
    remarks.emplace_back("tied");
  }
  if (!candidate.estimate.missed.empty()) {
    remarks.push_back("misses " + join(candidate.estimate.missed, ", "));
  }
  return join(remarks, "; ");
}

Strings candidateRow(std::string label, const Candidate& candidate) {
  const Estimate& estimate = candidate.estimate;
  const SpeedEstimate& speed = *estimate.speed;
  const double perDevice = speed.outputTokensPerSecond / static_cast<double>(estimate.devices);
  const Verdict worstMemory =
      std::ranges::max_element(estimate.memory, {}, &MemoryEstimate::verdict)->verdict;

  Strings cells{std::move(label),
                layoutText(candidate.deployment),
                candidate.deployment.roles.back().maxBatchSize.node().text(),
                withCommas(speed.outputTokensPerSecond),
                formatted("{:.0f}", perDevice),
                withCommas(speed.ttftMs),
                formatted("{:.0f}", speed.tpotMs),
                std::string(nameOf(worstMemory))};
  if (estimate.cost.perMillionOutputTokens) {
    cells.push_back(formatted("{:.2f}", *estimate.cost.perMillionOutputTokens));
  }
  if (estimate.cost.hours) {
    cells.push_back(formatted("{:.1f}", *estimate.cost.hours));
  }
  cells.push_back(remarksOn(candidate));
  return cells;
}

std::string planTitle(const Plan& plan) {
  std::string nodes = counted(plan.nodes, "node");
  if (plan.fewestNodes) {
    nodes += ", the fewest that meet the targets";
  }

  const Load& load = *plan.demand.load;
  return formatted("{}, for {} tokens in and {} out", nodes, load.inputTokens, load.outputTokens);
}

std::string planTable(const Plan& plan) {
  Rows rows{planHeadings(plan.candidates.front().estimate.cost)};
  for (std::size_t index = 0; index < plan.candidates.size(); ++index) {
    rows.push_back(candidateRow(std::to_string(index + 1), plan.candidates[index]));
  }
  if (plan.vendor) {
    rows.push_back(candidateRow(std::string(kVendorRow), *plan.vendor));
  }
  return table(rows);
}

std::string planText(const Plan& plan) {
  const std::string legend = formatted(
      "4×2P is 4 prefill instances of 2 nodes; D is decode, M mixed. "
      "BATCH is the most requests of one dp group.\n"
      "Memory is estimated; speed and cost are rough. "
      "Layouts within {:.0f}% of the first are tied: try each.\n"
      "--pick N{} prints one as a spec.\n",
      100 * kTieMargin, plan.vendor ? ", or --pick vendor," : "");
  return formatted("{}\n\n{}\n{}", planTitle(plan), planTable(plan), legend);
}

void noteRelativePaths(const Node& spec) {
  for (const char* pointer : {"/hosts", "/hccnConf", "/model/config", "/workload/trace"}) {
    const Node& path = spec.at(pointer);
    if (path.isString() && !path.text().starts_with('/')) {
      printNote(inQuotes(path.text()) + " is relative to the current folder; save the spec there");
    }
  }
}

void noteWhatRenderNeeds(const Node& spec, const Workspace& workspace) {
  Findings findings;
  compile(spec, Purpose::Deploy, workspace, findings);
  for (const Diagnostic& diagnostic : findings.diagnostics()) {
    if (diagnostic.severity == Severity::Error && !diagnostic.waived) {
      printNote("before rendering, " + diagnostic.message);
    }
  }
}

/// The candidates differ only in their layouts, so they have the same secrets.
void replaceSecrets(Plan& plan) {
  std::vector<ReferredSecret> secrets;
  if (plan.vendor) {
    referToSecrets(plan.vendor->spec);
  }
  for (Candidate& candidate : plan.candidates) {
    secrets = referToSecrets(candidate.spec);
  }

  for (const ReferredSecret& secret : secrets) {
    printNote(formatted(
        "{0} holds a secret, so the printed spec has {{fromEnv: {1}}} in its place; set {1} where "
        "the server starts, or put the value back",
        secret.path, secret.variable));
  }
}

void printPickedSpec(const Node& spec, Format format, const Workspace& workspace) {
  printTree(spec, format == Format::Json ? Format::Json : Format::Yaml);
  noteRelativePaths(spec);
  noteWhatRenderNeeds(spec, workspace);
}

/// Without a number, the vendor's row.
const Candidate& pickedCandidate(const Plan& plan, std::optional<std::size_t> number) {
  if (!number) {
    if (!plan.vendor) {
      throw Failure(
          "the vendor has no layout for this model on these nodes; moeconf models lists its "
          "recipes");
    }
    return *plan.vendor;
  }

  if (*number > plan.candidates.size()) {
    throw Failure(
        formatted("--pick {} is beyond the shortlist of {}", *number, plan.candidates.size()));
  }
  return plan.candidates[*number - 1];
}

Exit runPlan(Session& session) {
  const Arguments& arguments = session.arguments;
  const std::optional<std::string> pick = arguments.value(kPickFlag);
  const auto number = pick == kVendorRow ? std::nullopt : shortlistNumber(arguments, kPickFlag);
  const std::size_t length = shortlistNumber(arguments, kTopFlag).value_or(kDefaultShortlist);
  const Volume volume = volumeOf(arguments);

  const Node spec = session.loadSpec();
  if (!spec.present()) {
    return session.report();
  }
  auto result = plan(spec, length, volume, session.workspace(), session.findings);
  if (const Exit status = session.report(); status != Exit::Fine) {
    return status;
  }

  const Candidate* picked = pick ? &pickedCandidate(*result, number) : nullptr;
  if (const auto path = arguments.value(kSvgFlag)) {
    writeSvgFile(*path, planPlot(*result));
  }

  const Format format = arguments.format(kPlanFormat);
  if (pick || format == Format::Json) {
    replaceSecrets(*result);
  }
  if (picked != nullptr) {
    printPickedSpec(picked->spec, format, session.workspace());
  } else if (format == Format::Json) {
    printTree(planTree(*result), format);
  } else {
    printData(planText(*result));
  }
  return Exit::Fine;
}

}  // namespace

constexpr Command kPlanCommand{
    .name = "plan",
    .summary = "Search for layouts worth trying",
    .operands = {.usage = "[SPEC]", .most = 1},
    .example =
        "moeconf plan --hardware A3 --nodes 8 --model deepseek-r1 --quantization w8a8 "
        "--input-tokens 3500 --output-tokens 1500",
    .ownFlags = kPlanFlags,
    .takesWorkloadFlags = true,
    .takesSpecFlags = true,
    .run = runPlan,
};

}  // namespace moeconf::cli
