#include "runtimes/vllm/flag_numbers.hpp"

#include <cmath>

#include "rules/rules.hpp"
#include "runtimes/vllm/flags.hpp"

namespace moeconf::vllm {
namespace {

/// Python takes one underscore between any two digits.
std::string withoutDigitSeparators(std::string_view text) {
  std::string result;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const bool isInside = i > 0 && i + 1 < text.size();
    if (text[i] != '_' || !isInside || !isDigit(text[i - 1]) || !isDigit(text[i + 1])) {
      result += text[i];
    }
  }
  return result;
}

/// The spelling that our own readers of numbers take.
std::string plainSpelling(std::string_view text) {
  const std::string joined = withoutDigitSeparators(trim(text));
  std::string_view digits = joined;

  const bool isNegative = digits.starts_with('-');
  if (isNegative || digits.starts_with('+')) {
    digits.remove_prefix(1);
  }
  while (digits.size() > 1 && digits[0] == '0' && isDigit(digits[1])) {
    digits.remove_prefix(1);
  }
  return (isNegative ? "-" : "") + std::string(digits);
}

std::optional<Node> numberOfForm(FlagForm form, const Node& value) {
  if (form == FlagForm::Number) {
    const auto real = pythonReal(value.text());
    return real ? std::optional(Node(*real, value.origin)) : std::nullopt;
  }
  const auto whole =
      form == FlagForm::Size ? scaledInteger(value.text()) : pythonInteger(value.text());
  return whole ? std::optional(Node(*whole, value.origin)) : std::nullopt;
}

std::string_view wantedText(FlagForm form) {
  switch (form) {
    case FlagForm::Number:
      return "a number";
    case FlagForm::Size:
      return "a whole number, which may end in k, M or G";
    default:
      return "a whole number";
  }
}

void refuseValue(Node& value, std::string message, std::string help, Findings& findings) {
  findings.add("flag-value", {value}, std::move(message)).help(std::move(help));
  value.become(Node(Node::Kind::Unknown, value.origin));
}

void readNumberValue(Node& value, const std::string& name, FlagForm form, WrittenAs writtenAs,
                     Findings& findings) {
  const bool isReadAlready = value.integer() || (form == FlagForm::Number && value.number());
  // Where a value is optional, vLLM takes `None` and empty text for "not set". The table tells
  // where that is.
  if (!value.isScalar() || isReadAlready || oneOf(value.text(), {"None", ""})) {
    return;
  }

  if (auto number = numberOfForm(form, value)) {
    value.become(std::move(*number));
  } else if (!reportPlaceholder(Text(value), name, writtenAs != WrittenAs::Spec, findings)) {
    refuseValue(value, formatted("{} must be {}, not {}", name, wantedText(form), shown(value)),
                numberHelp(value.text()), findings);
  }
}

/// The parser takes a word with a space for a value, whatever it starts with.
bool isTakenForFlag(const Node& item) {
  return isFlag(item.text()) && !contains(item.text(), " ");
}

void readFlagValue(Node& flag, WrittenAs writtenAs, Findings& findings) {
  const FlagForm form = formOfFlag(flag.key());
  const std::string name = "--" + flag.key();

  if (takesOneValue(form) && flag.isTrue()) {
    refuseValue(flag, name + " has no value", "give one, or remove the flag", findings);
  } else if (takesOneValue(form) && flag.size() > 1) {
    refuseValue(flag, name + " takes one value, not a list",
                "give one value; if it is JSON, put it in single quotes", findings);
  } else if (std::ranges::any_of(flag, isTakenForFlag)) {
    refuseValue(flag, name + " has an item that starts with a dash, and so is read as a flag",
                "remove the dash", findings);
  } else if (form == FlagForm::WholeNumbers && flag.isArray()) {
    for (Node& item : flag) {
      readNumberValue(item, name, form, writtenAs, findings);
    }
  } else if (takesNumbers(form)) {
    readNumberValue(flag, name, form, writtenAs, findings);
  }
}

}  // namespace

std::optional<Int> pythonInteger(std::string_view text) {
  const std::string plain = plainSpelling(text);
  return containsAny(plain, {",", "_"}) ? std::nullopt : parseInteger(plain);
}

std::optional<double> pythonReal(std::string_view text) {
  return parseNumber(plainSpelling(text));
}

std::optional<Int> scaledInteger(std::string_view text) {
  constexpr std::string_view kSuffixes = "kmgt";
  constexpr double kDecimalStep = 1000;
  constexpr double kBinaryStep = 1024;
  // This keeps the result within an integer.
  constexpr double kLargestSize = 1e18;

  text = trim(text);
  const std::size_t power = text.empty() ? kSuffixes.npos : kSuffixes.find(lower(text).back());
  if (power == std::string_view::npos) {
    return pythonInteger(text);
  }

  // Only a decimal suffix may follow a fraction.
  const bool isDecimal = holds(kSuffixes, text.back());
  const std::string_view amount = text.substr(0, text.size() - 1);
  const bool hasRightForm =
      amount.find_first_not_of(isDecimal ? "0123456789." : "0123456789") == std::string_view::npos;
  const auto number = pythonReal(amount);
  if (!hasRightForm || !number) {
    return std::nullopt;
  }

  const double size = *number * std::pow(isDecimal ? kDecimalStep : kBinaryStep, power + 1);
  return size < kLargestSize ? std::optional(static_cast<Int>(size)) : std::nullopt;
}

std::string numberHelp(std::string_view text) {
  constexpr double kPercent = 100;

  text = trim(text);
  if (text.empty() || !isDigit(text.front())) {
    return {};
  }
  if (const auto share = pythonReal(text.substr(0, text.size() - 1)); text.ends_with('%')) {
    return share > 1 ? formatted("write {:g}", *share / kPercent) : "remove the %";
  }
  if (isLetter(text.back())) {
    return "write the number in full, without a unit";
  }
  return contains(text, ",") ? "write no comma: decimals take a point, and a list takes spaces"
                             : "";
}

void readFlagValues(Node& flags, WrittenAs writtenAs, Findings& findings) {
  for (Node& flag : flags) {
    if (!flag.isObject() && !flag.integer()) {
      readFlagValue(flag, writtenAs, findings);
    }
  }
}

}  // namespace moeconf::vllm
