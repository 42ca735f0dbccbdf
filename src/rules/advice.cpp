#include "rules/advice.hpp"

#include <map>

namespace moeconf {
namespace {

constexpr std::string_view kFlagDashes = "--";

bool isSpec(const Deployment& deployment) {
  return deployment.engine.writtenAs == WrittenAs::Spec;
}

/// A launcher that places the ranks has no command lines, so its files hold the flags as keys.
std::string spelledForLauncher(const Deployment& deployment, const std::string& name) {
  if (name.starts_with(kFlagDashes) && deployment.launcher().placesRanks) {
    return replaced(name.substr(kFlagDashes.size()), "-", "_");
  }
  return name;
}

std::string setTo(const std::string& name, const Node& value) {
  if (!name.starts_with(kFlagDashes)) {
    return formatted("{}: {}", name, value.text());
  }

  if (const std::optional<bool> isOn = value.boolean()) {
    return *isOn ? name : "--no-" + name.substr(kFlagDashes.size());
  }
  return formatted("{} {}", name, value.text());
}

struct DegreeKey {
  std::string_view key;
  Int InstanceLayout::*number;
  Count Role::*fact;
};

constexpr std::array kAttentionKeys{DegreeKey{"tp", &InstanceLayout::tp, &Role::tp},
                                    DegreeKey{"dp", &InstanceLayout::dp, &Role::dp},
                                    DegreeKey{"cp", &InstanceLayout::cp, &Role::cp},
                                    DegreeKey{"sp", &InstanceLayout::sp, &Role::sp},
                                    DegreeKey{"pp", &InstanceLayout::pp, &Role::pp}};
constexpr std::array kExpertKeys{DegreeKey{"moe_ep", &InstanceLayout::moeEp, &Role::moeEp},
                                 DegreeKey{"moe_tp", &InstanceLayout::moeTp, &Role::moeTp}};

/// Puts the step from a role's layout to another into words.
class LayoutWording {
 public:
  LayoutWording(const Deployment& deployment, const Role& role, const InstanceLayout& wanted)
      : deployment_(deployment),
        role_(role),
        current_(layoutOf(deployment, role).value()),
        wanted_(wanted) {}

  std::string text() && {
    if (isSpec(deployment_)) {
      addSizeKeys();
    }
    for (const DegreeKey& degree : kAttentionKeys) {
      addDegree(degree);
    }
    addExpertKeys();

    const std::string keys = listed(changes_, "and");
    const std::string size = sizeInWords();
    if (keys.empty() || size.empty()) {
      return keys + size;
    }
    return formatted("{} ({})", keys, size);
  }

 private:
  bool changes(Int InstanceLayout::*number) const { return wanted_.*number != current_.*number; }

  bool changesSize() const {
    return changes(&InstanceLayout::nodes) || changes(&InstanceLayout::devicesPerNode);
  }

  /// A mixed preset applies only to its own layout, and any other has degrees only for its own
  /// sizes.
  bool leavesPreset() const {
    return deployment_.bucket.given() && (role_.kind == RoleKind::Mixed || changesSize());
  }

  void add(std::string_view key, Int value) {
    changes_.push_back(keySetTo(deployment_, key, value));
  }

  void addSizeKeys() {
    if (changes(&InstanceLayout::nodes) || leavesPreset()) {
      add("nodesPerInstance", wanted_.nodes);
    }
    if (changes(&InstanceLayout::devicesPerNode)) {
      add("devicesPerNode", wanted_.devicesPerNode);
    }
  }

  /// A spec that leaves out dp or moe_ep gets the value that fills the instance.
  bool followsByItself(const DegreeKey& degree) const {
    const bool isDerived =
        isSpec(deployment_) && (role_.*degree.fact).origin.standing == Standing::Derived;

    // Files that have only a flag for moe_ep do not tell whether the spec states it.
    const bool fillsExperts = degree.key == "moe_ep" && !changes(&InstanceLayout::moeTp) &&
                              !deployment_.runtime().expertParallelFlag;
    return isDerived && (degree.key == "dp" || fillsExperts);
  }

  void addDegree(const DegreeKey& degree) {
    const Int value = wanted_.*degree.number;
    const bool isFromPreset = (role_.*degree.fact).origin.standing == Standing::Preset;
    const bool isNeeded = value > 1 || oneOf(degree.key, {"tp", "dp"});
    const bool mustBeRestated = leavesPreset() && isFromPreset && isNeeded;

    if (mustBeRestated || (changes(degree.number) && !followsByItself(degree))) {
      add(degree.key, value);
    }
  }

  void addExpertKeys() {
    const std::optional<std::string>& flag = deployment_.runtime().expertParallelFlag;
    if (flag && !isSpec(deployment_)) {
      const bool spreadsExperts = wanted_.moeEp > 1;
      const bool flagMatters = spreadsExperts || wanted_.moeTp > 1;
      if (flagMatters && spreadsExperts != (current_.moeEp > 1)) {
        changes_.push_back(optionSetTo(deployment_, *flag, spreadsExperts));
      }
      return;
    }

    for (const DegreeKey& degree : kExpertKeys) {
      addDegree(degree);
    }
    if (wanted_.epLevel != current_.epLevel) {
      add("ep_level", wanted_.epLevel.value());
    }
  }

  /// What must change beside the role's keys. Empty if nothing must.
  std::string sizeInWords() const {
    if (!isSpec(deployment_)) {
      return changesSize() ? formatted("an instance of {} with {}", counted(wanted_.nodes, "node"),
                                       counted(wanted_.devices(), "device"))
                           : "";
    }

    const std::optional<Int> total = deployment_.nodes();
    if (!changes(&InstanceLayout::nodes) || !total) {
      return "";
    }
    const Int moreNodes = *role_.instances * (wanted_.nodes - current_.nodes);
    return counted(*total + moreNodes, "node") + " in all";
  }

  const Deployment& deployment_;
  const Role& role_;
  InstanceLayout current_;
  InstanceLayout wanted_;
  Strings changes_;
};

}  // namespace

std::string keyInInput(const Deployment& deployment, std::string_view roleKey) {
  const std::vector<NameInFiles>& names = deployment.runtime().namesInFiles;
  const auto found = std::ranges::find(names, roleKey, &NameInFiles::key);
  if (isSpec(deployment) || found == names.end()) {
    return std::string(roleKey);
  }
  return spelledForLauncher(deployment, found->name);
}

std::string optionInInput(const Deployment& deployment, std::string_view option) {
  if (isSpec(deployment)) {
    return formatted("options.{}", option);
  }
  if (deployment.runtime().hasConfigFile) {
    return std::string(option);
  }
  return spelledForLauncher(deployment, formatted("{}{}", kFlagDashes, option));
}

std::string keySetTo(const Deployment& deployment, std::string_view roleKey, const Node& value) {
  return setTo(keyInInput(deployment, roleKey), value);
}

std::string optionSetTo(const Deployment& deployment, std::string_view option, const Node& value) {
  return setTo(optionInInput(deployment, option), value);
}

std::string releaseAdvice(const Deployment& deployment, std::string_view release) {
  const bool isFromFlag = deployment.engineVersion.origin.standing == Standing::Flag;
  if (isSpec(deployment) && !isFromFlag) {
    return formatted("set engineVersion: \"{}\"", release);
  }
  return formatted("give --engine-version {}", release);
}

std::string layoutChange(const Deployment& deployment, const Role& role,
                         const InstanceLayout& layout) {
  return LayoutWording(deployment, role, layout).text();
}

std::string layoutHelp(const Deployment& deployment, const Role& role,
                       const std::vector<LayoutTest>& alternatives) {
  // The key holds a layout's drawbacks, so the first entry has the best changes.
  std::map<std::pair<bool, bool>, Strings> changesByDrawbacks;
  for (const LayoutTest& isWanted : alternatives) {
    const auto nearest = nearestLayout(deployment, role, isWanted);
    if (!nearest) {
      continue;
    }

    const std::string change = layoutChange(deployment, role, nearest->layout);
    if (change.empty()) {
      continue;
    }

    const bool takesOtherNodes = nearest->layout.nodes != layoutOf(deployment, role)->nodes;
    Strings& changes = changesByDrawbacks[{nearest->runsOutOfMemory, takesOtherNodes}];
    if (!holds(changes, change)) {
      changes.push_back(change);
    }
  }

  if (changesByDrawbacks.empty()) {
    return "choose other degrees; moeconf plan searches for a layout";
  }
  return "set " + join(changesByDrawbacks.begin()->second, ", or ");
}

std::string layoutHelp(const Deployment& deployment, const Role& role) {
  return layoutHelp(deployment, role, {[](const InstanceLayout& /*layout*/) { return true; }});
}

}  // namespace moeconf
