#include "pipeline/plan.hpp"

#include "pipeline/plan_basis.hpp"
#include "pipeline/plan_candidates.hpp"
#include "resolve/resolve.hpp"
#include "spec/fields.hpp"

namespace moeconf {
namespace {

/// The spec's `nodes`, or else the number of its hosts.
Count availableNodes(const Node& spec, const Reader& reader, Findings& findings) {
  Count nodes(spec["nodes"]);
  const std::vector<Host> hosts = hostsOf(spec, reader, findings);
  if (!hosts.empty()) {
    nodes.fill(std::ssize(hosts), spec["hosts"].origin);
  }
  return nodes;
}

void noteLastError(Finding& finding, const CandidateSearch& search) {
  const std::optional<Diagnostic>& error = search.lastError();
  if (!error) {
    return;
  }

  // The remedies for memory would speak of a shape that the search made up.
  finding.note(error->message);
  if (error->rule != "memory-fit") {
    finding.note(error->help);
  }
}

/// The next number of nodes that has a layout, if it is near enough to be useful advice.
std::optional<Int> nextNodeCountThatFits(CandidateSearch& search, Int nodes) {
  constexpr Int kMostExtraNodes = 64;

  search.findShapes(kMaxNodes);
  for (Int more = nodes + 1; more <= std::min(nodes + kMostExtraNodes, kMaxNodes); ++more) {
    if (search.hasCandidateOn(more)) {
      return more;
    }
  }
  return std::nullopt;
}

void reportNoLayoutFits(CandidateSearch& search, const Count& nodes, Findings& findings) {
  Finding& finding = findings.add("no-layout", {nodes},
                                  formatted("no layout fits on {}", counted(*nodes, "node")));
  noteLastError(finding, search);

  if (const std::optional<Int> enough = nextNodeCountThatFits(search, *nodes)) {
    finding.help(formatted(
        "{} nodes would do; so might a shorter maxSeqLen or a smaller quantization", *enough));
  } else {
    finding.help("try a shorter maxSeqLen, a smaller quantization or larger devices");
  }
}

std::optional<Plan> planOnGivenNodes(CandidateSearch& search, const Count& nodes,
                                     std::size_t shortlist, Findings& findings) {
  search.findShapes(*nodes);
  std::vector<Candidate> candidates = search.shortlist(*nodes, shortlist, Targets::MayBeMissed);
  if (candidates.empty()) {
    reportNoLayoutFits(search, nodes, findings);
    return std::nullopt;
  }
  return Plan{.nodes = *nodes, .candidates = std::move(candidates)};
}

/// No layout reaches the workload's throughput on fewer nodes. It may be above `kMaxNodes`.
Int lowerBoundOnNodes(const Workload& workload, double mostTokensPerNode) {
  constexpr double kTooManyNodes = kMaxNodes + 1;

  const double nodes = workload.outputTokensPerSecond.valueOr(0) / mostTokensPerNode;
  return static_cast<Int>(std::clamp(nodes, 1.0, kTooManyNodes));
}

/// A plan's specs are new ones, so they take the newest defaults unless the user names a version.
Node withVersion(Node spec) {
  Node versioned = Node::object({{"version", kSpecVersion}});
  versioned.origin = spec.origin;
  merge(versioned, std::move(spec), Nulls::Keep);
  return versioned;
}

Finding& reportTargetsNotMet(const Workload& workload, Int mostNodes, Findings& findings) {
  return findings
      .add("no-layout", {workload.tpotMs, workload.ttftMs, workload.outputTokensPerSecond},
           formatted("no layout of up to {} nodes meets the workload's targets", mostNodes))
      .help("relax a target, or give --nodes to see how near the best layouts come");
}

std::optional<Plan> planOnFewestNodes(CandidateSearch& search, std::size_t shortlist,
                                      Findings& findings) {
  // This bounds the time of a search for targets that no number of nodes meets.
  constexpr Int kMostNodesAboveBound = 512;

  const Workload& workload = search.workload();
  search.findShapes(kMaxNodes);

  const std::optional<double> mostTokensPerNode = search.mostTokensPerNode();
  if (!mostTokensPerNode) {
    noteLastError(reportTargetsNotMet(workload, kMaxNodes, findings), search);
    return std::nullopt;
  }

  const Int first = lowerBoundOnNodes(workload, *mostTokensPerNode);
  const Int last = std::min(first + kMostNodesAboveBound, kMaxNodes);
  for (Int nodes = first; nodes <= last; ++nodes) {
    std::vector<Candidate> candidates = search.shortlist(nodes, shortlist, Targets::MustBeMet);
    if (!candidates.empty()) {
      return Plan{.nodes = nodes, .fewestNodes = true, .candidates = std::move(candidates)};
    }
  }

  reportTargetsNotMet(workload, last, findings);
  return std::nullopt;
}

Score scoreOf(const Candidate& candidate) {
  return {.missedTargets = candidate.estimate.missed.size(),
          .tokensPerSecond = candidate.estimate.speed->outputTokensPerSecond};
}

bool isTied(const Score& score, const Score& best) {
  const bool isAboutAsFast = score.tokensPerSecond >= (1 - kTieMargin) * best.tokensPerSecond;
  return isAboutAsFast && score.missedTargets <= best.missedTargets;
}

/// The estimates from a full compile may differ from those that the search went by.
void rankCandidates(Plan& plan) {
  std::ranges::stable_sort(plan.candidates, &Score::isBetterThan, scoreOf);

  const Score best = scoreOf(plan.candidates.front());
  for (Candidate& candidate : plan.candidates) {
    candidate.tied = isTied(scoreOf(candidate), best);
  }
  if (plan.vendor) {
    plan.vendor->tied = isTied(scoreOf(*plan.vendor), best);
  }
}

}  // namespace

std::optional<Plan> plan(Node spec, std::size_t shortlist, const Volume& volume,
                         const Workspace& workspace, Findings& findings) {
  applyWaivers(spec, findings);
  const Count nodes = availableNodes(spec, workspace.reader, findings);
  if (findings.failed()) {
    return std::nullopt;
  }

  std::optional<PlanBasis> basis =
      planBasis(withVersion(std::move(spec)), nodes, workspace, findings);
  if (!basis) {
    return std::nullopt;
  }

  CandidateSearch search(*basis, volume, workspace);
  std::optional<Plan> result = nodes ? planOnGivenNodes(search, nodes, shortlist, findings)
                                     : planOnFewestNodes(search, shortlist, findings);
  if (!result) {
    return std::nullopt;
  }

  result->vendor = search.vendorCandidate(result->nodes);
  result->demand = std::move(basis->demand);
  rankCandidates(*result);
  return result;
}

}  // namespace moeconf
