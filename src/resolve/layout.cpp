#include "resolve/layout.hpp"

namespace moeconf {
namespace {

/// What one role's size may be.
struct Choices {
  std::optional<Int> instances;
  Int maxInstances = 0;
  std::vector<Int> sizes;
  /// Its share of the nodes, where every host is pinned to a role.
  std::optional<Int> total;

  bool allows(const RoleSize& size) const {
    return holds(sizes, size.nodes) && size.total() == total.value_or(size.total()) &&
           (instances ? size.instances == *instances
                      : size.instances >= 1 && size.instances <= maxInstances);
  }

  /// The way to fill this many nodes with the smallest instances.
  std::optional<RoleSize> filling(Int nodes) const {
    for (const Int size : sizes) {
      if (nodes % size == 0 && allows({nodes / size, size})) {
        return RoleSize{nodes / size, size};
      }
    }
    return std::nullopt;
  }
};

/// The tie-break is public and frozen: decode nearest to half; then the smaller decode share; then
/// smaller instances.
std::optional<Split> bestSplit(Int nodes, const Choices& prefill, const Choices& decode) {
  for (Int below = nodes / 2; below >= 1; --below) {
    for (const Int share : {below, nodes - below}) {
      const auto decodeSize = decode.filling(share);
      const auto prefillSize = decodeSize ? prefill.filling(nodes - share) : std::nullopt;
      if (prefillSize) {
        return Split{*prefillSize, *decodeSize};
      }
    }
  }
  return std::nullopt;
}

std::string nearestCounts(Int nodes, const std::function<bool(Int)>& works) {
  std::vector<Int> found;
  for (const Int step : {-1, 1}) {
    Int count = nodes + step;
    while (count >= 1 && count <= kMaxNodes && !works(count)) {
      count += step;
    }
    if (count >= 1 && count <= kMaxNodes) {
      found.push_back(count);
    }
  }
  return found.empty() ? "change the roles' sizes"
                       : formatted("use {} nodes", listed(asText(found)));
}

class LayoutResolver {
 public:
  LayoutResolver(Deployment& deployment, const Count& nodes, const Preset* preset,
                 Findings& findings)
      : deployment_(deployment), nodes_(nodes), preset_(preset), findings_(findings) {}

  bool run() {
    std::vector<Choices> choices;
    for (Role& role : deployment_.roles) {
      choices.push_back(choicesFor(role));
    }
    if (std::ranges::any_of(choices, [](const Choices& each) { return each.sizes.empty(); })) {
      return false;
    }
    if (!nodes_) {
      return withoutNodeCount(choices);
    }
    return deployment_.isMixed() ? mixed(choices[0]) : split(choices[0], choices[1]);
  }

 private:
  /// What the degrees need, where the spec gives enough of them.
  static Count devicesByDegrees(const Role& role) {
    const auto orOne = [](const Count& degree) { return degree.given() ? degree : Count(1, {}); };
    return product({role.dp, role.tp, orOne(role.cp), orOne(role.pp)});
  }

  std::vector<Int> sizesFor(Role& role) {
    const Int perNode = role.devicesPerNode.valueOr(deployment_.hardware->devicesPerNode);
    if (role.nodesPerInstance) {
      return {*role.nodesPerInstance};
    }
    if (preset_ != nullptr) {
      std::vector<Int> sizes = preset_->sizesOf(role.kind, perNode);
      const auto hasGivenDp = [&](Int size) {
        return role.dp && preset_->role(role.kind).valuesFor(size).dp.is(*role.dp);
      };
      if (const auto found = std::ranges::find_if(sizes, hasGivenDp); found != sizes.end()) {
        return {*found};
      }
      return sizes;
    }
    const Count devices = devicesByDegrees(role);
    if (role.kind == RoleKind::Mixed && nodes_ && (nodes_.origin.fromUser() || !devices)) {
      return {std::max<Int>(*nodes_ / role.instances.valueOr(1), 1)};
    }
    if (devices) {
      role.devicesPerNode.fill(std::min(*devices, perNode), devices.origin.derived());
      return {std::min(divideRoundingUp(*devices, perNode), kMaxNodes)};
    }
    const Role& other =
        &role == &deployment_.roles.front() ? deployment_.roles.back() : deployment_.roles.front();
    if (const Count taken = product({other.instances, other.nodesPerInstance});
        taken && nodes_.above(*taken) && role.instances) {
      return {std::max<Int>((*nodes_ - *taken) / *role.instances, 1)};
    }
    if (role.tp && !role.dp.given()) {
      findings_
          .add("missing-value", {role},
               formatted("{} needs a size, since it has no preset", role.name()))
          .help(formatted("set {0}.nodesPerInstance or {0}.dp{1}", role.name(),
                          role.kind == RoleKind::Mixed ? ", or nodes" : ""));
    }
    return {};
  }

  Choices choicesFor(Role& role) {
    Choices choices{role.instances.value, deployment_.mostInstances(), sizesFor(role), {}};
    role.devicesPerNode.fill(deployment_.hardware->devicesPerNode,
                             deployment_.hardwareOrigin.derived());
    const auto& hosts = deployment_.hosts;
    if (nodes_.is(std::ssize(hosts)) && std::ranges::all_of(hosts, [&](const Host& host) {
          return host.role && deployment_.role(*host.role) != nullptr;
        })) {
      choices.total =
          std::ranges::count_if(hosts, [&](const Host& host) { return host.role.is(role.kind); });
    }
    return choices;
  }

  void assign(Role& role, const RoleSize& size) const {
    const Origin origin = (nodes_ ? nodes_.origin : role.origin).derived();
    role.instances.fill(size.instances, origin);
    role.nodesPerInstance.fill(size.nodes, origin);
  }

  bool withoutNodeCount(const std::vector<Choices>& choices) {
    const auto saysNothing = [](const Role& role) {
      return !role.instances && !role.nodesPerInstance && !role.dp;
    };
    if (!deployment_.isMixed() && std::ranges::all_of(deployment_.roles, saysNothing)) {
      findings_.add("missing-value", {}, "the deployment has no size")
          .help("set nodes (--nodes), or each role's instances and nodesPerInstance");
      return false;
    }
    for (std::size_t i = 0; i < choices.size(); ++i) {
      assign(deployment_.roles[i], {choices[i].instances.value_or(1), choices[i].sizes.front()});
    }
    if (deployment_.nodes() <= kMaxNodes) {
      return true;
    }
    const Role& last = deployment_.roles.back();
    findings_.add("limit",
                  {last.instances, last.nodesPerInstance, deployment_.roles.front().instances},
                  formatted("the roles take {} nodes, above the limit of {}", *deployment_.nodes(),
                            kMaxNodes));
    return false;
  }

  static std::string describe(std::string_view role, const Choices& choices) {
    return formatted("{} has {} of {} node{}{}", role,
                     choices.instances ? counted(*choices.instances, "instance")
                                       : formatted("up to {} instances", choices.maxInstances),
                     listed(asText(choices.sizes)), choices.sizes.back() == 1 ? "" : "s",
                     choices.total
                         ? formatted(", on the {} pinned to it", counted(*choices.total, "host"))
                         : "");
  }

  bool fail(std::string roles, const std::function<bool(Int)>& works) {
    Finding& finding = findings_
                           .add("no-layout", {nodes_},
                                formatted("no layout uses exactly {}", counted(*nodes_, "node")))
                           .note(std::move(roles))
                           .help(nearestCounts(*nodes_, works));
    Int fewer = *nodes_;
    while (fewer > 0 && !works(fewer)) {
      --fewer;
    }
    if (fewer == 0 && !deployment_.isMixed()) {
      finding.note("with mixed: {}, the same nodes serve both phases, which takes fewer");
    }
    return false;
  }

  bool mixed(const Choices& choices) {
    const auto size = choices.filling(*nodes_);
    if (!size) {
      return fail(describe("mixed", choices),
                  [&](Int count) { return choices.filling(count).has_value(); });
    }
    assign(deployment_.roles[0], *size);
    return true;
  }

  bool split(const Choices& prefill, const Choices& decode) {
    const std::vector<Split> published =
        preset_ != nullptr ? preset_->layouts : std::vector<Split>();
    const auto vendor = std::ranges::find_if(published, [&](const Split& layout) {
      return layout.prefill.total() + layout.decode.total() == *nodes_ &&
             prefill.allows(layout.prefill) && decode.allows(layout.decode);
    });
    const auto chosen = vendor != published.end() ? *vendor : bestSplit(*nodes_, prefill, decode);
    if (!chosen) {
      return fail(formatted("{}; {}", describe("prefill", prefill), describe("decode", decode)),
                  [&](Int count) { return bestSplit(count, prefill, decode).has_value(); });
    }
    const auto isOpen = [](const Choices& each) {
      return !each.instances || each.sizes.size() > 1;
    };
    if (vendor == published.end() && (isOpen(prefill) || isOpen(decode))) {
      findings_.add(
          "layout-not-vendor", {nodes_},
          formatted("{} nodes as {}×{} prefill + {}×{} decode (instances × nodes) is not one of "
                    "the vendor's layouts",
                    *nodes_, chosen->prefill.instances, chosen->prefill.nodes,
                    chosen->decode.instances, chosen->decode.nodes));
    }
    assign(deployment_.roles[0], chosen->prefill);
    assign(deployment_.roles[1], chosen->decode);
    return true;
  }

  Deployment& deployment_;
  const Count& nodes_;
  const Preset* preset_;
  Findings& findings_;
};

}  // namespace

bool resolveLayout(Deployment& deployment, const Count& nodes, const Preset* preset,
                   Findings& findings) {
  const auto invalid = [](const Count& count) { return count.given() && !count; };
  for (const Role& role : deployment.roles) {
    if (invalid(nodes) || invalid(role.instances) || invalid(role.nodesPerInstance) ||
        invalid(role.devicesPerNode)) {
      return false;
    }
  }
  return LayoutResolver(deployment, nodes, preset, findings).run();
}

}  // namespace moeconf
