#include "rules/rules.hpp"

namespace moeconf {
namespace {

/// Where the runtime ignores pp, it multiplies nothing.
Count stages(const Deployment& deployment, const Role& role) {
  return deployment.runtime().appliesPp ? role.pp : Count(1, {});
}

Count attentionDevices(const Deployment& deployment, const Role& role) {
  return product({role.dp, role.tp, role.cp, stages(deployment, role)});
}

Count expertDevices(const Deployment& deployment, const Role& role) {
  return product({role.moeEp, role.moeTp, stages(deployment, role)});
}

struct Factor {
  std::string_view name;
  Count value;
};

/// "dp and cp come from preset A910_93/64k", and the same for engine defaults.
std::string whereFrom(const std::vector<Factor>& factors, const Deployment& deployment) {
  for (const Standing standing : {Standing::Preset, Standing::Default}) {
    Strings names;
    for (const Factor& factor : factors) {
      const bool mattersNot = standing == Standing::Default && factor.value.is(1);
      if (factor.value.origin.standing == standing && !mattersNot) {
        names.emplace_back(factor.name);
      }
    }
    if (names.empty()) {
      continue;
    }
    return formatted(
        "{} come{} from {}", listed(names, "and"), names.size() == 1 ? "s" : "",
        standing == Standing::Preset ? "preset " + deployment.presetName : "the engine's default");
  }
  return {};
}

/// The value that would put the product right if this factor alone changed.
std::optional<Int> repair(const Factor& factor, Int used, Int devices) {
  const Int others = std::max<Int>(used / *factor.value, 1);
  return devices % others == 0 ? std::optional(devices / others) : std::nullopt;
}

/// Likeliest culprit first: the most deliberate value, then one that could be the only mistake.
std::vector<Factor> byBlame(std::vector<Factor> factors, Int used, Int devices) {
  std::ranges::stable_sort(factors, std::greater(), [&](const Factor& factor) {
    return std::pair(factor.value.origin.standing, repair(factor, used, devices).has_value());
  });
  return factors;
}

Suspects suspectsOf(const std::vector<Factor>& factors) {
  Suspects suspects;
  for (const Factor& factor : factors) {
    suspects.emplace_back(factor.value);
  }
  return suspects;
}

std::string attentionHelp(const Deployment& deployment, const Role& role, const Factor& blamed,
                          Int used, Int devices) {
  Strings fixes;
  const bool blamedIsDerived = blamed.name == "tp" && role.dp.origin.standing == Standing::Derived;
  if (const auto value = repair(blamed, used, devices); value && !blamedIsDerived) {
    fixes.push_back(formatted("{}: {}", blamed.name, *value));
  }
  const bool dpMayChange = !deployment.runtime().tiesSpToTp ||
                           (role.cp.is(1) && (role.sp.is(1) || role.sp.is(*role.tp)));
  if (const auto dp = repair({"dp", role.dp}, used, devices);
      dp && blamed.name != "dp" && dpMayChange) {
    fixes.push_back(formatted("dp: {}", *dp));
  }
  if (role.kind == RoleKind::Mixed && role.nodesPerInstance.is(1) && used < devices) {
    fixes.push_back(formatted("devicesPerNode: {} to use part of the node", used));
  }
  if (!fixes.empty()) {
    return "set " + join(fixes, ", or ");
  }
  return formatted("choose degrees whose product is {}: tp may be {}", devices,
                   listed(asText(divisors(devices))));
}

void checkAttention(const Deployment& deployment, const Role& role, Findings& findings) {
  const Count used = attentionDevices(deployment, role);
  const Count devices = role.devices();
  if (!used || !devices || *used == *devices) {
    return;
  }
  const bool appliesPp = deployment.runtime().appliesPp;
  std::vector<Factor> factors{{"tp", role.tp}, {"dp", role.dp}, {"cp", role.cp}};
  if (appliesPp && role.pp.above(1)) {
    factors.push_back({"pp", role.pp});
  }
  const std::string note = whereFrom({factors[1], factors[0], factors[2]}, deployment);
  factors = byBlame(std::move(factors), *used, *devices);

  // When the expert degrees agree with the attention degrees, the size is the odd one out.
  const bool sizeIsOdd = expertDevices(deployment, role).is(*used) &&
                         role.moeTp.origin.standing != Standing::Default &&
                         devices.origin.standing >= factors.front().value.origin.standing;
  Suspects suspects = suspectsOf(factors);
  const bool partOfNode =
      deployment.hardware && !role.devicesPerNode.is(deployment.hardware->devicesPerNode);
  const bool devicesAreOdd =
      role.devicesPerNode.origin.standing > role.nodesPerInstance.origin.standing ||
      (partOfNode && role.devicesPerNode.origin.standing == role.nodesPerInstance.origin.standing);
  if (sizeIsOdd) {
    suspects.insert(suspects.begin(), {role.nodesPerInstance, role.devicesPerNode});
  }
  if (sizeIsOdd && devicesAreOdd) {
    std::swap(suspects[0], suspects[1]);
  }
  if (!appliesPp && role.pp.above(1)) {
    suspects.insert(suspects.begin(), role.pp);
  }
  Finding& finding =
      findings.add("attention-product", suspects,
                   formatted("{} uses dp {} × tp {} × cp {} × pp {} = {}, but an instance has {}",
                             role.name(), *role.dp, *role.tp, *role.cp, *stages(deployment, role),
                             counted(*used, "device"), *devices));
  finding.note(note).help(attentionHelp(deployment, role, factors.front(), *used, *devices));
  if (!appliesPp && role.pp.above(1)) {
    finding.note(formatted("{}'s server ignores pp {}", deployment.runtime().title, *role.pp));
  }
  if (!sizeIsOdd) {
    return;
  }
  finding.note(formatted("an instance is {} of {}", counted(*role.nodesPerInstance, "node"),
                         counted(*role.devicesPerNode, "device")));
  if (devicesAreOdd && *used % *role.nodesPerInstance == 0) {
    finding.help(formatted("give it {} devices a node, or set degrees for {} devices",
                           *used / *role.nodesPerInstance, *devices));
  } else if (*used % *role.devicesPerNode == 0) {
    finding.help(formatted("give it {}, or set degrees for {} devices",
                           counted(*used / *role.devicesPerNode, "node"), *devices));
  }
}

void checkExperts(const Deployment& deployment, const Role& role, Findings& findings) {
  const Count used = expertDevices(deployment, role);
  const Count devices = instanceDevices(deployment, role);
  if (!used || !devices || *used == *devices || attentionDevices(deployment, role).is(*used)) {
    return;
  }
  // A default or derived degree only follows the attention degrees, whose mistake is already
  // reported.
  const bool followsAttention =
      std::max(role.moeEp.origin.standing, role.moeTp.origin.standing) <= Standing::Derived;
  if (followsAttention && !attentionDevices(deployment, role).is(*devices)) {
    return;
  }
  const std::vector<Factor> factors =
      byBlame({{"moe_ep", role.moeEp}, {"moe_tp", role.moeTp}}, *used, *devices);
  Strings fixes;
  for (const Factor& factor : factors) {
    if (const auto value = repair(factor, *used, *devices)) {
      fixes.push_back(formatted("{}: {}", factor.name, *value));
    }
  }
  const Count pp = stages(deployment, role);
  if (fixes.empty()) {
    fixes.push_back(formatted("moe_ep: {} and moe_tp: 1", *devices / *pp));
  }
  Suspects suspects = suspectsOf(factors);
  if (followsAttention) {
    suspects.emplace_back(role.tp);
  }
  findings
      .add("expert-product", suspects,
           formatted("{} uses moe_ep {} × moe_tp {}{} = {}, but {} {}", role.name(), *role.moeEp,
                     *role.moeTp, pp.above(1) ? formatted(" × pp {}", *pp) : "",
                     counted(*used, "device"),
                     role.devices() ? "an instance has" : "dp × tp × cp is", *devices))
      .note(whereFrom(factors, deployment))
      .help("set " + join(fixes, ", or "));
}

void checkLimits(const Deployment& deployment, const Role& role, Findings& findings) {
  const auto limit = [&](const Count& count, std::optional<Int> most, std::string_view what) {
    if (!most || !count.above(*most)) {
      return;
    }
    findings
        .add("instance-limits", {count},
             formatted("{} has {} {}, but the deploy script takes at most {}", role.name(), *count,
                       what, *most))
        .help(formatted("use {} or fewer", *most));
  };
  if (deployment.hardware && role.devicesPerNode.above(deployment.hardware->devicesPerNode)) {
    findings
        .add("instance-limits", {role.devicesPerNode},
             formatted("{} uses {} devices a node, but an {} node has {}", role.name(),
                       *role.devicesPerNode, deployment.hardware->name,
                       deployment.hardware->devicesPerNode))
        .warningIf(role.devicesPerNode.is(deployment.hardware->mostDevicesPerNode))
        .help(formatted("use {}, unless these hosts really have more",
                        deployment.hardware->devicesPerNode));
  }
  const auto& limits = deployment.launcher().limits;
  if (!limits) {
    return;
  }
  limit(role.instances, limits->instances, "instances");
  limit(role.nodesPerInstance,
        role.kind == RoleKind::Prefill ? limits->prefillNodes : limits->otherNodes,
        "nodes an instance");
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
    checkLimits(deployment, role, findings);
    checkAttention(deployment, role, findings);
    checkExperts(deployment, role, findings);
  }
}

}  // namespace moeconf
