#include <map>
#include <set>

#include "rules/rules.hpp"
#include "runtimes/mindie/key_tables.hpp"
#include "runtimes/mindie/rank_table.hpp"
#include "site/hosts.hpp"

namespace moeconf::mindie {
namespace {

bool isListOfObjects(const Node& list) {
  return list.isArray() && std::ranges::all_of(list, &Node::isObject);
}

// rank-table

/// Returns whether it reported the count.
bool rankTableServerCount(const Node& table, Findings& findings) {
  const Node& servers = table[kServerList];
  const Count count = countIn(table[kServerCount]);
  if (!count || !isListOfObjects(servers) || *count == std::ssize(servers)) {
    return false;
  }

  findings.add("rank-table", {count},
               formatted("server_count is {}, but server_list has {}", *count,
                         counted(std::ssize(servers), "server")));
  return true;
}

/// Returns whether it reported a server.
bool rankTableDeviceCounts(const Node& servers, Findings& findings) {
  constexpr std::size_t kMostDevices = 32;

  const Node& first = servers.item(0)[kDeviceList];
  if (!isListOfObjects(first)) {
    return false;
  }

  for (const Node& server : servers) {
    const Node& devices = server[kDeviceList];
    const bool hasRightCount = devices.size() == first.size() && devices.size() <= kMostDevices;
    if (hasRightCount || !isListOfObjects(devices)) {
      continue;
    }

    const Node& shorter = devices.size() > first.size() ? first : devices;
    findings.add(
        "rank-table", {shorter.origin.key()},
        formatted("servers have {} and {} devices; all must have the same number, from 1 to {}",
                  first.size(), devices.size(), kMostDevices));
    return true;
  }
  return false;
}

/// The engine refuses a wildcard, and HCCL a mix of IPv4 and IPv6. Only the first fault is
/// reported.
void rankTableDeviceAddresses(const Node& servers, Findings& findings) {
  const Node* first = nullptr;
  for (const Node& server : servers) {
    for (const Node& device : server[kDeviceList]) {
      const Node& address = device[kDeviceIp];
      if (!address.isString()) {
        continue;
      }
      if (oneOf(address.text(), {"0.0.0.0", "::"})) {
        findings.add("rank-table", {address}, formatted("device_ip cannot be {}", address.text()))
            .help("give the device's own address, from /etc/hccn.conf");
        return;
      }

      first = first != nullptr ? first : &address;
      if (contains(address.text(), ":") != contains(first->text(), ":")) {
        findings.add("rank-table", {address, *first},
                     formatted("the devices have {} and {}, but HCCL needs all IPv4 or all IPv6",
                               first->text(), address.text()));
        return;
      }
    }
  }
}

// rank-order

/// By server and then by device. Empty if some devices cannot be read.
std::vector<Count> rankIdsOf(const Node& servers) {
  std::vector<Count> ranks;
  for (const Node& server : servers) {
    if (!isListOfObjects(server[kDeviceList])) {
      return {};
    }
    for (const Node& device : server[kDeviceList]) {
      ranks.push_back(countIn(device[kRankId]));
    }
  }
  return ranks;
}

/// Whether each rank from 0 on is there once, in any order.
bool hasEveryRank(const std::vector<Count>& ranks) {
  std::set<Int> found;
  for (const Count& rank : ranks) {
    if (rank && *rank >= 0 && *rank < std::ssize(ranks)) {
      found.insert(*rank);
    }
  }
  return found.size() == ranks.size();
}

/// Reports only the first wrong rank, because the same mistake usually shifts the later ones.
void rankOrder(const Node& servers, Findings& findings) {
  const std::vector<Count> ranks = rankIdsOf(servers);
  for (std::size_t position = 0; position < ranks.size(); ++position) {
    const Count& rank = ranks[position];
    if (!rank || *rank == static_cast<Int>(position)) {
      continue;
    }

    const bool isRepeated = std::ranges::count(ranks, rank.value, &Count::value) > 1;
    findings
        .add("rank-order", {rank},
             formatted("rank_id {} stands where rank {} belongs{}", *rank, position,
                       isRepeated ? ", and is used twice" : ""))
        .warningIf(hasEveryRank(ranks))
        .help("number the ranks from 0, by server and then by device");
    return;
  }
}

/// The values of one key, each of which may appear only once.
class UniqueValues {
 public:
  /// Which of two equal values a finding points at.
  enum class Blame { Earlier, Later };

  explicit UniqueValues(Findings& findings) : findings_(findings) {}

  void add(const Node& value, Blame blame = Blame::Later) {
    if (!value.isString()) {
      return;
    }
    const std::string spelling = canonicalAddress(value.text()).value_or(value.text());
    const auto [earlier, isNew] = seen_.emplace(spelling, value.origin);
    if (isNew) {
      return;
    }

    Origin blamed = value.origin;
    Origin other = earlier->second;
    if (blame == Blame::Earlier) {
      std::swap(blamed, other);
    }
    findings_
        .add("rank-order", {blamed},
             formatted("{} {} is used twice; the other is at {}", value.key(), value.text(),
                       other.describe()))
        .help("the engine does not check this, and fails later with a misleading message");
  }

 private:
  Findings& findings_;
  std::map<std::string, Origin> seen_;
};

/// If an id is the one that its position calls for, then the earlier use is the mistake.
UniqueValues::Blame blameForDeviceId(const Node& id, Int position) {
  return countIn(id).is(position) ? UniqueValues::Blame::Earlier : UniqueValues::Blame::Later;
}

void rankOrderOfRepeats(const Node& servers, Findings& findings) {
  UniqueValues containerAddresses(findings);
  UniqueValues deviceAddresses(findings);
  UniqueValues serverIds(findings);

  for (const Node& server : servers) {
    containerAddresses.add(server[kContainerIp]);
    if (!reportPlaceholder(Text(server[kServerId]), kServerId, /*inDoubt=*/false, findings)) {
      serverIds.add(server[kServerId]);
    }

    UniqueValues deviceIds(findings);
    Int position = 0;
    for (const Node& device : server[kDeviceList]) {
      deviceIds.add(device[kDeviceId], blameForDeviceId(device[kDeviceId], position));
      deviceAddresses.add(device[kDeviceIp]);
      ++position;
    }
  }
}

Host hostOfServer(const Node& server, const Node& pods) {
  Host host{.origin = server.origin,
            .name = server[kServerId].text(),
            .address = Text(server[kContainerIp])};

  const Node& devices = server[kDeviceList];
  for (const Node& device : devices) {
    host.deviceIps.emplace_back(device[kDeviceIp]);
    if (device[kSuperDeviceId].present()) {
      host.superDeviceIds.emplace_back(device[kSuperDeviceId]);
    }
  }
  if (isListOfObjects(devices)) {
    host.devices = {std::ssize(devices), devices.origin.key()};
  }

  host.superPod = Text(podOf(server, pods)[kSuperPodId]);
  return host;
}

}  // namespace

std::vector<Host> readRankTable(Node table, const Deployment& deployment, Findings& findings) {
  checkKeys(table, rankTableKeys(), "the rank table", deployment, findings);
  const Node& servers = table[kServerList];
  const Node& pods = table[kSuperPodList];

  // A missing server or device shifts the ranks, which is the same mistake.
  const bool hasWrongCounts =
      rankTableServerCount(table, findings) || rankTableDeviceCounts(servers, findings);
  if (!hasWrongCounts) {
    rankOrder(servers, findings);
  }

  rankOrderOfRepeats(servers, findings);
  rankTableDeviceAddresses(servers, findings);
  if (table["version"].text() == kSuperPodVersion) {
    checkSuperPods(table, deployment, findings);
  }

  std::vector<Host> hosts;
  for (const Node& server : servers) {
    Host& host = hosts.emplace_back(hostOfServer(server, pods));
    if (hasWrongCounts) {
      host.devices.value.reset();
    }
  }
  return hosts;
}

}  // namespace moeconf::mindie
