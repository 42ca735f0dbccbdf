#pragma once

#include <array>
#include <type_traits>

#include "document/node.hpp"

namespace moeconf {

/// An enum's spellings, in the order of its values. Each enum that appears in files specialises
/// this.
template <class Enum>
inline constexpr std::nullptr_t kNames = nullptr;

template <class Enum>
requires std::is_enum_v<Enum>
constexpr std::string_view nameOf(Enum value) {
  return kNames<Enum>.at(static_cast<std::size_t>(value));
}

template <class Enum>
std::optional<Enum> enumNamed(std::string_view name) {
  const auto found = std::ranges::find(kNames<Enum>, name);
  if (found == kNames<Enum>.end()) {
    return std::nullopt;
  }
  return static_cast<Enum>(found - kNames<Enum>.begin());
}

template <class Enum>
Strings namesOf() {
  return {kNames<Enum>.begin(), kNames<Enum>.end()};
}

/// A value with its origin. It is known, or given but unknown (invalid, or settled at run time), or
/// not given. A rule runs only on known facts.
template <class T>
struct Fact {
  std::optional<T> value;
  Origin origin;

  Fact() = default;
  Fact(std::optional<T> known, Origin from) : value(std::move(known)), origin(std::move(from)) {}

  /// Not given if the node is absent or null; unknown if it has another type.
  explicit Fact(const Node& node) {
    if (!node.present() || node.isNull()) {
      return;
    }
    origin = node.origin;
    origin.standing = std::max(origin.standing, Standing::Default);
    if constexpr (std::is_same_v<T, Int>) {
      value = node.integer();
    } else if constexpr (std::is_same_v<T, double>) {
      value = node.number();
    } else if constexpr (std::is_same_v<T, bool>) {
      value = node.boolean();
    } else if constexpr (std::is_enum_v<T>) {
      value = enumNamed<T>(node.text());
    } else if (node.isScalar()) {
      value = node.text();
    }
  }

  /// Whether the value is known, also for a `Fact<bool>`.
  explicit operator bool() const { return value.has_value(); }
  const T& operator*() const { return value.value(); }
  const T* operator->() const { return &value.value(); }
  bool given() const { return origin.standing != Standing::None; }
  bool is(const T& wanted) const { return value == wanted; }
  bool above(const T& bound) const { return value && *value > bound; }
  T valueOr(T fallback) const { return value.value_or(std::move(fallback)); }

  /// Sets the fact unless it is given.
  void fill(std::optional<T> fallback, Origin from = Origin::engineDefault()) {
    if (!given()) {
      *this = {std::move(fallback), std::move(from)};
    }
  }
  void fill(const Fact& fallback) {
    if (!given()) {
      *this = fallback;
    }
  }

  Node node() const {
    if (!value) {
      return given() ? Node(Node::Kind::Unknown, origin) : Node();
    }
    if constexpr (std::is_enum_v<T>) {
      return {nameOf(*value), origin};
    } else {
      return {*value, origin};
    }
  }
};

using Count = Fact<Int>;
using Real = Fact<double>;
using Switch = Fact<bool>;
using Text = Fact<std::string>;

/// A whole number that may stand in a string, as environment variables and ports do. Unknown below
/// -1, which some settings take for "off", and far above any real size.
inline Count countIn(const Node& value) {
  constexpr Int kLargest = Int{1} << 40U;

  Count count(value);
  if (value.isString() && allDigits(value.text())) {
    count.value = parseInteger(value.text());
  }
  if (count && (*count > kLargest || *count < -1)) {
    count.value.reset();
  }
  return count;
}

/// It is rounded down, so that a remainder gives one error from the rule on the product.
inline Count quotient(const Count& whole, const Count& part) {
  const Count& cause = part.origin.standing >= whole.origin.standing ? part : whole;
  if (!whole || !part) {
    return {std::nullopt, cause.origin.derived()};
  }
  return {std::max<Int>(*whole / *part, 1), cause.origin.derived()};
}

/// Unknown if any factor is. It stops growing far above any real size, so that no input overflows
/// it.
inline Count product(std::initializer_list<Count> factors) {
  constexpr Int kCeiling = Int{1} << 31U;
  Count result(1, Origin::engineDefault());
  for (const Count& factor : factors) {
    if (factor.origin.standing > result.origin.standing) {
      result.origin = factor.origin;
    }
    const bool known = result && factor.above(0);
    result.value = known ? std::optional(std::min(*result * std::min(*factor, kCeiling), kCeiling))
                         : std::nullopt;
  }
  return result;
}

/// For a setting in which 0 means "none".
constexpr std::optional<Int> aboveZero(std::optional<Int> number) {
  return number > 0 ? number : std::nullopt;
}

constexpr Int divideRoundingUp(Int dividend, Int divisor) {
  return (dividend + divisor - 1) / divisor;
}

/// A binary search for the last number that passes, between one that does and a larger one that
/// does not. Neither of the two is tested.
template <class Test>
Int lastPassing(Int passing, Int failing, Test passes) {
  while (failing - passing > 1) {
    const Int middle = passing + (failing - passing) / 2;
    if (passes(middle)) {
      passing = middle;
    } else {
      failing = middle;
    }
  }
  return passing;
}

/// In rising order.
inline std::vector<Int> divisors(Int number) {
  std::vector<Int> found;
  for (Int candidate = 1; candidate * candidate <= number; ++candidate) {
    if (number % candidate != 0) {
      continue;
    }
    found.push_back(candidate);
    if (candidate * candidate != number) {
      found.push_back(number / candidate);
    }
  }
  std::ranges::sort(found);
  return found;
}

inline Strings asText(const std::vector<Int>& numbers) {
  Strings texts;
  for (const Int number : numbers) {
    texts.push_back(std::to_string(number));
  }
  return texts;
}

}  // namespace moeconf
