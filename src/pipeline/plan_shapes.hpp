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

  Int nodes() const { return *role.nodesPerInstance; }
};

struct FoundShapes {
  /// For each instance size, the shape with the highest throughput and the one with the lowest
  /// latency.
  std::vector<Shape> shapes;
  /// The error that ruled out the last shape, which is the largest. An error about memory is
  /// preferred to any other.
  std::optional<Diagnostic> lastError;
};

/// `base` is the deployment that the role is added to. What `spec` says of the role holds for every
/// shape.
FoundShapes searchShapes(RoleKind kind, const Node& spec, const Deployment& base, const Load& load,
                         Int mostNodes, const Reader& reader);

}  // namespace moeconf
