// The rule `device-ids`: npuDeviceIds has one list for each model instance, and each list has
// worldSize different devices. From src/config_manager.
#include <set>

#include "runtimes/mindie/options.hpp"
#include "runtimes/mindie/rules.hpp"
#include "runtimes/mindie/server_config.hpp"

namespace moeconf::mindie {
namespace {

bool mayBeDeviceId(const Node& id) {
  return id.isUnknown() || id.integer() >= 0;
}

/// The part of one list that has the wrong form. Null if there is none.
const Node* malformedPartOf(const Node& ids) {
  if (!ids.isArray()) {
    return &ids;
  }
  const auto id = std::ranges::find_if_not(ids, mayBeDeviceId);
  return id == ids.end() ? nullptr : &*id;
}

/// Returns whether the lists are fit for the other rules.
bool deviceIdsForm(const Node& lists, Findings& findings) {
  for (const Node& ids : lists) {
    if (ids.isUnknown()) {
      return false;
    }
    if (const Node* malformed = malformedPartOf(ids)) {
      findings
          .add("device-ids", {*malformed}, "npuDeviceIds must be a list of lists of device numbers")
          .help("write it as [[0, 1, 2, 3]]");
      return false;
    }
  }
  return true;
}

void deviceIdsPerInstance(const Node& lists, const Node& config, Findings& findings) {
  const Count instances(config.at(kModelInstances));
  if (!instances || *instances == std::ssize(lists)) {
    return;
  }

  const bool listsAreUsual = lists.size() == 1;
  findings.add("device-ids",
               listsAreUsual ? Suspects{instances, lists} : Suspects{lists, instances},
               formatted("npuDeviceIds has {}, but modelInstanceNumber is {}",
                         counted(std::ssize(lists), "list"), *instances));
}

/// What the role's other values suggest.
std::optional<Int> expectedWorldSize(const Role& role) {
  if (isDistributed(role)) {
    return 1;
  }
  if (role.devicesPerNode) {
    return *role.devicesPerNode;
  }
  return product({role.dp, role.tp, role.cp}).value;
}

/// Returns whether it reported the list.
bool deviceIdsCount(const Node& ids, const Role& role, Findings& findings) {
  const Count worldSize(role.options[kWorldSize]);
  if (!worldSize || *worldSize == std::ssize(ids)) {
    return false;
  }

  const bool listIsSuspect = expectedWorldSize(role) == *worldSize;
  findings
      .add("device-ids", listIsSuspect ? Suspects{ids, worldSize} : Suspects{worldSize, ids},
           formatted("npuDeviceIds lists {}, but worldSize is {}",
                     counted(std::ssize(ids), "device"), *worldSize))
      .help("make them equal; the engine checks this even where a rank table then replaces both");
  return true;
}

void deviceIdsRepeated(const Node& ids, Findings& findings) {
  std::set<std::string_view> seen;
  const auto isRepeated = [&](const Node& id) {
    return !id.isUnknown() && !seen.insert(id.text()).second;
  };
  const auto second = std::ranges::find_if(ids, isRepeated);
  if (second == ids.end()) {
    return;
  }

  // Of the two, the one that is out of sequence is the likelier mistake.
  const auto first = std::ranges::find(ids, second->text(), &Node::text);
  const bool secondIsInSequence = second->integer() == second - ids.begin();
  findings.add("device-ids", {secondIsInSequence ? *first : *second},
               formatted("npuDeviceIds lists device {} twice", second->text()));
}

void deviceIdsOfSeveralModels(const Node& config, Findings& findings) {
  const Node& models = config.at(kModelConfigs);
  if (models.size() > 1 && config.at(kTemplateType).text() == "Standard") {
    findings.add("device-ids", {models.item(1)},
                 "templateType Standard takes one entry in ModelConfig");
  }
}

}  // namespace

void checkDeviceIds(const Role& role, const Node& config, Findings& findings) {
  const Node& lists = config.at(kDeviceIds);
  if (!lists.isArray() || !deviceIdsForm(lists, findings)) {
    return;
  }

  deviceIdsPerInstance(lists, config, findings);
  for (const Node& ids : lists) {
    if (!deviceIdsCount(ids, role, findings)) {
      deviceIdsRepeated(ids, findings);
    }
  }
  deviceIdsOfSeveralModels(config, findings);
}

}  // namespace moeconf::mindie
