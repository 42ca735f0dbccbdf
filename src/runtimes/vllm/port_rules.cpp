// Mooncake picks ports of its own at random, from a range whose size depends on a node's devices.
#include "catalog/hardware_catalog.hpp"
#include "runtimes/vllm/kv_transfer.hpp"
#include "runtimes/vllm/role_rules.hpp"

namespace moeconf::vllm {
namespace {

constexpr Int kFirstReservedPort = 20000;
constexpr Int kReservedPortsPerDevice = 1000;

/// Collects the ports of a deployment that lie in that range.
class ReservedPorts {
 public:
  /// If the hardware is not known, the widest range counts.
  explicit ReservedPorts(const Hardware* hardware)
      : hardware_(hardware),
        end_(kFirstReservedPort +
             kReservedPortsPerDevice *
                 (hardware != nullptr ? hardware->devicesPerNode : mostDevicesPerNode())) {}

  // The helps keep the two kinds of port on opposite sides, so that they do not clash.

  void addTransferPorts(const Count& first, Int count) {
    add("kv_port", first, count, formatted("{} or above", end_));
  }
  void addServerPort(std::string_view name, const Count& port) {
    add(name, port, 1, formatted("a free port below {}", kFirstReservedPort));
  }

  void report(Findings& findings) const {
    if (ports_.empty()) {
      return;
    }

    const std::string last =
        hardware_ != nullptr ? std::to_string(end_ - 1) : "27999, or 35999 on A3";
    const bool isOne = ports_.size() == 1;
    findings
        .add("reserved-port", {origin_},
             formatted("{} {} where Mooncake picks ports at random ({} to {}), so now and then {} "
                       "is taken",
                       listed(ports_, "and"), isOne ? "lies" : "lie", kFirstReservedPort, last,
                       isOne ? "it" : "one"))
        .help("use " + join(remedies_, ", and "));
  }

 private:
  void add(std::string_view name, const Count& first, Int count, std::string_view remedy) {
    if (!first || *first + count <= kFirstReservedPort || *first >= end_) {
      return;
    }

    if (ports_.empty()) {
      origin_ = first.origin;
    }
    addOnce(ports_, formatted("{} {}", name, *first));
    addOnce(remedies_, formatted("{} for {}", remedy, name));
  }

  static void addOnce(Strings& texts, std::string text) {
    if (!holds(texts, text)) {
      texts.push_back(std::move(text));
    }
  }

  const Hardware* hardware_;
  /// The port after the range.
  Int end_;
  Origin origin_;
  Strings ports_;
  Strings remedies_;
};

}  // namespace

// The scripts of one deployment usually all take their ports from that range, so the first speaks
// for the others.
void reservedPort(const Deployment& deployment, Findings& findings) {
  if (findings.has("reserved-port") ||
      std::ranges::none_of(deployment.roles, movesCacheByMooncake)) {
    return;
  }

  ReservedPorts reserved(deployment.hardware);
  for (const Role& role : deployment.roles) {
    const Node& stated = transferConfig(role.options)["kv_port"];
    reserved.addTransferPorts(stated.present() ? countIn(stated) : deployment.ports.kv,
                              product({role.dp, role.groupDevices()}).valueOr(1));
  }
  reserved.addServerPort("the HTTP port", deployment.ports.http);
  reserved.addServerPort("the DP handshake port", deployment.ports.rpc);
  reserved.report(findings);
}

}  // namespace moeconf::vllm
