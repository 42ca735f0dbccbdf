#pragma once

#include "pipeline/estimate.hpp"

namespace moeconf {

/// Speeds closer than this are within the method's error, and count as equal.
inline constexpr double kTieMargin = 0.25;

struct Candidate {
  Node spec;
  Deployment deployment;
  /// It always has a speed.
  Estimate estimate;
  /// Its throughput is within `kTieMargin` of the first candidate's.
  bool tied = false;
};

struct Plan {
  Demand demand;
  Int nodes = 0;
  /// The spec gave no node count, so `nodes` is the fewest that meet its targets.
  bool fewestNodes = false;
  /// Best first. Each has been through the whole pipeline without an error.
  std::vector<Candidate> candidates;
  /// What the presets give on the same nodes.
  std::optional<Candidate> vendor;
};

/// Searches layouts for a normalised spec, and returns up to `shortlist` of them. What the spec
/// says of a role narrows the search. Nothing after an error, which may be that no layout fits.
///
/// The search has three steps: the shapes of single instances (plan_shapes.hpp), their combinations
/// on the nodes (plan_layouts.hpp), and a full compile of the best (plan_candidates.hpp).
std::optional<Plan> plan(Node spec, std::size_t shortlist, const Volume& volume,
                         const Workspace& workspace, Findings& findings);

/// What `plan --format json` prints.
Node planTree(const Plan& plan);

/// "4×1P dp2 tp8 ep16 + 2×2D dp32 ep32".
std::string layoutText(const Deployment& deployment);
std::string roleLayoutText(const Role& role);

}  // namespace moeconf
