#pragma once

#include <span>
#include <variant>

#include "launch/file.hpp"

// What a runtime needs to run, in a form that any launcher can print. What depends on a node's
// address or rank is a symbol, so that a launcher may fill it in when it writes the files, or leave
// that to the node when it starts.
namespace moeconf {

enum class Symbol {
  OwnAddress,
  /// The network interface that has the node's address. The spec need not name one.
  OwnInterface,
  /// The wildcard address of the node's address family.
  AnyAddress,
  /// The address of the instance's node of rank 0.
  LeaderAddress,
};

/// A number that grows with the node's rank in its instance.
struct ByRank {
  Int first = 0;
  Int step = 0;
  Origin origin;

  Int at(Int rank) const { return first + step * rank; }
};

using PlannedValue = std::variant<Node, Symbol, ByRank>;

/// An argument, a variable, or a place in a config file.
struct NamedValue {
  std::string name;
  PlannedValue value;
};
using NamedValues = std::vector<NamedValue>;

enum class PortKind { Http, Rpc, Kv, Proxy };
template <>
inline constexpr std::array<std::string_view, 4> kNames<PortKind> = {"http", "rpc", "kv", "proxy"};

/// Consecutive ports that a node's processes listen on. A node may have none of a kind.
struct PortRange {
  PortKind kind = PortKind::Http;
  ByRank start;
  Int count = 0;
};

/// An HTTP request that succeeds once the process serves.
struct HealthCheck {
  Int port = 0;
  std::string path;
  /// The port speaks TLS and may ask for a certificate, so only a connection can be tried.
  bool isEncrypted = false;
  /// The address on which the process listens.
  PlannedValue address = Symbol::OwnAddress;
};

struct ProcessPlan {
  /// Both are set over those that the instance's processes share.
  NamedValues arguments;
  NamedValues variables;
  /// The ids of the node's devices that it uses.
  std::vector<Int> devices;
  /// Nothing for a process that serves no HTTP.
  std::optional<HealthCheck> health;
};

struct NodePlan {
  std::vector<ProcessPlan> processes;
  std::vector<PortRange> ports;
};

enum class NodePosition { Leader, Follower };

constexpr NodePosition positionOfRank(Int rank) {
  return rank == 0 ? NodePosition::Leader : NodePosition::Follower;
}

/// Nodes of an instance differ only in their symbols, apart from the leader.
struct InstanceNodes {
  NodePlan leader;
  /// Not used in an instance of one node.
  NodePlan follower;

  const NodePlan& at(NodePosition position) const {
    return position == NodePosition::Leader ? leader : follower;
  }
};

struct InstancePlan {
  /// Within its role. The numbers may have gaps.
  Int number = 0;
  /// As a comment would call it.
  std::string title;
  /// Set over the role's arguments.
  NamedValues arguments;
  /// The role's variables are set over these.
  NamedValues variables;
  /// Files that all its nodes read, by their path in the rendered folder.
  Files files;
  /// Nothing where the launcher places the ranks, or the layout does not fit the nodes.
  std::optional<InstanceNodes> nodes;
  /// For a runtime with a config file: places in it, by JSON Pointer, on this instance's nodes.
  NamedValues configValues;
};

/// A JSON file of which each node gets its own copy.
struct ConfigFile {
  std::string name;
  Node tree;
  /// What differs between the copies, by JSON Pointer.
  NamedValues nodeValues;
};

struct RolePlan {
  RoleKind kind = RoleKind::Mixed;
  /// What all the role's processes share. Arguments are a map by name. A value in either map may be
  /// a `LaunchValue` of a kind that the launcher's traits allow.
  Node arguments;
  Node variables;
  std::optional<ConfigFile> config;
  /// One for each of `plannedInstances`.
  std::vector<InstancePlan> instances;

  const InstancePlan& instance(Int number) const {
    return *std::ranges::lower_bound(instances, number, {}, &InstancePlan::number);
  }
};

/// One argument as words for a shell. Empty for one that need not be passed.
using SpellArgument = std::string (*)(const Node& argument);

inline constexpr std::string_view kLibraryPathVariable = "LD_LIBRARY_PATH";

/// A program that takes the plan's arguments. A node may run several of it.
struct CommandLine {
  /// Shell words.
  std::string_view program;
  SpellArgument spell = nullptr;
  /// A folder that goes in front of LD_LIBRARY_PATH.
  std::optional<std::string> libraryPath;
};

/// Shell code that starts a node's one process, for a program that takes no arguments. It finds the
/// node's config file in the folder `$here`.
struct StartCode {
  /// Runs before the variables are set, so that those win.
  std::string_view setUp;
  std::string_view start;
};

/// The two arguments under which the proxy takes the HTTP endpoints of a role.
struct ProxyBackends {
  RoleKind role = RoleKind::Prefill;
  std::string addressesArgument;
  std::string portsArgument;
  /// The proxy puts an address into a URL as it is given.
  bool needsBrackets = false;
};

/// The router in front of all instances. It runs on the first node.
struct ProxyPlan {
  /// Shell code that runs first.
  std::string setUp;
  /// Shell text that the program's file name completes to a command.
  std::string_view commandPrefix;
  std::string program;
  SpellArgument spell = nullptr;
  NamedValues arguments;
  std::vector<ProxyBackends> backends;
  HealthCheck health;
};

struct LaunchPlan {
  std::variant<CommandLine, StartCode> program;
  /// In the order of the deployment's roles.
  std::vector<RolePlan> roles;
  std::optional<ProxyPlan> proxy;
  std::vector<Mount> mounts;
  /// What must be in place on each host before it starts, as steps for the user.
  Strings preparations;

  const RolePlan& role(RoleKind kind) const {
    return *std::ranges::find(roles, kind, &RolePlan::kind);
  }
};

/// The numbers of the instances that a runtime plans, in rising order. Where the launcher places
/// the ranks, one stands for all. Otherwise there is nothing to start until the spec has hosts.
std::vector<Int> plannedInstances(const Deployment& deployment, const Role& role);

/// By rank. The hosts must have been placed.
std::span<const Host> instanceHosts(const Deployment& deployment, RoleKind role, Int instance);

/// The weights, the logs and the spec's own mounts.
std::vector<Mount> mountsOf(const Deployment& deployment);

/// The value on a host that has its place in an instance. Absent for an interface that has no name.
Node valueOn(const Host& host, const PlannedValue& value);
/// The host's ports as lists by kind, as `Host::ports` holds them.
Node portsOn(const Host& host, const std::vector<PortRange>& ranges);

}  // namespace moeconf
