#pragma once

#include "pipeline/plan_basis.hpp"
#include "pipeline/plan_shapes.hpp"

namespace moeconf {

/// What layouts are ranked by: first the targets that they miss, then their throughput.
struct Score {
  std::size_t missedTargets = 0;
  double tokensPerSecond = 0;

  bool isBetterThan(const Score& other) const {
    if (missedTargets != other.missedTargets) {
      return missedTargets < other.missedTargets;
    }
    return tokensPerSecond > other.tokensPerSecond;
  }
};

/// Instances of one shape. The `LayoutSearch` owns the shape.
struct LayoutPart {
  const Shape* shape = nullptr;
  Int instances = 0;
};

struct Layout {
  /// Mixed alone, or prefill then decode.
  std::vector<LayoutPart> parts;
  Score score;
  Phase limitedBy = Phase::Decode;

  bool isMixed() const { return parts.size() == 1; }
};

/// Combines the shapes of single instances into layouts. It goes by the speed model alone.
class LayoutSearch {
 public:
  LayoutSearch(const PlanBasis& basis, const Reader& reader);

  /// Finds the shapes of up to this many nodes, for each role that the spec allows. Returns the
  /// error that best explains why shapes were ruled out.
  std::optional<Diagnostic> findShapes(Int mostNodes);

  /// Each mixed shape and each pair of shapes, at its best use of exactly this many nodes. Best
  /// first.
  std::vector<Layout> layoutsOn(Int nodes);

  /// The highest output tokens a second that any shape has for each of its nodes. Nothing if no
  /// shape has any output.
  std::optional<double> mostTokensPerNode() const;

 private:
  /// Returns whether each role has a shape.
  bool findShapesOf(std::initializer_list<RoleKind> roles, const Preset* recipe, Int mostNodes,
                    std::optional<Diagnostic>& lastError);
  const std::vector<Shape>& shapesOf(RoleKind kind) const;
  std::optional<LayoutPart> partOn(Int nodes, const Shape& shape) const;
  std::optional<Layout> mixedLayout(Int nodes, const Shape& shape);
  std::optional<Layout> bestSplit(Int nodes, const Shape& prefill, const Shape& decode);
  std::optional<Layout> scored(std::vector<LayoutPart> parts);

  const PlanBasis& basis_;
  const Load& load_;
  const Reader& reader_;
  /// The deployment that the speed model is given. It has the roles of the last layout tried.
  Deployment deployment_;
  std::array<std::vector<Shape>, kRoleKinds.size()> shapesByRole_;
};

}  // namespace moeconf
