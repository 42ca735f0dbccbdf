// From the processes in scripts to the deployments that they make up.
#include <map>

#include "document/path.hpp"
#include "launch/reading.hpp"
#include "runtimes/vllm/process.hpp"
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

  const Role& roleOf(const Process& process) {
    if (const Variant* known = find(process)) {
      return known->role;
    }
    return all_.emplace_back(variantOf(process)).role;
  }

  std::size_t size() const { return all_.size(); }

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

/// What the processes of a role are expected to have in common.
Node sharedValues(const Process& process) {
  Node flags = *process.flags;
  if (flags["host"].text() == process.address) {
    flags.take("host");
  }
  if (Node* config = flags.find(kTransferFlag)) {
    if (Node* inner = innerConnector(*config)) {
      inner->take("engine_id");
      inner->take("kv_port");
    }
  }

  Node env = Node::object();
  for (const Node& variable : *process.env) {
    if (variable.isScalar()) {
      env.set(variable.key(), variable.text());
    }
  }
  return Node::object({{"flags", std::move(flags)}, {"env", std::move(env)}});
}

/// A role's values as its first process has them. A deployment has one model, whatever the role.
Node usualValues(Node own, const Process& firstOfAll) {
  for (const std::string_view flag : {"model", "served-model-name"}) {
    own.find("flags")->set(flag, (*firstOfAll.flags)[flag]);
  }
  return own;
}

bool repeats(const Process& process, const Process& previous) {
  const bool sameHost = process.address == previous.address && process.file == previous.file;
  return sameHost && process.flags == previous.flags && process.env == previous.env;
}

/// `diff` and `import` see one deployment, so it notes what single hosts do differently.
void addHostDifferences(const std::vector<Process>& processes, Deployment& deployment) {
  std::map<RoleKind, Node> usual;
  const Process* previous = nullptr;

  for (const Process& process : processes) {
    if (previous != nullptr && repeats(process, *previous)) {
      continue;
    }
    previous = &process;

    const Node own = sharedValues(process);
    if (!usual.contains(process.kind)) {
      usual[process.kind] = usualValues(own, processes.front());
    }

    const std::string host = process.address.empty() ? baseName(process.file) : process.address;
    for (const Node& change : differingValues(usual[process.kind], own)) {
      deployment.settings.setAt("/hostFiles" + pointerToken(host) + pointerToken(change.key()),
                                change);
    }
  }
}

Int orderInInstance(const Process* process) {
  return process->rank.valueOr(process->startRank.valueOr(process->nodeRank.valueOr(0)));
}

void addHost(const Process& process, Int instance, Deployment& deployment) {
  const bool isListed =
      !deployment.hosts.empty() && deployment.hosts.back().address.is(process.address);
  if (process.address.empty() || isListed) {
    return;
  }

  deployment.hosts.push_back({.origin = process.origin,
                              .address = {process.address, process.origin},
                              .nic = process.nic,
                              .role = {process.kind, process.origin},
                              .instance = {instance, process.origin}});
}

void addPorts(const Process& leader, Ports& ports) {
  ports.http.fill(leader.port);
  ports.rpc.fill(leader.rpcPort);
  if (leader.kind == RoleKind::Prefill) {
    ports.kv.fill(leader.kvPort);
  }
}

/// Sizes, hosts and ports, as far as the scripts tell them; for `import`, `diff` and `estimate`.
void addPlacement(const Launches& launches, Deployment& deployment) {
  std::map<RoleKind, Int> instanceCounts;
  for (Instance& instance : instancesOf(launches.processes)) {
    const Int index = instanceCounts[instance.front()->kind]++;
    std::ranges::stable_sort(instance, {}, orderInInstance);
    for (const Process* process : instance) {
      addHost(*process, index, deployment);
    }
    addPorts(*instance.front(), deployment.ports);
  }

  for (Role& role : deployment.roles) {
    role.instances = {instanceCounts[role.kind], role.origin.derived()};
  }
  if (!launches.proxies.empty()) {
    deployment.ports.proxy = Count(launches.proxies.front().flags["port"]);
  }
}

}  // namespace

std::vector<Deployment> read(const Files& files, const ReadContext& context) {
  Launches launches = launchesIn(files, context);

  Variants variants(context);
  const Process* previous = nullptr;
  const Role* role = nullptr;
  for (Process& process : launches.processes) {
    if (previous == nullptr || !repeats(process, *previous)) {
      role = &variants.roleOf(process);
    }
    process.dp = role->dp;
    process.groupDevices = role->groupDevices();
    previous = &process;
  }
  checkLaunches(launches, context.known, context.findings);

  std::vector<Deployment> found = variants.deployments();
  if (found.empty()) {
    return found;
  }

  Deployment& main = found.front();
  if (!context.fromSpec()) {
    addPlacement(launches, main);
  }
  if (context.needsHostDifferences && variants.size() > 1) {
    addHostDifferences(launches.processes, main);
  }
  if (!launches.proxies.empty()) {
    main.settings.set("proxy", launches.proxies.front().gaps);
  }
  return found;
}

}  // namespace moeconf::vllm
