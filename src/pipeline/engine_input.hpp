#pragma once

#include "forms/forms.hpp"
#include "launch/file.hpp"
#include "shell/shell.hpp"

// Reads one file in the forms that the engines' files have.
namespace moeconf {

/// Returns any env file, and the JSON and YAML files that belong to an engine. The tree is absent
/// for JSON that has a syntax error and keys like an engine's.
std::optional<File> readAsEngineFile(const SourcePtr& source, Findings& findings);

bool anyEngineRecognises(const File& file);
/// Whether a runtime would take the file for a server's flags.
bool isFlagFile(const File& file);
/// True for an env file that is read only through a script.
bool needsScriptToLoadIt(const File& file);

/// For a file that is meant as an engine's JSON, and that no engine recognises. Returns false if it
/// is valid JSON that may belong to another tool.
bool reportBrokenEngineJson(const SourcePtr& source, Findings& findings);
void reportEmptyEngineFile(const SourcePtr& source, Findings& findings);

/// For a script that starts no engine. Returns whether it has a launch command that is misspelt.
bool reportMisspeltCommand(const SourcePtr& script, const ShellVariables& variables,
                           const Reader& reader, Findings& findings);
/// For a script or an env file that the user named, and that no engine uses.
void reportUnrecognisedFile(const SourcePtr& source, Findings& findings);

/// For a file that the user named, and that is not for an engine that moeconf knows, or that holds
/// a launch which cannot be read.
void reportNoLaunch(const SourcePtr& source, const forms::Launches& launches, Findings& findings);

}  // namespace moeconf
