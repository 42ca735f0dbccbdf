#include "pipeline/plan_degrees.hpp"

#include <bit>

namespace moeconf {
namespace {

std::vector<Int> tpChoices(Int devices, Int devicesPerNode) {
  constexpr Int kMostNodesInTpGroup = 2;

  std::vector<Int> choices = divisors(devices);
  std::erase_if(choices, [&](Int tp) {
    return !isPowerOfTwo(tp) || tp > kMostNodesInTpGroup * devicesPerNode;
  });
  return choices;
}

/// Unless it is asked for, context parallelism is tried only for roles that prefill, and only where
/// it leaves dp at 1.
std::vector<Int> cpChoices(RoleKind kind, Int devices, Int tp, std::optional<Int> asked,
                           const Deployment& base) {
  constexpr Int kUsualCp = 2;

  if (asked) {
    return devices % (tp * *asked) == 0 ? std::vector{*asked} : std::vector<Int>();
  }
  if (base.runtime().usesCp && kind != RoleKind::Decode && devices == tp * kUsualCp) {
    return {1, kUsualCp};
  }
  return {1};
}

std::vector<Int> expertTpChoices(RoleKind kind, Int nodes, Int devices, const Deployment& base) {
  if (!base.model.shape->isMoe()) {
    return {devices};
  }

  const auto isWorthTrying = [&](Int expertTp) {
    const bool isEpAlone = expertTp == 1;
    const bool isTpAloneOnOneNode = expertTp == devices && nodes == 1;
    const bool isUsualCombination =
        kind != RoleKind::Decode && holds(base.runtime().usualExpertTp, expertTp);
    return isEpAlone || isTpAloneOnOneNode || isUsualCombination;
  };

  std::vector<Int> choices;
  std::ranges::copy_if(divisors(devices), std::back_inserter(choices), isWorthTrying);
  return choices;
}

}  // namespace

std::vector<Node> sectionsToTry(RoleKind kind, Int nodes, Int devicesPerNode,
                                std::optional<Int> askedCp, const Deployment& base) {
  const Int devices = nodes * devicesPerNode;
  const std::vector<Int> expertTps = expertTpChoices(kind, nodes, devices, base);

  std::vector<Node> sections;
  for (const Int tp : tpChoices(devices, devicesPerNode)) {
    for (const Int cp : cpChoices(kind, devices, tp, askedCp, base)) {
      for (const Int expertTp : expertTps) {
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

bool isPowerOfTwo(Int number) {
  return std::has_single_bit(static_cast<std::uint64_t>(number));
}

}  // namespace moeconf
