#include "document/natural_order.hpp"

#include <algorithm>
#include <utility>

#include "document/text.hpp"

namespace moeconf {
namespace {

/// Removes the digits at the start of `text`, and returns them without leading zeros.
std::string_view takeLeadingNumber(std::string_view& text) {
  const std::string_view digits(text.begin(), std::ranges::find_if_not(text, isDigit));
  text.remove_prefix(digits.size());
  return digits.substr(std::min(digits.find_first_not_of('0'), digits.size()));
}

}  // namespace

bool naturalLess(std::string_view one, std::string_view other) {
  if (one == other) {
    return false;
  }
  std::string_view left = one;
  std::string_view right = other;

  while (!left.empty() && !right.empty()) {
    if (isDigit(left.front()) && isDigit(right.front())) {
      const std::string_view leftNumber = takeLeadingNumber(left);
      const std::string_view rightNumber = takeLeadingNumber(right);
      if (leftNumber != rightNumber) {
        return std::pair(leftNumber.size(), leftNumber) <
               std::pair(rightNumber.size(), rightNumber);
      }
      continue;
    }

    if (left.front() != right.front()) {
      return left < right;
    }
    left.remove_prefix(1);
    right.remove_prefix(1);
  }

  // Names such as `n1` and `n01` still need an order.
  const bool differOnlyInZeros = left.empty() && right.empty();
  return differOnlyInZeros ? one < other : left.empty();
}

}  // namespace moeconf
