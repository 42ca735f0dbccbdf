#pragma once

#include <list>
#include <map>
#include <set>
#include <utility>

#include "shell/budget.hpp"

namespace moeconf::shell {

/// The variable that holds the arguments of the script or of the running function.
inline constexpr std::string_view kArguments = "@";

struct Variable {
  enum class Shape : std::uint8_t {
    /// The script has not set it, so it has whatever value its caller gave it.
    Inherited,
    Unset,
    Scalar,
    List,
    Map,
  };
  enum class Export : std::uint8_t { No, Yes, InSomeBranches };

  Shape shape = Shape::Inherited;
  Export exported = Export::No;
  bool isInteger = false;
  /// A scalar has one.
  Values items;
  /// For a map, the key of each item.
  Strings keys;
  /// For arguments that are the script's own: the number of the first. Any after the last item are
  /// not empty, but not given.
  std::optional<Int> firstOwnArgument;

  static Variable scalar(Value value);
  static Variable list(Values items);
  /// `--var` supplies it under this name.
  static Variable unknownList(std::string_view name, const Origin& origin);

  bool isSet() const { return shape > Shape::Unset; }
  /// Whether the number of its items is not known.
  bool isUncertain() const { return std::ranges::any_of(items, &Value::isUncertain); }
};

/// The variables of a script, at the place where it is being read.
class Variables {
 public:
  using Map = std::map<std::string, Variable, std::less<>>;
  using Names = std::set<std::string, std::less<>>;

  /// The variables as they were at some moment. It holds only those that have changed since.
  class Snapshot {
   public:
    explicit Snapshot(Variables& owner);
    ~Snapshot();
    Snapshot(const Snapshot&) = delete;
    Snapshot& operator=(const Snapshot&) = delete;

    /// After this, the snapshot holds nothing.
    Map takeDifferences() { return std::exchange(*differences_, {}); }

   private:
    Variables& owner_;
    std::list<Map>::iterator differences_;
  };

  explicit Variables(Budget& budget) : budget_(budget) {}

  const Variable& operator[](std::string_view name) const;
  const Map& all() const { return variables_; }

  /// The reference is valid until the next snapshot is taken.
  Variable& change(std::string_view name);

  void restore(Snapshot& snapshot);
  /// Leaves known only what the snapshot and the present agree on. Returns whether that changed
  /// anything.
  bool merge(Snapshot& snapshot);
  /// The same, but it keeps no part of a value that differs. Repeating this soon changes nothing.
  bool mergeWholeValues(Snapshot& snapshot);

  /// Once there is a set here, it gets the name of each variable that changes.
  std::optional<Names> changed;

 private:
  using Merger = Variable (*)(std::string_view name, const Variable&, const Variable&);

  bool mergeWith(Merger merger, Snapshot& snapshot);

  Budget& budget_;
  Map variables_;
  std::list<Map> snapshots_;
  Variable inherited_;
};

}  // namespace moeconf::shell
