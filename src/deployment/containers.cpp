#include "deployment/containers.hpp"

namespace moeconf {

std::optional<Int> parseMemorySize(std::string_view text) {
  constexpr Int kMostUnits = Int{1} << 20U;
  constexpr std::array kUnits{std::pair('m', kBytesPerMebibyte), std::pair('g', kBytesPerGibibyte),
                              std::pair('t', 1024 * kBytesPerGibibyte)};

  const std::string_view digits(text.begin(), std::ranges::find_if_not(text, isDigit));
  const std::string unit = lower(trim(text.substr(digits.size())));
  const std::optional<Int> count = parseInteger(digits);
  if (!count || *count < 1 || *count > kMostUnits) {
    return std::nullopt;
  }

  for (const auto& [letter, bytes] : kUnits) {
    if (unit.starts_with(letter) && oneOf(unit.substr(1), {"", "b", "i", "ib"})) {
      return *count * bytes;
    }
  }
  return std::nullopt;
}

std::string memorySizeText(Int bytes) {
  if (bytes % kBytesPerGibibyte == 0) {
    return formatted("{}g", bytes / kBytesPerGibibyte);
  }
  return formatted("{}m", divideRoundingUp(bytes, kBytesPerMebibyte));
}

}  // namespace moeconf
