#include "site/host_values.hpp"

#include "catalog/hardware_catalog.hpp"
#include "deployment/deployment.hpp"
#include "document/unicode.hpp"
#include "site/address.hpp"
#include "site/site_limits.hpp"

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

/// True for a role's name, and for what people write in its place: `decoder`, `prefil`, `P`, `d1`.
bool resemblesRole(std::string_view text) {
  const std::string word = folded(text);
  const bool isInitial = word.starts_with('p') || word.starts_with('d');
  if (isInitial && (word.size() == 1 || !isLetter(word[1]))) {
    return true;
  }

  const Strings roles = namesOf<RoleKind>();
  const auto isInWord = [&](const std::string& role) { return contains(word, role); };
  return std::ranges::any_of(roles, isInWord) || nearest(word, roles) ||
         containsAny(word, {"预填充", "解码", "混部", "混合"});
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

Strings splitDeviceList(std::string_view text) {
  constexpr std::string_view kSeparators = ",;| \t\n[]'\"";
  const std::string withAsciiCommas = replaced(replaced(text, "，", ","), "、", ",");

  Strings items;
  std::size_t start = withAsciiCommas.find_first_not_of(kSeparators);
  while (start != std::string::npos && items.size() <= kMaxHostDevices) {
    const std::size_t end = withAsciiCommas.find_first_of(kSeparators, start);
    items.push_back(withAsciiCommas.substr(start, end - start));
    start = withAsciiCommas.find_first_not_of(kSeparators, end);
  }
  return items;
}

bool suitsHostKey(HostKey key, std::string_view text) {
  if (!isPerDevice(key)) {
    return parseHostValue(key, text).has_value();
  }

  const Strings items = splitDeviceList(text);
  return !items.empty() && parseHostValue(key, items.front()).has_value();
}

bool isForOtherTool(HostKey key, std::string_view text) {
  if (key == HostKey::Role) {
    return !resemblesRole(text);
  }
  if (key == HostKey::Instance) {
    return std::ranges::any_of(text, isLetter) && !resemblesRole(text);
  }
  // Playbooks give these names to disks and to makers. Each of our values has a digit.
  if (key == HostKey::Devices || key == HostKey::Hardware) {
    return std::ranges::none_of(text, isDigit);
  }
  return false;
}

std::string describeValuesForOtherTool(HostKey key) {
  return formatted("each {} that is not {}", nameOf(key), describeHostValue(key));
}

}  // namespace moeconf
