#include "runtimes/vllm/server_settings.hpp"

#include "rules/rules.hpp"
#include "runtimes/vllm/role_flags.hpp"
#include "runtimes/vllm/vllm.hpp"
#include "site/hosts.hpp"

namespace moeconf::vllm {
namespace {

constexpr Int kStockHttpPort = 8000;

Text addressOrUnknown(const Node& value, std::string_view what, Findings& findings) {
  Text address(value);
  if (auto canonical = canonicalAddress(value.text())) {
    address.value = std::move(canonical);
  } else if (reportPlaceholder(address, what, true, findings)) {
    address.value.reset();
  } else if (address && contains(*address, "_") && isVariableName(*address)) {
    // No host's name has an underscore.
    findings
        .add("placeholder", {address}, formatted("{} is no address: {}", what, inQuotes(*address)))
        .warningIf(true)
        .help("fill in the real value, or put $ before a variable's name");
    address.value.reset();
  }
  return address;
}

void readPlacementFlags(Process& process, const Overlay& flags, Findings& findings) {
  for (const PlacementCount& entry : kPlacementCounts) {
    process.*entry.member =
        readCount(flags[entry.flag], entry.flag, entry.least, entry.most, findings);
  }
  process.dpAddress =
      addressOrUnknown(flags["data-parallel-address"], "--data-parallel-address", findings);
  process.masterAddress = addressOrUnknown(flags["master-addr"], "--master-addr", findings);
  process.headless = Switch(flags["headless"]);

  if (process.open) {
    process.headless.fill(std::nullopt);
    return;
  }
  process.headless.fill(false);
  if (process.headless.is(false)) {
    process.port.fill(kStockHttpPort, process.origin);
  }
}

bool isPlacementVariable(const Node& variable) {
  return oneOf(variable.key(), {kOwnAddressVariable, kVisibleDevices}) ||
         holds(kInterfaceVariables, variable.key());
}

bool isSameValue(const Node& one, const Node& other) {
  if (one.isUnknown()) {
    return !one.expression().empty() && one.expression() == other.expression();
  }
  return one.isScalar() && one.text() == other.text();
}

Node takeMembers(Node& map, bool (*isWanted)(const Node&)) {
  Node taken;
  for (const Node& member : map) {
    if (isWanted(member)) {
      taken.set(member.key(), member);
    }
  }
  map.eraseIf(isWanted);
  return taken;
}

}  // namespace

bool isPlacementFlagName(std::string_view name) {
  return oneOf(name, {"data-parallel-address", "master-addr", "headless"}) ||
         std::ranges::count(kPlacementCounts, name, &PlacementCount::flag) > 0;
}

bool isPlacementFlag(const Node& flag) {
  return isPlacementFlagName(flag.key());
}

ServerSettings serverSettings(Arguments arguments, Findings& findings) {
  Node& flags = arguments.flags;
  ServerSettings settings{.open = arguments.open,
                          .kind = kindOf(flags),
                          .kvPort = countIn(transferConfig(flags)["kv_port"]),
                          .listenAddress = Text(flags["host"])};

  settings.placement = takeMembers(flags, isPlacementFlag);

  if (oneOf(flags["host"].text(), {"0.0.0.0", "::"})) {
    flags.take("host");
  }

  // These two differ between the instances of a role.
  Node* transfer = flags.find(kTransferFlag);
  if (transfer != nullptr && settings.kind != RoleKind::Mixed) {
    settings.engineId = Text((*transfer)["engine_id"]);
    // A number stays, so that the rule on types sees it.
    if (!(*transfer)["engine_id"].number()) {
      transfer->take("engine_id");
    }
    takeCount(*transfer, "kv_port", 1, kLastPort, findings);
  }

  settings.flags = std::make_shared<const Node>(std::move(flags));
  return settings;
}

Node takePlacementVariables(Node& env) {
  // With a symbol in place of the address, the hosts of a role still have equal variables.
  const Node& address = env[kOwnAddressVariable];
  if (Node* advertised = env.find(kAdvertisedVariable);
      advertised != nullptr && isSameValue(*advertised, address)) {
    advertised->become({kEachHostsAddress, advertised->origin});
  }

  return takeMembers(env, isPlacementVariable);
}

const Node& Overlay::operator[](std::string_view key) const {
  const Node& value = own[key];
  return value.present() ? value : shared[key];
}

void readPlacementVariables(Process& process, const Overlay& variables, Findings& findings) {
  const Node& address = variables[kOwnAddressVariable];
  process.addressOrigin = address.origin;
  process.address = addressOrUnknown(address, kOwnAddressVariable, findings).valueOr("");

  process.visibleDevices = Text(variables[kVisibleDevices]);
  for (std::size_t index = 0; index < kInterfaceVariables.size(); ++index) {
    process.interfaces.at(index) = Text(variables[kInterfaceVariables.at(index)]);
    process.nic.fill(process.interfaces.at(index));
  }
}

void place(Process& process, const ServerSettings& settings, const Node& ownFlags,
           const Overlay& variables, Findings& findings) {
  process.flags = settings.flags;
  process.open = settings.open;
  process.kind = settings.kind;
  process.kvPort = settings.kvPort;
  process.listenAddress = settings.listenAddress;
  process.engineId = settings.engineId;

  readPlacementFlags(process, {.own = ownFlags, .shared = settings.placement}, findings);
  readPlacementVariables(process, variables, findings);
}

}  // namespace moeconf::vllm
