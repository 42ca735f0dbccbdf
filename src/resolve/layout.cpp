#include "resolve/layout.hpp"

#include "resolve/given.hpp"
#include "resolve/layout_search.hpp"

namespace moeconf {
namespace {

/// Tells whether some layout uses exactly this many nodes.
using HasLayout = std::function<bool(Int nodes)>;

std::optional<Int> nextSmallerCount(Int nodes, const HasLayout& hasLayout) {
  for (Int count = nodes - 1; count >= 1; --count) {
    if (hasLayout(count)) {
      return count;
    }
  }
  return std::nullopt;
}

std::optional<Int> nextLargerCount(Int nodes, const HasLayout& hasLayout) {
  for (Int count = nodes + 1; count <= kMaxNodes; ++count) {
    if (hasLayout(count)) {
      return count;
    }
  }
  return std::nullopt;
}

/// The count follows from the hosts, so only more hosts can raise it.
std::string adviceOnHostCount(std::optional<Int> smaller, std::optional<Int> larger) {
  Strings ways;
  if (smaller) {
    ways.push_back(formatted("set nodes: {}", *smaller));
  }
  if (larger) {
    ways.push_back(formatted("list {} hosts", *larger));
  }
  return join(ways, ", or ");
}

std::string adviceOnNodeCount(std::optional<Int> smaller, std::optional<Int> larger) {
  std::vector<Int> counts;
  for (const std::optional<Int>& count : {smaller, larger}) {
    if (count) {
      counts.push_back(*count);
    }
  }

  if (counts.empty()) {
    return "change the roles' sizes";
  }
  return formatted("use {} nodes", listed(asText(counts)));
}

/// "decode has up to 20 instances of 2, 4 or 8 nodes".
std::string describeChoices(RoleKind kind, const SizeChoices& choices) {
  std::string instances = formatted("up to {} instances", choices.mostInstances);
  if (choices.instances) {
    instances = counted(*choices.instances, "instance");
  }

  const std::string_view unit = choices.instanceSizes.back() == 1 ? "node" : "nodes";
  std::string text = formatted("{} has {} of {} {}", nameOf(kind), instances,
                               listed(asText(choices.instanceSizes)), unit);
  if (choices.pinnedHosts) {
    text += formatted(", on the {} pinned to it", counted(*choices.pinnedHosts, "host"));
  }
  return text;
}

/// The devices that an instance needs. Unknown unless the spec gives dp and tp.
Count devicesByDegrees(const Role& role) {
  const auto orOne = [](const Count& degree) { return degree.given() ? degree : Count(1, {}); };
  return product({role.dp, role.tp, orOne(role.cp), orOne(role.pp)});
}

/// The devices that the spec's degrees need, with the preset's for those that it leaves out.
Count devicesWithPreset(Role role, const Role& preset) {
  role.tp.fill(preset.tp);
  role.cp.fill(preset.cp);
  role.pp.fill(preset.pp);
  return devicesByDegrees(role);
}

/// If the spec gives a dp, it means the size that its degrees fill. If they fill none, it means the
/// size for which the preset has that dp.
std::vector<Int> sizesInPreset(const Role& role, const RolePreset& preset, Int devicesPerNode) {
  std::vector<Int> sizes = preset.sizes(devicesPerNode);
  if (!role.dp) {
    return sizes;
  }

  for (const Int size : sizes) {
    if (devicesWithPreset(role, preset.valuesFor(size)).is(size * devicesPerNode)) {
      return {size};
    }
  }
  for (const Int size : sizes) {
    if (preset.valuesFor(size).dp.is(*role.dp)) {
      return {size};
    }
  }
  return sizes;
}

/// The size of each instance if they share the nodes. It is rounded down, and the search for a
/// layout reports a remainder.
Int sharedEqually(Int nodes, Int instances) {
  return std::max<Int>(nodes / instances, 1);
}

bool hasInvalidSize(const Role& role) {
  return isInvalid(role.instances) || isInvalid(role.nodesPerInstance) ||
         isInvalid(role.devicesPerNode);
}

bool saysNothingOfSize(const Role& role) {
  return !role.instances && !role.nodesPerInstance && !role.dp;
}

class LayoutResolver {
 public:
  LayoutResolver(Deployment& deployment, const Count& nodes, const Preset* preset,
                 Findings& findings)
      : deployment_(deployment), nodes_(nodes), preset_(preset), findings_(findings) {}

  bool run() {
    std::vector<SizeChoices> choices;
    for (Role& role : deployment_.roles) {
      choices.push_back(choicesFor(role));
    }
    const auto hasNoSize = [](const SizeChoices& each) { return each.instanceSizes.empty(); };
    if (std::ranges::any_of(choices, hasNoSize)) {
      return false;
    }

    if (!nodes_) {
      return sizeByRoles(choices);
    }
    if (deployment_.isMixed()) {
      return fillWithMixed(choices.front());
    }
    return divideNodes(choices.front(), choices.back());
  }

 private:
  // What each role's size may be.

  /// Also settles the role's devices per node.
  SizeChoices choicesFor(Role& role) {
    if (preset_ != nullptr && preset_->isRecipe) {
      role.devicesPerNode.fill(preset_->role(role.kind).valuesFor(std::nullopt).devicesPerNode);
    }

    SizeChoices choices{.instances = role.instances.value,
                        .mostInstances = deployment_.mostInstances(),
                        .instanceSizes = instanceSizes(role),
                        .pinnedHosts = hostsPinnedTo(role)};
    role.devicesPerNode.fill(deployment_.hardware->devicesPerNode,
                             deployment_.hardwareOrigin.derived());
    return choices;
  }

  /// Empty after an error.
  std::vector<Int> instanceSizes(Role& role) {
    if (role.nodesPerInstance) {
      return {*role.nodesPerInstance};
    }

    const Int devicesPerNode = role.devicesPerNode.valueOr(deployment_.hardware->devicesPerNode);
    if (preset_ != nullptr) {
      return sizesInPreset(role, preset_->role(role.kind), devicesPerNode);
    }

    // The degrees count for more than a node count that only follows from the hosts.
    const Count devices = devicesByDegrees(role);
    const bool nodesDecide = nodes_ && (nodes_.origin.fromUser() || !devices);
    if (role.kind == RoleKind::Mixed && nodesDecide) {
      return {sharedEqually(*nodes_, role.instances.valueOr(1))};
    }
    if (devices) {
      // A small instance uses only a part of its node.
      role.devicesPerNode.fill(std::min(*devices, devicesPerNode), devices.origin.derived());
      return {std::min(divideRoundingUp(*devices, devicesPerNode), kMaxNodes)};
    }

    if (const auto left = nodesLeftFor(role); left && role.instances) {
      return {sharedEqually(*left, *role.instances)};
    }
    reportMissingSize(role);
    return {};
  }

  /// The nodes that the other role does not take, if that is known and there are any.
  std::optional<Int> nodesLeftFor(const Role& role) const {
    const auto& roles = deployment_.roles;
    const Role& other = role.kind == RoleKind::Prefill ? roles.back() : roles.front();
    const Count taken = product({other.instances, other.nodesPerInstance});
    if (!taken || !nodes_.above(*taken)) {
      return std::nullopt;
    }
    return *nodes_ - *taken;
  }

  std::optional<Int> hostsPinnedTo(const Role& role) const {
    const std::vector<Host>& hosts = deployment_.hosts;
    const auto isPinned = [&](const Host& host) {
      return host.role && deployment_.role(*host.role) != nullptr;
    };
    const bool usesEveryHost = nodes_.is(std::ssize(hosts));
    if (!usesEveryHost || !std::ranges::all_of(hosts, isPinned)) {
      return std::nullopt;
    }
    return std::ranges::count_if(hosts, [&](const Host& host) { return host.role.is(role.kind); });
  }

  void reportMissingSize(const Role& role) {
    // Otherwise the cause is an invalid degree, which has been reported.
    const bool lacksDp = role.tp && !role.dp.given();
    if (!lacksDp) {
      return;
    }

    std::string help = formatted("set {0}.nodesPerInstance or {0}.dp", role.name());
    if (role.kind == RoleKind::Mixed) {
      help += ", or nodes";
    }
    findings_
        .add("missing-value", {role},
             formatted("{} needs a size, since it has no preset", role.name()))
        .help(std::move(help));
  }

  // Choosing among those sizes.

  void assign(Role& role, const RoleSize& size) const {
    const Origin& cause = nodes_ ? nodes_.origin : role.origin;
    role.instances.fill(size.instances, cause.derived());
    role.nodesPerInstance.fill(size.nodes, cause.derived());
  }

  /// Without a node count, each role gets the smallest size that it may have.
  bool sizeByRoles(const std::vector<SizeChoices>& choices) {
    std::vector<Role>& roles = deployment_.roles;
    const bool isOpen = !deployment_.isMixed() && std::ranges::all_of(roles, saysNothingOfSize);
    if (isOpen && deployment_.followsRecipe) {
      assign(roles.front(), preset_->layouts.front().prefill);
      assign(roles.back(), preset_->layouts.front().decode);
      return true;
    }
    if (isOpen) {
      findings_.add("missing-value", {}, "the deployment has no size")
          .help("set nodes (--nodes), or each role's instances and nodesPerInstance");
      return false;
    }

    for (std::size_t i = 0; i < roles.size(); ++i) {
      assign(roles[i], {choices[i].instances.value_or(1), choices[i].instanceSizes.front()});
    }

    const Int total = deployment_.nodes().value();
    if (total > kMaxNodes) {
      findings_.add(
          "limit", {roles.back().instances, roles.back().nodesPerInstance, roles.front().instances},
          formatted("the roles take {} nodes, above the limit of {}", total, kMaxNodes));
      return false;
    }
    return true;
  }

  bool fillWithMixed(const SizeChoices& choices) {
    const auto size = choices.fill(*nodes_);
    if (!size) {
      reportNoLayout(describeChoices(RoleKind::Mixed, choices),
                     [&](Int nodes) { return choices.fill(nodes).has_value(); });
      return false;
    }

    assign(deployment_.roles.front(), *size);
    return true;
  }

  bool divideNodes(const SizeChoices& prefill, const SizeChoices& decode) {
    const auto published = publishedSplit(prefill, decode);
    const auto split = published ? published : findSplit(*nodes_, prefill, decode);
    if (!split) {
      reportNoLayout(formatted("{}; {}", describeChoices(RoleKind::Prefill, prefill),
                               describeChoices(RoleKind::Decode, decode)),
                     [&](Int nodes) { return findSplit(nodes, prefill, decode).has_value(); });
      return false;
    }

    const bool hadChoice = prefill.isOpen() || decode.isOpen();
    if (hadChoice && !published) {
      noteLayoutNotVendor(*split);
    }
    assign(deployment_.roles.front(), split->prefill);
    assign(deployment_.roles.back(), split->decode);
    return true;
  }

  std::optional<Split> publishedSplit(const SizeChoices& prefill, const SizeChoices& decode) const {
    if (preset_ == nullptr) {
      return std::nullopt;
    }

    for (const Split& layout : preset_->layouts) {
      const bool isAllowed = prefill.allows(layout.prefill) && decode.allows(layout.decode);
      if (isAllowed && layout.total() == *nodes_) {
        return layout;
      }
    }
    return std::nullopt;
  }

  void noteLayoutNotVendor(const Split& split) {
    findings_.add("layout-not-vendor", {nodes_},
                  formatted("{} nodes as {}×{} prefill + {}×{} decode (instances × nodes) is not "
                            "one of the vendor's layouts",
                            *nodes_, split.prefill.instances, split.prefill.nodes,
                            split.decode.instances, split.decode.nodes));
  }

  void reportNoLayout(std::string allowedSizes, const HasLayout& hasLayout) {
    const auto smaller = nextSmallerCount(*nodes_, hasLayout);
    const auto larger = nextLargerCount(*nodes_, hasLayout);

    Finding& finding = findings_.add(
        "no-layout", {nodes_}, formatted("no layout uses exactly {}", counted(*nodes_, "node")));
    const bool countsHosts = !nodes_.origin.fromUser() && (smaller || larger);
    finding.note(std::move(allowedSizes))
        .help(countsHosts ? adviceOnHostCount(smaller, larger)
                          : adviceOnNodeCount(smaller, larger));
    if (!smaller && !deployment_.isMixed()) {
      finding.note(
          "with mixed: {}, the same nodes serve both phases, which takes fewer; moeconf init "
          "prints such a spec");
    }
  }

  Deployment& deployment_;
  const Count& nodes_;
  const Preset* preset_;
  Findings& findings_;
};

}  // namespace

bool resolveLayout(Deployment& deployment, const Count& nodes, const Preset* preset,
                   Findings& findings) {
  if (isInvalid(nodes) || std::ranges::any_of(deployment.roles, hasInvalidSize)) {
    return false;
  }
  return LayoutResolver(deployment, nodes, preset, findings).run();
}

}  // namespace moeconf
