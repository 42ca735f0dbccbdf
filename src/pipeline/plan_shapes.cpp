#include "pipeline/plan_shapes.hpp"

#include <bit>

#include "pipeline/engine.hpp"
#include "resolve/resolve.hpp"
#include "resolve/role_values.hpp"
#include "sizing/memory.hpp"

namespace moeconf {
namespace {

/// Worth trying; whether each is valid is for the rules to say.
std::vector<Node> sectionsOfSize(RoleKind kind, Int nodes, Int perNode, const Deployment& base) {
  const Int devices = nodes * perNode;
  const ModelShape& model = *base.model.shape;
  std::vector<Node> sections;
  for (const Int tp : divisors(devices)) {
    if (tp > 2 * perNode || !std::has_single_bit(static_cast<std::uint64_t>(tp))) {
      continue;
    }
    for (const Int cp : {1, 2}) {
      if (cp > 1 && (kind == RoleKind::Decode || devices != tp * cp)) {
        continue;
      }
      for (const Int expertTp : divisors(devices)) {
        const bool usual = expertTp == 1 || (holds(base.runtime().usualExpertTp, expertTp) &&
                                             kind != RoleKind::Decode);
        if (model.isMoe() ? !usual && (expertTp != devices || nodes > 1) : expertTp != devices) {
          continue;
        }
        sections.push_back(Node::object({{"nodesPerInstance", nodes},
                                         {"dp", devices / tp / cp},
                                         {"tp", tp},
                                         {"cp", cp > 1 ? Node(cp) : Node()},
                                         {"moe_ep", devices / expertTp},
                                         {"moe_tp", expertTp}}));
      }
    }
  }
  return sections;
}

struct Trial {
  Shape shape;
  std::ptrdiff_t warnings = 0;
};

std::optional<Trial> attempt(RoleKind kind, Node section, const Node& spec, const Deployment& base,
                             const Load& load, const Reader& reader,
                             std::optional<Diagnostic>& refusal) {
  const Node alone = Node::object({{nameOf(kind), section}, {"env", spec["env"]}});
  Deployment deployment = base;
  Role& role = deployment.roles.emplace_back(roleFromSpec(alone, kind));
  role.instances.fill(1);
  role.devicesPerNode.fill(base.hardware->devicesPerNode);
  Findings findings;
  applyWaivers(spec, findings);
  resolveValues(role, alone, deployment, nullptr, findings);
  completeDeployment(deployment, findings);
  runRules(deployment, reader, findings);
  const std::vector<Diagnostic> diagnostics = findings.diagnostics();
  const auto weighs = [](Severity severity) {
    return [=](const Diagnostic& each) { return each.severity == severity && !each.waived; };
  };
  const auto error = std::ranges::find_if(diagnostics, weighs(Severity::Error));
  if (error != diagnostics.end() &&
      (!refusal || error->rule == "memory-fit" || refusal->rule != "memory-fit")) {
    refusal = *error;
  }
  const MemoryEstimate memory = estimateMemory(deployment, role);
  const auto speed = error == diagnostics.end() && memory.kvTokens >= memory.requestTokens
                         ? instanceSpeed(deployment, role, load)
                         : std::nullopt;
  if (!speed) {
    return std::nullopt;
  }
  return Trial{{std::move(section), std::move(role), *speed},
               std::ranges::count_if(diagnostics, weighs(Severity::Warning))};
}

void keepBest(RoleKind kind, std::vector<Trial> trials, const Workload& workload,
              std::vector<Trial>& kept) {
  const auto capacity = [&](const Trial& trial) {
    return kind == RoleKind::Prefill ? trial.shape.speed.promptsPerSecond
                                     : trial.shape.speed.outputTokensPerSecond;
  };
  const auto latency = [&](const Trial& trial) {
    return kind == RoleKind::Prefill ? trial.shape.speed.ttftMs : trial.shape.speed.tpotMs;
  };
  const auto isLate = [&](const Trial& trial) {
    return (workload.ttftMs && trial.shape.speed.ttftMs > *workload.ttftMs) ||
           (workload.tpotMs && trial.shape.speed.tpotMs > *workload.tpotMs);
  };
  if (trials.empty()) {
    return;
  }
  std::ranges::stable_sort(trials, {}, [&](const Trial& trial) {
    return std::tuple(trial.warnings, isLate(trial), -capacity(trial));
  });
  const auto quickest = std::ranges::min_element(
      trials, {}, [&](const Trial& trial) { return std::pair(trial.warnings, latency(trial)); });
  if (quickest != trials.begin()) {
    kept.push_back(std::move(*quickest));
  }
  kept.push_back(std::move(trials.front()));
}

}  // namespace

ShapeSearch searchShapes(RoleKind kind, const Node& spec, const Deployment& base, const Load& load,
                         Int mostNodes, const Reader& reader) {
  constexpr Int kLargestInstance = 16;
  const Node& given = spec[nameOf(kind)];
  const ModelShape& model = *base.model.shape;
  const Int perNode = given["devicesPerNode"].integer().value_or(base.hardware->devicesPerNode);
  const bool drafts = model.mtpLayers > 0 && !base.model.weights.hasMtpLayer.is(false) &&
                      !(base.runtime().longestWithMtp &&
                        base.requestedSeqLen.above(*base.runtime().longestWithMtp));
  ShapeSearch search;
  std::vector<Trial> kept;
  for (Int nodes = 1;
       nodes <= std::min(mostNodes, given["nodesPerInstance"].integer().value_or(kLargestInstance));
       ++nodes) {
    const bool splitsEvenly = std::has_single_bit(static_cast<std::uint64_t>(nodes)) ||
                              (model.isMoe() && model.experts % (nodes * perNode) == 0);
    if (!splitsEvenly && !given["nodesPerInstance"].present()) {
      continue;
    }
    std::vector<Trial> trials;
    for (Node& section : sectionsOfSize(kind, nodes, perNode, base)) {
      const auto conflicts = [&](const Node& value) {
        return given[value.key()].present() && !equal(given[value.key()], value);
      };
      if (std::ranges::any_of(section, conflicts)) {
        continue;
      }
      if (drafts && !given["speculativeTokens"].present()) {
        section.set("MTP", true);
      }
      section = section.stamped({nullptr, 0, 0, Standing::Written});
      if (given.isObject()) {
        merge(section, given, Nulls::Keep);
      }
      if (auto trial =
              attempt(kind, std::move(section), spec, base, load, reader, search.lastRefusal)) {
        trials.push_back(std::move(*trial));
      }
    }
    keepBest(kind, std::move(trials), base.workload, kept);
  }
  // A shape that goes against the vendor's advice is offered only if all do.
  const auto fewest = std::ranges::min_element(kept, {}, &Trial::warnings);
  const std::ptrdiff_t allowed = fewest == kept.end() ? 0 : fewest->warnings;
  for (Trial& trial : kept) {
    if (trial.warnings == allowed) {
      search.shapes.push_back(std::move(trial.shape));
    }
  }
  return search;
}

}  // namespace moeconf
