#include "deployment/host.hpp"

#include <map>

namespace moeconf {

std::vector<HostSeats> seatsByHost(const std::vector<Host>& hosts) {
  std::vector<HostSeats> seats;
  std::map<std::string, std::size_t> positions;

  for (const Host& host : hosts) {
    const auto [entry, isNew] = positions.try_emplace(hostId(host), seats.size());
    if (isNew) {
      seats.emplace_back();
    }
    seats[entry->second].push_back(&host);
  }
  return seats;
}

std::vector<Int> deviceIdsIn(std::string_view list) {
  std::vector<Int> ids;
  for (const std::string_view word : split(list, ", ")) {
    if (const std::optional<Int> id = parseInteger(word)) {
      ids.push_back(*id);
    }
  }
  return ids;
}

}  // namespace moeconf
