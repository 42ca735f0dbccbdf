// The operators of expressions. A result is unknown if it depends on an unknown value.
#include <cmath>
#include <numeric>

#include "runtimes/vllm/settings.hpp"

namespace moeconf::vllm {
namespace {

/// `decisive` is the value of one side that settles the result: true for `or`, false for `and`.
bool settles(const Setting& side, bool decisive) {
  return decisive ? side.isOn() : side.isOff();
}

/// The items of a list, of a text such as `20,20,21`, or of a flag that has a single word.
std::vector<Setting> itemsOf(const Setting& list) {
  std::vector<Setting> items;
  if (list.kind == Setting::Kind::Container && list.source != nullptr) {
    for (const Node& item : *list.source) {
      items.push_back(Setting::of(item, OptionType::Integer));
    }
  } else if (list.kind == Setting::Kind::Text) {
    for (const std::string_view word : split(list.text, ",")) {
      items.push_back(Setting::of(Node(word), OptionType::Integer));
    }
  } else if (list.isNumeric()) {
    items.push_back(list);
  }
  return items;
}

Setting summarise(Operation operation, const std::vector<Setting>& items) {
  if (items.empty() || !std::ranges::all_of(items, &Setting::isNumeric)) {
    return Setting::null();
  }

  if (operation == Operation::Sum) {
    const auto add = [](double sum, const Setting& item) { return sum + item.number; };
    return Setting::ofNumber(std::accumulate(items.begin(), items.end(), 0.0, add));
  }
  const auto [smallest, largest] = std::ranges::minmax_element(items, {}, &Setting::number);
  return Setting::ofNumber((operation == Operation::Smallest ? smallest : largest)->number);
}

Setting applyUnary(Operation operation, Setting value) {
  switch (operation) {
    case Operation::Not:
      return Setting::ofBool(!value.isOn());
    case Operation::Given:
      return Setting::ofBool(value.source != nullptr);
    case Operation::Lower:
      value.text = lower(value.text);
      return value;
    case Operation::Count:
      return Setting::ofNumber(static_cast<double>(itemsOf(value).size()));
    default:
      return summarise(operation, itemsOf(value));
  }
}

bool hasPart(const Setting& whole, const Setting& part) {
  if (whole.kind != Setting::Kind::Container || whole.source == nullptr) {
    return whole.kind == Setting::Kind::Text ? contains(whole.text, part.spelt())
                                             : whole.equals(part);
  }
  if (whole.source->isObject()) {
    return (*whole.source)[part.spelt()].present();
  }
  return std::ranges::any_of(*whole.source, [&](const Node& item) {
    return Setting::of(item, OptionType::Any).equals(part);
  });
}

bool isOrdered(Operation operation, double left, double right) {
  switch (operation) {
    case Operation::Below:
      return left < right;
    case Operation::AtMost:
      return left <= right;
    case Operation::Above:
      return left > right;
    default:
      return left >= right;
  }
}

Setting calculate(Operation operation, double left, double right) {
  switch (operation) {
    case Operation::Add:
      return Setting::ofNumber(left + right);
    case Operation::Subtract:
      return Setting::ofNumber(left - right);
    case Operation::Multiply:
      return Setting::ofNumber(left * right);
    case Operation::Divide:
      return right == 0 ? Setting() : Setting::ofNumber(std::floor(left / right));
    default:
      return right == 0 ? Setting() : Setting::ofNumber(std::fmod(left, right));
  }
}

Setting applyBinary(Operation operation, const Setting& left, const Setting& right) {
  const bool areNumbers = left.isNumeric() && right.isNumeric();

  switch (operation) {
    case Operation::Equal:
      return Setting::ofBool(left.equals(right));
    case Operation::Unequal:
      return Setting::ofBool(!left.equals(right));
    case Operation::Has:
      return Setting::ofBool(hasPart(left, right));
    case Operation::Ends:
      return Setting::ofBool(left.kind == Setting::Kind::Text && left.text.ends_with(right.text));
    case Operation::Below:
    case Operation::AtMost:
    case Operation::Above:
    case Operation::AtLeast:
      return Setting::ofBool(areNumbers && isOrdered(operation, left.number, right.number));
    default:
      return areNumbers ? calculate(operation, left.number, right.number) : Setting();
  }
}

}  // namespace

Setting Settings::evaluate(const Expression& expression, Scope& scope) const {
  const Operation operation = expression.operation;
  const auto operand = [&](std::size_t index) {
    return evaluate(expression.operands.at(index), scope);
  };

  switch (operation) {
    case Operation::Number:
      return Setting::ofNumber(parseNumber(expression.word).value());
    case Operation::Text:
      return Setting::ofText(expression.word);
    case Operation::Name:
      return named(expression.word, scope);
    case Operation::During:
      return Setting::ofBool(Releases(expression.word).surelyHas(release_.judgedAs));
    default:
      break;
  }

  Setting first = operand(0);
  if (operation == Operation::Or || operation == Operation::And) {
    const bool decisive = operation == Operation::Or;
    if (settles(first, decisive)) {
      return first;
    }
    Setting second = operand(1);
    return first.isKnown() || settles(second, decisive) ? second : first;
  }

  if (!first.isKnown()) {
    return first;
  }
  if (operation == Operation::If) {
    return operand(first.isOn() ? 1 : 2);
  }
  if (operation == Operation::FirstGiven) {
    return first.source != nullptr ? first : operand(1);
  }
  if (operation == Operation::In) {
    const auto isFirst = [&](const Expression& item) {
      return evaluate(item, scope).equals(first);
    };
    return Setting::ofBool(
        std::any_of(expression.operands.begin() + 1, expression.operands.end(), isFirst));
  }
  if (expression.operands.size() == 1) {
    return applyUnary(operation, std::move(first));
  }

  const Setting second = operand(1);
  return second.isKnown() ? applyBinary(operation, first, second) : second;
}

}  // namespace moeconf::vllm
