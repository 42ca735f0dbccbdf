#pragma once

#include <functional>
#include <optional>
#include <utility>

#include "document/origin.hpp"
#include "document/text.hpp"

namespace moeconf {

using Int = std::int64_t;

inline constexpr std::size_t kMaxDepth = 64;
inline constexpr std::size_t kMaxValues = 100'000;

/// The one tree that YAML, JSON, shell words and every writer's output share. Each value knows its
/// origin. Lookups never fail: what is not there is `Absent`, so they chain.
class Node {
 public:
  enum class Kind : std::uint8_t {
    Absent,
    Unknown,  // Something is there, but it cannot be used: already reported, or known at run time
              // only.
    Null,
    Bool,
    Integer,
    Real,
    String,
    Array,
    Object,
  };

  Origin origin;

  Node() = default;
  explicit Node(Kind kind, Origin from = {}) : origin(std::move(from)), kind_(kind) {}
  // Implicit, so that writers can state trees as literals.
  // NOLINTBEGIN(google-explicit-constructor)
  Node(bool value, Origin from = {});
  Node(Int value, Origin from = {});
  Node(int value, Origin from = {}) : Node(Int{value}, std::move(from)) {}
  Node(double value, Origin from = {});
  Node(std::string value, Origin from = {});
  Node(std::string_view value, Origin from = {}) : Node(std::string(value), std::move(from)) {}
  Node(const char* value, Origin from = {}) : Node(std::string(value), std::move(from)) {}
  // NOLINTEND(google-explicit-constructor)

  /// Absent members are left out.
  static Node object(std::initializer_list<std::pair<std::string_view, Node>> members = {});
  static Node array(std::vector<Node> items = {});
  /// An unquoted scalar: typed by its look, while `text()` keeps its spelling (`0.20` is not
  /// `0.2`).
  static Node plain(std::string text, Origin from);

  Kind kind() const { return kind_; }
  bool present() const { return kind_ != Kind::Absent; }
  bool isUnknown() const { return kind_ == Kind::Unknown; }
  bool isNull() const { return kind_ == Kind::Null; }
  bool isString() const { return kind_ == Kind::String; }
  bool isArray() const { return kind_ == Kind::Array; }
  bool isObject() const { return kind_ == Kind::Object; }
  bool isScalar() const { return kind_ >= Kind::Bool && kind_ <= Kind::String; }
  bool isPlain() const { return plain_; }

  /// A scalar as it was written; empty for anything else.
  const std::string& text() const { return text_; }
  std::optional<Int> integer() const;
  std::optional<double> number() const;
  std::optional<bool> boolean() const;
  bool isTrue() const { return kind_ == Kind::Bool && integer_ != 0; }

  /// This value's key in the object that holds it.
  const std::string& key() const { return key_; }
  std::size_t size() const { return children_.size(); }
  auto begin() const { return children_.begin(); }
  auto end() const { return children_.end(); }
  auto begin() { return children_.begin(); }
  auto end() { return children_.end(); }
  const Node& operator[](std::string_view key) const;
  const Node& item(std::size_t index) const;
  /// By JSON Pointer.
  const Node& at(std::string_view pointer) const;
  Node* find(std::string_view key);
  Node* findAt(std::string_view pointer);
  Strings keys() const;

  /// Takes another value, and keeps this node's key.
  void become(Node value);
  /// Adds or replaces a member; an absent value changes nothing. This node becomes an object if it
  /// is none.
  void set(std::string_view key, Node value);
  /// As `set`, by JSON Pointer, making the objects on the way. False where an array has no such
  /// index.
  bool setAt(std::string_view pointer, Node value);
  void push(Node value);
  /// Removes and returns a member.
  Node take(std::string_view key);
  Node takeAt(std::string_view pointer);
  void eraseIf(const std::function<bool(const Node&)>& unwanted);

  /// This node and all below it, parents first.
  void visit(const std::function<void(Node&)>& action);
  /// A copy in which every value has this origin.
  Node stamped(const Origin& from) const;

 private:
  std::optional<std::size_t> positionOf(std::string_view key) const;
  std::optional<std::size_t> step(std::string_view token) const;
  void reindex();

  Kind kind_ = Kind::Absent;
  bool plain_ = false;
  Int integer_ = 0;
  double real_ = 0;
  std::string key_;
  std::string text_;
  std::vector<Node> children_;
  /// Positions sorted by key, kept for large objects so that huge inputs do not take quadratic
  /// time.
  std::vector<std::uint32_t> index_;
};

inline Node orNull(Node value) {
  return value.present() ? std::move(value) : Node(Node::Kind::Null);
}

enum class Nulls { Delete, Keep };

/// Objects merge; anything else replaces.
void merge(Node& base, Node over, Nulls nulls = Nulls::Delete);
/// Equal in meaning: key order, origins and the spelling of numbers do not count.
bool equal(const Node& a, const Node& b);
/// Calls `action` with the JSON Pointer of each place where two trees differ. Arrays of objects
/// that are equally long are compared item by item, other arrays whole.
void forEachDifference(
    const Node& a, const Node& b,
    const std::function<void(const std::string&, const Node&, const Node&)>& action);
std::string pointerToken(std::string_view key);
Strings pointerKeys(std::string_view pointer);
/// A value for a message: `'abc'`, `8`, `a list`. Never a value from a file that may hold
/// passwords.
std::string shown(const Node& node);

}  // namespace moeconf
