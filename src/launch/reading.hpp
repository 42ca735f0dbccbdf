#pragma once

#include "launch/file.hpp"

// What the readers of all runtimes and launchers share.
namespace moeconf {

struct ReadContext {
  /// What is known apart from the files: the resolved spec, or the flags of `check`. It has no
  /// hosts.
  const Deployment& known;
  /// `--nodes`, for files that do not tell.
  Count nodes;
  const Reader& reader;
  Findings& findings;

  /// Receives the files that a reader loads because another one names them.
  Files* followed = nullptr;
  /// The caller compares or imports the result, and so needs what single hosts do differently. No
  /// rule needs that.
  bool needsHostDifferences = true;

  /// The files were just written from a spec, and are on no disk.
  bool fromSpec() const { return !known.roles.empty(); }

  ReadContext knowing(const Deployment& more) const {
    return {more, nodes, reader, findings, followed, needsHostDifferences};
  }
};

/// The values in which `own` differs from `first`, by dotted path. Absent if there are none.
Node differingValues(const Node& first, const Node& own);

/// The one among `candidates` that goes with `config`: the one of this name, the only one, or its
/// neighbour. Null if there is no single such file.
const File* companionOf(const File& config, const std::vector<const File*>& candidates,
                        std::string_view name);
/// Reads a JSON file that another one names, if it is there.
std::optional<File> readIfPresent(const std::string& path, const ReadContext& context);

/// A script's word that names this program, with or without its folder.
bool namesProgram(const ShellWord& word, std::string_view program);

class Runtime;
/// Whether a script that was read has a command that launches this runtime.
bool scriptLaunches(const File& script, const Runtime& runtime);
/// The wanted commands, from the text that a launcher's script prints as. The
/// files that the script loads are not read.
std::vector<ShellCommand> printedCommands(const File& script, const CommandFilter& wanted,
                                          Findings& findings);

/// The commands of a script that loads no other file.
std::vector<ShellCommand> commandsInText(const std::string& name, std::string text,
                                         const CommandFilter& wanted, Findings& findings);
std::vector<ShellCommand> commandsInSource(const SourcePtr& script, const ShellVariables& given,
                                           const CommandFilter& wanted, Findings& findings);

/// A process gets each variable as text, however a file wrote it. A launch value gets its one
/// usual spelling.
Node variablesAsText(Node env);

/// Takes the hardware that a file names, unless the deployment has one of that family.
void adoptHardware(const Node& type, Deployment& deployment);

}  // namespace moeconf
