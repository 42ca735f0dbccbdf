#include "shell/expander.hpp"

namespace moeconf::shell {
namespace {

void addUnknown(std::string_view name, Expansion& result) {
  // The names are for one message, so a few are enough.
  constexpr std::size_t kMostUnknowns = 64;

  if (result.unknowns.size() < kMostUnknowns && !holds(result.unknowns, name)) {
    result.unknowns.emplace_back(name);
  }
}

/// The parts of the new value.
std::vector<WordPart> partsOf(const Assignment& assignment) {
  std::vector<WordPart> parts;
  if (assignment.appends) {
    // `a+=x` means `a="${a:-}x"`.
    parts.push_back({.kind = WordPart::Kind::Variable, .text = assignment.name, .fallback = ""});
  }
  parts.push_back({.text = assignment.firstText});
  parts.insert(parts.end(), assignment.otherParts.begin(), assignment.otherParts.end());
  return parts;
}

std::string braced(std::string_view variable) {
  return std::string("${").append(variable).append("}");
}

/// A message shows no more of an unknown value than this.
std::string clippedExpression(std::string text) {
  constexpr std::size_t kLongestExpression = 200;
  constexpr std::string_view kEllipsis = "...";

  if (text.size() <= kLongestExpression) {
    return text;
  }

  // The cut must not divide a character.
  std::size_t end = kLongestExpression;
  const auto isAscii = [](char c) { return static_cast<signed char>(c) >= 0; };
  while (end > 0 && !isAscii(text[end - 1])) {
    --end;
  }
  return text.substr(0, end).append(kEllipsis);
}

}  // namespace

std::optional<Assignment> asAssignment(const Token& word) {
  if (word.parts.front().quoted) {
    return std::nullopt;
  }
  return asDeclaredValue(word);
}

std::optional<Assignment> asDeclaredValue(const Token& word) {
  const WordPart& first = word.parts.front();
  const std::size_t equals = first.text.find('=');
  if (!first.isLiteral() || equals == std::string_view::npos) {
    return std::nullopt;
  }

  std::string_view name = first.text.substr(0, equals);
  const bool appends = name.ends_with('+');
  if (appends) {
    name.remove_suffix(1);
  }
  if (!isVariableName(name)) {
    return std::nullopt;
  }

  const std::size_t quoteLength = first.quoted ? 1 : 0;
  return Assignment{.name = name,
                    .appends = appends,
                    .valueOffset = word.offset + quoteLength + equals + 1,
                    .firstText = first.text.substr(equals + 1),
                    .otherParts = word.parts.subspan(1)};
}

void Expander::expandWords(Tokens words, Expansion& result) {
  for (const Token& word : words) {
    if (word.isWord()) {
      expandWord(word, result);
    }
  }
}

void Expander::JoinedText::append(const ShellWord& value, std::string_view fallback) {
  if (value.isInherited) {
    inherited = value.expression;
    text += braced(inherited);
  } else if (value.isUnknown) {
    text += value.expression;
  } else {
    text += value.text.empty() ? fallback : std::string_view(value.text);
  }
}

ShellWord Expander::JoinedText::word(Origin origin) && {
  if (!hasUnknownPart) {
    return {std::move(text), std::move(origin)};
  }
  if (!inherited.empty() && text == braced(inherited)) {
    return ShellWord::inherited(std::move(origin), inherited);
  }
  return ShellWord::unknown(std::move(origin), clippedExpression(std::move(text)));
}

Expansion Expander::expandValue(const Assignment& assignment) {
  const std::vector<WordPart> parts = partsOf(assignment);

  Expansion result;
  JoinedText joined;
  for (const WordPart& part : parts) {
    appendAssignedPart(part, joined, result);
  }

  result.words.push_back(std::move(joined).word(Origin::in(currentFile_, assignment.valueOffset)));
  if (!std::ranges::all_of(parts, &WordPart::isLiteral)) {
    result.inheritance = inheritanceIn(parts, assignment.name);
  }
  return result;
}

/// Empty unless exactly one part holds an inherited variable, and all others are known.
std::optional<Inheritance> Expander::inheritanceIn(std::span<const WordPart> parts,
                                                   std::string_view assigned) {
  std::optional<Inheritance> found;
  JoinedText before;
  JoinedText after;
  Expansion unused;

  for (const WordPart& part : parts) {
    const auto reference = referenceIn(part);
    auto inheritance = reference ? inheritanceOf(*reference, assigned) : std::nullopt;
    if (!inheritance) {
      appendAssignedPart(part, found ? after : before, unused);
    } else if (found) {
      return std::nullopt;
    } else {
      found = std::move(inheritance);
    }
  }

  if (!found || before.hasUnknownPart || after.hasUnknownPart || budget_.exhausted()) {
    return std::nullopt;
  }
  found->before.insert(0, before.text);
  found->after += after.text;
  return found;
}

std::optional<Inheritance> Expander::inheritanceOf(const Reference& reference,
                                                   std::string_view assigned) {
  // The fallback of another variable is taken as its value.
  const bool takesFallback =
      reference.fallback && !reference.isConditional() && reference.variable != assigned;

  std::optional<Inheritance> found;
  if (const Expansion* value = variables_.scriptValue(reference.variable)) {
    found = value->inheritance;
  } else if (variables_.isInherited(reference.variable) && !takesFallback) {
    found = Inheritance{.variable = std::string(reference.variable),
                        .hasFallback = !reference.fallback.value_or("").empty()};
  }

  if (found && reference.isConditional()) {
    found->before.insert(0, reference.before);
    found->after += reference.after;
    found->separator = reference.before.empty() ? reference.after : reference.before;
  }
  return found;
}

void Expander::expandWord(const Token& word, Expansion& result) {
  Origin origin = Origin::in(currentFile_, word.offset);
  const WordPart& first = word.parts.front();
  if (word.parts.size() == 1 && first.isLiteral()) {
    result.words.push_back({std::string(first.text), std::move(origin)});
    return;
  }
  if (word.parts.size() == 1 && first.kind == WordPart::Kind::Variable) {
    expandLoneVariable(first, origin, result);
    return;
  }

  JoinedText joined;
  for (const WordPart& part : word.parts) {
    appendPart(part, joined, result);
  }

  // In `--port=$2`, the flag is known although its value is not.
  const bool namesFlag =
      first.isLiteral() && first.text.starts_with("--") && contains(first.text, "=");
  if (joined.hasUnknownPart && namesFlag) {
    const std::size_t equals = first.text.find('=');
    result.words.push_back({joined.text.substr(0, equals), origin});
    joined.text.erase(0, equals + 1);
  }
  result.words.push_back(std::move(joined).word(std::move(origin)));
}

/// Only a word that is nothing but a variable can give several words, or none.
void Expander::expandLoneVariable(const WordPart& variable, const Origin& origin,
                                  Expansion& result) {
  const Expansion* value = variables_.scriptValue(variable.text);
  const bool isArray = value != nullptr && value->words.size() != 1;
  if (isArray) {
    result.words.insert(result.words.end(), value->words.begin(), value->words.end());
    for (const std::string& name : value->unknowns) {
      addUnknown(name, result);
    }
    return;
  }

  JoinedText joined;
  appendVariable(variable, value, joined, result);
  if (joined.hasUnknownPart || variable.quoted) {
    result.words.push_back(std::move(joined).word(origin));
  } else {
    addSplitWords(joined.text, origin, result);
  }
}

void Expander::addSplitWords(std::string_view text, const Origin& origin, Expansion& result) {
  for (const std::string_view word : split(text, " \t\n")) {
    budget_.spend();
    if (!budget_.exhausted()) {
      result.words.push_back({std::string(word), origin});
    }
  }
}

void Expander::appendPart(const WordPart& part, JoinedText& joined, Expansion& result) {
  switch (part.kind) {
    case WordPart::Kind::Literal:
      joined.text += part.text;
      break;
    case WordPart::Kind::Variable:
      appendVariable(part, variables_.scriptValue(part.text), joined, result);
      break;
    case WordPart::Kind::Opaque:
      joined.text += part.text;
      joined.hasUnknownPart = true;
      addUnknown(part.text, result);
      break;
  }
}

/// An assigned value is never split into words, so more forms can be followed in it.
void Expander::appendAssignedPart(const WordPart& part, JoinedText& joined, Expansion& result) {
  const auto reference = part.kind == WordPart::Kind::Opaque ? referenceIn(part) : std::nullopt;
  if (!reference) {
    appendPart(part, joined, result);
    return;
  }

  WordPart variable{.kind = WordPart::Kind::Variable, .text = reference->variable};
  if (!reference->isConditional()) {
    variable.fallback = reference->fallback;
    appendPart(variable, joined, result);
    return;
  }

  JoinedText value;
  appendPart(variable, value, result);
  if (value.hasUnknownPart) {
    joined.text += part.text;
    joined.hasUnknownPart = true;
  } else if (!value.text.empty()) {
    joined.text += reference->before + value.text + reference->after;
  }
}

/// `value` is the variable's `scriptValue`. Of an array, only the first item is used.
void Expander::appendVariable(const WordPart& variable, const Expansion* value, JoinedText& joined,
                              Expansion& result) const {
  if (value != nullptr) {
    if (!value->words.empty()) {
      joined.append(value->words.front(), variable.fallback.value_or(""));
    }
    if (!value->unknowns.empty()) {
      joined.hasUnknownPart = true;
      addUnknown(value->unknowns.front(), result);
    }
    return;
  }

  if (const auto text = variables_.substitute(variable.text, variable.fallback)) {
    joined.text += *text;
    return;
  }

  joined.text += braced(variable.text);
  joined.hasUnknownPart = true;
  if (variables_.isInherited(variable.text)) {
    joined.inherited = variable.text;
  }
  addUnknown(variable.text, result);
}

}  // namespace moeconf::shell
