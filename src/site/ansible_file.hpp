#pragma once

#include "site/ansible_variables.hpp"

// The groups and hosts of an Ansible inventory as they are written, in any of its forms.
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

/// `name` must be in lower case.
GroupKind kindOfGroup(std::string_view name);

struct Group {
  /// The first place that names it, and its name there.
  Origin origin;
  std::string writtenName;
  GroupKind kind = GroupKind::Other;
  /// Ansible's `ansible_group_priority`.
  Int priority = 1;
  Strings parents;
  Variables variables;
};

/// One place where a group lists a host or a range.
struct HostLine {
  Origin origin;
  std::string group;
  /// Names or addresses. There are several if the line gives a range.
  Strings hosts;
  Variables variables;
  /// ascend-deployer's `step_len`, the step of a range of addresses.
  Int step = 1;
};

struct UnreadVariable {
  std::string label;
  /// The first place that sets it.
  Origin origin;
};

struct File {
  /// By name, in lower case.
  std::map<std::string, Group> groups;
  std::vector<HostLine> hostLines;
  std::vector<UnreadVariable> unread;
};

/// The readers of the INI form and of the YAML form both fill a file through this class. A group
/// exists once it has been named. A value's origin is the place that sets the variable.
class FileBuilder {
 public:
  explicit FileBuilder(Inventory& inventory) : inventory_(inventory) {}

  bool shouldStop() const { return inventory_.shouldStop() || isOverLimit(); }

  Group& addGroup(std::string_view name, const Origin& origin);
  void addChild(std::string_view parent, std::string_view child, const Origin& origin);
  void setGroupVariable(std::string_view group, std::string_view name, const Node& value);

  void setHostVariable(HostLine& line, std::string_view name, const Node& value);
  /// Adds the line, with the hosts of `pattern`.
  void addHosts(HostLine line, std::string_view pattern);

  /// Notes text that is not read. It is named only if a host that is used has these variables.
  void passOver(Variables& variables, std::string label, const Origin& origin);

  /// The file is incomplete if the inventory has failed.
  File take() { return std::move(file_); }

 private:
  bool isOverLimit() const {
    return std::max(memberCount_, file_.groups.size()) > kMaxGroupMembers;
  }
  void checkLimit(const Origin& origin);
  void setKey(Variables& variables, HostKey key, const Node& value, Strength strength);
  void passOverIfItCouldMatter(Variables& variables, std::string_view name, const Node& value);

  Inventory& inventory_;
  File file_;
  std::size_t memberCount_ = 0;
};

}  // namespace moeconf::ansible
