#include <map>

#include "document/path.hpp"
#include "launch/reading.hpp"
#include "runtimes/vllm/proxy.hpp"
#include "runtimes/vllm/role_flags.hpp"
#include "runtimes/vllm/vllm.hpp"

namespace moeconf::vllm {
namespace {

/// A role as one or more processes give it, with the model that they name.
struct Variant {
  Node flags;
  Node env;
  Deployment facts;
  Role role;
};

/// What the processes of a role are expected to have in common.
Node sharedValues(const Process& process) {
  Node flags = process.flags;
  if (flags["host"].text() == process.address) {
    flags.take("host");
  }
  if (Node* config = flags.find("kv-transfer-config");
      config != nullptr && innerConnector(*config) != nullptr) {
    for (const std::string_view key : {"engine_id", "kv_port"}) {
      innerConnector(*config)->take(key);
    }
  }
  Node env = Node::object();
  for (const Node& variable : process.env) {
    if (variable.isScalar()) {
      env.set(variable.key(), variable.text());
    }
  }
  return Node::object({{"flags", std::move(flags)}, {"env", std::move(env)}});
}

/// `diff` and `import` see one deployment, which has each role as its first process runs it.
void addDepartures(const std::vector<Process>& processes, Deployment& deployment) {
  std::map<RoleKind, Node> firsts;
  for (const Process& process : processes) {
    const Node own = sharedValues(process);
    const auto [first, isNew] = firsts.try_emplace(process.kind, own);
    // The deployment has one model, whatever the role.
    for (const std::string_view flag : {"model", "served-model-name"}) {
      if (isNew) {
        first->second.find("flags")->set(flag, processes.front().flags[flag]);
      }
    }
    const std::string host = process.address.empty() ? baseName(process.file) : process.address;
    for (const Node& change : differingValues(first->second, own)) {
      deployment.settings.setAt("/hostFiles" + pointerToken(host) + pointerToken(change.key()),
                                change);
    }
  }
}

class ScriptReader {
 public:
  explicit ScriptReader(const ReadContext& context) : context_(context) {}

  std::vector<Deployment> read(Launches launches) {
    for (Process& process : launches.processes) {
      const Role& role = variantOf(process).role;
      process.dp = role.dp;
      process.groupDevices = role.groupDevices();
    }
    checkLaunches(launches, context_.known, context_.findings);
    std::vector<Deployment> found;
    for (const Variant& variant : variants_) {
      const Variant* other =
          variant.role.kind == RoleKind::Mixed
              ? nullptr
              : firstOf(variant.role.kind == RoleKind::Prefill ? RoleKind::Decode
                                                               : RoleKind::Prefill);
      // The first prefill and the first decode make one pair, not two.
      if (other != nullptr && other < &variant && firstOf(variant.role.kind) == &variant) {
        continue;
      }
      Deployment& deployment = found.emplace_back(variant.facts);
      deployment.roles = {variant.role};
      if (other != nullptr) {
        deployment.roles.push_back(other->role);
      }
      std::ranges::sort(deployment.roles, {}, &Role::kind);
    }
    if (!found.empty() && !context_.fromSpec()) {
      addPlacement(launches, found.front());
    }
    if (variants_.size() > 1) {
      addDepartures(launches.processes, found.front());
    }
    if (!found.empty() && !launches.proxies.empty()) {
      found.front().settings.set("proxy",
                                 routingGaps(launches.proxies.front(), launches.processes));
    }
    return found;
  }

 private:
  const Variant* firstOf(RoleKind kind) const {
    const auto found = std::ranges::find(variants_, kind,
                                         [](const Variant& variant) { return variant.role.kind; });
    return found == variants_.end() ? nullptr : &*found;
  }

  /// A spec's processes mostly agree, and the rules need to see each version only once. Each script
  /// that a user wrote gets its own findings.
  const Variant& variantOf(const Process& process) {
    for (auto variant = variants_.rbegin(); variant != variants_.rend(); ++variant) {
      const bool sameFile =
          context_.fromSpec() || variant->role.origin.source == process.origin.source;
      if (sameFile && equal(variant->flags, process.flags) && equal(variant->env, process.env)) {
        return *variant;
      }
      if (!context_.fromSpec()) {
        break;
      }
    }
    Variant& variant =
        variants_.emplace_back(Variant{process.flags,
                                       process.env,
                                       context_.known,
                                       {.kind = process.kind, .origin = process.origin}});
    if (const Role* stated = context_.known.role(process.kind)) {
      variant.role = *stated;
    }
    variant.role.env = process.env;
    variant.role.launch.fill(process.rank.given() ? Launch::External : Launch::Internal,
                             process.origin.derived());
    takeRole(process.flags, process.open, variant.facts, variant.role, context_.findings);
    if (process.kind != RoleKind::Mixed && !context_.fromSpec()) {
      variant.role.options.setAt("/kv-transfer-config/kv_port", rootKvPort(process));
    }
    return variant;
  }

  static Node rootKvPort(const Process& process) {
    return &transferConfig(process.flags) == &process.flags["kv-transfer-config"]
               ? process.kvPort.node()
               : Node();
  }

  /// Sizes, hosts and ports, as far as the scripts tell them; for `import`, `diff` and `estimate`.
  static void addPlacement(const Launches& launches, Deployment& deployment) {
    std::map<RoleKind, Int> counts;
    for (const Instance& instance : instancesOf(launches.processes)) {
      std::vector<const Process*> byRank = instance;
      std::ranges::stable_sort(byRank, {}, [](const Process* each) {
        return each->rank.valueOr(each->startRank.valueOr(each->nodeRank.valueOr(0)));
      });
      const Int index = counts[instance.front()->kind]++;
      for (const Process* process : byRank) {
        const bool sameHost =
            !deployment.hosts.empty() && deployment.hosts.back().address.is(process->address);
        if (process->address.empty() || sameHost) {
          continue;
        }
        deployment.hosts.push_back({.origin = process->origin,
                                    .address = {process->address, process->origin},
                                    .nic = process->nic,
                                    .role = {process->kind, process->origin},
                                    .instance = {index, process->origin}});
      }
      const Process& leader = *byRank.front();
      deployment.ports.http.fill(leader.port);
      deployment.ports.rpc.fill(leader.rpcPort);
      if (leader.kind == RoleKind::Prefill) {
        deployment.ports.kv.fill(leader.kvPort);
      }
    }
    for (Role& role : deployment.roles) {
      role.instances = {counts[role.kind], role.origin.derived()};
    }
    if (!launches.proxies.empty()) {
      deployment.ports.proxy = Count(launches.proxies.front()["port"]);
    }
  }

  const ReadContext& context_;
  std::vector<Variant> variants_;
};

}  // namespace

std::vector<Deployment> read(const Files& files, const ReadContext& context) {
  return ScriptReader(context).read(launchesIn(files, context));
}

}  // namespace moeconf::vllm
