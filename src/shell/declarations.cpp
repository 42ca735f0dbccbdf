#include "document/unicode.hpp"
#include "shell/braces.hpp"
#include "shell/interpreter.hpp"

namespace moeconf::shell {
namespace {

/// Removes the options from the front, and returns them as one text.
std::string takeOptions(std::span<const Word>& arguments) {
  std::string letters;
  while (!arguments.empty() && arguments.front().token->text.find_first_of("-+") == 0) {
    letters += arguments.front().token->text;
    arguments = arguments.subspan(1);
  }
  return letters;
}

bool isEmptyAssignment(const Token& word) {
  const auto assignment = asAssignment(word);
  return assignment && assignment->value.empty();
}

bool startsWithEquals(const Token& word) {
  const WordPart& first = word.parts.front();
  return first.isUnquotedLiteral() && first.text.starts_with('=');
}

/// No program has a name like `HCCL_BUFFSIZE`.
bool isUpperCaseName(std::string_view text) {
  const auto isLowerCase = [](char c) { return c >= 'a' && c <= 'z'; };
  return std::ranges::none_of(text, isLowerCase) && isVariableName(text);
}

void reportSpace(const Origin& place, Findings& findings) {
  findings.add("shell-syntax", {place}, "an assignment takes no spaces around '='")
      .help("write NAME=value");
}

/// With braces that expand, an argument of `export` is split as any other word is.
bool givesSeveralWords(const Token& word, Budget& budget) {
  std::forward_list<std::string> texts;
  return mayExpandBraces(word.parts) && expandBraces(word.parts, texts, budget).size() > 1;
}

/// Bash answers "not a valid identifier".
bool isRefusedByExport(const Value& word) {
  const std::string_view name = std::string_view(word.text).substr(0, word.text.find('='));
  // A pasted character has a finding of its own, and a template is still to be filled in.
  return !hasHole(name) && isAscii(name) && !contains(name, "}}") && !isVariableName(name);
}

/// `previous` is the word itself if it is the first. Returns the variable whose value is in doubt.
std::string_view reportRefusedWord(const Origin& place, const Token& word, const Token& previous,
                                   Findings& findings) {
  const auto assignment = asDeclaredValue(previous);
  const std::string_view name = assignment ? assignment->name : previous.text;
  const bool isOwnAssignment = contains(word.parts.front().text, "=");

  if (startsWithEquals(word) || isEmptyAssignment(previous)) {
    reportSpace(place, findings);
    return name;
  }
  if (assignment && !isOwnAssignment) {
    findings
        .add("shell-syntax", {place},
             formatted("the value of {} ends at the space, and export refuses this word", name))
        .help("put the whole value in quotes, or start a comment with #");
    return name;
  }

  findings.add("shell-syntax", {place}, "export refuses this word, which is not a variable name")
      .help("a name has only letters, digits and _, and does not start with a digit");
  return {};
}

/// After `ip=$(hostname -I)`, the user can supply `--var ip=...`, but not the substitution.
std::string withNamedHoles(const std::string& text, std::string_view name) {
  std::string result;
  for (Segment& segment : segmentsOf(text)) {
    if (segment.hole && segment.hole->name.empty()) {
      segment.hole->name = name;
      result += segment.hole->mark();
    } else {
      result += segment.text;
    }
  }
  return result;
}

}  // namespace

bool isDeclaration(std::string_view command) {
  return oneOf(command, {"export", "local", "declare", "typeset", "readonly"});
}

void checkSpacing(const SourcePtr& source, std::span<const Word> words, Findings& findings) {
  if (words.size() < 2) {
    return;
  }
  const Token& first = *words[0].token;
  const Token& second = *words[1].token;

  const bool spaceBefore = startsWithEquals(second) && isUpperCaseName(first.text);
  const bool spaceAfter = madeOf(second.text, ".,") && isDigit(second.text.front()) &&
                          words.size() == 2 && isEmptyAssignment(first) && !words[0].items;
  if (spaceBefore || spaceAfter) {
    reportSpace(Origin::in(source, second.offset), findings);
  }
}

// Assignments.

Interpreter::Change Interpreter::expandChange(const Assignment& assignment,
                                              const std::optional<Tokens>& items) {
  Change change{.name = std::string(assignment.name), .appends = assignment.appends};
  if (assignment.index) {
    change.index = expander_.expandRange(*assignment.index, Quoting::None).text;
  }
  if (!items) {
    change.value = expander_.expandValue(assignment);
    return change;
  }

  change.items.emplace().reserve(items->size());
  Values words;
  for (const Token& token : *items) {
    if (const auto keyed = token.isWord() ? asKeyedItem(token) : std::nullopt) {
      change.items->emplace_back(expander_.expandRange(*keyed->index, Quoting::None).text,
                                 expander_.expandValue(*keyed));
    } else if (token.isWord()) {
      expander_.expandWord(token, words);
    }

    for (Value& word : words) {
      change.items->emplace_back(std::nullopt, std::move(word));
    }
    words.clear();
  }
  return change;
}

void Interpreter::apply(Change change) {
  if (change.items) {
    applyItems(std::move(change));
    return;
  }
  if (!change.value) {
    return;
  }

  const Variable& variable = variables_[change.name];
  Value value = std::move(*change.value);

  if (change.appends) {
    const bool isGiven = session_.setup.given.contains(change.name);
    Value whole;
    if (variable.shape == Variable::Shape::Inherited && !isGiven) {
      whole = Value::of(Hole::ofVariable(Hole::Kind::Optional, change.name), {});
    } else if (variable.shape == Variable::Shape::Scalar && !isGiven && !change.index) {
      whole = variable.items.front();
      session_.budget.spendOn(whole);
    } else {
      whole.text = expander_.textOfOperand(change.name, change.index);
    }

    whole.append(variable.isInteger ? "+" : "", {});
    whole.append(value);
    whole.origin = value.origin;
    value = std::move(whole);
  }

  if (change.index) {
    expander_.setItem(change.name, *change.index, std::move(value));
  } else {
    assign(change.name, std::move(value));
  }
}

void Interpreter::applyItems(Change change) {
  Variable& array = variables_.change(change.name);
  const bool isMap = array.shape == Variable::Shape::Map;
  array.shape = isMap ? Variable::Shape::Map : Variable::Shape::List;
  if (!change.appends) {
    array.items.clear();
    array.keys.clear();
  }

  for (auto& [key, value] : *change.items) {
    if (key || isMap) {
      expander_.setItem(change.name, key.value_or(Hole().mark()), std::move(value));
    } else {
      array.items.push_back(std::move(value));
    }
  }
}

void Interpreter::assign(std::string_view name, Value value) {
  if (!isVariableName(name)) {
    return;
  }

  if (variables_[name].isInteger) {
    const Number number =
        calculate(withoutOptionalHoles(value.text), expander_, session_.budget).value;
    value = {number ? std::to_string(*number) : Hole::ofExpression(value.text).mark(),
             value.origin};
  }
  // A longer mark would move the words after it away from their anchors.
  if (!value.isKnown() && value.anchors.empty()) {
    value.text = withNamedHoles(value.text, name);
  }
  value.isUncertain = false;

  if (variables_[name].shape > Variable::Shape::Scalar) {
    expander_.setItem(name, "0", std::move(value));
    return;
  }

  const bool extendsSearchPath =
      !value.isKnown() && isSearchPath(name) && extensionIn(value.text, name);
  Variable& variable = variables_.change(name);
  variable.shape = Variable::Shape::Scalar;
  variable.items.clear();
  variable.items.push_back(std::move(value));

  // Every caller exports PATH.
  if (exportsAll_ || extendsSearchPath || name == "PATH") {
    variable.exported = Variable::Export::Yes;
  }
}

void Interpreter::assignUnknown(std::string_view name, const Origin& origin) {
  assign(name, Value::of(Hole::ofVariable(Hole::Kind::Runtime, name), origin));
}

void Interpreter::assignUnknownList(std::string_view name, const Origin& origin) {
  if (isVariableName(name)) {
    variables_.change(name) = Variable::unknownList(name, origin);
  }
}

void Interpreter::exportValue(const std::string& name, Value value) {
  Variable& variable = variables_.change(name) = Variable::scalar(std::move(value));
  variable.exported = Variable::Export::Yes;
}

// The builtins.

void Interpreter::runDeclaration(std::span<const Word> words) {
  const std::string_view builtin = words.front().token->text;
  std::span<const Word> arguments = words.subspan(1);
  const std::string options = takeOptions(arguments);

  if (options.find_first_of("fFp") == std::string::npos) {
    for (Change& change : declaredChanges(arguments, builtin == "export")) {
      declare(std::move(change), builtin, options);
    }
    paths_.status = true;
    return;
  }

  // An exported function is marked as a variable that no script can name.
  for (const Word& function : builtin == "export" ? arguments : arguments.first(0)) {
    variables_.change(formatted("{}()", function.token->text)).exported = Variable::Export::Yes;
  }
  printUnknown();
  paths_.status.reset();
}

/// Bash expands all the words before it assigns the first.
std::vector<Interpreter::Change> Interpreter::declaredChanges(std::span<const Word> arguments,
                                                              bool isExport) {
  std::vector<Change> changes;
  for (const Word& argument : arguments) {
    const Token& token = *argument.token;
    if (const auto assignment = asDeclaredValue(token);
        assignment && !givesSeveralWords(token, session_.budget)) {
      changes.push_back(expandChange(*assignment, argument.items));
      continue;
    }

    Values words;
    expander_.expandWord(token, words);
    const Origin place = Origin::in(source_, token.offset);

    if (isExport && (startsWithEquals(token) || std::ranges::any_of(words, isRefusedByExport))) {
      const Token& previous =
          &argument == &arguments.front() ? token : *std::prev(&argument)->token;
      const std::string_view name = reportRefusedWord(place, token, previous, session_.findings);

      // The value that was meant is not known, so no rule reports the same mistake again.
      changes.push_back({.name = std::string(name),
                         .value = Value::of(Hole::ofVariable(Hole::Kind::Runtime, name),
                                            Origin::in(source_, previous.offset))});
      break;
    }

    for (const Value& word : words) {
      const std::size_t equals = word.text.find('=');
      if (isExport && hasHole(word.text.substr(0, equals)) &&
          session_.setup.reader.status(source_->name())) {
        session_.findings.skipped(formatted("the variables that {} exports", place.describe()),
                                  "export them by name, or load their file with set -a and source");
      }

      Change& change = changes.emplace_back(Change{.name = word.text.substr(0, equals)});
      if (equals != std::string::npos) {
        change.value = word.part(equals + 1);
      }
    }
  }
  return changes;
}

void Interpreter::declare(Change change, std::string_view builtin, std::string_view options) {
  const std::string name = change.name;
  if (!isVariableName(name)) {
    return;
  }

  const bool isExport = builtin == "export";
  const bool isLocal =
      !isExport && builtin != "readonly" && !holds(options, 'g') && targets_.locals != nullptr;
  const auto isOwn = [&](const auto& saved) { return saved.first == name; };
  if (isLocal && std::ranges::none_of(*targets_.locals, isOwn)) {
    save(name, *targets_.locals);
    Variable& local = variables_.change(name);
    local = {.shape = Variable::Shape::Unset, .exported = local.exported};
  }

  Variable& variable = variables_.change(name);
  variable.isInteger = variable.isInteger || holds(options, 'i');
  if (!variable.isSet() && options.find_first_of("aA") != std::string_view::npos) {
    variable.shape = holds(options, 'A') ? Variable::Shape::Map : Variable::Shape::List;
  }

  // Neither another name for a variable nor a change of letter case is followed.
  if (!isExport && change.value && options.find_first_of("nul") != std::string_view::npos) {
    if (holds(options, 'n')) {
      assignUnknownList(change.value->text, change.value->origin);
    }
    assignUnknownList(name, change.value->origin);
    return;
  }
  apply(std::move(change));

  if ((isExport && holds(options, 'n')) || contains(options, "+x")) {
    variables_.change(name).exported = Variable::Export::No;
  } else if (isExport || holds(options, 'x')) {
    variables_.change(name).exported = Variable::Export::Yes;
  }
}

}  // namespace moeconf::shell
