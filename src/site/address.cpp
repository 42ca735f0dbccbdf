#include "site/address.hpp"

#include <algorithm>

#include <arpa/inet.h>

#include "document/text.hpp"
#include "site/hosts.hpp"

namespace moeconf {
namespace {

/// An IPv4-mapped address is this prefix and then the four bytes of IPv4 (RFC 4291).
constexpr std::array<std::uint8_t, 12> kMappedPrefix = {0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0xFF, 0xFF};

}  // namespace

std::optional<IpAddress> parseIpAddress(std::string_view text) {
  if (text.size() >= INET6_ADDRSTRLEN || !madeOf(text, ".:")) {
    return std::nullopt;
  }

  const bool isIpv6 = holds(text, ':');
  IpAddress address{};
  std::uint8_t* bytes = address.data();
  if (!isIpv6) {
    bytes = std::ranges::copy(kMappedPrefix, bytes).out;
  }

  if (inet_pton(isIpv6 ? AF_INET6 : AF_INET, std::string(text).c_str(), bytes) != 1) {
    return std::nullopt;
  }
  return address;
}

std::string ipAddressText(const IpAddress& address) {
  const bool isIpv4 = std::equal(kMappedPrefix.begin(), kMappedPrefix.end(), address.begin());

  std::array<char, INET6_ADDRSTRLEN> text{};
  if (isIpv4) {
    inet_ntop(AF_INET, &address[kMappedPrefix.size()], text.data(), INET6_ADDRSTRLEN);
  } else {
    inet_ntop(AF_INET6, address.data(), text.data(), INET6_ADDRSTRLEN);
  }
  return text.data();
}

bool isIpAddress(std::string_view text) {
  return parseIpAddress(text).has_value();
}

std::optional<std::string> canonicalAddress(std::string_view text) {
  const auto address = parseIpAddress(text);
  if (!address) {
    return std::nullopt;
  }

  // An IPv4 address has only one spelling, because inet_pton refuses leading zeros.
  if (!holds(text, ':')) {
    return std::string(text);
  }
  return ipAddressText(*address);
}

std::optional<std::string> hostAddress(std::string_view text) {
  if (lower(text) == "localhost") {
    return "127.0.0.1";
  }
  return canonicalAddress(text);
}

bool isLoopback(std::string_view canonical) {
  return canonical.starts_with("127.") || canonical == "::1";
}

bool isUnreachable(std::string_view text) {
  // From here on, IPv4 is multicast or reserved, and IPv6 is reserved, link-local or multicast.
  constexpr std::uint8_t kFirstIpv4Multicast = 224;
  constexpr std::uint8_t kFirstIpv6Reserved = 0xFE;

  const auto address = parseIpAddress(text.substr(0, text.find('%')));
  if (!address) {
    return false;
  }

  const std::string canonical = ipAddressText(*address);
  const bool isIpv4 = !contains(canonical, ":");
  const bool isInHighRange = isIpv4 ? (*address)[kMappedPrefix.size()] >= kFirstIpv4Multicast
                                    : address->front() >= kFirstIpv6Reserved;
  return isInHighRange || isLoopback(canonical) || isFiller(canonical);
}

bool isFiller(std::string_view text) {
  if (const auto address = canonicalAddress(text)) {
    return oneOf(*address, {"0.0.0.0", "255.255.255.255", "::"});
  }
  return oneOf(lower(text), {"-.-.-.-", "x.x.x.x", "xx.xx.xx.xx", "xxx.xxx.xxx.xxx"});
}

bool isAddressOrFiller(std::string_view text) {
  return hostAddress(text).has_value() || isFiller(text);
}

bool isSafeName(std::string_view text) {
  return text.size() <= kLongestHostName && madeOf(text, "._-") && isAlphanumeric(text.front());
}

std::string asDnsLabel(std::string_view name) {
  constexpr std::size_t kLongestLabel = 63;
  const auto isForbidden = [](char c) { return !isAlphanumeric(c); };

  std::string label = lower(name.substr(0, kLongestLabel));
  std::ranges::replace_if(label, isForbidden, '-');
  label.erase(0, label.find_first_not_of('-'));
  label.erase(label.find_last_not_of('-') + 1);
  return label;
}

std::string addressInUrl(std::string_view address) {
  return contains(address, ":") ? formatted("[{}]", address) : std::string(address);
}

}  // namespace moeconf
