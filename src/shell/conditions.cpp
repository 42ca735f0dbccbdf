#include "shell/conditions.hpp"

#include "shell/patterns.hpp"

namespace moeconf::shell {
namespace {

Truth opposite(Truth truth) {
  return truth ? Truth(!*truth) : std::nullopt;
}

Truth both(Truth one, Truth other) {
  return opposite(either(opposite(one), opposite(other)));
}

bool comparesNumbers(std::string_view sign) {
  return oneOf(sign, {"-eq", "-ne", "-lt", "-le", "-gt", "-ge"});
}

bool isBinarySign(std::string_view sign) {
  return comparesNumbers(sign) ||
         oneOf(sign, {"=", "==", "!=", "=~", "<", ">", "-nt", "-ot", "-ef"});
}

Truth compareNumbers(Number left, std::string_view sign, Number right) {
  if (!left || !right) {
    return std::nullopt;
  }
  if (*left == *right) {
    return oneOf(sign, {"-eq", "-le", "-ge"});
  }
  return *left < *right ? oneOf(sign, {"-ne", "-lt", "-le"}) : oneOf(sign, {"-ne", "-gt", "-ge"});
}

struct Term {
  std::string text;
  /// In `[[ ]]`, a quoted word or a variable is never an operator.
  bool mayBeSign = true;
};

class ConditionReader {
 public:
  enum class Syntax { Single, Double };

  ConditionReader(std::span<const Term> terms, Syntax syntax, Assumptions& assumptions,
                  Budget& budget)
      : rest_(terms), syntax_(syntax), assumptions_(assumptions), budget_(budget) {}

  Truth run() {
    const Truth truth = anyOf();
    return rest_.empty() && !isBroken_ ? truth : std::nullopt;
  }

 private:
  bool isSignAt(std::size_t ahead, bool (*isWanted)(std::string_view)) const {
    return ahead < rest_.size() && rest_[ahead].mayBeSign && isWanted(rest_[ahead].text);
  }

  bool take(std::string_view sign) {
    const bool isThere = !rest_.empty() && rest_.front().mayBeSign && rest_.front().text == sign;
    rest_ = rest_.subspan(isThere ? 1 : 0);
    return isThere;
  }

  const std::string& next() {
    const std::string& text = rest_.front().text;
    rest_ = rest_.subspan(1);
    return text;
  }

  Truth anyOf() {
    Truth truth = allOf();
    while (take(syntax_ == Syntax::Single ? "-o" : "||")) {
      truth = either(truth, allOf());
    }
    return truth;
  }

  Truth allOf() {
    Truth truth = one();
    while (take(syntax_ == Syntax::Single ? "-a" : "&&")) {
      truth = both(truth, one());
    }
    return truth;
  }

  Truth one() {
    const Budget::Level level(budget_);
    if (rest_.empty()) {
      isBroken_ = true;
      return std::nullopt;
    }

    if (rest_.size() > 2 && isSignAt(1, isBinarySign)) {
      const std::string& left = next();
      const std::string& sign = next();
      return compare(left, sign, next());
    }
    if (rest_.size() > 1 && take("!")) {
      return opposite(one());
    }
    if (rest_.size() > 1 && take("(")) {
      const Truth truth = anyOf();
      isBroken_ = !take(")") || isBroken_;
      return truth;
    }

    const auto isUnarySign = [](std::string_view sign) {
      return sign.size() == 2 && sign.front() == '-' && isLetter(sign.back());
    };
    if (rest_.size() > 1 && isSignAt(0, isUnarySign)) {
      const std::string& sign = next();
      return testOne(sign, next());
    }
    return testOne("-n", next());
  }

  Truth testOne(std::string_view sign, const std::string& text) {
    if (sign == "-z" || sign == "-n") {
      const Truth isEmpty = isEmptyText(assumptions_.inCondition(text));
      return sign == "-z" ? isEmpty : opposite(isEmpty);
    }

    // No file has an empty name.
    return text.empty() ? Truth(false) : std::nullopt;
  }

  Truth compare(const std::string& left, std::string_view sign, const std::string& right) {
    // A script that compares a variable with a number needs that variable.
    if (comparesNumbers(sign)) {
      return compareNumbers(numberIn(left), sign, numberIn(right));
    }
    if (!oneOf(sign, {"=", "==", "!="})) {
      return std::nullopt;
    }

    const Truth isEqual =
        syntax_ == Syntax::Double
            ? testPattern(left, right, assumptions_, budget_)
            : areEqual(assumptions_.inCondition(left), assumptions_.inCondition(right));
    return sign == "!=" ? opposite(isEqual) : isEqual;
  }

  static Truth areEqual(const std::string& left, const std::string& right) {
    return hasHole(left) || hasHole(right) ? std::nullopt : Truth(left == right);
  }

  /// `[[ ]]` reads an empty text as 0, and a leading zero as the start of an octal number.
  Number numberIn(const std::string& text) const {
    if (syntax_ == Syntax::Single) {
      return decimalNumber(text);
    }
    if (text.empty()) {
      return 0;
    }
    return hasLeadingZero(text) ? std::nullopt : decimalNumber(text);
  }

  std::span<const Term> rest_;
  Syntax syntax_;
  Assumptions& assumptions_;
  Budget& budget_;
  bool isBroken_ = false;
};

/// The tokenizer splits a regular expression, or a pattern such as `@(a|b)`, at its brackets and
/// bars. This is the number of tokens that belong to it.
std::size_t lengthOfPattern(Tokens tokens) {
  int depth = 0;
  std::size_t length = 0;
  for (; length < tokens.size(); ++length) {
    const Token::Kind kind = tokens[length].kind;
    const bool endsIt = kind == Token::Kind::And || kind == Token::Kind::Or ||
                        kind == Token::Kind::CloseBracket || kind == Token::Kind::EndOfCommand;
    if (endsIt && depth == 0) {
      break;
    }
    depth += kind == Token::Kind::OpenBracket ? 1 : 0;
    depth -= kind == Token::Kind::CloseBracket ? 1 : 0;
  }
  return length;
}

}  // namespace

Truth either(Truth one, Truth other) {
  if (one == true || other == true) {
    return true;
  }
  return one && other ? Truth(false) : std::nullopt;
}

Truth testPattern(const std::string& text, const std::string& pattern, Assumptions& assumptions,
                  Budget& budget) {
  if (pattern == "*") {
    return true;
  }

  const std::string plainText = assumptions.inCondition(text);
  const std::string plainPattern = assumptions.inCondition(pattern);
  if (hasHole(plainText) || hasHole(plainPattern)) {
    return std::nullopt;
  }
  return matchesPattern(plainText, plainPattern, budget);
}

Truth testWords(ValueSpan words, Assumptions& assumptions, Budget& budget) {
  const bool hasNumbers = std::ranges::any_of(words, comparesNumbers, &Value::text);

  std::vector<Term> terms;
  for (const Value& word : words) {
    const bool vanishes =
        word.isUncertain && !hasNumbers && assumptions.inCondition(word.text).empty();
    if (!vanishes) {
      terms.push_back({word.text});
    }
  }

  // Bash fails where a comparison has lost one of its sides.
  const bool lacksSide = terms.size() == 2 && isBinarySign(terms.front().text);
  if (terms.empty() || lacksSide) {
    return false;
  }
  return ConditionReader(terms, ConditionReader::Syntax::Single, assumptions, budget).run();
}

Truth testTokens(Tokens tokens, Expander& expander, Assumptions& assumptions, Budget& budget) {
  std::vector<Term> terms;
  while (!tokens.empty()) {
    const Token& token = tokens.front();
    const bool isPattern = !terms.empty() && terms.back().mayBeSign &&
                           oneOf(terms.back().text, {"=", "==", "!=", "=~"});
    const std::size_t length = isPattern ? std::max<std::size_t>(lengthOfPattern(tokens), 1) : 1;
    tokens = tokens.subspan(length);

    if (isPattern) {
      const bool isOneWord = length == 1 && token.isWord();
      terms.push_back({isOneWord ? expander.expandPattern(token).text : Hole().mark(), false});
    } else if (token.isWord()) {
      terms.push_back({expander.expandText(token).text, !token.text.empty()});
    } else if (token.kind != Token::Kind::EndOfCommand) {
      terms.push_back(
          {token.kind == Token::Kind::Arithmetic ? Hole().mark() : std::string(token.text)});
    }
  }
  return ConditionReader(terms, ConditionReader::Syntax::Double, assumptions, budget).run();
}

}  // namespace moeconf::shell
