#pragma once

#include <string_view>
#include <vector>

// The expressions of the tables of options, which docs/option-tables.md describes.
namespace moeconf::vllm {

enum class Operation {
  // These have a word and no operands.
  Number,
  Text,
  Name,
  During,

  Not,
  Given,
  Count,
  Largest,
  Smallest,
  Sum,
  Lower,

  Or,
  And,
  Equal,
  Unequal,
  Below,
  AtMost,
  Above,
  AtLeast,
  Has,
  Ends,
  Add,
  Subtract,
  Multiply,
  Divide,
  Remainder,
  FirstGiven,

  /// The first operand is looked for among the others.
  In,
  /// A condition and its two results.
  If,
};

struct Expression {
  Operation operation = Operation::Name;
  /// It points into the text that was parsed.
  std::string_view word;
  std::vector<Expression> operands;
};

/// The text is built in, so a mistake in it throws `std::logic_error`.
Expression parseExpression(std::string_view text);

}  // namespace moeconf::vllm
