#include "site/ansible_file.hpp"

#include <limits>

#include "deployment/role.hpp"
#include "site/address.hpp"
#include "site/ansible_syntax.hpp"
#include "site/host_titles.hpp"
#include "site/host_values.hpp"

namespace moeconf::ansible {
namespace {

std::optional<HostKey> keyOfGroupVariable(std::string_view name) {
  std::optional<HostKey> key = hostKeyNamed(name);
  if (!key) {
    key = keyOfToolVariable(name);
  }

  // A group's hosts cannot share a name or an address, so such a variable is for some playbook.
  if (key == HostKey::Name || key == HostKey::Address) {
    return std::nullopt;
  }
  return key;
}

/// Most variables are for playbooks. One could matter if its name is close to a host's key, or if
/// it holds an address.
bool couldMatter(std::string_view name, const Node& value) {
  if (value.isScalar() && value.text().empty()) {
    return false;
  }
  if (isIpAddress(value.text())) {
    return !isTitleOfOtherAddress(name);
  }

  const std::string word = folded(name);
  const bool namesInterface =
      word.ends_with("nic") || containsAny(word, {"interface", "ifname", "iface"});
  return namesInterface || meaningOfTitle(name) || hostKeyNear(name);
}

}  // namespace

GroupKind kindOfGroup(std::string_view name) {
  if (oneOf(name, {"worker", "workers", "hccn", "npu_node"})) {
    return GroupKind::Worker;
  }
  if (oneOf(name, {"master", "masters"})) {
    return GroupKind::Master;
  }
  if (enumNamed<RoleKind>(name)) {
    return GroupKind::Role;
  }
  return GroupKind::Other;
}

Group& FileBuilder::addGroup(std::string_view name, const Origin& origin) {
  const auto [position, isNew] = file_.groups.try_emplace(lower(name));
  Group& group = position->second;
  if (!isNew) {
    return group;
  }

  group.origin = origin;
  group.writtenName = name;
  group.kind = kindOfGroup(position->first);
  if (group.kind == GroupKind::Role) {
    setKey(group.variables, HostKey::Role, Node(position->first, origin), Strength::Explicit);
  }
  checkLimit(origin);
  return group;
}

void FileBuilder::addChild(std::string_view parent, std::string_view child, const Origin& origin) {
  addGroup(child, origin).parents.push_back(lower(parent));
  ++memberCount_;
  checkLimit(origin);
}

void FileBuilder::setGroupVariable(std::string_view group, std::string_view name,
                                   const Node& value) {
  Group& owner = addGroup(group, value.origin);
  if (const auto key = keyOfGroupVariable(name)) {
    setKey(owner.variables, *key, value, Strength::GroupVariable);
  } else if (name == "ansible_group_priority") {
    owner.priority = parseInteger(value.text()).value_or(owner.priority);
  } else {
    passOverIfItCouldMatter(owner.variables, name, value);
  }
}

void FileBuilder::setHostVariable(HostLine& line, std::string_view name, const Node& value) {
  if (const auto key = hostKeyNamed(name)) {
    setKey(line.variables, *key, value, Strength::Explicit);
    return;
  }
  if (const auto key = keyOfToolVariable(name)) {
    setKey(line.variables, *key, value, Strength::ToolVariable);
    return;
  }
  if (folded(name) != "steplen") {
    passOverIfItCouldMatter(line.variables, name, value);
    return;
  }

  const auto step = parseInteger(value.text());
  if (!step || *step < 1 || *step > std::numeric_limits<int>::max()) {
    inventory_.report("invalid-value", value.origin, "step_len must be a whole number above 0");
    return;
  }
  line.step = *step;
}

void FileBuilder::addHosts(HostLine line, std::string_view pattern) {
  addGroup(line.group, line.origin);
  line.group = lower(line.group);
  line.hosts = inventory_.expand(withoutPort(pattern), line.origin, line.step);

  memberCount_ += line.hosts.size();
  checkLimit(line.origin);
  file_.hostLines.push_back(std::move(line));
}

void FileBuilder::passOver(Variables& variables, std::string label, const Origin& origin) {
  const auto known = std::ranges::find(file_.unread, label, &UnreadVariable::label);
  const auto index = static_cast<std::size_t>(known - file_.unread.begin());
  if (index == variables.unread.size()) {
    // The note has no room for more names, and says so.
    variables.unread.set();
    return;
  }

  if (known == file_.unread.end()) {
    file_.unread.push_back({std::move(label), origin});
  }
  variables.unread.set(index);
}

void FileBuilder::checkLimit(const Origin& origin) {
  if (isOverLimit() && !inventory_.failed()) {
    inventory_.report(
        "limit", origin,
        formatted("more than the limit of {} groups or members of groups", kMaxGroupMembers));
  }
}

void FileBuilder::setKey(Variables& variables, HostKey key, const Node& value, Strength strength) {
  const std::string_view text = trim(value.text());
  if (!value.isContainer() && text.empty()) {
    return;
  }
  if (isForOtherTool(key, text)) {
    passOver(variables, describeValuesForOtherTool(key), value.origin);
    return;
  }

  const Variable variable{.value = std::make_shared<const Node>(value), .precedence = {strength}};
  mergeVariable(variables, key, variable, value.origin);
}

void FileBuilder::passOverIfItCouldMatter(Variables& variables, std::string_view name,
                                          const Node& value) {
  if (couldMatter(name, value)) {
    passOver(variables, "variable " + inQuotes(name), value.origin);
  }
}

}  // namespace moeconf::ansible
