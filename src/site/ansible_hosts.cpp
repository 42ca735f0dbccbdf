#include "site/ansible_hosts.hpp"

#include <tuple>

#include "site/address.hpp"

namespace moeconf::ansible {
namespace {

/// In Ansible, every other group is a child of this one.
constexpr std::string_view kRootGroup = "all";

/// Passes variables and kinds down from each group to its children.
class GroupTree {
 public:
  GroupTree(std::map<std::string, Group> groups, Inventory& inventory) : inventory_(inventory) {
    std::vector<Entry*> order;
    for (auto& named : groups) {
      Entry& entry = entries_[named.first];
      entry.group = std::move(named.second);
      order.push_back(&entry);
    }

    std::ranges::sort(order, {}, [](const Entry* entry) {
      return std::tie(entry->group.priority, entry->group.writtenName);
    });
    for (std::size_t index = 0; index < order.size(); ++index) {
      order[index]->order = index;
    }
  }

  /// Returns a group with all that it inherits.
  const Group& resolved(const std::string& name) { return resolve(name, 0).group; }

 private:
  enum class State { Unvisited, Visiting, Resolved };

  struct Entry {
    Group group;
    State state = State::Unvisited;
    /// The length of the longest path from the root group.
    std::size_t depth = 0;
    /// Its place among all groups, by priority and then by name.
    std::size_t order = 0;
  };

  const Entry& resolve(const std::string& name, std::size_t recursionDepth) {
    Entry& entry = entries_[name];
    if (entry.state == State::Resolved) {
      return entry;
    }
    if (entry.state == State::Visiting || recursionDepth > kMaxDepth) {
      reportCycle(entry.group);
      return entry;
    }

    entry.state = State::Visiting;
    if (name != kRootGroup) {
      entry.group.parents.emplace_back(kRootGroup);
    }
    for (const std::string& parent : entry.group.parents) {
      const std::size_t parentDepth = resolve(parent, recursionDepth + 1).depth;
      entry.depth = std::max(entry.depth, parentDepth + 1);
    }

    rankOwnVariables(entry);
    for (const std::string& parent : entry.group.parents) {
      inherit(entry.group, entries_[parent].group);
    }
    entry.state = State::Resolved;
    return entry;
  }

  static void rankOwnVariables(Entry& entry) {
    for (auto& [key, variable] : entry.group.variables.byKey) {
      if (variable.precedence.strength == Strength::GroupVariable) {
        variable.precedence.groupDepth = entry.depth;
        variable.precedence.groupOrder = entry.order;
      }
    }
  }

  void inherit(Group& child, const Group& parent) {
    mergeVariables(child.variables, parent.variables, child.origin);

    // A parent of no special kind, such as the root, must not change the kind of [master].
    if (parent.kind > GroupKind::Other) {
      child.kind = std::max(child.kind, parent.kind);
    }
  }

  void reportCycle(const Group& group) {
    if (!inventory_.failed()) {
      inventory_.report("syntax", group.origin,
                        "this group is its own descendant, or is nested too deeply");
    }
  }

  Inventory& inventory_;
  std::map<std::string, Entry> entries_;
};

/// Where a line puts a host in the order of the hosts. The lowest of a host's positions counts.
struct ListPosition {
  /// Lines under `[hccn]` and `[master]` add to a host, but set its position only if no other line
  /// does.
  bool isLastResort = false;
  std::size_t index = 0;

  auto operator<=>(const ListPosition&) const = default;
};

struct ListedHost {
  MergedHost host;
  ListPosition position;
};

/// One group may list a host by its name, and another group by its address.
std::map<std::string, std::string> hostNameByAddress(const std::vector<HostLine>& lines) {
  std::map<std::string, std::string> names;
  for (const HostLine& line : lines) {
    const std::string& id = line.hosts.front();
    const auto variable = line.variables.byKey.find(HostKey::Address);
    if (variable == line.variables.byKey.end() || isIpAddress(id)) {
      continue;
    }
    if (const auto address = hostAddress(trim(variable->second.value->text()))) {
      names.emplace(*address, id);
    }
  }
  return names;
}

class HostMerger {
 public:
  void add(const std::string& id, const HostLine& line, const Group& group) {
    const ListPosition position{
        .isLastResort = line.group == "hccn" || group.kind == GroupKind::Master,
        .index = nextIndex_};
    ++nextIndex_;

    const auto [found, isNew] = hostById_.try_emplace(id);
    ListedHost& listedHost = found->second;
    MergedHost& host = listedHost.host;
    if (isNew) {
      host.id = id;
      host.kind = group.kind;
    }
    if (isNew || position < listedHost.position) {
      listedHost.position = position;
      host.origin = line.origin;
    }

    host.kind = std::max(host.kind, group.kind);
    mergeVariables(host.variables, line.variables, line.origin);
    mergeVariables(host.variables, group.variables, line.origin);
  }

  std::vector<MergedHost> takeInOrder() {
    std::vector<ListedHost*> order;
    for (auto& [id, listedHost] : hostById_) {
      order.push_back(&listedHost);
    }
    std::ranges::sort(order, {}, &ListedHost::position);

    std::vector<MergedHost> hosts;
    for (ListedHost* listedHost : order) {
      hosts.push_back(std::move(listedHost->host));
    }
    return hosts;
  }

 private:
  std::map<std::string, ListedHost> hostById_;
  std::size_t nextIndex_ = 0;
};

}  // namespace

std::vector<MergedHost> mergeHosts(std::map<std::string, Group> groups,
                                   const std::vector<HostLine>& lines, Inventory& inventory) {
  const auto nameByAddress = hostNameByAddress(lines);
  GroupTree tree(std::move(groups), inventory);

  HostMerger merger;
  for (const HostLine& line : lines) {
    const Group& group = tree.resolved(line.group);
    for (const std::string& id : line.hosts) {
      const auto name = nameByAddress.find(id);
      merger.add(name == nameByAddress.end() ? id : name->second, line, group);
    }
  }
  return merger.takeInOrder();
}

}  // namespace moeconf::ansible
