#pragma once

#include "shell/budget.hpp"
#include "shell/tokens.hpp"

namespace moeconf::shell {

/// A word of the form `NAME=value`, `NAME+=value` or `NAME[index]=value`.
struct Assignment {
  /// It is empty for an array's item `[index]=value`.
  std::string_view name;
  /// A part of the script's text.
  std::optional<std::string_view> index;
  bool appends = false;
  /// Where the value starts in the script.
  std::size_t valueOffset = 0;
  std::vector<WordPart> value;
};

std::optional<Assignment> asAssignment(const Token& word);
/// The same for an argument of `export` and its like, which may be quoted as a whole.
std::optional<Assignment> asDeclaredValue(const Token& word);
std::optional<Assignment> asKeyedItem(const Token& word);

struct Word {
  const Token* token = nullptr;
  /// For `NAME=(...)`: the tokens between the brackets.
  std::optional<Tokens> items;
};

struct Redirection {
  const Token* sign = nullptr;
  const Token* target = nullptr;
  /// The lines of a here-document.
  std::string_view lines;
};

struct Command {
  enum class Kind : std::uint8_t {
    /// `words`
    Simple,
    /// `parts`, one after another.
    List,
    /// `parts`, each with its `joint` to the one before it.
    Chain,
    Pipeline,
    /// One part.
    Subshell,
    /// A condition and a body for each `if` and `elif`, and then the body of `else`.
    If,
    /// A condition and a body.
    While,
    Until,
    /// `words` are the variable, `in` and the items. One part.
    For,
    /// `tokens` is the `((...))`. One part.
    CountingFor,
    /// One word, and a part for each arm.
    Case,
    /// `words` are the patterns, and `tokens` is the `;;` if it has one. One part.
    CaseArm,
    /// The name, and the body as one part.
    Function,
    /// `tokens` are those between `[[` and `]]`.
    Test,
    /// `tokens` is the `((...))`.
    Arithmetic,
  };

  Kind kind = Kind::Simple;
  /// `And` or `Or`, in a chain.
  Token::Kind joint = Token::Kind::And;
  bool isNegated = false;
  bool isInBackground = false;
  /// Where it starts and ends in the script.
  std::size_t offset = 0;
  std::size_t end = 0;
  std::vector<Word> words;
  Tokens tokens;
  std::vector<Redirection> redirections;
  std::vector<Command> parts;
};

/// A script, or a part of one, as a tree of commands.
class Script {
 public:
  /// `range` is a part of the source's text. A token that fits nowhere is passed over.
  Script(SourcePtr source, std::string_view range, Budget& budget, Findings& findings);
  Script(const Script&) = delete;
  Script& operator=(const Script&) = delete;

  const SourcePtr& source() const { return source_; }
  const Command& root() const { return root_; }

 private:
  SourcePtr source_;
  WordStorage storage_;
  std::vector<Token> tokens_;
  Command root_;
};

}  // namespace moeconf::shell
