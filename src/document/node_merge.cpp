// Laying one tree over another, much as JSON Merge Patch (RFC 7396) does.
#include "document/node.hpp"

namespace moeconf {
namespace {

/// Returns the member of `base` that has the key of `member`, as an object.
Node& objectToMergeInto(Node& base, const Node& member) {
  Node* existing = base.find(member.key());
  if (existing == nullptr) {
    Node& added = base.append(member.key(), Node(Node::Kind::Object, member.origin));
    added.reserve(member.size());
    return added;
  }
  if (!existing->isObject()) {
    existing->become(Node(Node::Kind::Object, member.origin));
  }
  return *existing;
}

void replaceMember(Node& base, Node&& member) {
  if (Node* existing = base.find(member.key())) {
    existing->become(std::move(member));
    return;
  }
  const std::string_view key = member.key();
  base.append(key, std::move(member));
}

void mergeObjects(Node& base, Node&& over, Nulls nulls) {
  if (over.origin.standing > base.origin.standing) {
    base.origin = over.origin;
  }

  bool hasDeletions = false;
  for (Node& member : over) {
    if (member.isNull() && nulls == Nulls::Delete) {
      // Members are erased together at the end, because each erasure moves all later members.
      if (Node* existing = base.find(member.key())) {
        existing->become(Node());
      }
      hasDeletions = true;
    } else if (member.isObject()) {
      Node& target = objectToMergeInto(base, member);
      mergeObjects(target, std::move(member), nulls);
    } else if (member.present()) {
      replaceMember(base, std::move(member));
    }
  }

  if (hasDeletions) {
    base.eraseIf([](const Node& member) { return !member.present(); });
  }
}

}  // namespace

void merge(Node& base, Node over, Nulls nulls) {
  if (!over.present()) {
    return;
  }
  if (!over.isObject()) {
    base.become(std::move(over));
    return;
  }

  if (!base.isObject()) {
    base.become(Node::object());
  }
  mergeObjects(base, std::move(over), nulls);
}

}  // namespace moeconf
