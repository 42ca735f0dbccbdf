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

}  // namespace

std::optional<Assignment> asAssignment(const Token& word) {
  const WordPart& first = word.parts.front();
  const std::size_t equals = first.text.find('=');
  if (!first.isUnquotedLiteral() || equals == std::string_view::npos) {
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

  return Assignment{.name = name,
                    .appends = appends,
                    .valueOffset = word.offset + equals + 1,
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

Expansion Expander::expandValue(const Assignment& assignment) {
  Expansion result;
  JoinedText joined;
  if (assignment.appends) {
    // `a+=x` means `a="${a:-}x"`.
    const WordPart oldValue{
        .kind = WordPart::Kind::Variable, .text = assignment.name, .fallback = ""};
    appendPart(oldValue, joined, result);
  }
  joined.text += assignment.firstText;
  for (const WordPart& part : assignment.otherParts) {
    appendPart(part, joined, result);
  }

  Origin origin = Origin::in(currentFile_, assignment.valueOffset);
  if (joined.hasUnknownPart) {
    result.words.push_back(ShellWord::unknown(std::move(origin)));
  } else {
    result.words.push_back({std::move(joined.text), std::move(origin)});
  }
  return result;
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
  if (!joined.hasUnknownPart) {
    result.words.push_back({std::move(joined.text), std::move(origin)});
    return;
  }

  // In `--port=$2`, the flag is known although its value is not.
  const bool namesFlag = joined.text.starts_with("--") && contains(first.text, "=");
  if (namesFlag) {
    result.words.push_back({joined.text.substr(0, joined.text.find('=')), origin});
  }
  result.words.push_back(ShellWord::unknown(std::move(origin)));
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
  if (joined.hasUnknownPart) {
    result.words.push_back(ShellWord::unknown(origin));
  } else if (variable.quoted) {
    result.words.push_back({std::move(joined.text), origin});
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
      joined.hasUnknownPart = true;
      addUnknown(part.text, result);
      break;
  }
}

/// `value` is the variable's `scriptValue`. Of an array, only the first item is used.
void Expander::appendVariable(const WordPart& variable, const Expansion* value, JoinedText& joined,
                              Expansion& result) const {
  if (value != nullptr) {
    if (!value->words.empty()) {
      joined.text += value->words.front().text;
    }
    if (!value->unknowns.empty()) {
      joined.hasUnknownPart = true;
      addUnknown(value->unknowns.front(), result);
    }
  } else if (const auto text = variables_.substitute(variable.text, variable.fallback)) {
    joined.text += *text;
  } else {
    joined.hasUnknownPart = true;
    addUnknown(variable.text, result);
  }
}

}  // namespace moeconf::shell
