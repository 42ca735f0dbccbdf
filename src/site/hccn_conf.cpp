#include "site/hccn_conf.hpp"

#include <map>

#include "site/inventory.hpp"

namespace moeconf {

std::vector<Text> parseHccnConf(const SourcePtr& source, std::string_view host,
                                Findings& findings) {
  const std::string_view text = source->text();
  const auto fail = [&](const Origin& origin, std::string_view what) {
    findings.add("host-devices", {origin}, formatted("the hccn.conf of host {} {}", host, what))
        .help(
            "copy /etc/hccn.conf from the host again; hccn_tool -i N -ip -g shows a device's live "
            "address");
    return std::vector<Text>();
  };
  std::map<Int, Text> byId;
  // IPv6 addresses count only in a file that has no others.
  for (const std::string_view prefix : {"address_", "ipv6_address_"}) {
    for (const std::string_view line : contentLines(text)) {
      const std::string key = lower(trim(line.substr(0, line.find('='))));
      if (!key.starts_with(prefix)) {
        continue;
      }
      const Origin origin = Origin::in(source, static_cast<std::size_t>(line.data() - text.data()));
      const Int id = parseInteger(key.substr(prefix.size())).value_or(-1);
      if (static_cast<std::size_t>(id) >= kMaxHostDevices || !contains(line, "=")) {
        return fail(origin, "has an address line that is not address_N=ADDRESS");
      }
      const std::string_view value = line.substr(line.find('=') + 1);
      const Text address(std::string(trim(value.substr(0, value.find('#')))), origin);
      if (!byId.emplace(id, address).first->second.is(*address)) {
        return fail(origin, formatted("gives device {} two addresses", id));
      }
    }
    if (!byId.empty()) {
      break;
    }
  }
  if (byId.empty()) {
    return fail(Origin::in(source, 0), "has no address_N line");
  }
  std::vector<Text> addresses;
  for (const auto& [id, address] : byId) {
    if (id != std::ssize(addresses)) {
      return fail(address.origin, formatted("has no address for device {}", addresses.size()));
    }
    addresses.push_back(address);
  }
  return addresses;
}

}  // namespace moeconf
