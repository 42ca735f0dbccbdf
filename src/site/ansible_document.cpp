// Ansible's YAML inventory, and the JSON that `ansible-inventory --list` prints. In the JSON, a
// group lists only names, and `_meta.hostvars` holds each host's variables.
#include <set>

#include "site/address.hpp"
#include "site/ansible_hosts.hpp"
#include "site/ansible_syntax.hpp"
#include "site/host_range.hpp"
#include "site/inventory_forms.hpp"

namespace moeconf {
namespace ansible {
namespace {

constexpr std::string_view kMetaKey = "_meta";

bool isGroupSection(const Node& member) {
  return oneOf(member.key(), {"hosts", "children", "vars"});
}

bool isGroupWithSection(const Node& group) {
  return group.isObject() && std::ranges::any_of(group, isGroupSection);
}

/// A host or a child group, with what is written under its name.
struct Member {
  std::string_view name;
  Origin origin;
  /// A map, or else it counts as empty.
  const Node* content;
};

/// A section is a map, a list of names or a single name.
std::vector<Member> membersOf(const Node& section) {
  if (section.isScalar()) {
    return {{section.text(), section.origin, &section}};
  }

  std::vector<Member> members;
  for (const Node& member : section) {
    if (section.isObject()) {
      members.push_back({member.key(), member.origin.key(), &member});
    } else {
      members.push_back({member.text(), member.origin, &member});
    }
  }
  return members;
}

/// `ansible-inventory` wraps text that must not be taken for a template.
const Node& unwrapped(const Node& value) {
  const Node& inner = value["__ansible_unsafe"];
  return inner.present() ? inner : value;
}

class DocumentParser {
 public:
  DocumentParser(Inventory& inventory, const Node& root)
      : inventory_(inventory), builder_(inventory), root_(root) {}

  File parse() {
    for (const Member& group : membersOf(root_)) {
      if (group.name == kMetaKey) {
        continue;
      }

      if (group.content->isScalar()) {
        inventory_.passOver("top-level key " + inQuotes(group.name), group.origin);
      } else {
        parseGroup(group);
      }
    }
    return builder_.take();
  }

 private:
  void parseGroup(const Member& group) {
    builder_.addGroup(group.name, group.origin);

    // An inventory script may print a group as a bare list of its hosts.
    if (group.content->isArray()) {
      parseHosts(group.name, *group.content);
      return;
    }

    for (const Node& section : *group.content) {
      if (section.key() == "hosts") {
        parseHosts(group.name, section);
      } else if (section.key() == "children") {
        parseChildren(group.name, section);
      } else if (section.key() == "vars" && !section.isArray() && !section.isScalar()) {
        parseGroupVariables(group.name, section);
      } else {
        inventory_.passOver(
            formatted("key {} of group {}", inQuotes(section.key()), inQuotes(group.name)),
            section.origin.key());
      }
    }
  }

  void parseChildren(std::string_view group, const Node& section) {
    for (const Member& child : membersOf(section)) {
      if (!builder_.shouldStop() && checkHasName(child)) {
        builder_.addChild(group, child.name, child.origin);
        parseGroup(child);
      }
    }
  }

  void parseGroupVariables(std::string_view group, const Node& section) {
    for (const Node& variable : section) {
      builder_.setGroupVariable(group, variable.key(), unwrapped(variable));
    }
  }

  void parseHosts(std::string_view group, const Node& section) {
    for (const Member& host : membersOf(section)) {
      if (builder_.shouldStop() || !checkHasName(host)) {
        return;
      }

      const bool hasOtherContent = host.content->isScalar() || host.content->isArray();
      if (section.isObject() && hasOtherContent && !isEmptyValue(*host.content)) {
        inventory_.report("invalid-value", host.origin, "a host's variables must be a map")
            .help("write them as in npu-0: {ansible_host: 192.0.2.1}");
        continue;
      }

      HostLine line{.origin = host.origin, .group = std::string(group)};
      parseHostVariables(line, *host.content);
      if (hostsSeen_.insert(host.name).second) {
        parseHostVariables(line, root_[kMetaKey]["hostvars"][host.name]);
      }
      builder_.addHosts(std::move(line), host.name);
    }
  }

  void parseHostVariables(HostLine& line, const Node& variables) {
    for (const Node& variable : variables) {
      builder_.setHostVariable(line, variable.key(), unwrapped(variable));
    }
  }

  static bool isEmptyValue(const Node& value) { return value.size() == 0 && value.text().empty(); }

  /// Returns false after an error.
  bool checkHasName(const Member& member) {
    if (member.name.empty()) {
      inventory_.report("invalid-value", member.origin, "expected a name here")
          .help("Ansible's hosts and children are maps, so write each name without '- '");
    }
    return !member.name.empty();
  }

  Inventory& inventory_;
  FileBuilder builder_;
  const Node& root_;
  std::set<std::string_view> hostsSeen_;
};

bool isHostWithAddress(const Member& host) {
  const Node& variables = *host.content;
  return namesAddresses(withoutPort(host.name)) || variables["ansible_host"].present() ||
         isIpAddress(variables["address"].text());
}

bool groupShowsAddress(const Node& group) {
  const Node& hosts = group["hosts"];
  const bool hasHost = hosts.isObject() && std::ranges::any_of(membersOf(hosts), isHostWithAddress);
  return hasHost || std::ranges::any_of(group["children"], groupShowsAddress);
}

}  // namespace
}  // namespace ansible

bool isAnsibleDocument(const Node& root) {
  return root.isObject() && std::ranges::any_of(root, ansible::isGroupWithSection);
}

bool showsAnsibleDocument(const Node& root) {
  if (root[ansible::kMetaKey]["hostvars"].isObject()) {
    return true;
  }

  // Other tools have `hosts` too, but among keys that no group has.
  const auto isGroup = [](const Node& group) {
    return !group.isScalar() && std::ranges::all_of(group, ansible::isGroupSection);
  };
  const bool hasRootGroup = ansible::isGroupWithSection(root["all"]);
  return std::ranges::all_of(root, isGroup) &&
         (hasRootGroup || std::ranges::any_of(root, ansible::groupShowsAddress));
}

void readAnsibleDocument(Inventory& inventory, const Node& root) {
  ansible::addServingHosts(ansible::DocumentParser(inventory, root).parse(), inventory);

  // `ansible-inventory` has read those folders.
  if (!root[ansible::kMetaKey].present()) {
    ansible::passOverVariableFolders(inventory);
  }
}

}  // namespace moeconf
