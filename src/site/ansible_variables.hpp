#pragma once

#include <compare>
#include <map>
#include <memory>

#include "site/inventory.hpp"

// The variables of Ansible's hosts and groups that give a host key, and which of two values wins.
namespace moeconf::ansible {

/// From the weakest to the strongest.
enum class Strength {
  /// In a `[group:vars]` section.
  GroupVariable,
  /// On a host's line, under a name of Ansible or ascend-deployer. It is weaker than the spec's
  /// name, because a host may be reached at one address and serve at another.
  ToolVariable,
  /// On a host's line under the spec's name, or the role of a group that is named after one.
  Explicit,
};

struct Precedence {
  Strength strength = Strength::GroupVariable;
  /// As in Ansible, a group's variable wins over those of its ancestors.
  std::size_t groupDepth = 0;

  auto operator<=>(const Precedence&) const = default;
};

struct Variable {
  /// Thousands of hosts may share one value.
  std::shared_ptr<const Node> value;
  Precedence precedence;
};

using Variables = std::map<HostKey, Variable>;

/// Finds the key that a variable of Ansible or ascend-deployer gives, such as `ansible_host`.
std::optional<HostKey> keyOfToolVariable(std::string_view name);

/// Adds `more` to `variables`. Of two values for one key, the higher precedence wins. Two different
/// values of equal precedence are reported at `origin`.
void mergeVariables(Variables& variables, const Variables& more, const Origin& origin,
                    Inventory& inventory);

}  // namespace moeconf::ansible
