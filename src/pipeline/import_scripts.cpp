#include "pipeline/import_scripts.hpp"

#include <utility>

#include "document/path.hpp"
#include "pipeline/engine.hpp"
#include "pipeline/import_same_files.hpp"
#include "pipeline/script_outline.hpp"

namespace moeconf {
namespace {

constexpr std::string_view kRunItYourself = "do that before you run the rendered script";

/// The commands that cannot change how a server runs, or whose effect the shell reader follows.
constexpr auto kHarmlessCommands = std::to_array<std::string_view>(
    {":",       "[",        "test",    "true",     "false", "for",    "select",  "case",
     "break",   "continue", "return",  "exit",     "shift", "set",    "shopt",   "export",
     "local",   "declare",  "typeset", "readonly", "read",  "let",    "getopts", "trap",
     "wait",    "kill",     "sleep",   "disown",   "echo",  "printf", "date",    "pwd",
     "ls",      "which",    "type",    "mkdir",    "touch", "tail",   "grep",    "ps",
     "curl",    "hostname", "npu-smi", "-v",       "cat",   "chmod",  "eval",    "seq",
     "dirname", "basename"});

bool writesSystemFile(const Statement& statement) {
  if (statement.outputFile == nullptr) {
    return false;
  }
  const std::string path = literalText(*statement.outputFile);
  return isUnder(path, "/proc") || isUnder(path, "/sys") || isUnder(path, "/etc");
}

/// A path with `~` or `*`, which bash expands and the shell reader takes as text.
bool isPathPattern(std::string_view text) {
  return text.starts_with("~/") || containsAny(text, {"=~/", ":~/"}) ||
         (text.starts_with('/') && contains(text, "*"));
}

/// The text of the scripts that a spec renders. The hosts' scripts have their commands in common.
std::string renderedScriptText(const Compiled& rendered) {
  std::string text;
  if (const auto* code = std::get_if<StartCode>(&rendered.plan.program)) {
    text.append(code->setUp).append(code->start);
  }

  const auto isScript = [](const File& file) { return file.format == FileFormat::Script; };
  if (const auto first = std::ranges::find_if(rendered.files, isScript);
      first != rendered.files.end()) {
    text += textOf(*first);
  }
  if (rendered.plan.proxy) {
    text += rendered.plan.proxy->setUp;
  }
  return text;
}

class ScriptComparer {
 public:
  ScriptComparer(const Compiled& rendered, Losses& losses)
      : runtime_(runtimeOf(rendered.stated)),
        logPath_(rendered.stated.logPath),
        losses_(losses),
        renderedText_(renderedScriptText(rendered)) {
    for (const std::string_view line : split(renderedText_, "\n")) {
      renderedLines_.insert(trim(line));
    }
    for (const File& file : rendered.files) {
      if (file.format == FileFormat::Script) {
        renderedScripts_.emplace(file.path, &file);
      }
    }
  }

  void compare(const File& script) {
    script_ = &script;
    functions_.clear();

    if (isRenderedAgain(script)) {
      return;
    }
    isOurs_ = contains(script.source->text(), kWrittenScriptMark);
    for (const SourcePtr& text : script.scripts.sources) {
      compareFile(text);
    }

    for (const ShellCommand& command : script.commands) {
      compareLaunch(command);
    }
  }

 private:
  /// This spares a second reading of each script in a rendered folder.
  bool isRenderedAgain(const File& script) const {
    const auto found = renderedScripts_.find(renderedPathOf(script.path));
    return found != renderedScripts_.end() &&
           withoutHeader(textOf(*found->second)) == withoutHeader(script.source->text());
  }

  // The commands that launch.

  void compareLaunch(const ShellCommand& command) {
    const LaunchWords parts = runtime_.launchWordsOf(command.words);
    const ShellWord& first = command.words.front();

    if (!parts.helper.empty()) {
      losses_.add(first.origin, formatted("the spec starts its nodes without {}", parts.helper),
                  "run the rendered script on each node, in place of this");
      return;
    }
    addSurroundings(command);

    if (parts.wrapper > 0 && !functions_.contains(first.text)) {
      addWrapper(first.origin, first.isUnknown ? "this command" : first.text);
    }
    if (!isOurs_) {
      addPathPatterns(command);
    }
    if (!parts.isProxy) {
      return;
    }

    if (std::exchange(hasProxy_, true)) {
      losses_.add(first.origin, "the spec has only the first proxy",
                  "keep your own script for this one");
    } else if (script_->commands.size() == 1) {
      for (const Node& variable : command.env) {
        losses_.add(variable.origin,
                    formatted("the spec does not give the proxy {}", variable.key()),
                    std::string(kRunItYourself));
      }
    }
  }

  void addSurroundings(const ShellCommand& command) {
    if (command.site && command.site->container) {
      losses_.add(command.site->origin,
                  formatted("the spec does not keep the settings of this container for {}",
                            command.site->starter),
                  "give --launcher for a container of moeconf's own, and compare the two");
    } else if (command.site && !command.site->starter.empty()) {
      addWrapper(command.site->origin, command.site->starter);
    }

    if (command.branch > 0 && !isOurs_) {
      losses_.add(
          command.words.front().origin,
          "the spec has this command once, although it is not known whether or how often it runs",
          "give what the branch or the loop depends on with --var");
    }
  }

  void addPathPatterns(const ShellCommand& command) {
    const auto addIfPattern = [&](const Node& value) {
      if (value.isString() && isPathPattern(value.text())) {
        losses_.add(value.origin,
                    "the spec keeps this path as text, and does not expand its ~ or *",
                    "write the full path");
      }
    };

    for (const ShellWord& word : std::span(command.words).subspan(1)) {
      addIfPattern(word.node());
    }
    for (const Node& variable : command.env) {
      addIfPattern(variable);
      std::ranges::for_each(variable, addIfPattern);
    }
  }

  void addWrapper(const Origin& place, std::string_view program) {
    losses_.add(place, formatted("the spec does not start the server through {}", program),
                "run the rendered script in the same way");
  }

  bool launches(const Statement& statement, const SourcePtr& file) const {
    const std::size_t offset = statement.words.front().offset;
    const auto& ranges = script_->scripts.launches;
    const auto next = ranges.upper_bound({file.get(), offset, std::string::npos});
    return next != ranges.begin() && std::prev(next)->source == file.get() &&
           std::prev(next)->last >= offset;
  }

  void compareLaunchStatement(const Statement& statement, const SourcePtr& file) {
    const shell::Token& first = statement.words.front();
    const bool hasOption = statement.words.size() > 1 && statement.words[1].text.starts_with('-');
    if (first.text == "sudo" || (first.text == "env" && hasOption)) {
      addWrapper(Origin::in(file, first.offset), first.text);
    }

    const shell::Token* log = statement.outputFile;
    if (log != nullptr && !(logPath_ && isUnder(literalText(*log), *logPath_))) {
      addOutput(Origin::in(file, log->offset), "file");
    }
  }

  void addOutput(const Origin& place, std::string_view target) {
    losses_.add(place, formatted("the spec does not send the output to this {}", target),
                "redirect the output of the rendered script");
  }

  // The other commands.

  void compareFile(const SourcePtr& file) {
    const ScriptOutline outline(file);
    for (const std::string_view name : outline.functions()) {
      functions_.emplace(name);
    }

    bool followsLaunch = false;
    for (const Statement& statement : outline.statements()) {
      const shell::Token& first = statement.words.front();
      const bool isHarmless = statement.onlyAssigns || (holds(kHarmlessCommands, first.text) &&
                                                        !writesSystemFile(statement));
      const bool isLaunch = !isHarmless && launches(statement, file);

      if (const shell::Token* loaded = loadedFileOf(statement)) {
        compareLoadedFile(*loaded, file);
      } else if (isLaunch) {
        compareLaunchStatement(statement, file);
      } else if (followsLaunch && statement.followsPipe) {
        addOutput(Origin::in(file, first.offset), "command");
      } else if (!isHarmless) {
        compareCommand(statement, Origin::in(file, first.offset));
      }
      followsLaunch = isLaunch;
    }
  }

  /// Any argument may be a relative path.
  bool folderMatters() const {
    return std::ranges::any_of(script_->commands, [&](const ShellCommand& command) {
      return command.words.size() > runtime_.launchWordsOf(command.words).wrapper + 1;
    });
  }

  void compareCommand(const Statement& statement, const Origin& place) {
    const std::string program = literalText(statement.words.front());
    const bool movesOnly = oneOf(program, {"cd", "pushd", "popd"}) && !folderMatters();
    if (movesOnly || functions_.contains(program) || renderedLines_.contains(lineAt(place))) {
      return;
    }

    // A pipeline is named once, by its first command that matters.
    const bool continuesNamed = statement.followsPipe && lineAt(place) == lastNamedLine_;
    if (!continuesNamed) {
      lastNamedLine_ = lineAt(place);
      const std::string command = program.empty() ? "this command" : baseName(program);
      losses_.add(place, formatted("the spec does not run {}", command),
                  std::string(kRunItYourself));
    }
  }

  // The files that a script loads.

  bool wasRead(const shell::Token& path) const {
    const std::string name = baseName(path.parts.back().text);
    return std::ranges::any_of(script_->scripts.sources, [&](const SourcePtr& text) {
      return !text->isEmbedded() && baseName(text->name()) == name;
    });
  }

  /// The rendered scripts name the vendor's files by patterns, which have all parts of the path.
  bool renderedScriptLoads(const std::string& path) const {
    const auto isNamed = [&](std::string_view part) { return contains(renderedText_, part); };
    return path.starts_with('/') && path.ends_with(".sh") &&
           std::ranges::all_of(split(path, "/"), isNamed);
  }

  void compareLoadedFile(const shell::Token& word, const SourcePtr& file) {
    const Origin place = Origin::in(file, word.offset);
    if (!wasRead(word) && !renderedLines_.contains(lineAt(place)) &&
        !renderedScriptLoads(literalText(word))) {
      losses_.add(place, "the spec does not load this file, and moeconf did not read it",
                  "load it before you run the rendered script, or set its variables under env");
    }
  }

  const Runtime& runtime_;
  const Text& logPath_;
  Losses& losses_;
  std::string renderedText_;
  std::set<std::string_view> renderedLines_;
  std::map<std::string_view, const File*> renderedScripts_;

  const File* script_ = nullptr;
  /// Some release of moeconf wrote it.
  bool isOurs_ = false;
  /// Those of the script and of the files that it loads.
  std::set<std::string> functions_;
  std::string lastNamedLine_;
  bool hasProxy_ = false;
};

/// Whether what was passed over for this reason may be a part of the launch.
bool mayAffectLaunch(PassReason reason) {
  constexpr std::array kReasons{PassReason::Unreadable, PassReason::LinkedFolder,
                                PassReason::DeepFolder, PassReason::QuotedCommand,
                                PassReason::IdleScript, PassReason::UnloadedEnv};
  return holds(kReasons, reason);
}

}  // namespace

bool takeUnreadWords(Subject& subject, Losses& losses) {
  const Runtime& runtime = runtimeOf(subject.deployment);
  bool tookAny = false;

  for (File& file : subject.files) {
    for (ShellCommand& command : file.commands) {
      std::vector<std::size_t> unread = runtime.launchWordsOf(command.words).unread;
      for (; !unread.empty(); unread.pop_back()) {
        const auto word = command.words.begin() + static_cast<std::ptrdiff_t>(unread.back());
        if (word->isUnknown) {
          losses.add(word->origin, "the spec lacks the arguments that this word may hold",
                     "give its value with --var, or pass them to the rendered script");
        } else {
          losses.add(word->origin, "the spec does not give the server arguments",
                     "pass them to the rendered script");
        }
        command.words.erase(word);
        tookAny = true;
      }
    }
  }
  return tookAny;
}

void addLostCommands(const Subject& subject, const Compiled& rendered, Losses& losses) {
  ScriptComparer comparer(rendered, losses);
  for (const File& file : subject.files) {
    if (!file.commands.empty()) {
      comparer.compare(file);
    }
    if (file.hasOtherCode) {
      losses.add(Origin::in(file.source, 0),
                 "the spec does not keep changes to this file's shell code",
                 "compare it with the rendered file");
    }
  }

  for (const PassedOver& passed : subject.passedOver) {
    if (mayAffectLaunch(passed.reason)) {
      losses.addUnusedFile(passed.path);
    }
  }
}

}  // namespace moeconf
