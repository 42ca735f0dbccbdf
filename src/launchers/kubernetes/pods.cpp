#include "catalog/catalog.hpp"
#include "launch/script_text.hpp"
#include "launch/start_scripts.hpp"
#include "launchers/kubernetes/manifest.hpp"

namespace moeconf::kubernetes {
namespace {

/// Kubernetes names the interface of a pod's own network so.
constexpr std::string_view kUsualInterface = "eth0";
constexpr std::string_view kAnyAddress = "0.0.0.0";

std::string variableNameOf(const FromSecret& secret) {
  std::string name = formatted("MOECONF_SECRET_{}_{}", secret.name, secret.key);
  for (char& c : name) {
    const bool isLowerCase = c >= 'a' && c <= 'z';
    c = isLowerCase ? static_cast<char>(c - 'a' + 'A') : c;
    c = isAlphanumeric(c) ? c : '_';
  }
  return name;
}

void addSecrets(const Node& tree, SecretVariables& secrets) {
  if (const std::optional<FromSecret> secret = launchValueAs<FromSecret>(tree)) {
    // Two Secrets may differ only in characters that a variable's name cannot have.
    std::string name = variableNameOf(*secret);
    while (secrets.try_emplace(name, *secret).first->second != *secret) {
      name += '_';
    }
    return;
  }

  for (const Node& child : tree) {
    addSecrets(child, secrets);
  }
}

}  // namespace

const Node& clusterValues() {
  return builtIn("launchers/kubernetes/values.json");
}

Node sharedCode() {
  const std::string supervision = formatted("# shellcheck shell=bash{}", supervisionCode());
  return Node::object({{kEntryScript, builtInText("launchers/kubernetes/pod.sh")},
                       {kSupervisionFile, supervision}});
}

std::string groupNameOf(const Deployment& deployment, RoleKind role, Int instance) {
  return formatted("{}-{}-{}", deployment.name.valueOr("unnamed"), nameOf(role), instance);
}

Host podOf(const std::string& group, Int rank) {
  // Each LeaderWorkerSet has one replica, whose number is 0.
  const std::string leader = group + "-0";
  const std::string name = rank == 0 ? leader : formatted("{}-{}", leader, rank);

  return {.name = name,
          .address = {formatted("{}.{}", name, group), Origin().derived()},
          .nic = {std::string(kUsualInterface), Origin::engineDefault()},
          .nodeRank = rank,
          .masterAddress = formatted("{}.{}", leader, group)};
}

ShellVariables standInsOf(const std::string& group, Int rank) {
  const Host pod = podOf(group, rank);
  const auto entry = [](Symbol symbol, std::string_view value) {
    return std::pair(std::string(podVariableOf(symbol)), std::string(value));
  };
  return {entry(Symbol::OwnAddress, *pod.address), entry(Symbol::OwnInterface, *pod.nic),
          entry(Symbol::AnyAddress, kAnyAddress), entry(Symbol::LeaderAddress, pod.masterAddress)};
}

ShellVariables standInsOfProxy() {
  return standInsOf("proxy", 0);
}

SecretVariables secretsOf(const Deployment& deployment) {
  SecretVariables secrets;
  for (const Role& role : deployment.roles) {
    addSecrets(role.env, secrets);
    addSecrets(role.options, secrets);
  }
  return secrets;
}

}  // namespace moeconf::kubernetes
