// Reads user_config.json as the deploy script does, with its mindie_env.json.
#include <map>

#include "document/path.hpp"
#include "launch/reading.hpp"
#include "launchers/deploy_script.hpp"
#include "launchers/mindie_deploy/mindie_deploy.hpp"
#include "runtimes/mindie/key_tables.hpp"
#include "runtimes/mindie/mindie.hpp"
#include "runtimes/mindie/server_config.hpp"

namespace moeconf::mindie_deploy {
namespace {

Node checkedEnv(Node config, const ReadContext& context) {
  checkKeys(config, mindie::envConfigKeys(), "the file", context.known, context.findings);
  for (Node& section : config) {
    if (!section.isObject()) {
      continue;
    }
    checkExports(section, false, context.findings);
    checkKeys(section, mindie::variableKeys(), section.key(), context.known, context.findings);
  }
  return config;
}

/// The path is relative to the deploy script, whose folder we do not know, so the likely places are
/// tried.
Node followEnvPath(const File& config, const std::string& path, const ReadContext& context) {
  const std::string folder = parentPath(config.path);
  for (const std::string& place :
       {joinPath(folder, path), joinPath(folder, baseName(path)), path}) {
    const auto file = readIfPresent(place, context);
    if (!file) {
      continue;
    }
    mindie::checkStorage(*file, mindie::ReadBy::Python, context);
    return checkedEnv(file->tree, context);
  }
  context.findings.skipped("the environment", "name the mindie_env.json too");
  return {};
}

Node envOf(const Node& config, std::string_view section) {
  if (!config.isObject()) {
    return {};
  }
  Node env = Node::object();
  for (const std::string_view name : {std::string_view("mindie_common_env"), section}) {
    if (config[name].isUnknown()) {
      return {};
    }
    if (config[name].isObject()) {
      merge(env, config[name]);
    }
  }
  return env;
}

/// Among values that conflict, the one that departs from the vendor's is the likely mistake.
void markUsual(Node* values, const Node& vendors) {
  if (values == nullptr || !values->isObject()) {
    return;
  }
  for (Node& value : *values) {
    markUsual(&value, vendors[value.key()]);
    if (value.isScalar() && value.origin.standing == Standing::Written &&
        equal(value, vendors[value.key()])) {
      value.origin.standing = Standing::Usual;
    }
  }
}

Role readRole(RoleKind kind, Node& file, const Node& env, Deployment& deployment,
              Findings& findings) {
  Node section = file.take(formatted("mindie_server_{}_config", nameOf(kind)));
  Role role{.kind = kind, .origin = section.origin.key()};
  if (Node* deploy = file.find("deploy_config")) {
    takePodCounts(*deploy, podPrefix(kind), role);
  }
  role.env = envOf(env, formatted("mindie_server_{}_env", role.name()));
  if (!section.isObject()) {
    return role;
  }
  Node config = mindie::stockConfig(deployment);
  // Stock values that stand in for a whole missing part would only repeat that mistake.
  const bool hasModel = section.at(mindie::kModelConfig).isObject();
  merge(config, std::move(section), Nulls::Keep);
  if (!hasModel) {
    checkKeys(config, mindie::serverKeys(), role.name(), deployment, findings);
    return role;
  }
  mindie::takeServerConfig(config, deployment, role, findings);
  deployment.settings.set(role.name(), std::move(config));
  if (deployment.hardware) {
    markUsual(&role.env, mindie::defaults(deployment, "env", role.name()));
    markUsual(role.options.findAt("/models/deepseekv2"),
              mindie::defaults(deployment, "deepseek", role.name()));
  }
  return role;
}

Deployment readUserConfig(Node file, const Node& env, const ReadContext& context) {
  Deployment deployment = context.known;
  deployment.roles.clear();
  checkKeys(file, mindie::userConfigKeys(), "the file", deployment, context.findings);
  if (Node* deploy = file.find("deploy_config")) {
    takeJobFacts(*deploy, deployment);
  }
  for (const RoleKind kind : {RoleKind::Prefill, RoleKind::Decode}) {
    Role role = readRole(kind, file, env, deployment, context.findings);
    // A spec's `MTP: false` leaves nothing in the file to point at.
    if (const Role* stated = context.known.role(kind);
        stated != nullptr && stated->mtp.is(false) && role.mtp.is(false)) {
      role.mtp = stated->mtp;
    }
    deployment.roles.push_back(std::move(role));
  }
  // The deploy script copies it.
  deployment.roles[0].maxIterTimes = deployment.roles[1].maxIterTimes;
  file.take("version");
  if (deployment.hardware) {
    markUsual(file.find("mindie_ms_coordinator_config"),
              mindie::defaults(deployment, "coordinator"));
  }
  merge(deployment.settings, std::move(file), Nulls::Keep);
  for (const std::string_view part : {"controller", "coordinator"}) {
    deployment.settings.setAt(formatted("/env/{}", part),
                              envOf(env, formatted("mindie_ms_{}_env", part)));
  }
  return deployment;
}

}  // namespace

bool isUserConfig(const Node& tree) {
  return tree["deploy_config"].present() || tree["mindie_server_prefill_config"].present() ||
         tree["mindie_server_decode_config"].present();
}

bool isEnvConfig(const Node& tree) {
  return std::ranges::any_of(tree, [](const Node& section) {
    return section.key().starts_with("mindie_") && section.key().ends_with("_env");
  });
}

std::vector<Deployment> read(const Files& files, const ReadContext& context) {
  for (const File& file : files) {
    const bool isOurs =
        file.format == FileFormat::Json && (isUserConfig(file.tree) || isEnvConfig(file.tree));
    if (isOurs && !context.fromSpec()) {
      mindie::checkStorage(file, mindie::ReadBy::Python, context);
    }
  }

  std::vector<const File*> envFiles;
  std::map<const File*, Node> envs;
  for (const File& file : files) {
    if (file.format != FileFormat::Json || !isEnvConfig(file.tree) || isUserConfig(file.tree)) {
      continue;
    }
    envFiles.push_back(&file);
    envs[&file] = checkedEnv(file.tree, context);
  }
  std::vector<Deployment> found;
  for (const File& file : files) {
    if (file.format != FileFormat::Json || !isUserConfig(file.tree)) {
      continue;
    }
    const Node& path = file.tree.at("/deploy_config/mindie_env_path");
    const File* named = companionOf(file, envFiles, baseName(path.text()));
    if (named != nullptr && context.fromSpec() && path.isString() &&
        baseName(path.text()) != named->path) {
      context.findings
          .add("deploy-path", {path},
               formatted("the deploy script will read {}, not the rendered {}",
                         inQuotes(path.text()), named->path))
          .warningIf(true)
          .help("remove this patch, so that the spec's env takes effect");
    }
    found.push_back(readUserConfig(
        file.tree, named != nullptr ? envs[named] : followEnvPath(file, path.text(), context),
        context));
  }
  return found;
}

}  // namespace moeconf::mindie_deploy
