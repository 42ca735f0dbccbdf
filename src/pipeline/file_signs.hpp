#pragma once

#include "document/node.hpp"
#include "shell/shell.hpp"

// What a file looks like, even if it is broken. A folder holds other tools' files too, and these
// signs decide whose mistakes are ours to report. configs/file-signs.json has the words.
namespace moeconf {

enum class SpecLikeness {
  None,
  /// All its keys are a spec's, but other tools have such keys too.
  Possible,
  /// An overlay or a base: surely a spec's keys, but too few for a deployment.
  Part,
  Whole,
};

SpecLikeness specLikeness(const Node& tree);
bool looksLikePresetFile(const Node& tree);
/// A manifest, a compose file or a playbook.
bool looksLikeOtherToolsFile(const Node& tree);
bool looksLikeModelConfig(const Node& tree);

/// Whether a YAML file is surely a server's flags. A key such as `port` alone does not tell.
bool looksLikeServerFlags(std::string_view path, const Node& tree);

/// A name that only an engine's JSON file has.
bool hasEnginesOwnName(std::string_view path);
/// Such a name, one that an engine shares with other tools, or that of a host's start script.
bool hasEngineFileName(std::string_view path);
bool hasInventoryName(std::string_view path);

/// Whether the text has the name of a section of an engine's JSON file.
bool mentionsEngineSection(std::string_view text);
/// Whether a top-level key is such a name, perhaps misspelt.
bool hasKeyLikeEngineSection(const Node& tree);

/// Whether a script has a launch command outside its comments, with any spaces between its words.
bool mentionsLaunchCommand(std::string_view text);

struct MisspeltCommand {
  ShellWord wrongWord;
  std::string meant;
};

std::optional<MisspeltCommand> misspeltLaunchCommand(const ShellWords& words);

}  // namespace moeconf
