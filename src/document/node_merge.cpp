// Laying one tree over another, much as JSON Merge Patch (RFC 7396) does.
#include "document/launch_value.hpp"
#include "document/node.hpp"

namespace moeconf {
namespace {

void mergeObjects(Node& base, Node&& over, Nulls nulls);

/// Lays an object over any value. A launch value is one value although it is an object: it extends
/// text, and it never mixes with an object of another kind.
void mergeObjectInto(Node& base, Node&& over, Nulls nulls) {
  if (const auto extension = launchValueAs<Extension>(over); extension && base.isScalar()) {
    base.become({extension->around(base.text()), over.origin});
    return;
  }

  const bool isOfAnotherKind = over.size() > 0 && formKindOf(base) != formKindOf(over);
  if (!base.isObject() || isOfAnotherKind) {
    base.become(Node(Node::Kind::Object, over.origin));
    base.reserve(over.size());
  }
  mergeObjects(base, std::move(over), nulls);
}

Node& memberToMergeInto(Node& base, const Node& member) {
  Node* existing = base.find(member.key());
  return existing != nullptr ? *existing : base.append(member.key(), Node());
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
      Node& target = memberToMergeInto(base, member);
      mergeObjectInto(target, std::move(member), nulls);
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
