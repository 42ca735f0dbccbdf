#include "pipeline/script_outline.hpp"

#include <algorithm>
#include <utility>

namespace moeconf {
namespace {

using shell::Token;
using shell::Tokens;

bool assignsVariable(const Token& word) {
  const shell::WordPart& first = word.parts.front();
  const std::size_t end = first.text.find_first_of("=+[");
  return first.isUnquotedLiteral() && end != std::string_view::npos &&
         isVariableName(first.text.substr(0, end));
}

bool precedesCommand(const Token& word) {
  return assignsVariable(word) ||
         oneOf(word.text, {"exec", "nohup", "setsid", "command", "builtin"});
}

/// Removes the tokens up to the first that `isLast` accepts, and that one too.
void skipThrough(Tokens& tokens, bool (*isLast)(const Token&)) {
  const auto last = std::ranges::find_if(tokens, isLast);
  tokens = {last == tokens.end() ? last : last + 1, tokens.end()};
}

bool closesBracket(const Token& token) {
  return token.kind == Token::Kind::CloseBracket;
}

bool closesTest(const Token& token) {
  return token.text == "]]";
}

bool namesFile(const Token& target) {
  return !allDigits(target.text) && !oneOf(literalText(target), {"-", "/dev/null"});
}

/// The patterns of a `case` end in a bracket that was never opened.
bool isCasePattern(Token::Kind end, Tokens rest) {
  while (end == Token::Kind::Pipe && rest.size() > 1 && rest.front().isWord()) {
    end = rest[1].kind;
    rest = rest.subspan(2);
  }
  return end == Token::Kind::CloseBracket;
}

}  // namespace

const Token* loadedFileOf(const Statement& statement) {
  const Tokens words = statement.words;
  return words.size() > 1 && oneOf(words.front().text, {"source", "."}) ? &words[1] : nullptr;
}

std::string literalText(const Token& word) {
  std::string text;
  for (const shell::WordPart& part : word.parts) {
    if (part.isLiteral()) {
      text += part.text;
    }
  }
  return text;
}

ScriptOutline::ScriptOutline(const SourcePtr& script) {
  Findings reportedAlready;
  tokens_ = shell::tokenize(script, script->text(), storage_, reportedAlready);
  // The statements point into the words, which therefore must not move.
  words_.reserve(tokens_.size());

  Tokens rest = tokens_;
  while (!rest.empty()) {
    const Token& token = rest.front();
    rest = rest.subspan(1);

    if (token.text == "[[") {
      skipThrough(rest, closesTest);
    } else if (token.isWord()) {
      words_.push_back(token);
    } else if (token.isRedirection()) {
      readRedirection(token.kind, rest);
    } else {
      endStatement(token.kind, rest);
    }
  }
  endStatement(Token::Kind::EndOfCommand, rest);
}

void ScriptOutline::readRedirection(Token::Kind kind, Tokens& rest) {
  if (rest.empty() || !rest.front().isWord()) {
    return;
  }
  const Token& target = rest.front();
  rest = rest.subspan(1);

  if (kind == Token::Kind::OtherRedirection && namesFile(target)) {
    open_.outputFile = &target;
  }
}

/// Returns the words after the keywords.
Tokens ScriptOutline::readKeywords(Tokens words) {
  for (; !words.empty(); words = words.subspan(1)) {
    const std::string_view word = words.front().text;
    if (word == "function" && words.size() > 1) {
      words = words.subspan(1);
      functions_.insert(words.front().text);
    } else if (!oneOf(word, {"if", "then", "elif", "else", "fi", "while", "until", "do", "done",
                             "esac", "{", "}", "!", "time"})) {
      break;
    }
  }
  return words;
}

void ScriptOutline::endStatement(Token::Kind end, Tokens& rest) {
  const Tokens words = readKeywords(Tokens(words_).subspan(firstWord_));
  firstWord_ = words_.size();

  Statement statement = std::exchange(open_, {.followsPipe = end == Token::Kind::Pipe});
  statement.words = {std::ranges::find_if_not(words, precedesCommand), words.end()};
  statement.onlyAssigns =
      statement.words.empty() && !words.empty() && assignsVariable(words.back());
  if (statement.onlyAssigns) {
    statement.words = words.last(1);
  }

  const bool opensBracket = end == Token::Kind::OpenBracket;
  const bool definesFunction = opensBracket && !rest.empty() && closesBracket(rest.front());
  if (opensBracket && !words.empty() && assignsVariable(words.back())) {
    // These are the items of an array.
    skipThrough(rest, closesBracket);
  } else if (definesFunction) {
    rest = rest.subspan(1);
    if (!words.empty()) {
      functions_.insert(words.back().text);
    }
    return;
  } else if (opensBracket) {
    ++openSubshells_;
  } else if (openSubshells_ == 0 && isCasePattern(end, rest)) {
    return;
  } else if (end == Token::Kind::CloseBracket) {
    --openSubshells_;
  }

  if (!statement.words.empty()) {
    statements_.push_back(statement);
  }
}

}  // namespace moeconf
