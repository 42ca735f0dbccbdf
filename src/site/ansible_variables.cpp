#include "site/ansible_variables.hpp"

namespace moeconf::ansible {
namespace {

void addRival(Variable& variable, const Rival& rival) {
  // Rivals that are spelt differently may still mean the same, so one is not enough.
  constexpr std::size_t kMostRivals = 4;

  const auto isSame = [&](const SharedValue& value) {
    return value == rival.value || equal(*value, *rival.value);
  };
  const bool isKnown =
      isSame(variable.value) || std::ranges::any_of(variable.rivals, isSame, &Rival::value);
  if (!isKnown && variable.rivals.size() < kMostRivals) {
    variable.rivals.push_back(rival);
  }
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

void mergeVariable(Variables& variables, HostKey key, const Variable& added, const Origin& origin) {
  const auto [position, isNew] = variables.byKey.try_emplace(key, added);
  Variable& held = position->second;
  if (isNew || added.precedence < held.precedence) {
    return;
  }
  if (added.precedence > held.precedence) {
    held = added;
    return;
  }

  addRival(held, {added.value, origin});
  for (const Rival& rival : added.rivals) {
    addRival(held, rival);
  }
}

void mergeVariables(Variables& variables, const Variables& more, const Origin& origin) {
  for (const auto& [key, added] : more.byKey) {
    mergeVariable(variables, key, added, origin);
  }
  variables.unread |= more.unread;
}

}  // namespace moeconf::ansible
