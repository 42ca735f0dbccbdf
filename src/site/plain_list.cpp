// An inventory with one host a line: an address, with or without a name.
#include "site/address.hpp"
#include "site/host_range.hpp"
#include "site/inventory_forms.hpp"

namespace moeconf {
namespace {

struct PlainHost {
  /// Empty if the line gives none.
  std::string_view name;
  /// One address, or a range.
  std::string_view addresses;
};

TextParts plainWords(std::string_view line) {
  return split(line, " \t,;\"");
}

std::optional<PlainHost> parsePlainHost(std::string_view line) {
  const TextParts words = plainWords(line);
  if (words.size() == 1) {
    return PlainHost{.addresses = words[0]};
  }
  if (words.size() != 2) {
    return std::nullopt;
  }

  PlainHost host{.name = words[0], .addresses = words[1]};
  const bool addressComesFirst = isAddressOrFiller(words[0]) && !isIpAddress(words[1]);
  if (addressComesFirst) {
    std::swap(host.name, host.addresses);
  }

  const bool hasTwoAddresses = isIpAddress(host.name) && host.name != host.addresses;
  if (hasTwoAddresses) {
    return std::nullopt;
  }
  return host;
}

bool isAddressTitle(std::string_view word) {
  return hostKeyTitled(word) == HostKey::Address;
}

bool isNameOrAddressTitle(std::string_view word) {
  return isAddressTitle(word) || hostKeyTitled(word) == HostKey::Name;
}

enum class PlainTitles { None, NameAndAddress, WithPassword };

/// Only titles can tell a column of passwords from a column of names. So titles count even in a
/// comment.
PlainTitles plainTitlesIn(std::string_view line) {
  // A line with more words is taken for a sentence.
  constexpr std::size_t kMostTitles = 3;

  const TextParts titles = split(line, " \t,;#");
  if (titles.size() > kMostTitles || std::ranges::none_of(titles, isAddressTitle)) {
    return PlainTitles::None;
  }
  if (std::ranges::any_of(titles, isPasswordTitle)) {
    return PlainTitles::WithPassword;
  }
  if (titles.size() == 2 && std::ranges::all_of(titles, isNameOrAddressTitle)) {
    return PlainTitles::NameAndAddress;
  }
  return PlainTitles::None;
}

}  // namespace

void readPlainHost(Inventory& inventory, std::string_view line, const Origin& origin) {
  const auto host = parsePlainHost(line);
  if (!host) {
    inventory.report("syntax", origin, "expected one address, with or without a name")
        .help(
            "write one host a line; "
            "a table with more columns needs a header row, such as name,address");
    return;
  }

  const Node name = inventory.value(HostKey::Name, host->name, origin);
  for (const std::string& text : inventory.expand(host->addresses, origin)) {
    const Node address = inventory.value(HostKey::Address, text, origin);
    if (address.isUnknown()) {
      return;
    }
    inventory.add(
        Node::object({{nameOf(HostKey::Name), name}, {nameOf(HostKey::Address), address}}), origin);
  }
}

bool showsPlainHosts(std::string_view text) {
  const auto isHostLine = [](std::string_view line) {
    const TextParts words = plainWords(line.substr(0, line.find('#')));
    const auto isHostWord = [](std::string_view word) {
      return namesAddresses(word) || isSafeName(word);
    };
    const bool startsWithHost = !words.empty() && namesAddresses(words.front());
    const bool isNameAndAddress = words.size() == 2 && namesAddresses(words.back());
    return (startsWithHost || isNameAndAddress) && std::ranges::all_of(words, isHostWord);
  };

  // The other lines may be a header, or the mistakes that the check is for.
  const TextParts lines = contentLines(text.substr(0, kMaxHeaderOffset));
  const auto hostLines = std::ranges::count_if(lines, isHostLine);
  return hostLines > 0 && 2 * hostLines >= std::ssize(lines);
}

void readPlainList(Inventory& inventory) {
  bool hasSeenHost = false;
  for (const std::string_view line : split(inventory.text(), "\n")) {
    if (inventory.shouldStop()) {
      return;
    }

    const bool mayBeHeader = !hasSeenHost && inventory.originOf(line).offset < kMaxHeaderOffset;
    const PlainTitles titles = mayBeHeader ? plainTitlesIn(line) : PlainTitles::None;
    if (titles == PlainTitles::WithPassword) {
      inventory
          .report("syntax", inventory.originOf(line),
                  "a plain list cannot have a column of passwords")
          .help("remove it, or save the list as CSV with a header row");
      return;
    }

    const std::string_view content = trim(line.substr(0, line.find('#')));
    const bool isBlankOrComment = plainWords(content).empty() || content.starts_with("; ");
    if (isBlankOrComment || titles == PlainTitles::NameAndAddress) {
      continue;
    }

    hasSeenHost = true;
    readPlainHost(inventory, content, inventory.originOf(content));
  }
}

}  // namespace moeconf
