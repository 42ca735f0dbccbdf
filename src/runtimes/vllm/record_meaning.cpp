// What the records of processes and of the proxy mean. A value that follows from the deployment's
// ports and sizes is left out, so that `diff` shows a change of those only once.
#include <numeric>

#include "runtimes/host_folders.hpp"
#include "runtimes/vllm/host_records.hpp"
#include "runtimes/vllm/kv_transfer.hpp"
#include "runtimes/vllm/server_settings.hpp"
#include "runtimes/vllm/vllm.hpp"

namespace moeconf::vllm {
namespace {

/// A process, with what its usual values depend on.
struct ProcessSite {
  const Deployment& deployment;
  std::string_view host;
  /// Among the host's processes.
  Int index = 0;
};

std::string dottedPath(std::string_view pointer) {
  return join(pointerKeys(pointer), ".");
}

bool isUsualPort(const Node& port, const Count& first, Int offset) {
  return first && port.integer() == *first + offset;
}

/// The processes of a host usually take equal shares of its devices, from device 0.
bool areUsualDevices(const Node& devices, Int index) {
  const auto ids = split(devices.text(), ", ");
  std::vector<Int> usual(ids.size());
  std::iota(usual.begin(), usual.end(), index * std::ssize(ids));
  return std::ranges::equal(ids, asText(usual));
}

bool isUsualListenAddress(const Node& address, const ProcessSite& site) {
  const auto namesAnAddress = [](const Role& role) { return role.options["host"].present(); };
  if (std::ranges::none_of(site.deployment.roles, namesAnAddress)) {
    return address.text() == "0.0.0.0";
  }

  const auto namesThisOne = [&](const Role& role) { return equal(role.options["host"], address); };
  return address.text() == site.host || std::ranges::any_of(site.deployment.roles, namesThisOne);
}

bool placesProcess(std::string_view pointer) {
  const Strings keys = pointerKeys(pointer);
  const std::string& name = keys.at(1);
  if (keys.front() == "env") {
    return name == kVisibleDevices || holds(kInterfaceVariables, name);
  }
  return name == "host" || isPlacementFlagName(name) ||
         oneOf(keys.back(), {"engine_id", "kv_port"});
}

/// Ranks are left out, because the hosts' places tell them.
Node unusualPlacement(const Node& record, const ProcessSite& site) {
  const Ports& ports = site.deployment.ports;
  Node unusual;
  const auto keepUnless = [&](bool isUsual, std::string_view name, const Node& value) {
    if (!isUsual && value.isScalar()) {
      unusual.set(name, value);
    }
  };

  const Node& port = record["/flags/port"];
  keepUnless(isUsualPort(port, ports.http, site.index), "port", port);
  const Node& rpcPort = record["/flags/data-parallel-rpc-port"];
  keepUnless(isUsualPort(rpcPort, ports.rpc, 0), "rpcPort", rpcPort);
  // Without an rpc port in the files, only a spec tells the port from which this one follows.
  const Node& masterPort = record["/flags/master-port"];
  keepUnless(rpcPort.present() && isUsualPort(masterPort, ports.rpc, 1), "masterPort", masterPort);
  const Node& address = record["/flags/host"];
  keepUnless(isUsualListenAddress(address, site), "host", address);
  const Node& devices = record["/env" + pointerToken(kVisibleDevices)];
  keepUnless(areUsualDevices(devices, site.index), "devices", devices);

  for (const Node& value : record) {
    if (value.key().ends_with("/kv_port") && value.integer() && ports.kv) {
      const Int offset = *value.integer() - *ports.kv;
      keepUnless(offset == 0, "kvPortOffset", Node(offset, value.origin));
    }
  }
  return unusual;
}

/// What the process has in place of its role's values, by dotted path.
Node valuesOfItsOwn(const Node& record) {
  Node values = Node::object();
  for (const Node& value : record) {
    if (!placesProcess(value.key())) {
      values.set(dottedPath(value.key()), value);
    }
  }
  return values;
}

void addHostMeaning(const Node& host, Deployment& deployment) {
  const std::string hostToken = pointerToken(host.key());
  const Node ownOfFirst = valuesOfItsOwn(host["processes"].item(0));
  if (ownOfFirst.size() > 0) {
    deployment.settings.setAt("/hostFiles" + hostToken, ownOfFirst);
  }

  // Its peers know an instance by this id, so a running one cannot take another.
  const Node& engineId = host["processes"].item(0)[flagPointer(kTransferFlag) + "/engine_id"];
  deployment.settings.setAt(formatted("/hosts{}/engineId", hostToken), engineId);

  ProcessSite site{.deployment = deployment, .host = host.key()};
  for (const Node& record : host["processes"]) {
    Node unusual = unusualPlacement(record, site);
    if (Node own = valuesOfItsOwn(record); !equal(own, ownOfFirst)) {
      unusual.set("differsFromFirst", true);
      merge(unusual, std::move(own), Nulls::Keep);
    }

    deployment.settings.setAt(formatted("/hosts{}/processes/{}", hostToken, site.index),
                              std::move(unusual));
    ++site.index;
  }
}

/// The proxy's port is among the deployment's, and the gaps tell what is unusual in its lists.
void addProxyMeaning(const Node& record, Node& settings) {
  if (!settings["proxy"].present()) {
    settings.set("proxy", Node(Node::Kind::Unknown, Origin::engineDefault()));
    return;
  }

  for (const Node& value : record) {
    const std::string& pointer = value.key();
    const bool isTold =
        pointer == "/flags/port" || pointer.ends_with("-hosts") || pointer.ends_with("-ports");
    if (!isTold) {
      settings.find("proxy")->set(dottedPath(pointer), value);
    }
  }
}

}  // namespace

void keepMeaningOfRecords(Deployment& deployment) {
  const Node records = deployment.settings.take(kRecordsKey);
  for (const Node& host : records["hosts"]) {
    addHostMeaning(host, deployment);
  }
  if (deployment.isMixed() && !deployment.settings["proxy"].present()) {
    // Mixed servers work without one, and may stand behind any other.
    deployment.settings.set("proxy", Node(Node::Kind::Unknown));
  } else {
    addProxyMeaning(records["proxy"], deployment.settings);
  }

  // Hosts are compared by their addresses.
  const auto hasAddress = [](const Host& host) { return host.address.value.has_value(); };
  if (!std::ranges::all_of(deployment.hosts, hasAddress)) {
    deployment.hosts.clear();
    deployment.settings.take("hosts");
  }
}

}  // namespace moeconf::vllm
