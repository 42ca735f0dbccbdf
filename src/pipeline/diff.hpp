#pragma once

#include "pipeline/check.hpp"

namespace moeconf {

/// What it takes to go from one deployment to another, from the least to the most disruptive.
enum class Action { None, Scale, Restart };
template <>
inline constexpr std::array<std::string_view, 3> kNames<Action> = {"none", "scale", "restart"};

struct Change {
  /// It uses the spec's keys where there are any, as in `decode.tp`.
  std::string path;
  /// The keys that the path is joined from. A key may hold a dot itself.
  Strings keys;
  /// Absent where a side has no such value. They may be secrets, so print `withoutSecrets`.
  Node from;
  Node to;
  Action action = Action::Restart;
};

Change withoutSecrets(Change change);

/// Something in which the two sides may differ, although no change is reported for it.
struct Uncompared {
  enum class Reason {
    /// One side's kind of files has no place for it, as a script has none for the hardware.
    NotInFiles,
    /// A side lacks the file that would tell it.
    NotGiven,
    UnknownValue,
    /// A word that is known only at run time may add options.
    HiddenOptions,
    OtherEngine,
    PassedOver,
    /// An engine's file that no compared value comes from.
    UnusedFile,
    /// It differs, but it is no part of a deployment's meaning.
    OutsideMeaning,
    /// The other side has no script to hold its other commands against.
    OtherCommands,
    /// A script loads a file, of which only the variables and the launch are known.
    LoadedFile,
  };

  /// A path as in `Change`, or a place in a file.
  std::string path;
  Reason reason = Reason::NotGiven;
  /// The place of an unknown value.
  Origin origin;
};

enum class HostAction { Keep, Start, Stop, Restart };
template <>
inline constexpr std::array<std::string_view, 4> kNames<HostAction> = {"keep", "start", "stop",
                                                                       "restart"};

struct HostStep {
  std::string name;
  Text address;
  HostAction action = HostAction::Keep;
};

/// What to do on each host. It has no hosts unless both sides tell theirs.
struct Rollout {
  /// Those of the second side, and then those that only the first has.
  std::vector<HostStep> hosts;
  /// `Keep` also where neither side has a proxy.
  HostAction proxy = HostAction::Keep;
  /// The names of the hosts on which the proxy runs.
  std::optional<std::string> proxyHostBefore;
  std::optional<std::string> proxyHostAfter;
  /// Set if the order of a spec's hosts gives some of them another place: the entries that would
  /// keep each where it is.
  std::vector<Host> pins;
};

struct Difference {
  std::vector<Change> changes;
  Action action = Action::None;
  std::vector<Uncompared> uncompared;
  Rollout rollout;
};

/// Compares what two deployments mean. Both must have been read from files, by their engines'
/// readers.
Difference diff(Deployment before, Deployment after);

/// The same, but it also names all that differs or was passed over in their files.
Difference diff(Subject before, Subject after);

/// What `diff --format json` prints.
Node differenceTree(const Difference& difference);

/// One sentence for each reason why something was not compared.
Strings uncomparedNotes(const Difference& difference);

/// The hosts by their actions, and the pins, as lines of text.
std::string rolloutText(const Rollout& rollout);

/// The last line of `diff`.
std::string_view conclusionOf(const Difference& difference);

/// Whether a reader refused a value. Such a value is unknown, so `diff` cannot show that it has not
/// changed.
bool leftValuesUnread(const Findings& findings);

}  // namespace moeconf
