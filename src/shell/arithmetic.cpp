#include "shell/arithmetic.hpp"

#include <array>
#include <charconv>
#include <utility>

namespace moeconf::shell {
namespace {

// Bash's numbers wrap around, as unsigned ones do.
using Bits = std::uint64_t;
constexpr Bits kShiftMask = 63;

constexpr Bits bitsOf(Int number) {
  return static_cast<Bits>(number);
}

constexpr Int numberOf(Bits bits) {
  return static_cast<Int>(bits);
}

constexpr Int numberOf(bool truth) {
  return truth ? 1 : 0;
}

Number powerOf(Int base, Int exponent) {
  if (exponent < 0) {
    return std::nullopt;
  }

  Bits result = 1;
  for (Bits factor = bitsOf(base); exponent > 0; exponent /= 2, factor *= factor) {
    result *= exponent % 2 == 1 ? factor : 1;
  }
  return numberOf(result);
}

Number quotientOf(Int dividend, Int divisor) {
  if (divisor == 0) {
    return std::nullopt;
  }
  return divisor == -1 ? numberOf(0 - bitsOf(dividend)) : dividend / divisor;
}

Number remainderOf(Int dividend, Int divisor) {
  if (divisor == 0) {
    return std::nullopt;
  }
  return divisor == -1 ? 0 : dividend % divisor;
}

Number shiftedRight(Int number, Int places) {
  const Bits count = bitsOf(places) & kShiftMask;
  return numberOf(number < 0 ? ~(~bitsOf(number) >> count) : bitsOf(number) >> count);
}

struct BinaryOperator {
  std::string_view sign;
  /// A higher one binds more tightly.
  int rank;
  Number (*apply)(Int, Int);
};

/// A sign comes before the shorter ones that it starts with.
constexpr auto kBinaryOperators = std::to_array<BinaryOperator>({
    {"||", 1, [](Int a, Int b) -> Number { return numberOf(a != 0 || b != 0); }},
    {"&&", 2, [](Int a, Int b) -> Number { return numberOf(a != 0 && b != 0); }},
    {"|", 3, [](Int a, Int b) -> Number { return numberOf(bitsOf(a) | bitsOf(b)); }},
    {"^", 4, [](Int a, Int b) -> Number { return numberOf(bitsOf(a) ^ bitsOf(b)); }},
    {"&", 5, [](Int a, Int b) -> Number { return numberOf(bitsOf(a) & bitsOf(b)); }},
    {"==", 6, [](Int a, Int b) -> Number { return numberOf(a == b); }},
    {"!=", 6, [](Int a, Int b) -> Number { return numberOf(a != b); }},
    {"<<", 8,
     [](Int a, Int b) -> Number { return numberOf(bitsOf(a) << (bitsOf(b) & kShiftMask)); }},
    {">>", 8, shiftedRight},
    {"<=", 7, [](Int a, Int b) -> Number { return numberOf(a <= b); }},
    {">=", 7, [](Int a, Int b) -> Number { return numberOf(a >= b); }},
    {"<", 7, [](Int a, Int b) -> Number { return numberOf(a < b); }},
    {">", 7, [](Int a, Int b) -> Number { return numberOf(a > b); }},
    {"+", 9, [](Int a, Int b) -> Number { return numberOf(bitsOf(a) + bitsOf(b)); }},
    {"-", 9, [](Int a, Int b) -> Number { return numberOf(bitsOf(a) - bitsOf(b)); }},
    {"**", 11, powerOf},
    {"*", 10, [](Int a, Int b) -> Number { return numberOf(bitsOf(a) * bitsOf(b)); }},
    {"/", 10, quotientOf},
    {"%", 10, remainderOf},
});

const BinaryOperator* binaryOperatorAt(std::string_view text) {
  const auto* found = std::ranges::find_if(
      kBinaryOperators, [&](const BinaryOperator& each) { return text.starts_with(each.sign); });
  return found == kBinaryOperators.end() ? nullptr : &*found;
}

Number applied(std::string_view sign, Number left, Number right) {
  return left && right ? binaryOperatorAt(sign)->apply(*left, *right) : std::nullopt;
}

Number numberInBase(std::string_view digits, int base) {
  Int number = 0;
  const auto [end, error] =
      std::from_chars(digits.data(), digits.data() + digits.size(), number, base);
  return error == std::errc() && end == digits.data() + digits.size() ? Number(number)
                                                                      : std::nullopt;
}

/// `10`, `010`, `0x10` or `10#010`.
Number constantValue(std::string_view text) {
  constexpr int kOctal = 8;
  constexpr int kDecimal = 10;
  constexpr int kHexadecimal = 16;
  constexpr int kLargestBase = 36;

  if (const std::size_t mark = text.find('#'); mark != std::string_view::npos) {
    const Number base = decimalNumber(text.substr(0, mark));
    const bool isBase = base > 1 && base <= kLargestBase;
    return isBase ? numberInBase(text.substr(mark + 1), static_cast<int>(*base)) : std::nullopt;
  }
  if (text.starts_with("0x") || text.starts_with("0X")) {
    return numberInBase(text.substr(2), kHexadecimal);
  }
  return numberInBase(text, text.starts_with('0') ? kOctal : kDecimal);
}

class Calculator {
 public:
  Calculator(std::string_view text, Operands& operands, Budget& budget)
      : rest_(text), operands_(operands), budget_(budget) {}

  Calculation run() && {
    const Number value = trim(rest_).empty() ? 0 : sequence();
    return {isBroken_ || !trim(rest_).empty() ? std::nullopt : value, std::move(unknownName_)};
  }

 private:
  /// Whether bash works out the part that is being read. `a && b` may skip `b`.
  enum class Reach { Never, Perhaps, Always };

  struct Target {
    std::string_view name;
    Operands::Index index;
  };

  std::string_view ahead() {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\n"), rest_.size()));
    return rest_;
  }

  bool take(std::string_view sign) {
    const bool isThere = ahead().starts_with(sign);
    rest_.remove_prefix(isThere ? sign.size() : 0);
    return isThere;
  }

  std::string_view takeWord() {
    const auto isOfWord = [](char c) { return isAlphanumeric(c) || c == '_' || c == '#'; };
    const std::string_view text = ahead();
    const std::string_view word(text.begin(), std::ranges::find_if_not(text, isOfWord));
    rest_.remove_prefix(word.size());
    return word;
  }

  std::optional<Target> takeTarget() {
    if (ahead().empty() || (!isLetter(rest_.front()) && rest_.front() != '_')) {
      return std::nullopt;
    }

    Target target{takeWord()};
    if (const std::size_t close = rest_.starts_with('[') ? rest_.find(']') : std::string_view::npos;
        close != std::string_view::npos) {
      target.index = rest_.substr(1, close - 1);
      rest_.remove_prefix(close + 1);
    }
    return target;
  }

  Number read(const Target& target) {
    if (reach_ == Reach::Never) {
      return 0;
    }

    Calculation inner =
        calculate(operands_.textOfOperand(target.name, target.index), operands_, budget_);
    if (unknownName_.empty()) {
      unknownName_ = std::move(inner.unknownName);
    }
    return inner.value;
  }

  Number write(const Target& target, Number value) {
    if (reach_ != Reach::Never) {
      operands_.setOperand(target.name, target.index,
                           reach_ == Reach::Always ? value : std::nullopt);
    }
    return value;
  }

  /// Reads a part that bash works out only if `condition` is, or is not, other than 0.
  template <class Reader>
  Number onlyIf(Number condition, bool isOtherThanZero, Reader reader) {
    const Reach outer = reach_;
    if (!condition) {
      reach_ = std::min(outer, Reach::Perhaps);
    } else if ((*condition != 0) != isOtherThanZero) {
      reach_ = Reach::Never;
    }

    const Number value = reader();
    reach_ = outer;
    return value;
  }

  Number sequence() {
    Number value = assignment();
    while (take(",")) {
      value = assignment();
    }
    return value;
  }

  Number assignment() {
    const Budget::Level level(budget_);
    const std::string_view start = rest_;

    if (const std::optional<Target> target = takeTarget()) {
      if (!ahead().starts_with("==") && take("=")) {
        return write(*target, assignment());
      }

      const BinaryOperator* found = binaryOperatorAt(rest_);
      if (found != nullptr && !found->sign.ends_with('=') && take(formatted("{}=", found->sign))) {
        const Number old = read(*target);
        return write(*target, applied(found->sign, old, assignment()));
      }
    }

    rest_ = start;
    return choice();
  }

  Number choice() {
    const Number condition = operation(1);
    if (!take("?")) {
      return condition;
    }

    const Number first = onlyIf(condition, true, [&] { return sequence(); });
    isBroken_ = !take(":") || isBroken_;
    const Number second = onlyIf(condition, false, [&] { return assignment(); });

    if (!condition) {
      return first == second ? first : std::nullopt;
    }
    return *condition != 0 ? first : second;
  }

  Number operation(int lowestRank) {
    const Budget::Level level(budget_);
    Number left = operand();

    for (const BinaryOperator* found = nextOperator();
         found != nullptr && found->rank >= lowestRank; found = nextOperator()) {
      take(found->sign);
      const auto readRight = [&] { return operation(found->rank + (found->sign == "**" ? 0 : 1)); };
      if (found->sign != "&&" && found->sign != "||") {
        left = applied(found->sign, left, readRight());
        continue;
      }

      // One side alone may decide.
      const bool isAnd = found->sign == "&&";
      const Number right = onlyIf(left, isAnd, readRight);
      const auto decides = [&](Number side) { return side && (*side != 0) != isAnd; };
      left = decides(left) || decides(right) ? numberOf(!isAnd) : applied(found->sign, left, right);
    }
    return left;
  }

  const BinaryOperator* nextOperator() { return binaryOperatorAt(ahead()); }

  Number operand() {
    const Budget::Level level(budget_);
    budget_.spendSteps();

    for (const std::string_view sign : {"++", "--"}) {
      const std::string_view start = rest_;
      if (const auto target = take(sign) ? takeTarget() : std::nullopt) {
        return write(*target, applied(sign, read(*target), 1));
      }
      rest_ = start;
    }

    if (take("+")) {
      return operand();
    }
    if (take("-")) {
      return applied("-", 0, operand());
    }
    if (take("!")) {
      return applied("==", 0, operand());
    }
    if (take("~")) {
      return applied("^", -1, operand());
    }
    if (take("(")) {
      const Number value = sequence();
      isBroken_ = !take(")") || isBroken_;
      return value;
    }
    return variableOrConstant();
  }

  Number variableOrConstant() {
    if (const std::optional<Target> target = takeTarget()) {
      const Number value = read(*target);
      for (const std::string_view sign : {"++", "--"}) {
        if (take(sign)) {
          write(*target, applied(sign, value, 1));
        }
      }
      return value;
    }

    if (take("?")) {
      return std::nullopt;
    }
    const Number constant = constantValue(takeWord());
    isBroken_ = isBroken_ || !constant;
    return constant;
  }

  std::string_view rest_;
  Operands& operands_;
  Budget& budget_;
  Reach reach_ = Reach::Always;
  bool isBroken_ = false;
  std::string unknownName_;
};

}  // namespace

Calculation calculate(std::string_view expression, Operands& operands, Budget& budget) {
  if (!hasHole(expression)) {
    return Calculator(expression, operands, budget).run();
  }

  // Where an operand is expected, a question mark stands for one that is not known.
  std::string text;
  for (const Segment& segment : segmentsOf(expression)) {
    text += segment.hole ? " ? " : segment.text;
  }
  return {Calculator(text, operands, budget).run().value, nameOfHoleIn(expression)};
}

Number decimalNumber(std::string_view text) {
  constexpr std::size_t kMostDigits = 18;
  constexpr int kDecimal = 10;

  text = trim(text);
  text.remove_prefix(text.starts_with('+') ? 1 : 0);
  return text.size() <= kMostDigits ? numberInBase(text, kDecimal) : std::nullopt;
}

std::vector<Int> numbersFromTo(Int first, Int step, Int last, Budget& budget) {
  std::vector<Int> numbers;
  for (Int number = first; step > 0 ? number <= last : number >= last; number += step) {
    budget.spendSteps();
    numbers.push_back(number);
  }
  return numbers;
}

}  // namespace moeconf::shell
