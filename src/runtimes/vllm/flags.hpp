#pragma once

#include <span>

#include "document/findings.hpp"
#include "runtimes/vllm/options.hpp"

// `vllm serve`'s flags as a map. Keys are long flag names with dashes, `--no-x` is `x: false`, JSON
// values are trees, and the model is the key `model`.
namespace moeconf::vllm {

/// A word that starts a flag, and is not a negative number.
bool isFlag(std::string_view word);
/// The long name for any spelling of a flag, without its leading dashes.
std::string longName(std::string_view spelling);
/// The flags of a release that start so, with their dashes. The `--no-` forms are among them.
Strings flagsStartingWith(std::string_view start, const Release& release);
/// The name that the parser takes `--name` for: itself, or the only one that starts so.
std::string completedName(std::string name, const Release& release);

/// What follows a flag.
enum class FlagForm {
  NotKnown,
  Switch,
  Text,
  Texts,
  Json,
  Number,
  WholeNumber,
  WholeNumbers,
  /// A whole number that may have a suffix.
  Size,
};

bool takesOneValue(FlagForm form);
bool takesNumbers(FlagForm form);

/// These take a long name.
FlagForm formOfFlag(std::string_view name);
bool isSwitch(std::string_view name);
bool takesJsonObject(std::string_view name);
bool takesJsonList(std::string_view name);
/// Whether it has a `--no-` form, as far as we know.
bool isNegatable(std::string_view name);

/// Adds a flag to a map in the form above. `name` is a long name, which may start with `no-`.
void addFlag(Node& flags, std::string name, Node value, Findings& findings);
/// For a spec's options, whose keys may have any spelling and may name a key of a JSON value.
Node canonicalFlags(const Node& options, Findings& findings);
/// For a map whose keys become flags as they stand, such as a `--config` file.
Node flagsOfConfig(const Node& config, const Release& release, Findings& findings);

/// The name under which a switch that is off must be passed, or nothing if off is its default.
std::optional<std::string> negatedName(std::string_view flag);

/// One flag as the program receives it.
struct FlagWords {
  /// `--name`, `--no-name` or `--name=value`.
  std::string first;
  /// Each is one more word, as `toBareText` gives it. They point into the flag.
  std::span<const Node> values;
};

/// Nothing for a switch that need not be passed.
std::optional<FlagWords> flagWords(const Node& flag);
/// Those words, quoted for a shell.
std::string flagText(const Node& flag);

}  // namespace moeconf::vllm
