#pragma once

#include <bitset>
#include <compare>
#include <map>
#include <memory>

#include "site/inventory.hpp"

// The variables of Ansible's hosts and groups that give a host key, and which of two values wins.
// Values stay as they are written, because only those of the hosts that are used are judged.
namespace moeconf::ansible {

/// From the weakest to the strongest.
enum class Strength {
  /// Among a group's variables.
  GroupVariable,
  /// A host's own, under a name of Ansible or ascend-deployer. It is weaker than the spec's name,
  /// because a host may be reached at one address and serve at another.
  ToolVariable,
  /// A host's own under the spec's name, or the role of a group that is named after one.
  Explicit,
};

struct Precedence {
  Strength strength = Strength::GroupVariable;
  /// As in Ansible, a group's variable wins over those of its ancestors.
  std::size_t groupDepth = 0;
  /// Among groups of one depth, the later in the order of priority and name wins.
  std::size_t groupOrder = 0;

  auto operator<=>(const Precedence&) const = default;
};

/// Thousands of hosts may share one value.
using SharedValue = std::shared_ptr<const Node>;

/// Another value with the same precedence.
struct Rival {
  SharedValue value;
  /// Where the two values meet.
  Origin origin;
};

struct Variable {
  SharedValue value;
  Precedence precedence;
  std::vector<Rival> rivals;
};

/// The variables that are not read but could matter, by their index in `File::unread`.
using UnreadSet = std::bitset<kMaxUnreadNames + 1>;

struct Variables {
  std::map<HostKey, Variable> byKey;
  UnreadSet unread;
};

/// Finds the key that a variable of Ansible or ascend-deployer gives, such as `ansible_host`.
std::optional<HostKey> keyOfToolVariable(std::string_view name);

/// Of two values for one key, the higher precedence wins. Two different values of equal precedence
/// become rivals that meet at `origin`.
void mergeVariable(Variables& variables, HostKey key, const Variable& added, const Origin& origin);
void mergeVariables(Variables& variables, const Variables& more, const Origin& origin);

}  // namespace moeconf::ansible
