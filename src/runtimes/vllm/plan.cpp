#include "catalog/catalog.hpp"
#include "document/print.hpp"
#include "launch/completing.hpp"
#include "launch/launch_values.hpp"
#include "rules/rules.hpp"
#include "runtimes/vllm/flags.hpp"
#include "runtimes/vllm/placement.hpp"
#include "runtimes/vllm/proxy_programs.hpp"
#include "runtimes/vllm/releases.hpp"
#include "runtimes/vllm/role_flags.hpp"
#include "runtimes/vllm/vllm.hpp"

namespace moeconf::vllm {
namespace {

std::string spellListWithReferences(const Node& flag) {
  Strings words{shellWord("--" + flag.key())};
  std::ranges::transform(flag, std::back_inserter(words), argumentWord);
  return join(words, " ");
}

std::string spellArgument(const Node& flag) {
  if (flag.key() == "model") {
    return isReference(flag) ? argumentWord(flag) : shellWord(flag.text());
  }

  // As a word of its own, a key that starts with a dash would be taken for a flag.
  if (isReference(flag)) {
    return formatted("{}={}", shellWord("--" + flag.key()), argumentWord(flag));
  }
  if (flag.isArray() && std::ranges::any_of(flag, isReference)) {
    return spellListWithReferences(flag);
  }
  return flagText(flag);
}

CommandLine serveCommand(const Deployment& deployment) {
  CommandLine command{.program = "vllm serve", .spell = spellArgument};
  if (!deployment.isMixed()) {
    command.libraryPath = builtInDefaults()["mooncake library"].text();
  }
  return command;
}

/// Nothing where the role's own `--host` holds for all nodes.
std::optional<Symbol> listenAddress(const Deployment& deployment, const Role& role) {
  const Node& own = role.options["host"];
  if (!own.present()) {
    return Symbol::AnyAddress;
  }

  // No host can listen on another's address, so one host's address stands for each one's own.
  const auto isNamed = [&](const Host& host) { return host.address.is(own.text()); };
  if (std::ranges::any_of(deployment.hosts, isNamed)) {
    return Symbol::OwnAddress;
  }
  return std::nullopt;
}

bool advertisesOwnAddress(const Role& role) {
  return role.env[kAdvertisedVariable].text() == kEachHostsAddress;
}

NamedValues networkVariables(const Role& role) {
  NamedValues variables{{std::string(kOwnAddressVariable), Symbol::OwnAddress}};
  if (advertisesOwnAddress(role)) {
    variables.push_back({std::string(kAdvertisedVariable), Symbol::OwnAddress});
  }
  for (const std::string_view name : kInterfaceVariables) {
    variables.push_back({std::string(name), Symbol::OwnInterface});
  }
  return variables;
}

bool canPlace(const Deployment& deployment, const Role& role) {
  return layoutHolds(deployment, role) && packsIntoNodes(role) && portsAreKnown(deployment);
}

InstancePlan planInstance(const Deployment& deployment, const Role& role, Int index,
                          std::optional<Symbol> listenOn) {
  InstancePlan instance{.number = index, .title = formatted("{} instance {}", role.name(), index)};

  if (!deployment.launcher().placesRanks) {
    if (!canPlace(deployment, role)) {
      return instance;
    }
    if (listenOn) {
      instance.arguments.push_back({"host", *listenOn});
    }
    instance.variables = networkVariables(role);
    instance.nodes = planNodes(deployment, role, index);
  }

  if (!deployment.isMixed()) {
    instance.arguments.push_back(
        {std::string(kTransferFlag), transferConfigFor(deployment, role, index)});
  }
  return instance;
}

RolePlan planRole(const Deployment& deployment, const Role& role) {
  RolePlan plan{.kind = role.kind, .arguments = flagsOf(deployment, role), .variables = role.env};

  // These differ between the processes, which get them one by one.
  if (!deployment.launcher().placesRanks) {
    plan.variables.take(kVisibleDevices);
    if (advertisesOwnAddress(role)) {
      plan.variables.take(kAdvertisedVariable);
    }
    if (onlyLeaderCountsServers(deployment, role)) {
      plan.arguments.take(kServerCountFlag);
    }
  }

  const std::optional<Symbol> listenOn = listenAddress(deployment, role);
  for (const Int index : plannedInstances(deployment, role)) {
    plan.instances.push_back(planInstance(deployment, role, index, listenOn));
  }
  return plan;
}

const ProxyProgram& proxyProgramFor(const Deployment& deployment) {
  if (deployment.isMixed()) {
    return deployment.since(kMixedProxyReplaced) ? kHybridProxy : kRankProxy;
  }
  return deployment.kvConnector.is(std::string(kLayerwiseConnector)) ? kLayerwiseProxy : kPullProxy;
}

ProxyPlan planProxy(const Deployment& deployment) {
  const ProxyProgram& program = proxyProgramFor(deployment);

  // The layerwise proxy is called back by decode, and so refuses a wildcard address. Any other pod
  // listens on one, so that a port can be forwarded to it.
  const bool takesWildcard = deployment.launcher().runsInPods && &program != &kLayerwiseProxy;
  const Count& port = deployment.ports.proxy;

  ProxyPlan proxy{
      .setUp = replaced(builtInText("runtimes/vllm/proxy_set_up.sh"), "@FOLDER@", program.folder),
      .commandPrefix = "python3 \"$examples\"/",
      .program = std::string(program.file),
      .spell = spellArgument,
      .arguments = {{"host", takesWildcard ? Symbol::AnyAddress : Symbol::OwnAddress},
                    {"port", port.node()}},
      .health = {.port = port.valueOr(0), .path = "/healthcheck"}};
  for (const ProxyList& list : program.lists) {
    proxy.backends.push_back({.role = list.kind,
                              .addressesArgument = list.hostsFlag(),
                              .portsArgument = list.portsFlag(),
                              .needsBrackets = deployment.isMixed()});
  }
  return proxy;
}

}  // namespace

LaunchPlan plan(const Deployment& deployment) {
  LaunchPlan plan{.program = serveCommand(deployment), .mounts = mountsOf(deployment)};
  for (const Role& role : deployment.roles) {
    plan.roles.push_back(planRole(deployment, role));
  }

  // A launcher that places the ranks brings a router of its own.
  if (deployment.ports.proxy.given() && !deployment.launcher().placesRanks) {
    plan.proxy = planProxy(deployment);
  }
  return plan;
}

}  // namespace moeconf::vllm
