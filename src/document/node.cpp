// Making, reading and changing one node. node_pointer.cpp follows JSON Pointers, and
// node_compare.cpp and node_merge.cpp work on two trees.
#include "document/node.hpp"

#include <algorithm>
#include <numeric>

#include "document/secrets.hpp"

namespace moeconf {
namespace {

/// An object with this many members has an index.
constexpr std::size_t kIndexedSize = 64;

/// Few objects have fewer members than this, and each growth moves all of them.
constexpr std::size_t kFirstCapacity = 4;

std::optional<Int> plainInteger(std::string_view text) {
  // `100,101` is a list of devices as often as it is a number. Only a field that needs a number
  // reads it as one.
  if (holds(text, ',')) {
    return std::nullopt;
  }
  return parseInteger(text);
}

std::optional<double> plainReal(std::string_view text) {
  // Digits that are too many for an integer stay text, so that none is lost.
  if (allDigits(text)) {
    return std::nullopt;
  }
  return parseNumber(text);
}

}  // namespace

const Node Node::kAbsent;

Node::Node(const Node& other) = default;
Node::Node(Node&& other) noexcept = default;
Node& Node::operator=(const Node& other) = default;
Node& Node::operator=(Node&& other) noexcept = default;
Node::~Node() = default;

Node::Node(bool value, Origin from)
    : origin(std::move(from)),
      kind_(Kind::Bool),
      boolean_(value),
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

Node::Node(std::string_view value, Origin from)
    : origin(std::move(from)), kind_(Kind::String), text_(value) {}

Node Node::object(std::initializer_list<Member> members) {
  Node node(Kind::Object);
  node.reserve(members.size());
  for (const Member& member : members) {
    node.set(member.key, std::move(member.value));
  }
  return node;
}

Node Node::array(std::vector<Node> items) {
  Node node(Kind::Array);
  node.children_ = std::move(items);
  return node;
}

Node Node::plain(std::string text, Origin from) {
  Node node(Kind::Null, std::move(from));
  if (spellsNull(text)) {
    return node;
  }

  if (const auto whole = plainInteger(text)) {
    node.kind_ = Kind::Integer;
    node.integer_ = *whole;
  } else if (const auto real = plainReal(text)) {
    node.kind_ = Kind::Real;
    node.real_ = *real;
  } else if (const auto on = parseSwitch(text)) {
    node.kind_ = Kind::Bool;
    node.boolean_ = *on;
  } else {
    node.kind_ = Kind::String;
  }
  node.text_ = std::move(text);
  node.spelling_ = Spelling::Plain;
  return node;
}

Node Node::blank(Origin from) {
  Node node(Kind::Null, std::move(from));
  node.spelling_ = Spelling::Blank;
  return node;
}

Node Node::unknown(std::string expression, Origin from) {
  Node node(Kind::Unknown, std::move(from));
  node.text_ = std::move(expression);
  return node;
}

Node Node::inherited(std::string variable, Origin from) {
  Node node = unknown(std::move(variable), std::move(from));
  node.spelling_ = Spelling::Variable;
  return node;
}

std::string Node::expression() const {
  if (!isUnknown()) {
    return {};
  }
  return spelling_ == Spelling::Variable ? "$" + text_ : text_;
}

std::optional<std::string> Node::inheritedVariable() const {
  if (spelling_ != Spelling::Variable) {
    return std::nullopt;
  }
  return text_;
}

std::optional<Int> Node::integer() const {
  if (kind_ == Kind::Integer) {
    return integer_;
  }
  return std::nullopt;
}

std::optional<double> Node::number() const {
  if (kind_ == Kind::Integer) {
    return static_cast<double>(integer_);
  }
  if (kind_ == Kind::Real) {
    return real_;
  }
  return std::nullopt;
}

std::optional<bool> Node::boolean() const {
  if (kind_ == Kind::Bool) {
    return boolean_;
  }
  return std::nullopt;
}

Strings Node::keys() const {
  Strings names;
  names.reserve(size());
  for (const Node& member : children_) {
    names.push_back(member.key_);
  }
  return names;
}

const Node& Node::operator[](std::string_view key) const {
  const auto position = memberPosition(key);
  return position ? children_[*position] : kAbsent;
}

const Node& Node::item(std::size_t index) const {
  const bool exists = isArray() && index < size();
  return exists ? children_[index] : kAbsent;
}

Node* Node::find(std::string_view key) {
  const auto position = memberPosition(key);
  return position ? &children_[*position] : nullptr;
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
  } else {
    append(key, std::move(value));
  }
}

Node& Node::append(std::string_view key, Node&& value) {
  if (!index_.empty()) {
    index_.insert(placeInIndex(key), static_cast<std::uint32_t>(size()));
  }
  // The key may point into a member, so it is copied before the members can move.
  if (value.key_ != key) {
    value.key_ = key;
  }

  if (children_.capacity() == 0) {
    reserve(kFirstCapacity);
  }
  children_.push_back(std::move(value));
  if (size() == kIndexedSize) {
    rebuildIndex();
  }
  return children_.back();
}

void Node::push(Node value) {
  if (!isArray()) {
    become(Node(Kind::Array, value.origin));
  }
  value.key_.clear();
  children_.push_back(std::move(value));
}

Node Node::take(std::string_view key) {
  return takeChild(isArray() ? itemPosition(key) : memberPosition(key));
}

void Node::eraseIf(const std::function<bool(const Node&)>& unwanted) {
  if (std::erase_if(children_, std::cref(unwanted)) > 0) {
    rebuildIndex();
  }
}

void Node::visit(const std::function<void(Node&)>& action) {
  action(*this);
  for (Node& child : children_) {
    child.visit(action);
  }
}

Node Node::stamped(const Origin& from) const& {
  Node copy = *this;
  if (present()) {
    copy.stamp(from);
  }
  return copy;
}

Node Node::stamped(const Origin& from) && {
  if (present()) {
    stamp(from);
  }
  return std::move(*this);
}

void Node::stamp(const Origin& from) {
  origin = from;
  if (isBlank()) {
    spelling_ = Spelling::Explicit;
  }
  for (Node& child : children_) {
    child.stamp(from);
  }
}

std::optional<std::size_t> Node::memberPosition(std::string_view key) const {
  if (!isObject()) {
    return std::nullopt;
  }

  if (index_.empty()) {
    const auto member = std::ranges::find(children_, key, &Node::key_);
    if (member == children_.end()) {
      return std::nullopt;
    }
    return static_cast<std::size_t>(member - children_.begin());
  }

  const auto place = placeInIndex(key);
  if (place == index_.end() || children_[*place].key_ != key) {
    return std::nullopt;
  }
  return *place;
}

std::optional<std::size_t> Node::itemPosition(std::string_view digits) const {
  if (!allDigits(digits)) {
    return std::nullopt;
  }
  const auto index = parseInteger(digits);
  if (!index || *index >= std::ssize(children_)) {
    return std::nullopt;
  }
  return static_cast<std::size_t>(*index);
}

Node Node::takeChild(std::optional<std::size_t> position) {
  if (!position) {
    return {};
  }
  const auto child = children_.begin() + static_cast<std::ptrdiff_t>(*position);
  Node taken = std::move(*child);
  children_.erase(child);
  rebuildIndex();
  return taken;
}

std::vector<std::uint32_t>::const_iterator Node::placeInIndex(std::string_view key) const {
  const auto comesBefore = [&](std::uint32_t position) { return children_[position].key_ < key; };
  return std::ranges::partition_point(index_, comesBefore);
}

void Node::rebuildIndex() {
  index_.clear();
  if (!isObject() || size() < kIndexedSize) {
    return;
  }

  index_.resize(size());
  std::iota(index_.begin(), index_.end(), 0U);
  const auto keyAt = [&](std::uint32_t position) -> std::string_view {
    return children_[position].key_;
  };
  std::ranges::sort(index_, std::less(), keyAt);
}

Node orNull(Node value) {
  if (value.present()) {
    return value;
  }
  return Node(Node::Kind::Null);
}

std::string shown(const Node& node) {
  // A longer number is quoted, which also clips it. Every 64-bit integer fits.
  constexpr std::size_t kLongestBareValue = 20;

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
  if (holdsSecret(node.key(), node)) {
    return inQuotes(masked(node.key(), node).text());
  }
  if (node.isString() || node.text().size() > kLongestBareValue) {
    return inQuotes(node.text());
  }
  return node.text();
}

}  // namespace moeconf
