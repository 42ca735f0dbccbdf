// A plan as a tree, and a layout as one line of text.
#include "pipeline/plan.hpp"

namespace moeconf {
namespace {

Node candidateTree(const Candidate& candidate) {
  return Node::object({{"layout", layoutText(candidate.deployment)},
                       {"tied", candidate.tied},
                       {"spec", candidate.spec},
                       {"estimate", estimateTree(candidate.deployment, {}, candidate.estimate)}});
}

char letterOf(RoleKind kind) {
  // In the order of `RoleKind`.
  constexpr std::array<char, kRoleKinds.size()> kLetters = {'P', 'D', 'M'};
  return kLetters.at(static_cast<std::size_t>(kind));
}

}  // namespace

Node planTree(const Plan& plan) {
  Node candidates = Node::array();
  for (const Candidate& candidate : plan.candidates) {
    candidates.push(candidateTree(candidate));
  }

  Node tree = Node::object({{"nodes", plan.nodes}, {"candidates", std::move(candidates)}});
  if (plan.vendor) {
    tree.set("vendor", candidateTree(*plan.vendor));
  }
  return tree;
}

std::string roleLayoutText(const Role& role) {
  std::string text = formatted("{}×{}{}", role.instances.valueOr(1),
                               role.nodesPerInstance.valueOr(1), letterOf(role.kind));

  const auto addDegree = [&](std::string_view name, const Count& degree) {
    if (degree.above(1)) {
      text += formatted(" {}{}", name, *degree);
    }
  };
  addDegree("dp", role.dp);
  addDegree("cp", role.cp);
  addDegree("tp", role.tp);
  addDegree("pp", role.pp);
  addDegree("ep", role.moeEp);
  return text;
}

std::string layoutText(const Deployment& deployment) {
  Strings parts;
  for (const Role& role : deployment.roles) {
    parts.push_back(roleLayoutText(role));
  }
  return join(parts, " + ");
}

}  // namespace moeconf
