#include "runtimes/vllm/placement_rules.hpp"

#include "runtimes/vllm/server_settings.hpp"
#include "runtimes/vllm/table_rules.hpp"

namespace moeconf::vllm {
namespace {

/// One bit for each of: the flag is given, and it is above 0.
unsigned givenFlagsOf(const Process& process) {
  unsigned bits = process.headless.is(true) ? 1 : 0;
  for (const PlacementCount& entry : kPlacementCounts) {
    const Count& count = process.*entry.member;
    bits = (bits << 2U) | (count.given() ? 2U : 0U) | (count.above(0) ? 1U : 0U);
  }
  return bits;
}

Node placementFlagsOf(const Process& process) {
  Node flags = Node::object({{"data-parallel-address", process.dpAddress.node()},
                             {"master-addr", process.masterAddress.node()}});
  for (const PlacementCount& entry : kPlacementCounts) {
    flags.set(entry.flag, (process.*entry.member).node());
  }

  if (!process.headless.is(false)) {
    flags.set("headless", process.headless.node());
  }
  return flags;
}

}  // namespace

void PlacementChecker::check(const Process& process, const Deployment& deployment,
                             const Role& role) {
  const bool isNew =
      seen_
          .emplace(role.origin.source.get(), role.origin.offset, role.kind, givenFlagsOf(process),
                   process.localRanks.valueOr(-1), process.nodes.valueOr(-1))
          .second;
  if (!isNew) {
    return;
  }

  const Node placement = placementFlagsOf(process);
  const Settings settings(deployment, role, placement);
  checkFlags(placement, settings, findings_);
  checkRelations(processRelations(), settings, findings_);
}

}  // namespace moeconf::vllm
