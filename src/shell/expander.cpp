#include "shell/expander.hpp"

#include "shell/braces.hpp"

namespace moeconf::shell {

void Expander::expandWord(const Token& word, Values& result) {
  Origin origin = Origin::in(context_.source, word.offset);
  const bool hasBraces = mayExpandBraces(word.parts);

  if (!word.text.empty() && !hasBraces) {
    // In a nested script, the outer shell may have left a hole.
    Value& value = result.emplace_back(Value{std::string(word.text), std::move(origin)});
    value.isUncertain = context_.source->isEmbedded() && !value.isKnown();
    context_.budget.spendOn(value);
    return;
  }

  const auto expandParts = [&](WordParts parts) {
    Fields fields(Fields::Mode::Words, origin, separators(), result);
    for (const WordPart& part : parts) {
      expandPart(part, fields);
    }
    fields.finish();
  };

  const std::size_t before = result.size();
  if (hasBraces) {
    std::forward_list<std::string> texts;
    std::ranges::for_each(expandBraces(word.parts, texts, context_.budget), expandParts);
  } else {
    expandParts(word.parts);
  }

  // An array's items are counted when they are copied.
  if (result.size() > before + 1 && word.parts.front().kind != WordPart::Kind::Parameter) {
    context_.budget.spendSteps(result.size() - before);
  }
}

Value Expander::expandToOne(Fields::Mode mode, WordParts parts, std::size_t offset) {
  Values result;
  Fields fields(mode, Origin::in(context_.source, offset), separators(), result);
  for (const WordPart& part : parts) {
    expandPart(part, fields);
  }
  fields.finish();

  result.front().isUncertain = false;
  return std::move(result.front());
}

Value Expander::expandText(const Token& word) {
  return expandToOne(Fields::Mode::Text, word.parts, word.offset);
}

Value Expander::expandPattern(const Token& word) {
  return expandToOne(Fields::Mode::Pattern, word.parts, word.offset);
}

Value Expander::expandValue(const Assignment& assignment) {
  const Assignment* outer = std::exchange(assignment_, &assignment);
  Value value = expandToOne(Fields::Mode::Text, assignment.value, assignment.valueOffset);
  assignment_ = outer;
  return value;
}

Value Expander::expandRange(std::string_view range, Quoting quoting) {
  return expandRangeAs(Fields::Mode::Text, range, quoting);
}

Value Expander::expandRangeAs(Fields::Mode mode, std::string_view range, Quoting quoting) {
  Findings ignored;
  Cursor cursor(context_.source, range, ignored);
  const std::size_t start = cursor.offset();

  WordStorage storage;
  context_.budget.spendBytes(range.size());
  return expandToOne(mode, readText(cursor, quoting, storage), start);
}

/// The text of `${X:-text}` is split as a variable's value is.
void Expander::expandInto(std::string_view range, bool quoted, Fields& fields) {
  Findings ignored;
  Cursor cursor(context_.source, range, ignored);
  WordStorage storage;
  context_.budget.spendBytes(range.size());

  fields.addLiteral("", {}, quoted);
  for (const WordPart& part : readText(cursor, quoted ? Quoting::Double : Quoting::None, storage)) {
    if (part.isUnquotedLiteral()) {
      fields.addValue({std::string(part.text), placeOf(part)}, placeOf(part), false);
    } else {
      expandPart(part, fields);
    }
  }
}

Calculation Expander::calculateRange(std::string_view range) {
  if (range.find_first_of("$`\"") == std::string_view::npos) {
    return calculate(range, *this, context_.budget);
  }
  return calculate(expandRange(range, Quoting::Double).text, *this, context_.budget);
}

Value Expander::unknownAt(const WordPart& part, std::string_view name) const {
  return Value::of(Hole::ofExpression(part.text, name), placeOf(part));
}

void Expander::expandPart(const WordPart& part, Fields& fields) {
  if (part.isLiteral()) {
    context_.budget.spendBytes(part.text.size());
    fields.addLiteral(part.text, placeOf(part), part.quoted);
    return;
  }

  const Budget::Level level(context_.budget);
  if (part.kind == WordPart::Kind::Variable) {
    addFound(find(part.text), part, fields);
  } else if (part.kind == WordPart::Kind::Parameter) {
    expandParameter(part, fields);
  } else {
    fields.addValue(substitute(part), placeOf(part), part.quoted);
  }
}

/// For `$(...)`, `$((...))` and what is opaque.
Value Expander::substitute(const WordPart& part) {
  const auto inside = [&](std::size_t opener, std::size_t closer) {
    return part.text.substr(opener, part.text.size() - opener - closer);
  };

  if (part.kind == WordPart::Kind::Arithmetic) {
    const Calculation result = calculateRange(inside(3, 2));
    return result.value ? Value{std::to_string(*result.value), placeOf(part)}
                        : unknownAt(part, result.unknownName);
  }
  if (part.kind == WordPart::Kind::Opaque) {
    return unknownAt(part);
  }

  const Assignment* outer = std::exchange(assignment_, nullptr);
  std::optional<Value> output = context_.outputOf(inside(part.text.starts_with('`') ? 1 : 2, 1));
  assignment_ = outer;
  if (!output) {
    return unknownAt(part);
  }

  output->text.erase(output->text.find_last_not_of('\n') + 1);
  return std::move(*output);
}

void Expander::addFound(Found found, const WordPart& part, Fields& fields) {
  const Origin use = placeOf(part);
  if (!found.isList) {
    fields.addValue(found.items.empty() ? Value() : std::move(found.items.front()), use,
                    part.quoted);
  } else if (found.joins) {
    fields.addJoined(std::move(found.items), use, part.quoted);
  } else {
    fields.addItems(std::move(found.items), use, part.quoted);
  }
}

std::string Expander::separators() const {
  const Variable& variable = context_.variables["IFS"];
  const bool isKnown = !variable.items.empty() && variable.items.front().isKnown();
  return isKnown ? variable.items.front().text : std::string(kUsualSeparators);
}

}  // namespace moeconf::shell
