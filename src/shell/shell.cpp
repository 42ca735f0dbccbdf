// Follows a script's statements. tokens.cpp splits the text, expander.cpp expands the words,
// variables.cpp keeps the variables, and command_list.cpp follows the operators between commands.
#include "shell/shell.hpp"

#include <algorithm>
#include <utility>

#include "document/path.hpp"
#include "shell/command_list.hpp"
#include "shell/expander.hpp"
#include "shell/tokens.hpp"
#include "shell/variables.hpp"

namespace moeconf {
namespace shell {
namespace {

/// This ends a script that sources itself.
constexpr int kMostLoadedFiles = 16;

bool isAssignment(const Token& word) {
  return asAssignment(word).has_value();
}

/// True for the `NAME=` or `NAME+=` that comes before the `(` of an array.
bool startsArray(const Token& word) {
  return word.text.ends_with('=') && isAssignment(word);
}

bool isRedirection(const Token& token) {
  return token.kind == Token::Kind::InputFile || token.kind == Token::Kind::HereDocument ||
         token.kind == Token::Kind::OtherRedirection;
}

/// Removes the tokens before `end` from the front, and returns them.
Tokens takeUpTo(Tokens& tokens, Tokens::iterator end) {
  const Tokens taken(tokens.begin(), end);
  tokens = tokens.subspan(taken.size());
  return taken;
}

/// Removes the programs that only start the rest of the command.
Tokens withoutWrappers(Tokens words) {
  while (!words.empty() && oneOf(words.front().text, {"exec", "nohup", "env", "setsid", "sudo"})) {
    words = words.subspan(1);
  }
  return words;
}

/// The variable that one clause of `((...))` changes, as in `i++` or `i = 0`.
std::optional<std::string_view> variableChangedBy(std::string_view clause) {
  const bool compares = containsAny(clause, {"<", ">", "!", "=="});
  const bool assigns = contains(clause, "=") && !compares;
  if (!assigns && !containsAny(clause, {"++", "--"})) {
    return std::nullopt;
  }

  const auto operands = split(clause, " \t\n+-*/%=<>!");
  if (operands.empty() || !isVariableName(operands.front())) {
    return std::nullopt;
  }
  return operands.front();
}

class ScriptReader {
 public:
  ScriptReader(const ShellVariables& given, const CommandFilter& wanted, const Reader& reader,
               Findings& findings)
      : wanted_(wanted),
        reader_(reader),
        findings_(findings),
        budget_(file_, findings),
        variables_(given, branches_, budget_),
        expander_(file_, variables_, budget_),
        commands_(branches_) {}

  std::vector<ShellCommand> takeCommands() { return commands_.take(); }

  /// Reads the script, or a file that it sources.
  void readFile(const SourcePtr& file) {
    const SourcePtr outerFile = std::exchange(file_, file);
    WordStorage storage;
    readTokens(tokenize(file, storage, findings_));
    file_ = outerFile;
  }

 private:
  void readTokens(Tokens tokens) {
    // The words of the statement that has not ended yet.
    std::vector<Token> words;

    while (!tokens.empty() && !budget_.exhausted()) {
      const Token& token = tokens.front();
      tokens = tokens.subspan(1);

      if (token.isWord()) {
        words.push_back(token);
      } else if (isRedirection(token)) {
        readRedirection(token, words, tokens);
      } else {
        endStatement(token, words, tokens);
        words.clear();
      }
    }
    readStatement(words);
  }

  /// Takes the redirection's target from `rest`.
  void readRedirection(const Token& redirection, Tokens words, Tokens& rest) {
    if (rest.empty() || !rest.front().isWord()) {
      return;
    }
    const Token& target = rest.front();
    rest = rest.subspan(1);

    // A loop that reads a file is how a script exports an env file without running it.
    const bool endsLoop = !words.empty() && words.front().text == "done";
    if (endsLoop && redirection.kind == Token::Kind::InputFile) {
      loadEnvFile(target);
    }
  }

  /// Reads the words that come before `token`. An array's items are taken from `rest`.
  void endStatement(const Token& token, Tokens words, Tokens& rest) {
    const bool opensBracket = token.kind == Token::Kind::OpenBracket;
    if (opensBracket && !words.empty() && startsArray(words.back())) {
      readArray(words.back(), rest);
    } else if (token.kind == Token::Kind::Arithmetic) {
      readArithmetic(words, token.text);
    } else {
      readStatement(words);
      commands_.separate(token.kind);
    }
  }

  void readArray(const Token& start, Tokens& rest) {
    const Tokens items =
        takeUpTo(rest, std::ranges::find(rest, Token::Kind::CloseBracket, &Token::kind));
    if (!rest.empty()) {
      rest = rest.subspan(1);
    }

    const Assignment assignment = *asAssignment(start);
    Expansion value;
    if (assignment.appends) {
      // `a+=(x)` means `a=("${a[@]}" x)`.
      const WordPart array{
          .kind = WordPart::Kind::Variable, .quoted = true, .text = assignment.name};
      const Token oldItems{.offset = start.offset, .parts = {&array, 1}};
      expander_.expandWords({&oldItems, 1}, value);
    }
    value.words.reserve(value.words.size() + items.size());
    expander_.expandWords(items, value);
    variables_.assign(assignment.name, std::move(value));
  }

  /// Reads `((i++))`, or the head of `for ((...))`. A variable that it may change becomes unknown.
  void readArithmetic(Tokens wordsBefore, std::string_view expression) {
    readKeywords(wordsBefore);
    if (!wordsBefore.empty() && wordsBefore.back().text == "for") {
      branches_.enter();
    }

    for (const std::string_view clause : split(expression, "(),;")) {
      if (const auto name = variableChangedBy(clause)) {
        makeUnknown(*name);
      }
    }
  }

  void readStatement(Tokens words) {
    words = withoutWrappers(readKeywords(words));
    const Tokens assignments = takeUpTo(words, std::ranges::find_if_not(words, isAssignment));

    if (words.empty()) {
      for (const Token& word : assignments) {
        assign(*asAssignment(word)).exported |= exportsAll_;
      }
    } else if (oneOf(words.front().text,
                     {"export", "local", "declare", "readonly", "unset", "read"})) {
      readDeclaration(words.front().text, words.subspan(1));
    } else {
      readSourceOrSet(words);
      readCommand(assignments, words);
    }
  }

  /// Follows the keywords at the start of a statement, and returns the words after them.
  Tokens readKeywords(Tokens words) {
    for (; !words.empty(); words = words.subspan(1)) {
      const std::string_view word = words.front().text;
      const bool nameFollows = words.size() > 1;

      if (oneOf(word, {"for", "select"}) && nameFollows) {
        branches_.enter();
        makeUnknown(words[1].text);
        return {};
      }

      if (oneOf(word, {"if", "while", "until", "case"})) {
        branches_.enter();
      } else if (oneOf(word, {"elif", "else"})) {
        branches_.enterNextArm();
      } else if (oneOf(word, {"fi", "done", "esac"})) {
        branches_.leave();
      } else if (word == "function" && nameFollows) {
        words = words.subspan(1);
      } else if (!oneOf(word, {"then", "do", "{", "}", "!", "time"})) {
        break;
      }
    }
    return words;
  }

  /// Reads a builtin that only changes variables, such as `export`.
  void readDeclaration(std::string_view builtin, Tokens arguments) {
    const bool hasExportOption = !arguments.empty() && arguments.front().text == "-x";
    const bool exports = builtin == "export" || hasExportOption;

    for (const Token& word : arguments) {
      std::string_view name = word.text;
      if (const auto assignment = asAssignment(word)) {
        assign(*assignment);
        name = assignment->name;
      }

      if (builtin == "unset") {
        variables_.unset(name);
      } else if (builtin == "read" && isVariableName(name)) {
        makeUnknown(name);
      } else if (builtin == "export" && name == "=") {
        findings_.add("shell-syntax", {Origin::in(file_, word.offset)},
                      "an assignment takes no spaces around '='");
      }

      if (exports) {
        variables_.markExported(name);
      }
    }
  }

  /// Follows `source FILE`, `set -a` and `set +a`.
  void readSourceOrSet(Tokens words) {
    if (words.size() == 1) {
      return;
    }
    const std::string_view command = words[0].text;
    const Token& argument = words[1];

    if (command == "set" && oneOf(argument.text, {"-a", "+a"})) {
      exportsAll_ = argument.text == "-a";
    } else if (oneOf(command, {"source", "."})) {
      if (const SourcePtr file = fileBesideScript(argument)) {
        readFile(file);
      }
    }
  }

  void readCommand(Tokens assignments, Tokens words) {
    commandWords_.words.clear();
    commandWords_.unknowns.clear();
    expander_.expandWords(words, commandWords_);
    if (!wanted_(commandWords_.words)) {
      return;
    }

    // The wanted commands of a script are alike, so the next one probably needs the same room.
    Expansion expansion = std::exchange(commandWords_, {});
    commandWords_.words.reserve(expansion.words.size());

    commands_.add({.words = std::move(expansion.words),
                   .env = environmentWith(assignments),
                   .unknowns = std::move(expansion.unknowns)});
  }

  /// The assignments in front of a command hold for that command only.
  Node environmentWith(Tokens assignments) {
    std::vector<Variables::Saved> saved;
    for (const Token& word : assignments) {
      const Assignment assignment = *asAssignment(word);
      saved.push_back(variables_.save(assignment.name));
      assign(assignment).exported = true;
    }

    Node env = variables_.environment();

    for (; !saved.empty(); saved.pop_back()) {
      variables_.restore(std::move(saved.back()));
    }
    return env;
  }

  Variables::Variable& assign(const Assignment& assignment) {
    return variables_.assign(assignment.name, expander_.expandValue(assignment));
  }

  void makeUnknown(std::string_view name) { variables_.makeUnknown(name, Origin::in(file_, 0)); }

  void loadEnvFile(const Token& path) {
    const SourcePtr file = fileBesideScript(path);
    if (!file) {
      return;
    }
    for (const Node& entry : parseEnvFile(file)) {
      variables_.setFromEnvFile(entry);
    }
  }

  /// Reads the file that a word such as `"$here/env"` names, if a file of that name lies beside the
  /// script. Returns null otherwise.
  SourcePtr fileBesideScript(const Token& word) {
    const WordPart& last = word.parts.back();
    const bool isAbsolutePath = word.parts.size() == 1 && last.text.starts_with('/');
    if (!last.isLiteral() || isAbsolutePath) {
      return nullptr;
    }

    const std::string path = joinPath(parentPath(file_->name()), baseName(last.text));
    const auto status = reader_.status(path);
    if (!status || status->isFolder || loadedFiles_ == kMostLoadedFiles) {
      return nullptr;
    }
    ++loadedFiles_;
    return readSource(reader_, path, Origin::in(file_, word.offset), findings_);
  }

  const CommandFilter& wanted_;
  const Reader& reader_;
  Findings& findings_;

  /// The script, or the sourced file that is being read.
  SourcePtr file_;
  Branches branches_;
  ExpansionBudget budget_;
  Variables variables_;
  Expander expander_;
  CommandList commands_;

  /// Most commands are not wanted, so they all use this one buffer.
  Expansion commandWords_;
  /// True after `set -a`.
  bool exportsAll_ = false;
  int loadedFiles_ = 0;
};

void checkScriptStorage(const SourcePtr& script, Findings& findings) {
  const Storage& storage = script->storage();
  if (!storage.utf16 && !storage.carriageReturns) {
    return;
  }

  const char* const message =
      storage.utf16 ? "bash cannot run a script in UTF-16"
                    : "the script has Windows line ends, which bash takes as part of each line";
  findings.add("shell-syntax", {Origin::in(script, 0)}, message)
      .help("save it as UTF-8 with LF line ends (dos2unix)");
}

}  // namespace
}  // namespace shell

std::vector<ShellCommand> readShell(const SourcePtr& source, const ShellVariables& given,
                                    const CommandFilter& wanted, const Reader& reader,
                                    Findings& findings) {
  shell::checkScriptStorage(source, findings);

  shell::ScriptReader script(given, wanted, reader, findings);
  script.readFile(source);
  return script.takeCommands();
}

}  // namespace moeconf
