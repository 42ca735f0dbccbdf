#pragma once

#include "shell/budget.hpp"

namespace moeconf::shell {

/// Nothing if it is not known.
using Number = std::optional<Int>;

/// The variables of an arithmetic expression. An index is the text between the brackets.
class Operands {
 public:
  using Index = std::optional<std::string_view>;

  virtual ~Operands() = default;

  virtual std::string textOfOperand(std::string_view name, Index index) = 0;
  virtual void setOperand(std::string_view name, Index index, Number value) = 0;
};

struct Calculation {
  Number value;
  /// The name of the first hole that it met.
  std::string unknownName;
};

/// Works out an expression whose `$` forms are expanded already. One that bash refuses is unknown.
Calculation calculate(std::string_view expression, Operands& operands, Budget& budget);

/// Digits with or without a sign, as `test` and `seq` read them. It refuses more than 18 digits, so
/// that a sum of two does not overflow.
Number decimalNumber(std::string_view text);

/// `step` is not 0.
std::vector<Int> numbersFromTo(Int first, Int step, Int last, Budget& budget);

}  // namespace moeconf::shell
