#include "shell/shell.hpp"

#include <span>

#include "document/path.hpp"
#include "shell/shell_words.hpp"

namespace moeconf {
namespace {

using Tokens = std::span<const ShellToken>;

constexpr int kMostSourcedFiles = 16;

struct Variable {
  /// One value, or an array's items.
  std::vector<Node> values;
  bool exported = false;
  /// What an unknown value waits for.
  Strings unknowns;
  /// The branch in which it was set; 0 is the script's top level.
  std::size_t branch = 0;
};

struct Expansion {
  std::vector<Node> words;
  Strings unknowns;
};

bool isOperator(const ShellToken& token, Words symbols) {
  return token.kind == ShellToken::Kind::Operator && oneOf(token.text, symbols);
}

/// The name that a word assigns to, with its `+` if it appends.
std::optional<std::string> assignedName(const ShellToken& token) {
  if (token.parts.empty() || token.parts[0].kind != WordPart::Kind::Literal ||
      token.parts[0].quoted) {
    return std::nullopt;
  }
  const std::string& text = token.parts[0].text;
  std::string name = text.substr(0, text.find('='));
  const bool valid =
      name != text && isVariableName(name.ends_with('+') ? name.substr(0, name.size() - 1) : name);
  return valid ? std::optional(name) : std::nullopt;
}

class ScriptReader {
 public:
  ScriptReader(const ShellVariables& given,
               const std::function<bool(const std::vector<Node>&)>& wanted, const Reader& reader,
               Findings& findings)
      : given_(given), wanted_(wanted), reader_(reader), findings_(findings) {}

  std::vector<ShellCommand> takeCommands() { return std::move(commands_); }

  void read(const SourcePtr& source) {
    const SourcePtr outer = std::exchange(source_, source);
    const std::vector<ShellToken> tokens = shellTokens(source, findings_);
    std::vector<ShellToken> words;
    for (std::size_t i = 0; i < tokens.size() && !exhausted(); ++i) {
      const ShellToken& token = tokens[i];
      if (token.kind == ShellToken::Kind::Word) {
        words.push_back(token);
      } else if (token.kind == ShellToken::Kind::Arithmetic) {
        arithmetic(token.text, words);
        words.clear();
      } else if (token.text == "(" && !words.empty() && words.back().text.ends_with('=') &&
                 assignedName(words.back())) {
        const std::size_t first = i + 1;
        while (i < tokens.size() && !isOperator(tokens[i], {")"})) {
          ++i;
        }
        assignArray(words.back(), Tokens(tokens).subspan(first, i - first));
        words.clear();
      } else if (token.text.find_first_of("<>") != std::string::npos) {
        if (i + 1 < tokens.size() && tokens[i + 1].kind == ShellToken::Kind::Word) {
          ++i;
        }
        // A loop that reads a file is how a script exports an env file without running it.
        if (token.text == "<" && !words.empty() && words[0].text == "done") {
          include(tokens[i], true);
        }
      } else {
        statement(words);
        words.clear();
        separator(token.text);
      }
    }
    statement(words);
    source_ = outer;
  }

 private:
  /// Expansion can double a value on every line.
  bool exhausted() {
    if (work_ > 4 * kMaxFileBytes && !std::exchange(reportedLimit_, true)) {
      findings_.add("limit", {Origin::in(source_, 0)},
                    "the script's variables expand beyond the limit of 32 MiB");
    }
    return reportedLimit_;
  }

  void enterBranch() { branches_.push_back(++lastBranch_); }
  void leaveBranch() {
    if (branches_.size() > 1) {
      branches_.pop_back();
    }
  }
  void nextBranch() {
    leaveBranch();
    enterBranch();
  }

  void separator(const std::string& symbol) {
    if (symbol == "|") {
      return;
    }
    if (symbol == "&") {
      for (ShellCommand& command : std::span(commands_).subspan(listStart_)) {
        command.background = true;
      }
    }
    // What `a && b` sets is certain for the rest of that chain, and no further.
    if (conditional_ && symbol != "&&") {
      leaveBranch();
    }
    const bool continues = conditional_ && symbol == "&&";
    conditional_ = symbol == "&&" || symbol == "||";
    if (conditional_ && !continues) {
      enterBranch();
    }
    if (symbol == ";;") {
      nextBranch();
    }
    if (!conditional_) {
      listStart_ = commands_.size();
    }
    // A `case` pattern closes a bracket that it never opened.
    if (symbol == "(") {
      enterBranch();
      subshells_.push_back(commands_.size());
    } else if (symbol == ")" && !subshells_.empty()) {
      leaveBranch();
      listStart_ = subshells_.back();
      subshells_.pop_back();
    }
  }

  /// `((i++))`, or the head of `for ((...))`: a variable that it may change becomes unknown.
  void arithmetic(std::string_view text, Tokens before) {
    afterKeywords(before);
    if (!before.empty() && before.back().text == "for") {
      enterBranch();
    }
    for (const std::string_view clause : split(text, "(),;")) {
      const auto names = split(clause, " \t\n+-*/%=<>!");
      const bool changes =
          contains(clause, "++") || contains(clause, "--") ||
          (contains(clause, "=") && clause.find_first_of("<>!") == std::string_view::npos &&
           !contains(clause, "=="));
      if (changes && !names.empty() && isVariableName(names.front())) {
        forget(std::string(names.front()));
      }
    }
  }

  Variable lookUp(const std::string& name, const std::optional<std::string>& fallback,
                  const Origin& origin) {
    const auto found = variables_.find(name);
    const bool certain =
        found != variables_.end() && std::ranges::binary_search(branches_, found->second.branch);
    if (certain) {
      for (const Node& value : found->second.values) {
        work_ += sizeof(Node) + value.text().size();
      }
      if (found->second.unknowns.empty()) {
        return exhausted() ? Variable() : found->second;
      }
    }
    if (const auto value = given_.find(name); value != given_.end()) {
      return {{Node(value->second, origin)}, false, {}, 0};
    }
    if (certain) {
      return found->second;
    }
    if (fallback && found == variables_.end()) {
      return {{Node(*fallback, origin)}, false, {}, 0};
    }
    return {{Node(Node::Kind::Unknown, origin)}, false, {name}, 0};
  }

  /// `splitting` is for a command's words; an assignment's value stays one word.
  Expansion expand(const ShellToken& token, bool splitting) {
    const Origin origin = Origin::in(source_, token.offset);
    Expansion result;
    std::string text;
    bool splits = false;
    for (const WordPart& part : token.parts) {
      if (part.kind == WordPart::Kind::Literal) {
        text += part.text;
      } else if (part.kind == WordPart::Kind::Opaque) {
        result.unknowns.push_back(part.text);
      } else {
        Variable variable = lookUp(part.text, part.fallback, origin);
        if (splitting && token.parts.size() == 1 && variable.values.size() != 1) {
          return {std::move(variable.values), variable.unknowns};
        }
        if (!variable.unknowns.empty()) {
          result.unknowns.push_back(variable.unknowns.front());
        }
        if (!variable.values.empty()) {
          text += variable.values.front().text();
        }
        splits = splitting && !part.quoted && token.parts.size() == 1;
      }
    }
    if (!result.unknowns.empty()) {
      // `--port=$2` still names its flag.
      const bool namesFlag =
          splitting && text.starts_with("--") && contains(token.parts[0].text, "=");
      if (namesFlag) {
        result.words.emplace_back(text.substr(0, text.find('=')), origin);
      }
      result.words.emplace_back(Node::Kind::Unknown, origin);
    } else if (splits) {
      for (const std::string_view word : split(text, " \t\n")) {
        work_ += sizeof(Node);
        if (!exhausted()) {
          result.words.emplace_back(word, origin);
        }
      }
    } else {
      result.words.emplace_back(text, origin);
    }
    return result;
  }

  Expansion expandAll(Tokens tokens) {
    Expansion all;
    for (const ShellToken& token : tokens) {
      if (token.kind != ShellToken::Kind::Word) {
        continue;
      }
      Expansion one = expand(token, true);
      all.words.insert(all.words.end(), one.words.begin(), one.words.end());
      for (const std::string& name : one.unknowns) {
        if (!holds(all.unknowns, name) && all.unknowns.size() < kMaxDepth) {
          all.unknowns.push_back(name);
        }
      }
    }
    return all;
  }

  void store(const std::string& name, Expansion value) {
    // `ip=$(hostname -I)` is best supplied as `--var ip=...`.
    if (!value.unknowns.empty() && !madeOf(value.unknowns.front(), "_")) {
      value.unknowns = {name};
    }
    Variable& variable = variables_[name];
    variable = {std::move(value.words), variable.exported, std::move(value.unknowns),
                branches_.back()};
  }

  void forget(const std::string& name) {
    store(name, {{Node(Node::Kind::Unknown, Origin::in(source_, 0))}, {name}});
  }

  /// Returns the variable's name.
  std::string assign(ShellToken token) {
    std::string name = *assignedName(token);
    token.parts[0].text.erase(0, name.size() + 1);
    token.offset += name.size() + 1;
    if (name.ends_with('+')) {
      name.pop_back();
      token.parts.insert(token.parts.begin(), {WordPart::Kind::Variable, name, true, ""});
    }
    store(name, expand(token, false));
    return name;
  }

  void assignArray(const ShellToken& token, Tokens items) {
    std::string name = *assignedName(token);
    std::vector<ShellToken> words(items.begin(), items.end());
    if (name.ends_with('+')) {
      name.pop_back();
      words.insert(
          words.begin(),
          {ShellToken::Kind::Word, token.offset, "", {{WordPart::Kind::Variable, name, true, {}}}});
    }
    store(name, expandAll(words));
  }

  /// Reads a file that the script loads, if it lies beside the script.
  void include(const ShellToken& token, bool asEnvFile) {
    if (token.parts.empty() || token.parts.back().kind != WordPart::Kind::Literal) {
      return;
    }
    const std::string& tail = token.parts.back().text;
    if (tail.starts_with('/') && token.parts.size() == 1) {
      return;
    }
    const std::string path = joinPath(parentPath(source_->name()), baseName(tail));
    const auto status = reader_.status(path);
    if (!status || status->isFolder || ++sourced_ > kMostSourcedFiles) {
      return;
    }
    const SourcePtr file = readSource(reader_, path, Origin::in(source_, token.offset), findings_);
    if (file && !asEnvFile) {
      read(file);
    }
    if (!file || !asEnvFile) {
      return;
    }
    for (const Node& entry : parseEnvFile(file)) {
      variables_[entry.key()] = {{entry}, true, {}, 0};
    }
  }

  /// Takes the keywords off the front of a command.
  Tokens afterKeywords(Tokens words) {
    for (; !words.empty(); words = words.subspan(1)) {
      const std::string& word = words[0].text;
      if (oneOf(word, {"for", "select"}) && words.size() > 1) {
        enterBranch();
        forget(words[1].text);
        return {};
      }
      if (oneOf(word, {"if", "while", "until", "case"})) {
        enterBranch();
      } else if (oneOf(word, {"elif", "else"})) {
        nextBranch();
      } else if (oneOf(word, {"fi", "done", "esac"})) {
        leaveBranch();
      } else if (word == "function" && words.size() > 1) {
        words = words.subspan(1);
      } else if (!oneOf(word, {"then", "do", "{", "}", "!", "time"})) {
        break;
      }
    }
    return words;
  }

  /// True if the command only changes variables.
  bool builtin(Tokens words) {
    const std::string& command = words[0].text;
    if (oneOf(command, {"source", "."}) && words.size() > 1) {
      include(words[1], false);
    }
    if (command == "set" && words.size() > 1 && oneOf(words[1].text, {"-a", "+a"})) {
      exportAll_ = words[1].text == "-a";
    }
    if (!oneOf(command, {"export", "local", "declare", "readonly", "unset", "read"})) {
      return false;
    }
    const bool exports = command == "export" || (words.size() > 1 && words[1].text == "-x");
    for (const ShellToken& word : words.subspan(1)) {
      const std::string name = assignedName(word) ? assign(word) : word.text;
      if (command == "unset") {
        variables_.erase(name);
      }
      if (command == "read" && isVariableName(name)) {
        forget(name);
      }
      if (exports && variables_.contains(name)) {
        variables_[name].exported = true;
      }
      if (command == "export" && name == "=") {
        findings_.add("shell-syntax", {Origin::in(source_, word.offset)},
                      "an assignment takes no spaces around '='");
      }
    }
    return true;
  }

  void statement(Tokens words) {
    words = afterKeywords(words);
    while (!words.empty() && oneOf(words[0].text, {"exec", "nohup", "env", "setsid", "sudo"})) {
      words = words.subspan(1);
    }
    std::size_t assignments = 0;
    while (assignments < words.size() && assignedName(words[assignments])) {
      ++assignments;
    }
    if (assignments == words.size()) {
      for (const ShellToken& word : words) {
        variables_[assign(word)].exported |= exportAll_;
      }
      return;
    }
    if (builtin(words.subspan(assignments))) {
      return;
    }
    Expansion expansion = expandAll(words.subspan(assignments));
    if (!wanted_(expansion.words)) {
      return;
    }

    // Assignments in front of a command last for that command only.
    std::map<std::string, std::optional<Variable>> saved;
    for (const ShellToken& word : words.first(assignments)) {
      const std::string name = replaced(*assignedName(word), "+", "");
      const auto before = variables_.find(name);
      saved.try_emplace(name,
                        before == variables_.end() ? std::nullopt : std::optional(before->second));
      variables_[assign(word)].exported = true;
    }
    Node env = Node::object();
    for (const auto& [name, variable] : variables_) {
      work_ += sizeof(Node);
      if (!variable.exported || variable.values.empty()) {
        continue;
      }
      const Variable value = lookUp(name, std::nullopt, variable.values.front().origin);
      if (!value.values.empty()) {
        env.set(name, value.values.front());
      }
    }
    for (auto& [name, before] : saved) {
      variables_.erase(name);
      if (before) {
        variables_.emplace(name, std::move(*before));
      }
    }
    commands_.push_back(
        {std::move(expansion.words), std::move(env), false, std::move(expansion.unknowns)});
  }

  const ShellVariables& given_;
  const std::function<bool(const std::vector<Node>&)>& wanted_;
  const Reader& reader_;
  Findings& findings_;
  SourcePtr source_;
  std::map<std::string, Variable> variables_;
  std::vector<ShellCommand> commands_;
  /// The branches that are open, outermost first.
  std::vector<std::size_t> branches_{0};
  std::size_t lastBranch_ = 0;
  /// The first command that an `&` would send to the background, and the same for each open `(`.
  std::size_t listStart_ = 0;
  std::vector<std::size_t> subshells_;
  bool conditional_ = false;
  bool exportAll_ = false;
  int sourced_ = 0;
  std::size_t work_ = 0;
  bool reportedLimit_ = false;
};

}  // namespace

std::vector<ShellCommand> readShell(const SourcePtr& source, const ShellVariables& given,
                                    const std::function<bool(const std::vector<Node>&)>& wanted,
                                    const Reader& reader, Findings& findings) {
  if (source->storage().carriageReturns || source->storage().utf16) {
    findings
        .add("shell-syntax", {Origin::in(source, 0)},
             source->storage().utf16
                 ? "bash cannot run a script in UTF-16"
                 : "the script has Windows line ends, which bash takes as part of each line")
        .help("save it as UTF-8 with LF line ends (dos2unix)");
  }
  ScriptReader script(given, wanted, reader, findings);
  script.read(source);
  return script.takeCommands();
}

Node parseEnvFile(const SourcePtr& source) {
  Node env(Node::Kind::Object, Origin::in(source, 0));
  for (const std::string_view line : split(source->text(), "\n")) {
    if (trim(line).empty() || trim(line).starts_with('#')) {
      continue;
    }
    const std::size_t equals = line.find('=');
    if (equals == std::string_view::npos || !isVariableName(line.substr(0, equals))) {
      return {};
    }
    Origin origin =
        Origin::in(source, static_cast<std::size_t>(line.data() - source->text().data()));
    origin.offset += static_cast<std::uint32_t>(equals + 1);
    env.set(line.substr(0, equals), Node(line.substr(equals + 1), origin));
  }
  return env;
}

}  // namespace moeconf
