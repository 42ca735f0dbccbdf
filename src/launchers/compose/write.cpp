#include "document/print.hpp"
#include "launch/completing.hpp"
#include "launchers/compose/compose.hpp"

namespace moeconf::compose {
namespace {

using containers::PlannedContainer;
using containers::textList;

std::string duration(std::string_view name) {
  return formatted("{}s", containers::secondsOf(name));
}

Node volumeOf(const Mount& mount) {
  return Node::object({{"type", "bind"},
                       {"source", {mount.hostPath, mount.origin}},
                       {"target", {mount.containerPath, mount.origin}},
                       {"read_only", mount.isReadOnly ? Node(true) : Node()},
                       {"bind", Node::object({{"create_host_path", mount.isCreated}})}});
}

Node volumesOf(const PlannedContainer& container) {
  Node volumes = Node::array(
      {volumeOf({.hostPath = "../..", .containerPath = container.folder, .isReadOnly = true})});
  for (const Mount& mount : container.mounts) {
    volumes.push(volumeOf(mount));
  }
  return volumes;
}

Node devicesOf(const PlannedContainer& container) {
  Node devices;
  for (const std::string& file : container.deviceFiles) {
    devices.push(formatted("{0}:{0}", file));
  }
  return devices;
}

/// Absent for a node without HTTP.
Node healthCheckOf(const PlannedContainer& container) {
  if (container.healthChecks.empty()) {
    return {};
  }

  Strings test = containers::healthCommand(container.healthChecks);
  test.insert(test.begin(), "CMD");
  return Node::object({{"test", textList(test)},
                       {"interval", duration("betweenChecks")},
                       {"timeout", duration("oneCheck")},
                       {"start_period", duration("start")}});
}

}  // namespace

Node serviceTree(const PlannedContainer& container, const Deployment& deployment) {
  const Count& bytes = container.sharedMemoryBytes;
  const std::string name =
      formatted("{}-{}", containers::namePrefixOf(deployment), nameOfDuty(container.duty));

  return Node::object(
      {{"container_name", name},
       {"image", needed(deployment.image)},
       {"command", textList(container.command)},
       {"network_mode", "host"},
       {"init", true},
       {"restart", "unless-stopped"},
       {"stop_grace_period", duration("stop")},
       {"privileged", container.privileged.is(true) ? container.privileged.node() : Node()},
       {"shm_size", bytes ? Node(memorySizeText(*bytes), bytes.origin) : bytes.node()},
       {"devices", devicesOf(container)},
       {"volumes", volumesOf(container)},
       // A bare name passes on the variable of the shell that starts the container.
       {"environment", container.variables.empty() ? Node() : textList(container.variables)},
       {"healthcheck", healthCheckOf(container)},
       {"labels", container.labels}});
}

std::string printComposeFile(const Node& tree) {
  Node escaped = tree;
  escaped.visit([](Node& value) {
    if (value.isString() && contains(value.text(), "$")) {
      value.become(replaced(value.text(), "$", "$$"));
    }
  });
  return formatted("{}: change the spec, not this file.\n{}", kWrittenScriptMark, toYaml(escaped));
}

}  // namespace moeconf::compose
