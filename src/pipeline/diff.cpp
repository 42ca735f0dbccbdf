#include "pipeline/diff.hpp"

#include "pipeline/meaning.hpp"

namespace moeconf {
namespace {

/// The keys in a path such as `decode.tp`: a section, and one of its members.
constexpr std::size_t kMemberPathLength = 2;

/// Only a new instance count, or a host that comes or goes, can be handled without a restart.
Action actionFor(const Strings& keys) {
  if (keys.size() != kMemberPathLength) {
    return Action::Restart;
  }

  const bool isWholeHost = keys.front() == "hosts";
  const bool isInstanceCount = keys.back() == "instances";
  return isWholeHost || isInstanceCount ? Action::Scale : Action::Restart;
}

void addDifference(const Strings& keys, const Node& from, const Node& to, Difference& difference) {
  const bool isComparable = !from.isUnknown() && !to.isUnknown();
  if (isComparable) {
    difference.changes.push_back(
        {.path = join(keys, "."), .from = from, .to = to, .action = actionFor(keys)});
  } else if (keys.size() <= kMemberPathLength) {
    difference.uncompared.push_back(join(keys, "."));
  }
}

/// If no instance count changes, a new host replaces one that is in use. That takes a restart.
void restartUnlessResized(std::vector<Change>& changes) {
  const auto resizes = [](const Change& change) { return change.path.ends_with(".instances"); };
  if (std::ranges::any_of(changes, resizes)) {
    return;
  }

  for (Change& change : changes) {
    change.action = Action::Restart;
  }
}

}  // namespace

Difference diff(Deployment before, Deployment after) {
  const bool sameEngine = before.engine.name == after.engine.name;
  const MeaningScope scope = sameEngine ? MeaningScope::Everything : MeaningScope::TypedFields;
  const Node beforeTree = meaningOf(std::move(before), scope);
  const Node afterTree = meaningOf(std::move(after), scope);

  Difference difference;
  const auto add = [&](const std::string& pointer, const Node& from, const Node& to) {
    addDifference(pointerKeys(pointer), from, to, difference);
  };
  forEachDifference(beforeTree, afterTree, add);
  restartUnlessResized(difference.changes);

  for (const Change& change : difference.changes) {
    difference.action = std::max(difference.action, change.action);
  }
  return difference;
}

Node differenceTree(const Difference& difference) {
  Node changes = Node::array();
  for (const Change& change : difference.changes) {
    changes.push(Node::object({{"path", change.path},
                               {"from", orNull(change.from)},
                               {"to", orNull(change.to)},
                               {"action", nameOf(change.action)}}));
  }

  const Strings& uncompared = difference.uncompared;
  return Node::object({{"action", nameOf(difference.action)},
                       {"changes", std::move(changes)},
                       {"uncompared", Node::array({uncompared.begin(), uncompared.end()})}});
}

bool leftValuesUnread(const Findings& findings) {
  return std::ranges::any_of(findings.diagnostics(), [](const Diagnostic& each) {
    const bool isAboutAValue =
        oneOf(each.rule, {"key-type", "key-range", "missing-key", "flag-value", "env-value"});
    return isAboutAValue && each.severity == Severity::Error;
  });
}

}  // namespace moeconf
