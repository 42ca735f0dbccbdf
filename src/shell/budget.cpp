#include "shell/budget.hpp"

#include "document/reader.hpp"

namespace moeconf::shell {
namespace {

constexpr std::size_t kMostMebibytes = 128;
constexpr int kDeepestNesting = 200;

// These are fixed, so that the limit is the same on every platform.
constexpr std::size_t kBytesPerValue = 168;
constexpr std::size_t kBytesPerAnchor = 24;

}  // namespace

Budget::Level::Level(Budget& budget) : budget_(budget) {
  if (budget.depth_ == kDeepestNesting) {
    throw LimitReached(
        budget.place_,
        formatted("the script is nested beyond the limit of {} levels", kDeepestNesting),
        "look for a function or a script that calls itself");
  }
  ++budget.depth_;
}

void Budget::moveTo(const SourcePtr& source, std::size_t offset) {
  if (place_.source != source) {
    place_.source = source;
  }
  place_.offset = static_cast<std::uint32_t>(offset);
}

void Budget::spendSteps(std::size_t steps) {
  steps_ += steps;
  if (steps_ > mostSteps_) {
    throw LimitReached(place_,
                       formatted("the script goes on beyond the limit of {} steps", mostSteps_),
                       "look for a loop that never ends");
  }
}

void Budget::spendBytes(std::size_t bytes) {
  bytes_ += bytes;
  if (bytes_ > kMostMebibytes * kMebibyte) {
    throw LimitReached(
        place_, formatted("the script's values expand beyond the limit of {} MiB", kMostMebibytes),
        "look for a loop that never ends, or for a variable that doubles");
  }
}

void Budget::spendOn(const Value& value) {
  spendBytes(kBytesPerValue + value.text.size() + kBytesPerAnchor * value.anchors.size());
}

}  // namespace moeconf::shell
