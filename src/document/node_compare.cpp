// Comparing two trees.
#include <algorithm>

#include "document/node.hpp"

namespace moeconf {
namespace {

/// Looks up a key that another object has at `position`. Objects that are compared usually have
/// their keys in the same order, so the same position is tried before a search.
const Node& matchingMember(const Node& object, const std::string& key, std::size_t position) {
  if (position < object.size()) {
    const Node& member = object.begin()[static_cast<std::ptrdiff_t>(position)];
    if (member.key() == key) {
      return member;
    }
  }
  return object[key];
}

bool equalMembers(const Node& a, const Node& b) {
  std::size_t position = 0;
  for (const Node& member : a) {
    if (!equal(member, matchingMember(b, member.key(), position))) {
      return false;
    }
    ++position;
  }
  return true;
}

bool isComparedByItem(const Node& a, const Node& b) {
  const bool equallyLongArrays = a.isArray() && b.isArray() && a.size() == b.size();
  return equallyLongArrays && a.item(0).isObject();
}

/// Walks two trees side by side. It spells out a pointer only where it finds a difference.
class DifferenceFinder {
 public:
  explicit DifferenceFinder(const DifferenceAction& action) : action_(action) {}

  void compare(const Node& a, const Node& b) {
    if (a.isObject() && b.isObject()) {
      compareMembers(a, b);
      reportAddedMembers(a, b);
    } else if (isComparedByItem(a, b)) {
      compareItems(a, b);
    } else if (!equal(a, b)) {
      action_(pointer(), a, b);
    }
  }

 private:
  void compareMembers(const Node& a, const Node& b) {
    std::size_t position = 0;
    for (const Node& member : a) {
      path_.emplace_back(member.key());
      compare(member, matchingMember(b, member.key(), position));
      path_.pop_back();
      ++position;
    }
  }

  void reportAddedMembers(const Node& a, const Node& b) {
    std::size_t position = 0;
    for (const Node& member : b) {
      if (!matchingMember(a, member.key(), position).present()) {
        action_(pointer() + pointerToken(member.key()), Node(), member);
      }
      ++position;
    }
  }

  void compareItems(const Node& a, const Node& b) {
    for (std::size_t index = 0; index < a.size(); ++index) {
      const std::string digits = std::to_string(index);
      path_.emplace_back(digits);
      compare(a.item(index), b.item(index));
      path_.pop_back();
    }
  }

  std::string pointer() const {
    std::string result;
    for (const std::string_view key : path_) {
      result += pointerToken(key);
    }
    return result;
  }

  const DifferenceAction& action_;
  /// The keys and indices from the root to the values that are being compared.
  std::vector<std::string_view> path_;
};

}  // namespace

bool equal(const Node& a, const Node& b) {
  if (a.kind() != b.kind()) {
    // An integer can equal a real number.
    return a.number().has_value() && a.number() == b.number();
  }

  switch (a.kind()) {
    case Node::Kind::Absent:
    case Node::Kind::Unknown:
    case Node::Kind::Null:
      return true;
    case Node::Kind::Bool:
      return a.isTrue() == b.isTrue();
    case Node::Kind::Integer:
      return a.integer() == b.integer();
    case Node::Kind::Real:
      return a.number() == b.number();
    case Node::Kind::String:
      return a.text() == b.text();
    case Node::Kind::Array:
      return std::ranges::equal(a, b, equal);
    case Node::Kind::Object:
      return a.size() == b.size() && equalMembers(a, b);
  }
  return false;
}

void forEachDifference(const Node& a, const Node& b, const DifferenceAction& action) {
  DifferenceFinder(action).compare(a, b);
}

}  // namespace moeconf
