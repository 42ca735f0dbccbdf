#include "runtimes/vllm/setting.hpp"

#include <cmath>

#include "runtimes/vllm/flag_numbers.hpp"

namespace moeconf::vllm {
namespace {

/// Far above any real size. It keeps a count within an integer.
constexpr double kLargestCount = 1e15;

Setting asWritten(const Node& value) {
  if (value.isContainer()) {
    return {.kind = Setting::Kind::Container, .number = static_cast<double>(value.size())};
  }
  if (const auto flag = value.boolean()) {
    return Setting::ofBool(*flag);
  }
  if (const auto number = value.number()) {
    return Setting::ofNumber(*number);
  }
  return Setting::ofText(value.text());
}

}  // namespace

std::optional<bool> looseBoolean(const Node& value) {
  if (const auto flag = value.boolean()) {
    return flag;
  }

  const std::string word = lower(value.text());
  if (oneOf(word, {"1", "true", "t", "yes", "y", "on"})) {
    return true;
  }
  if (oneOf(word, {"0", "false", "f", "no", "n", "off"})) {
    return false;
  }
  return std::nullopt;
}

std::optional<double> looseNumber(const Node& value, OptionType type) {
  if (!value.isString()) {
    return value.boolean() ? std::optional(value.isTrue() ? 1.0 : 0.0) : value.number();
  }
  if (type == OptionType::Number) {
    return pythonReal(value.text());
  }
  return type == OptionType::Integer ? pythonInteger(value.text()) : scaledInteger(value.text());
}

Setting Setting::of(const Node& value, OptionType type) {
  if (value.isUnknown()) {
    return {};
  }
  if (!value.present() || value.isNull()) {
    return null();
  }
  if (value.isContainer()) {
    return asWritten(value);
  }

  switch (type) {
    case OptionType::Switch:
    case OptionType::Toggle:
    case OptionType::Bool: {
      const auto flag = looseBoolean(value);
      return flag ? ofBool(*flag) : Setting();
    }
    case OptionType::Integer:
    case OptionType::Number:
    case OptionType::Size:
    case OptionType::Length: {
      const auto number = looseNumber(value, type);
      return number ? ofNumber(*number) : Setting();
    }
    default:
      return asWritten(value);
  }
}

Count Setting::count() const {
  const bool isCount = kind == Kind::Number && std::abs(number) < kLargestCount;
  return {isCount ? std::optional(static_cast<Int>(number)) : std::nullopt,
          source != nullptr ? source->origin : Origin::engineDefault()};
}

bool Setting::equals(const Setting& other) const {
  if (isNumeric() && other.isNumeric()) {
    return number == other.number;
  }
  if (kind == Kind::Text || other.kind == Kind::Text) {
    const auto isSpelt = [](Kind each) { return each == Kind::Text || each == Kind::Number; };
    return isSpelt(kind) && isSpelt(other.kind) && spelt() == other.spelt();
  }
  return kind == Kind::Null && other.kind == Kind::Null;
}

std::string Setting::spelt() const {
  switch (kind) {
    case Kind::Unknown:
      return "an unknown value";
    case Kind::Null:
      return "none";
    case Kind::Bool:
      return isOn() ? "true" : "false";
    case Kind::Number:
      return formatted("{}", number);
    case Kind::Text:
      return text;
    case Kind::Container:
      return source != nullptr ? shown(*source) : "a list";
  }
  return {};
}

}  // namespace moeconf::vllm
