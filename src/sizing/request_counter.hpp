#pragma once

#include "sizing/histogram.hpp"
#include "sizing/line_stream.hpp"
#include "sizing/trace.hpp"

namespace moeconf {

/// The two lengths of one request, as the trace spells them. A missing one is empty.
struct RequestText {
  std::string_view input;
  std::string_view output;
  int lineNumber = 0;
};

/// What the point in `3.000` can be.
enum class DigitPoint { IsDecimal, MayGroup };

/// Checks the lengths of each request of a trace, and counts them.
class RequestCounter {
 public:
  explicit RequestCounter(LineStream& lines) : lines_(lines) {}

  void setDigitPoint(DigitPoint point) { point_ = point; }

  /// An invalid request is reported through the stream, which then ends.
  void add(const RequestText& request);

  Int count() const { return total_.count(); }

  /// There must be at least one request.
  TraceSummary summary(const std::vector<Int>& limits) const;

 private:
  /// `side` is "input" or "output". Returns nothing after an error.
  std::optional<Int> parseLength(std::string_view text, std::string_view side, int lineNumber);

  LineStream& lines_;
  DigitPoint point_ = DigitPoint::IsDecimal;
  Histogram input_;
  Histogram output_;
  Histogram total_;
};

}  // namespace moeconf
