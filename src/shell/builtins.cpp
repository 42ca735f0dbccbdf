#include <limits>

#include "document/path.hpp"
#include "shell/conditions.hpp"
#include "shell/interpreter.hpp"

namespace moeconf::shell {
namespace {

/// The number after `shift`, `break` or `continue`.
Number countAfter(ValueSpan words) {
  return words.size() > 1 ? decimalNumber(words[1].text) : 1;
}

}  // namespace

/// Some programs are here too, because a script does not go on as meant where they fail.
Interpreter::Builtin Interpreter::builtinNamed(std::string_view name) {
  static const std::map<std::string_view, Builtin> kBuiltins{
      {":", &Interpreter::succeed},
      {"true", &Interpreter::succeed},
      {"trap", &Interpreter::succeed},
      {"shopt", &Interpreter::succeed},
      {"mkdir", &Interpreter::succeed},
      {"false", &Interpreter::fail},
      {"test", &Interpreter::runTest},
      {"[", &Interpreter::runTest},
      {"exit", &Interpreter::runExit},
      {"return", &Interpreter::runExit},
      {"break", &Interpreter::runBreak},
      {"continue", &Interpreter::runBreak},
      {"shift", &Interpreter::runShift},
      {"set", &Interpreter::runSet},
      {"unset", &Interpreter::runUnset},
      {"let", &Interpreter::runLet},
      {"cd", &Interpreter::runCd},
      {"getopts", &Interpreter::runGetopts},
      {"mapfile", &Interpreter::runMapfile},
      {"readarray", &Interpreter::runMapfile},
      {"wait", &Interpreter::endBackground},
      {"kill", &Interpreter::endBackground},
      {"pkill", &Interpreter::endBackground},
      {"killall", &Interpreter::endBackground},
      {"cat", &Interpreter::runCat},
      {"tee", &Interpreter::runTee},
      {"printf", &Interpreter::runPrintf},
      {"read", &Interpreter::runRead},
      {"source", &Interpreter::runSource},
      {".", &Interpreter::runSource},
      {"eval", &Interpreter::runEval},
  };

  const auto found = kBuiltins.find(name);
  return found == kBuiltins.end() ? nullptr : found->second;
}

void Interpreter::succeed(ValueSpan /*words*/) {
  paths_.status = true;
}

void Interpreter::fail(ValueSpan /*words*/) {
  paths_.status = false;
}

void Interpreter::runTest(ValueSpan words) {
  const bool hasBrackets = words.front().text == "[";
  if (hasBrackets && (words.size() == 1 || words.back().text != "]")) {
    paths_.status.reset();
    return;
  }

  const ValueSpan terms = words.subspan(1, words.size() - (hasBrackets ? 2 : 1));
  paths_.status = testWords(terms, session_.assumptions, session_.budget);
}

/// `exit` and `return`.
void Interpreter::runExit(ValueSpan words) {
  constexpr Int kStatuses = 256;

  if (words.size() > 1) {
    const Number status = decimalNumber(words[1].text);
    paths_.status = status ? Truth(*status % kStatuses == 0) : std::nullopt;
  }

  const bool returns = words.front().text == "return";
  if (Paths::Waiting* place = returns ? targets_.returned : targets_.exited) {
    paths_.leaveFor(*place);
  } else if (!returns) {
    paths_.isAlive = false;
  }
}

/// `break` and `continue`.
void Interpreter::runBreak(ValueSpan words) {
  paths_.status = true;
  const std::vector<Loop*>& loops = targets_.loops;
  if (loops.empty()) {
    return;
  }

  const Int count = std::clamp<Int>(countAfter(words).value_or(1), 1, std::ssize(loops));
  Loop& loop = **(loops.end() - count);
  paths_.leaveFor(words.front().text == "break" ? loop.broken : loop.continued);
}

void Interpreter::runShift(ValueSpan words) {
  const Number count = countAfter(words);
  Variable& arguments = variables_.change(kArguments);
  Values& items = arguments.items;
  session_.budget.spendBytes(items.size());
  paths_.status.reset();

  if (!count || *count < 0) {
    arguments = Variable::unknownList("1", words.front().origin);
    return;
  }

  const auto end = items.begin() + std::min(*count, std::ssize(items));
  const bool isCertain = std::none_of(items.begin(), end, std::mem_fn(&Value::isUncertain));
  const bool hasTooFew = *count > std::ssize(items);

  if (!isCertain) {
    items = Variable::unknownList("1", words.front().origin).items;
  } else if (!hasTooFew || arguments.firstOwnArgument) {
    items.erase(items.begin(), end);
  }

  if (arguments.firstOwnArgument && *count <= std::numeric_limits<int>::max()) {
    *arguments.firstOwnArgument += *count;
  }
  if (isCertain) {
    paths_.status = !hasTooFew;
  }
}

void Interpreter::runSet(ValueSpan words) {
  paths_.status = true;

  for (ValueSpan rest = words.subspan(1); !rest.empty(); rest = rest.subspan(1)) {
    const std::string& word = rest.front().text;
    const bool isOption = word.starts_with('-') || word.starts_with('+');
    if (!isOption || word == "--") {
      variables_.change(kArguments) =
          Variable::list({rest.begin() + (isOption ? 1 : 0), rest.end()});
      return;
    }

    const bool takesName = word.ends_with('o') && rest.size() > 1;
    rest = rest.subspan(takesName ? 1 : 0);
    if (holds(word, 'a') || rest.front().text == "allexport") {
      exportsAll_ = word.starts_with('-');
    }
  }
}

void Interpreter::runUnset(ValueSpan words) {
  paths_.status = true;
  if (words.size() > 1 && words[1].text == "-f") {
    return;
  }

  for (const Value& word : words.subspan(1)) {
    const std::string name = word.text.substr(0, word.text.find('['));
    if (isVariableName(name)) {
      variables_.change(name) = name == word.text ? Variable{.shape = Variable::Shape::Unset}
                                                  : Variable::unknownList(name, word.origin);
    }
  }
}

void Interpreter::runLet(ValueSpan words) {
  for (const Value& expression : words.subspan(1)) {
    const Number value = calculate(expression.text, expander_, session_.budget).value;
    paths_.status = value ? Truth(*value != 0) : std::nullopt;
  }
}

/// Only a step down from the script's own folder is followed.
void Interpreter::runCd(ValueSpan words) {
  const std::vector<Segment> segments = segmentsOf(words.back().text);
  std::string folder;

  if (words.size() > 1 && !segments.empty() && !segments.back().hole) {
    const std::string_view path = segments.back().text;
    const Values& present = variables_[kFolder].items;
    if (segments.size() > 1) {
      folder = formatted(".{}", path);
    } else if (!path.starts_with('/')) {
      folder = joinPath(present.empty() ? "" : present.front().text, path);
    }
  }

  session_.budget.spendBytes(folder.size());
  variables_.change(kFolder) = Variable::scalar({std::move(folder)});
  paths_.status = true;
}

/// It follows options that each have a word of their own.
void Interpreter::runGetopts(ValueSpan words) {
  const Origin& origin = words.front().origin;
  const Variable& arguments = variables_[kArguments];
  const Number next =
      variables_["OPTIND"].isSet() ? decimalNumber(expander_.valueOf("OPTIND").text) : 1;
  if (arguments.firstOwnArgument && arguments.items.empty()) {
    session_.assumptions.takeAsUnset("#");
  }

  const bool isFollowed =
      words.size() == 3 && words[1].isKnown() && next > 0 && !arguments.isUncertain();
  const std::size_t done = isFollowed ? static_cast<std::size_t>(*next - 1) : 0;
  const ValueSpan rest = ValueSpan(arguments.items).subspan(std::min(done, arguments.items.size()));
  const std::string option = rest.empty() ? "" : rest.front().text;

  if (isFollowed && !option.starts_with('-') && !hasHole(option)) {
    assign("OPTIND", {std::to_string(*next), origin});
    paths_.status = false;
    return;
  }

  const bool isOneLetter = isFollowed && option.size() == 2 && isLetter(option.back()) &&
                           holds(words[1].text, option.back());
  const bool takesValue = isOneLetter && contains(words[1].text, option.substr(1) + ":");
  if (isOneLetter && (!takesValue || rest.size() > 1)) {
    assign("OPTARG", takesValue ? rest[1] : Value{.origin = origin});
    assign("OPTIND", {std::to_string(*next + (takesValue ? 2 : 1)), origin});
    assign(words[2].text, {option.substr(1), origin});
    paths_.status = true;
    return;
  }

  assignUnknown("OPTARG", origin);
  assignUnknown("OPTIND", origin);
  assignUnknown(words.size() > 2 ? words[2].text : "", origin);
  paths_.status.reset();
}

void Interpreter::runMapfile(ValueSpan words) {
  assignUnknownList(words.size() > 1 ? words.back().text : "MAPFILE", words.back().origin);
  paths_.status.reset();
}

/// After `wait` or `kill`, a later server may take the ports and devices of an earlier one.
void Interpreter::endBackground(ValueSpan words) {
  ++session_.programsRun;
  paths_.status.reset();

  const bool onlyAsks = words.size() > 1 && words[1].text == "-0";
  if (!session_.commands.empty() && session_.branch == 0 && !onlyAsks) {
    session_.commands.back().hasEnded = true;
  }
}

}  // namespace moeconf::shell
