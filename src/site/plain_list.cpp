#include "site/inventory.hpp"

namespace moeconf {
namespace {

Parts plainWords(std::string_view line) {
  return split(line, " \t,;\"");
}

bool titlesAnAddress(std::string_view word) {
  return hostKeyTitled(word) == HostKey::Address;
}
bool titlesAHost(std::string_view word) {
  return titlesAnAddress(word) || hostKeyTitled(word) == HostKey::Name;
}

}  // namespace

void readPlainHost(Inventory& inventory, std::string_view line, const Origin& origin) {
  Parts words = plainWords(line);
  if (words.size() == 2 && !canonicalAddress(words[1]) &&
      (hostAddress(words[0]) || isFiller(words[0]))) {
    std::swap(words[0], words[1]);
  }
  if (words.empty() || words.size() > 2 ||
      (words.size() == 2 && canonicalAddress(words[0]) && words[0] != words[1])) {
    inventory.findings()
        .add("syntax", {origin}, "expected one address, with or without a name")
        .help(
            "write one host a line; a table with more columns needs a header row, such as "
            "name,address");
    return;
  }
  const Node name = words.size() == 2 ? inventory.value(HostKey::Name, words[0], origin) : Node();
  for (const std::string& address : inventory.expand(words.back(), 1, origin)) {
    const Node checked = inventory.value(HostKey::Address, address, origin);
    if (checked.isUnknown()) {
      return;
    }
    inventory.add(Node::object({{"name", name}, {"address", checked}}), origin);
  }
}

void readPlainList(Inventory& inventory) {
  constexpr std::size_t kMostTitles = 3;
  bool started = false;
  for (const std::string_view line : split(inventory.text(), "\n")) {
    if (inventory.hopeless()) {
      return;
    }
    const std::string_view content = trim(line.substr(0, line.find('#')));
    if (!started && inventory.at(line).offset < kHeaderReach) {
      // Titles, in a comment or not, are all that can tell a column of passwords from one of names.
      const Parts titles = split(line, " \t,;#");
      if (titles.size() <= kMostTitles && std::ranges::any_of(titles, titlesAnAddress)) {
        if (std::ranges::any_of(titles, isSecretTitle)) {
          inventory.findings()
              .add("syntax", {inventory.at(line)}, "a plain list cannot have a column of passwords")
              .help("remove it, or save the list as CSV with a header row");
          return;
        }
        if (titles.size() == 2 && std::ranges::all_of(titles, titlesAHost)) {
          continue;
        }
      }
    }
    if (plainWords(content).empty() || content.starts_with("; ")) {
      continue;
    }
    started = true;
    readPlainHost(inventory, content, inventory.at(content));
  }
}

}  // namespace moeconf
