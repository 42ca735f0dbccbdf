// Rules on the size of an instance, and on the parallel degrees that must fill it.
#include "rules/advice.hpp"
#include "rules/layout_judge.hpp"
#include "rules/rules.hpp"

namespace moeconf {
namespace {

Count attentionDevices(const Deployment& deployment, const Role& role) {
  return product({role.dp, role.tp, role.cp, deployment.runtime().stagesOf(role)});
}

Count expertDevices(const Deployment& deployment, const Role& role) {
  return product({role.moeEp, role.moeTp, deployment.runtime().stagesOf(role)});
}

// instance-limits

void devicesPerNodeLimit(const Deployment& deployment, const Role& role, Findings& findings) {
  const Hardware& hardware = *deployment.hardware;
  if (!role.devicesPerNode.above(hardware.devicesPerNode)) {
    return;
  }

  const auto fitsNode = [&](const InstanceLayout& layout) {
    return layout.devicesPerNode == hardware.devicesPerNode;
  };
  const bool someHostsHaveThatMany = role.devicesPerNode.is(hardware.mostDevicesPerNode);
  findings
      .add("instance-limits", {role.devicesPerNode},
           formatted("{} uses {} devices a node, but an {} node has {}", role.name(),
                     *role.devicesPerNode, hardware.name, hardware.devicesPerNode))
      .warningIf(someHostsHaveThatMany)
      .help(layoutHelp(deployment, role, {fitsNode}) +
            "; waive this rule if these hosts really have more");
}

Finding& reportLauncherLimit(const Role& role, const Count& count, Int limit, std::string_view unit,
                             Findings& findings) {
  return findings.add("instance-limits", {count},
                      formatted("{} has {} {}, but the deploy script takes at most {}", role.name(),
                                *count, unit, limit));
}

void launcherLimits(const Deployment& deployment, const Role& role, const LauncherLimits& limits,
                    Findings& findings) {
  if (role.instances.above(limits.instances)) {
    reportLauncherLimit(role, role.instances, limits.instances, "instances", findings)
        .help(formatted("use {} instances or fewer", limits.instances));
  }

  const std::optional<Int> mostNodes = limits.nodesOf(role.kind);
  if (mostNodes && role.nodesPerInstance.above(*mostNodes)) {
    const auto isAllowed = [&](const InstanceLayout& layout) { return layout.nodes <= *mostNodes; };
    reportLauncherLimit(role, role.nodesPerInstance, *mostNodes, "nodes an instance", findings)
        .help(layoutHelp(deployment, role, {isAllowed}));
  }
}

void instanceLimits(const Deployment& deployment, const Role& role, Findings& findings) {
  if (deployment.hardware != nullptr) {
    devicesPerNodeLimit(deployment, role, findings);
  }
  if (const auto& limits = deployment.launcher().limits) {
    launcherLimits(deployment, role, *limits, findings);
  }
}

// What the two product rules share.

struct Degree {
  std::string_view name;
  Count value;
  Int InstanceLayout::*inLayout = nullptr;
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

/// Whether another value of this degree alone can make the product right.
bool mayBeOnlyMistake(const Degree& degree, ProductMismatch mismatch) {
  const Int otherDegrees = std::max<Int>(mismatch.used / *degree.value, 1);
  return mismatch.available % otherDegrees == 0;
}

bool hasSameSize(const InstanceLayout& layout, const InstanceLayout& current) {
  return layout.nodes == current.nodes && layout.devicesPerNode == current.devicesPerNode;
}

/// Passes a layout that keeps all of `degrees` but the one named `free`.
LayoutTest keepsDegrees(Degrees degrees, std::string_view free = {}) {
  return [degrees = std::move(degrees), free](const InstanceLayout& layout) {
    return std::ranges::all_of(degrees, [&](const Degree& degree) {
      return degree.name == free || degree.value.is(layout.*degree.inLayout);
    });
  };
}

/// One alternative for each of `free` that can mend the product alone, on the role's own devices.
std::vector<LayoutTest> singleChanges(const Deployment& deployment, const Role& role,
                                      const Degrees& degrees, Words free) {
  const std::optional<InstanceLayout> current = layoutOf(deployment, role);

  std::vector<LayoutTest> tests;
  for (const std::string_view name : free) {
    tests.emplace_back(
        [current, keepsOthers = keepsDegrees(degrees, name)](const InstanceLayout& layout) {
          return hasSameSize(layout, *current) && keepsOthers(layout);
        });
  }
  return tests;
}

/// If no alternative is sound, several degrees must change.
std::string productHelp(const Deployment& deployment, const Role& role,
                        const std::vector<LayoutTest>& alternatives) {
  const auto isPossible = [&](const LayoutTest& test) {
    const auto nearest = nearestLayout(deployment, role, test);
    return nearest && !nearest->runsOutOfMemory;
  };
  if (std::ranges::any_of(alternatives, isPossible)) {
    return layoutHelp(deployment, role, alternatives);
  }
  return layoutHelp(deployment, role);
}

/// The most deliberate value comes first. Among equals, one that could be the only mistake does.
Degrees likeliestMistakeFirst(Degrees degrees, ProductMismatch mismatch) {
  const auto likelihood = [&](const Degree& degree) {
    return std::pair(degree.value.origin.standing, mayBeOnlyMistake(degree, mismatch));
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
  const std::optional<ModelShape>& shape = deployment.model.shape;
  const bool tpIsWrongAnyway = shape && !suitsHeads(*shape, *role.tp);
  if (!expertsAgree || !sizeIsAsDeliberate || tpIsWrongAnyway) {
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
  Degrees degrees{{"tp", role.tp, &InstanceLayout::tp},
                  {"dp", role.dp, &InstanceLayout::dp},
                  {"cp", role.cp, &InstanceLayout::cp}};
  if (deployment.runtime().stagesOf(role).above(1)) {
    degrees.push_back({"pp", role.pp, &InstanceLayout::pp});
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

std::string attentionProductHelp(const Deployment& deployment, const Role& role,
                                 const Degrees& degrees, std::optional<SizePart> suspectSize) {
  const LayoutTest keepsAll = keepsDegrees(degrees);
  std::vector<LayoutTest> alternatives =
      singleChanges(deployment, role, degrees, {degrees.front().name, "dp"});
  alternatives.emplace_back([&](const InstanceLayout& layout) {
    return role.nodesPerInstance.is(layout.nodes) && keepsAll(layout);
  });
  std::string help = productHelp(deployment, role, alternatives);

  // Other nodes are offered only if they are the likeliest mistake.
  const auto resized = suspectSize ? nearestLayout(deployment, role, keepsAll) : std::nullopt;
  if (resized && !resized->runsOutOfMemory) {
    const std::string change = layoutChange(deployment, role, resized->layout);
    if (!contains(help, change)) {
      help += ", or " + change;
    }
  }
  return help;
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
                *role.dp, *role.tp, *role.cp, *deployment.runtime().stagesOf(role),
                counted(mismatch->used, "device"), mismatch->available));

  finding.note(
      unwrittenDegreesNote({{"dp", role.dp}, {"tp", role.tp}, {"cp", role.cp}}, deployment));
  if (hasIgnoredPp(deployment, role)) {
    finding.note(formatted("{}'s server ignores pp {}", deployment.runtime().title, *role.pp));
  }

  if (suspectSize) {
    finding.note(formatted("an instance is {} of {}", counted(*role.nodesPerInstance, "node"),
                           counted(*role.devicesPerNode, "device")));
  }
  finding.help(attentionProductHelp(deployment, role, degrees, suspectSize));
}

// expert-product

std::string expertProductMessage(const Role& role, Int stages, ProductMismatch mismatch) {
  const std::string timesPp = stages > 1 ? formatted(" × pp {}", stages) : "";
  const std::string attention = stages > 1 ? "dp × tp × cp × pp is" : "dp × tp × cp is";
  const std::string comparedWith = role.devices() ? "an instance has" : attention;
  return formatted("{} uses moe_ep {} × moe_tp {}{} = {}, but {} {}", role.name(), *role.moeEp,
                   *role.moeTp, timesPp, counted(mismatch.used, "device"), comparedWith,
                   mismatch.available);
}

std::string expertProductHelp(const Deployment& deployment, const Role& role,
                              const Degrees& degrees) {
  return productHelp(
      deployment, role,
      singleChanges(deployment, role, degrees, {degrees.front().name, degrees.back().name}));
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

  const Degrees degrees = likeliestMistakeFirst({{"moe_ep", role.moeEp, &InstanceLayout::moeEp},
                                                 {"moe_tp", role.moeTp, &InstanceLayout::moeTp}},
                                                *mismatch);
  Suspects suspects;
  addSuspects(suspects, degrees);
  if (followsAttention) {
    suspects.emplace_back(role.tp);
  }

  const Int stages = *deployment.runtime().stagesOf(role);
  findings.add("expert-product", suspects, expertProductMessage(role, stages, *mismatch))
      .note(unwrittenDegreesNote(degrees, deployment))
      .help(expertProductHelp(deployment, role, degrees));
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
