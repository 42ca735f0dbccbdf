#include "pipeline/plan_layouts.hpp"

#include "pipeline/estimate.hpp"

namespace moeconf {
namespace {

/// A spec that has a section for one kind of deployment rules out the other kind.
bool specAllowsRole(const Node& spec, RoleKind kind) {
  if (kind == RoleKind::Mixed) {
    return !spec["prefill"].isObject() && !spec["decode"].isObject();
  }
  return !spec["mixed"].isObject();
}

}  // namespace

LayoutSearch::LayoutSearch(const PlanBasis& basis, const Reader& reader)
    : basis_(basis), load_(*basis.demand.load), reader_(reader), deployment_(basis.deployment) {}

std::optional<Diagnostic> LayoutSearch::findShapes(Int mostNodes) {
  // The roles of the last layout tried would count as a part of each shape's deployment.
  deployment_.roles.clear();

  std::optional<Diagnostic> lastError;

  // A recipe's limits may leave no room where the defaults do. Prefill and decode share one recipe.
  const auto find = [&](std::initializer_list<RoleKind> roles, const Preset* recipe) {
    if (specAllowsRole(basis_.spec, *roles.begin()) &&
        !findShapesOf(roles, recipe, mostNodes, lastError) && recipe != nullptr) {
      findShapesOf(roles, nullptr, mostNodes, lastError);
    }
  };
  find({RoleKind::Prefill, RoleKind::Decode}, basis_.splitRecipe);
  find({RoleKind::Mixed}, basis_.mixedRecipe);
  return lastError;
}

bool LayoutSearch::findShapesOf(std::initializer_list<RoleKind> roles, const Preset* recipe,
                                Int mostNodes, std::optional<Diagnostic>& lastError) {
  const ShapeBasis basis{basis_.spec, deployment_, load_, reader_, recipe};

  bool allHaveShapes = true;
  for (const RoleKind kind : roles) {
    FoundShapes found = searchShapes(kind, basis, mostNodes);
    allHaveShapes = allHaveShapes && !found.shapes.empty();
    shapesByRole_.at(static_cast<std::size_t>(kind)) = std::move(found.shapes);
    if (found.lastError) {
      lastError = std::move(found.lastError);
    }
  }
  return allHaveShapes;
}

std::vector<Layout> LayoutSearch::layoutsOn(Int nodes) {
  std::vector<Layout> layouts;
  for (const Shape& mixed : shapesOf(RoleKind::Mixed)) {
    if (std::optional<Layout> layout = mixedLayout(nodes, mixed)) {
      layouts.push_back(std::move(*layout));
    }
  }

  for (const Shape& prefill : shapesOf(RoleKind::Prefill)) {
    for (const Shape& decode : shapesOf(RoleKind::Decode)) {
      if (std::optional<Layout> layout = bestSplit(nodes, prefill, decode)) {
        layouts.push_back(std::move(*layout));
      }
    }
  }

  std::ranges::stable_sort(layouts, &Score::isBetterThan, &Layout::score);
  return layouts;
}

std::optional<double> LayoutSearch::mostTokensPerNode() const {
  std::optional<double> most;
  for (const std::vector<Shape>& shapes : shapesByRole_) {
    for (const Shape& shape : shapes) {
      const double perNode = shape.speed.outputTokensPerSecond / static_cast<double>(shape.nodes());
      if (perNode > most.value_or(0)) {
        most = perNode;
      }
    }
  }
  return most;
}

const std::vector<Shape>& LayoutSearch::shapesOf(RoleKind kind) const {
  return shapesByRole_.at(static_cast<std::size_t>(kind));
}

/// The instances that fill exactly this many nodes, if the spec and the launcher allow their count.
std::optional<LayoutPart> LayoutSearch::partOn(Int nodes, const Shape& shape) const {
  if (nodes % shape.nodes() != 0) {
    return std::nullopt;
  }

  const Int instances = nodes / shape.nodes();
  const std::optional<Int> countInSpec = shape.section["instances"].integer();
  if (countInSpec && instances != *countInSpec) {
    return std::nullopt;
  }

  const auto& limits = deployment_.engine.launcherOf(shape.role.kind).limits;
  if (limits && instances > limits->instances) {
    return std::nullopt;
  }
  return LayoutPart{.shape = &shape, .instances = instances};
}

std::optional<Layout> LayoutSearch::mixedLayout(Int nodes, const Shape& shape) {
  const std::optional<LayoutPart> part = partOn(nodes, shape);
  if (!part) {
    return std::nullopt;
  }

  deployment_.roles = {shape.role};
  return scored({*part});
}

std::optional<Layout> LayoutSearch::bestSplit(Int nodes, const Shape& prefill,
                                              const Shape& decode) {
  std::optional<Layout> best;
  bool rolesAreSet = false;

  for (Int decodeNodes = decode.nodes(); decodeNodes < nodes; decodeNodes += decode.nodes()) {
    const std::optional<LayoutPart> prefillPart = partOn(nodes - decodeNodes, prefill);
    if (!prefillPart) {
      continue;
    }
    const std::optional<LayoutPart> decodePart = partOn(decodeNodes, decode);
    if (!decodePart) {
      continue;
    }

    // A role holds whole trees of options, so the roles are copied once and only if needed.
    if (!rolesAreSet) {
      deployment_.roles = {prefill.role, decode.role};
      rolesAreSet = true;
    }

    const std::optional<Layout> layout = scored({*prefillPart, *decodePart});
    if (!layout) {
      continue;
    }
    if (!best || layout->score.isBetterThan(best->score)) {
      best = layout;
    }

    // From here on, each further decode instance only takes nodes from the slower side.
    if (layout->limitedBy == Phase::Prefill && layout->score.missedTargets == 0) {
      break;
    }
  }
  return best;
}

/// `deployment_` must already have the roles of these parts.
std::optional<Layout> LayoutSearch::scored(std::vector<LayoutPart> parts) {
  for (std::size_t i = 0; i < parts.size(); ++i) {
    deployment_.roles[i].instances.value = parts[i].instances;
  }

  const std::optional<SpeedEstimate> speed = estimateSpeed(deployment_, load_);
  if (!speed) {
    return std::nullopt;
  }

  const Score score{.missedTargets = missedTargets(deployment_.workload, *speed).size(),
                    .tokensPerSecond = speed->outputTokensPerSecond};
  return Layout{.parts = std::move(parts), .score = score, .limitedBy = speed->limitedBy};
}

}  // namespace moeconf
