// Chooses the hosts of an Ansible inventory that can serve, and judges their variables.
#include "document/path.hpp"
#include "site/address.hpp"
#include "site/ansible_hosts.hpp"

namespace moeconf::ansible {
namespace {

RuleId ruleForConflict(HostKey key) {
  if (key == HostKey::Role) {
    return "host-pin";
  }
  return "duplicate-key";
}

/// True for `192.0.2.1 ansible_host=jump.example.com`: Ansible logs in by a name, and the host is
/// listed by its address.
bool isReachedByName(const MergedHost& host, const Variable& address) {
  const std::string& text = address.value->text();
  const bool isName =
      std::ranges::any_of(text, isLetter) && isSafeName(text) && !isAddressOrFiller(text);
  return address.precedence.strength == Strength::ToolVariable && isName && isIpAddress(host.id);
}

/// Inventories list the machine that runs Ansible too.
bool isControlMachine(const MergedHost& host) {
  const auto address = hostAddress(host.id);
  return address && isLoopback(*address) && !host.variables.byKey.contains(HostKey::Address);
}

class EntryMaker {
 public:
  EntryMaker(const std::vector<UnreadVariable>& unread, Inventory& inventory)
      : unread_(unread), inventory_(inventory) {}

  void add(const MergedHost& host) {
    Node entry = Node::object();
    for (const auto& [key, variable] : host.variables.byKey) {
      if (key != HostKey::Address || !isReachedByName(host, variable)) {
        entry.set(nameOf(key), agreedValue(key, variable));
      }
    }

    // The word that lists the host is its address, or else its name.
    const bool hasAddress = entry[nameOf(HostKey::Address)].present();
    const bool hasName = entry[nameOf(HostKey::Name)].present();
    if (!hasAddress && isAddressOrFiller(host.id)) {
      entry.set(nameOf(HostKey::Address), inventory_.value(HostKey::Address, host.id, host.origin));
    } else if (hasAddress && !hasName) {
      entry.set(nameOf(HostKey::Name), inventory_.value(HostKey::Name, host.id, host.origin));
    }

    unreadOfHosts_ |= host.variables.unread;
    inventory_.add(std::move(entry), host.origin);
  }

  void nameUnreadVariables() {
    for (std::size_t index = 0; index < unread_.size(); ++index) {
      if (unreadOfHosts_.test(index)) {
        inventory_.passOver(unread_[index].label, unread_[index].origin);
      }
    }
  }

 private:
  /// Reports a rival that means something else.
  const Node& agreedValue(HostKey key, const Variable& variable) {
    const Node& value = judged(key, variable.value);
    for (const Rival& rival : variable.rivals) {
      const Node& other = judged(key, rival.value);
      const bool areUsable =
          value.present() && other.present() && !value.isUnknown() && !other.isUnknown();
      if (areUsable && !equal(value, other)) {
        inventory_.report(
            ruleForConflict(key), rival.origin,
            formatted("{} has two different values here, from {} and {}", nameOf(key),
                      variable.value->origin.describe(), rival.value->origin.describe()));
      }
    }
    return value;
  }

  /// A group's value is judged once, however many hosts have it.
  const Node& judged(HostKey key, const SharedValue& written) {
    const auto [position, isNew] = judged_.try_emplace(written.get());
    if (isNew) {
      position->second = inventory_.value(key, *written);
    }
    return position->second;
  }

  const std::vector<UnreadVariable>& unread_;
  Inventory& inventory_;
  std::map<const Node*, Node> judged_;
  UnreadSet unreadOfHosts_;
};

}  // namespace

void addServingHosts(File file, Inventory& inventory) {
  if (inventory.failed()) {
    return;
  }

  const std::vector<MergedHost> hosts =
      mergeHosts(std::move(file.groups), file.hostLines, inventory);
  if (hosts.empty() || inventory.failed()) {
    return;
  }

  // Where the groups say which hosts have NPUs, the other hosts are left out.
  const GroupKind highestKind = std::ranges::max_element(hosts, {}, &MergedHost::kind)->kind;
  const bool leavesOutMasters = highestKind >= GroupKind::Role;
  const bool leavesOutOthers = highestKind == GroupKind::Worker;

  EntryMaker entries(file.unread, inventory);
  std::vector<Origin> othersLeftOut;
  for (const MergedHost& host : hosts) {
    if (host.kind == GroupKind::Master && leavesOutMasters) {
      continue;
    }

    const bool isSpare = leavesOutOthers || (hosts.size() > 1 && isControlMachine(host));
    if (host.kind == GroupKind::Other && isSpare) {
      othersLeftOut.push_back(host.origin);
    } else if (!inventory.shouldStop()) {
      entries.add(host);
    }
  }

  entries.nameUnreadVariables();
  if (!othersLeftOut.empty()) {
    inventory.report("unused-hosts", othersLeftOut.front(),
                     formatted("left out: {} outside [worker], [hccn] and the roles' groups",
                               counted(std::ssize(othersLeftOut), "host")));
  }
}

void passOverVariableFolders(Inventory& inventory) {
  const std::string& file = inventory.source()->name();
  const bool isOnDisk = inventory.reader().status(file).has_value();
  if (!isOnDisk) {
    return;
  }

  Strings folders;
  for (const std::string_view name : {"group_vars", "host_vars"}) {
    const std::string path = joinPath(parentPath(file), name);
    if (inventory.reader().status(path)) {
      folders.push_back(path);
    }
  }

  if (!folders.empty()) {
    inventory
        .report("unread-column", Origin::in(inventory.source(), 0),
                "not read: the variables in " + listed(folders, "and"))
        .help(formatted("to use them, give moeconf the output of ansible-inventory -i {} --list",
                        file));
  }
}

}  // namespace moeconf::ansible
