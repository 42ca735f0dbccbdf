#include "sizing/histogram.hpp"

#include "sizing/units.hpp"

namespace moeconf {

bool Histogram::add(Int length) {
  constexpr std::size_t kFirstHugeLength = std::size_t{1} << 20U;
  constexpr std::size_t kMostHugeLengths = 50'000;
  ++count_;

  const auto index = static_cast<std::size_t>(length);
  if (index >= kFirstHugeLength) {
    ++hugeLengths_[length];
    return hugeLengths_.size() <= kMostHugeLengths;
  }

  if (index >= usualLengths_.size()) {
    usualLengths_.resize(index + 1);
  }
  ++usualLengths_[index];
  return true;
}

template <class Action>
void Histogram::forEach(Action action) const {
  Int usualLength = 0;
  for (const Int count : usualLengths_) {
    action(usualLength, count);
    ++usualLength;
  }

  for (const auto& [length, count] : hugeLengths_) {
    action(length, count);
  }
}

Int Histogram::countAbove(Int limit) const {
  Int above = 0;
  forEach([&](Int length, Int count) {
    if (length > limit) {
      above += count;
    }
  });
  return above;
}

LengthSummary Histogram::summary() const {
  LengthSummary summary;
  double sum = 0;
  Int shorterRequests = 0;

  // A percentile is the longest length that fewer than that percentage of the requests are below.
  const auto isWithin = [&](Int percent) { return shorterRequests * 100 < count_ * percent; };
  const auto include = [&](Int length, Int count) {
    if (isWithin(50)) {
      summary.p50 = length;
    }
    if (isWithin(90)) {
      summary.p90 = length;
    }
    if (isWithin(99)) {
      summary.p99 = length;
    }
    summary.longest = length;

    sum += real(length) * real(count);
    shorterRequests += count;
  };
  forEach(include);

  summary.mean = sum / real(count_);
  return summary;
}

}  // namespace moeconf
