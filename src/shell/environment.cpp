#include "shell/environment.hpp"

namespace moeconf::shell {
namespace {

/// The character next to the inherited value, if lists are usually divided by it.
std::optional<std::string> usualSeparator(const std::string& before, const std::string& after) {
  constexpr std::string_view kSeparators = ": ,;";

  const char neighbour = before.empty() ? after.front() : before.back();
  if (!holds(kSeparators, neighbour)) {
    return std::nullopt;
  }
  return std::string(1, neighbour);
}

std::optional<Extension> extensionOf(std::string before, const Hole& own, std::string after) {
  before += own.before;
  after.insert(0, own.after);
  if (before.empty() && after.empty()) {
    return std::nullopt;
  }

  const std::string& named = own.before.empty() ? own.after : own.before;
  const std::optional<std::string> divider = named.empty() ? usualSeparator(before, after) : named;
  if (!divider) {
    return std::nullopt;
  }

  const std::size_t length = divider->size();
  const bool fitsBefore = before.empty() || (before.size() > length && before.ends_with(*divider));
  const bool fitsAfter = after.empty() || (after.size() > length && after.starts_with(*divider));
  if (!fitsBefore || !fitsAfter) {
    return std::nullopt;
  }

  Extension result{.separator = *divider};
  if (!before.empty()) {
    result.prepend = before.substr(0, before.size() - length);
  }
  if (!after.empty()) {
    result.append = after.substr(length);
  }
  return result;
}

Node exportedValue(std::string_view name, const Variable& variable) {
  const Value& value = variable.items.front();
  if (variable.exported == Variable::Export::InSomeBranches) {
    return Node::unknown(asWritten(value.text), value.origin);
  }
  if (value.isKnown()) {
    return {value.text, value.origin};
  }
  if (const std::optional<Extension> extension = extensionIn(value.text, name)) {
    return launchNode(*extension, value.origin);
  }

  // `X=${X:-}` only keeps `set -u` from failing.
  const Value plain{withoutOptionalHoles(value.text), value.origin};
  return plain.text.empty() ? Node() : plain.node();
}

}  // namespace

std::optional<Extension> extensionIn(std::string_view text, std::string_view name) {
  std::optional<Hole> own;
  std::string before;
  std::string after;

  for (const Segment& segment : segmentsOf(text)) {
    if (!segment.hole) {
      (own ? after : before) += segment.text;
      continue;
    }

    const Hole::Kind kind = segment.hole->kind;
    const bool isInherited = kind == Hole::Kind::Inherited || kind == Hole::Kind::Optional;
    if (own || !isInherited || segment.hole->name != name) {
      return std::nullopt;
    }
    own = segment.hole;
  }
  return own ? extensionOf(std::move(before), *own, std::move(after)) : std::nullopt;
}

bool isSearchPath(std::string_view variable) {
  return variable.ends_with("PATH") || variable == "LD_PRELOAD";
}

Node Environment::forNextCommand() {
  // A host's script has at most 16 servers, with fewer than 100 variables each.
  constexpr std::size_t kMostCopiedVariables = 50'000;

  if (!variables_.changed && essential_ && copiedVariables_ > kMostCopiedVariables) {
    variables_.changed.emplace();
    for (const auto& entry : variables_.all()) {
      variables_.changed->insert(entry.first);
    }
  }
  return variables_.changed ? essentialAndChanged() : everything();
}

Node Environment::everything() {
  Node env = Node::object();
  const auto isExported = [](const auto& entry) {
    return entry.second.exported != Variable::Export::No;
  };
  env.reserve(static_cast<std::size_t>(std::ranges::count_if(variables_.all(), isExported)));

  for (const auto& [name, variable] : variables_.all()) {
    addIfExported(env, name, variable);
  }
  copiedVariables_ += variables_.all().size();
  return env;
}

Node Environment::essentialAndChanged() {
  Node env = Node::object();
  for (const std::string& name : *variables_.changed) {
    addIfExported(env, name, variables_[name]);
  }

  std::erase_if(*variables_.changed, [&](const std::string& name) {
    const bool isExported = env[name].present();
    const bool stays = isExported && essential_(name);
    omitsVariables_ = omitsVariables_ || (isExported && !stays);
    return !stays;
  });
  return env;
}

void Environment::addIfExported(Node& env, std::string_view name, const Variable& variable) {
  // Bash exports no array.
  if (variable.exported == Variable::Export::No || variable.shape != Variable::Shape::Scalar) {
    return;
  }

  budget_.spendOn(variable.items.front());
  if (Node value = exportedValue(name, variable); value.present()) {
    env.append(name, std::move(value));
  }
}

}  // namespace moeconf::shell
