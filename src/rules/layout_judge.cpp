#include "rules/layout_judge.hpp"

#include "sizing/instance.hpp"

namespace moeconf {
namespace {

/// The vendor's manuals allow no more.
constexpr Int kMostSuggestedCp = 2;
constexpr Int kAllToAllLevel = static_cast<Int>(EpLevel::AllToAll);

bool oneDividesOther(Int one, Int other) {
  return one % other == 0 || other % one == 0;
}

}  // namespace

std::optional<HeadCount> unevenHeads(const ModelShape& shape, Int tp) {
  if (shape.heads % tp != 0) {
    return HeadCount{shape.heads, "attention heads"};
  }

  // With more devices than KV heads, each head is copied to an equal number of devices.
  for (const LayerGroup& group : shape.groups) {
    if (group.kvHeads > 0 && !oneDividesOther(group.kvHeads, tp)) {
      return HeadCount{group.kvHeads, "KV heads"};
    }
  }

  // These are never copied.
  if (shape.linear && shape.linear->keyHeads % tp != 0) {
    return HeadCount{shape.linear->keyHeads, "key heads of linear attention"};
  }
  if (shape.linear && shape.linear->valueHeads % tp != 0) {
    return HeadCount{shape.linear->valueHeads, "value heads of linear attention"};
  }
  if (shape.outputGroups % tp != 0) {
    return HeadCount{shape.outputGroups, "groups of attention heads (o_groups)"};
  }
  return std::nullopt;
}

bool suitsHeads(const ModelShape& shape, Int tp) {
  return !unevenHeads(shape, tp);
}

bool splitsExpertsEvenly(const ModelShape& shape, const Tuning& tuning, Int moeEp) {
  const Int ranks = moeEp - tuning.sharedExpertDevices;
  return ranks > 0 && (shape.experts + tuning.redundantExperts) % ranks == 0;
}

bool LayoutJudge::expertsAreSound(const InstanceLayout& layout) const {
  return moeEpIsSound(layout) && moeTpIsSound(layout);
}

bool LayoutJudge::attentionIsSound(const InstanceLayout& layout) const {
  return tpIsSound(layout) && cpIsSound(layout) && spIsSound(layout) && suitsKimi(layout) &&
         suitsOutputTp(layout) && suitsOtherRole(layout);
}

bool LayoutJudge::tpIsSound(const InstanceLayout& layout) const {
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

bool LayoutJudge::cpIsSound(const InstanceLayout& layout) const {
  if (layout.cp == 1) {
    return true;
  }
  const bool isUsualDegree = layout.cp <= kMostSuggestedCp || layout.cp == current_.cp;
  return isUsualDegree && layout.dp == 1 && layout.pp == 1 && role_.kind != RoleKind::Decode;
}

bool LayoutJudge::spIsSound(const InstanceLayout& layout) const {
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

bool LayoutJudge::moeEpIsSound(const InstanceLayout& layout) const {
  if (role_.tuning.expertsPlacedByMap) {
    return layout.moeEp > 1;
  }
  if (!shape_ || layout.moeEp == 1) {
    return true;
  }
  return shape_->isMoe() && splitsExpertsEvenly(*shape_, role_.tuning, layout.moeEp);
}

bool LayoutJudge::moeTpIsSound(const InstanceLayout& layout) const {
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
      layout.epLevel != kAllToAllLevel || deployment_.model.is(ModelCode::QwenMoe);
  const bool isOwnOrUsual = layout.moeTp == current_.moeTp || layout.moeEp == current_.moeEp ||
                            holds(runtime_.usualExpertTp, layout.moeTp);
  return !runtime_.expertParallelFlag && staysInNode && levelAllowsIt && isOwnOrUsual;
}

bool LayoutJudge::suitsKimi(const InstanceLayout& layout) const {
  if (!runtime_.fewestKimiGroups || !deployment_.model.is(ModelCode::Kimi)) {
    return true;
  }
  return layout.devices() / layout.tp >= *runtime_.fewestKimiGroups && layout.moeTp == 1 &&
         layout.epLevel == kAllToAllLevel;
}

/// An output projection with a tp of its own is shared among the dp ranks.
bool LayoutJudge::suitsOutputTp(const InstanceLayout& layout) const {
  if (role_.tuning.outputProjectionTp.value_or(1) == 1) {
    return true;
  }
  return layout.tp == 1 && layout.dp > 1 &&
         layout.epLevel.value_or(kAllToAllLevel) == kAllToAllLevel;
}

/// The cache can move only if decode's degrees divide prefill's.
bool LayoutJudge::suitsOtherRole(const InstanceLayout& layout) const {
  if (role_.kind == RoleKind::Prefill) {
    const Role* decode = deployment_.role(RoleKind::Decode);
    const bool linksAlready =
        decode != nullptr && decode->tp.above(0) && current_.tp % *decode->tp == 0;
    return !linksAlready || layout.tp % *decode->tp == 0;
  }
  if (role_.kind == RoleKind::Mixed) {
    return true;
  }

  const Role* prefill = deployment_.role(RoleKind::Prefill);
  const auto divides = [](Int degree, const Count& whole) {
    return !whole || *whole % degree == 0;
  };
  const bool links =
      prefill == nullptr ||
      (divides(layout.tp, prefill->tp) && divides(layout.sp, product({prefill->cp, prefill->sp})));
  return links && layout.pp == 1;
}

}  // namespace moeconf
