// An inventory with one host a line: an address, with or without a name. /etc/hosts is one.
#include <set>

#include "site/address.hpp"
#include "site/host_range.hpp"
#include "site/host_titles.hpp"
#include "site/hosts.hpp"
#include "site/inventory_forms.hpp"

namespace moeconf {
namespace {

struct PlainHost {
  /// Empty if the line gives none.
  std::string_view name;
  /// One address, or a range.
  std::string_view addresses;
  TextParts aliases;
};

TextParts plainWords(std::string_view line) {
  return split(line, " \t,;\"");
}

/// Reads `address name alias...`, as /etc/hosts has it.
std::optional<PlainHost> parseHostWithAliases(std::string_view line) {
  const TextParts words = split(line, " \t");
  const auto isName = [](std::string_view word) { return isSafeName(word) && !isIpAddress(word); };
  if (words.size() <= 2 || !isIpAddress(words[0]) ||
      !std::all_of(words.begin() + 1, words.end(), isName)) {
    return std::nullopt;
  }
  return PlainHost{
      .name = words[1], .addresses = words[0], .aliases = {words.begin() + 2, words.end()}};
}

/// True unless the two are one name with different domains, or with and without a domain.
bool areDifferentNames(std::string_view a, std::string_view b) {
  return a.substr(0, a.find('.')) != b.substr(0, b.find('.'));
}

std::optional<PlainHost> parsePlainHost(std::string_view line) {
  const TextParts words = plainWords(line);
  if (words.size() == 1) {
    return PlainHost{.addresses = words[0]};
  }
  if (words.size() != 2) {
    return parseHostWithAliases(line);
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

std::string_view withoutHashComment(std::string_view line) {
  return trim(line.substr(0, line.find('#')));
}

/// True for a line that systems put into /etc/hosts, such as `::1 localhost` or `ff02::1
/// ip6-allnodes`.
bool isSystemLine(std::string_view line) {
  const TextParts words = split(withoutHashComment(line), " \t");
  if (words.size() < 2 || !isUnreachable(words.front())) {
    return false;
  }

  const auto isSystemName = [](std::string_view name) {
    return name.starts_with("localhost") || name.starts_with("ip6-") || name.starts_with("ipv6-") ||
           name == "broadcasthost";
  };
  return std::ranges::any_of(words, isSystemName);
}

/// A system's /etc/hosts has lines that give no host of a cluster. It may also give a host twice,
/// and then the first line counts.
class EtcHostsFilter {
 public:
  explicit EtcHostsFilter(std::string_view text) {
    // A file with only `127.0.0.1 localhost` is an inventory of one host.
    const TextParts lines = contentLines(text);
    isEtcHosts_ = lines.size() > 1 && std::ranges::any_of(lines, isSystemLine);
  }

  bool admits(std::string_view line) {
    const TextParts words = split(line, " \t");
    if (!isEtcHosts_ || words.size() < 2) {
      return true;
    }
    if (isSystemLine(line)) {
      return false;
    }

    const std::string address = canonicalAddress(words[0]).value_or(std::string(words[0]));
    const std::string name = lower(words[1]);
    if (isUnreachable(words[0]) || seen_.contains(address) || seen_.contains(name)) {
      leftOut_.push_back(line);
      return false;
    }

    seen_.insert({address, name});
    return true;
  }

  void noteLinesLeftOut(Inventory& inventory) const {
    if (leftOut_.empty()) {
      return;
    }
    inventory.report(
        "unused-hosts", inventory.originOf(leftOut_.front()),
        formatted("left out: {} that other hosts cannot reach, or that an earlier line gives",
                  counted(std::ssize(leftOut_), "host")));
  }

 private:
  bool isEtcHosts_ = false;
  /// The addresses and names of the lines that were admitted.
  std::set<std::string> seen_;
  TextParts leftOut_;
};

/// A text in no known form is taken for a plain list, so other forms are named here.
struct UnreadForm {
  std::string_view start;
  std::string_view message;
  std::string_view help;
};

constexpr auto kUnreadForms = std::to_array<UnreadForm>({
    {"|", "this is a table in Markdown", "save it as CSV"},
    {"<", "this is HTML or XML", "open it in a spreadsheet, and save it as CSV"},
    {"//", "this file starts with a // comment", "remove the comment"},
});

}  // namespace

void readPlainHost(Inventory& inventory, std::string_view line, const Origin& origin) {
  const auto host = parsePlainHost(line);
  if (!host) {
    inventory.report("syntax", origin, "expected one address, with or without a name")
        .help(
            "write one host a line; "
            "a table with more columns needs commas and a header row, such as name,address,nic");
    return;
  }

  // Such a word may also be an interface or a role, in a table without a header.
  const auto isOtherName = [&](std::string_view alias) {
    return areDifferentNames(alias, host->name);
  };
  if (std::ranges::any_of(host->aliases, isOtherName)) {
    inventory.passOver("the words after a host's first name, which are taken for aliases", origin);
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
    const TextParts words = plainWords(withoutHashComment(line));
    const auto isHostWord = [](std::string_view word) {
      return namesAddresses(word) || isSafeName(word);
    };
    const bool startsWithHost = !words.empty() && namesAddresses(words.front());
    const bool isNameAndAddress = words.size() == 2 && namesAddresses(words.back());
    return (startsWithHost || isNameAndAddress) && std::ranges::all_of(words, isHostWord);
  };

  // `ping 192.0.2.1` has the form of a host's line too.
  if (text.starts_with("#!")) {
    return false;
  }

  // The other lines may be a header, or the mistakes that the check is for.
  TextParts lines = contentLines(text.substr(0, kMaxHeaderOffset));
  std::erase_if(lines, isSystemLine);
  const auto hostLines = std::ranges::count_if(lines, isHostLine);
  return hostLines > 0 && 2 * hostLines >= std::ssize(lines);
}

void readPlainList(Inventory& inventory) {
  const std::string_view text = trim(inventory.text());
  for (const UnreadForm& form : kUnreadForms) {
    if (text.starts_with(form.start)) {
      inventory.report("syntax", inventory.originOf(text), std::string(form.message))
          .help(std::string(form.help));
      return;
    }
  }

  EtcHostsFilter filter(inventory.text());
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

    const std::string_view content = withoutHashComment(line);
    const bool isBlankOrComment = plainWords(content).empty() || content.starts_with("; ");
    if (isBlankOrComment || titles == PlainTitles::NameAndAddress) {
      continue;
    }

    hasSeenHost = true;
    if (filter.admits(content)) {
      readPlainHost(inventory, content, inventory.originOf(content));
    }
  }
  filter.noteLinesLeftOut(inventory);
}

}  // namespace moeconf
