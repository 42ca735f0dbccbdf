#pragma once

#include "pipeline/plan.hpp"
#include "pipeline/plan_layouts.hpp"

namespace moeconf {

enum class Targets { MayBeMissed, MustBeMet };

/// Turns the best layouts into specs and compiles them. Only a full compile sees the roles
/// together, and the files themselves.
class CandidateSearch {
 public:
  CandidateSearch(const PlanBasis& basis, const Volume& volume, const Workspace& workspace);

  /// Must be called before the functions that need layouts.
  void findShapes(Int mostNodes);

  /// Up to `length` candidates on exactly this many nodes.
  std::vector<Candidate> shortlist(Int nodes, std::size_t length, Targets targets);

  /// What the presets give on this many nodes: prefill and decode if they can, and else mixed.
  std::optional<Candidate> vendorCandidate(Int nodes);

  /// Whether `shortlist` would find a candidate, if the spec had enough hosts.
  bool hasCandidateOn(Int nodes);

  std::optional<double> mostTokensPerNode() const { return layouts_.mostTokensPerNode(); }
  const Workload& workload() const { return basis_.deployment.workload; }

  /// The error that last ruled out a shape or a layout.
  const std::optional<Diagnostic>& lastError() const { return lastError_; }

 private:
  std::optional<Candidate> compileCandidate(Node spec);

  const PlanBasis& basis_;
  const Volume& volume_;
  const Workspace& workspace_;
  LayoutSearch layouts_;
  std::optional<Diagnostic> lastError_;
};

}  // namespace moeconf
