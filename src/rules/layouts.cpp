#include "rules/layouts.hpp"

#include <cmath>
#include <tuple>

#include "catalog/hardware_catalog.hpp"
#include "rules/layout_judge.hpp"
#include "rules/rules.hpp"
#include "sizing/memory.hpp"

namespace moeconf {
namespace {

/// No larger instance is suggested.
constexpr Int kMostSuggestedNodes = 16;

constexpr std::array kAttentionDegrees{&InstanceLayout::dp, &InstanceLayout::tp,
                                       &InstanceLayout::cp, &InstanceLayout::sp,
                                       &InstanceLayout::pp};

Int nodeDevicesOf(const Deployment& deployment) {
  return deployment.hardware != nullptr ? deployment.hardware->devicesPerNode
                                        : mostDevicesPerNode();
}

/// The same for twice as much as for half as much.
double distanceBetween(Int one, Int other) {
  return std::abs(std::log2(static_cast<double>(one) / static_cast<double>(other)));
}

class LayoutFinder {
 public:
  LayoutFinder(const Deployment& deployment, const Role& role, const InstanceLayout& current)
      : deployment_(deployment),
        role_(role),
        current_(current),
        judge_(deployment, role, current),
        trial_(role) {}

  std::optional<LayoutSuggestion> nearest(const LayoutTest& isWanted) {
    // On its own nodes, a role may stay as short of memory as it is: that is another finding.
    const Headroom ownHeadroom = headroomWith(current_);
    const Headroom leastOnOwnNodes = std::min(ownHeadroom, Headroom::Doubtful);

    std::optional<LayoutSuggestion> lastResort;
    for (const Int nodes : nodeCountsByDistance()) {
      std::vector<InstanceLayout> layouts = soundLayoutsOn(nodes);
      std::erase_if(layouts, std::not_fn(isWanted));
      std::ranges::stable_sort(layouts, {}, [&](const auto& each) { return differenceTo(each); });

      std::optional<InstanceLayout> found = firstWith(Headroom::Tight, layouts);
      if (!found && nodes == current_.nodes) {
        found = firstWith(leastOnOwnNodes, layouts);
      }
      if (found) {
        return LayoutSuggestion{.layout = *found};
      }

      if (!lastResort && !layouts.empty()) {
        lastResort = {.layout = layouts.front(),
                      .runsOutOfMemory = headroomWith(layouts.front()) < leastOnOwnNodes};
      }
    }
    return lastResort;
  }

 private:
  // The candidates.

  std::vector<Int> nodeCountsByDistance() const {
    Int most = kMostSuggestedNodes;
    if (const auto& limits = deployment_.launcher().limits) {
      most = std::min(most, limits->nodesOf(role_.kind).value_or(most));
    }

    std::vector<Int> counts{current_.nodes};
    for (Int nodes = 1; nodes <= most; ++nodes) {
      if (nodes != current_.nodes) {
        counts.push_back(nodes);
      }
    }
    std::ranges::stable_sort(counts, {},
                             [&](Int nodes) { return std::abs(nodes - current_.nodes); });
    return counts;
  }

  /// Only a mixed instance on one node may use a part of it.
  std::vector<Int> deviceCountsOn(Int nodes) const {
    const Int wholeNode = nodeDevicesOf(deployment_);
    std::vector<Int> counts{wholeNode};
    if (nodes == 1 && role_.kind == RoleKind::Mixed) {
      counts = divisors(wholeNode);
    }

    const Int most =
        deployment_.hardware != nullptr ? deployment_.hardware->mostDevicesPerNode : wholeNode;
    const Int own = current_.devicesPerNode;
    if (nodes == current_.nodes && own <= most && !holds(counts, own)) {
      counts.push_back(own);
    }
    return counts;
  }

  /// A degree that the role does not use is not brought in. One that it uses may shrink.
  static std::vector<Int> atMost(Int limit, Int devices) {
    std::vector<Int> degrees = divisors(devices);
    std::erase_if(degrees, [&](Int degree) { return degree > limit; });
    return degrees;
  }

  std::vector<InstanceLayout> soundLayoutsOn(Int nodes) const {
    std::vector<InstanceLayout> layouts;
    for (const Int devicesPerNode : deviceCountsOn(nodes)) {
      const Int devices = nodes * devicesPerNode;
      for (const Int pp : atMost(current_.pp, devices)) {
        addStageLayouts({.nodes = nodes, .devicesPerNode = devicesPerNode, .pp = pp}, layouts);
      }
    }
    return layouts;
  }

  /// `layout` has its size and pp.
  void addStageLayouts(InstanceLayout layout, std::vector<InstanceLayout>& layouts) const {
    const Int stageDevices = layout.devices() / layout.pp;
    for (const InstanceLayout& experts : soundExpertLayouts(layout)) {
      layout = experts;
      for (const Int cp : atMost(current_.cp, stageDevices)) {
        for (const Int tp : divisors(stageDevices / cp)) {
          layout.cp = cp;
          layout.tp = tp;
          layout.dp = stageDevices / cp / tp;
          addWithEachSp(layout, layouts);
        }
      }
    }
  }

  void addWithEachSp(InstanceLayout layout, std::vector<InstanceLayout>& layouts) const {
    const bool usesSp = current_.sp > 1 || current_.cp > 1;
    for (const Int sp : atMost(usesSp ? layout.tp : 1, layout.tp)) {
      layout.sp = sp;
      if (judge_.attentionIsSound(layout)) {
        layouts.push_back(layout);
      }
    }
  }

  std::vector<InstanceLayout> soundExpertLayouts(InstanceLayout layout) const {
    std::vector<std::optional<Int>> levels{current_.epLevel};
    for (const Int level : {1, 2}) {
      if (deployment_.runtime().takes("ep_level") && current_.epLevel != level) {
        levels.emplace_back(level);
      }
    }

    const Int stageDevices = layout.devices() / layout.pp;
    std::vector<InstanceLayout> layouts;
    for (const Int moeTp : divisors(stageDevices)) {
      layout.moeTp = moeTp;
      layout.moeEp = stageDevices / moeTp;
      for (const std::optional<Int>& level : levels) {
        layout.epLevel = level;
        if (judge_.expertsAreSound(layout)) {
          layouts.push_back(layout);
        }
      }
    }
    return layouts;
  }

  // What is near.

  /// The values that the user must think about. Experts that are split in the same way just follow
  /// the devices, and so does the size of an instance that a script does not state.
  Int changesTo(const InstanceLayout& layout) const {
    const auto differs = [&](auto degree) { return layout.*degree != current_.*degree; };
    const bool splitsExpertsAlike =
        layout.moeTp == current_.moeTp || (layout.moeEp == 1 && current_.moeEp == 1);
    const bool changesStatedSize = role_.devices() && differs(&InstanceLayout::devicesPerNode);

    const std::array others{!splitsExpertsAlike, changesStatedSize,
                            layout.epLevel != current_.epLevel};
    return std::ranges::count_if(kAttentionDegrees, differs) + std::ranges::count(others, true);
  }

  /// A tp group that spans nodes is slow, so it comes last. Ties go by how far tp and the devices
  /// move.
  std::tuple<bool, Int, double, double> differenceTo(const InstanceLayout& layout) const {
    const bool startsToSpanNodes = layout.tp > layout.devicesPerNode && layout.tp != current_.tp;
    return {startsToSpanNodes, changesTo(layout), distanceBetween(layout.tp, current_.tp),
            distanceBetween(layout.devices(), current_.devices())};
  }

  // What fits.

  Headroom headroomWith(const InstanceLayout& layout) {
    applyLayout(layout, trial_);
    return estimateMemory(deployment_, trial_).headroom();
  }

  std::optional<InstanceLayout> firstWith(Headroom least,
                                          const std::vector<InstanceLayout>& layouts) {
    const auto found = std::ranges::find_if(
        layouts, [&](const InstanceLayout& layout) { return headroomWith(layout) >= least; });
    return found == layouts.end() ? std::nullopt : std::optional(*found);
  }

  const Deployment& deployment_;
  const Role& role_;
  InstanceLayout current_;
  LayoutJudge judge_;
  /// The role with the layout that was last estimated.
  Role trial_;
};

}  // namespace

std::optional<InstanceLayout> layoutOf(const Deployment& deployment, const Role& role) {
  const Count stages = deployment.runtime().stagesOf(role);
  const Count devices = instanceDevices(deployment, role);
  const Count degrees =
      product({role.dp, role.tp, role.cp, role.sp, stages, role.moeEp, role.moeTp});
  if (!degrees || !devices || *devices > kMaxNodes * mostDevicesPerNode()) {
    return std::nullopt;
  }

  InstanceLayout layout{.dp = *role.dp,
                        .tp = *role.tp,
                        .cp = *role.cp,
                        .sp = *role.sp,
                        .pp = *stages,
                        .moeEp = *role.moeEp,
                        .moeTp = *role.moeTp,
                        .epLevel = role.epLevel.value};
  if (role.devices()) {
    layout.nodes = *role.nodesPerInstance;
    layout.devicesPerNode = *role.devicesPerNode;
  } else {
    layout.devicesPerNode = std::min(*devices, nodeDevicesOf(deployment));
    layout.nodes = divideRoundingUp(*devices, layout.devicesPerNode);
  }
  return layout;
}

void applyLayout(const InstanceLayout& layout, Role& role) {
  role.nodesPerInstance.value = layout.nodes;
  role.devicesPerNode.value = layout.devicesPerNode;
  role.dp.value = layout.dp;
  role.tp.value = layout.tp;
  role.cp.value = layout.cp;
  role.sp.value = layout.sp;
  role.pp.value = layout.pp;
  role.moeEp.value = layout.moeEp;
  role.moeTp.value = layout.moeTp;
  role.epLevel.value = layout.epLevel;
}

std::optional<LayoutSuggestion> nearestLayout(const Deployment& deployment, const Role& role,
                                              const LayoutTest& isWanted) {
  const std::optional<InstanceLayout> current = layoutOf(deployment, role);
  if (!current) {
    return std::nullopt;
  }
  return LayoutFinder(deployment, role, *current).nearest(isWanted);
}

}  // namespace moeconf
