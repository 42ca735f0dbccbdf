// One server's names, devices, ports and files, from src/config_manager.
#include <set>

#include "document/path.hpp"
#include "rules/keys.hpp"
#include "rules/rules.hpp"
#include "runtimes/mindie/mindie.hpp"
#include "runtimes/mindie/server_config.hpp"

namespace moeconf::mindie {
namespace {

void checkModelName(const Text& name, Findings& findings) {
  constexpr std::size_t kLongest = 256;
  if (!name || (madeOf(*name, "_.-") && name->size() <= kLongest && isAlphanumeric(name->front()) &&
                isAlphanumeric(name->back()))) {
    return;
  }
  findings.add("model-name", {name}, formatted("{} is no valid modelName", inQuotes(*name)))
      .help("use up to 256 letters, digits, '_', '.' and '-', with a letter or digit at both ends");
}

/// Only where the weights are on this host.
void checkWeightFolder(const Text& path, const Reader& reader, Findings& findings) {
  constexpr unsigned kFolderMode = 0750;
  constexpr unsigned kFileMode = 0640;
  const auto folder = path && path->starts_with('/') ? reader.status(*path) : std::nullopt;
  if (!folder || !folder->isFolder) {
    return;
  }
  const std::string configPath = joinPath(*path, "config.json");
  const auto config = reader.status(configPath);
  if (!config) {
    // This host may only have the mount point.
    findings
        .add("model-name", {path},
             formatted("on this host, the weight folder {} has no config.json", inQuotes(*path)))
        .warningIf(true);
  } else if ((folder->mode.value_or(0) & ~kFolderMode) != 0 ||
             (config->mode.value_or(0) & ~kFolderMode) != 0) {
    findings
        .add("file-mode", {path.origin.derived()},
             "MindIE refuses a weight folder or its config.json that others may read or the group "
             "may write")
        .help(formatted("chmod {:o} {}; chmod {:o} {}", kFolderMode, *path, kFileMode, configPath));
  }
}

void checkDeviceIds(const Role& role, const Node& backend, Findings& findings) {
  const Node& lists = backend["npuDeviceIds"];
  const Count instances(backend["modelInstanceNumber"]);
  const Count worldSize(role.options["worldSize"]);
  if (!lists.isArray()) {
    return;
  }
  const auto isId = [](const Node& id) { return id.integer() >= 0 || id.isUnknown(); };
  for (const Node& ids : lists) {
    const auto stray = std::ranges::find_if_not(ids, isId);
    if (ids.isUnknown()) {
      return;
    }
    if (ids.isArray() && stray == ids.end()) {
      continue;
    }
    findings
        .add("device-ids", {ids.isArray() ? *stray : ids},
             "npuDeviceIds must be a list of lists of device numbers")
        .help("write it as [[0, 1, 2, 3]]");
    return;
  }
  if (instances && *instances != std::ssize(lists)) {
    findings.add("device-ids",
                 lists.size() == 1 ? Suspects{instances, lists} : Suspects{lists, instances},
                 formatted("npuDeviceIds has {}, but modelInstanceNumber is {}",
                           counted(std::ssize(lists), "list"), *instances));
  }
  const Count expected =
      isDistributed(role)
          ? Count(1, {})
          : (role.devicesPerNode ? role.devicesPerNode : product({role.dp, role.tp, role.cp}));
  for (const Node& ids : lists) {
    std::set<std::string> seen;
    const auto repeated = std::ranges::find_if(
        ids, [&](const Node& id) { return !id.isUnknown() && !seen.insert(id.text()).second; });
    if (worldSize && *worldSize != std::ssize(ids)) {
      findings
          .add("device-ids",
               expected.is(*worldSize) ? Suspects{ids, worldSize} : Suspects{worldSize, ids},
               formatted("npuDeviceIds lists {}, but worldSize is {}",
                         counted(std::ssize(ids), "device"), *worldSize))
          .help(
              "make them equal; the engine checks this even where a rank table then replaces both");
    } else if (repeated != ids.end()) {
      // Of the two, the one that is out of sequence is the likelier mistake.
      const auto first = std::ranges::find(ids, repeated->text(), &Node::text);
      findings.add("device-ids",
                   {repeated->integer() == repeated - ids.begin() ? *first : *repeated},
                   formatted("npuDeviceIds lists device {} twice", repeated->text()));
    }
  }
  const Node& models = backend.at("/ModelDeployConfig/ModelConfig");
  if (models.size() > 1 && backend.at("/ScheduleConfig/templateType").text() == "Standard") {
    findings.add("device-ids", {models.item(1)},
                 "templateType Standard takes one entry in ModelConfig");
  }
}

void checkPortsAndTimeouts(const Node& config, Findings& findings) {
  const Node& server = config["ServerConfig"];
  // The management and metrics ports may equal the service's.
  const Count port(server["port"]);
  const Count nodesPort(config.at("/BackendConfig/multiNodesInferPort"));
  if (port && nodesPort) {
    checkPortClashes({{*nodesPort, 1, "multiNodesInferPort", nodesPort.origin},
                      {*port, 1, "the service's port", port.origin}},
                     "", findings);
  }
  for (const auto& [key, least] : {std::pair("tokenTimeout", 60), std::pair("e2eTimeout", 600)}) {
    const Count timeout(server[key]);
    if (timeout && *timeout < least) {
      findings.add("timeouts", {timeout},
                   formatted("{} is {} s; the vendor advises {} or more", key, *timeout, least));
    }
  }
}

/// Only for a config.json in its install folder, where the engine looks for the certificates.
void checkCertificates(const Node& server, const Reader& reader, Findings& findings) {
  const Node& https = server["httpsEnabled"];
  const std::string folder =
      https.origin.fromUser() && https.origin.source ? parentPath(https.origin.source->name()) : "";
  if (!https.isTrue() || baseName(folder) != "conf") {
    return;
  }
  for (const std::string_view key : {"tlsCert", "tlsPk"}) {
    const std::string path = joinPath(parentPath(folder), server[key].text());
    if (!server[key].isString() || reader.status(path)) {
      continue;
    }
    findings
        .add("tls-files", {server[key], https},
             formatted("httpsEnabled is true, but {} does not exist", path))
        .help("install it, or turn HTTPS off");
    return;
  }
}

void checkRoleVariables(const Role& role, Findings& findings) {
  if (!role.env.present()) {
    return;
  }
  if (!role.env["OMP_NUM_THREADS"].present()) {
    findings
        .add("launch-variables", {role.env.origin.key().derived()},
             formatted("{} does not set OMP_NUM_THREADS, so loading a large model can take hours",
                       role.name()))
        .help("set it, for example to 1 or 8");
  }
  if (const Node& fraction = role.env["NPU_MEMORY_FRACTION"];
      fraction.isScalar() && !role.memoryFraction) {
    findings.add(
        "env-value", {fraction},
        formatted("NPU_MEMORY_FRACTION must be above 0 and at most 1, not {}", shown(fraction)));
  }
}

}  // namespace

void checkServer(const Deployment& deployment, const Role& role, const Reader& reader,
                 Findings& findings) {
  const Node& config = deployment.settings[role.name()];
  const Text path(role.options["modelWeightPath"]);
  checkModelName(Text(role.options["modelName"]), findings);
  // In a spec, a path that looks like an example may still be the real one.
  if (!reportPlaceholder(path, "the weight path", deployment.name.given(), findings)) {
    checkWeightFolder(path, reader, findings);
  }
  checkDeviceIds(role, config["BackendConfig"], findings);
  checkPortsAndTimeouts(config, findings);
  checkCertificates(config["ServerConfig"], reader, findings);
  checkRoleVariables(role, findings);
}

}  // namespace moeconf::mindie
