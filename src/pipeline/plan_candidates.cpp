#include "pipeline/plan_candidates.hpp"

namespace moeconf {
namespace {

Node specWithoutLayout(Node spec, Int nodes) {
  for (const std::string_view key : {"preset", "prefill", "decode", "mixed"}) {
    spec.take(key);
  }
  spec.set("nodes", {nodes, Origin{.standing = Standing::Written}});
  return spec;
}

Node specWithLayout(const Node& userSpec, Int nodes, const Layout& layout) {
  Node spec = specWithoutLayout(userSpec, nodes);
  const Preset* recipe = layout.parts.front().shape->recipe;
  spec.set("preset", recipe != nullptr ? recipe->bucket : std::string(kNoPresetName));

  for (const LayoutPart& part : layout.parts) {
    Node section = Node::object({{"instances", part.instances}});
    merge(section, part.shape->section, Nulls::Keep);
    spec.set(part.shape->role.name(), std::move(section));
  }
  return spec;
}

/// A list should show both mixed and prefill/decode layouts. If it has only one kind so far, its
/// last place is kept for a layout of the other kind that misses as many targets.
bool isPlaceKeptForOtherKind(const Layout& layout, const std::vector<Layout>& layouts,
                             const std::vector<Candidate>& chosen, std::size_t length) {
  constexpr std::size_t kShortestListWithBothKinds = 3;

  const bool isLastPlace = chosen.size() + 1 == length;
  if (!isLastPlace || length < kShortestListWithBothKinds) {
    return false;
  }

  const auto isSameKind = [&](const Candidate& candidate) {
    return candidate.deployment.isMixed() == layout.isMixed();
  };
  const auto isAlternative = [&](const Layout& other) {
    const bool isOtherKind = other.isMixed() != layout.isMixed();
    return isOtherKind && other.score.missedTargets == layout.score.missedTargets;
  };
  return std::ranges::all_of(chosen, isSameKind) && std::ranges::any_of(layouts, isAlternative);
}

}  // namespace

CandidateSearch::CandidateSearch(const PlanBasis& basis, const Volume& volume,
                                 const Workspace& workspace)
    : basis_(basis), volume_(volume), workspace_(workspace), layouts_(basis, workspace.reader) {}

void CandidateSearch::findShapes(Int mostNodes) {
  if (std::optional<Diagnostic> error = layouts_.findShapes(mostNodes)) {
    lastError_ = std::move(error);
  }
}

std::vector<Candidate> CandidateSearch::shortlist(Int nodes, std::size_t length, Targets targets) {
  const std::vector<Layout> layouts = layouts_.layoutsOn(nodes);

  std::vector<Candidate> chosen;
  for (const Layout& layout : layouts) {
    // The layouts are sorted, so all later ones miss a target too.
    const bool missesTargets = targets == Targets::MustBeMet && layout.score.missedTargets > 0;
    if (missesTargets || chosen.size() == length) {
      break;
    }
    if (isPlaceKeptForOtherKind(layout, layouts, chosen, length)) {
      continue;
    }

    if (auto candidate = compileCandidate(specWithLayout(basis_.spec, nodes, layout))) {
      chosen.push_back(std::move(*candidate));
    }
  }
  return chosen;
}

bool CandidateSearch::hasCandidateOn(Int nodes) {
  Node spec = basis_.spec;
  spec.take("hosts");

  return std::ranges::any_of(layouts_.layoutsOn(nodes), [&](const Layout& layout) {
    return compileCandidate(specWithLayout(spec, nodes, layout)).has_value();
  });
}

std::optional<Candidate> CandidateSearch::vendorCandidate(Int nodes) {
  if (auto split = compileCandidate(specWithoutLayout(basis_.spec, nodes))) {
    return split;
  }

  Node mixed = specWithoutLayout(basis_.spec, nodes);
  mixed.set("mixed", Node::object());
  return compileCandidate(std::move(mixed));
}

/// Nothing if the spec has an error, or if its speed cannot be estimated.
std::optional<Candidate> CandidateSearch::compileCandidate(Node spec) {
  Findings findings;
  std::optional<Compiled> compiled = compile(spec, Purpose::Describe, workspace_, findings);
  for (Diagnostic& each : findings.diagnostics()) {
    if (each.severity == Severity::Error && !each.waived) {
      lastError_ = std::move(each);
    }
  }
  if (!compiled || findings.failed()) {
    return std::nullopt;
  }

  Estimate figures = estimate(compiled->effective, basis_.demand, volume_);
  if (!figures.speed) {
    return std::nullopt;
  }
  return Candidate{.spec = std::move(spec),
                   .deployment = std::move(compiled->effective),
                   .estimate = std::move(figures)};
}

}  // namespace moeconf
