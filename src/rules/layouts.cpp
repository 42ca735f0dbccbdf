#include "rules/layouts.hpp"

#include <cmath>
#include <tuple>

#include "catalog/hardware_catalog.hpp"
#include "rules/rules.hpp"
#include "sizing/memory.hpp"

namespace moeconf {
namespace {

/// No larger instance is suggested.
constexpr Int kMostSuggestedNodes = 16;
/// The vendor's manuals allow no more.
constexpr Int kMostSuggestedCp = 2;
constexpr Int kAllToAllLevel = static_cast<Int>(EpLevel::AllToAll);

constexpr std::array kLayoutNumbers{&InstanceLayout::devicesPerNode,
                                    &InstanceLayout::dp,
                                    &InstanceLayout::tp,
                                    &InstanceLayout::cp,
                                    &InstanceLayout::sp,
                                    &InstanceLayout::pp,
                                    &InstanceLayout::moeEp,
                                    &InstanceLayout::moeTp};

Int nodeDevicesOf(const Deployment& deployment) {
  return deployment.hardware != nullptr ? deployment.hardware->devicesPerNode
                                        : mostDevicesPerNode();
}

bool oneDividesOther(Int one, Int other) {
  return one % other == 0 || other % one == 0;
}

/// The same for twice as much as for half as much.
double distanceBetween(Int one, Int other) {
  return std::abs(std::log2(static_cast<double>(one) / static_cast<double>(other)));
}

class LayoutFinder {
 public:
  LayoutFinder(const Deployment& deployment, const Role& role, const InstanceLayout& current)
      : deployment_(deployment),
        runtime_(deployment.runtime()),
        shape_(deployment.model.shape),
        role_(role),
        current_(current),
        trial_(role) {}

  std::optional<InstanceLayout> nearest(const LayoutTest& isWanted) {
    std::optional<InstanceLayout> tooLarge;
    for (const Int nodes : nodeCountsByDistance()) {
      std::vector<InstanceLayout> layouts = soundLayoutsOn(nodes);
      std::erase_if(layouts, std::not_fn(isWanted));
      if (layouts.empty()) {
        continue;
      }

      std::ranges::stable_sort(layouts, {}, [&](const auto& each) { return differenceTo(each); });
      const auto fitting =
          std::ranges::find_if(layouts, [&](const auto& each) { return mayFit(each); });
      if (fitting != layouts.end()) {
        return *fitting;
      }

      // The rule on memory has its own say about these nodes.
      if (nodes == current_.nodes) {
        return layouts.front();
      }
      tooLarge = tooLarge.value_or(layouts.front());
    }
    return tooLarge;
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
    const std::vector<InstanceLayout> expertLayouts = soundExpertLayouts(layout);

    for (const InstanceLayout& experts : expertLayouts) {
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
    if (!tpIsSound(layout) || !cpIsSound(layout) || !suitsKimi(layout)) {
      return;
    }

    const bool usesSp = current_.sp > 1 || current_.cp > 1;
    for (const Int sp : atMost(usesSp ? layout.tp : 1, layout.tp)) {
      layout.sp = sp;
      if (spIsSound(layout) && suitsOtherRole(layout)) {
        layouts.push_back(layout);
      }
    }
  }

  std::vector<InstanceLayout> soundExpertLayouts(InstanceLayout layout) const {
    std::vector<std::optional<Int>> levels{current_.epLevel};
    for (const Int level : {1, 2}) {
      if (runtime_.takes("ep_level") && current_.epLevel != level) {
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
        if (moeEpIsSound(layout) && moeTpIsSound(layout)) {
          layouts.push_back(layout);
        }
      }
    }
    return layouts;
  }

  // What is sound.

  bool tpIsSound(const InstanceLayout& layout) const {
    if (shape_ && !suitsHeads(*shape_, layout.tp)) {
      return false;
    }

    const Int rankDevices = layout.tp * layout.pp;
    if (!oneDividesOther(rankDevices * layout.cp, layout.devicesPerNode)) {
      return false;
    }

    // Only a launcher that leaves the ranks to moeconf can spread one over several nodes.
    if (deployment_.launcher().placesRanks) {
      return layout.devicesPerNode % rankDevices == 0;
    }
    return layout.devicesPerNode % layout.tp == 0 || layout.tp == layout.devices();
  }

  bool cpIsSound(const InstanceLayout& layout) const {
    if (layout.cp == 1) {
      return true;
    }
    const bool isUsualDegree = layout.cp <= kMostSuggestedCp || layout.cp == current_.cp;
    return isUsualDegree && layout.dp == 1 && layout.pp == 1 && role_.kind != RoleKind::Decode;
  }

  bool spIsSound(const InstanceLayout& layout) const {
    const bool isSparse = shape_ && shape_->attention == Attention::SparseMla;
    if (runtime_.tiesSpToTp && layout.cp > 1 && !isSparse) {
      return layout.sp == layout.tp;
    }
    if (runtime_.tiesSpToTp || isSparse) {
      return layout.sp == 1 || layout.sp == layout.tp;
    }

    // With GQA, only the devices that hold the same KV head can share its cache.
    const bool hasKvHeads = shape_ && shape_->attention == Attention::Gqa;
    return !hasKvHeads || std::max<Int>(layout.tp / shape_->kvHeads, 1) % layout.sp == 0;
  }

  bool moeEpIsSound(const InstanceLayout& layout) const {
    if (role_.tuning.expertsPlacedByMap) {
      return layout.moeEp > 1;
    }
    if (!shape_ || layout.moeEp == 1) {
      return true;
    }
    return shape_->isMoe() && splitsExpertsEvenly(*shape_, role_.tuning, layout.moeEp);
  }

  bool moeTpIsSound(const InstanceLayout& layout) const {
    const bool isDense = shape_ && !shape_->isMoe();
    if (layout.moeTp == 1 || isDense) {
      return true;
    }
    if (shape_ && shape_->expertWidth % layout.moeTp != 0) {
      return false;
    }

    const bool staysInNode = layout.moeTp <= layout.devicesPerNode;
    if (layout.moeEp == 1) {
      return staysInNode || current_.moeEp == 1;
    }

    const bool levelAllowsIt =
        layout.epLevel != kAllToAllLevel || deployment_.model.is(ModelFamily::QwenMoe);
    const bool isOwnOrUsual = layout.moeTp == current_.moeTp || layout.moeEp == current_.moeEp ||
                              holds(runtime_.usualExpertTp, layout.moeTp);
    return !runtime_.expertParallelFlag && staysInNode && levelAllowsIt && isOwnOrUsual;
  }

  bool suitsKimi(const InstanceLayout& layout) const {
    if (!runtime_.fewestKimiGroups || !deployment_.model.is(ModelFamily::Kimi)) {
      return true;
    }
    return layout.devices() / layout.tp >= *runtime_.fewestKimiGroups && layout.moeTp == 1 &&
           layout.epLevel == kAllToAllLevel;
  }

  /// The cache can move only if decode's degrees divide prefill's.
  bool suitsOtherRole(const InstanceLayout& layout) const {
    if (role_.kind == RoleKind::Prefill) {
      const Role* decode = deployment_.role(RoleKind::Decode);
      const bool linksToday =
          decode != nullptr && decode->tp.above(0) && current_.tp % *decode->tp == 0;
      return !linksToday || layout.tp % *decode->tp == 0;
    }
    if (role_.kind == RoleKind::Mixed) {
      return true;
    }

    const Role* prefill = deployment_.role(RoleKind::Prefill);
    const auto divides = [](Int degree, const Count& whole) {
      return !whole || *whole % degree == 0;
    };
    const bool links =
        prefill == nullptr || (divides(layout.tp, prefill->tp) &&
                               divides(layout.sp, product({prefill->cp, prefill->sp})));
    return links && layout.pp == 1;
  }

  // What is near.

  /// The number of values that change, then how far tp and the devices move.
  std::tuple<std::ptrdiff_t, double, double> differenceTo(const InstanceLayout& layout) const {
    const auto differs = [&](auto number) { return layout.*number != current_.*number; };
    std::ptrdiff_t changes = std::ranges::count_if(kLayoutNumbers, differs);
    if (layout.epLevel != current_.epLevel) {
      ++changes;
    }
    return {changes, distanceBetween(layout.tp, current_.tp),
            distanceBetween(layout.devices(), current_.devices())};
  }

  bool mayFit(const InstanceLayout& layout) {
    applyLayout(layout, trial_);
    const MemoryEstimate memory = estimateMemory(deployment_, trial_);
    return memory.verdict == Verdict::Unknown || memory.holdsOneRequest();
  }

  const Deployment& deployment_;
  const RuntimeTraits& runtime_;
  const std::optional<ModelShape>& shape_;
  const Role& role_;
  InstanceLayout current_;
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

bool suitsHeads(const ModelShape& shape, Int tp) {
  // With more devices than KV heads, each head is copied to an equal number of devices.
  const bool suitsKvHeads = shape.attention != Attention::Gqa || oneDividesOther(shape.kvHeads, tp);
  return shape.heads % tp == 0 && suitsKvHeads;
}

bool splitsExpertsEvenly(const ModelShape& shape, const Tuning& tuning, Int moeEp) {
  const Int ranks = moeEp - tuning.sharedExpertDevices;
  return ranks > 0 && (shape.experts + tuning.redundantExperts) % ranks == 0;
}

std::optional<InstanceLayout> nearestLayout(const Deployment& deployment, const Role& role,
                                            const LayoutTest& isWanted) {
  const std::optional<InstanceLayout> current = layoutOf(deployment, role);
  if (!current) {
    return std::nullopt;
  }
  return LayoutFinder(deployment, role, *current).nearest(isWanted);
}

}  // namespace moeconf
