// Fills in a plan's symbols for each host, and lays the result out as files.
#include "launch/start_scripts.hpp"

#include <utility>

#include "document/launch_value.hpp"
#include "launch/script_text.hpp"
#include "site/address.hpp"

namespace moeconf {
namespace {

/// A host's part of one instance.
struct PlannedSeat {
  const Host& host;
  const RolePlan& role;
  const InstancePlan& instance;

  const NodePlan& node() const { return instance.nodes.value().at(positionOfRank(host.nodeRank)); }
};

/// What one instance gives to all its processes on a host.
struct SeatValues {
  Node flags;
  Node variables;
};

bool fitsTheNodes(const RolePlan& role) {
  const auto hasNodes = [](const InstancePlan& instance) { return instance.nodes.has_value(); };
  return std::ranges::all_of(role.instances, hasNodes);
}

/// Takes the members that all instances of a host have in common out of their maps.
Node takeCommonMembers(std::vector<SeatValues>& seats, Node SeatValues::*map) {
  if (seats.size() == 1) {
    return std::exchange(seats.front().*map, Node::object());
  }

  Node common = seats.front().*map;
  for (const SeatValues& seat : seats) {
    common.eraseIf([&](const Node& member) { return !equal(member, (seat.*map)[member.key()]); });
  }
  for (SeatValues& seat : seats) {
    (seat.*map).eraseIf([&](const Node& member) { return common[member.key()].present(); });
  }
  return common;
}

class ScriptWriter {
 public:
  ScriptWriter(const Deployment& deployment, const LaunchPlan& plan)
      : deployment_(deployment), plan_(plan), isForPods_(deployment.launcher().runsInPods) {}

  Files write() && {
    const std::vector<HostSeats> hosts = seatsByHost(deployment_.hosts);
    if (const auto& config = plan_.roles.front().config) {
      addMainConfig(*config);
    }
    if (hosts.empty() || !std::ranges::all_of(plan_.roles, fitsTheNodes)) {
      return std::move(files_);
    }

    for (const HostSeats& seats : hosts) {
      addHostFiles(seats);
    }
    if (plan_.proxy) {
      addProxyScript(*plan_.proxy);
    }
    return std::move(files_);
  }

 private:
  PlannedSeat plannedSeat(const Host& host) const {
    const RolePlan& role = plan_.role(*host.role);
    return {host, role, role.instance(*host.instance)};
  }

  /// A pod learns the values of the symbols only when it starts.
  Node valueFor(const Host& host, const PlannedValue& value) const {
    const auto* symbol = std::get_if<Symbol>(&value);
    if (symbol != nullptr && isForPods_) {
      return launchNode(FromEnv{std::string(podVariableOf(*symbol))});
    }
    return valueOn(host, value);
  }

  Node withValues(Node map, const NamedValues& values, const Host& host) const {
    map.reserve(map.size() + values.size());
    for (const NamedValue& each : values) {
      map.set(each.name, valueFor(host, each.value));
    }
    return map;
  }

  // Config files.

  Node configOf(const PlannedSeat& seat) const {
    const ConfigFile& config = seat.role.config.value();

    Node tree = config.tree;
    for (const NamedValues* values : {&config.nodeValues, &seat.instance.configValues}) {
      for (const NamedValue& each : *values) {
        tree.setAt(each.name, valueFor(seat.host, each.value));
      }
    }
    return tree;
  }

  /// The first host's config, for reading and for use on a single host.
  void addMainConfig(const ConfigFile& config) {
    const std::vector<Host>& hosts = deployment_.hosts;
    files_.push_back({.path = config.name,
                      .tree = hosts.empty() ? config.tree : configOf(plannedSeat(hosts.front()))});
  }

  void addInstanceFiles(const PlannedSeat& leader) {
    for (File file : leader.instance.files) {
      for (const Host& host :
           instanceHosts(deployment_, leader.role.kind, leader.instance.number)) {
        file.hosts.push_back(host.name);
      }
      files_.push_back(std::move(file));
    }
  }

  // A host's script and variables.

  SeatValues valuesOf(const PlannedSeat& seat) const {
    SeatValues values{.flags = withValues(seat.role.arguments, seat.instance.arguments, seat.host),
                      .variables = withValues(Node::object(), seat.instance.variables, seat.host)};
    merge(values.variables, seat.role.variables);
    return values;
  }

  std::string aboutScript(const HostSeats& seats) const {
    Strings titles;
    for (const Host* host : seats) {
      titles.push_back(plannedSeat(*host).instance.title);
    }

    const Host& host = *seats.front();
    return formatted("Starts {} on {}: node {} of {} of {}.", deployment_.runtime().title,
                     host.name, host.nodeRank, listed(titles, "and"),
                     deployment_.name.valueOr("the deployment"));
  }

  /// `values` has one entry for each seat, and no longer the variables of the env file.
  void addCommandLines(Node& tree, const CommandLine& command, const HostSeats& seats,
                       std::vector<SeatValues> values) const {
    tree.set("host", seats.front()->name);
    tree.set("logPath", deployment_.logPath.node());
    if (command.libraryPath) {
      tree.set("libraryPath", *command.libraryPath);
    }
    tree.set("flags", takeCommonMembers(values, &SeatValues::flags));

    Node processes = Node::array();
    for (std::size_t index = 0; index < seats.size(); ++index) {
      const Host& host = *seats[index];
      for (const ProcessPlan& process : plannedSeat(host).node().processes) {
        processes.push(
            Node::object({{"env", withValues(values[index].variables, process.variables, host)},
                          {"flags", withValues(values[index].flags, process.arguments, host)}}));
      }
    }
    tree.set("processes", std::move(processes));
  }

  File startScript(const HostSeats& seats, std::vector<SeatValues> values) const {
    const Host& host = *seats.front();
    Node tree = Node::object({{"about", aboutScript(seats)}});
    if (const auto* command = std::get_if<CommandLine>(&plan_.program)) {
      addCommandLines(tree, *command, seats, std::move(values));
    }

    const ScriptParts parts = isForPods_ ? ScriptParts{podEnvName(host.nodeRank), kSupervisionFile}
                                         : ScriptParts{std::string(kEnvFile)};
    const auto print = [program = plan_.program, parts](const Node& script) {
      return std::visit([&](const auto& kind) { return printStartScript(script, kind, parts); },
                        program);
    };
    return {.path = hostFile(host, kStartScript),
            .format = FileFormat::Script,
            .tree = std::move(tree),
            .print = print,
            .hosts = {host.name},
            .fixedCode = supervisionCode()};
  }

  /// The file with the runtime's settings comes first.
  void addHostFiles(const HostSeats& seats) {
    const PlannedSeat first = plannedSeat(*seats.front());
    const Host& host = first.host;
    if (host.nodeRank == 0) {
      addInstanceFiles(first);
    }

    std::vector<SeatValues> values;
    for (const Host* seat : seats) {
      values.push_back(valuesOf(plannedSeat(*seat)));
    }
    File env{.path = hostFile(host, kEnvFile),
             .format = FileFormat::Env,
             .tree = takeCommonMembers(values, &SeatValues::variables),
             .hosts = {host.name}};
    File script = startScript(seats, std::move(values));

    if (const auto& config = first.role.config) {
      files_.push_back(
          {.path = hostFile(host, config->name), .tree = configOf(first), .hosts = {host.name}});
      files_.push_back(std::move(env));
      files_.push_back(std::move(script));
    } else {
      files_.push_back(std::move(script));
      files_.push_back(std::move(env));
    }
  }

  // The proxy.

  void addBackends(Node& arguments, const ProxyBackends& backends) const {
    Node addresses = Node::array();
    Node ports = Node::array();
    for (const Host& host : deployment_.hosts) {
      if (!host.role.is(backends.role)) {
        continue;
      }

      const Text& address = host.address;
      for (const Node& port : host.ports[nameOf(PortKind::Http)]) {
        addresses.push(backends.needsBrackets ? Node(addressInUrl(*address), address.origin)
                                              : address.node());
        ports.push(port);
      }
    }

    arguments.set(backends.addressesArgument, std::move(addresses));
    arguments.set(backends.portsArgument, std::move(ports));
  }

  void addProxyScript(const ProxyPlan& proxy) {
    const Host& host = deployment_.hosts.front();
    Node arguments = withValues(Node::object(), proxy.arguments, host);
    for (const ProxyBackends& backends : proxy.backends) {
      addBackends(arguments, backends);
    }

    std::string about = "The router in front of all instances.";
    if (!isForPods_) {
      about += deployment_.isMixed() ? " Run it on the first host."
                                     : " Run it on the first prefill host.";
    }
    files_.push_back(
        {.path = std::string(kProxyScript),
         .format = FileFormat::Script,
         .tree = Node::object({{"program", proxy.program}, {"flags", std::move(arguments)}}),
         .print = [proxy,
                   about](const Node& script) { return printProxyScript(script, proxy, about); },
         .hosts = {host.name}});
  }

  const Deployment& deployment_;
  const LaunchPlan& plan_;
  bool isForPods_;
  Files files_;
};

}  // namespace

Files writeStartScripts(const Deployment& deployment, const LaunchPlan& plan) {
  return ScriptWriter(deployment, plan).write();
}

std::string podScriptName(Int rank) {
  return formatted("node-{}.sh", rank);
}

std::string podEnvName(Int rank) {
  return formatted("node-{}.env", rank);
}

}  // namespace moeconf
