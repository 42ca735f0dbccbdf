// JSON Pointers (RFC 6901). A pointer is a series of tokens, each after a slash. In a token, `~0`
// stands for `~` and `~1` for `/`.
#include <algorithm>

#include "document/node.hpp"

namespace moeconf {
namespace {

/// Removes the first token from a pointer, and returns it without its slash.
std::string_view takeToken(std::string_view& pointer) {
  const std::size_t end = std::min(pointer.find('/', 1), pointer.size());
  const std::string_view token = pointer.substr(1, end - 1);
  pointer.remove_prefix(end);
  return token;
}

bool hasEscapes(std::string_view token) {
  return token.find('~') != std::string_view::npos;
}

std::string keyOfToken(std::string_view token) {
  if (!hasEscapes(token)) {
    return std::string(token);
  }
  return replaced(replaced(token, "~1", "/"), "~0", "~");
}

}  // namespace

std::optional<std::size_t> Node::tokenPosition(std::string_view token) const {
  if (isArray()) {
    return itemPosition(token);
  }
  if (hasEscapes(token)) {
    return memberPosition(keyOfToken(token));
  }
  return memberPosition(token);
}

const Node& Node::at(std::string_view pointer) const {
  if (pointer.empty()) {
    return *this;
  }
  const auto position = tokenPosition(takeToken(pointer));
  return position ? children_[*position].at(pointer) : kAbsent;
}

Node* Node::findAt(std::string_view pointer) {
  if (pointer.empty()) {
    return this;
  }
  const auto position = tokenPosition(takeToken(pointer));
  return position ? children_[*position].findAt(pointer) : nullptr;
}

bool Node::setAt(std::string_view pointer, Node value) {
  if (!value.present()) {
    return true;
  }
  if (pointer.empty()) {
    become(std::move(value));
    return true;
  }

  const std::string_view token = takeToken(pointer);
  if (const auto position = tokenPosition(token)) {
    return children_[*position].setAt(pointer, std::move(value));
  }
  if (isArray()) {
    return false;
  }

  Node member;
  member.setAt(pointer, std::move(value));
  set(keyOfToken(token), std::move(member));
  return true;
}

Node Node::takeAt(std::string_view pointer) {
  const std::size_t lastSlash = pointer.rfind('/');
  if (lastSlash == std::string_view::npos) {
    return {};
  }

  Node* parent = findAt(pointer.substr(0, lastSlash));
  if (parent == nullptr) {
    return {};
  }
  return parent->takeChild(parent->tokenPosition(pointer.substr(lastSlash + 1)));
}

std::string pointerToken(std::string_view key) {
  std::string token = "/";
  if (contains(key, "~") || contains(key, "/")) {
    token += replaced(replaced(key, "~", "~0"), "/", "~1");
  } else {
    token += key;
  }
  return token;
}

std::string pointerOf(const Strings& keys) {
  std::string pointer;
  for (const std::string& key : keys) {
    pointer += pointerToken(key);
  }
  return pointer;
}

Strings pointerKeys(std::string_view pointer) {
  Strings keys;
  while (!pointer.empty()) {
    keys.push_back(keyOfToken(takeToken(pointer)));
  }
  return keys;
}

Strings pointersMatching(const Node& tree, std::string_view pattern) {
  Strings pointers{""};
  for (const std::string& key : pointerKeys(pattern)) {
    Strings longer;
    for (const std::string& pointer : pointers) {
      if (key != "*") {
        longer.push_back(pointer + pointerToken(key));
        continue;
      }

      const Node& parent = tree.at(pointer);
      std::size_t index = 0;
      for (const Node& child : parent) {
        if (child.isContainer()) {
          longer.push_back(pointer +
                           pointerToken(parent.isArray() ? std::to_string(index) : child.key()));
        }
        ++index;
      }
    }
    pointers = std::move(longer);
  }
  return pointers;
}

}  // namespace moeconf
