#pragma once

#include "sizing/speed.hpp"
#include "sizing/weights.hpp"

namespace moeconf {

/// One pass through the model.
struct Step {
  Phase phase = Phase::Decode;
  /// The requests of all dp groups together. It is at least 1.
  double requests = 1;
  /// The tokens that are computed for each request.
  double newTokens = 1;
  /// The mean number of tokens that a new token attends to.
  double context = 1;
};

/// The time through all pipeline stages, including the passes that make draft tokens.
double stepSeconds(const Instance& instance, const Weights& weights, const Step& step);

/// The same step in a server, which also schedules it, launches it and samples its tokens.
double servedStepSeconds(const Instance& instance, const Weights& weights, const Step& step);

/// The time in which one device receives `bytes` of cache from another instance.
double transferSeconds(const Instance& instance, double bytes);

/// The mean number of tokens that a request gains from one decode step.
double acceptedTokens(const Instance& instance);

}  // namespace moeconf
