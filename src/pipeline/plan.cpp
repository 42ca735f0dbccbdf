#include "pipeline/plan.hpp"

#include "pipeline/plan_basis.hpp"
#include "pipeline/plan_shapes.hpp"
#include "resolve/resolve.hpp"

namespace moeconf {
namespace {

/// Shapes with their instance counts: mixed alone, or prefill and decode.
struct Layout {
  std::vector<std::pair<const Shape*, Int>> parts;
  SpeedEstimate speed;
  std::size_t missed = 0;
};

bool better(const Layout& a, const Layout& b) {
  return std::pair(a.missed, -a.speed.outputTokensPerSecond) <
         std::pair(b.missed, -b.speed.outputTokensPerSecond);
}

class Planner {
 public:
  Planner(Node spec, Deployment base, const Demand& demand, const Volume& volume,
          const Workspace& workspace)
      : spec_(std::move(spec)),
        base_(std::move(base)),
        demand_(demand),
        volume_(volume),
        workspace_(workspace) {}

  void findShapes(Int mostNodes) {
    const bool wantsSplit = spec_["prefill"].isObject() || spec_["decode"].isObject();
    for (const RoleKind kind : kRoleKinds) {
      if (kind == RoleKind::Mixed ? wantsSplit : spec_["mixed"].isObject()) {
        continue;
      }
      ShapeSearch search =
          searchShapes(kind, spec_, base_, *demand_.load, mostNodes, workspace_.reader);
      shapes_.at(static_cast<std::size_t>(kind)) = std::move(search.shapes);
      if (search.lastRefusal) {
        refusal_ = search.lastRefusal;
      }
    }
  }

  const std::optional<Diagnostic>& refusal() const { return refusal_; }

  /// Each mixed shape and each pair of shapes, at its best use of exactly this many nodes. Best
  /// first.
  std::vector<Layout> layouts(Int nodes) {
    std::vector<Layout> found;
    for (const Shape& mixed : shapesOf(RoleKind::Mixed)) {
      if (nodes % mixed.nodes() != 0 || !allows(mixed, nodes / mixed.nodes())) {
        continue;
      }
      base_.roles = {mixed.role};
      if (auto layout = weigh({{&mixed, nodes / mixed.nodes()}})) {
        found.push_back(*layout);
      }
    }
    for (const Shape& prefill : shapesOf(RoleKind::Prefill)) {
      for (const Shape& decode : shapesOf(RoleKind::Decode)) {
        if (auto layout = bestSplit(nodes, prefill, decode)) {
          found.push_back(*layout);
        }
      }
    }
    std::ranges::stable_sort(found, better);
    return found;
  }

  /// A bound from the shapes' own capacities, so that the search for the fewest nodes can start
  /// near its end.
  double mostPerNode(double InstanceSpeed::*rate) const {
    double most = 0;
    for (const auto& shapes : shapes_) {
      for (const Shape& shape : shapes) {
        most = std::max(most, shape.speed.*rate / static_cast<double>(shape.nodes()));
      }
    }
    return most;
  }

  /// Through the whole pipeline, since only that sees the roles together and the files themselves.
  std::optional<Candidate> verify(Node spec) {
    Findings findings;
    auto compiled = compile(spec, Purpose::Describe, workspace_, findings);
    for (const Diagnostic& each : findings.diagnostics()) {
      if (each.severity == Severity::Error && !each.waived) {
        refusal_ = each;
      }
    }
    if (!compiled || findings.failed()) {
      return std::nullopt;
    }
    Estimate result = estimate(compiled->effective, demand_, volume_);
    if (!result.speed) {
      return std::nullopt;
    }
    return Candidate{std::move(spec), std::move(compiled->effective), std::move(result)};
  }

  std::vector<Candidate> shortlist(Int nodes, std::size_t length, bool onTarget) {
    std::vector<Candidate> candidates;
    const std::vector<Layout> found = layouts(nodes);
    for (const Layout& layout : found) {
      // The last place goes to the other style, if the list would otherwise show only one.
      const auto sameStyle = [&](const Candidate& each) {
        return each.deployment.roles.size() == layout.parts.size();
      };
      const auto otherStyle = [&](const Layout& each) {
        return each.parts.size() != layout.parts.size() && each.missed == layout.missed;
      };
      const bool crowds = length > 2 && candidates.size() + 1 == length &&
                          std::ranges::all_of(candidates, sameStyle) &&
                          std::ranges::any_of(found, otherStyle);
      if (candidates.size() == length || (onTarget && layout.missed > 0)) {
        break;
      }
      if (auto candidate = crowds ? std::nullopt : verify(specOf(layout, nodes))) {
        candidates.push_back(std::move(*candidate));
      }
    }
    return candidates;
  }

  std::optional<Candidate> vendorPreset(Int nodes) {
    for (const bool mixed : {false, true}) {
      Node spec = withoutLayout(nodes);
      if (mixed) {
        spec.set("mixed", Node::object());
      }
      if (auto candidate = verify(std::move(spec))) {
        return candidate;
      }
    }
    return std::nullopt;
  }

 private:
  const std::vector<Shape>& shapesOf(RoleKind kind) const {
    return shapes_.at(static_cast<std::size_t>(kind));
  }

  bool allows(const Shape& shape, Int instances) const {
    const auto& limits = base_.engine.launcherOf(shape.role.kind).limits;
    return instances == shape.section["instances"].integer().value_or(instances) &&
           (!limits || instances <= limits->instances);
  }

  /// `base_` already has the parts' roles.
  std::optional<Layout> weigh(std::vector<std::pair<const Shape*, Int>> parts) {
    for (std::size_t i = 0; i < parts.size(); ++i) {
      base_.roles[i].instances.value = parts[i].second;
    }
    const auto speed = estimateSpeed(base_, *demand_.load);
    if (!speed) {
      return std::nullopt;
    }
    return Layout{std::move(parts), *speed, missedTargets(base_.workload, *speed).size()};
  }

  std::optional<Layout> bestSplit(Int nodes, const Shape& prefill, const Shape& decode) {
    std::optional<Layout> best;
    bool loaded = false;
    for (Int decoders = 1; decoders * decode.nodes() < nodes; ++decoders) {
      const Int rest = nodes - decoders * decode.nodes();
      if (rest % prefill.nodes() != 0 || !allows(prefill, rest / prefill.nodes()) ||
          !allows(decode, decoders)) {
        continue;
      }
      if (!std::exchange(loaded, true)) {
        base_.roles = {prefill.role, decode.role};
      }
      const auto layout = weigh({{&prefill, rest / prefill.nodes()}, {&decode, decoders}});
      if (layout && (!best || better(*layout, *best))) {
        best = layout;
      }
      // From here on, each further decode instance only takes nodes from the slower side.
      if (layout && layout->speed.limitedBy == Phase::Prefill && layout->missed == 0) {
        break;
      }
    }
    return best;
  }

  Node withoutLayout(Int nodes) const {
    Node spec = spec_;
    for (const std::string_view key : {"preset", "prefill", "decode", "mixed"}) {
      spec.take(key);
    }
    spec.set("nodes", {nodes, Origin{nullptr, 0, 0, Standing::Written}});
    return spec;
  }

  Node specOf(const Layout& layout, Int nodes) const {
    Node spec = withoutLayout(nodes);
    spec.set("preset", "none");
    for (const auto& [shape, instances] : layout.parts) {
      Node section = Node::object({{"instances", instances}});
      merge(section, shape->section, Nulls::Keep);
      spec.set(shape->role.name(), std::move(section));
    }
    return spec;
  }

  Node spec_;
  Deployment base_;
  const Demand& demand_;
  const Volume& volume_;
  const Workspace& workspace_;
  std::array<std::vector<Shape>, kRoleKinds.size()> shapes_;
  std::optional<Diagnostic> refusal_;
};

void explainNoLayout(Planner& planner, Int nodes, const Count& given, Findings& findings) {
  constexpr Int kFarthest = 64;
  Finding& finding =
      findings.add("no-layout", {given}, formatted("no layout fits on {}", counted(nodes, "node")));
  if (const auto refusal = planner.refusal()) {
    finding.note(refusal->message).note(refusal->help);
  }
  planner.findShapes(kMaxNodes);
  for (Int more = nodes + 1; more <= nodes + kFarthest; ++more) {
    if (planner.layouts(more).empty()) {
      continue;
    }
    finding.help(formatted(
        "{} nodes would do; so might a shorter maxSeqLen or a smaller quantization", more));
    return;
  }
  finding.help("try a shorter maxSeqLen, a smaller quantization or larger devices");
}

void findFewestNodes(Planner& planner, const Workload& workload, std::size_t length, Plan& result,
                     Findings& findings) {
  constexpr Int kMostTries = 512;
  const double rate = planner.mostPerNode(&InstanceSpeed::outputTokensPerSecond);
  const double bound = rate > 0 ? workload.outputTokensPerSecond.valueOr(0) / rate : kMaxNodes + 1;
  const Int first = std::max<Int>(static_cast<Int>(std::min<double>(bound, kMaxNodes + 1)), 1);
  for (Int nodes = first;
       nodes <= std::min(first + kMostTries, kMaxNodes) && result.candidates.empty(); ++nodes) {
    result.nodes = nodes;
    result.candidates = planner.shortlist(nodes, length, true);
  }
  if (!result.candidates.empty()) {
    return;
  }
  Finding& finding =
      findings.add("no-layout", {workload.tpotMs, workload.ttftMs, workload.outputTokensPerSecond},
                   formatted("no layout of up to {} nodes meets the workload's targets",
                             std::min(first + kMostTries, kMaxNodes)));
  if (rate == 0 && planner.refusal()) {
    finding.note(planner.refusal()->message).note(planner.refusal()->help);
  }
  finding.help("relax a target, or give --nodes to see how near the best layouts come");
}

}  // namespace

std::optional<Plan> plan(Node spec, std::size_t shortlist, const Volume& volume,
                         const Workspace& workspace, Findings& findings) {
  Plan result;
  applyWaivers(spec, findings);
  Count nodes(spec["nodes"]);
  if (const auto hosts = hostsOf(spec, workspace.reader, findings); !hosts.empty()) {
    nodes.fill(std::ssize(hosts), spec["hosts"].origin);
  }
  const auto base =
      findings.failed() ? std::nullopt : planBasis(spec, result.demand, workspace, findings);
  if (!base) {
    return std::nullopt;
  }
  Planner planner(spec, *base, result.demand, volume, workspace);
  planner.findShapes(nodes.valueOr(kMaxNodes));
  result.fewestNodes = !nodes;
  if (nodes) {
    result.nodes = *nodes;
    result.candidates = planner.shortlist(*nodes, shortlist, false);
    if (result.candidates.empty()) {
      explainNoLayout(planner, *nodes, nodes, findings);
    }
  } else {
    findFewestNodes(planner, base->workload, shortlist, result, findings);
  }
  if (result.candidates.empty()) {
    return std::nullopt;
  }
  result.vendor = planner.vendorPreset(result.nodes);
  const auto rank = [](const Candidate& each) {
    return std::pair(each.estimate.missed.size(), -each.estimate.speed->outputTokensPerSecond);
  };
  std::ranges::stable_sort(result.candidates, {}, rank);
  const auto [fewestMissed, negatedBest] = rank(result.candidates.front());
  const auto markTie = [&, missed = fewestMissed, best = -negatedBest](Candidate& each) {
    each.tied = each.estimate.missed.size() <= missed &&
                each.estimate.speed->outputTokensPerSecond >= (1 - kTieMargin) * best;
  };
  std::ranges::for_each(result.candidates, markTie);
  if (result.vendor) {
    markTie(*result.vendor);
  }
  return result;
}

Node planTree(const Plan& plan) {
  const auto entry = [&](const Candidate& candidate) {
    Node figures = estimateTree(candidate.deployment, {}, candidate.estimate);
    return Node::object({{"layout", layoutText(candidate.deployment)},
                         {"tied", candidate.tied},
                         {"spec", candidate.spec},
                         {"estimate", figures}});
  };
  Node candidates = Node::array();
  for (const Candidate& candidate : plan.candidates) {
    candidates.push(entry(candidate));
  }
  return Node::object({{"nodes", plan.nodes},
                       {"candidates", candidates},
                       {"vendor", plan.vendor ? entry(*plan.vendor) : Node()}});
}

std::string layoutText(const Deployment& deployment) {
  Strings parts;
  for (const Role& role : deployment.roles) {
    std::string text =
        formatted("{}×{}{}", role.instances.valueOr(1), role.nodesPerInstance.valueOr(1),
                  "PDM"[static_cast<int>(role.kind)]);
    for (const auto& [name, degree] :
         {std::pair("dp", role.dp), std::pair("cp", role.cp), std::pair("tp", role.tp),
          std::pair("pp", role.pp), std::pair("ep", role.moeEp)}) {
      if (degree.above(1)) {
        text += formatted(" {}{}", name, *degree);
      }
    }
    parts.push_back(text);
  }
  return join(parts, " + ");
}

}  // namespace moeconf
