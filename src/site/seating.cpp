#include "site/seating.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "deployment/role.hpp"

namespace moeconf {
namespace {

constexpr std::size_t kUnpinned = kRoleKinds.size();

std::size_t vacancies(const InstanceSeats& instance) {
  return instance.size - instance.hosts.size();
}

/// The hosts that have no instance yet. A role uses all that are pinned to it before any other, so
/// it has a quota of unpinned ones.
class Pool {
 public:
  Pool(const std::vector<InstanceSeats>& instances, const std::vector<HostToSeat>& hosts)
      : hosts_(hosts) {
    std::vector<bool> seated(hosts.size());
    for (const InstanceSeats& instance : instances) {
      quota_.at(instance.role) += vacancies(instance);
      for (const std::size_t host : instance.hosts) {
        seated[host] = true;
      }
    }
    for (std::size_t host = 0; host < hosts.size(); ++host) {
      if (seated[host]) {
        continue;
      }
      const std::size_t pin = hosts[host].role.value_or(kUnpinned);
      all_.at(pin).insert(host);
      if (hosts[host].superPod) {
        pods_[*hosts[host].superPod].at(pin).insert(host);
      }
      if (pin != kUnpinned && quota_.at(pin) > 0) {
        --quota_.at(pin);
      }
    }
    for (const auto& [pod, waiting] : pods_) {
      index(pod, true);
    }
  }

  bool suffices() const {
    std::size_t needed = 0;
    for (const std::size_t count : quota_) {
      needed += count;
    }
    return needed <= all_[kUnpinned].size();
  }

  void fillInOrder(InstanceSeats& instance) { fill(instance, all_); }

  /// From the super pod of its pinned hosts, or else the smallest that holds it. Does nothing if
  /// there is none.
  void fillFromOnePod(InstanceSeats& instance) {
    const std::size_t needed = vacancies(instance);
    const auto tryPod = [&](std::size_t pod) {
      const Waiting& waiting = pods_[pod];
      const std::size_t unpinned = std::min(waiting[kUnpinned].size(), quota_.at(instance.role));
      if (waiting.at(instance.role).size() + unpinned >= needed) {
        fill(instance, waiting);
      }
    };
    for (const std::size_t host : instance.hosts) {
      if (hosts_[host].superPod) {
        return tryPod(*hosts_[host].superPod);
      }
    }
    for (const BySize* pods : {&byPinned_.at(instance.role), &byUsable_.at(instance.role)}) {
      const auto smallest = pods->lower_bound({needed, 0});
      if (smallest != pods->end()) {
        return tryPod(smallest->second);
      }
    }
  }

 private:
  /// Hosts by the role that they are pinned to.
  using Waiting = std::array<std::set<std::size_t>, kUnpinned + 1>;
  /// Pairs of a number of hosts and a super pod.
  using BySize = std::set<std::pair<std::size_t, std::size_t>>;

  void fill(InstanceSeats& instance, const Waiting& from) {
    while (vacancies(instance) > 0) {
      const std::size_t pin = from.at(instance.role).empty() ? kUnpinned : instance.role;
      const std::size_t host = *from.at(pin).begin();
      if (pin == kUnpinned) {
        --quota_.at(instance.role);
      }
      all_.at(pin).erase(host);
      if (const auto pod = hosts_[host].superPod) {
        index(*pod, false);
        pods_[*pod].at(pin).erase(host);
        index(*pod, true);
      }
      instance.hosts.push_back(host);
    }
    std::ranges::sort(instance.hosts);
  }

  void index(std::size_t pod, bool present) {
    const auto update = [&](BySize& pods, std::size_t size) {
      if (present) {
        pods.emplace(size, pod);
      } else {
        pods.erase({size, pod});
      }
    };
    const Waiting& waiting = pods_[pod];
    for (std::size_t role = 0; role < kUnpinned; ++role) {
      update(byPinned_.at(role), waiting.at(role).size());
      update(byUsable_.at(role), waiting.at(role).size() + waiting[kUnpinned].size());
    }
  }

  const std::vector<HostToSeat>& hosts_;
  Waiting all_;
  std::map<std::size_t, Waiting> pods_;
  std::array<std::size_t, kUnpinned> quota_{};
  std::array<BySize, kUnpinned> byPinned_;
  std::array<BySize, kUnpinned> byUsable_;
};

std::vector<InstanceSeats> packedIntoPods(std::vector<InstanceSeats> instances, Pool pool) {
  // Pinned instances have no choice of pod, and large ones have the least. One host fits anywhere.
  std::vector<InstanceSeats*> order;
  for (InstanceSeats& instance : instances) {
    if (instance.size > 1) {
      order.push_back(&instance);
    }
  }
  std::ranges::stable_sort(order, std::greater(), [](const InstanceSeats* each) {
    return std::pair(!each->hosts.empty(), each->size);
  });
  for (InstanceSeats* instance : order) {
    pool.fillFromOnePod(*instance);
  }
  for (InstanceSeats& instance : instances) {
    pool.fillInOrder(instance);
  }
  return instances;
}

}  // namespace

bool spansSuperPods(const InstanceSeats& instance, const std::vector<HostToSeat>& hosts) {
  std::set<std::size_t> pods;
  for (const std::size_t host : instance.hosts) {
    if (hosts[host].superPod) {
      pods.insert(*hosts[host].superPod);
    }
  }
  return pods.size() > 1;
}

bool seatHosts(std::vector<InstanceSeats>& instances, const std::vector<HostToSeat>& hosts) {
  Pool pool(instances, hosts);
  if (!pool.suffices()) {
    return false;
  }
  std::vector<InstanceSeats> packed = packedIntoPods(instances, pool);
  for (InstanceSeats& instance : instances) {
    pool.fillInOrder(instance);
  }
  const auto splits = [&](const std::vector<InstanceSeats>& choice) {
    return std::ranges::count_if(
        choice, [&](const InstanceSeats& each) { return spansSuperPods(each, hosts); });
  };
  if (splits(packed) < splits(instances)) {
    instances = std::move(packed);
  }
  return true;
}

}  // namespace moeconf
