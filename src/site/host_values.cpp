#include "site/host_values.hpp"

#include "catalog/hardware_catalog.hpp"
#include "deployment/deployment.hpp"
#include "document/unicode.hpp"
#include "site/address.hpp"

namespace moeconf {
namespace {

bool isNicName(std::string_view text) {
  // Linux's IFNAMSIZ, without the closing zero byte.
  constexpr std::size_t kLongestNic = 15;
  return text.size() <= kLongestNic && madeOf(text, "._-:");
}

bool isSuperDeviceId(std::string_view text) {
  // The digits of a 32-bit number.
  constexpr std::size_t kMostDigits = 10;
  return allDigits(text) && text.size() <= kMostDigits;
}

bool isPrintablePath(std::string_view text) {
  constexpr std::size_t kLongestPath = 1024;
  return text.size() <= kLongestPath && printable(text) == text;
}

std::optional<Node> textIf(bool (*isValid)(std::string_view), std::string_view text) {
  if (!isValid(text)) {
    return std::nullopt;
  }
  return Node(text);
}

std::optional<Node> addressValue(std::string_view text) {
  // A filler passes here, so that its error can name the host later.
  if (isFiller(text)) {
    return Node(text);
  }
  if (auto address = hostAddress(text)) {
    return Node(std::move(*address));
  }
  return std::nullopt;
}

std::optional<Node> roleValue(std::string_view text) {
  const auto role = enumNamed<RoleKind>(lower(text));
  if (!role) {
    return std::nullopt;
  }
  return Node(nameOf(*role));
}

std::optional<Node> countValue(std::string_view text) {
  const auto count = parseInteger(text);
  if (!allDigits(text) || !count || *count >= kMaxNodes) {
    return std::nullopt;
  }
  return Node(*count);
}

std::optional<Node> hardwareValue(std::string_view text) {
  // People write the product's full name, such as "Atlas 800I A2".
  const Hardware* hardware = findHardware(replaced(lower(text), "atlas", ""));
  if (hardware == nullptr) {
    return std::nullopt;
  }
  return Node(hardware->name);
}

}  // namespace

std::optional<Node> parseHostValue(HostKey key, std::string_view text) {
  switch (key) {
    case HostKey::Address:
    case HostKey::DeviceIps:
      return addressValue(text);
    case HostKey::Name:
    case HostKey::SuperPod:
      return textIf(isSafeName, text);
    case HostKey::Nic:
      return textIf(isNicName, text);
    case HostKey::Role:
      return roleValue(text);
    case HostKey::Instance:
    case HostKey::Devices:
      return countValue(text);
    case HostKey::SuperDeviceIds:
      return textIf(isSuperDeviceId, text);
    case HostKey::HccnConf:
      return textIf(isPrintablePath, text);
    case HostKey::Hardware:
      return hardwareValue(text);
  }
  return std::nullopt;
}

std::string describeHostValue(HostKey key) {
  switch (key) {
    case HostKey::Address:
      return "an IPv4 or IPv6 address";
    case HostKey::DeviceIps:
      return "IPv4 or IPv6 addresses, one for each device";
    case HostKey::Name:
    case HostKey::SuperPod:
      return "made of letters, digits, '.', '_' and '-'";
    case HostKey::Nic:
      return "the name of a network interface";
    case HostKey::Role:
      return listed(namesOf<RoleKind>());
    case HostKey::Instance:
    case HostKey::Devices:
      return formatted("a whole number below {}", kMaxNodes);
    case HostKey::SuperDeviceIds:
      return "whole numbers, one for each device";
    case HostKey::HccnConf:
      return "a path";
    case HostKey::Hardware:
      return listed(hardwareNames());
  }
  return {};
}

}  // namespace moeconf
