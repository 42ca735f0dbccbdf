#pragma once

#include "deployment/fact.hpp"
#include "logs/phrase.hpp"

// The known causes of a failed launch, from configs/signatures.yaml.
namespace moeconf::logs {

enum class SignatureKind {
  /// The line says what is wrong.
  Cause,
  /// A time-out or the like, which may only follow from an earlier error.
  Symptom,
  /// An error whose reason is in another line.
  Vague,
  /// A start that succeeds may print it too.
  Clue,
  /// It is worth a warning even if the server starts.
  Advice,
};

/// A change to a spec that may cure a failure. In a key, `ROLE` stands for the role that failed.
struct SpecChange {
  enum class Kind { Raise, Lower, TurnOff, Set };

  Kind kind = Kind::Set;
  /// Only `Set` has several.
  Strings keys;
  /// As `filledIn` takes them; `now` is the key's present value. `Set` has one for each key.
  /// Otherwise they are tried in turn.
  Strings values;
  /// It applies only if the log has, or lacks, the value or the figure of this name.
  std::optional<std::string> after;
  std::optional<std::string> without;
};

struct Signature {
  std::string id;
  SignatureKind kind = SignatureKind::Cause;
  /// The one that prints it. Nothing if any may.
  std::optional<std::string> runtime;
  /// Most causes do not count at that level, where a server may log a client's prompt.
  bool mayBeInfo = false;
  /// The error codes that go with it, for the search. They alone prove nothing.
  Strings codes;
  std::vector<Phrase> phrases;
  /// These only give more values, on a line that has one of `phrases`.
  std::vector<Phrase> details;
  /// Both as `firstFilledIn` takes them.
  Strings says;
  Strings help;
  /// The first that `check` accepts is suggested.
  std::vector<SpecChange> changes;
  /// The spec's keys that have a part in it, where no value can be worked out.
  Strings keys;
  /// The rules of `check` that find it before a launch.
  Strings rules;
  std::string source;
  std::string example;

  const std::string& summary() const { return says.back(); }
  /// It does not show that anything has failed.
  bool isMild() const { return kind == SignatureKind::Clue || kind == SignatureKind::Advice; }
  /// Nothing unless the line has one of its phrases.
  std::optional<Values> find(std::string_view line) const;
};

const std::vector<Signature>& signatures();
/// Null if there is none.
const Signature* findSignature(std::string_view id);

}  // namespace moeconf::logs

template <>
inline constexpr std::array<std::string_view, 5> moeconf::kNames<moeconf::logs::SignatureKind> = {
    "cause", "symptom", "vague", "clue", "advice"};
