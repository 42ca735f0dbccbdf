#include "shell/variables.hpp"

#include <algorithm>

namespace moeconf::shell {
namespace {

bool holdsItself(std::string_view name, const Expansion& value) {
  return value.inheritance && value.inheritance->variable == name;
}

/// The exported value of a variable that is built from its own inherited value.
Node valueAroundItself(const Inheritance& inheritance, const ShellWord& word) {
  if (const auto extension = inheritance.extension()) {
    return launchNode(*extension, word.origin);
  }

  if (inheritance.hasFallback && inheritance.addsText()) {
    return Node::unknown(
        formatted("{}${{{}:-...}}{}", inheritance.before, inheritance.variable, inheritance.after),
        word.origin);
  }

  // `X=${X:-}` only keeps `set -u` from failing.
  const bool changesNothing = !word.isUnknown && word.text.empty();
  return changesNothing ? Node() : word.node();
}

}  // namespace

bool ExpansionBudget::exhausted() {
  constexpr std::size_t kMostMebibytes = 128;

  if (spentBytes_ > kMostMebibytes * kMebibyte && !reported_) {
    findings_
        .add("limit", {Origin::in(currentFile_, 0)},
             formatted("the script's variables expand beyond the limit of {} MiB", kMostMebibytes))
        .help("look for a variable that doubles, or divide the commands among several scripts");
    reported_ = true;
  }
  return reported_;
}

Variables::Variables(const ShellVariables& given, const Branches& branches,
                     const VariableFilter& essential, ExpansionBudget& budget)
    : given_(given.begin(), given.end()),
      branches_(branches),
      essential_(essential),
      budget_(budget) {}

const Expansion* Variables::scriptValue(std::string_view name) {
  const auto found = variables_.find(name);
  if (found == variables_.end()) {
    return nullptr;
  }
  return valueIfUsable(name, found->second);
}

const Expansion* Variables::valueIfUsable(std::string_view name, const Variable& variable) {
  if (!branches_.isOpen(variable.branch)) {
    return nullptr;
  }
  for (const ShellWord& word : variable.value.words) {
    budget_.spend(word.text);
  }

  if (const auto& inheritance = variable.value.inheritance) {
    budget_.spend(inheritance->before);
    budget_.spend(inheritance->after);
  }

  const bool isKnown = variable.value.unknowns.empty();
  if (isKnown && budget_.exhausted()) {
    return &nothing_;
  }
  if (!isKnown && given_.contains(name)) {
    return nullptr;
  }
  return &variable.value;
}

std::optional<std::string_view> Variables::substitute(
    std::string_view name, std::optional<std::string_view> fallback) const {
  if (const auto found = given_.find(name); found != given_.end()) {
    return found->second;
  }
  if (variables_.contains(name)) {
    return std::nullopt;
  }
  return fallback;
}

bool Variables::isInherited(std::string_view name) const {
  const bool isTouched =
      variables_.contains(name) || unset_.contains(name) || given_.contains(name);
  return !isTouched && isVariableName(name) && !isSetByShell(name);
}

void Variables::forgetReplacedVariables(ShellCommand& command) const {
  for (ShellWord& word : command.words) {
    if (word.isInherited && replaced_.contains(word.expression)) {
      word = ShellWord::unknown(word.origin, word.node().expression());
    }
  }

  for (Node& value : command.env) {
    const auto variable = value.inheritedVariable();
    if (variable && replaced_.contains(*variable)) {
      value.become(Node::unknown(value.expression(), value.origin));
    }
  }
}

Node Variables::environment() {
  // A host's script has at most 16 servers, with fewer than 100 variables each.
  constexpr std::size_t kMostCopiedVariables = 50'000;

  if (!shortList_ && essential_ && copiedVariables_ > kMostCopiedVariables) {
    shortList_.emplace();
    for (const auto& entry : variables_) {
      shortList_->insert(entry.first);
    }
  }
  return shortList_ ? shortEnvironment() : wholeEnvironment();
}

Node Variables::wholeEnvironment() {
  Node env = Node::object();
  const auto isExported = [](const auto& entry) { return entry.second.exported; };
  env.reserve(static_cast<std::size_t>(std::ranges::count_if(variables_, isExported)));

  for (const auto& [name, variable] : variables_) {
    addIfExported(env, name, variable);
  }
  copiedVariables_ += variables_.size();
  return env;
}

Node Variables::shortEnvironment() {
  Node env = Node::object();
  for (const std::string& name : *shortList_) {
    if (const auto found = variables_.find(name); found != variables_.end()) {
      addIfExported(env, name, found->second);
    }
  }

  std::erase_if(*shortList_, [&](const std::string& name) {
    const bool isExported = env[name].present();
    const bool stays = isExported && essential_(name);
    omitsVariables_ = omitsVariables_ || (isExported && !stays);
    return !stays;
  });
  return env;
}

void Variables::addIfExported(Node& env, std::string_view name, const Variable& variable) {
  // Bash exports no array.
  if (!variable.exported || variable.value.isArray) {
    return;
  }

  budget_.spend(name);
  if (Node value = exportedValue(name, variable); value.present()) {
    env.append(name, std::move(value));
  }
}

Node Variables::exportedValue(std::string_view name, const Variable& variable) {
  const ShellWord& word = variable.value.words.front();
  const Expansion* value = valueIfUsable(name, variable);

  if (value == nullptr) {
    if (const auto text = substitute(name, std::nullopt)) {
      return {*text, word.origin};
    }
    // It was set in a branch that has ended.
    return Node::unknown(word.isUnknown ? word.node().expression() : word.text, word.origin);
  }

  if (value->words.empty()) {
    return {};
  }
  return holdsItself(name, *value) ? valueAroundItself(*value->inheritance, word) : word.node();
}

Variables::Variable& Variables::assign(std::string_view name, Expansion value) {
  // After `ip=$(hostname -I)`, the user can supply `--var ip=...`, but not the substitution.
  const bool dependsOnSubstitution =
      !value.unknowns.empty() && !madeOf(value.unknowns.front(), "_");
  if (dependsOnSubstitution) {
    value.unknowns = {std::string(name)};
  }

  const bool extendsItself = holdsItself(name, value);
  if (!extendsItself) {
    replaced_.emplace(name);
  }
  const bool extendsSearchPath =
      extendsItself && isSearchPath(name) && value.inheritance->extension().has_value();

  Variable& variable = findOrAdd(name);
  variable.exported = variable.exported || extendsSearchPath || exportedEarly_.contains(name);
  variable.value = std::move(value);
  variable.branch = branches_.current();
  return variable;
}

void Variables::makeUnknown(std::string_view name, const Origin& origin) {
  Expansion value;
  value.words.push_back(ShellWord::unknown(origin, formatted("${{{}}}", name)));
  value.unknowns.emplace_back(name);
  assign(name, std::move(value));
}

void Variables::setFromEnvFile(const Node& entry) {
  replaced_.insert(entry.key());
  Variable& variable = findOrAdd(entry.key());
  variable = {.exported = true, .branch = Branches::kTopLevel};
  variable.value.words.push_back({entry.text(), entry.origin});
}

void Variables::markExported(std::string_view name) {
  if (variables_.contains(name)) {
    findOrAdd(name).exported = true;
  } else {
    exportedEarly_.emplace(name);
  }
}

void Variables::stopExporting(std::string_view name) {
  exportedEarly_.erase(std::string(name));
  if (const auto found = variables_.find(name); found != variables_.end()) {
    found->second.exported = false;
  }
}

void Variables::unset(std::string_view name) {
  stopExporting(name);
  erase(name);
  unset_.emplace(name);
}

void Variables::erase(std::string_view name) {
  if (const auto found = variables_.find(name); found != variables_.end()) {
    variables_.erase(found);
  }
}

Variables::Saved Variables::save(std::string_view name) const {
  Saved saved{std::string(name), std::nullopt};
  if (const auto found = variables_.find(name); found != variables_.end()) {
    saved.variable = found->second;
  }
  return saved;
}

void Variables::restore(Saved saved) {
  if (saved.variable) {
    findOrAdd(saved.name) = std::move(*saved.variable);
  } else {
    erase(saved.name);
  }
}

Variables::Variable& Variables::findOrAdd(std::string_view name) {
  if (shortList_) {
    shortList_->emplace(name);
  }
  return variables_[std::string(name)];
}

}  // namespace moeconf::shell
