#include "sizing/histogram.hpp"

namespace moeconf {

bool Histogram::add(Int length) {
  constexpr std::size_t kUsualLengths = std::size_t{1} << 20U;
  constexpr std::size_t kMostHugeLengths = 50'000;
  ++count_;
  const auto index = static_cast<std::size_t>(length);
  if (index >= kUsualLengths) {
    ++huge_[length];
    return huge_.size() <= kMostHugeLengths;
  }
  if (index >= usual_.size()) {
    usual_.resize(index + 1);
  }
  ++usual_[index];
  return true;
}

template <class Action>
void Histogram::forEach(Action action) const {
  Int index = 0;
  for (const Int count : usual_) {
    action(index++, count);
  }
  for (const auto& [length, count] : huge_) {
    action(length, count);
  }
}

Int Histogram::countAbove(Int limit) const {
  Int above = 0;
  forEach([&](Int length, Int count) { above += length > limit ? count : 0; });
  return above;
}

LengthSummary Histogram::summary() const {
  LengthSummary summary;
  double sum = 0;
  Int shorter = 0;
  forEach([&](Int length, Int count) {
    if (shorter * 100 < count_ * 50) {
      summary.p50 = length;
    }
    if (shorter * 100 < count_ * 90) {
      summary.p90 = length;
    }
    if (shorter * 100 < count_ * 99) {
      summary.p99 = length;
    }
    summary.longest = length;
    sum += static_cast<double>(length) * static_cast<double>(count);
    shorter += count;
  });
  summary.mean = sum / static_cast<double>(count_);
  return summary;
}

}  // namespace moeconf
