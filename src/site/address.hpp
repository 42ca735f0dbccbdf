#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace moeconf {

/// The longest name that DNS allows (RFC 1035).
inline constexpr std::size_t kLongestHostName = 253;

inline constexpr std::string_view kAddressHelp =
    "write the address alone, without a port, a mask or leading zeros; names are never looked up";

/// The bytes of an IPv6 address. An IPv4 address is held in its IPv6-mapped form, so that both
/// spellings compare equal.
using IpAddress = std::array<std::uint8_t, 16>;

std::optional<IpAddress> parseIpAddress(std::string_view text);
std::string ipAddressText(const IpAddress& address);
bool isIpAddress(std::string_view text);

/// Like `canonicalAddress`, but it also accepts `localhost`.
std::optional<std::string> hostAddress(std::string_view text);

bool isLoopback(std::string_view canonical);

/// True for what a server listens on in order to take all of its host's addresses.
inline bool isWildcard(std::string_view canonical) {
  return canonical == "0.0.0.0" || canonical == "::";
}

/// True for an address at which no other host can reach a host: a loopback, link-local, multicast
/// or reserved one. It may have a zone, as in `fe80::1%lo0`.
bool isUnreachable(std::string_view text);

/// True for what tools and examples write where they have no address, such as `-.-.-.-`, `x.x.x.x`
/// and `0.0.0.0`.
bool isFiller(std::string_view text);

/// True if the text is meant as a host's address, and so is not its name.
bool isAddressOrFiller(std::string_view text);

/// True for a name that can name a folder and that no command takes for an option.
bool isSafeName(std::string_view text);

/// The nearest name that Kubernetes accepts, which is an RFC 1123 label. It may be empty.
std::string asDnsLabel(std::string_view name);

/// An IPv6 address gets brackets.
std::string addressInUrl(std::string_view address);

}  // namespace moeconf
