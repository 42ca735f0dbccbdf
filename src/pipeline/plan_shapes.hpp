#pragma once

#include "pipeline/compile.hpp"
#include "sizing/speed.hpp"

namespace moeconf {

/// One way to build an instance of a role. The rules accept it, and it has room for the load.
struct Shape {
  /// The role's section of a spec. It has `instances` only if the user's spec does.
  Node section;
  Role role;
  InstanceSpeed speed;
  /// The recipe that the section is laid over. It may be null.
  const Preset* recipe = nullptr;

  Int nodes() const { return *role.nodesPerInstance; }
};

struct FoundShapes {
  /// For each instance size, the shape with the highest throughput, at its best batch limit, and
  /// the one with the lowest latency.
  std::vector<Shape> shapes;
  /// The error that ruled out the last shape, which is the largest. An error about memory is
  /// preferred to any other.
  std::optional<Diagnostic> lastError;
};

/// What the shapes of a role start from.
struct ShapeBasis {
  /// What it says of the role holds for every shape.
  const Node& spec;
  /// The deployment that the role is added to.
  const Deployment& deployment;
  const Load& load;
  const Reader& reader;
  /// It may be null.
  const Preset* recipe;
};

FoundShapes searchShapes(RoleKind kind, const ShapeBasis& basis, Int mostNodes);

}  // namespace moeconf
