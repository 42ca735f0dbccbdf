#pragma once

#include "shell/tokens.hpp"
#include "shell/variables.hpp"

namespace moeconf::shell {

/// A word of the form `NAME=value` or `NAME+=value`.
struct Assignment {
  std::string_view name;
  bool appends = false;
  /// Where the value starts in the script.
  std::size_t valueOffset = 0;
  /// The value is the literal text after the `=`, and then the word's other parts.
  std::string_view firstText;
  std::span<const WordPart> otherParts;
};

std::optional<Assignment> asAssignment(const Token& word);

/// Replaces the variables in words with their values.
class Expander {
 public:
  /// The words get their origins in whichever file `currentFile` points to at that time.
  Expander(const SourcePtr& currentFile, Variables& variables, ExpansionBudget& budget)
      : currentFile_(currentFile), variables_(variables), budget_(budget) {}

  /// Expands the words of a command or of an array, and adds them to `result`. An unquoted variable
  /// is split at spaces, and an array gives all its items.
  void expandWords(Tokens words, Expansion& result);

  /// The new value of an assigned variable, which is always one word.
  Expansion expandValue(const Assignment& assignment);

 private:
  /// The text that a word's parts give together. It leaves out the parts that are unknown.
  struct JoinedText {
    std::string text;
    bool hasUnknownPart = false;
  };

  void expandWord(const Token& word, Expansion& result);
  void expandLoneVariable(const WordPart& variable, const Origin& origin, Expansion& result);
  void addSplitWords(std::string_view text, const Origin& origin, Expansion& result);

  void appendPart(const WordPart& part, JoinedText& joined, Expansion& result);
  void appendVariable(const WordPart& variable, const Expansion* value, JoinedText& joined,
                      Expansion& result) const;

  const SourcePtr& currentFile_;
  Variables& variables_;
  ExpansionBudget& budget_;
};

}  // namespace moeconf::shell
