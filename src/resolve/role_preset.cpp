#include "resolve/role_preset.hpp"

namespace moeconf {
namespace {

/// The two members that can hold `dp` or `moe_ep`: a preset gives one number, or a table by nodes.
template <class Single, class Table>
struct DegreeMembers {
  Single& single;
  Table& byNodes;
};

template <class Single, class Table>
DegreeMembers<Single, Table> eitherOf(Single& single, Table& byNodes) {
  return {single, byNodes};
}

// These lists tie each key to the member that holds it, and to the field of `Role` that it fills.
// Loading, resolving and printing all go through them.

void forEachSharedValue(auto& config, auto& action) {
  action("maxSeqLen", config.maxSeqLen, &Role::maxSeqLen);
  action("maxInputTokenLen", config.maxInputTokenLen, &Role::maxInputTokenLen);
  action("maxPrefillTokens", config.maxPrefillTokens, &Role::maxPrefillTokens);
  action("cp", config.cp, &Role::cp);
  action("tp", config.tp, &Role::tp);
  action("sp", config.sp, &Role::sp);
  action("pp", config.pp, &Role::pp);
  action("moe_tp", config.moe_tp, &Role::moeTp);
  action("ep_level", config.ep_level, &Role::epLevel);
  action("MTP", config.MTP, &Role::mtp);
}

void forEachPrefillValue(auto& values, auto& action) {
  auto& config = values.config;
  forEachSharedValue(config, action);
  action("dp", eitherOf(config.dp, values.dpByNodes), &Role::dp);
  action("moe_ep", eitherOf(config.moe_ep, values.moeEpByNodes), &Role::moeEp);
  action("maxIterTimes", values.maxIterTimes, &Role::maxIterTimes);
  action("enable_init_routing_cutoff", config.enable_init_routing_cutoff, &Role::routingCutoff);
  action("topk_scaling_factor", config.topk_scaling_factor, &Role::topkScaling);
}

void forEachDecodeValue(auto& values, auto& action) {
  auto& config = values.config;
  forEachSharedValue(config, action);
  action("dp", eitherOf(values.dpForAnySize, config.dp), &Role::dp);
  action("moe_ep", eitherOf(values.moeEpForAnySize, config.moe_ep), &Role::moeEp);
  action("maxIterTimes", config.maxIterTimes, &Role::maxIterTimes);
  action("enable_init_routing_cutoff", values.routingCutoff, &Role::routingCutoff);
  action("topk_scaling_factor", values.topkScaling, &Role::topkScaling);
}

void forEachExtraValue(auto& extra, auto& action) {
  action("instances", extra.instances, &Role::instances);
  action("nodesPerInstance", extra.nodesPerInstance, &Role::nodesPerInstance);
  action("devicesPerNode", extra.devicesPerNode, &Role::devicesPerNode);
  action("speculativeTokens", extra.speculativeTokens, &Role::speculativeTokens);
  action("maxBatchSize", extra.maxBatchSize, &Role::maxBatchSize);
  action("memoryFraction", extra.memoryFraction, &Role::memoryFraction);
  action("maxBatchedTokens", extra.maxBatchedTokens, &Role::maxBatchedTokens);
  action("launch", extra.launch, &Role::launch);
  action("speculativeMethod", extra.speculativeMethod, &Role::speculativeMethod);
}

// From a file's value to a member. The field table has checked the type and the range.

int nodesOfRow(const Node& row) {
  return static_cast<int>(parseInteger(row.key()).value());
}

void loadMember(int& member, const Node& value) {
  member = static_cast<int>(*Count(value));
}

template <class T>
void loadMember(T& member, const Node& value) {
  member = *Fact<T>(value);
}

template <class T>
void loadMember(std::optional<T>& member, const Node& value) {
  loadMember(member.emplace(), value);
}

template <class Single>
void loadMember(DegreeMembers<Single, DegreeByNodes>& members, const Node& value) {
  if (!value.isObject()) {
    loadMember(members.single, value);
    return;
  }
  for (const Node& row : value) {
    loadMember(members.byNodes[nodesOfRow(row)], row);
  }
}

PresetKey presetKeyOf(const Node& value) {
  PresetKey key{.name = value.key(), .origin = value.origin, .isNull = value.isNull()};
  if (value.isObject() && oneOf(key.name, {"dp", "moe_ep"})) {
    for (const Node& row : value) {
      key.rows.push_back({nodesOfRow(row), row.origin});
    }
  }
  return key;
}

// From a member to a fact, for instances of some size.

template <class T, class Member>
Fact<T> memberFact(const Member& member, const PresetKey& key, std::optional<Int> /*nodes*/) {
  return {std::optional<T>(member), key.origin};
}

template <class T, class Single, class Table>
Fact<T> memberFact(const DegreeMembers<Single, Table>& members, const PresetKey& key,
                   std::optional<Int> nodes) {
  if (key.rows.empty()) {
    return memberFact<T>(members.single, key, nodes);
  }
  for (const PresetKey::Row& row : key.rows) {
    if (row.nodes == nodes) {
      return {members.byNodes.at(row.nodes), row.origin};
    }
  }
  return {std::nullopt, key.origin};
}

/// The value of one key, for instances of this many nodes, as a file would have it.
Node valueOfKey(const RolePreset& preset, const std::string& key, std::optional<Int> nodes) {
  return fieldsOf(preset.valuesFor(nodes))[key];
}

}  // namespace

/// Calls `action(key, member, field)` for each typed key of a role.
template <class Self, class Action>
void RolePreset::forEachValue(Self& self, Action action) {
  if (auto* decode = std::get_if<DecodeValues>(&self.values_)) {
    forEachDecodeValue(*decode, action);
  } else {
    forEachPrefillValue(std::get<PrefillValues>(self.values_), action);
  }
  forEachExtraValue(self.extra_, action);
}

RolePreset::RolePreset(RoleKind kind, const Node& section)
    : kind_(kind), env_(section["env"]), options_(section["options"]) {
  if (kind == RoleKind::Decode) {
    values_ = DecodeValues();
  }

  forEachValue(*this, [&](std::string_view name, auto&& member, auto /*field*/) {
    const Node& value = section[name];
    if (value.isScalar() || value.isObject()) {
      loadMember(member, value);
    }
  });

  keys_.reserve(section.size());
  for (const Node& value : section) {
    keys_.push_back(presetKeyOf(value));
  }
}

const PresetKey* RolePreset::findKey(std::string_view name) const {
  const auto found = std::ranges::find(keys_, name, &PresetKey::name);
  return found == keys_.end() ? nullptr : &*found;
}

Role RolePreset::valuesFor(std::optional<Int> nodes) const {
  return valuesOver({.kind = kind_}, nodes);
}

Role RolePreset::valuesOver(Role defaults, std::optional<Int> nodes) const {
  forEachValue(*this,
               [&]<class T>(std::string_view name, const auto& member, Fact<T> Role::*field) {
                 if (const PresetKey* key = findKey(name)) {
                   defaults.*field = key->isNull ? Fact<T>() : memberFact<T>(member, *key, nodes);
                 }
               });
  return defaults;
}

void RolePreset::fillIn(Role& role, const Strings& keysToLeave) const {
  const Role values = valuesFor(role.nodesPerInstance.value);
  forEachValue(*this, [&](std::string_view name, const auto& /*member*/, auto field) {
    if (!holds(keysToLeave, name)) {
      (role.*field).fill(values.*field);
    }
  });
}

std::vector<Int> RolePreset::sizes(Int devicesPerNode) const {
  if (const PresetKey* dp = findKey("dp"); dp != nullptr && !dp->rows.empty()) {
    std::vector<Int> listedSizes;
    for (const PresetKey::Row& row : dp->rows) {
      listedSizes.push_back(row.nodes);
    }
    std::ranges::sort(listedSizes);
    return listedSizes;
  }

  if (extra_.nodesPerInstance) {
    return {*extra_.nodesPerInstance};
  }

  Role values = valuesFor(std::nullopt);
  for (Count* degree : {&values.dp, &values.tp, &values.cp, &values.pp}) {
    degree->fill(1);
  }
  return {divideRoundingUp(*product({values.dp, values.groupDevices()}), devicesPerNode)};
}

Node RolePreset::toSection() const {
  Node values = fieldsOf(valuesFor(std::nullopt));
  values.set("env", env_);
  values.set("options", options_);

  Node section = Node::object();
  for (const PresetKey& key : keys_) {
    Node value = values[key.name];
    for (const PresetKey::Row& row : key.rows) {
      value.set(std::to_string(row.nodes), valueOfKey(*this, key.name, row.nodes));
    }
    section.set(key.name, std::move(value));
  }
  return section;
}

void RolePreset::stamp(const Origin& origin) {
  for (PresetKey& key : keys_) {
    key.origin = origin;
    for (PresetKey::Row& row : key.rows) {
      row.origin = origin;
    }
  }
  for (Node* tree : {&env_, &options_}) {
    if (tree->present()) {
      tree->visit([&](Node& node) { node.origin = origin; });
    }
  }
}

}  // namespace moeconf
