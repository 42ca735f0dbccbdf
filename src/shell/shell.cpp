// Follows a script's statements. tokens.cpp splits the text, expander.cpp expands the words,
// variables.cpp keeps the variables, declarations.cpp reads the builtins that change them,
// control_flow.cpp follows branches and loops, and command_list.cpp follows the operators between
// commands.
#include "shell/shell.hpp"

#include <algorithm>
#include <utility>

#include "document/path.hpp"
#include "shell/command_list.hpp"
#include "shell/control_flow.hpp"
#include "shell/declarations.hpp"
#include "shell/env_file.hpp"
#include "shell/expander.hpp"
#include "shell/pasted_script.hpp"
#include "shell/storage.hpp"
#include "shell/tokens.hpp"
#include "shell/variables.hpp"

namespace moeconf {
namespace shell {
namespace {

/// This ends a script that sources itself.
constexpr int kMostLoadedFiles = 16;

/// This is less than for other files, because a word takes about 100 bytes while it is read.
constexpr std::size_t kMostScriptMebibytes = 8;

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

bool isWrittenScript(std::string_view text) {
  while (text.starts_with('#') && !text.starts_with(kWrittenScriptMark)) {
    const std::size_t lineEnd = text.find('\n');
    if (lineEnd == std::string_view::npos) {
      return false;
    }
    text.remove_prefix(lineEnd + 1);
  }
  return text.starts_with(kWrittenScriptMark);
}

class ScriptReader {
 public:
  ScriptReader(const ShellVariables& given, const CommandFilter& wanted, const Reader& reader,
               Findings& findings, const VariableFilter& essential)
      : wanted_(wanted),
        reader_(reader),
        findings_(findings),
        budget_(file_, findings),
        variables_(given, branches_, essential, budget_),
        expander_(file_, variables_, budget_),
        declarations_(file_, variables_, expander_, findings),
        flow_(file_, branches_, variables_),
        commands_(branches_) {}

  std::vector<ShellCommand> readScript(const SourcePtr& script) {
    if (isWrittenScript(script->text())) {
      variables_.assign("@", {.isArray = true});
    }
    readFile(script);

    std::vector<ShellCommand> commands = commands_.take();
    for (ShellCommand& command : commands) {
      variables_.forgetReplacedVariables(command);
    }
    return commands;
  }

 private:
  /// Reads the script, or a file that it sources.
  void readFile(const SourcePtr& file) {
    if (file->text().size() > kMostScriptMebibytes * kMebibyte) {
      findings_.add(
          "limit", {Origin::in(file, 0)},
          formatted("the script is larger than the limit of {} MiB", kMostScriptMebibytes));
      return;
    }

    checkScriptStorage(file, findings_);
    const SourcePtr outerFile = std::exchange(file_, scriptAsMeant(file, wanted_, findings_));
    WordStorage storage;
    readTokens(tokenize(file_, storage, findings_));
    file_ = outerFile;
  }

  void readTokens(Tokens tokens) {
    // The words of the statement that has not ended yet.
    std::vector<Token> words;

    while (!tokens.empty() && !budget_.exhausted()) {
      const Token& token = tokens.front();
      tokens = tokens.subspan(1);

      const bool opensArray =
          token.kind == Token::Kind::OpenBracket && !words.empty() && startsArray(words.back());
      if (token.isWord()) {
        words.push_back(token);
      } else if (isRedirection(token)) {
        readRedirection(token, words, tokens);
      } else if (opensArray) {
        words = readUpToArrayEnd(words, tokens);
      } else {
        endStatement(token, words);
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

  /// Reads the words that come before `token`.
  void endStatement(const Token& token, Tokens words) {
    if (token.kind == Token::Kind::Arithmetic) {
      flow_.readArithmetic(words, token.text);
    } else {
      readStatement(words);
      commands_.separate(token.kind);
    }
  }

  /// Reads a statement as far as the end of an array, whose items are taken from `rest`. Returns
  /// the words that also apply to what follows the array, such as `declare -x`.
  std::vector<Token> readUpToArrayEnd(Tokens words, Tokens& rest) {
    const Tokens before = flow_.readKeywords(words.first(words.size() - 1));
    readStatement(before);
    readArray(words.back(), rest);

    if (before.empty() || !isDeclaration(before.front().text)) {
      return {};
    }
    const auto isOption = [](const Token& word) { return word.text.starts_with('-'); };
    return {before.begin(), std::ranges::find_if_not(before.subspan(1), isOption)};
  }

  void readArray(const Token& start, Tokens& rest) {
    const Tokens items =
        takeUpTo(rest, std::ranges::find(rest, Token::Kind::CloseBracket, &Token::kind));
    if (!rest.empty()) {
      rest = rest.subspan(1);
    }

    const Assignment assignment = *asAssignment(start);
    Expansion value{.isArray = true};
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

  void readStatement(Tokens words) {
    words = withoutWrappers(flow_.readKeywords(words));
    flow_.followDefaultAssignments(words);
    declarations_.checkSpacing(words);
    const Tokens assignments = takeUpTo(words, std::ranges::find_if_not(words, isAssignment));

    if (words.empty()) {
      for (const Token& word : assignments) {
        assign(*asAssignment(word)).exported |= exportsAll_;
      }
    } else if (isDeclaration(words.front().text)) {
      declarations_.read(words.front().text, words.subspan(1));
    } else {
      readSourceOrSet(words);
      readCommand(assignments, words);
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

    const bool omitsVariables = variables_.omitsVariables();
    commands_.add({.words = std::move(expansion.words),
                   .env = environmentWith(assignments),
                   .omitsVariables = omitsVariables,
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

  void loadEnvFile(const Token& path) {
    const SourcePtr file = fileBesideScript(path);
    if (!file) {
      return;
    }
    checkEnvFileStorage(file, *file_, findings_);
    for (const Node& entry : parseEnvFile(file, findings_)) {
      variables_.setFromEnvFile(entry);
    }
  }

  /// Reads the file that a word such as `"$here/env"` names, if a file of that name lies beside the
  /// script. Returns null otherwise.
  SourcePtr fileBesideScript(const Token& word) {
    const WordPart& last = word.parts.back();
    const bool isAbsolutePath =
        word.parts.size() == 1 && (last.text.starts_with('/') || last.text.starts_with('~'));
    if (!last.isLiteral() || isAbsolutePath) {
      return nullptr;
    }

    const std::string path = joinPath(parentPath(file_->name()), baseName(last.text));
    const auto status = reader_.status(path);
    if (!status || status->isFolder) {
      reportMissingFile(baseName(last.text));
      return nullptr;
    }
    if (loadedFiles_ == kMostLoadedFiles) {
      findings_.skipped(formatted("what {} loads from {}", file_->name(), path),
                        formatted("let a script load at most {} files", kMostLoadedFiles));
      return nullptr;
    }
    ++loadedFiles_;
    return readSource(reader_, path, Origin::in(file_, word.offset), findings_);
  }

  void reportMissingFile(std::string_view name) {
    // A script that is not written yet has no folder in which the file could be.
    if (reader_.status(file_->name())) {
      findings_.skipped(formatted("what a script loads from {}", name),
                        "put a copy of that file beside the script");
    }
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
  Declarations declarations_;
  ControlFlow flow_;
  CommandList commands_;

  /// Most commands are not wanted, so they all use this one buffer.
  Expansion commandWords_;
  /// True after `set -a`.
  bool exportsAll_ = false;
  int loadedFiles_ = 0;
};

}  // namespace
}  // namespace shell

std::vector<ShellCommand> readShell(const SourcePtr& source, const ShellVariables& given,
                                    const CommandFilter& wanted, const Reader& reader,
                                    Findings& findings, const VariableFilter& essential) {
  return shell::ScriptReader(given, wanted, reader, findings, essential).readScript(source);
}

}  // namespace moeconf
