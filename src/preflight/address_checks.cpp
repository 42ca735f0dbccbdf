// The addresses of the devices.
#include "preflight/inspection.hpp"
#include "site/hccn_conf.hpp"
#include "site/hosts.hpp"

namespace moeconf::preflight {
namespace {

/// Those of the rank table, or else of the inventory.
std::map<Int, Text> statedAddresses(const Inspection& host) {
  std::map<Int, Text> stated = host.use.deviceAddresses;
  if (host.deployment.runtime().usesRankTable) {
    return stated;
  }

  for (const Host& each : host.deployment.hosts) {
    for (std::size_t id = 0; each.address.is(host.use.address) && id < each.deviceIps.size();
         ++id) {
      stated.emplace(static_cast<Int>(id), each.deviceIps[id]);
    }
  }
  return stated;
}

/// Nothing after a finding, or if the file cannot be read.
std::optional<std::vector<Text>> configuredAddresses(Inspection& host) {
  const std::string& path = hostFact("deviceAddresses");
  const PathInfo::Kind kind = host.machine.look(path).kind;
  const std::optional<std::string> text = host.machine.textOf(path);
  if (!text && (kind == PathInfo::Kind::File || kind == PathInfo::Kind::Hidden)) {
    host.skipUnreadable(path);
    return std::nullopt;
  }

  Findings flaws;
  const SourcePtr source = text ? decode(path, *text, flaws) : nullptr;
  std::vector<Text> addresses = source ? parseHccnConf(source, "", flaws) : std::vector<Text>();
  if (!addresses.empty()) {
    return addresses;
  }

  // The devices may have their addresses although the file does not.
  host.findings
      .add(
          "device-address", {atPath(path)},
          formatted("the device addresses cannot be confirmed: {}",
                    flaws.failed() ? flaws.diagnostics().front().message : "there is no such file"))
      .warningIf(true)
      .help("hccn_tool -i N -ip -g shows the address of device N");
  return std::nullopt;
}

}  // namespace

void checkDeviceAddresses(Inspection& host) {
  const std::string& path = hostFact("deviceAddresses");
  const std::map<Int, Text> stated = statedAddresses(host);
  const auto isOnOneNode = [](const Role& role) { return role.nodesPerInstance.is(1); };
  if (stated.empty() && host.deployment.runtime().usesRankTable && !host.use.folder.empty() &&
      !std::ranges::all_of(host.deployment.roles, isOnOneNode)) {
    host.findings.skipped("the device addresses", "give the folder that has the rank table too");
  }
  if (stated.empty() || host.isKnownMissing(path)) {
    return;
  }

  const std::optional<std::vector<Text>> configured = configuredAddresses(host);
  if (!configured) {
    return;
  }

  const auto configuredFor = [&](Int id) {
    const bool isListed = id >= 0 && id < std::ssize(*configured);
    return isListed ? *configured->at(static_cast<std::size_t>(id)) : "no address";
  };
  std::vector<Int> differing;
  for (const auto& [id, address] : stated) {
    if (address && canonicalAddress(*address) != canonicalAddress(configuredFor(id))) {
      differing.push_back(id);
    }
  }
  if (differing.empty()) {
    return;
  }

  const Int first = differing.front();
  const bool isInRankTable = !host.use.deviceAddresses.empty();
  const bool isGarbled = first < std::ssize(*configured) && !canonicalAddress(configuredFor(first));
  host.findings
      .add("device-address", {stated.at(first)},
           formatted("device {} has {} in the {}, but {} in {}", first, *stated.at(first),
                     isInRankTable ? "rank table" : "inventory", configuredFor(first), path))
      .warningIf(!isInRankTable || isGarbled)
      .note(differing.size() > 1 ? formatted("devices {} differ", firstFewOf(asText(differing)))
                                 : "")
      .help(formatted(
          "hccn_tool -i {} -ip -g shows the live address; correct the file that lacks it", first));
}

}  // namespace moeconf::preflight
