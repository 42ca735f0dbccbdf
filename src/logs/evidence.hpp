#pragma once

#include <set>

#include "deployment/role.hpp"
#include "logs/event.hpp"
#include "logs/figures.hpp"
#include "logs/signatures.hpp"

// What is kept of the logs. Its size does not grow with theirs.
namespace moeconf::logs {

/// The processes that printed something.
struct Witnesses {
  std::set<std::string, std::less<>> ranks;
  /// Those that manage the ranks, and pass their errors on.
  std::set<std::string, std::less<>> others;
  /// The ranks whose lines Ray has only counted.
  Int folded = 0;
};

/// The first line with a signature or an error, and who repeats it.
struct Sighting {
  Event event;
  /// Null for an error that moeconf does not know.
  const Signature* signature = nullptr;
  Values values;
  Witnesses witnesses;
};

/// What went wrong in a stretch of one server's log.
struct Trouble {
  /// One for each signature, in the order of the lines. The vague ones are not here.
  std::vector<Sighting> known;
  /// The first exception or crash that the server did not outlive.
  std::optional<Sighting> error;
  /// The errors that no later line has explained, at most one for each process.
  std::vector<Sighting> vague;
  /// The first line that only its level marks as an error. Good starts have such lines too.
  std::optional<Sighting> complaint;
  /// The first line that shows that something has died, and not why.
  std::optional<Sighting> wrapper;
  /// Such a line says that a server never got ready.
  bool hasFailedStart = false;
};

/// One start of a server.
struct Attempt {
  /// Nothing if the log starts later, or the server prints no such line.
  std::optional<Event> begin;
  bool isHeadless = false;
  std::optional<Event> ready;
  /// Up to `ready`, and from there on.
  Trouble starting;
  Trouble serving;
  Figures figures;
};

/// The lines of one file that have the same sender.
struct Stream {
  std::string file;
  std::string sender;
  std::optional<RoleKind> role;
  Attempt latest;
  /// The start before that one, if it failed. A log may be appended to.
  std::optional<Attempt> failedBefore;
};

}  // namespace moeconf::logs
