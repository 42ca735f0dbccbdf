#pragma once

#include <span>

#include "document/findings.hpp"
#include "document/node.hpp"

// `vllm serve`'s flags as a map. Keys are long flag names with dashes, `--no-x` is `x: false`, JSON
// values are trees, and the model is the key `model`.
namespace moeconf::vllm {

/// A word that starts a flag, and is not a negative number.
bool isFlag(std::string_view word);
/// The long name for any spelling of a flag, without its leading dashes.
std::string longName(std::string_view spelling);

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

/// Adds a flag in any spelling to a map in the form above.
void addFlag(Node& flags, std::string_view spelling, Node value, Findings& findings);
/// The same for a whole map, such as a spec's options or a `--config` file.
Node canonicalFlags(const Node& flags, Findings& findings);
/// Reports flags that are nearly, but not quite, ones that we know.
void checkSpelling(const Node& flags, Findings& findings);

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
