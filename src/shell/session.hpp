#pragma once

#include <deque>

#include "shell/assumptions.hpp"
#include "shell/shell.hpp"
#include "shell/syntax.hpp"

namespace moeconf::shell {

/// What a command reads or prints.
struct Stream {
  Value text;
  bool isKnown = true;
  /// It comes from a here-document.
  bool isDocument = false;
};

/// Where a script looks for a file that it names.
struct Search {
  /// The text that names it.
  const Source& from;
  /// Where `cd` has led, from the folder of the file that is being read.
  std::string folder;
  /// In a container, a file may be mounted at any path.
  bool takesAnyFolder = false;
};

/// What a script and the shells that it starts have in common.
class Session {
 public:
  Session(const SourcePtr& file, const ShellSetup& shellSetup, Assumptions start, Findings& found)
      : setup(shellSetup),
        findings(found),
        budget(Origin::in(file, 0), shellSetup.mostSteps),
        assumptions(std::move(start)),
        file_(file) {}

  const ShellSetup& setup;
  Findings& findings;
  Budget budget;
  Assumptions assumptions;
  std::vector<ShellCommand> commands;
  ScriptTexts texts;

  /// As `ShellCommand::branch`, and the highest such number so far.
  std::size_t branch = 0;
  std::size_t newestBranch = 0;
  /// How many commands have run that are not the shell's own.
  std::size_t programsRun = 0;
  /// The files that are being run or loaded, the outermost first.
  std::vector<const Source*> openFiles;

  const SourcePtr& file() const { return file_; }

  /// Reports what is wrong with the text. The result lives as long as the session.
  const Script& parse(const SourcePtr& text);
  const Script& parseRange(const SourcePtr& source, std::string_view range);

  /// A file that the script has written, or one that lies beside it. Null if there is none.
  SourcePtr findFile(const Value& path, const Search& search);
  void writeFile(const Value& path, Stream content, bool appends);
  /// For a here-document that a command reads in a way that is not known.
  void addDocument(const Value& text);

  void noteLaunchesOf(const Source& file);
  void noteMissingScript(const Value& path);

  ShellReading result() &&;

 private:
  struct WrittenFile {
    std::string name;
    Stream content;
    /// Null until the script runs or loads it.
    SourcePtr source;
  };

  SourcePtr load(const std::string& path, const Origin& namedAt);

  SourcePtr file_;
  std::deque<Script> scripts_;
  std::map<std::pair<const char*, std::size_t>, std::pair<SourcePtr, const Script*>> scriptsByText_;
  std::map<std::string, SourcePtr> loadedFiles_;
  std::vector<WrittenFile> writtenFiles_;
  /// The position of the latest file of each name.
  std::map<std::string, std::size_t> writtenNames_;
  std::set<std::string> launchingFiles_;
  std::set<std::string> missingScripts_;
};

}  // namespace moeconf::shell
