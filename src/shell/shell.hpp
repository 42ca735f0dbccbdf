#pragma once

#include <map>

#include "document/node.hpp"
#include "document/reader.hpp"

namespace moeconf {

/// A command of a script that was read and never run.
struct ShellCommand {
  /// Strings, or `Unknown` where only running the script would tell.
  std::vector<Node> words;
  /// The variables exported to it.
  Node env;
  bool background = false;
  /// The variables that its unknown words wait for.
  Strings unknowns;
};

/// Values for `$1` or `$NAME`, from `--var`. They also stand in for what a script works out by
/// running a command.
using ShellVariables = std::map<std::string, std::string>;

/// The commands that `wanted` accepts, with their variables expanded. Follows assignments, arrays,
/// `export` and files beside the script that it sources. What differs between branches or loop
/// rounds is unknown.
std::vector<ShellCommand> readShell(const SourcePtr& source, const ShellVariables& given,
                                    const std::function<bool(const std::vector<Node>&)>& wanted,
                                    const Reader& reader, Findings& findings);

/// `NAME=value` lines without quoting, as `docker --env-file` reads them. Absent if any line is
/// something else.
Node parseEnvFile(const SourcePtr& source);

}  // namespace moeconf
