#pragma once

#include "logs/phrase.hpp"

namespace moeconf::logs {

/// The memory of one device, as a start-up log gives it. Among the ranks, the tightest counts.
struct Figures {
  std::optional<double> weightsGiB;
  std::optional<double> cacheGiB;
  std::optional<double> cacheTokens;
  std::optional<double> fraction;

  void include(const Figures& other);
};

/// From what the phrases of the mark `figure` take from a line.
Figures figuresIn(const Values& values);

}  // namespace moeconf::logs
