#pragma once

#include <cstddef>
#include <string>
#include <vector>

namespace moeconf {

/// Error: the engine refuses it, crashes or answers wrongly. Warning: it starts, but is probably not what was
/// meant. Note: advice.
enum class Severity { Note, Warning, Error };

/// One finding. `line` and `column` count from 1, and are 0 where the finding has no place in a file.
struct Diagnostic {
  std::string rule;
  Severity severity = Severity::Error;
  std::string message;
  std::string file;
  int line = 0;
  int column = 0;
  std::string help;
  std::vector<std::string> notes;
  /// The source line and a caret under it. Empty for files that may hold passwords.
  std::string excerpt;
  /// Listed under `ignore`: counted, but it fails nothing.
  bool waived = false;
  /// Set in the note that stands for findings which are too many to list: their number and their severity.
  std::size_t notShown = 0;
  Severity notShownSeverity = Severity::Note;
};

}  // namespace moeconf
