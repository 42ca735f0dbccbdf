#pragma once

#include "site/ansible_variables.hpp"

// The groups and host lines of Ansible's INI inventory, as they are written.
namespace moeconf::ansible {

/// What a group's name says about its hosts. A host in several groups has the highest kind.
enum class GroupKind {
  /// The control nodes of Kubernetes.
  Master,
  Other,
  /// The group is named after a role, and pins its hosts to that role.
  Role,
  /// The nodes with NPUs.
  Worker,
};

struct Group {
  /// The first line that names it.
  Origin origin;
  GroupKind kind = GroupKind::Other;
  Strings parents;
  Variables variables;
};

struct HostLine {
  Origin origin;
  std::string group;
  /// Names or addresses. There are several if the line gives a range.
  Strings hosts;
  Variables variables;
};

struct File {
  /// By name, in lower case.
  std::map<std::string, Group> groups;
  std::vector<HostLine> hostLines;
};

/// The result is incomplete if the inventory has failed.
File parseFile(Inventory& inventory);

}  // namespace moeconf::ansible
