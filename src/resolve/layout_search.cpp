#include "resolve/layout_search.hpp"

namespace moeconf {
namespace {

std::optional<Split> splitInto(Int prefillNodes, const SizeChoices& prefill, Int decodeNodes,
                               const SizeChoices& decode) {
  const auto decodeSize = decode.fill(decodeNodes);
  if (!decodeSize) {
    return std::nullopt;
  }
  const auto prefillSize = prefill.fill(prefillNodes);
  if (!prefillSize) {
    return std::nullopt;
  }
  return Split{*prefillSize, *decodeSize};
}

}  // namespace

bool SizeChoices::allows(const RoleSize& size) const {
  if (!holds(instanceSizes, size.nodes)) {
    return false;
  }
  if (pinnedHosts && size.total() != *pinnedHosts) {
    return false;
  }
  if (instances) {
    return size.instances == *instances;
  }
  return size.instances >= 1 && size.instances <= mostInstances;
}

std::optional<RoleSize> SizeChoices::fill(Int nodes) const {
  for (const Int instanceSize : instanceSizes) {
    const RoleSize size{.instances = nodes / instanceSize, .nodes = instanceSize};
    if (size.total() == nodes && allows(size)) {
      return size;
    }
  }
  return std::nullopt;
}

std::optional<Split> findSplit(Int nodes, const SizeChoices& prefill, const SizeChoices& decode) {
  for (Int smaller = nodes / 2; smaller >= 1; --smaller) {
    const Int larger = nodes - smaller;
    if (const auto split = splitInto(larger, prefill, smaller, decode)) {
      return split;
    }
    if (const auto split = splitInto(smaller, prefill, larger, decode)) {
      return split;
    }
  }
  return std::nullopt;
}

}  // namespace moeconf
