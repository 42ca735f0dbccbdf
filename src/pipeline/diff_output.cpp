// A difference as a tree and in words. Neither shows a secret.
#include <map>

#include "document/print.hpp"
#include "document/secrets.hpp"
#include "pipeline/diff.hpp"
#include "pipeline/script_secrets.hpp"

namespace moeconf {
namespace {

std::string_view explanationOf(Uncompared::Reason reason) {
  switch (reason) {
    case Uncompared::Reason::NotInFiles:
      return "only one side tells";
    case Uncompared::Reason::NotGiven:
      return "not compared, because a side's files do not tell it:";
    case Uncompared::Reason::UnknownValue:
      return "not compared, because only a launch tells the value (--var can give it to a script):";
    case Uncompared::Reason::HiddenOptions:
      return "not compared, because a side may get more flags when it starts:";
    case Uncompared::Reason::OtherEngine:
      return "not compared, because the engines differ:";
    case Uncompared::Reason::PassedOver:
      return "not compared, because it is no file of the deployment:";
    case Uncompared::Reason::UnusedFile:
      return "not compared, because it repeats another file or is not in use:";
    case Uncompared::Reason::OutsideMeaning:
      return "not compared, although the text differs:";
    case Uncompared::Reason::LoadedFile:
      return "not compared, apart from its variables: the file that is loaded at";
    case Uncompared::Reason::OtherCommands:
      break;
  }
  return "not compared, apart from the launch and its variables:";
}

/// All that is below a secret name is secret.
std::string_view tellingKey(const Strings& keys) {
  const auto secret = std::ranges::find_if(keys, isSecretName);
  return secret == keys.end() ? keys.back() : *secret;
}

/// A variable may have an ordinary name, and still be passed to a secret flag.
Node withoutPassedSecrets(const std::string& path, Node values) {
  ScriptSecrets secrets;
  values.visit([&](Node& value) {
    const bool isVariable = contains(path + "." + value.key(), "env.");
    if (isVariable && secrets.include(value)) {
      value.become(kMask);
    }
  });
  return values;
}

Node changeTree(const Change& change) {
  return Node::object({{"path", change.path},
                       {"from", orNull(change.from)},
                       {"to", orNull(change.to)},
                       {"action", nameOf(change.action)}});
}

Node pinTree(const Host& host) {
  return Node::object({{"name", host.name},
                       {"address", host.address.node()},
                       {"role", host.role.node()},
                       {"instance", host.instance.node()}});
}

Node nameOrNull(const std::optional<std::string>& name) {
  return orNull(name ? Node(*name) : Node());
}

void addRollout(Node& tree, const Rollout& rollout) {
  Node hosts = Node::array();
  for (const HostStep& step : rollout.hosts) {
    hosts.push(Node::object(
        {{"name", step.name}, {"action", nameOf(step.action)}, {"address", step.address.node()}}));
  }

  Node pins = Node::array();
  for (const Host& host : rollout.pins) {
    pins.push(pinTree(host));
  }

  tree.set("hosts", std::move(hosts));
  tree.set("proxy", nameOf(rollout.proxy));
  tree.set("proxyHost", Node::object({{"from", nameOrNull(rollout.proxyHostBefore)},
                                      {"to", nameOrNull(rollout.proxyHostAfter)}}));
  tree.set("pins", std::move(pins));
}

std::string pinsText(const std::vector<Host>& pins) {
  std::string text =
      "Some hosts change their place only because of their order in the list. "
      "These entries, in this order, keep it:\n";
  for (const Host& host : pins) {
    Strings members;
    for (const Node& member : pinTree(host)) {
      members.push_back(formatted("{}: {}", member.key(), trim(toYaml(member))));
    }
    text += formatted("  - {{{}}}\n", join(members, ", "));
  }
  return text;
}

}  // namespace

Change withoutSecrets(Change change) {
  const std::string_view name = tellingKey(change.keys);
  change.from = withoutPassedSecrets(change.path, masked(name, std::move(change.from)));
  change.to = withoutPassedSecrets(change.path, masked(name, std::move(change.to)));
  return change;
}

Node differenceTree(const Difference& difference) {
  Node changes = Node::array();
  for (const Change& change : difference.changes) {
    changes.push(changeTree(withoutSecrets(change)));
  }

  Node uncompared = Node::array();
  for (const Uncompared& each : difference.uncompared) {
    uncompared.push(each.path);
  }

  Node tree = Node::object({{"action", nameOf(difference.action)},
                            {"changes", std::move(changes)},
                            {"uncompared", std::move(uncompared)}});
  addRollout(tree, difference.rollout);
  return tree;
}

std::string rolloutText(const Rollout& rollout) {
  std::string text;
  for (const HostAction action :
       {HostAction::Stop, HostAction::Restart, HostAction::Start, HostAction::Keep}) {
    Strings names;
    for (const HostStep& step : rollout.hosts) {
      if (step.action == action) {
        names.push_back(step.name);
      }
    }
    if (!names.empty()) {
      text += formatted("Hosts to {}: {}\n", nameOf(action), join(names, " "));
    }
  }

  if (rollout.proxy != HostAction::Keep || rollout.proxyHostAfter) {
    text += formatted("Proxy: {}\n", nameOf(rollout.proxy));
  }
  return rollout.pins.empty() ? text : text + pinsText(rollout.pins);
}

Strings uncomparedNotes(const Difference& difference) {
  std::map<Uncompared::Reason, Strings> pathsByReason;
  for (const Uncompared& each : difference.uncompared) {
    pathsByReason[each.reason].push_back(each.path);
  }

  Strings notes;
  for (const auto& [reason, paths] : pathsByReason) {
    notes.push_back(formatted("{} {}", explanationOf(reason), listed(paths, "and")));
  }
  return notes;
}

std::string_view conclusionOf(const Difference& difference) {
  // What has no place in a side's files cannot be hidden in them.
  const bool isComplete = std::ranges::all_of(difference.uncompared, [](const Uncompared& each) {
    return each.reason == Uncompared::Reason::NotInFiles;
  });

  switch (difference.action) {
    case Action::None:
      return isComplete ? "No difference: nothing to do."
                        : "No difference in what was compared; the notes name what was not.";
    case Action::Scale:
      return isComplete ? "Only the instance counts differ: a scale step is enough."
                        : "Only the instance counts differ in what was compared; the notes name "
                          "what was not.";
    case Action::Restart:
      break;
  }
  return "The service must restart.";
}

}  // namespace moeconf
