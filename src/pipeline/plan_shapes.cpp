#include "pipeline/plan_shapes.hpp"

#include <tuple>

#include "pipeline/engine.hpp"
#include "pipeline/plan_degrees.hpp"
#include "resolve/resolve.hpp"
#include "resolve/role_values.hpp"
#include "sizing/memory.hpp"

namespace moeconf {
namespace {

/// A shape that gave no error.
struct ValidShape {
  Shape shape;
  Int warnings = 0;
};

bool isActiveError(const Diagnostic& diagnostic) {
  return diagnostic.severity == Severity::Error && !diagnostic.waived;
}

bool isActiveWarning(const Diagnostic& diagnostic) {
  return diagnostic.severity == Severity::Warning && !diagnostic.waived;
}

double throughputOf(const Shape& shape) {
  if (shape.role.kind == RoleKind::Prefill) {
    return shape.speed.promptsPerSecond;
  }
  return shape.speed.outputTokensPerSecond;
}

double latencyOf(const Shape& shape) {
  if (shape.role.kind == RoleKind::Prefill) {
    return shape.speed.ttftMs;
  }
  return shape.speed.tpotMs;
}

bool missesLatencyTarget(const Shape& shape, const Workload& workload) {
  const bool missesTtft = workload.ttftMs && shape.speed.ttftMs > *workload.ttftMs;
  const bool missesTpot = workload.tpotMs && shape.speed.tpotMs > *workload.tpotMs;
  return missesTtft || missesTpot;
}

/// Adds the shape with the lowest latency and the one with the highest throughput to `kept`.
void keepBest(std::vector<ValidShape> shapes, const Workload& workload,
              std::vector<ValidShape>& kept) {
  if (shapes.empty()) {
    return;
  }

  const auto throughputRank = [&](const ValidShape& each) {
    return std::tuple(each.warnings, missesLatencyTarget(each.shape, workload),
                      -throughputOf(each.shape));
  };
  const auto latencyRank = [](const ValidShape& each) {
    return std::pair(each.warnings, latencyOf(each.shape));
  };

  std::ranges::stable_sort(shapes, {}, throughputRank);
  const auto highestThroughput = shapes.begin();
  const auto lowestLatency = std::ranges::min_element(shapes, {}, latencyRank);
  if (lowestLatency != highestThroughput) {
    kept.push_back(std::move(*lowestLatency));
  }
  kept.push_back(std::move(*highestThroughput));
}

/// A shape that goes against the vendor's advice is offered only if all shapes do.
std::vector<Shape> shapesWithFewestWarnings(std::vector<ValidShape> valid) {
  if (valid.empty()) {
    return {};
  }

  const Int fewest = std::ranges::min_element(valid, {}, &ValidShape::warnings)->warnings;
  std::vector<Shape> shapes;
  for (ValidShape& each : valid) {
    if (each.warnings == fewest) {
      shapes.push_back(std::move(each.shape));
    }
  }
  return shapes;
}

bool canUseMtp(const Deployment& base) {
  const Model& model = base.model;
  const bool hasMtpLayer = model.shape->mtpLayers > 0 && !model.weights.hasMtpLayer.is(false);

  const std::optional<Int>& longest = base.runtime().longestWithMtp;
  const bool isTooLong = longest && base.requestedSeqLen.above(*longest);
  return hasMtpLayer && !isTooLong;
}

/// One run of `searchShapes`.
class ShapeSearch {
 public:
  ShapeSearch(RoleKind kind, const Node& spec, const Deployment& base, const Load& load,
              const Reader& reader)
      : kind_(kind),
        spec_(spec),
        given_(spec[nameOf(kind)]),
        base_(base),
        load_(load),
        reader_(reader),
        devicesPerNode_(
            given_["devicesPerNode"].integer().value_or(base.hardware->devicesPerNode)) {}

  FoundShapes run(Int mostNodes) && {
    constexpr Int kMostNodesPerInstance = 16;
    const Int largest = given_["nodesPerInstance"].integer().value_or(kMostNodesPerInstance);

    std::vector<ValidShape> kept;
    for (Int nodes = 1; nodes <= std::min(mostNodes, largest); ++nodes) {
      if (isSizeWorthTrying(nodes)) {
        keepBest(validShapesOn(nodes), base_.workload, kept);
      }
    }
    return {.shapes = shapesWithFewestWarnings(std::move(kept)),
            .lastError = std::move(lastError_)};
  }

 private:
  bool isSizeWorthTrying(Int nodes) const {
    const ModelShape& model = *base_.model.shape;
    const bool expertsSplitEvenly = model.isMoe() && model.experts % (nodes * devicesPerNode_) == 0;
    return isPowerOfTwo(nodes) || expertsSplitEvenly || given_["nodesPerInstance"].present();
  }

  std::vector<ValidShape> validShapesOn(Int nodes) {
    std::vector<ValidShape> shapes;
    for (Node& section : sectionsToTry(kind_, nodes, devicesPerNode_, base_)) {
      if (conflictsWithSpec(section)) {
        continue;
      }
      if (std::optional<ValidShape> shape = trySection(completed(std::move(section)))) {
        shapes.push_back(std::move(*shape));
      }
    }
    return shapes;
  }

  bool conflictsWithSpec(const Node& section) const {
    return std::ranges::any_of(section, [&](const Node& value) {
      const Node& given = given_[value.key()];
      return given.present() && !equal(given, value);
    });
  }

  /// Adds MTP and the user's own values. The rules treat the whole section as written by the user.
  Node completed(Node section) const {
    if (canUseMtp(base_) && !given_["speculativeTokens"].present()) {
      section.set("MTP", true);
    }

    Node written = std::move(section).stamped(Origin{.standing = Standing::Written});
    if (given_.isObject()) {
      merge(written, given_, Nulls::Keep);
    }
    return written;
  }

  /// A deployment with one instance of the section, after the rules have run on it.
  Deployment checkedDeployment(const Node& section, Findings& findings) const {
    const Node roleSpec = Node::object({{nameOf(kind_), section}, {"env", spec_["env"]}});

    Deployment deployment = base_;
    Role& role = deployment.roles.emplace_back(roleFromSpec(roleSpec, kind_));
    role.instances.fill(1);
    role.devicesPerNode.fill(base_.hardware->devicesPerNode);

    applyWaivers(spec_, findings);
    resolveValues(role, roleSpec, deployment, nullptr, findings);
    completeDeployment(deployment, findings);
    runRules(deployment, reader_, findings);
    return deployment;
  }

  std::optional<ValidShape> trySection(Node section) {
    Findings findings;
    Deployment deployment = checkedDeployment(section, findings);
    Role& role = deployment.roles.back();

    const std::vector<Diagnostic> diagnostics = findings.diagnostics();
    const auto error = std::ranges::find_if(diagnostics, isActiveError);
    if (error != diagnostics.end()) {
      rememberError(*error);
      return std::nullopt;
    }

    const MemoryEstimate memory = estimateMemory(deployment, role);
    if (memory.kvTokens < memory.requestTokens) {
      return std::nullopt;
    }

    const std::optional<InstanceSpeed> speed = instanceSpeed(deployment, role, load_);
    if (!speed) {
      return std::nullopt;
    }
    return ValidShape{.shape = {std::move(section), std::move(role), *speed},
                      .warnings = std::ranges::count_if(diagnostics, isActiveWarning)};
  }

  /// An error about memory tells the user most, so no other kind of error replaces it.
  void rememberError(const Diagnostic& error) {
    const bool hasMemoryError = lastError_ && lastError_->rule == "memory-fit";
    if (!hasMemoryError || error.rule == "memory-fit") {
      lastError_ = error;
    }
  }

  RoleKind kind_;
  const Node& spec_;
  /// The role's section in the user's spec.
  const Node& given_;
  const Deployment& base_;
  const Load& load_;
  const Reader& reader_;
  Int devicesPerNode_;
  std::optional<Diagnostic> lastError_;
};

}  // namespace

FoundShapes searchShapes(RoleKind kind, const Node& spec, const Deployment& base, const Load& load,
                         Int mostNodes, const Reader& reader) {
  return ShapeSearch(kind, spec, base, load, reader).run(mostNodes);
}

}  // namespace moeconf
