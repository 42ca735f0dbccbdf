#include "shell/variables.hpp"

#include <algorithm>

namespace moeconf::shell {

bool ExpansionBudget::exhausted() {
  constexpr std::size_t kMostBytes = 32 * kMebibyte;

  if (spentBytes_ > kMostBytes && !reported_) {
    findings_.add("limit", {Origin::in(currentFile_, 0)},
                  "the script's variables expand beyond the limit of 32 MiB");
    reported_ = true;
  }
  return reported_;
}

Variables::Variables(const ShellVariables& given, const Branches& branches, ExpansionBudget& budget)
    : given_(given.begin(), given.end()), branches_(branches), budget_(budget) {}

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

Node Variables::environment() {
  Node env = Node::object();
  const auto isExported = [](const auto& entry) { return entry.second.exported; };
  env.reserve(static_cast<std::size_t>(std::ranges::count_if(variables_, isExported)));

  for (const auto& [name, variable] : variables_) {
    budget_.spend();
    if (!variable.exported || variable.value.words.empty()) {
      continue;
    }

    const Origin& origin = variable.value.words.front().origin;
    if (const Expansion* value = valueIfUsable(name, variable)) {
      if (!value->words.empty()) {
        env.append(name, value->words.front().node());
      }
    } else if (const auto text = substitute(name, std::nullopt)) {
      env.append(name, Node(*text, origin));
    } else {
      env.append(name, Node(Node::Kind::Unknown, origin));
    }
  }
  return env;
}

Variables::Variable& Variables::assign(std::string_view name, Expansion value) {
  // After `ip=$(hostname -I)`, the user can supply `--var ip=...`, but not the substitution.
  const bool dependsOnSubstitution =
      !value.unknowns.empty() && !madeOf(value.unknowns.front(), "_");
  if (dependsOnSubstitution) {
    value.unknowns = {std::string(name)};
  }

  Variable& variable = findOrAdd(name);
  variable.value = std::move(value);
  variable.branch = branches_.current();
  return variable;
}

void Variables::makeUnknown(std::string_view name, const Origin& origin) {
  Expansion value;
  value.words.push_back(ShellWord::unknown(origin));
  value.unknowns.emplace_back(name);
  assign(name, std::move(value));
}

void Variables::setFromEnvFile(const Node& entry) {
  Variable& variable = findOrAdd(entry.key());
  variable = {.exported = true, .branch = Branches::kTopLevel};
  variable.value.words.push_back({entry.text(), entry.origin});
}

void Variables::markExported(std::string_view name) {
  if (const auto found = variables_.find(name); found != variables_.end()) {
    found->second.exported = true;
  }
}

void Variables::unset(std::string_view name) {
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
    unset(saved.name);
  }
}

Variables::Variable& Variables::findOrAdd(std::string_view name) {
  return variables_[std::string(name)];
}

}  // namespace moeconf::shell
