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
};

/// The main file comes first.
using Files = std::vector<File>;

std::string textOf(const File& file);

/// Some runtimes refuse a file that others may read.
constexpr unsigned modeOf(FileFormat format) {
  return format == FileFormat::Script ? 0750 : 0640;
}

/// `hosts/<name>/<file>`.
std::string hostFile(const Host& host, std::string_view file);
bool isHostFolder(const std::string& folder);

}  // namespace moeconf
