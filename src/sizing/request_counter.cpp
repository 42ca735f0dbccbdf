#include "sizing/request_counter.hpp"

#include <cmath>

#include "sizing/length_fields.hpp"
#include "sizing/units.hpp"

namespace moeconf {
namespace {

/// Accepts the forms that spreadsheets write, such as `1,234` and `12.0`.
std::optional<double> parseTokenCount(std::string_view text) {
  const std::optional<Int> integer = parseInteger(text);
  const std::optional<double> number = integer ? real(*integer) : parseNumber(text);

  const bool isCount = number && *number >= 0 && *number == std::floor(*number);
  return isCount ? number : std::nullopt;
}

/// Only `1.000` to `999.000` are whole numbers in both readings.
bool mayHaveThousandsPoint(std::string_view text) {
  constexpr std::string_view kGroup = ".000";
  constexpr std::string_view kLongest = "999.000";
  return text.ends_with(kGroup) && text.size() <= kLongest.size() && !text.starts_with('0');
}

}  // namespace

void RequestCounter::add(const RequestText& request) {
  const std::optional<Int> input = parseLength(request.input, "input", request.lineNumber);
  if (!input) {
    return;
  }

  const std::optional<Int> output = parseLength(request.output, "output", request.lineNumber);
  if (!output) {
    return;
  }

  const bool counted = input_.add(*input) && output_.add(*output) && total_.add(*input + *output);
  if (!counted) {
    lines_.fail("limit", "the trace has too many different lengths above a million tokens",
                request.lineNumber);
  }
}

TraceSummary RequestCounter::summary(const std::vector<Int>& limits) const {
  TraceSummary result{.requests = count(),
                      .input = input_.summary(),
                      .output = output_.summary(),
                      .total = total_.summary()};

  for (const Int limit : limits) {
    result.above[limit] = total_.countAbove(limit);
  }
  return result;
}

std::optional<Int> RequestCounter::parseLength(std::string_view text, std::string_view side,
                                               int lineNumber) {
  constexpr double kLongestLength = 1e9;

  if (text.empty()) {
    lines_.fail("invalid-value", formatted("the request has no {} length", side), lineNumber)
        .help(kLengthNamesHelp);
    return std::nullopt;
  }

  const std::optional<double> length = parseTokenCount(text);
  if (!length) {
    lines_.fail("invalid-value",
                formatted("the {} length {} is not a count of tokens", side, inQuotes(text)),
                lineNumber);
    return std::nullopt;
  }

  if (point_ == DigitPoint::MayGroup && mayHaveThousandsPoint(text)) {
    lines_
        .fail("invalid-value",
              formatted("the {} length {} may mean {} or {}", side, inQuotes(text), *length,
                        replaced(text, ".", "")),
              lineNumber)
        .help("export the lengths without a thousands separator and without decimals");
    return std::nullopt;
  }

  if (*length > kLongestLength) {
    lines_.fail("limit",
                formatted("the {} length {} is above the limit of a billion", side, inQuotes(text)),
                lineNumber);
    return std::nullopt;
  }
  return static_cast<Int>(*length);
}

}  // namespace moeconf
