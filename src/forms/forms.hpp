#pragma once

#include "launch/file.hpp"

// Finds the launches in a file, in whatever form a user wrote them. Each form has a small reader,
// which hands scripts or commands to the shell reader.
namespace moeconf::forms {

enum class Form { Script, Terminal, Markdown, Unit, Compose, Manifest };

/// Nothing for a file that has none of these forms, and is no template of one.
std::optional<Form> formOf(const Source& file);
std::optional<Form> formOf(std::string_view fileName, std::string_view text);

struct Launches {
  /// Each has commands. They are checked together, unless `standAlone`.
  Files files;
  bool standAlone = false;
  /// The scripts that it runs, and that are not beside it.
  Strings missingScripts;
  /// Where it starts a server on GPUs, which is not checked.
  std::optional<Origin> onGpus;
};

struct ReadSetup {
  const ShellVariables& variables;
  const Reader& reader;
};

/// It notes what was assumed, and what is known at run time only.
Launches readLaunches(const SourcePtr& file, Form form, const ReadSetup& setup, Findings& findings);

/// The same for a plain script. The result may have no commands.
File readScript(const SourcePtr& script, const ReadSetup& setup, Findings& findings);

}  // namespace moeconf::forms
