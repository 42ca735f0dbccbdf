#pragma once

#include "deployment/deployment.hpp"
#include "document/reader.hpp"
#include "shell/shell.hpp"

namespace moeconf {

enum class FileFormat {
  Json,
  /// `NAME=value` lines; the tree is a map of variables. Its launch values are not printed, but go
  /// to the script beside it.
  Env,
  /// A launcher's tree describes the script to its `print`. A script that was read has an empty
  /// tree, and `commands`.
  Script,
  /// These two put start scripts into containers. The tree has the containers' settings, whether
  /// the file is being written or was read.
  ContainerScript,
  ContainerYaml,
};

/// One of an engine's files as a tree, on its way out or read back in.
struct File {
  std::string path;
  FileFormat format = FileFormat::Json;
  Node tree;
  std::function<std::string(const Node& tree)> print;
  /// The names of the hosts that need a file that is being written.
  Strings hosts;
  /// The commands that launch a runtime, in a script that was read.
  std::vector<ShellCommand> commands;
  /// A part of a printed script that no spec changes, and that reading it back leaves out.
  std::string_view fixedCode;
  /// The text of a file that was read.
  SourcePtr source;
  /// Those that gave `commands`. The file itself is one of them, unless it only holds scripts.
  ScriptTexts scripts;
  /// The other files that gave `commands`, because it runs or loads them.
  Strings launchingFiles;

  /// For a file that describes containers, the name of its launcher.
  std::string_view launcher;
  /// Such a file was read, and has other code than this release writes.
  bool hasOtherCode = false;
  /// It stands inside such a file, and is not on the disk.
  bool isEmbedded = false;
  /// For an embedded script: stand-ins for what it learns only when it starts.
  ShellVariables standIns;

  bool describesContainers() const { return !launcher.empty(); }
};

/// The main file comes first.
using Files = std::vector<File>;

/// The text that it was read from, or else the text that it prints as.
std::string textOf(const File& file);

/// Some runtimes refuse a file that others may read.
constexpr unsigned modeOf(FileFormat format) {
  return format == FileFormat::Script || format == FileFormat::ContainerScript ? 0750 : 0640;
}

/// `hosts/<name>/<file>`.
std::string hostFile(const Host& host, std::string_view file);
bool isHostFolder(const std::string& folder);

}  // namespace moeconf
