#include "site/ansible_variables.hpp"

namespace moeconf::ansible {
namespace {

RuleId ruleForConflict(HostKey key) {
  if (key == HostKey::Role) {
    return "host-pin";
  }
  return "duplicate-key";
}

void checkSameValue(HostKey key, const Node& first, const Node& second, const Origin& origin,
                    Inventory& inventory) {
  if (inventory.shouldStop() || equal(first, second)) {
    return;
  }

  inventory.report(ruleForConflict(key), origin,
                   formatted("{} has two different values here, from {} and {}", nameOf(key),
                             first.origin.describe(), second.origin.describe()));
}

}  // namespace

std::optional<HostKey> keyOfToolVariable(std::string_view name) {
  const std::string word = folded(name);
  if (word == "ansiblehost" || word == "ansiblesshhost") {
    return HostKey::Address;
  }
  if (word == "sethostname") {
    return HostKey::Name;
  }
  if (word == "deviceip") {
    return HostKey::DeviceIps;
  }
  if (word == "npunum") {
    return HostKey::Devices;
  }
  return std::nullopt;
}

void mergeVariables(Variables& variables, const Variables& more, const Origin& origin,
                    Inventory& inventory) {
  for (const auto& [key, added] : more) {
    const auto [position, isNew] = variables.try_emplace(key, added);
    if (isNew) {
      continue;
    }

    Variable& held = position->second;
    if (added.precedence > held.precedence) {
      held = added;
    } else if (added.precedence == held.precedence) {
      checkSameValue(key, *held.value, *added.value, origin, inventory);
    }
  }
}

}  // namespace moeconf::ansible
