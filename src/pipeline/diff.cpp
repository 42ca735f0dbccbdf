#include "pipeline/diff.hpp"

#include "launch/reading.hpp"
#include "pipeline/diff_files.hpp"
#include "pipeline/diff_trees.hpp"
#include "pipeline/engine.hpp"
#include "pipeline/meaning.hpp"
#include "pipeline/rollout.hpp"

namespace moeconf {
namespace {

/// The keys in a path such as `decode.tp`: a section, and one of its members.
constexpr std::size_t kMemberPathLength = 2;

// What one side cannot tell.

/// Scripts may show prefill or decode alone. The other role and its hosts are then not gone.
void excuseMissingRole(Node& side, Node& other) {
  const std::string_view prefill = nameOf(RoleKind::Prefill);
  const std::string_view decode = nameOf(RoleKind::Decode);
  const bool otherHasBoth = other[prefill].present() && other[decode].present();
  if (!otherHasBoth || side[prefill].present() == side[decode].present()) {
    return;
  }

  const std::string_view missing = side[prefill].present() ? decode : prefill;
  side.set(missing, notGiven());
  side.set("proxy", notGiven());
  if (Node* hosts = other.find("hosts")) {
    hosts->eraseIf([&](const Node& host) { return host["role"].text() == missing; });
  }
}

/// A role to which at least one side may add options at run time.
struct OpenRole {
  std::string_view name;
  bool isOpenBefore = false;
  bool isOpenAfter = false;
};

std::vector<OpenRole> openRoles(const Deployment& before, const Deployment& after) {
  const auto isOpen = [](const Role* role) { return role != nullptr && role->mayHaveMoreOptions; };

  std::vector<OpenRole> roles;
  for (const RoleKind kind : kRoleKinds) {
    const OpenRole role{nameOf(kind), isOpen(before.role(kind)), isOpen(after.role(kind))};
    if (role.isOpenBefore || role.isOpenAfter) {
      roles.push_back(role);
    }
  }
  return roles;
}

/// An option that a side lacks may be among those that it gets at run time. If both sides get more,
/// then an option that only one of them writes is a change.
bool mayBeHidden(const Change& change, const OpenRole& role) {
  const bool isOption = change.path.starts_with(formatted("{}.options", role.name));
  if (!isOption || role.isOpenBefore == role.isOpenAfter) {
    return false;
  }
  return role.isOpenBefore ? !change.from.present() : !change.to.present();
}

/// Such a typed field is unknown only because a hidden option may set it.
bool isFieldWithoutOption(const Uncompared& value, const OpenRole& role) {
  const bool isField = value.path.starts_with(role.name) && !value.path.ends_with(".env");
  return isField && value.reason != Uncompared::Reason::NotInFiles && !value.origin.fromUser();
}

void excuseHiddenOptions(const OpenRole& role, Difference& difference) {
  std::erase_if(difference.changes,
                [&](const Change& change) { return mayBeHidden(change, role); });

  for (Uncompared& value : difference.uncompared) {
    if (isFieldWithoutOption(value, role)) {
      value.reason = Uncompared::Reason::HiddenOptions;
    }
  }
  difference.uncompared.insert(
      difference.uncompared.begin(),
      {.path = formatted("{}.options", role.name), .reason = Uncompared::Reason::HiddenOptions});
}

// The action.

bool isInstanceCount(const Change& change) {
  return change.keys.size() == kMemberPathLength && change.keys.back() == "instances";
}

bool isWholeHost(const Change& change) {
  return change.keys.size() == kMemberPathLength && change.keys.front() == "hosts";
}

/// Only a new instance count, with the hosts that come or go for it, needs no restart. If no count
/// changes, a new host replaces one that is in use.
void chooseActions(Difference& difference) {
  const bool resizes = std::ranges::any_of(difference.changes, isInstanceCount);
  for (Change& change : difference.changes) {
    const bool scales = resizes && (isInstanceCount(change) || isWholeHost(change));
    change.action = scales ? Action::Scale : Action::Restart;
    difference.action = std::max(difference.action, change.action);
  }
}

/// Two deployments as trees, and how these differ.
struct Comparison {
  Node before;
  Node after;
  Difference difference;
};

Comparison compareDeployments(Deployment before, Deployment after) {
  const bool sameEngine = before.engine.name == after.engine.name;
  const MeaningScope scope = sameEngine ? MeaningScope::Everything : MeaningScope::TypedFields;
  const std::vector<OpenRole> open = openRoles(before, after);

  Comparison result{.before = meaningOf(std::move(before), scope),
                    .after = meaningOf(std::move(after), scope)};
  excuseMissingRole(result.before, result.after);
  excuseMissingRole(result.after, result.before);

  Difference& difference = result.difference;
  difference = compareMeanings(result.before, result.after);
  for (const OpenRole& role : open) {
    excuseHiddenOptions(role, difference);
  }
  chooseActions(difference);

  if (!sameEngine) {
    for (const char* part : {"options", "env", "config"}) {
      difference.uncompared.push_back({.path = part, .reason = Uncompared::Reason::OtherEngine});
    }
  }
  return result;
}

// What the meaning leaves out.

/// What a spec can say without changing any file.
Node valuesOutsideFiles(const Deployment& deployment) {
  const Model& model = deployment.model;
  Node values = Node::object({{"engineVersion", deployment.engineVersion.node()},
                              {"model.id", model.id.node()},
                              {"model.quantization", model.quantization.node()}});
  if (!deployment.launcher().startsContainers) {
    values.set("model.mount", model.mount.origin.fromUser() ? model.mount.node() : Node());
    values.set("mounts", deployment.mounts);
  }
  return values;
}

std::vector<Uncompared> uncomparedInSpecs(const Deployment& before, const Deployment& after) {
  std::vector<Uncompared> found;
  const auto note = [&](const std::string& pointer, const Node& /*from*/, const Node& /*to*/) {
    found.push_back(
        {.path = join(pointerKeys(pointer), "."), .reason = Uncompared::Reason::OutsideMeaning});
  };
  forEachDifference(valuesOutsideFiles(before), valuesOutsideFiles(after), note);
  return found;
}

bool isSpec(const Subject& subject) {
  return subject.files.empty();
}

/// The state of a running service is no difference.
SideFiles takeFiles(Subject& subject, const Launcher& launcher, const Node& meaning) {
  const bool areRendered = isSpec(subject);
  Files files = std::move(areRendered ? subject.written : subject.files);
  for (File& file : files) {
    if (file.format == FileFormat::Json) {
      file.tree = launcher.asWritten(std::move(file.tree));
    } else if (file.format == FileFormat::Env) {
      file.tree = variablesAsText(std::move(file.tree));
    }
  }
  return {.files = std::move(files), .areRendered = areRendered, .compared = ValuePlaces(meaning)};
}

void addAll(std::vector<Uncompared> more, Difference& difference) {
  std::ranges::move(more, std::back_inserter(difference.uncompared));
}

void addPassedOver(const Subject& subject, Difference& difference) {
  for (const PassedOver& file : subject.passedOver) {
    difference.uncompared.push_back({.path = file.path, .reason = Uncompared::Reason::PassedOver});
  }
}

}  // namespace

Difference diff(Deployment before, Deployment after) {
  return compareDeployments(std::move(before), std::move(after)).difference;
}

Difference diff(Subject before, Subject after) {
  const Launcher& launcher = launcherOf(before.deployment);
  std::vector<Uncompared> inSpecs;
  if (isSpec(before) && isSpec(after)) {
    inSpecs = uncomparedInSpecs(before.deployment, after.deployment);
  }

  const RolloutSide running(before);
  const RolloutSide wanted(after);
  Comparison comparison =
      compareDeployments(std::move(before.deployment), std::move(after.deployment));
  Difference& difference = comparison.difference;
  planRollout(running, wanted, difference);

  addAll(std::move(inSpecs), difference);
  addPassedOver(before, difference);
  addPassedOver(after, difference);

  // Nothing else in the files could ask for more than a restart.
  if (difference.action != Action::Restart) {
    const SideFiles from = takeFiles(before, launcher, comparison.before);
    const SideFiles to = takeFiles(after, launcher, comparison.after);
    addAll(uncomparedInFiles(from, to, difference.action), difference);
  }
  return std::move(difference);
}

bool leftValuesUnread(const Findings& findings) {
  return std::ranges::any_of(findings.diagnostics(), [](const Diagnostic& each) {
    const bool isAboutAValue = oneOf(
        each.rule, {"key-type", "key-range", "missing-key", "flag-value", "env-value", "manifest"});
    return isAboutAValue && each.severity == Severity::Error;
  });
}

}  // namespace moeconf
