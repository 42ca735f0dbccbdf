#include "runtimes/vllm/host_records.hpp"

#include <map>

#include "launch/reading.hpp"
#include "runtimes/host_folders.hpp"
#include "runtimes/vllm/flags.hpp"
#include "runtimes/vllm/kv_transfer.hpp"
#include "runtimes/vllm/server_settings.hpp"
#include "runtimes/vllm/vllm.hpp"

namespace moeconf::vllm {
namespace {

constexpr std::string_view kAnyAddress = "0.0.0.0";

std::string variablePointer(std::string_view name) {
  return "/env" + pointerToken(name);
}

// What places a process.

Node listenAddressOf(const Process& process) {
  if (process.headless.is(true)) {
    return leftToSpec();
  }
  if (!process.listenAddress.given()) {
    return {kAnyAddress, process.origin};
  }
  return process.listenAddress.node();
}

void recordPlacementFlags(Node& record, const Process& process) {
  record.set(flagPointer("host"), listenAddressOf(process));
  for (const PlacementCount& entry : kPlacementCounts) {
    if (const Count& count = process.*entry.member; count.given()) {
      record.set(flagPointer(entry.flag), count.node());
    }
  }
  record.set(flagPointer("data-parallel-address"), ofHost(process.dpAddress));
  record.set(flagPointer("master-addr"), ofHost(process.masterAddress));

  // Such a process serves no HTTP, so its port means nothing.
  if (process.headless.is(true)) {
    record.set(flagPointer("headless"), process.headless.node());
    record.set(flagPointer("port"), leftToSpec());
  }
}

void recordPlacementVariables(Node& record, const Process& process) {
  const bool areTold = process.env->present();
  record.set(variablePointer(kVisibleDevices),
             areTold ? process.visibleDevices.node() : leftToSpec());

  for (std::size_t index = 0; index < kInterfaceVariables.size(); ++index) {
    record.set(variablePointer(kInterfaceVariables.at(index)),
               areTold ? ofHost(process.interfaces.at(index)) : leftToSpec());
  }
}

/// Where `transferConfig` lies in a process.
std::string connectorPointer(const Node& flags) {
  const Node& connectors = flags[kTransferFlag]["kv_connector_extra_config"]["connectors"];
  for (std::size_t index = 0; index < connectors.size(); ++index) {
    if (&connectors.item(index) == &transferConfig(flags)) {
      return formatted("{}/kv_connector_extra_config/connectors/{}", flagPointer(kTransferFlag),
                       index);
    }
  }
  return flagPointer(kTransferFlag);
}

/// The parts of the connector that moeconf works out, and that the role's options therefore lack.
void recordConnector(Node& record, const Process& process) {
  const Node& connector = transferConfig(*process.flags);
  const std::string pointer = connectorPointer(*process.flags);

  record.set(flagPointer(kTransferFlag) + "/engine_id", process.engineId.node());
  record.set(pointer + "/engine_id", Text(connector["engine_id"]).node());
  record.set(pointer + "/kv_port", process.kvPort.node());

  for (const std::string_view side : {"prefill", "decode"}) {
    for (const Node& value : connector["kv_connector_extra_config"][side]) {
      if (!oneOf(value.key(), {"dp_size", "tp_size", "pp_size"})) {
        record.set(formatted("{}/kv_connector_extra_config/{}{}", pointer, side,
                             pointerToken(value.key())),
                   value);
      }
    }
  }
}

// What a process has in place of its role's values.

/// What the processes of a role are expected to have in common.
Node sharedValues(const Process& process) {
  Node flags = *process.flags;
  flags.take("host");
  flags.eraseIf([](const Node& flag) { return !flagWords(flag); });
  if (Node* config = flags.find(kTransferFlag)) {
    if (Node* inner = innerConnector(*config)) {
      inner->take("engine_id");
      inner->take("kv_port");
    }
  }

  Node env = process.env->present() ? variablesAsText(*process.env) : Node::object();
  return Node::object(
      {{"flags", withReferences(std::move(flags))}, {"env", withReferences(std::move(env))}});
}

/// Compares each process with the first one of its role.
class RoleDifferences {
 public:
  const Node& of(const Process& process) {
    const bool repeats =
        previous_ != nullptr && process.flags == previous_->flags && process.env == previous_->env;
    if (!repeats) {
      differences_ = compare(process);
    }
    previous_ = &process;
    return differences_;
  }

 private:
  Node compare(const Process& process) {
    const Node own = sharedValues(process);
    if (!usual_.contains(process.kind)) {
      addRole(process.kind, own);
    }

    Node differences;
    const auto add = [&](const std::string& pointer, const Node& /*usual*/, const Node& value) {
      differences.set(pointer, value.present() ? value : Node(Node::Kind::Null, process.origin));
    };
    forEachDifference(usual_.at(process.kind), own, add);
    return differences;
  }

  /// A deployment has one model, whatever the role.
  void addRole(RoleKind kind, Node values) {
    if (!usual_.empty()) {
      for (const std::string_view flag : {"model", "served-model-name"}) {
        values.takeAt(flagPointer(flag));
        values.setAt(flagPointer(flag), usual_.begin()->second["flags"][flag]);
      }
    }
    usual_.emplace(kind, std::move(values));
  }

  std::map<RoleKind, Node> usual_;
  const Process* previous_ = nullptr;
  Node differences_;
};

Node processRecord(const Process& process, RoleDifferences& differences) {
  constexpr std::size_t kUsualSize = 12;

  Node record(Node::Kind::Object, process.origin);
  record.reserve(kUsualSize);
  recordPlacementFlags(record, process);
  recordPlacementVariables(record, process);
  if (process.kind != RoleKind::Mixed) {
    recordConnector(record, process);
  }

  for (const Node& value : differences.of(process)) {
    record.set(value.key(), value);
  }
  return record;
}

}  // namespace

std::string flagPointer(std::string_view name) {
  return "/flags" + pointerToken(name);
}

Node ofHost(const Text& value) {
  const bool isUntold = value.given() && (!value || looksLikePlaceholder(*value));
  return isUntold ? leftToSpec() : value.node();
}

Node recordsOf(const HostLayout& layout, const Launches& launches, const Files& files) {
  RoleDifferences differences;
  Node hosts = Node::object();
  for (const ScriptHost& each : layout.hosts) {
    Node processes(Node::Kind::Array, each.processes.back()->origin);
    processes.reserve(each.processes.size());
    for (const Process* process : each.processes) {
      processes.push(processRecord(*process, differences));
    }
    hosts.set(hostId(each.host),
              Node::object({{"processes", std::move(processes)},
                            {"files", Node::array({each.processes.front()->file})}}));
  }

  return Node::object(
      {{"hosts", std::move(hosts)}, {"proxy", proxyRecord(layout, launches, files)}});
}

}  // namespace moeconf::vllm
