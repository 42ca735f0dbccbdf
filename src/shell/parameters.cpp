// Finds the values of variables, of arguments and of the items of arrays.
#include "shell/environment.hpp"
#include "shell/expander.hpp"

namespace moeconf::shell {
namespace {

/// The name is that of an argument or of a variable.
Value unknownValueOf(std::string_view name) {
  return Value::of(Hole::ofVariable(Hole::Kind::Runtime, name), {});
}

/// Whether the position of each of the first `count` items is known.
bool startsCertainly(const Values& items, std::size_t count) {
  return std::ranges::none_of(std::span(items).first(std::min(count, items.size())),
                              &Value::isUncertain);
}

}  // namespace

Expander::Found Expander::single(Value value) {
  Found found;
  value.isUncertain = false;
  found.items.push_back(std::move(value));
  return found;
}

Expander::Found Expander::find(std::string_view name, Index index) {
  if (!isVariableName(name)) {
    return findSpecial(name);
  }

  const Variable& variable = context_.variables[name];
  const bool wantsAll = index && oneOf(*index, {"@", "*"});
  if (wantsAll && variable.shape != Variable::Shape::Inherited) {
    return {.items = copyOfItems(name), .isList = true, .joins = index == "*"};
  }

  // `--var` stands for the caller, and also replaces what the script cannot know.
  const bool isUnknown =
      variable.shape == Variable::Shape::Scalar && !variable.items.front().isKnown();
  if (variable.shape == Variable::Shape::Inherited || isUnknown) {
    if (const auto given = context_.given.find(std::string(name)); given != context_.given.end()) {
      return single({given->second});
    }
  }

  if (variable.shape != Variable::Shape::Inherited) {
    return findItem(name, index.value_or("0"));
  }
  if (isSetByShell(name)) {
    return single(unknownValueOf(name));
  }

  // A caller can give no array.
  if (wantsAll) {
    return {.isList = true, .joins = index == "*"};
  }
  Found found = single(Value::of(Hole::ofVariable(Hole::Kind::Inherited, name), {}));
  found.isNotGiven = true;
  return found;
}

Expander::Found Expander::findSpecial(std::string_view name) {
  if (oneOf(name, {"@", "*"})) {
    if (context_.variables[kArguments].firstOwnArgument) {
      context_.assumptions.takeAsUnset("#");
      usedOwnArguments = true;
    }
    return {.items = copyOfItems(kArguments), .isList = true, .joins = name == "*"};
  }

  if (name == "#") {
    return single(countOfItems(kArguments));
  }
  if (name == "?" && context_.status == true) {
    return single({"0"});
  }
  if (const Number number = decimalNumber(name); number > 0) {
    return findArgument(*number);
  }
  return single(Value::of(Hole::ofExpression(formatted("${}", name)), {}));
}

Expander::Found Expander::findArgument(Int number) {
  const Variable& arguments = context_.variables[kArguments];
  const auto count = static_cast<std::size_t>(number);
  const bool isCertain = startsCertainly(arguments.items, count);

  if (isCertain && count <= arguments.items.size()) {
    context_.budget.spendOn(arguments.items[count - 1]);
    return single(arguments.items[count - 1]);
  }
  if (!arguments.firstOwnArgument) {
    return isCertain ? Found()
                     : single(Value::of(Hole::ofExpression(formatted("${}", number)), {}));
  }

  const std::string name = std::to_string(*arguments.firstOwnArgument + number - 1);
  Found found = single(Value::of(Hole::ofVariable(Hole::Kind::Argument, name), {}));
  found.isNotGiven = true;
  return found;
}

/// Nothing if it is not known. For an item that is not there, it is beyond the last.
std::optional<std::size_t> Expander::positionOf(std::string_view name, std::string_view index) {
  if (const Variable& map = context_.variables[name]; map.shape == Variable::Shape::Map) {
    context_.budget.spendBytes(map.keys.size());
    if (hasHole(index) || std::ranges::any_of(map.keys, hasHole)) {
      return std::nullopt;
    }
    return static_cast<std::size_t>(std::ranges::find(map.keys, index) - map.keys.begin());
  }

  const Number number = index == "0" ? 0 : calculate(index, *this, context_.budget).value;
  const Variable& list = context_.variables[name];
  if (!number) {
    return std::nullopt;
  }

  const Int position = *number < 0 ? *number + std::ssize(list.items) : *number;
  const std::size_t passed =
      *number < 0 ? list.items.size() : static_cast<std::size_t>(position) + 1;
  context_.budget.spendBytes(std::min(passed, list.items.size()));
  if (position < 0 || !startsCertainly(list.items, passed)) {
    return std::nullopt;
  }
  return static_cast<std::size_t>(position);
}

Expander::Found Expander::findItem(std::string_view name, std::string_view index) {
  const std::optional<std::size_t> position = positionOf(name, index);
  if (!position) {
    const std::string cause = nameOfHoleIn(index);
    return single(Value::of(Hole::ofExpression(formatted("${{{}[{}]}}", name, index), cause), {}));
  }

  const Values& items = context_.variables[name].items;
  if (*position >= items.size()) {
    return {};
  }

  Found found = single(items[*position]);
  Value& value = found.items.front();
  context_.budget.spendOn(value);

  // Only an assignment can go on extending what a variable has inherited.
  const auto passesItOn = [&] {
    return assignment_ != nullptr && (assignment_->name == name || extensionIn(value.text, name) ||
                                      extensionIn(value.text, assignment_->name));
  };
  if (!value.isKnown() && !passesItOn()) {
    value.text = withoutOptionalHoles(value.text);
  }
  return found;
}

Values Expander::copyOfItems(std::string_view name) {
  const Values& items = context_.variables[name].items;
  for (const Value& item : items) {
    context_.budget.spendOn(item);
  }
  return items;
}

Value Expander::countOfItems(std::string_view name) {
  const Variable& variable = context_.variables[name];
  context_.budget.spendBytes(variable.items.size());

  const bool isAssumed = !variable.firstOwnArgument || !variable.items.empty() ||
                         context_.assumptions.takeAsUnset("#");
  if (variable.isUncertain() || !isAssumed) {
    return Value::of(Hole::ofExpression(formatted("${{#{}[@]}}", name)), {});
  }
  return {std::to_string(variable.items.size())};
}

Values Expander::keysOf(std::string_view name) {
  const Variable& variable = context_.variables[name];
  context_.budget.spendSteps(variable.items.size());
  if (variable.isUncertain()) {
    return {
        {.text = Hole::ofExpression(formatted("${{!{}[@]}}", name)).mark(), .isUncertain = true}};
  }

  Values keys;
  for (std::size_t position = 0; position < variable.items.size(); ++position) {
    const bool isMap = variable.shape == Variable::Shape::Map;
    keys.push_back({isMap ? variable.keys[position] : std::to_string(position)});
  }
  return keys;
}

Value Expander::valueOf(std::string_view name) {
  Found found = find(name);
  return found.items.empty() ? Value() : std::move(found.items.front());
}

void Expander::setItem(std::string_view name, std::string_view index, Value value) {
  const std::optional<std::size_t> position = positionOf(name, index);

  Variable& array = context_.variables.change(name);
  const bool isMap = array.shape == Variable::Shape::Map;
  array.shape = isMap ? Variable::Shape::Map : Variable::Shape::List;

  if (position && *position < array.items.size()) {
    array.items[*position] = std::move(value);
  } else if (position == array.items.size()) {
    array.items.push_back(std::move(value));
    array.keys.resize(isMap ? array.items.size() : 0, std::string(index));
  } else {
    // Any item may have changed, or the array now has a gap.
    array.items = {
        {.text = unknownValueOf(name).text, .origin = value.origin, .isUncertain = true}};
    array.keys.assign(isMap ? 1 : 0, array.items.front().text);
  }
}

std::string Expander::textOfOperand(std::string_view name, Index index) {
  const Found found = find(name, index);
  return found.items.empty() ? "" : found.items.front().text;
}

void Expander::setOperand(std::string_view name, Index index, Number value) {
  Value text = value ? Value{std::to_string(*value)} : unknownValueOf(name);
  text.origin = context_.budget.place();

  if (index || context_.variables[name].shape > Variable::Shape::Scalar) {
    setItem(name, index.value_or("0"), std::move(text));
    return;
  }

  Variable& variable = context_.variables.change(name);
  variable.shape = Variable::Shape::Scalar;
  variable.items = {std::move(text)};
}

}  // namespace moeconf::shell
