// From the processes in scripts to the deployments that they make up.
#include "launch/reading.hpp"
#include "runtimes/host_folders.hpp"
#include "runtimes/vllm/host_records.hpp"
#include "runtimes/vllm/kv_transfer.hpp"
#include "runtimes/vllm/placement_rules.hpp"
#include "runtimes/vllm/process.hpp"
#include "runtimes/vllm/ray.hpp"
#include "runtimes/vllm/role_flags.hpp"
#include "runtimes/vllm/vllm.hpp"

namespace moeconf::vllm {
namespace {

/// A role as one or more processes give it, with the model that they name.
struct Variant {
  /// The first process that runs it.
  const Process* process = nullptr;
  /// Has no roles.
  Deployment facts;
  Role role;
};

bool sameTree(const std::shared_ptr<const Node>& one, const std::shared_ptr<const Node>& other) {
  return one == other || equal(*one, *other);
}

bool haveSameSettings(const Process& one, const Process& other) {
  return sameTree(one.flags, other.flags) && sameTree(one.env, other.env);
}

/// The variants of the roles, in the order in which they first appear.
class Variants {
 public:
  explicit Variants(const ReadContext& context) : context_(context), facts_(context.known) {
    facts_.roles.clear();
  }

  /// The reference is valid until the next call.
  const Variant& of(const Process& process) {
    if (const Variant* known = find(process)) {
      return *known;
    }
    return all_.emplace_back(variantOf(process));
  }

  /// Each variant of prefill or decode is paired with the first variant of the other.
  std::vector<Deployment> deployments() const {
    std::vector<Deployment> found;
    for (std::size_t index = 0; index < all_.size(); ++index) {
      const Variant& variant = all_[index];
      const auto partner = partnerOf(variant.role.kind);

      // The first prefill and the first decode make one pair, not two.
      const bool pairIsMade = partner && *partner < index && firstOf(variant.role.kind) == index;
      if (pairIsMade) {
        continue;
      }

      Deployment& deployment = found.emplace_back(variant.facts);
      deployment.roles.reserve(2);
      deployment.roles.push_back(variant.role);
      if (partner) {
        const bool comesFirst = variant.role.kind == RoleKind::Decode;
        deployment.roles.insert(comesFirst ? deployment.roles.begin() : deployment.roles.end(),
                                all_[*partner].role);
      }
    }
    return found;
  }

 private:
  /// A spec's processes mostly agree, and the rules need to see each version only once. Each script
  /// that a user wrote gets its own findings.
  const Variant* find(const Process& process) const {
    if (context_.fromSpec()) {
      const auto found = std::find_if(all_.rbegin(), all_.rend(), [&](const Variant& each) {
        return haveSameSettings(*each.process, process);
      });
      return found == all_.rend() ? nullptr : &*found;
    }

    if (all_.empty()) {
      return nullptr;
    }
    const Process& latest = *all_.back().process;
    const bool sameScript = latest.origin.source == process.origin.source;
    return sameScript && haveSameSettings(latest, process) ? &all_.back() : nullptr;
  }

  Variant variantOf(const Process& process) const {
    Variant variant{.process = &process,
                    .facts = facts_,
                    .role = {.kind = process.kind, .origin = process.origin}};
    Role& role = variant.role;
    if (const Role* stated = context_.known.role(process.kind)) {
      role = *stated;
    }

    role.env = *process.env;
    role.launch.fill(process.rank.given() ? Launch::External : Launch::Internal,
                     process.origin.derived());
    takeRole(*process.flags, process.open, variant.facts, role, context_.findings);

    if (process.kind != RoleKind::Mixed && !context_.fromSpec()) {
      restoreKvPort(role, process);
    }
    return variant;
  }

  /// Inside a MultiConnector, the port was never taken out.
  static void restoreKvPort(Role& role, const Process& process) {
    Node* config = role.options.find(kTransferFlag);
    if (config != nullptr && innerConnector(*config) == nullptr) {
      config->set("kv_port", process.kvPort.node());
    }
  }

  std::optional<std::size_t> firstOf(RoleKind kind) const {
    for (std::size_t index = 0; index < all_.size(); ++index) {
      if (all_[index].role.kind == kind) {
        return index;
      }
    }
    return std::nullopt;
  }

  std::optional<std::size_t> partnerOf(RoleKind kind) const {
    if (kind == RoleKind::Mixed) {
      return std::nullopt;
    }
    return firstOf(kind == RoleKind::Prefill ? RoleKind::Decode : RoleKind::Prefill);
  }

  const ReadContext& context_;
  Deployment facts_;
  std::vector<Variant> all_;
};

bool repeats(const Process& process, const Process& previous) {
  const bool sameHost = process.address == previous.address && process.file == previous.file;
  return sameHost && process.flags == previous.flags && process.env == previous.env;
}

/// The port of an instance that shares its host lies above the deployment's, by one for each
/// server before it.
Count firstRpcPort(const HostLayout& layout, const Process& leader) {
  if (!leader.rpcPort) {
    return leader.rpcPort;
  }

  for (const ScriptHost& host : layout.hosts) {
    const auto place = std::ranges::find(host.processes, &leader);
    if (place != host.processes.end()) {
      return {*leader.rpcPort - (place - host.processes.begin()), leader.rpcPort.origin};
    }
  }
  return leader.rpcPort;
}

/// The ports of the first instance that has each.
Ports portsOf(const HostLayout& layout, const std::vector<Proxy>& proxies) {
  Ports ports;
  for (const Instance& instance : layout.instances) {
    const Process& leader = *instance.front();
    ports.http.fill(leader.port);
    if (!ports.rpc.given()) {
      ports.rpc.fill(firstRpcPort(layout, leader));
    }
    if (leader.kind == RoleKind::Prefill) {
      ports.kv.fill(leader.kvPort);
    }
  }

  if (!proxies.empty()) {
    ports.proxy = Count(proxies.front().flags["port"]);
    ports.proxy.fill(std::nullopt);
  }
  return ports;
}

/// A spec has ports that its scripts may not use, and a patch may have changed the others.
void adoptPorts(Ports found, Ports& ports) {
  for (Count Ports::*const port : {&Ports::http, &Ports::rpc, &Ports::kv, &Ports::proxy}) {
    (found.*port).fill(ports.*port);
  }
  ports = std::move(found);
}

void addHostsAndInstances(const HostLayout& layout, Deployment& deployment) {
  deployment.hosts = seatsIn(layout);

  for (Role& role : deployment.roles) {
    const auto isOfRole = [&](const Instance& each) { return each.front()->kind == role.kind; };
    role.instances = {std::ranges::count_if(layout.instances, isOfRole), role.origin.derived()};
  }
}

/// Sizes, hosts and ports, as far as the scripts tell them; for `import`, `diff` and `estimate`.
void addPlacement(const Launches& launches, const Files& files, const ReadContext& context,
                  Deployment& deployment) {
  const HostLayout layout = hostLayoutOf(launches.processes);
  adoptPorts(portsOf(layout, launches.proxies), deployment.ports);
  if (!context.fromSpec()) {
    addHostsAndInstances(layout, deployment);
  }
  if (!context.needsHostDifferences) {
    return;
  }

  deployment.settings.set(kRecordsKey, recordsOf(layout, launches, files));
  if (!launches.proxies.empty()) {
    const Node& gaps = launches.proxies.front().gaps;
    deployment.settings.set("proxy", gaps.present() ? gaps : Node::object());
  }
}

}  // namespace

std::vector<Deployment> read(const Files& files, const ReadContext& context) {
  Launches launches = launchesIn(files, context);

  // A role's values are those of its first process, as they are for a spec.
  if (!context.fromSpec() && context.needsHostDifferences) {
    spreadOverRayNodes(launches, context.known);
    sortByPlace(launches.processes, files);
  }

  Variants variants(context);
  const Process* previous = nullptr;
  const Variant* variant = nullptr;
  PlacementChecker placements(context.findings);
  for (Process& process : launches.processes) {
    if (previous == nullptr || !repeats(process, *previous)) {
      variant = &variants.of(process);
    }
    process.dp = variant->role.dp;
    process.groupDevices = variant->role.groupDevices();
    placements.check(process, variant->facts, variant->role);
    previous = &process;
  }
  std::vector<HostUse> hostUses = checkLaunches(launches, context.known, context.findings);

  std::vector<Deployment> found = variants.deployments();
  if (found.empty()) {
    return found;
  }

  found.front().hostUses = std::move(hostUses);
  if (!context.fromSpec() || context.needsHostDifferences) {
    addPlacement(launches, files, context, found.front());
  }
  return found;
}

}  // namespace moeconf::vllm
