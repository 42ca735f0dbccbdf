#include "runtimes/vllm/expression.hpp"

#include <array>
#include <stdexcept>
#include <utility>

#include "document/text.hpp"

namespace moeconf::vllm {
namespace {

/// How tightly an operator binds, from the loosest.
enum class Binding { Either, Both, Negation, Comparison, Sum, Product, Fallback, Prefix };

struct Operator {
  std::string_view word;
  Operation operation;
  Binding binding;
};

constexpr auto kInfixOperators = std::to_array<Operator>({
    {"or", Operation::Or, Binding::Either},
    {"and", Operation::And, Binding::Both},
    {"=", Operation::Equal, Binding::Comparison},
    {"!=", Operation::Unequal, Binding::Comparison},
    {"<", Operation::Below, Binding::Comparison},
    {"<=", Operation::AtMost, Binding::Comparison},
    {">", Operation::Above, Binding::Comparison},
    {">=", Operation::AtLeast, Binding::Comparison},
    {"in", Operation::In, Binding::Comparison},
    {"has", Operation::Has, Binding::Comparison},
    {"ends", Operation::Ends, Binding::Comparison},
    {"+", Operation::Add, Binding::Sum},
    {"-", Operation::Subtract, Binding::Sum},
    {"*", Operation::Multiply, Binding::Product},
    {"/", Operation::Divide, Binding::Product},
    {"%", Operation::Remainder, Binding::Product},
    {"??", Operation::FirstGiven, Binding::Fallback},
});

constexpr auto kPrefixOperators = std::to_array<Operator>({
    {"not", Operation::Not, Binding::Negation},
    {"given", Operation::Given, Binding::Prefix},
    {"count", Operation::Count, Binding::Prefix},
    {"largest", Operation::Largest, Binding::Prefix},
    {"smallest", Operation::Smallest, Binding::Prefix},
    {"sum", Operation::Sum, Binding::Prefix},
    {"lower", Operation::Lower, Binding::Prefix},
});

bool isBracket(char c) {
  return c == '(' || c == ')' || c == '[' || c == ']';
}

/// A bracket is a word of its own, unless it stands in quotes.
std::size_t wordLength(std::string_view text) {
  if (text.starts_with('\'')) {
    return std::min(text.find('\'', 1), text.size()) + 1;
  }

  const auto endsWord = [](char c) { return isSpace(c) || isBracket(c); };
  const auto length = std::ranges::find_if(text, endsWord) - text.begin();
  return std::max<std::size_t>(static_cast<std::size_t>(length), 1);
}

bool spellsNumber(std::string_view word) {
  return isDigit(word.front()) || (word.size() > 1 && word[0] == '-' && isDigit(word[1]));
}

class ExpressionParser {
 public:
  explicit ExpressionParser(std::string_view text) : text_(text), rest_(text) { advance(); }

  Expression parse() && {
    Expression whole = parseAbove(std::nullopt);
    expect("");
    return whole;
  }

 private:
  /// Returns the word that it leaves behind. At the end, the next word is empty.
  std::string_view advance() {
    while (!rest_.empty() && isSpace(rest_.front())) {
      rest_.remove_prefix(1);
    }

    const std::string_view word = rest_.substr(0, wordLength(rest_));
    rest_.remove_prefix(word.size());
    return std::exchange(next_, word);
  }

  [[noreturn]] void fail() const {
    throw std::logic_error(formatted("'{}' is out of place in the expression {}", next_, text_));
  }

  void expect(std::string_view word) {
    if (next_ != word) {
      fail();
    }
    advance();
  }

  /// Takes the operators that bind more tightly than `floor`.
  Expression parseAbove(std::optional<Binding> floor) {
    Expression left = parseOperand();
    while (true) {
      const auto* infix = std::ranges::find(kInfixOperators, next_, &Operator::word);
      if (infix == kInfixOperators.end() || infix->binding <= floor) {
        return left;
      }
      advance();

      Expression joined{.operation = infix->operation};
      joined.operands.reserve(2);
      joined.operands.push_back(std::move(left));
      if (infix->operation == Operation::In) {
        parseList(joined);
      } else {
        joined.operands.push_back(parseAbove(infix->binding));
      }
      left = std::move(joined);
    }
  }

  void parseList(Expression& owner) {
    expect("[");
    while (next_ != "]") {
      owner.operands.push_back(parseOperand());
    }
    advance();
  }

  Expression parseChoice() {
    Expression choice{.operation = Operation::If};
    for (const std::string_view keyword : {"if", "then", "else"}) {
      expect(keyword);
      choice.operands.push_back(parseAbove(std::nullopt));
    }
    return choice;
  }

  Expression parseOperand() {
    if (next_ == "if") {
      return parseChoice();
    }
    if (next_ == "(") {
      advance();
      Expression inner = parseAbove(std::nullopt);
      expect(")");
      return inner;
    }

    const auto* prefix = std::ranges::find(kPrefixOperators, next_, &Operator::word);
    if (prefix != kPrefixOperators.end()) {
      advance();
      Expression applied{.operation = prefix->operation};
      applied.operands.push_back(parseAbove(prefix->binding));
      return applied;
    }
    return parseWord();
  }

  Expression parseWord() {
    if (next_.empty() || isBracket(next_.front())) {
      fail();
    }

    const std::string_view word = advance();
    if (word == "during") {
      return {.operation = Operation::During, .word = advance()};
    }
    if (word.size() > 1 && word.starts_with('\'') && word.ends_with('\'')) {
      return {.operation = Operation::Text, .word = word.substr(1, word.size() - 2)};
    }
    return {.operation = spellsNumber(word) ? Operation::Number : Operation::Name, .word = word};
  }

  std::string_view text_;
  std::string_view rest_;
  std::string_view next_;
};

}  // namespace

Expression parseExpression(std::string_view text) {
  return ExpressionParser(text).parse();
}

}  // namespace moeconf::vllm
