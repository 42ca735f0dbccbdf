#include "shell/variables.hpp"

#include "shell/merge.hpp"

namespace moeconf::shell {

Variable Variable::scalar(Value value) {
  Variable variable{.shape = Shape::Scalar};
  value.isUncertain = false;
  variable.items.push_back(std::move(value));
  return variable;
}

Variable Variable::list(Values items) {
  return {.shape = Shape::List, .items = std::move(items)};
}

Variable Variable::unknownList(std::string_view name, const Origin& origin) {
  Value items = Value::of(Hole::ofVariable(Hole::Kind::Runtime, name), origin);
  items.isUncertain = true;
  return list({std::move(items)});
}

Variables::Snapshot::Snapshot(Variables& owner)
    : owner_(owner), differences_(owner.snapshots_.emplace(owner.snapshots_.end())) {}

Variables::Snapshot::~Snapshot() {
  owner_.snapshots_.erase(differences_);
}

const Variable& Variables::operator[](std::string_view name) const {
  const auto found = variables_.find(name);
  return found == variables_.end() ? inherited_ : found->second;
}

Variable& Variables::change(std::string_view name) {
  auto found = variables_.find(name);
  if (found == variables_.end()) {
    found = variables_.emplace(name, Variable()).first;
  }

  for (Map& snapshot : snapshots_) {
    if (snapshot.try_emplace(found->first, found->second).second) {
      for (const Value& item : found->second.items) {
        budget_.spendOn(item);
      }
    }
  }

  if (changed) {
    changed->emplace(name);
  }
  return found->second;
}

void Variables::restore(Snapshot& snapshot) {
  Map earlier = snapshot.takeDifferences();
  budget_.spendSteps(earlier.size());

  for (auto& [name, variable] : earlier) {
    change(name) = std::move(variable);
  }
  snapshot.takeDifferences();
}

bool Variables::merge(Snapshot& snapshot) {
  return mergeWith(mergedByItems, snapshot);
}

bool Variables::mergeWholeValues(Snapshot& snapshot) {
  return mergeWith(mergedAsWhole, snapshot);
}

bool Variables::mergeWith(Merger merger, Snapshot& snapshot) {
  const Map earlier = snapshot.takeDifferences();
  budget_.spendSteps(earlier.size());

  bool hasChanged = false;
  for (const auto& [name, variable] : earlier) {
    Variable merged = merger(name, variable, (*this)[name]);
    hasChanged = hasChanged || !areAlike(merged, variable);
    change(name) = std::move(merged);
  }
  return hasChanged;
}

}  // namespace moeconf::shell
