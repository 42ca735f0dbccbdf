// Reads user_config.json as the deploy script does, with its mindie_env.json.
#include <map>

#include "document/path.hpp"
#include "launch/reading.hpp"
#include "launchers/deploy_script.hpp"
#include "launchers/mindie_deploy/key_tables.hpp"
#include "launchers/mindie_deploy/layout.hpp"
#include "launchers/mindie_deploy/mindie_deploy.hpp"
#include "launchers/mindie_deploy/rules.hpp"
#include "runtimes/mindie/key_tables.hpp"
#include "runtimes/mindie/options.hpp"
#include "runtimes/mindie/server_config.hpp"

namespace moeconf::mindie_deploy {
namespace {

bool isUserConfig(const File& file) {
  const auto hasSection = [&](RoleKind role) { return file.tree[serverSection(role)].present(); };
  return file.format == FileFormat::Json &&
         (file.tree[kDeploySection].present() || std::ranges::any_of(kPodRoles, hasSection));
}

bool isEnvSection(const Node& section) {
  return section.key().starts_with("mindie_") && section.key().ends_with("_env");
}

bool isEnvConfig(const File& file) {
  return file.format == FileFormat::Json && std::ranges::any_of(file.tree, isEnvSection) &&
         !isUserConfig(file);
}

// mindie_env.json.

Node checkedEnvConfig(Node config, const ReadContext& context) {
  checkEnvConfigKeys(config, context.known, context.findings);
  for (Node& section : config) {
    if (section.isObject()) {
      checkExports(section, Dollars::StayText, context.findings);
      checkKeys(section, mindie::variableKeys(), section.key(), context.known, context.findings);
    }
  }
  return config;
}

/// The path is relative to the deploy script, whose folder is not known, so this tries the likely
/// places.
Node followEnvPath(const File& config, const std::string& path, const ReadContext& context) {
  const std::string folder = parentPath(config.path);
  const std::array places{joinPath(folder, path), joinPath(folder, baseName(path)), path};
  for (const std::string& place : places) {
    if (auto file = readIfPresent(place, context)) {
      checkStorage(*file, context);
      return checkedEnvConfig(std::move(file->tree), context);
    }
  }

  context.findings.skipped("the environment", "name the mindie_env.json too");
  return {};
}

/// The variables that a pod gets. Absent if they are not known.
Node podVariables(const Node& envConfig, std::string_view ownSection) {
  if (!envConfig.isObject()) {
    return {};
  }

  Node variables = Node::object();
  for (const std::string_view name : {kCommonEnvSection, ownSection}) {
    const Node& section = envConfig[name];
    if (section.isUnknown()) {
      return {};
    }
    if (section.isObject()) {
      merge(variables, section);
    }
  }
  return variables;
}

/// Only a patch can make a rendered user_config.json name another file.
void deployPathOfPatch(const Node& path, const File& rendered, Findings& findings) {
  if (!path.isString() || baseName(path.text()) == rendered.path) {
    return;
  }

  findings
      .add("deploy-path", {path},
           formatted("the deploy script will read {}, not the rendered {}", inQuotes(path.text()),
                     rendered.path))
      .warningIf(true)
      .help("remove this patch, so that the spec's env takes effect");
}

// Among values that conflict, the one that differs from the vendor's is the likely mistake. So a
// value that equals the vendor's gets a lower standing.

bool hasWrittenValue(const Node& values) {
  if (values.isObject()) {
    return std::ranges::any_of(values, hasWrittenValue);
  }
  return values.origin.standing == Standing::Written;
}

void markUsual(Node& values, const Node& vendors) {
  if (!values.isObject()) {
    return;
  }

  for (Node& value : values) {
    const Node& usual = vendors[value.key()];
    markUsual(value, usual);

    const bool isWritten = value.isScalar() && value.origin.standing == Standing::Written;
    if (isWritten && equal(value, usual)) {
      value.origin.standing = Standing::Usual;
    }
  }
}

void markUsualInRole(Role& role, const Deployment& deployment) {
  const mindie::Defaults defaults = mindie::runtimeDefaults(deployment);
  if (hasWrittenValue(role.env)) {
    markUsual(role.env, defaults.section("env", role.kind));
  }

  Node* options = role.options.findAt(mindie::modelPointer(mindie::kDeepSeekKey));
  if (options != nullptr && hasWrittenValue(*options)) {
    markUsual(*options, defaults.section("deepseek", role.kind));
  }
}

void markUsualInCoordinator(Node& file, const Deployment& deployment) {
  Node* coordinator = file.find(kCoordinatorSection);
  if (coordinator != nullptr && hasWrittenValue(*coordinator)) {
    markUsual(*coordinator, scriptDefaults(deployment).section("coordinator"));
  }
}

// user_config.json.

/// The deploy script merges a role's section over the server's stock config.
void readServerSection(Node section, Role& role, Deployment& deployment, Findings& findings) {
  const bool hasModel = section.at(mindie::kModelConfig).isObject();
  Node config = mindie::stockConfig(deployment);
  merge(config, std::move(section), Nulls::Keep);

  // Stock values in place of a whole missing part would only repeat that mistake.
  if (!hasModel) {
    checkKeys(config, mindie::serverKeys(), role.name(), deployment, findings);
    return;
  }

  mindie::takeServerConfig(config, deployment, role, findings);
  deployment.settings.set(role.name(), std::move(config));
  if (deployment.hardware != nullptr) {
    markUsualInRole(role, deployment);
  }
}

/// Takes the role's section and its size out of `file`.
Role takeRole(RoleKind kind, Node& file, const Node& envConfig, Deployment& deployment,
              Findings& findings) {
  Node section = file.take(serverSection(kind));
  Role role{.kind = kind, .origin = section.origin.key()};
  role.env = podVariables(envConfig, serverEnvSection(kind));

  if (Node* deploy = file.find(kDeploySection)) {
    takePodCounts(*deploy, podPrefix(kind), role);
    role.paths.mounts = lookUp(*deploy, formatted("/{}/{}", kMountsKey, serverMountsKey(kind)));
  }
  if (section.isObject()) {
    readServerSection(std::move(section), role, deployment, findings);
  }
  return role;
}

/// A spec's `MTP: false` leaves nothing in the file that a finding could point at.
void keepOriginOfMtp(Role& role, const Role* stated) {
  if (stated != nullptr && stated->mtp.is(false) && role.mtp.is(false)) {
    role.mtp = stated->mtp;
  }
}

Deployment readUserConfig(Node file, const Node& envConfig, const ReadContext& context) {
  Deployment deployment = context.known;
  deployment.roles.clear();

  checkUserConfigKeys(file, deployment, context.findings);
  if (Node* deploy = file.find(kDeploySection)) {
    takeJobFacts(*deploy, deployment);
  }

  for (const RoleKind kind : kPodRoles) {
    Role role = takeRole(kind, file, envConfig, deployment, context.findings);
    keepOriginOfMtp(role, context.known.role(kind));
    deployment.roles.push_back(std::move(role));
  }
  // The deploy script copies it from decode to prefill.
  deployment.roles.front().maxIterTimes = deployment.roles.back().maxIterTimes;

  file.take("version");
  if (deployment.hardware != nullptr) {
    markUsualInCoordinator(file, deployment);
  }
  merge(deployment.settings, std::move(file), Nulls::Keep);

  for (const Manager& manager : kManagers) {
    deployment.settings.setAt(manager.variablesPointer,
                              podVariables(envConfig, manager.envSection));
  }
  return deployment;
}

/// The mindie_env.json files that were given, each with its checked tree.
struct EnvConfigs {
  std::vector<const File*> files;
  std::map<const File*, Node> trees;
};

Deployment readWithEnvConfig(const File& config, const EnvConfigs& envConfigs,
                             const ReadContext& context) {
  const Node& path = config.tree[kDeploySection][kEnvPathKey];
  const File* envFile = companionOf(config, envConfigs.files, baseName(path.text()));
  if (envFile == nullptr) {
    return readUserConfig(config.tree, followEnvPath(config, path.text(), context), context);
  }

  if (context.fromSpec()) {
    deployPathOfPatch(path, *envFile, context.findings);
  }
  return readUserConfig(config.tree, envConfigs.trees.at(envFile), context);
}

}  // namespace

bool recognises(const File& file) {
  return isUserConfig(file) || isEnvConfig(file);
}

std::vector<Deployment> read(const Files& files, const ReadContext& context) {
  for (const File& file : files) {
    if (!context.fromSpec() && recognises(file)) {
      checkStorage(file, context);
    }
  }

  EnvConfigs envConfigs;
  for (const File& file : files) {
    if (isEnvConfig(file)) {
      envConfigs.files.push_back(&file);
      envConfigs.trees.emplace(&file, checkedEnvConfig(file.tree, context));
    }
  }

  std::vector<Deployment> found;
  for (const File& file : files) {
    if (isUserConfig(file)) {
      found.push_back(readWithEnvConfig(file, envConfigs, context));
    }
  }
  return found;
}

}  // namespace moeconf::mindie_deploy
