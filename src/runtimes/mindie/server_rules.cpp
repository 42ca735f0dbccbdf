// The rules on one server's names, ports, files and variables. From src/config_manager.
#include "document/path.hpp"
#include "rules/rules.hpp"
#include "runtimes/mindie/options.hpp"
#include "runtimes/mindie/rules.hpp"
#include "runtimes/mindie/server_config.hpp"

namespace moeconf::mindie {
namespace {

void modelName(const Text& name, Findings& findings) {
  constexpr std::size_t kLongest = 256;

  if (!name) {
    return;
  }
  const bool hasValidText = madeOf(*name, "_.-") && name->size() <= kLongest;
  if (hasValidText && isAlphanumeric(name->front()) && isAlphanumeric(name->back())) {
    return;
  }

  findings.add("model-name", {name}, formatted("{} is no valid modelName", inQuotes(*name)))
      .help(formatted(
          "use up to {} letters, digits, '_', '.' and '-', with a letter or digit at both ends",
          kLongest));
}

// The weight folder.

constexpr unsigned kLoosestWeightsMode = 0750;

bool isTooOpenForWeights(const FileStatus& status) {
  return status.mode && (*status.mode & ~kLoosestWeightsMode) != 0;
}

void modelNameOfFolder(const Text& folder, Findings& findings) {
  // It is in doubt, because this host may only have the mount point.
  findings
      .add("model-name", {folder},
           formatted("on this host, the weight folder {} has no config.json", inQuotes(*folder)))
      .warningIf(true);
}

void fileModeOfWeights(const Text& folder, const std::string& configPath, Findings& findings) {
  constexpr unsigned kAdvisedFileMode = 0640;

  findings
      .add("file-mode", {folder.origin.derived()},
           "MindIE refuses a weight folder or its config.json that others may read or the group "
           "may write")
      .help(formatted("chmod {:o} {}; chmod {:o} {}", kLoosestWeightsMode, *folder,
                      kAdvisedFileMode, configPath));
}

/// Does nothing unless the weights are on this host.
void checkWeightFolder(const Text& path, const Reader& reader, Findings& findings) {
  if (!path || !path->starts_with('/')) {
    return;
  }
  const std::optional<FileStatus> folder = reader.status(*path);
  if (!folder || !folder->isFolder) {
    return;
  }

  const std::string configPath = joinPath(*path, "config.json");
  const std::optional<FileStatus> config = reader.status(configPath);
  if (!config) {
    modelNameOfFolder(path, findings);
  } else if (isTooOpenForWeights(*folder) || isTooOpenForWeights(*config)) {
    fileModeOfWeights(path, configPath, findings);
  }
}

// Ports, timeouts and certificates.

/// The management and metrics ports may equal the service's, so they are left out.
void portClash(const Node& config, Findings& findings) {
  const Count service(config.at(kServicePort));
  const Count rpc(config.at(kRpcPort));
  if (!service || !rpc) {
    return;
  }

  checkPortClashes({{*rpc, 1, "multiNodesInferPort", rpc.origin},
                    {*service, 1, "the service's port", service.origin}},
                   "", findings);
}

void timeouts(const Node& value, Int advisedSeconds, Findings& findings) {
  const Count timeout(value);
  if (timeout && *timeout < advisedSeconds) {
    findings.add("timeouts", {timeout},
                 formatted("{} is {} s; the vendor advises {} or more", value.key(), *timeout,
                           advisedSeconds));
  }
}

void checkTimeouts(const Node& config, Findings& findings) {
  constexpr Int kAdvisedTokenSeconds = 60;
  constexpr Int kAdvisedAnswerSeconds = 600;

  timeouts(config.at("/ServerConfig/tokenTimeout"), kAdvisedTokenSeconds, findings);
  timeouts(config.at(kAnswerTimeout), kAdvisedAnswerSeconds, findings);
}

/// The engine's install folder, if the user wrote `value` in a file in its `conf` folder.
std::optional<std::string> installFolderOf(const Node& value) {
  if (!value.origin.fromUser() || !value.origin.source) {
    return std::nullopt;
  }

  const std::string folder = parentPath(value.origin.source->name());
  if (baseName(folder) != "conf") {
    return std::nullopt;
  }
  return parentPath(folder);
}

/// The engine looks for the certificates below its install folder.
void tlsFiles(const Node& config, const Reader& reader, Findings& findings) {
  const Node& https = config.at(kHttpsEnabled);
  const std::optional<std::string> installFolder = installFolderOf(https);
  if (!https.isTrue() || !installFolder) {
    return;
  }

  for (const std::string_view key : {"tlsCert", "tlsPk"}) {
    const Node& file = config.at(kServerConfig)[key];
    const std::string path = joinPath(*installFolder, file.text());
    if (!file.isString() || reader.status(path)) {
      continue;
    }

    findings
        .add("tls-files", {file, https},
             formatted("httpsEnabled is true, but {} does not exist", path))
        .help("install it, or turn HTTPS off");
    return;
  }
}

// Variables.

void launchVariablesOfThreads(const Role& role, Findings& findings) {
  if (!role.env.present() || role.env["OMP_NUM_THREADS"].present()) {
    return;
  }

  findings
      .add("launch-variables", {role.env.origin.key().derived()},
           formatted("{} does not set OMP_NUM_THREADS, so loading a large model can take hours",
                     role.name()))
      .help("set it, for example to 1 or 8");
}

/// `tune` leaves the role's memory fraction unknown if the variable is not valid.
void envValue(const Role& role, Findings& findings) {
  const Node& fraction = role.env[kFractionVariable];
  if (!fraction.isScalar() || role.memoryFraction) {
    return;
  }

  findings.add(
      "env-value", {fraction},
      formatted("{} must be above 0 and at most 1, not {}", kFractionVariable, shown(fraction)));
}

}  // namespace

void checkServer(const Deployment& deployment, const Role& role, const Reader& reader,
                 Findings& findings) {
  modelName(Text(role.options[kModelName]), findings);

  // In a spec, a path that looks like an example may still be the real one.
  const bool isFromSpec = deployment.name.given();
  const Text weights(role.options[kWeightPath]);
  if (!reportPlaceholder(weights, "the weight path", isFromSpec, findings)) {
    checkWeightFolder(weights, reader, findings);
  }

  const Node& config = configOf(deployment, role);
  checkDeviceIds(role, config, findings);
  portClash(config, findings);
  checkTimeouts(config, findings);
  tlsFiles(config, reader, findings);

  launchVariablesOfThreads(role, findings);
  envValue(role, findings);
}

}  // namespace moeconf::mindie
