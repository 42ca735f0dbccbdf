#include "document/node.hpp"

#include <numeric>

namespace moeconf {
namespace {

constexpr std::size_t kIndexFrom = 64;
/// Few objects have under four members, and each growth moves them all.
constexpr std::size_t kFirstCapacity = 4;
const Node kAbsent;

/// Takes the first token off a JSON Pointer, still escaped.
std::string_view takeToken(std::string_view& pointer) {
  const std::size_t end = std::min(pointer.find('/', 1), pointer.size());
  const std::string_view token = pointer.substr(1, end - 1);
  pointer.remove_prefix(end);
  return token;
}

std::string unescaped(std::string_view token) {
  return holds(token, '~') ? replaced(replaced(token, "~1", "/"), "~0", "~") : std::string(token);
}

void compare(const Node& a, const Node& b, const std::string& pointer,
             const std::function<void(const std::string&, const Node&, const Node&)>& action) {
  if (a.isObject() && b.isObject()) {
    for (const Node& member : a) {
      compare(member, b[member.key()], pointer + pointerToken(member.key()), action);
    }
    for (const Node& member : b) {
      if (!a[member.key()].present()) {
        action(pointer + pointerToken(member.key()), kAbsent, member);
      }
    }
  } else if (a.isArray() && b.isArray() && a.size() == b.size() && a.item(0).isObject()) {
    for (std::size_t i = 0; i < a.size(); ++i) {
      compare(a.item(i), b.item(i), formatted("{}/{}", pointer, i), action);
    }
  } else if (!equal(a, b)) {
    action(pointer, a, b);
  }
}

}  // namespace

Node::Node(bool value, Origin from)
    : origin(std::move(from)),
      kind_(Kind::Bool),
      integer_(value ? 1 : 0),
      text_(value ? "true" : "false") {}

Node::Node(Int value, Origin from)
    : origin(std::move(from)),
      kind_(Kind::Integer),
      integer_(value),
      text_(std::to_string(value)) {}

Node::Node(double value, Origin from)
    : origin(std::move(from)), kind_(Kind::Real), real_(value), text_(numberText(value)) {}

Node::Node(std::string value, Origin from)
    : origin(std::move(from)), kind_(Kind::String), text_(std::move(value)) {}

Node Node::object(std::initializer_list<std::pair<std::string_view, Node>> members) {
  Node node(Kind::Object);
  node.children_.reserve(members.size());
  for (const auto& [key, value] : members) {
    node.set(key, value);
  }
  return node;
}

Node Node::array(std::vector<Node> items) {
  Node node(Kind::Array);
  node.children_ = std::move(items);
  return node;
}

Node Node::plain(std::string text, Origin from) {
  Node node(Kind::String, std::move(from));
  if (oneOf(text, {"null", "Null", "NULL", "~"})) {
    return Node(Kind::Null, node.origin);
  }
  // `100,101` is a list of devices as often as a number; only a field that wants a number reads it
  // as one.
  if (const auto whole = contains(text, ",") ? std::nullopt : parseInteger(text)) {
    node.kind_ = Kind::Integer;
    node.integer_ = *whole;
  } else if (const auto real = allDigits(text) ? std::nullopt : parseNumber(text)) {
    node.kind_ = Kind::Real;
    node.real_ = *real;
  } else if (const auto on = parseSwitch(text)) {
    node.kind_ = Kind::Bool;
    node.integer_ = *on ? 1 : 0;
  }
  node.text_ = std::move(text);
  node.plain_ = true;
  return node;
}

std::optional<Int> Node::integer() const {
  return kind_ == Kind::Integer ? std::optional(integer_) : std::nullopt;
}

std::optional<double> Node::number() const {
  if (kind_ == Kind::Integer) {
    return static_cast<double>(integer_);
  }
  return kind_ == Kind::Real ? std::optional(real_) : std::nullopt;
}

std::optional<bool> Node::boolean() const {
  return kind_ == Kind::Bool ? std::optional(isTrue()) : std::nullopt;
}

std::optional<std::size_t> Node::positionOf(std::string_view key) const {
  if (!isObject()) {
    return std::nullopt;
  }
  if (index_.empty()) {
    for (std::size_t i = 0; i < children_.size(); ++i) {
      // Many keys are equally long, and the last letter tells most of those apart without a call.
      const std::string& held = children_[i].key_;
      if (held.size() == key.size() && (key.empty() || held.back() == key.back()) && held == key) {
        return i;
      }
    }
    return std::nullopt;
  }
  const auto found =
      std::ranges::partition_point(index_, [&](auto i) { return children_[i].key_ < key; });
  if (found == index_.end() || children_[*found].key_ != key) {
    return std::nullopt;
  }
  return *found;
}

std::optional<std::size_t> Node::step(std::string_view token) const {
  if (!isArray()) {
    return holds(token, '~') ? positionOf(unescaped(token)) : positionOf(token);
  }
  const auto index = allDigits(token) ? parseInteger(token) : std::nullopt;
  if (!index || *index >= std::ssize(children_)) {
    return std::nullopt;
  }
  return static_cast<std::size_t>(*index);
}

void Node::reindex() {
  index_.resize(isObject() && size() >= kIndexFrom ? size() : 0);
  std::iota(index_.begin(), index_.end(), 0U);
  std::ranges::sort(index_, [&](auto a, auto b) { return children_[a].key_ < children_[b].key_; });
}

const Node& Node::operator[](std::string_view key) const {
  const auto position = positionOf(key);
  return position ? children_[*position] : kAbsent;
}

const Node& Node::item(std::size_t index) const {
  return isArray() && index < size() ? children_[index] : kAbsent;
}

const Node& Node::at(std::string_view pointer) const {
  if (pointer.empty()) {
    return *this;
  }
  const auto position = step(takeToken(pointer));
  return position ? children_[*position].at(pointer) : kAbsent;
}

Node* Node::find(std::string_view key) {
  const auto position = positionOf(key);
  return position ? &children_[*position] : nullptr;
}

Node* Node::findAt(std::string_view pointer) {
  if (pointer.empty()) {
    return this;
  }
  const auto position = step(takeToken(pointer));
  return position ? children_[*position].findAt(pointer) : nullptr;
}

Strings Node::keys() const {
  Strings names;
  for (const Node& member : children_) {
    names.push_back(member.key_);
  }
  return names;
}

void Node::become(Node value) {
  value.key_ = std::move(key_);
  *this = std::move(value);
}

void Node::set(std::string_view key, Node value) {
  if (!value.present()) {
    return;
  }
  if (!isObject()) {
    become(Node(Kind::Object, value.origin.key()));
  }
  if (Node* existing = find(key)) {
    existing->become(std::move(value));
    return;
  }
  value.key_ = key;
  if (!index_.empty()) {
    const auto before = [&](auto i) { return children_[i].key_ < value.key_; };
    index_.insert(std::ranges::partition_point(index_, before), static_cast<std::uint32_t>(size()));
  }
  if (children_.empty()) {
    children_.reserve(kFirstCapacity);
  }
  children_.push_back(std::move(value));
  if (size() == kIndexFrom) {
    reindex();
  }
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
  if (const auto position = step(token)) {
    return children_[*position].setAt(pointer, std::move(value));
  }
  if (isArray()) {
    return false;
  }
  Node member;
  member.setAt(pointer, std::move(value));
  set(unescaped(token), std::move(member));
  return true;
}

void Node::push(Node value) {
  if (!isArray()) {
    become(Node(Kind::Array, value.origin));
  }
  value.key_.clear();
  children_.push_back(std::move(value));
}

Node Node::take(std::string_view key) {
  return takeAt(pointerToken(key));
}

Node Node::takeAt(std::string_view pointer) {
  const std::size_t last = pointer.rfind('/');
  Node* parent = last == std::string_view::npos ? nullptr : findAt(pointer.substr(0, last));
  const auto position = parent != nullptr ? parent->step(pointer.substr(last + 1)) : std::nullopt;
  if (!position) {
    return {};
  }
  Node taken = std::move(parent->children_[*position]);
  parent->children_.erase(parent->children_.begin() + static_cast<std::ptrdiff_t>(*position));
  parent->reindex();
  return taken;
}

void Node::eraseIf(const std::function<bool(const Node&)>& unwanted) {
  if (std::erase_if(children_, unwanted) > 0) {
    reindex();
  }
}

void Node::visit(const std::function<void(Node&)>& action) {
  action(*this);
  for (Node& child : children_) {
    child.visit(action);
  }
}

Node Node::stamped(const Origin& from) const {
  Node copy = *this;
  if (present()) {
    copy.visit([&](Node& node) { node.origin = from; });
  }
  return copy;
}

void merge(Node& base, Node over, Nulls nulls) {
  if (!over.present()) {
    return;
  }
  if (!over.isObject()) {
    base.become(std::move(over));
    return;
  }
  if (!base.isObject()) {
    base.become(Node(Node::Kind::Object));
  }
  if (over.origin.standing > base.origin.standing) {
    base.origin = over.origin;
  }
  bool deletes = false;
  for (Node& member : over) {
    const std::string key = member.key();
    if (member.isNull() && nulls == Nulls::Delete) {
      if (Node* existing = base.find(key)) {
        existing->become(Node());
      }
      deletes = true;
    } else if (member.isObject()) {
      if (!base[key].isObject()) {
        base.set(key, Node(Node::Kind::Object, member.origin));
      }
      merge(*base.find(key), std::move(member), nulls);
    } else {
      base.set(key, std::move(member));
    }
  }
  if (deletes) {
    base.eraseIf([](const Node& member) { return !member.present(); });
  }
}

bool equal(const Node& a, const Node& b) {
  if (a.integer() && b.integer()) {
    return a.integer() == b.integer();
  }
  if (a.number() && b.number()) {
    return a.number() == b.number();
  }
  if (a.kind() != b.kind() || a.size() != b.size()) {
    return false;
  }
  if (a.isArray()) {
    return std::equal(a.begin(), a.end(), b.begin(), equal);
  }
  if (a.isObject()) {
    return std::ranges::all_of(a,
                               [&](const Node& member) { return equal(member, b[member.key()]); });
  }
  return a.boolean() ? a.boolean() == b.boolean() : a.text() == b.text();
}

void forEachDifference(
    const Node& a, const Node& b,
    const std::function<void(const std::string&, const Node&, const Node&)>& action) {
  compare(a, b, "", action);
}

std::string pointerToken(std::string_view key) {
  std::string token = "/";
  for (const char c : key) {
    if (c == '~' || c == '/') {
      token += '~';
    }
    token += c == '~' ? '0' : (c == '/' ? '1' : c);
  }
  return token;
}

Strings pointerKeys(std::string_view pointer) {
  Strings keys;
  while (!pointer.empty()) {
    keys.push_back(unescaped(takeToken(pointer)));
  }
  return keys;
}

std::string shown(const Node& node) {
  if (node.isArray()) {
    return "a list";
  }
  if (node.isObject()) {
    return "a map";
  }
  if (!node.isScalar()) {
    return "null";
  }
  if (node.origin.source && node.origin.source->mayHoldPasswords()) {
    return "the value given";
  }
  return node.isString() || node.text().size() > 20 ? inQuotes(node.text()) : node.text();
}

}  // namespace moeconf
