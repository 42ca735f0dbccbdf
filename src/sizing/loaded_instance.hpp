#pragma once

#include "sizing/speed.hpp"
#include "sizing/weights.hpp"

namespace moeconf {

/// One instance that serves requests of one size. Its times include the costs of serving. It must
/// not outlive the deployment and the role.
class LoadedInstance {
 public:
  /// Returns nothing if the role's memory is unknown, or if one request does not fit.
  static std::optional<LoadedInstance> create(const Deployment& deployment, const Role& role,
                                              const Load& load);

  // For prefill and mixed roles.

  /// If it does nothing else.
  double promptsPerSecond() const { return promptsPerSecond_; }
  /// From a prompt's arrival to its first token, if the instance has this many clients.
  double firstTokenSeconds(double clients) const;

  // For decode and mixed roles.

  /// The most requests that it can decode at once.
  Int capacity() const;
  /// The time for each output token while it decodes this many requests, and computes no prompt.
  double tokenSeconds(double requests) const;
  /// The time to receive the cache of one prompt.
  double receiveSeconds() const { return receiveSeconds_; }

 private:
  LoadedInstance(const Instance& instance, const Load& load);

  double prefillStepSeconds(double prompts) const;
  void timePrefill();

  Instance instance_;
  Weights weights_;
  double promptTokens_;
  double answerTokens_;
  /// The requests that the cache and the batch limit allow in one dp group.
  Int groupCapacity_ = 0;
  double receiveSeconds_ = 0;
  /// For one prompt in each dp group, with no queue.
  double lonePromptSeconds_ = 0;
  double promptsPerSecond_ = 0;
};

}  // namespace moeconf
