#include "cli/flag.hpp"

#include "cli/exit.hpp"

namespace moeconf::cli {
namespace {

/// True for `KEY=`.
bool assignsNothing(std::string_view assignment) {
  return assignment.ends_with('=') && assignment.find('=') == assignment.size() - 1;
}

}  // namespace

Strings Flag::choices() const {
  if (!value || !contains(*value, "|")) {
    return {};
  }
  const auto words = split(*value, "|");
  return {words.begin(), words.end()};
}

std::string Flag::description() const {
  if (valuesInHelp == nullptr) {
    return std::string(help);
  }
  return formatted("{}: {}", help, listed(valuesInHelp()));
}

void Flag::check(const std::string& given) const {
  const bool isEmpty =
      trim(given).empty() || (takesAssignment() && !mayAssignNothing && assignsNothing(given));
  if (isEmpty) {
    throw Failure(
        formatted("{} {} has an empty value; is a shell variable unset?", name, inQuotes(given)));
  }

  if (given.starts_with("--")) {
    throw Failure(
        formatted("{} has no value before {}; is a shell variable unset?", name, inQuotes(given)));
  }

  if (takesAssignment() && !contains(given, "=")) {
    throw Failure(formatted("{} takes {}, not {}", name, *value, inQuotes(given)));
  }

  const Strings allowed = choices();
  if (!allowed.empty() && !holds(allowed, given)) {
    throw Failure(formatted("{} takes {}, not {}", name, listed(allowed), inQuotes(given)));
  }
}

void Arguments::add(const Flag& flag, const std::string& value) {
  if (flag.isSwitch()) {
    values_.try_emplace(flag.name);
    return;
  }

  if (has(flag) && !flag.repeats) {
    throw Failure(formatted("{} is given twice", flag.name));
  }
  flag.check(value);
  values_[flag.name].push_back(value);
}

std::optional<std::string> Arguments::value(const Flag& flag) const {
  if (!has(flag)) {
    return std::nullopt;
  }
  return values_.at(flag.name).at(0);
}

Strings Arguments::values(const Flag& flag) const {
  if (!has(flag)) {
    return {};
  }
  return values_.at(flag.name);
}

Format Arguments::format(const Flag& flag) const {
  const std::string name = value(flag).value_or(flag.choices().at(0));
  return enumNamed<Format>(name).value();
}

std::optional<std::string> Arguments::firstOperand() const {
  if (operands.empty()) {
    return std::nullopt;
  }
  return operands.front();
}

}  // namespace moeconf::cli
