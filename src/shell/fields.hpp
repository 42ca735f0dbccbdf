#pragma once

#include "shell/value.hpp"

namespace moeconf::shell {

inline constexpr std::string_view kUsualSeparators = " \t\n";

/// Collects the words that one word of a script expands to.
class Fields {
 public:
  enum class Mode {
    /// What is not quoted is split at the separators.
    Words,
    /// The result is one word.
    Text,
    /// The same, with a backslash before each quoted character that has a meaning in a pattern.
    Pattern,
  };

  /// `separators` is the value of `IFS`.
  Fields(Mode mode, Origin word, std::string separators, Values& result)
      : mode_(mode),
        word_(std::move(word)),
        separators_(std::move(separators)),
        result_(result),
        firstField_(result.size()) {}

  /// The word's own text is never split.
  void addLiteral(std::string_view text, const Origin& place, bool quoted);
  /// `use` is the place of the expansion that gave the value.
  void addValue(Value value, const Origin& use, bool quoted);
  /// As `${list[@]}` gives them.
  void addItems(Values items, const Origin& use, bool quoted);
  /// As `${list[*]}` gives them.
  void addJoined(Values items, const Origin& use, bool quoted);

  void finish();

 private:
  void addWhole(Value value, const Origin& use);
  void addSplit(const Value& value, const Origin& use);
  void addPiece(const Value& value, std::string_view piece, const Origin& use, bool holdsFlags);
  void separate(char separator);
  void endField();

  Mode mode_;
  Origin word_;
  std::string separators_;
  Values& result_;
  std::size_t firstField_;

  std::optional<Value> field_;
  /// A space has ended the last field, so another separator does not end an empty one.
  bool followsSpace_ = false;
  /// The field has a hole that may stand for no item. Other text in it would then be a part of the
  /// field beside it, and so all fields are in doubt.
  bool mayVanish_ = false;
  bool areInDoubt_ = false;
};

}  // namespace moeconf::shell
