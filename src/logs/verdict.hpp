#pragma once

#include <deque>

#include "logs/evidence.hpp"

// Weighs the evidence of all logs. docs/triage.md gives the order.
namespace moeconf::logs {

/// A sighting with its place. Both point into the streams.
struct Lead {
  /// A later one says less.
  enum class Weight { Cause, Error, Complaint, Wrapper };

  const Stream* stream = nullptr;
  const Attempt* attempt = nullptr;
  const Sighting* sighting = nullptr;
  Weight weight = Weight::Cause;

  const Signature* signature() const { return sighting->signature; }
  const Event& event() const { return sighting->event; }
  bool isAfterStart() const {
    return attempt->ready && attempt->ready->line < event().line &&
           !attempt->serving.hasFailedStart;
  }
};

/// How widely the failure's line is repeated.
struct Spread {
  Int ranks = 0;
  /// Those that are not known to be ranks.
  Int otherProcesses = 0;
  Int logs = 0;
};

struct Verdict {
  /// The first cause, or else the first real error. Nothing if the launch did not fail.
  std::optional<Lead> failure;
  Spread spread;
  /// With the values that its repeats add.
  Values values;
  /// Further causes, and an error that came before the cause. Each signature comes once.
  std::vector<Lead> besides;

  /// Trouble that stopped no start.
  std::vector<Lead> warnings;
  /// The failure of a start that a later one has replaced.
  std::optional<Lead> earlierFailure;

  std::vector<const Stream*> started;
  /// Those that show neither a failure nor a ready server.
  std::vector<const Stream*> unfinished;
};

Verdict judge(const std::deque<Stream>& streams);

}  // namespace moeconf::logs
