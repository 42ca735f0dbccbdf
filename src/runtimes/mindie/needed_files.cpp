#include "runtimes/mindie/needed_files.hpp"

#include "catalog/model_files.hpp"
#include "document/path.hpp"
#include "runtimes/mindie/options.hpp"
#include "runtimes/mindie/server_config.hpp"
#include "runtimes/mindie/storage_rules.hpp"
#include "runtimes/mindie/tls.hpp"

namespace moeconf::mindie {
namespace {

/// From utils/log/file_utils.cpp, which makes no exception for root.
constexpr AccessRule kPrivateFile{
    .loosestMode = kLoosestConfigMode, .mustBeOwn = true, .refusesLink = true};
/// From atb_llm/utils/file_utils.py.
constexpr AccessRule kNotWritableByAll{.loosestMode = 0775};

/// From utils/common_util.cpp. The paths are those of a wheel and of an installer.
InstallFolders installFoldersWith(const Node& variables) {
  InstallFolders folders{.variables = {"MINDIE_LLM_HOME_PATH", "MIES_INSTALL_PATH"},
                         .paths = {"/usr/local/lib/python3*/site-packages/mindie_llm",
                                   "/usr/local/Ascend/mindie/latest/mindie-service"}};

  for (const std::string& name : folders.variables) {
    if (const Node& own = variables[name]; own.isString()) {
      return {.paths = {own.text()}};
    }
  }
  return folders;
}

void addTlsFiles(HostUse& use, const Node& config) {
  for (const TlsChannel& channel : channelsInUse(config)) {
    for (const std::string& path : filesOf(channel, config)) {
      use.files.push_back({.path = belowInstallFolder(path),
                           .use = "TLS file",
                           .forUser = kPrivateFile,
                           .forRoot = kPrivateFile});
    }
  }
}

}  // namespace

std::vector<NeededFile> filesOfRole(const Role& role) {
  std::vector<NeededFile> files;
  if (const Text& map = role.paths.expertMap; map && map->starts_with('/')) {
    files.push_back(
        {.path = *map, .use = "expert map", .ifMissing = NeededFile::IfMissing::IsInDoubt});
  }

  const Text& weights = role.paths.weights;
  const bool checksWeights = role.env["MINDIE_CHECK_INPUTFILES_PERMISSION"].text() != "0";
  if (!checksWeights || !weights || !weights->starts_with('/')) {
    return files;
  }

  const auto add = [&](std::string path, const AccessRule& forUser, const AccessRule& forRoot) {
    files.push_back({.path = std::move(path),
                     .use = "weight path",
                     .forUser = forUser,
                     .forRoot = forRoot,
                     .ifMissing = NeededFile::IfMissing::IsPassedOver});
  };

  // utils/safe_path.cpp lets root pass, but the model's own code does not.
  add(*weights, {.loosestMode = kLoosestFolderMode, .mustBeOwn = true}, kNotWritableByAll);
  add(joinPath(*weights, kModelConfigName), {.loosestMode = kLoosestConfigMode, .mustBeOwn = true},
      {});
  add(joinPath(*weights, "*.safetensors"), kNotWritableByAll, kNotWritableByAll);
  return files;
}

void addNeededFiles(HostUse& use, const Node& config, const Node& variables) {
  use.weightFolders = {Text(config.at(kModelConfig)[kWeightPath])};

  // A rendered start script mends the table's owner and mode. The table may be copied later.
  const std::string& table = variables[kRankTableVariable].text();
  if (config.at(kSeveralNodes).isTrue() && table.starts_with('/')) {
    use.files.push_back(
        {.path = table, .use = "rank table", .ifMissing = NeededFile::IfMissing::IsInDoubt});
  }

  addTlsFiles(use, config);
  use.installFolders = installFoldersWith(variables);
}

}  // namespace moeconf::mindie
