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
  /// A higher batch limit that memory and the targets allow. The rules have not seen it yet.
  std::optional<Int> widerBatch;
  /// With that limit, if there is one.
  InstanceSpeed bestSpeed;
};

bool isActiveError(const Diagnostic& diagnostic) {
  return diagnostic.severity == Severity::Error && !diagnostic.waived;
}

bool isActiveWarning(const Diagnostic& diagnostic) {
  return diagnostic.severity == Severity::Warning && !diagnostic.waived;
}

double throughputOf(RoleKind kind, const InstanceSpeed& speed) {
  return kind == RoleKind::Prefill ? speed.promptsPerSecond : speed.outputTokensPerSecond;
}

double latencyOf(const Shape& shape) {
  if (shape.role.kind == RoleKind::Prefill) {
    return shape.speed.ttftMs;
  }
  return shape.speed.tpotMs;
}

bool missesLatencyTarget(const InstanceSpeed& speed, const Workload& workload) {
  const bool missesTtft = workload.ttftMs && speed.ttftMs > *workload.ttftMs;
  const bool missesTpot = workload.tpotMs && speed.tpotMs > *workload.tpotMs;
  return missesTtft || missesTpot;
}

Node asWritten(Node values) {
  return std::move(values).stamped(Origin{.standing = Standing::Written});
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
  ShapeSearch(RoleKind kind, const ShapeBasis& basis)
      : kind_(kind),
        spec_(basis.spec),
        given_(spec_[nameOf(kind)]),
        base_(basis.deployment),
        load_(basis.load),
        reader_(basis.reader),
        recipe_(basis.recipe),
        devicesPerNode_(
            given_["devicesPerNode"].integer().value_or(base_.hardware->devicesPerNode)) {}

  FoundShapes run(Int mostNodes) && {
    constexpr Int kMostNodesPerInstance = 16;
    const Int largest = given_["nodesPerInstance"].integer().value_or(kMostNodesPerInstance);

    std::vector<ValidShape> kept;
    for (Int nodes = 1; nodes <= std::min(mostNodes, largest); ++nodes) {
      if (isSizeWorthTrying(nodes)) {
        keepBest(validShapesOn(nodes), kept);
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
    for (Node& section :
         sectionsToTry(kind_, nodes, devicesPerNode_, given_["cp"].integer(), base_)) {
      if (conflictsWithSpec(section)) {
        continue;
      }
      if (std::optional<ValidShape> shape = trySection(completed(std::move(section)))) {
        shapes.push_back(std::move(*shape));
      }
    }
    return shapes;
  }

  /// Adds the shape with the lowest latency and the one with the highest throughput to `kept`.
  void keepBest(std::vector<ValidShape> shapes, std::vector<ValidShape>& kept) {
    if (shapes.empty()) {
      return;
    }

    const auto throughputRank = [&](const ValidShape& each) {
      return std::tuple(each.warnings, missesLatencyTarget(each.bestSpeed, base_.workload),
                        -throughputOf(kind_, each.bestSpeed));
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
    kept.push_back(widened(std::move(*highestThroughput)));
  }

  // The batch limit.

  /// A step must have room for the tokens of a full batch.
  Node batchLimits(const Role& role, Int batch) const {
    Node limits = Node::object({{"maxBatchSize", batch}});
    const Int tokens = batch * (role.draftTokens() + 1);
    if (role.maxBatchedTokens && *role.maxBatchedTokens < tokens) {
      limits.set("maxBatchedTokens", tokens);
    }
    return limits;
  }

  /// The most requests of one dp group that are worth trying.
  Int largestBatch(const Role& role) const {
    // Graph mode and the fast dispatch to the experts both end at this many tokens in a step.
    constexpr Int kMostDecodeTokens = 512;

    const Int stepTokens = std::min(
        given_["maxBatchedTokens"].integer().value_or(kMostDecodeTokens), kMostDecodeTokens);
    const Int batch = stepTokens / (role.draftTokens() + 1);
    return load_.concurrency ? std::min(batch, divideRoundingUp(*load_.concurrency, *role.dp))
                             : batch;
  }

  /// Goes by the speed model alone, which is much faster than the rules.
  void findWiderBatch(ValidShape& valid, const Deployment& deployment) const {
    Role& role = valid.shape.role;
    const Int largest = largestBatch(role);
    if (kind_ == RoleKind::Prefill || given_["maxBatchSize"].present() ||
        largest <= role.maxBatchSize.valueOr(largest)) {
      return;
    }

    const Node limits = batchLimits(role, largest);
    const Count ownBatch = std::exchange(role.maxBatchSize, Count(limits["maxBatchSize"]));
    const Count ownStep = std::exchange(role.maxBatchedTokens, Count(limits["maxBatchedTokens"]));
    role.maxBatchedTokens.fill(ownStep);
    const std::optional<InstanceSpeed> speed = instanceSpeed(deployment, role, load_);
    role.maxBatchSize = ownBatch;
    role.maxBatchedTokens = ownStep;

    const Int batch = speed ? divideRoundingUp(speed->concurrency, *role.dp) : 0;
    if (batch > *ownBatch) {
      valid.widerBatch = batch;
      valid.bestSpeed = *speed;
    }
  }

  /// Halves the wider batch until the rules take it.
  ValidShape widened(ValidShape valid) {
    const Shape& shape = valid.shape;
    for (Int batch = valid.widerBatch.value_or(0); batch > shape.role.maxBatchSize.valueOr(batch);
         batch /= 2) {
      Node section = shape.section;
      merge(section, asWritten(batchLimits(shape.role, batch)), Nulls::Keep);

      std::optional<ValidShape> wider = trySection(std::move(section));
      if (wider && wider->warnings <= valid.warnings &&
          throughputOf(kind_, wider->shape.speed) > throughputOf(kind_, shape.speed)) {
        return std::move(*wider);
      }
    }
    return valid;
  }

  // One section.

  bool conflictsWithSpec(const Node& section) const {
    return std::ranges::any_of(section, [&](const Node& value) {
      const Node& given = given_[value.key()];
      return given.present() && !equal(given, value);
    });
  }

  /// What of a recipe's layout does not follow from the section by itself.
  void overrideRecipeLayout(Node& section) const {
    const Role values = recipe_->role(kind_).valuesFor(std::nullopt);
    if (values.devicesPerNode) {
      section.set("devicesPerNode", devicesPerNode_);
    }
    if (values.sp.above(1)) {
      section.set("sp", section["tp"]);
    }
  }

  /// Adds MTP, unless a recipe decides that, and the user's own values. The rules treat the whole
  /// section as written by the user.
  Node completed(Node section) const {
    if (recipe_ != nullptr) {
      overrideRecipeLayout(section);
    } else if (canUseMtp(base_) && !given_["speculativeTokens"].present()) {
      section.set("MTP", true);
    }

    Node written = asWritten(std::move(section));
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
    if (recipe_ != nullptr) {
      adoptPreset(*recipe_, deployment);
    }
    resolveValues(role, roleSpec, deployment, recipe_, findings);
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

    ValidShape valid{.shape = {std::move(section), std::move(role), *speed, recipe_},
                     .warnings = std::ranges::count_if(diagnostics, isActiveWarning),
                     .bestSpeed = *speed};
    findWiderBatch(valid, deployment);
    return valid;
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
  const Preset* recipe_;
  Int devicesPerNode_;
  std::optional<Diagnostic> lastError_;
};

}  // namespace

FoundShapes searchShapes(RoleKind kind, const ShapeBasis& basis, Int mostNodes) {
  return ShapeSearch(kind, basis).run(mostNodes);
}

}  // namespace moeconf
