#include "site/sharing.hpp"

#include <numeric>

namespace moeconf {
namespace {

class DevicePool {
 public:
  DevicePool(const Seating& seating, const std::vector<Int>& devicesByHost)
      : hosts_(seating.hosts), all_(devicesByHost), free_(devicesByHost) {}

  std::optional<HostShare> take(const InstanceSeats& instance, Int devices) {
    const std::optional<std::size_t> host =
        instance.hosts.empty() ? emptiestHostFor(instance.role) : instance.hosts.front();
    if (!host || free_[*host] < devices) {
      return std::nullopt;
    }

    const HostShare share{.host = *host, .firstDevice = all_[*host] - free_[*host]};
    free_[*host] -= devices;
    return share;
  }

 private:
  /// Among equals, a host that is pinned to the role wins, and then the first.
  std::optional<std::size_t> emptiestHostFor(std::size_t role) const {
    const auto merit = [&](std::size_t host) {
      return std::pair(free_[host], hosts_[host].role.has_value());
    };

    std::optional<std::size_t> best;
    for (std::size_t host = 0; host < hosts_.size(); ++host) {
      const bool isAllowed = hosts_[host].role.value_or(role) == role;
      if (isAllowed && (!best || merit(host) > merit(*best))) {
        best = host;
      }
    }
    return best;
  }

  const std::vector<HostToSeat>& hosts_;
  const std::vector<Int>& all_;
  std::vector<Int> free_;
};

}  // namespace

std::optional<std::vector<HostShare>> shareHosts(const Seating& seating,
                                                 const std::vector<Int>& devicesByRole,
                                                 const std::vector<Int>& devicesByHost) {
  const std::vector<InstanceSeats>& instances = seating.instances;

  // A pinned instance has no choice, and a large one has less than a small one.
  const auto urgency = [&](std::size_t index) {
    return std::pair(!instances[index].hosts.empty(), devicesByRole[instances[index].role]);
  };
  std::vector<std::size_t> order(instances.size());
  std::iota(order.begin(), order.end(), std::size_t{0});
  std::ranges::stable_sort(order, std::greater(), urgency);

  DevicePool pool(seating, devicesByHost);
  std::vector<HostShare> shares(instances.size());
  for (const std::size_t index : order) {
    const InstanceSeats& instance = instances[index];
    const std::optional<HostShare> share = pool.take(instance, devicesByRole[instance.role]);
    if (!share) {
      return std::nullopt;
    }
    shares[index] = *share;
  }
  return shares;
}

}  // namespace moeconf
