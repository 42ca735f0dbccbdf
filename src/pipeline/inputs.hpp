#pragma once

#include <variant>

#include "launch/file.hpp"
#include "pipeline/input_paths.hpp"
#include "shell/shell.hpp"
#include "site/site_file.hpp"

namespace moeconf {

struct SpecFile {
  SourcePtr source;
};

struct PresetFile {
  SourcePtr source;
};

/// An inventory or an hccn.conf. A cluster's node list may be too large to hold.
struct SiteFile {
  SiteFileKind kind;
  std::string path;
  std::string head;
  std::unique_ptr<std::istream> rest;
};

/// It has keys of a server's flags that other tools have too. It is an engine's file if a script
/// names it.
struct DoubtfulFlagFile {
  File file;
};

/// A launcher's file that describes containers, and then the files inside it.
struct ContainerFile {
  Files files;
};

/// The launches of a file that are each checked alone, such as those of a runbook.
struct SeparateLaunches {
  Files files;
};

/// What is wrong with it has been reported.
struct BrokenFile {};
/// A named file that cannot be opened. That has been reported.
struct MissingFile {};

/// A `File` is an engine's file.
using Input = std::variant<SpecFile, File, ContainerFile, SeparateLaunches, PresetFile, SiteFile,
                           DoubtfulFlagFile, BrokenFile, MissingFile, PassedOver>;

/// Reads a file, and detects its kind from its content.
Input identify(const InputPath& input, const ShellVariables& variables, const Reader& reader,
               Findings& findings);

/// For the commands that take only a spec. Reports any other kind of file, and returns null then.
SourcePtr readSpecFile(const std::string& path, const Reader& reader, Findings& findings);

}  // namespace moeconf
