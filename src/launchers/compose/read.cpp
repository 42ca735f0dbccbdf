#include "catalog/catalog.hpp"
#include "document/path.hpp"
#include "document/yaml.hpp"
#include "launchers/compose/compose.hpp"
#include "launchers/containers/container_rules.hpp"

namespace moeconf::compose {
namespace {

using containers::Container;
using containers::Duty;

/// `$$` is a dollar sign. Any other `$` starts a variable, which only the start can tell.
void undoEscapes(Node& value, Findings& findings) {
  if (!value.isString() || !contains(value.text(), "$")) {
    return;
  }

  if (contains(replaced(value.text(), "$$", ""), "$")) {
    findings.skipped(formatted("the value at {}, which takes a variable", value.origin.describe()),
                     "write the value itself, with $$ for a dollar sign");
    value.become(Node::unknown(value.text(), value.origin));
  } else {
    value.become({replaced(value.text(), "$$", "$"), value.origin});
  }
}

Mount readVolume(const Node& volume) {
  if (!volume.isObject()) {
    return containers::readShortMount(volume);
  }
  return {.hostPath = volume["source"].text(),
          .containerPath = volume["target"].text(),
          .isReadOnly = volume["read_only"].isTrue(),
          .origin = volume["source"].origin,
          .isCreated = volume["bind"]["create_host_path"].isTrue()};
}

std::optional<Strings> variablesOf(const Node& service) {
  if (service["env_file"].present()) {
    return std::nullopt;
  }

  const Node& variables = service["environment"];
  Strings names;
  for (const Node& variable : variables) {
    names.push_back(variables.isObject() ? variable.key()
                                         : variable.text().substr(0, variable.text().find('=')));
  }
  return names;
}

Count sharedMemoryOf(const Node& service, Findings& findings) {
  if (service["ipc"].text() == "host") {
    return {std::nullopt, Origin::engineDefault()};
  }

  const Node& size = service["shm_size"];
  if (size.text().ends_with('i')) {
    findings.add("container-value", {size}, formatted("shm_size cannot be {}", shown(size)))
        .help("leave out the i");
  }
  return containers::readMemorySize(size, findings);
}

Container readService(const File& file, Duty duty, Findings& findings) {
  const Node& service = file.tree["services"][nameOfDuty(duty)];

  Container container{.duty = duty,
                      .origin = service.origin.key(),
                      .folder = parentPath(file.path),
                      .namePrefix = Text(file.tree["name"]),
                      .image = Text(service["image"]),
                      .sharedMemoryBytes = sharedMemoryOf(service, findings),
                      .privileged = Switch(service["privileged"]),
                      .variables = variablesOf(service),
                      .healthPorts = containers::portsInCommand(service["healthcheck"]["test"]),
                      .labels = service["labels"],
                      .settings = service};

  for (const Node& device : service["devices"]) {
    container.deviceFiles.push_back(containers::readDeviceFile(device, findings));
  }
  std::ranges::transform(service["volumes"], std::back_inserter(container.mounts), readVolume);

  containers::checkHostContainer(
      container, {service["network_mode"], service["ports"], service["command"]}, findings);
  return container;
}

/// All that the file has beside the services that run our scripts.
Node restOfFile(Node tree) {
  for (const Duty duty : {Duty::Servers, Duty::Proxy}) {
    tree.takeAt(formatted("/services/{}", nameOfDuty(duty)));
  }
  return tree;
}

}  // namespace

Node parseComposeFile(const SourcePtr& source, Findings& findings) {
  Node tree = parseYamlDocuments(source, findings);
  if (tree.size() > 1) {
    findings.add("syntax", {tree.item(1)},
                 "a second document starts here; a compose file holds one");
    return {};
  }

  tree.visit([&](Node& value) { undoEscapes(value, findings); });
  return tree.item(0);
}

std::vector<Container> containersInFile(const File& file, Findings& findings) {
  const Node& services = file.tree["services"];
  if (!services[nameOfDuty(Duty::Servers)].isObject()) {
    findings.add("container-value", {services, file.tree},
                 "the file has lost its service for the servers");
    return {};
  }
  containers::checkChoices(file.tree, builtIn("launchers/compose/values.json")["choices"],
                           findings);

  std::vector<Container> found{readService(file, Duty::Servers, findings)};
  found.front().settings.set("file", restOfFile(file.tree));
  if (services[nameOfDuty(Duty::Proxy)].present()) {
    found.push_back(readService(file, Duty::Proxy, findings));
  }
  return found;
}

}  // namespace moeconf::compose
