#include "shell/text_commands.hpp"

#include "document/path.hpp"
#include "shell/arithmetic.hpp"

namespace moeconf::shell {
namespace {

Value asLine(Value text) {
  text.append("\n", {});
  return text;
}

std::optional<Value> printedByEcho(ValueSpan arguments) {
  std::string options;
  while (!arguments.empty() && oneOf(arguments.front().text, {"-n", "-e", "-ne", "-en"})) {
    options += arguments.front().text;
    arguments = arguments.subspan(1);
  }

  Value text = joined(arguments, " ");
  if (holds(options, 'e') && contains(text.text, "\\")) {
    return std::nullopt;
  }
  return holds(options, 'n') ? text : asLine(std::move(text));
}

std::optional<Value> printedBySeq(ValueSpan arguments, Budget& budget) {
  std::string separator = "\n";
  if (!arguments.empty() && arguments.front().text.starts_with("-s")) {
    const bool isApart = arguments.front().text == "-s" && arguments.size() > 1;
    separator = isApart ? arguments[1].text : arguments.front().text.substr(2);
    arguments = arguments.subspan(isApart ? 2 : 1);
  }

  std::vector<Int> numbers;
  for (const Value& argument : arguments) {
    const Number number = decimalNumber(argument.text);
    if (!number) {
      return std::nullopt;
    }
    numbers.push_back(*number);
  }
  if (numbers.empty() || numbers.size() > 3 || (numbers.size() == 3 && numbers[1] == 0)) {
    return std::nullopt;
  }

  Value text;
  for (const Int number :
       numbersFromTo(numbers.size() > 1 ? numbers.front() : 1, numbers.size() == 3 ? numbers[1] : 1,
                     numbers.back(), budget)) {
    budget.spendBytes(separator.size());
    text.text += (text.text.empty() ? "" : separator) + std::to_string(number);
  }
  return text.text.empty() ? text : asLine(std::move(text));
}

/// For one character in place of another, or for one to delete.
std::optional<Value> printedByTr(ValueSpan arguments, const Value* input) {
  if (arguments.size() != 2 || input == nullptr || !input->isKnown()) {
    return std::nullopt;
  }

  const std::string first = replaced(arguments[0].text, "\\n", "\n");
  const std::string second = replaced(arguments[1].text, "\\n", "\n");
  if (second.size() != 1 || (first.size() != 1 && first != "-d")) {
    return std::nullopt;
  }
  return Value{first == "-d" ? replaced(input->text, second, "")
                             : replaced(input->text, first, second)};
}

std::optional<Value> printedByExpr(ValueSpan arguments) {
  constexpr Int kLargestFactor = Int{1} << 31U;

  const Number left = arguments.size() == 3 ? decimalNumber(arguments[0].text) : std::nullopt;
  const Number right = left ? decimalNumber(arguments[2].text) : std::nullopt;
  if (!right || std::max(std::abs(*left), std::abs(*right)) > kLargestFactor) {
    return std::nullopt;
  }

  const std::string& sign = arguments[1].text;
  if (sign == "+" || sign == "-") {
    return asLine({std::to_string(sign == "+" ? *left + *right : *left - *right)});
  }
  if (sign == "*" || (sign == "/" && *right != 0)) {
    return asLine({std::to_string(sign == "*" ? *left * *right : *left / *right)});
  }
  return std::nullopt;
}

std::optional<Value> printedOfPath(std::string_view command, ValueSpan arguments) {
  if (arguments.size() != 1 || !arguments.front().isKnown()) {
    return std::nullopt;
  }

  const std::string& path = arguments.front().text;
  if (path.size() < 2 || path != normalPath(path) || path.starts_with('-')) {
    return std::nullopt;
  }
  const std::string part = command == "basename" ? baseName(path) : parentPath(path);
  return asLine({part.empty() ? "." : part});
}

/// As `%q` writes it. A hole stays as it is.
std::optional<std::string> quotedForShell(const std::string& text) {
  std::string quoted = text.empty() ? "''" : "";
  for (const Segment& segment : segmentsOf(text)) {
    for (const char character : segment.text) {
      if (character < ' ' || character == '~' || character == '#') {
        return std::nullopt;
      }
      if (!segment.hole && holds(std::string_view(" !\"$&'()*,;<>?[\\]^`{|}"), character)) {
        quoted += '\\';
      }
      quoted += character;
    }
  }
  return quoted;
}

/// Adds what a directive such as `%s` prints. Returns false if that is not known.
bool addConverted(char conversion, const Value& argument, Value& text) {
  const Number number = decimalNumber(argument.text);
  if (conversion == 's' ||
      (conversion == 'd' && number && std::to_string(*number) == argument.text)) {
    text.append(argument);
    return true;
  }

  const auto quoted = conversion == 'q' ? quotedForShell(argument.text) : std::nullopt;
  text.append(quoted.value_or(""), argument.origin);
  return quoted.has_value();
}

/// Goes through the format once, and takes its arguments. Returns false if that is not known.
bool addFormatted(const Value& format, ValueSpan& arguments, Value& text) {
  for (std::size_t at = 0; at < format.text.size(); at += 2) {
    const std::size_t sign = std::min(format.text.find_first_of("%\\", at), format.text.size());
    text.append(format.part(at, sign - at));
    at = sign;

    const std::string directive = format.text.substr(sign, 2);
    if (oneOf(directive, {"\\n", "\\t", "%%", "\\\\", ""})) {
      text.append(replaced(replaced(directive, "\\n", "\\\n"), "\\t", "\\\t").erase(0, 1), {});
    } else if (directive.starts_with('%') &&
               addConverted(directive.back(), arguments.empty() ? Value() : arguments.front(),
                            text)) {
      arguments = arguments.subspan(arguments.empty() ? 0 : 1);
    } else {
      return false;
    }
  }
  return true;
}

}  // namespace

bool isTextCommand(std::string_view name) {
  return oneOf(name, {"echo", "seq", "tr", "expr", "basename", "dirname"});
}

std::optional<Value> printedBy(ValueSpan words, const Value* input, Budget& budget) {
  const std::string& name = words.front().text;
  const ValueSpan arguments = words.subspan(1);

  if (name == "echo") {
    return printedByEcho(arguments);
  }
  if (name == "seq") {
    return printedBySeq(arguments, budget);
  }
  if (name == "tr") {
    return printedByTr(arguments, input);
  }
  return name == "expr" ? printedByExpr(arguments) : printedOfPath(name, arguments);
}

std::optional<Value> printedByFormat(ValueSpan arguments, Budget& budget) {
  if (arguments.empty() || std::ranges::any_of(arguments, &Value::isUncertain)) {
    return std::nullopt;
  }

  const Value& format = arguments.front();
  arguments = arguments.subspan(1);
  Value text{.origin = format.origin};

  // The format is repeated while it takes arguments.
  for (std::size_t left = arguments.size() + 1; arguments.size() < left;) {
    left = arguments.size();
    budget.spendOn(format);
    if (!addFormatted(format, arguments, text)) {
      return std::nullopt;
    }
    left = arguments.empty() ? 0 : left;
  }
  return text;
}

}  // namespace moeconf::shell
