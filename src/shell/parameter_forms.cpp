// The forms of `${...}`. One that is not here gives a hole.
#include "document/unicode.hpp"
#include "shell/expander.hpp"
#include "shell/patterns.hpp"

namespace moeconf::shell {
namespace {

std::string_view takeParameterName(std::string_view& text) {
  const auto isOfName = [](char c) { return isAlphanumeric(c) || c == '_'; };
  std::string_view name(text.begin(), std::ranges::find_if_not(text, isOfName));
  if (name.empty() && text.find_first_of("@*#?!$-") == 0) {
    name = text.substr(0, 1);
  }

  text.remove_prefix(name.size());
  return name;
}

/// The first `wanted` that is outside quotes and brackets.
std::size_t findOutsideBrackets(std::string_view text, char wanted) {
  int depth = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char next = text[at];
    if (next == wanted && depth == 0) {
      return at;
    }

    if (next == '\\') {
      ++at;
    } else if (next == '"' || next == '\'') {
      at = std::min(text.find(next, at + 1), text.size());
    } else if (holds(std::string_view("{(["), next)) {
      ++depth;
    } else if (holds(std::string_view("})]"), next) && depth > 0) {
      --depth;
    }
  }
  return std::string_view::npos;
}

/// The first of the signs that the operation starts with. Empty if there is none.
std::string_view signAtStartOf(std::string_view operation, Words signs) {
  const auto* found = std::ranges::find_if(
      signs, [&](std::string_view sign) { return operation.starts_with(sign); });
  return found == signs.end() ? "" : *found;
}

std::string_view choiceSignOf(std::string_view operation) {
  return signAtStartOf(operation, {":-", ":=", ":?", ":+", "-", "=", "?", "+"});
}

std::string inCase(std::string text, std::string_view sign) {
  constexpr char kCaseDistance = 'a' - 'A';

  const std::size_t count = sign.size() == 1 ? std::min<std::size_t>(text.size(), 1) : text.size();
  for (char& letter : std::span(text).first(count)) {
    if (isLetter(letter) && (letter >= 'a') == (sign.front() == '^')) {
      letter = static_cast<char>(letter >= 'a' ? letter - kCaseDistance : letter + kCaseDistance);
    }
  }
  return text;
}

}  // namespace

std::optional<Expander::Form> Expander::formOf(const WordPart& part) {
  std::string_view text = part.text.substr(2, part.text.size() - 3);

  Form form{.part = part};
  if (text.size() > 1 && (text.front() == '#' || text.front() == '!')) {
    (text.front() == '#' ? form.wantsLength : form.isIndirect) = true;
    text.remove_prefix(1);
  }
  form.name = takeParameterName(text);

  if (text.starts_with('[')) {
    const std::size_t close = findOutsideBrackets(text.substr(1), ']');
    if (close == std::string_view::npos) {
      return std::nullopt;
    }
    form.index = text.substr(1, close);
    text.remove_prefix(close + 2);
  }

  form.operation = text;
  return form.name.empty() ? std::nullopt : std::optional(form);
}

void Expander::expandParameter(const WordPart& part, Fields& fields) {
  const std::optional<Form> form = formOf(part);
  if (form && form->wantsLength) {
    fields.addValue(lengthOf(*form), placeOf(part), part.quoted);
    return;
  }

  std::optional<Found> found = form ? findNamedBy(*form) : std::nullopt;
  if (!found) {
    fields.addValue(unknownAt(part), placeOf(part), part.quoted);
    return;
  }
  if (!choiceSignOf(form->operation).empty()) {
    expandChoice(*form, std::move(*found), fields);
    return;
  }

  if (form->operation.starts_with(':')) {
    const std::string cause = nameOfHoleIn(joined(found->items, "").text);
    Found unknown = single(unknownAt(part, cause));
    unknown.items.front().isUncertain = found->isList;
    addFound(sliceOf(*form, std::move(*found)).value_or(std::move(unknown)), part, fields);
    return;
  }

  for (Value& item :
       std::span(found->items).first(form->operation.empty() ? 0 : found->items.size())) {
    const auto text = item.isKnown() ? editedText(*form, item.text) : std::nullopt;
    item.text = text ? *text : unknownAt(part, nameOfHoleIn(item.text)).text;
    item.anchors.clear();
  }
  addFound(std::move(*found), part, fields);
}

std::optional<Expander::Found> Expander::findNamedBy(const Form& form) {
  const bool wantsAll = form.index && oneOf(*form.index, {"@", "*"});
  if (form.isIndirect && wantsAll) {
    return Found{.items = keysOf(form.name), .isList = true, .joins = form.index == "*"};
  }

  Found found = form.index && !wantsAll
                    ? find(form.name, expandRange(*form.index, Quoting::None).text)
                    : find(form.name, form.index);
  if (!form.isIndirect) {
    return found;
  }

  const std::string target = found.items.empty() ? "" : found.items.front().text;
  std::string_view index = target;
  const std::string_view name = takeParameterName(index);
  if (name.empty() || hasHole(target)) {
    return std::nullopt;
  }
  if (index.starts_with('[') && index.ends_with(']')) {
    return find(name, index.substr(1, index.size() - 2));
  }
  return index.empty() ? std::optional(find(name)) : std::nullopt;
}

Value Expander::lengthOf(const Form& form) {
  if (oneOf(form.name, {"@", "*"})) {
    return countOfItems(kArguments);
  }
  if (form.index && oneOf(*form.index, {"@", "*"}) && !isSetByShell(form.name)) {
    return countOfItems(form.name);
  }

  const std::string text = joined(findNamedBy(form).value_or(Found()).items, "").text;
  if (hasHole(text) || !form.operation.empty()) {
    return unknownAt(form.part, nameOfHoleIn(text));
  }
  return {std::to_string(characterCount(text))};
}

/// Whether it is unset, or with a colon in the sign, also whether it is empty.
Truth Expander::isLacking(const Form& form, const Found& found, bool hasDefault) {
  if (found.items.empty()) {
    return true;
  }
  if (found.isList && std::ranges::all_of(found.items, &Value::isUncertain)) {
    return std::nullopt;
  }
  if (found.items.size() > 1) {
    return false;
  }

  const std::string text = withoutOptionalHoles(found.items.front().text);
  const std::optional<Hole> hole = soleHole(text);
  if (!form.operation.starts_with(':') && !found.isNotGiven) {
    // After a branch, a hole may also stand for a variable that is not set.
    return hole && !hole->comesFromCaller() ? std::nullopt : Truth(false);
  }
  if (!hole || !hole->comesFromCaller()) {
    return isEmptyText(text);
  }

  Assumptions& assumptions = context_.assumptions;
  const bool isUnset =
      hasDefault ? assumptions.takeDefault(hole->name) : assumptions.takeAsUnset(hole->name);
  return isUnset ? Truth(true) : std::nullopt;
}

/// Follows `X=/a:${X:-}` and `X=/a${X:+:$X}`, which keep what `X` inherits. Returns false for any
/// other form.
bool Expander::expandOwnInheritance(const Form& form, const Found& found, char sign,
                                    std::string_view word, Fields& fields) {
  if (assignment_ == nullptr || assignment_->name != form.name || !found.isNotGiven) {
    return false;
  }

  const bool addsText = assignment_->value.size() > 1;
  const bool hasWord = !oneOf(word, {"", "''", "\"\""});
  Hole hole = Hole::ofVariable(Hole::Kind::Optional, form.name);

  if (sign == '-' && hasWord) {
    if (!addsText) {
      return false;
    }
    hole = Hole::ofExpression(formatted("${{{}:-...}}", form.name), form.name);
  } else if (sign == '+') {
    const std::string text =
        expandRange(word, form.part.quoted ? Quoting::Double : Quoting::None).text;
    const std::string& own = found.items.front().text;
    const std::size_t start = text.find(own);
    if (start == std::string::npos) {
      return false;
    }

    hole.before = text.substr(0, start);
    hole.after = text.substr(start + own.size());
    if (hasHole(hole.before + hole.after) || !addsText) {
      hole = Hole::ofExpression(form.part.text, form.name);
    }
  } else if (sign != '-' || (!addsText && !context_.assumptions.takeAsUnset(form.name))) {
    return false;
  }

  fields.addValue(Value::of(hole, placeOf(form.part)), placeOf(form.part), form.part.quoted);
  return true;
}

/// `${X:-word}`, `${X:=word}`, `${X:?word}` and `${X:+word}`, with or without the colon.
void Expander::expandChoice(const Form& form, Found found, Fields& fields) {
  const WordPart& part = form.part;
  const std::string_view signs = choiceSignOf(form.operation);
  const std::string_view word = form.operation.substr(signs.size());
  const char sign = signs.back();

  if (expandOwnInheritance(form, found, sign, word, fields)) {
    return;
  }
  if (sign == '?') {
    // Where the script stops, nothing is launched.
    const std::optional<Value> unknown =
        found.items.empty() ? std::optional(unknownAt(part, form.name)) : std::nullopt;
    addFound(unknown ? single(*unknown) : std::move(found), part, fields);
    return;
  }

  const bool hasDefault = sign != '+' && !oneOf(word, {"", "''", "\"\""});
  const Truth lacks = isLacking(form, found, hasDefault);

  // `${list[@]+"${list[@]}"}` is the list, whether it is empty or not.
  const bool repeatsList =
      sign == '+' && !lacks && found.isList && contains(word, formatted("{}[@]", form.name));
  const bool givesWord = sign != '=' && lacks == (sign == '-');

  if (sign != '+' && (lacks == false || (!lacks && !hasDefault))) {
    addFound(std::move(found), part, fields);
  } else if (repeatsList || givesWord) {
    expandInto(word, part.quoted, fields);
  } else if (sign == '=' && isVariableName(form.name)) {
    const Value value = lacks ? expandRange(word, part.quoted ? Quoting::Double : Quoting::None)
                              : unknownAt(part, form.name);
    Variable& variable = context_.variables.change(form.name);
    variable = {.shape = Variable::Shape::Scalar, .exported = variable.exported, .items = {value}};
    fields.addValue(value, placeOf(part), part.quoted);
  } else if (!lacks) {
    const std::string cause = nameOfHoleIn(joined(found.items, "").text);
    fields.addValue(unknownAt(part, cause), placeOf(part), part.quoted);
  } else if (!found.isList) {
    fields.addLiteral("", {}, part.quoted);
  }
}

/// `${X:start}` and `${X:start:length}`. Nothing if it is not known.
std::optional<Expander::Found> Expander::sliceOf(const Form& form, Found found) {
  const std::string_view bounds = form.operation.substr(1);
  const std::size_t colon = findOutsideBrackets(bounds, ':');
  Number start = calculateRange(bounds.substr(0, colon)).value;
  const bool hasLength = colon != std::string_view::npos;
  const Number length = hasLength ? calculateRange(bounds.substr(colon + 1)).value : 0;

  const std::string text = found.isList ? "" : joined(found.items, "").text;
  const bool isOfArguments = oneOf(form.name, {"@", "*"});
  if (!start || !length || hasHole(text) || !isAscii(text) || (isOfArguments && start == 0) ||
      std::ranges::any_of(found.items, &Value::isUncertain)) {
    return std::nullopt;
  }

  // The arguments count from 1.
  const Int size = found.isList ? std::ssize(found.items) : std::ssize(text);
  *start += *start < 0 ? size : (isOfArguments ? -1 : 0);
  const Int first = *start < 0 ? size : std::min(*start, size);

  Int end = size;
  if (hasLength) {
    end = *length < 0 ? size + *length : first + std::min(*length, size - first);
  }
  if (end < first) {
    return std::nullopt;
  }

  if (found.isList) {
    found.items = {found.items.begin() + first, found.items.begin() + end};
    return found;
  }
  return single({{text.begin() + first, text.begin() + end}});
}

/// The forms that change a known text. Nothing if the result is not known.
std::optional<std::string> Expander::editedText(const Form& form, const std::string& text) {
  const std::string_view operation = form.operation;
  if (oneOf(operation, {"^", "^^", ",", ",,"}) && isAscii(text)) {
    return inCase(text, operation);
  }
  if (operation.starts_with('/')) {
    return replacedText(operation, text);
  }

  const std::string_view sign = signAtStartOf(operation, {"##", "#", "%%", "%"});
  if (sign.empty()) {
    return std::nullopt;
  }

  const Value pattern =
      expandRangeAs(Fields::Mode::Pattern, operation.substr(sign.size()), Quoting::None);
  if (!pattern.isKnown()) {
    return std::nullopt;
  }
  return withoutMatch(text, sign, pattern.text, context_.budget);
}

std::optional<std::string> Expander::replacedText(std::string_view operation,
                                                  const std::string& text) {
  const std::string_view sign = signAtStartOf(operation, {"//", "/#", "/%", "/"});
  const std::string_view rest = operation.substr(sign.size());

  // After `//`, a pattern may start with a slash.
  const std::size_t skipped = sign == "//" && rest.starts_with('/') ? 1 : 0;
  const std::size_t slash =
      std::min(findOutsideBrackets(rest.substr(skipped), '/'), rest.size()) + skipped;

  const Value pattern = expandRangeAs(Fields::Mode::Pattern, rest.substr(0, slash), Quoting::None);
  const Value replacement =
      expandRange(rest.substr(std::min(slash + 1, rest.size())), Quoting::None);

  // From bash 5.2 on, an ampersand stands for the match.
  if (!pattern.isKnown() || contains(replacement.text, "&")) {
    return std::nullopt;
  }
  return withReplacement(text, sign, pattern.text, replacement.text, context_.budget);
}

}  // namespace moeconf::shell
