#include "pipeline/engine_input.hpp"

#include "catalog/engine_catalog.hpp"
#include "document/json.hpp"
#include "document/pasted.hpp"
#include "document/yaml.hpp"
#include "pipeline/engine.hpp"
#include "pipeline/read_script.hpp"
#include "shell/env_file.hpp"

namespace moeconf {
namespace {

// What the runtimes and launchers look for.

/// The commands that mark a text as a script.
Strings serveCommands() {
  Strings commands;
  for (const Runtime* runtime : runtimes()) {
    if (const auto command = runtime->signs().command) {
      commands.emplace_back(*command);
    }
  }
  return commands;
}

Strings programNames() {
  Strings names;
  for (const Runtime* runtime : runtimes()) {
    std::ranges::move(runtime->signs().programs, std::back_inserter(names));
  }
  return names;
}

// Scripts.

bool runsCommand(std::string_view line, std::string_view command) {
  const std::size_t start = line.find(command);
  if (start == std::string_view::npos || line.starts_with('#')) {
    return false;
  }

  const bool isYamlValue = contains(line.substr(0, start), ": ");
  return !isYamlValue;
}

bool isScriptLine(std::string_view line, const Strings& commands) {
  const auto isRun = [&](const std::string& command) { return runsCommand(line, command); };
  return line.starts_with("export ") || std::ranges::any_of(commands, isRun);
}

bool looksLikeScript(const Source& source) {
  const std::string& name = source.name();
  const std::string& text = source.text();
  if (text.starts_with("#!") || name.ends_with(".sh")) {
    return true;
  }
  if (name.ends_with(".yaml") || name.ends_with(".yml") || looksLikeJson(text)) {
    return false;
  }

  const Strings commands = serveCommands();
  const std::string typed = asTyped(text);
  return std::ranges::any_of(split(typed, "\n"), [&](std::string_view line) {
    return isScriptLine(trim(line), commands);
  });
}

// Engine files.

/// For JSON that does not parse: whether it has keys like those of the engines' configs.
bool looksLikeEngineJson(std::string_view text) {
  constexpr std::array<std::string_view, 4> kEngineKeyFragments = {"Config\"", "_config\"",
                                                                   "_env\"", "\"server_"};

  const bool looksLikeSpec = contains(text, "\"hardware\"");
  const auto isInText = [&](std::string_view fragment) { return contains(text, fragment); };
  return !looksLikeSpec && std::ranges::any_of(kEngineKeyFragments, isInText);
}

/// The tree is absent for an engine's file that has a syntax error.
std::optional<File> readJsonConfig(const SourcePtr& source, Findings& findings) {
  File file{source->name(), FileFormat::Json, parseJson(source, JsonDialect::Strict, findings)};

  const bool isBrokenConfig = !file.tree.present() && looksLikeEngineJson(source->text());
  if (!isBrokenConfig && !anyEngineRecognises(file)) {
    return std::nullopt;
  }
  return file;
}

std::optional<File> readYamlConfig(const SourcePtr& source, Findings& findings) {
  File file{source->name(), FileFormat::Json, parseYaml(source, findings)};
  if (!isFlagFile(file)) {
    return std::nullopt;
  }
  return file;
}

// A misspelt command.

/// Whether the word at `index` is a command's program, and the next one nearly its subcommand.
bool isMisspeltAt(const ShellWords& words, std::size_t index, std::string_view command) {
  const auto parts = split(command, " ");
  const std::string& subcommand = words[index + 1].text;
  return parts.size() > 1 && namesProgram(words[index], parts[0]) && subcommand != parts[1] &&
         nearest(subcommand, {std::string(parts[1])});
}

/// The position of the misspelt subcommand. A message such as `log starting PROGRAM server` has no
/// flag and no path after it.
std::optional<std::size_t> misspeltSubcommand(const ShellWords& words, std::string_view command) {
  if (words.empty() || oneOf(words.front().text, {"echo", "printf", "pkill", "pgrep", "grep"})) {
    return std::nullopt;
  }

  for (std::size_t index = 0; index + 2 < words.size(); ++index) {
    const ShellWord& argument = words[index + 2];
    const bool hasArgument =
        argument.isUnknown || argument.text.starts_with('-') || contains(argument.text, "/");
    if (hasArgument && isMisspeltAt(words, index, command)) {
      return index + 1;
    }
  }
  return std::nullopt;
}

}  // namespace

bool anyEngineRecognises(const File& file) {
  return std::ranges::any_of(engineNames(), [&](const std::string& name) {
    return engineRecognises(findEngineFacts(name).value(), file);
  });
}

bool isFlagFile(const File& file) {
  return file.format == FileFormat::Json &&
         std::ranges::any_of(runtimes(), [&](const Runtime* runtime) {
           return runtime->signs().readsYaml && runtime->recognises(file);
         });
}

bool needsScriptToLoadIt(const File& file) {
  return file.format == FileFormat::Env &&
         std::ranges::none_of(runtimes(), [&](const Runtime* runtime) {
           return !runtime->signs().command && runtime->recognises(file);
         });
}

std::optional<File> readAsEngineFile(const SourcePtr& source, const ShellVariables& variables,
                                     const Reader& reader, Findings& findings) {
  if (looksLikeScript(*source)) {
    return readScript(source, variables, reader, findings);
  }
  if (looksLikeJson(source->text())) {
    return readJsonConfig(source, findings);
  }

  const bool looksLikeSpec = contains(source->text(), "hardware:");
  if (looksLikeSpec) {
    return std::nullopt;
  }

  if (Node env = parseEnvFile(source, findings); env.size() > 0) {
    return File{source->name(), FileFormat::Env, std::move(env)};
  }
  return readYamlConfig(source, findings);
}

bool reportMisspeltCommand(const SourcePtr& script, const ShellVariables& variables,
                           const Reader& reader, Findings& findings) {
  for (const std::string& command : serveCommands()) {
    const auto isMisspelt = [&](const ShellWords& words) {
      return misspeltSubcommand(words, command).has_value();
    };

    Findings ignored;
    const auto found = readShell(script, variables, isMisspelt, reader, ignored);
    if (found.empty()) {
      continue;
    }

    const ShellWords& words = found.front().words;
    const ShellWord& word = words[*misspeltSubcommand(words, command)];
    findings
        .add("unknown-file", {word.origin},
             formatted("this script starts no engine, because there is no command {}",
                       inQuotes(word.text)))
        .help(formatted("did you mean {}?", command));
    return true;
  }
  return false;
}

void reportUnrecognisedFile(const SourcePtr& source, Findings& findings) {
  const Origin start = Origin::in(source, 0);

  for (const std::string& command : serveCommands()) {
    if (contains(source->text(), command)) {
      findings
          .add("skipped", {start},
               formatted("not checked: this script has {} only inside a string or a here-document",
                         command))
          .help("put the command in a script of its own");
      return;
    }
  }

  findings
      .add("unknown-file", {start},
           "this file neither starts nor configures an engine that moeconf knows")
      .help("a script must run " + listed(programNames()));
}

}  // namespace moeconf
