#include "shell/control_flow.hpp"

#include "shell/inheritance.hpp"

namespace moeconf::shell {
namespace {

/// The variable that one clause of `((...))` changes, as in `i++` or `i = 0`.
std::optional<std::string_view> variableChangedBy(std::string_view clause) {
  const bool compares = containsAny(clause, {"<", ">", "!", "=="});
  const bool assigns = contains(clause, "=") && !compares;
  if (!assigns && !containsAny(clause, {"++", "--"})) {
    return std::nullopt;
  }

  const auto operands = split(clause, " \t\n+-*/%=<>!");
  if (operands.empty() || !isVariableName(operands.front())) {
    return std::nullopt;
  }
  return operands.front();
}

}  // namespace

Tokens ControlFlow::readKeywords(Tokens words) {
  for (; !words.empty(); words = words.subspan(1)) {
    const std::string_view word = words.front().text;
    const bool nameFollows = words.size() > 1;

    if (oneOf(word, {"for", "select"}) && nameFollows) {
      branches_.enter();
      makeUnknown(words[1].text);
      return {};
    }

    if (oneOf(word, {"if", "while", "until", "case"})) {
      branches_.enter();
    } else if (oneOf(word, {"elif", "else"})) {
      branches_.enterNextArm();
    } else if (oneOf(word, {"fi", "done", "esac"})) {
      branches_.leave();
    } else if (word == "function" && nameFollows) {
      words = words.subspan(1);
    } else if (!oneOf(word, {"then", "do", "{", "}", "!", "time"})) {
      break;
    }
  }
  return words;
}

void ControlFlow::readArithmetic(Tokens wordsBefore, std::string_view expression) {
  readKeywords(wordsBefore);
  if (!wordsBefore.empty() && wordsBefore.back().text == "for") {
    branches_.enter();
  }

  for (const std::string_view clause : split(expression, "(),;")) {
    if (const auto name = variableChangedBy(clause)) {
      makeUnknown(*name);
    }
  }
}

void ControlFlow::followDefaultAssignments(Tokens words) {
  for (const Token& word : words) {
    for (const WordPart& part : word.parts) {
      const auto name = variableSetBy(part);
      if (name && variables_.isInherited(*name)) {
        makeUnknown(*name);
      }
    }
  }
}

void ControlFlow::makeUnknown(std::string_view name) {
  variables_.makeUnknown(name, Origin::in(currentFile_, 0));
}

}  // namespace moeconf::shell
