#include "pipeline/diff.hpp"

#include <map>

#include "launch/reading.hpp"
#include "pipeline/engine.hpp"

namespace moeconf {
namespace {

Node orUnknown(Node value) {
  return value.present() ? std::move(value) : Node(Node::Kind::Unknown);
}

Node variables(Node env) {
  return orUnknown(variablesAsText(std::move(env)));
}

Node hostsTree(const Deployment& deployment) {
  Node hosts;
  std::map<std::pair<RoleKind, Int>, std::string> masters;
  for (const Host& host :
       deployment.launcher().placesRanks ? std::vector<Host>() : deployment.hosts) {
    Node devices;
    const Role* role = deployment.role(host.role.valueOr(RoleKind::Mixed));
    const bool inRankTable =
        deployment.runtime().usesRankTable && role != nullptr && role->nodesPerInstance.above(1);
    for (const Text& address : host.deviceIps) {
      if (inRankTable && std::ssize(devices) < role->devicesPerNode.valueOr(0)) {
        devices.push(address.node());
      }
    }
    // Instance numbers depend on the order of the files; who works with whom does not.
    const std::string& master =
        masters
            .try_emplace({host.role.valueOr(RoleKind::Mixed), host.instance.valueOr(0)},
                         host.address.valueOr(host.name))
            .first->second;
    hosts.set(host.address.valueOr(host.name),
              Node::object({{"role", nameOf(host.role.valueOr(RoleKind::Mixed))},
                            {"master", host.instance ? Node(master) : Node(Node::Kind::Unknown)},
                            {"nic", orUnknown(host.nic.node())},
                            {"deviceIps", orUnknown(devices)}}));
  }
  return orUnknown(hosts);
}

/// `Unknown` stands for what this side does not tell.
Node meaningOf(Deployment deployment, bool sameEngine) {
  keepMeaning(deployment);
  const Model& model = deployment.model;
  Node tree = Node::object(
      {{"engine", deployment.engine.name},
       {"hardware",
        orUnknown(deployment.hardware ? Node(deployment.hardware->family, deployment.hardwareOrigin)
                                      : Node())},
       {"namespace",
        orUnknown(deployment.launcher().usesNamespace ? deployment.jobId.node() : Node())},
       {"image", orUnknown(deployment.image.node())},
       {"model", Node::object({{"path", orUnknown(model.path.node())},
                               {"servedName", orUnknown(model.servedName.node())},
                               {"mount", orUnknown(deployment.launcher().startsContainers
                                                       ? model.mount.node()
                                                       : Node())}})},
       {"kvConnector", deployment.kvConnector.node()}});
  if (!deployment.runtime().hasConfigFile) {
    const Ports& ports = deployment.ports;
    tree.set("ports", Node::object({{"http", orUnknown(ports.http.node())},
                                    {"rpc", orUnknown(ports.rpc.node())},
                                    {"kv", orUnknown(ports.kv.node())},
                                    {"proxy", orUnknown(ports.proxy.node())}}));
  }
  for (Role& role : deployment.roles) {
    for (Count* size : {&role.instances, &role.nodesPerInstance, &role.devicesPerNode}) {
      size->fill(std::nullopt);
    }
    if (!role.env.present() && deployment.runtime().memoryFractionIsVariable) {
      role.memoryFraction.value.reset();
    }
    Node fields = fieldsOf(role);
    if (sameEngine) {
      fields.set("options", role.options.present() ? role.options : Node::object());
      fields.set("env", variables(role.env));
      fields.set("config", deployment.settings.take(role.name()));
    }
    tree.set(role.name(), std::move(fields));
  }
  tree.set("hosts", hostsTree(deployment));
  if (sameEngine) {
    merge(tree, std::move(deployment.settings), Nulls::Keep);
  }
  return tree;
}

}  // namespace

void pruneEmpty(Node& tree) {
  for (Node& child : tree) {
    pruneEmpty(child);
  }
  if (tree.isObject()) {
    tree.eraseIf([](const Node& member) { return member.isObject() && member.size() == 0; });
  }
}

bool leftValuesUnread(const Findings& findings) {
  return std::ranges::any_of(findings.diagnostics(), [](const Diagnostic& each) {
    return each.severity == Severity::Error &&
           oneOf(each.rule, {"key-type", "key-range", "missing-key", "flag-value", "env-value"});
  });
}

Difference diff(Deployment before, Deployment after) {
  const bool sameEngine = before.engine.name == after.engine.name;
  Node from = meaningOf(std::move(before), sameEngine);
  Node to = meaningOf(std::move(after), sameEngine);
  pruneEmpty(from);
  pruneEmpty(to);
  Difference result;
  forEachDifference(from, to, [&](const std::string& pointer, const Node& was, const Node& is) {
    const Strings keys = pointerKeys(pointer);
    if (was.isUnknown() || is.isUnknown()) {
      if (keys.size() <= 2) {
        result.uncompared.push_back(join(keys, "."));
      }
      return;
    }
    const bool wholeHost = keys.size() == 2 && keys[0] == "hosts";
    result.changes.push_back({join(keys, "."), was, is,
                              wholeHost || (keys.size() == 2 && keys[1] == "instances")
                                  ? Action::Scale
                                  : Action::Restart});
  });
  // Without a change in the counts, another host replaces one that is in use.
  const bool resized = std::ranges::any_of(
      result.changes, [](const Change& change) { return change.path.ends_with(".instances"); });
  for (Change& change : result.changes) {
    if (!resized) {
      change.action = Action::Restart;
    }
    result.action = std::max(result.action, change.action);
  }
  return result;
}

Node differenceTree(const Difference& difference) {
  Node changes = Node::array();
  for (const Change& change : difference.changes) {
    changes.push(Node::object({{"path", change.path},
                               {"from", orNull(change.from)},
                               {"to", orNull(change.to)},
                               {"action", nameOf(change.action)}}));
  }
  return Node::object(
      {{"action", nameOf(difference.action)},
       {"changes", changes},
       {"uncompared", Node::array({difference.uncompared.begin(), difference.uncompared.end()})}});
}

}  // namespace moeconf
