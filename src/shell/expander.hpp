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
/// The same for an argument of `export` and its like, which may be quoted as a whole.
std::optional<Assignment> asDeclaredValue(const Token& word);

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
  /// The text that a word's parts give together. An unknown part stands in it as it is written.
  struct JoinedText {
    std::string text;
    bool hasUnknownPart = false;
    /// The last inherited variable in the text.
    std::string_view inherited;

    void append(const ShellWord& value, std::string_view fallback);
    ShellWord word(Origin origin) &&;
  };

  void expandWord(const Token& word, Expansion& result);
  void expandLoneVariable(const WordPart& variable, const Origin& origin, Expansion& result);
  void addSplitWords(std::string_view text, const Origin& origin, Expansion& result);

  void appendPart(const WordPart& part, JoinedText& joined, Expansion& result);
  void appendAssignedPart(const WordPart& part, JoinedText& joined, Expansion& result);
  void appendVariable(const WordPart& variable, const Expansion* value, JoinedText& joined,
                      Expansion& result) const;

  std::optional<Inheritance> inheritanceIn(std::span<const WordPart> parts,
                                           std::string_view assigned);
  std::optional<Inheritance> inheritanceOf(const Reference& reference, std::string_view assigned);

  const SourcePtr& currentFile_;
  Variables& variables_;
  ExpansionBudget& budget_;
};

}  // namespace moeconf::shell
