// Ansible's INI inventory, with the additions of ascend-deployer. ansible_file.cpp parses it, and
// ansible_hosts.cpp merges the lines of each host. This file chooses the hosts that can serve.
#include "site/address.hpp"
#include "site/ansible_hosts.hpp"
#include "site/ansible_syntax.hpp"
#include "site/host_range.hpp"
#include "site/inventory_forms.hpp"

namespace moeconf {
namespace {

using ansible::GroupKind;
using ansible::MergedHost;

bool isAnsibleLine(std::string_view line) {
  const std::string_view beforeComment = line.substr(0, line.find('#'));
  return ansible::isSectionHeader(line) || contains(beforeComment, "=");
}

/// A host's line has the host and then assignments. A script's line may have that form too, so the
/// line must show an address.
bool isHostLineWithAddress(std::string_view line) {
  const auto words = ansible::splitWords(line);
  if (!words || words->empty() || contains(words->front().text, "=")) {
    return false;
  }
  if (namesAddresses(ansible::withoutPort(words->front().text))) {
    return true;
  }

  const auto givesAddress = [](const ansible::Word& word) {
    return word.text.starts_with("ansible_host=") || word.text.starts_with("ansible_ssh_host=");
  };
  return std::ranges::any_of(*words, givesAddress);
}

Node ansibleEntry(Inventory& inventory, const MergedHost& host) {
  Node entry = Node::object();
  for (const auto& [key, variable] : host.variables) {
    entry.set(nameOf(key), *variable.value);
  }

  // The word that lists the host is its address, or else its name.
  const bool hasAddress = host.variables.contains(HostKey::Address);
  const bool hasName = host.variables.contains(HostKey::Name);
  if (!hasAddress && isAddressOrFiller(host.id)) {
    entry.set(nameOf(HostKey::Address), inventory.value(HostKey::Address, host.id, host.origin));
  } else if (hasAddress && !hasName) {
    entry.set(nameOf(HostKey::Name), inventory.value(HostKey::Name, host.id, host.origin));
  }
  return entry;
}

/// Where the groups say which hosts have NPUs, the other hosts are left out.
void addServingHosts(Inventory& inventory, const std::vector<MergedHost>& hosts) {
  const GroupKind highestKind = std::ranges::max_element(hosts, {}, &MergedHost::kind)->kind;
  const bool leavesOutMasters = highestKind >= GroupKind::Role;
  const bool leavesOutOthers = highestKind == GroupKind::Worker;

  std::vector<Origin> othersLeftOut;
  for (const MergedHost& host : hosts) {
    if (host.kind == GroupKind::Master && leavesOutMasters) {
      continue;
    }
    if (host.kind == GroupKind::Other && leavesOutOthers) {
      othersLeftOut.push_back(host.origin);
    } else if (!inventory.shouldStop()) {
      inventory.add(ansibleEntry(inventory, host), host.origin);
    }
  }

  if (!othersLeftOut.empty()) {
    inventory.report("unused-hosts", othersLeftOut.front(),
                     formatted("left out: {} outside [worker], [hccn] and the roles' groups",
                               counted(std::ssize(othersLeftOut), "host")));
  }
}

}  // namespace

bool looksLikeAnsible(std::string_view text) {
  return std::ranges::any_of(contentLines(text), isAnsibleLine);
}

bool showsAnsibleHosts(std::string_view text) {
  // Notes and scripts may quote an inventory, but they do not start with one.
  const TextParts lines = contentLines(text);
  const bool startsWell = !lines.empty() && (ansible::isSectionHeader(lines.front()) ||
                                             isHostLineWithAddress(lines.front()));
  return startsWell && std::ranges::any_of(lines, isHostLineWithAddress);
}

void readAnsible(Inventory& inventory) {
  ansible::File file = ansible::parseFile(inventory);
  if (inventory.failed()) {
    return;
  }

  const std::vector<MergedHost> hosts = ansible::mergeHosts(std::move(file), inventory);
  if (hosts.empty() || inventory.failed()) {
    return;
  }
  addServingHosts(inventory, hosts);
}

}  // namespace moeconf
