// Fills in a plan's symbols for each host, and lays the result out as files.
#include "launchers/script/print.hpp"
#include "launchers/script/script.hpp"

namespace moeconf::script {
namespace {

/// A host with its part of the plan.
struct PlannedHost {
  const Host& host;
  const RolePlan& role;
  const InstancePlan& instance;

  const NodePlan& node() const { return instance.nodes.value().at(positionOfRank(host.nodeRank)); }
};

PlannedHost plannedHost(const Host& host, const LaunchPlan& plan) {
  const RolePlan& role = plan.role(*host.role);
  return {host, role, role.instances.at(static_cast<std::size_t>(*host.instance))};
}

bool fitsTheNodes(const RolePlan& role) {
  const auto hasNodes = [](const InstancePlan& instance) { return instance.nodes.has_value(); };
  return std::ranges::all_of(role.instances, hasNodes);
}

Node mapOn(const Host& host, const NamedValues& values) {
  Node map = Node::object();
  map.reserve(values.size());
  setValues(map, values, host);
  return map;
}

Node configOn(const Host& host, const ConfigFile& config) {
  Node tree = config.tree;
  for (const NamedValue& each : config.nodeValues) {
    tree.setAt(each.name, valueOn(host, each.value));
  }
  return tree;
}

/// The first host's config, for reading and for use on a single host.
File mainConfig(const ConfigFile& config, const std::vector<Host>& hosts) {
  return {.path = config.name,
          .format = FileFormat::Json,
          .tree = hosts.empty() ? config.tree : configOn(hosts.front(), config)};
}

File hostConfig(const Host& host, const ConfigFile& config) {
  return {.path = hostFile(host, config.name),
          .format = FileFormat::Json,
          .tree = configOn(host, config),
          .hosts = {host.name}};
}

File envFile(const PlannedHost& planned) {
  Node variables = mapOn(planned.host, planned.instance.variables);
  merge(variables, planned.role.variables);
  return {.path = hostFile(planned.host, kEnvFile),
          .format = FileFormat::Env,
          .tree = std::move(variables),
          .hosts = {planned.host.name}};
}

Node processesTree(const PlannedHost& planned) {
  Node processes = Node::array();
  processes.reserve(planned.node().processes.size());
  for (const ProcessPlan& process : planned.node().processes) {
    processes.push(Node::object({{"env", mapOn(planned.host, process.variables)},
                                 {"flags", mapOn(planned.host, process.arguments)}}));
  }
  return processes;
}

void addCommandLines(Node& tree, const PlannedHost& planned, const CommandLine& command,
                     const Deployment& deployment) {
  tree.set("host", planned.host.name);
  tree.set("logPath", deployment.logPath.node());
  if (command.libraryPath) {
    tree.set("libraryPath", *command.libraryPath);
  }

  Node shared = planned.role.arguments;
  setValues(shared, planned.instance.arguments, planned.host);
  tree.set("flags", std::move(shared));
  tree.set("processes", processesTree(planned));
}

File startScript(const PlannedHost& planned, const LaunchPlan& plan, const Deployment& deployment) {
  const Host& host = planned.host;
  Node tree = Node::object();
  tree.set("about", formatted("Starts {} on {}: node {} of {} of {}.", deployment.runtime().title,
                              host.name, host.nodeRank, planned.instance.title,
                              deployment.name.valueOr("the deployment")));
  if (const auto* command = std::get_if<CommandLine>(&plan.program)) {
    addCommandLines(tree, planned, *command, deployment);
  }

  const auto print = [program = plan.program](const Node& script) {
    return std::visit([&](const auto& kind) { return printStartScript(script, kind); }, program);
  };
  return {.path = hostFile(host, kStartScript),
          .format = FileFormat::Script,
          .tree = std::move(tree),
          .print = print,
          .hosts = {host.name},
          .fixedCode = supervisionCode()};
}

/// The file with the runtime's settings comes first.
void addHostFiles(Files& files, const PlannedHost& planned, const LaunchPlan& plan,
                  const Deployment& deployment) {
  if (planned.role.config) {
    files.push_back(hostConfig(planned.host, *planned.role.config));
    files.push_back(envFile(planned));
    files.push_back(startScript(planned, plan, deployment));
  } else {
    files.push_back(startScript(planned, plan, deployment));
    files.push_back(envFile(planned));
  }
}

void addInstanceFiles(Files& files, const PlannedHost& leader, const Deployment& deployment) {
  for (File file : leader.instance.files) {
    for (const Host& host : instanceHosts(deployment, leader.role.kind, *leader.host.instance)) {
      file.hosts.push_back(host.name);
    }
    files.push_back(std::move(file));
  }
}

void addBackends(Node& arguments, const ProxyBackends& backends, const Deployment& deployment) {
  Node addresses = Node::array();
  Node ports = Node::array();
  for (const Host& host : deployment.hosts) {
    if (!host.role.is(backends.role)) {
      continue;
    }
    for (const Node& port : host.ports[nameOf(PortKind::Http)]) {
      addresses.push(host.address.node());
      ports.push(port);
    }
  }

  arguments.set(backends.addressesArgument, std::move(addresses));
  arguments.set(backends.portsArgument, std::move(ports));
}

File proxyScript(const ProxyPlan& proxy, const Deployment& deployment) {
  const Host& host = deployment.hosts.front();
  Node arguments = mapOn(host, proxy.arguments);
  for (const ProxyBackends& backends : proxy.backends) {
    addBackends(arguments, backends, deployment);
  }

  Node tree = Node::object();
  tree.set("program", proxy.program);
  tree.set("flags", std::move(arguments));
  return {.path = std::string(kProxyScript),
          .format = FileFormat::Script,
          .tree = std::move(tree),
          .print = [proxy](const Node& script) { return printProxyScript(script, proxy); },
          .hosts = {host.name}};
}

}  // namespace

Files write(const Deployment& deployment, const LaunchPlan& plan) {
  Files files;
  if (const auto& config = plan.roles.front().config) {
    files.push_back(mainConfig(*config, deployment.hosts));
  }
  if (deployment.hosts.empty() || !std::ranges::all_of(plan.roles, fitsTheNodes)) {
    return files;
  }

  for (const Host& host : deployment.hosts) {
    const PlannedHost planned = plannedHost(host, plan);
    if (host.nodeRank == 0) {
      addInstanceFiles(files, planned, deployment);
    }
    addHostFiles(files, planned, plan, deployment);
  }

  if (plan.proxy) {
    files.push_back(proxyScript(*plan.proxy, deployment));
  }
  return files;
}

}  // namespace moeconf::script
