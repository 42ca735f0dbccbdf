// Rules on the size of an instance, and on the parallel degrees that must fill it.
#include "rules/rules.hpp"

namespace moeconf {
namespace {

/// A runtime that ignores pp has one stage.
Count pipelineStages(const Deployment& deployment, const Role& role) {
  return deployment.runtime().appliesPp ? role.pp : Count(1, {});
}

Count attentionDevices(const Deployment& deployment, const Role& role) {
  return product({role.dp, role.tp, role.cp, pipelineStages(deployment, role)});
}

Count expertDevices(const Deployment& deployment, const Role& role) {
  return product({role.moeEp, role.moeTp, pipelineStages(deployment, role)});
}

// instance-limits

void devicesPerNodeLimit(const Hardware& hardware, const Role& role, Findings& findings) {
  if (!role.devicesPerNode.above(hardware.devicesPerNode)) {
    return;
  }

  const bool someHostsHaveThatMany = role.devicesPerNode.is(hardware.mostDevicesPerNode);
  findings
      .add("instance-limits", {role.devicesPerNode},
           formatted("{} uses {} devices a node, but an {} node has {}", role.name(),
                     *role.devicesPerNode, hardware.name, hardware.devicesPerNode))
      .warningIf(someHostsHaveThatMany)
      .help(formatted("use {}, unless these hosts really have more", hardware.devicesPerNode));
}

void launcherLimit(const Role& role, const Count& count, std::optional<Int> limit,
                   std::string_view unit, Findings& findings) {
  if (!limit || !count.above(*limit)) {
    return;
  }

  findings
      .add("instance-limits", {count},
           formatted("{} has {} {}, but the deploy script takes at most {}", role.name(), *count,
                     unit, *limit))
      .help(formatted("use {} or fewer", *limit));
}

void instanceLimits(const Deployment& deployment, const Role& role, Findings& findings) {
  if (deployment.hardware != nullptr) {
    devicesPerNodeLimit(*deployment.hardware, role, findings);
  }

  if (const auto& limits = deployment.launcher().limits) {
    const auto mostNodes =
        role.kind == RoleKind::Prefill ? limits->prefillNodes : limits->otherNodes;
    launcherLimit(role, role.instances, limits->instances, "instances", findings);
    launcherLimit(role, role.nodesPerInstance, mostNodes, "nodes an instance", findings);
  }
}

// What the two product rules share.

struct Degree {
  std::string_view name;
  Count value;
};
using Degrees = std::vector<Degree>;

/// The product of some degrees differs from the devices of an instance.
struct ProductMismatch {
  Int used = 0;
  Int available = 0;
};

std::optional<ProductMismatch> mismatchOf(const Count& used, const Count& available) {
  if (!used || !available || *used == *available) {
    return std::nullopt;
  }
  return ProductMismatch{.used = *used, .available = *available};
}

/// The value that makes the product right if only this degree changes.
std::optional<Int> correctedValue(const Degree& degree, ProductMismatch mismatch) {
  const Int otherDegrees = std::max<Int>(mismatch.used / *degree.value, 1);
  if (mismatch.available % otherDegrees != 0) {
    return std::nullopt;
  }
  return mismatch.available / otherDegrees;
}

void addCorrection(Strings& fixes, const Degree& degree, ProductMismatch mismatch) {
  if (const auto value = correctedValue(degree, mismatch)) {
    fixes.push_back(formatted("{}: {}", degree.name, *value));
  }
}

/// The most deliberate value comes first. Among equals, one that could be the only mistake does.
Degrees likeliestMistakeFirst(Degrees degrees, ProductMismatch mismatch) {
  const auto likelihood = [&](const Degree& degree) {
    return std::pair(degree.value.origin.standing, correctedValue(degree, mismatch).has_value());
  };
  std::ranges::stable_sort(degrees, std::greater(), likelihood);
  return degrees;
}

void addSuspects(Suspects& suspects, const Degrees& degrees) {
  for (const Degree& degree : degrees) {
    suspects.emplace_back(degree.value);
  }
}

std::string comeFrom(const Strings& names, std::string_view source) {
  const std::string_view verb = names.size() == 1 ? "comes" : "come";
  return formatted("{} {} from {}", listed(names, "and"), verb, source);
}

/// Names the degrees that the user did not write: "dp and cp come from preset A910_93/64k".
std::string unwrittenDegreesNote(const Degrees& degrees, const Deployment& deployment) {
  Strings fromPreset;
  Strings fromDefault;
  for (const Degree& degree : degrees) {
    const Standing standing = degree.value.origin.standing;
    const bool changesProduct = !degree.value.is(1);
    if (standing == Standing::Preset) {
      fromPreset.emplace_back(degree.name);
    } else if (standing == Standing::Default && changesProduct) {
      fromDefault.emplace_back(degree.name);
    }
  }

  if (!fromPreset.empty()) {
    return comeFrom(fromPreset, "preset " + deployment.presetName);
  }
  if (!fromDefault.empty()) {
    return comeFrom(fromDefault, "the engine's default");
  }
  return {};
}

// attention-product

/// The two numbers that give the size of an instance.
enum class SizePart { Nodes, DevicesPerNode };

/// If the expert degrees agree with the attention degrees, the mistake is more likely in the size
/// of the instance. Returns the part of the size to blame, or nothing if a degree is to blame.
std::optional<SizePart> suspectSizePart(const Deployment& deployment, const Role& role,
                                        const Degree& likeliestDegree, ProductMismatch mismatch) {
  const bool expertsAgree = expertDevices(deployment, role).is(mismatch.used) &&
                            role.moeTp.origin.standing != Standing::Default;
  const bool sizeIsAsDeliberate =
      role.devices().origin.standing >= likeliestDegree.value.origin.standing;
  if (!expertsAgree || !sizeIsAsDeliberate) {
    return std::nullopt;
  }

  const Standing nodes = role.nodesPerInstance.origin.standing;
  const Standing devices = role.devicesPerNode.origin.standing;
  if (devices != nodes) {
    return devices > nodes ? SizePart::DevicesPerNode : SizePart::Nodes;
  }

  const bool differsFromHardware = deployment.hardware != nullptr &&
                                   !role.devicesPerNode.is(deployment.hardware->devicesPerNode);
  return differsFromHardware ? SizePart::DevicesPerNode : SizePart::Nodes;
}

bool hasIgnoredPp(const Deployment& deployment, const Role& role) {
  return !deployment.runtime().appliesPp && role.pp.above(1);
}

Degrees attentionDegrees(const Deployment& deployment, const Role& role) {
  Degrees degrees{{"tp", role.tp}, {"dp", role.dp}, {"cp", role.cp}};
  if (pipelineStages(deployment, role).above(1)) {
    degrees.push_back({"pp", role.pp});
  }
  return degrees;
}

Suspects attentionSuspects(const Deployment& deployment, const Role& role, const Degrees& degrees,
                           std::optional<SizePart> suspectSize) {
  Suspects suspects;
  if (hasIgnoredPp(deployment, role)) {
    suspects.emplace_back(role.pp);
  }

  if (suspectSize == SizePart::Nodes) {
    suspects.insert(suspects.end(), {role.nodesPerInstance, role.devicesPerNode});
  } else if (suspectSize == SizePart::DevicesPerNode) {
    suspects.insert(suspects.end(), {role.devicesPerNode, role.nodesPerInstance});
  }

  addSuspects(suspects, degrees);
  return suspects;
}

bool dpMayChange(const RuntimeTraits& runtime, const Role& role) {
  const bool hasOwnSp = !role.sp.is(1) && !role.sp.is(*role.tp);
  return !runtime.tiesSpToTp || (role.cp.is(1) && !hasOwnSp);
}

std::string changeDegreesHelp(const Deployment& deployment, const Role& role, const Degree& blamed,
                              ProductMismatch mismatch) {
  Strings fixes;

  // A dp that was derived from tp would change with it, so the corrected tp would be wrong too.
  const bool dpFollowsBlamed = blamed.name == "tp" && role.dp.origin.standing == Standing::Derived;
  if (!dpFollowsBlamed) {
    addCorrection(fixes, blamed, mismatch);
  }

  if (blamed.name != "dp" && dpMayChange(deployment.runtime(), role)) {
    addCorrection(fixes, {"dp", role.dp}, mismatch);
  }

  const bool mayUsePartOfNode = role.kind == RoleKind::Mixed && role.nodesPerInstance.is(1);
  if (mayUsePartOfNode && mismatch.used < mismatch.available) {
    fixes.push_back(formatted("devicesPerNode: {} to use part of the node", mismatch.used));
  }

  if (fixes.empty()) {
    return formatted("choose degrees whose product is {}: tp may be {}", mismatch.available,
                     listed(asText(divisors(mismatch.available))));
  }
  return "set " + join(fixes, ", or ");
}

/// Returns nothing if no whole number of nodes or devices matches the degrees.
std::optional<std::string> changeSizeHelp(const Role& role, SizePart blamed,
                                          ProductMismatch mismatch) {
  const Int nodes = *role.nodesPerInstance;
  const Int devicesPerNode = *role.devicesPerNode;

  if (blamed == SizePart::DevicesPerNode && mismatch.used % nodes == 0) {
    return formatted("give it {} devices a node, or set degrees for {} devices",
                     mismatch.used / nodes, mismatch.available);
  }
  if (mismatch.used % devicesPerNode == 0) {
    return formatted("give it {}, or set degrees for {} devices",
                     counted(mismatch.used / devicesPerNode, "node"), mismatch.available);
  }
  return std::nullopt;
}

void attentionProduct(const Deployment& deployment, const Role& role, Findings& findings) {
  const auto mismatch = mismatchOf(attentionDevices(deployment, role), role.devices());
  if (!mismatch) {
    return;
  }

  const Degrees degrees = likeliestMistakeFirst(attentionDegrees(deployment, role), *mismatch);
  const auto suspectSize = suspectSizePart(deployment, role, degrees.front(), *mismatch);
  Finding& finding = findings.add(
      "attention-product", attentionSuspects(deployment, role, degrees, suspectSize),
      formatted("{} uses dp {} × tp {} × cp {} × pp {} = {}, but an instance has {}", role.name(),
                *role.dp, *role.tp, *role.cp, *pipelineStages(deployment, role),
                counted(mismatch->used, "device"), mismatch->available));

  finding.note(
      unwrittenDegreesNote({{"dp", role.dp}, {"tp", role.tp}, {"cp", role.cp}}, deployment));
  if (hasIgnoredPp(deployment, role)) {
    finding.note(formatted("{}'s server ignores pp {}", deployment.runtime().title, *role.pp));
  }

  std::optional<std::string> sizeHelp;
  if (suspectSize) {
    finding.note(formatted("an instance is {} of {}", counted(*role.nodesPerInstance, "node"),
                           counted(*role.devicesPerNode, "device")));
    sizeHelp = changeSizeHelp(role, *suspectSize, *mismatch);
  }
  finding.help(sizeHelp.value_or(changeDegreesHelp(deployment, role, degrees.front(), *mismatch)));
}

// expert-product

std::string expertProductMessage(const Role& role, Int stages, ProductMismatch mismatch) {
  const std::string timesPp = stages > 1 ? formatted(" × pp {}", stages) : "";
  const std::string_view comparedWith = role.devices() ? "an instance has" : "dp × tp × cp is";
  return formatted("{} uses moe_ep {} × moe_tp {}{} = {}, but {} {}", role.name(), *role.moeEp,
                   *role.moeTp, timesPp, counted(mismatch.used, "device"), comparedWith,
                   mismatch.available);
}

std::string expertProductHelp(const Degrees& degrees, Int stages, ProductMismatch mismatch) {
  Strings fixes;
  for (const Degree& degree : degrees) {
    addCorrection(fixes, degree, mismatch);
  }

  if (fixes.empty()) {
    return formatted("set moe_ep: {} and moe_tp: 1", mismatch.available / stages);
  }
  return "set " + join(fixes, ", or ");
}

void expertProduct(const Deployment& deployment, const Role& role, Findings& findings) {
  const auto mismatch =
      mismatchOf(expertDevices(deployment, role), instanceDevices(deployment, role));
  if (!mismatch) {
    return;
  }

  // Expert degrees that only repeat a wrong attention product are not a second mistake.
  const Count attention = attentionDevices(deployment, role);
  const bool followsAttention =
      std::max(role.moeEp.origin.standing, role.moeTp.origin.standing) <= Standing::Derived;
  const bool attentionIsWrong = !attention.is(mismatch->available);
  if (attention.is(mismatch->used) || (followsAttention && attentionIsWrong)) {
    return;
  }

  const Degrees degrees =
      likeliestMistakeFirst({{"moe_ep", role.moeEp}, {"moe_tp", role.moeTp}}, *mismatch);
  Suspects suspects;
  addSuspects(suspects, degrees);
  if (followsAttention) {
    suspects.emplace_back(role.tp);
  }

  const Int stages = *pipelineStages(deployment, role);
  findings.add("expert-product", suspects, expertProductMessage(role, stages, *mismatch))
      .note(unwrittenDegreesNote(degrees, deployment))
      .help(expertProductHelp(degrees, stages, *mismatch));
}

}  // namespace

Count instanceDevices(const Deployment& deployment, const Role& role) {
  const Count devices = role.devices();
  return devices ? devices : attentionDevices(deployment, role);
}

bool layoutHolds(const Deployment& deployment, const Role& role) {
  const Count devices = instanceDevices(deployment, role);
  return devices && attentionDevices(deployment, role).is(*devices) &&
         expertDevices(deployment, role).is(*devices);
}

void checkLayout(const Deployment& deployment, Findings& findings) {
  for (const Role& role : deployment.roles) {
    instanceLimits(deployment, role, findings);
    attentionProduct(deployment, role, findings);
    expertProduct(deployment, role, findings);
  }
}

}  // namespace moeconf
