#pragma once

#include <functional>
#include <optional>
#include <utility>

#include "document/limits.hpp"
#include "document/origin.hpp"
#include "document/text.hpp"

namespace moeconf {

using Int = std::int64_t;

/// The tree that YAML, JSON, shell words and every writer's output share. Each value knows its
/// origin. A lookup never fails: it returns an `Absent` node, so lookups can be chained.
///
/// A copy is deep. Pass a tree by reference, or move it.
class Node {
 public:
  enum class Kind : std::uint8_t {
    Absent,
    /// A value that cannot be used: it has been reported, or it is known only at run time.
    Unknown,
    Null,
    Bool,
    Integer,
    Real,
    String,
    Array,
    Object,
  };

  struct Member;

  Origin origin;

  Node() = default;
  explicit Node(Kind kind, Origin from = {}) : origin(std::move(from)), kind_(kind) {}

  // These are implicit, so that writers can state trees as literals.
  // NOLINTBEGIN(google-explicit-constructor)
  Node(bool value, Origin from = {});
  Node(Int value, Origin from = {});
  Node(int value, Origin from = {}) : Node(Int{value}, std::move(from)) {}
  Node(double value, Origin from = {});
  Node(std::string value, Origin from = {});
  Node(std::string_view value, Origin from = {});
  Node(const char* value, Origin from = {}) : Node(std::string_view(value), std::move(from)) {}
  // NOLINTEND(google-explicit-constructor)

  // These are the defaults. They are compiled once, and not in every file that uses a tree.
  Node(const Node& other);
  Node(Node&& other) noexcept;
  Node& operator=(const Node& other);
  Node& operator=(Node&& other) noexcept;
  ~Node();

  static Node object() { return Node(Kind::Object); }
  /// Moves the values out of `members`, and leaves out those that are absent.
  static Node object(std::initializer_list<Member> members);
  static Node array(std::vector<Node> items = {});
  /// An unquoted scalar. Its type comes from its spelling, and `text()` keeps that spelling
  /// (`0.20` is not `0.2`).
  static Node plain(std::string text, Origin from);
  /// The null value of a YAML `key:` that has nothing after it.
  static Node blank(Origin from);
  /// An unknown value of a script, with its text as it is written there, such as `$(hostname)`.
  static Node unknown(std::string expression, Origin from);
  /// An unknown value that is exactly the value of a variable which the script inherits.
  static Node inherited(std::string variable, Origin from);

  Kind kind() const { return kind_; }
  bool present() const { return kind_ != Kind::Absent; }
  bool isUnknown() const { return kind_ == Kind::Unknown; }
  bool isNull() const { return kind_ == Kind::Null; }
  bool isString() const { return kind_ == Kind::String; }
  bool isArray() const { return kind_ == Kind::Array; }
  bool isObject() const { return kind_ == Kind::Object; }
  bool isContainer() const { return isArray() || isObject(); }
  bool isScalar() const { return kind_ >= Kind::Bool && kind_ <= Kind::String; }
  bool isPlain() const { return spelling_ == Spelling::Plain; }
  bool isBlank() const { return spelling_ == Spelling::Blank; }

  /// A scalar as it was written. It is empty for any other kind.
  const std::string& text() const { return isUnknown() ? kAbsent.text_ : text_; }
  /// How a script writes this unknown value. It is empty for any other value.
  std::string expression() const;
  /// The variable of a node that was made by `inherited`.
  std::optional<std::string> inheritedVariable() const;
  std::optional<Int> integer() const;
  /// The value of an integer or a real number.
  std::optional<double> number() const;
  std::optional<bool> boolean() const;
  bool isTrue() const { return kind_ == Kind::Bool && boolean_; }

  /// This value's key in the object that holds it.
  const std::string& key() const { return key_; }
  Strings keys() const;

  std::size_t size() const { return children_.size(); }
  auto begin() const { return children_.begin(); }
  auto end() const { return children_.end(); }
  auto begin() { return children_.begin(); }
  auto end() { return children_.end(); }

  const Node& operator[](std::string_view key) const;
  const Node& item(std::size_t index) const;
  Node* find(std::string_view key);

  /// Takes another value, and keeps this node's key.
  void become(Node value);
  /// Adds or replaces a member. An absent value changes nothing. This node becomes an object if it
  /// is not one.
  void set(std::string_view key, Node value);
  /// Adds a member without a search. This node must be an object that does not have the key.
  Node& append(std::string_view key, Node&& value);
  /// Adds an item. This node becomes an array if it is not one.
  void push(Node value);
  /// Makes room for this many members or items.
  void reserve(std::size_t count) { children_.reserve(count); }
  /// Removes a member and returns it.
  Node take(std::string_view key);
  void eraseIf(const std::function<bool(const Node&)>& unwanted);

  // The same operations for a place that is named by a JSON Pointer (RFC 6901).
  const Node& at(std::string_view pointer) const;
  Node* findAt(std::string_view pointer);
  /// Creates the objects on the way. Returns false if an array on the way has no such index.
  bool setAt(std::string_view pointer, Node value);
  Node takeAt(std::string_view pointer);

  /// Calls `action` for this node and for all nodes below it, parents first.
  void visit(const std::function<void(Node&)>& action);
  /// The same tree with this origin on every value. A blank becomes an ordinary null.
  Node stamped(const Origin& from) const&;
  Node stamped(const Origin& from) &&;

 private:
  /// How the value was written.
  enum class Spelling : std::uint8_t { Explicit, Plain, Blank, Variable };

  static const Node kAbsent;

  std::optional<std::size_t> memberPosition(std::string_view key) const;
  std::optional<std::size_t> itemPosition(std::string_view digits) const;
  std::optional<std::size_t> tokenPosition(std::string_view token) const;
  Node takeChild(std::optional<std::size_t> position);
  void stamp(const Origin& from);

  std::vector<std::uint32_t>::const_iterator placeInIndex(std::string_view key) const;
  void rebuildIndex();

  Kind kind_ = Kind::Absent;
  Spelling spelling_ = Spelling::Explicit;
  bool boolean_ = false;
  Int integer_ = 0;
  double real_ = 0;
  std::string key_;
  std::string text_;
  std::vector<Node> children_;
  /// The members' positions, sorted by key. Only a large object has an index: without it, a huge
  /// input would take quadratic time.
  std::vector<std::uint32_t> index_;
};

/// A key and its value in an object literal.
struct Node::Member {
  std::string_view key;
  /// The elements of an initializer list are const. This lets `Node::object` move a tree out of
  /// one, so that a nested literal is not copied at every level.
  mutable Node value;
};

Node orNull(Node value);

/// `preferred` if it is present, and otherwise `fallback`.
inline const Node& firstPresent(const Node& preferred, const Node& fallback) {
  return preferred.present() ? preferred : fallback;
}

/// A value for a message: `'abc'`, `8` or `a list`. It never shows a secret, or a value from a
/// file that may hold passwords.
std::string shown(const Node& node);

// JSON Pointers.

/// A slash and the escaped key.
std::string pointerToken(std::string_view key);
Strings pointerKeys(std::string_view pointer);
std::string pointerOf(const Strings& keys);
/// Replaces each key `*` by every key or index under which the tree has a map or a list there. The
/// keys after the last `*` need not be in the tree.
Strings pointersMatching(const Node& tree, std::string_view pattern);

// Merging and comparing trees.

/// What a null in the upper tree does to the member below it.
enum class Nulls { Delete, Keep };

/// Objects are merged. Any other value replaces the one in `base`.
void merge(Node& base, Node over, Nulls nulls = Nulls::Delete);

/// Compares meaning: key order, origins and the spelling of numbers do not count.
bool equal(const Node& a, const Node& b);

using DifferenceAction =
    std::function<void(const std::string& pointer, const Node& a, const Node& b)>;

/// Calls `action` for each place where two trees differ. Arrays of objects that are equally long
/// are compared item by item, and other arrays as a whole.
void forEachDifference(const Node& a, const Node& b, const DifferenceAction& action);

}  // namespace moeconf
