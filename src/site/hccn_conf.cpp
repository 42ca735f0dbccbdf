#include "site/hccn_conf.hpp"

#include <map>

#include "document/pasted.hpp"
#include "document/unicode.hpp"
#include "site/inventory.hpp"

namespace moeconf {
namespace {

class HccnConfReader {
 public:
  HccnConfReader(const SourcePtr& source, std::string_view host, Findings& findings)
      : source_(source), host_(host), findings_(findings) {}

  std::vector<Text> read() {
    if (!readAddressLines("address_")) {
      return {};
    }
    // IPv6 addresses count only in a file that has no others.
    if (addressById_.empty() && !readAddressLines("ipv6_address_")) {
      return {};
    }

    if (addressById_.empty()) {
      report(Origin::in(source_, 0), "has no address_N line");
      return {};
    }
    return addressesInOrder();
  }

 private:
  /// Reads the lines whose key is `prefix` and a device id. Returns false after an error.
  bool readAddressLines(std::string_view prefix) {
    for (const std::string_view line : contentLines(source_->text())) {
      const std::string key = lower(trim(line.substr(0, line.find('='))));
      if (key.starts_with(prefix) && !readAddressLine(line, key.substr(prefix.size()))) {
        return false;
      }
    }
    return true;
  }

  bool readAddressLine(std::string_view line, std::string_view idText) {
    const Origin origin = originOfPart(source_, line);
    const auto id = parseDeviceId(idText, kMaxHostDevices);
    if (!id || !contains(line, "=")) {
      report(origin, "has an address line that is not address_N=ADDRESS");
      return false;
    }

    const std::string_view value = line.substr(line.find('=') + 1);
    const std::string address(trim(value.substr(0, value.find('#'))));
    const Text& firstAddress = addressById_.try_emplace(*id, address, origin).first->second;
    if (!firstAddress.is(address)) {
      report(origin, formatted("gives device {} two addresses", *id));
      return false;
    }
    return true;
  }

  std::vector<Text> addressesInOrder() {
    std::vector<Text> addresses;
    for (const auto& [id, address] : addressById_) {
      const std::size_t expectedId = addresses.size();
      if (id != expectedId) {
        report(address.origin, formatted("has no address for device {}", expectedId));
        return {};
      }
      addresses.push_back(address);
    }
    return addresses;
  }

  void report(const Origin& origin, std::string_view problem) {
    const std::string file =
        host_.empty() ? "this hccn.conf" : formatted("the hccn.conf of host {}", host_);
    findings_.add("host-devices", {origin}, formatted("{} {}", file, problem))
        .help(
            "copy /etc/hccn.conf from the host again; "
            "hccn_tool -i N -ip -g shows a device's live address");
  }

  const SourcePtr& source_;
  std::string_view host_;
  Findings& findings_;
  std::map<std::size_t, Text> addressById_;
};

bool isDeviceNetworkLine(std::string_view line) {
  const std::string key = lower(trim(line.substr(0, line.find('='))));
  const std::size_t underscore = key.rfind('_');
  if (underscore == std::string::npos || !allDigits(key.substr(underscore + 1))) {
    return false;
  }
  return oneOf(key.substr(0, underscore), {"address", "ipv6_address", "netmask", "netdetect"});
}

}  // namespace

bool looksLikeHccnConf(std::string_view text) {
  const auto isSetting = [](std::string_view line) {
    return contains(line, "=") && madeOf(trim(line.substr(0, line.find('='))), "_-");
  };

  const TextParts lines = contentLines(text);
  return !lines.empty() && isSetting(lines.front()) &&
         std::ranges::any_of(lines, isDeviceNetworkLine);
}

std::vector<Text> parseHccnConf(const SourcePtr& source, std::string_view host,
                                Findings& findings) {
  if (isAscii(source->text())) {
    return HccnConfReader(source, host, findings).read();
  }

  // The file has no prose, so each pasted character stands for an ASCII one.
  const SourcePtr typed = inventorySource(*source, asTyped(source->text()));
  return HccnConfReader(typed, host, findings).read();
}

}  // namespace moeconf
