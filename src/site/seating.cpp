#include "site/seating.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <numeric>
#include <set>

#include "deployment/role.hpp"

namespace moeconf {
namespace {

template <class Value>
using ForEachRole = std::array<Value, kRoleKinds.size()>;

/// Hosts that have no instance yet.
struct FreeHosts {
  ForEachRole<std::set<std::size_t>> pinned;
  std::set<std::size_t> unpinned;

  std::set<std::size_t>& withPin(std::optional<std::size_t> role) {
    return role ? pinned.at(*role) : unpinned;
  }

  /// A role takes the hosts that are pinned to it before any other.
  std::size_t nextFor(std::size_t role) const {
    if (pinned.at(role).empty()) {
      return *unpinned.begin();
    }
    return *pinned.at(role).begin();
  }
};

/// Super pods, sorted by a count of their hosts. With thousands of hosts, a search through all the
/// pods for each instance would take quadratic time.
class PodsBySize {
 public:
  void insert(std::size_t pod, std::size_t size) { sizesAndPods_.emplace(size, pod); }
  void erase(std::size_t pod, std::size_t size) { sizesAndPods_.erase({size, pod}); }

  std::optional<std::size_t> smallestWith(std::size_t size) const {
    const auto found = sizesAndPods_.lower_bound({size, 0});
    if (found == sizesAndPods_.end()) {
      return std::nullopt;
    }
    return found->second;
  }

 private:
  std::set<std::pair<std::size_t, std::size_t>> sizesAndPods_;
};

/// Hands out the hosts that have no instance yet.
class HostPool {
 public:
  explicit HostPool(const Seating& seating) : hosts_(seating.hosts) {
    std::vector<bool> isSeated(hosts_.size());
    for (const InstanceSeats& instance : seating.instances) {
      unpinnedQuota_.at(instance.role) += instance.freeSeats();
      for (const std::size_t host : instance.hosts) {
        isSeated[host] = true;
      }
    }

    for (std::size_t host = 0; host < hosts_.size(); ++host) {
      if (!isSeated[host]) {
        add(host);
      }
    }
    for (const auto& [pod, hostsOfPod] : freeByPod_) {
      indexPod(pod);
    }
  }

  bool hasEnoughHosts() const {
    const std::size_t needed =
        std::accumulate(unpinnedQuota_.begin(), unpinnedQuota_.end(), std::size_t{0});
    return needed <= free_.unpinned.size();
  }

  void fillInOrder(InstanceSeats& instance) { fill(instance, free_); }

  /// Does nothing if the super pod that suits the instance has too few hosts for it.
  void fillFromOnePod(InstanceSeats& instance) {
    const auto pod = podFor(instance);
    if (!pod) {
      return;
    }

    const FreeHosts& inPod = freeByPod_[*pod];
    const std::size_t pinned = inPod.pinned.at(instance.role).size();
    const std::size_t unpinned = std::min(inPod.unpinned.size(), unpinnedQuota_.at(instance.role));
    if (pinned + unpinned >= instance.freeSeats()) {
      fill(instance, inPod);
    }
  }

 private:
  /// Returns the super pod of the instance's pinned hosts, or else the smallest that can hold it.
  std::optional<std::size_t> podFor(const InstanceSeats& instance) const {
    for (const std::size_t host : instance.hosts) {
      if (hosts_[host].superPod) {
        return hosts_[host].superPod;
      }
    }

    if (const auto pod = podsByPinnedHosts_.at(instance.role).smallestWith(instance.freeSeats())) {
      return pod;
    }
    return podsByUsableHosts_.at(instance.role).smallestWith(instance.freeSeats());
  }

  void fill(InstanceSeats& instance, const FreeHosts& from) {
    while (instance.freeSeats() > 0) {
      const std::size_t host = from.nextFor(instance.role);
      if (!hosts_[host].role) {
        --unpinnedQuota_.at(instance.role);
      }
      remove(host);
      instance.hosts.push_back(host);
    }
    std::ranges::sort(instance.hosts);
  }

  void add(std::size_t host) {
    const auto& [role, pod] = hosts_[host];
    free_.withPin(role).insert(host);
    if (pod) {
      freeByPod_[*pod].withPin(role).insert(host);
    }
    if (role && unpinnedQuota_.at(*role) > 0) {
      --unpinnedQuota_.at(*role);
    }
  }

  void remove(std::size_t host) {
    const auto& [role, pod] = hosts_[host];
    free_.withPin(role).erase(host);
    if (pod) {
      unindexPod(*pod);
      freeByPod_[*pod].withPin(role).erase(host);
      indexPod(*pod);
    }
  }

  void indexPod(std::size_t pod) {
    const FreeHosts& inPod = freeByPod_[pod];
    for (std::size_t role = 0; role < inPod.pinned.size(); ++role) {
      const std::size_t pinned = inPod.pinned.at(role).size();
      podsByPinnedHosts_.at(role).insert(pod, pinned);
      podsByUsableHosts_.at(role).insert(pod, pinned + inPod.unpinned.size());
    }
  }

  void unindexPod(std::size_t pod) {
    const FreeHosts& inPod = freeByPod_[pod];
    for (std::size_t role = 0; role < inPod.pinned.size(); ++role) {
      const std::size_t pinned = inPod.pinned.at(role).size();
      podsByPinnedHosts_.at(role).erase(pod, pinned);
      podsByUsableHosts_.at(role).erase(pod, pinned + inPod.unpinned.size());
    }
  }

  const std::vector<HostToSeat>& hosts_;
  FreeHosts free_;
  std::map<std::size_t, FreeHosts> freeByPod_;
  /// The seats of each role that its pinned hosts cannot fill. It may take this many other hosts.
  ForEachRole<std::size_t> unpinnedQuota_{};
  /// By the free hosts that are pinned to a role, and by those together with the unpinned ones.
  ForEachRole<PodsBySize> podsByPinnedHosts_;
  ForEachRole<PodsBySize> podsByUsableHosts_;
};

void fillAllInOrder(std::vector<InstanceSeats>& instances, HostPool& pool) {
  for (InstanceSeats& instance : instances) {
    pool.fillInOrder(instance);
  }
}

/// An instance with pinned hosts has no choice of super pod, and a large one has little choice.
bool choosesPodEarlier(const InstanceSeats* a, const InstanceSeats* b) {
  const bool aHasPins = !a->hosts.empty();
  const bool bHasPins = !b->hosts.empty();
  if (aHasPins != bHasPins) {
    return aHasPins;
  }
  return a->size > b->size;
}

std::vector<InstanceSeats> packedIntoPods(std::vector<InstanceSeats> instances, HostPool pool) {
  // An instance of one host cannot span super pods, so it takes what is left.
  std::vector<InstanceSeats*> multiHost;
  for (InstanceSeats& instance : instances) {
    if (instance.size > 1) {
      multiHost.push_back(&instance);
    }
  }
  std::ranges::stable_sort(multiHost, choosesPodEarlier);

  for (InstanceSeats* instance : multiHost) {
    pool.fillFromOnePod(*instance);
  }
  fillAllInOrder(instances, pool);
  return instances;
}

std::ptrdiff_t countSpanning(const std::vector<InstanceSeats>& instances,
                             const std::vector<HostToSeat>& hosts) {
  const auto spans = [&](const InstanceSeats& instance) { return spansSuperPods(instance, hosts); };
  return std::ranges::count_if(instances, spans);
}

}  // namespace

bool fillSeats(Seating& seating) {
  HostPool pool(seating);
  if (!pool.hasEnoughHosts()) {
    return false;
  }

  std::vector<InstanceSeats> packed = packedIntoPods(seating.instances, pool);
  fillAllInOrder(seating.instances, pool);

  if (countSpanning(packed, seating.hosts) < countSpanning(seating.instances, seating.hosts)) {
    seating.instances = std::move(packed);
  }
  return true;
}

bool spansSuperPods(const InstanceSeats& instance, const std::vector<HostToSeat>& hosts) {
  std::set<std::size_t> pods;
  for (const std::size_t host : instance.hosts) {
    if (hosts[host].superPod) {
      pods.insert(*hosts[host].superPod);
    }
  }
  return pods.size() > 1;
}

}  // namespace moeconf
