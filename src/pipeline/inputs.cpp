#include "pipeline/inputs.hpp"

#include "catalog/engine_catalog.hpp"
#include "document/json.hpp"
#include "document/yaml.hpp"
#include "pipeline/engine.hpp"
#include "pipeline/read_script.hpp"

namespace moeconf {
namespace {

// What the runtimes and launchers look for.

bool anyEngineRecognises(const File& file) {
  return std::ranges::any_of(engineNames(), [&](const std::string& name) {
    return engineRecognises(findEngineFacts(name).value(), file);
  });
}

bool isYamlConfig(const File& file) {
  return std::ranges::any_of(runtimes(), [&](const Runtime* runtime) {
    return runtime->signs().readsYaml && runtime->recognises(file);
  });
}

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
  return std::ranges::any_of(
      split(text, "\n"), [&](std::string_view line) { return isScriptLine(trim(line), commands); });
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
  if (!isYamlConfig(file)) {
    return std::nullopt;
  }
  return file;
}

/// Returns any script or env file, and the JSON and YAML files that belong to an engine.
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

  if (Node env = parseEnvFile(source); env.size() > 0) {
    return File{source->name(), FileFormat::Env, std::move(env)};
  }
  return readYamlConfig(source, findings);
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

// Specs.

/// Looks for a top-level YAML key or any JSON key, without parsing the text.
bool mentionsKey(std::string_view lowerCaseText, std::string_view key) {
  return lowerCaseText.starts_with(formatted("{}:", key)) ||
         contains(lowerCaseText, formatted("\n{}:", key)) ||
         contains(lowerCaseText, formatted("\"{}\"", key));
}

/// A file that was found in a folder counts as a spec only if it has a key that specs have.
bool hasKeysOfSpec(const Source& source) {
  const std::string text = lower(source.text());
  const auto hasKey = [&](std::string_view key) { return mentionsKey(text, key); };

  // Preset files and the JSON Schema have these keys too, but each has its own keys besides.
  return std::ranges::any_of(Words{"hardware", "extends"}, hasKey) &&
         std::ranges::none_of(Words{"presets", "$id", "properties"}, hasKey);
}

/// For a file that belongs to no engine.
Input identifySpec(const InputPath& input, const SourcePtr& source, Findings& findings) {
  if (!input.named) {
    return hasKeysOfSpec(*source) ? Input{.spec = source} : Input{};
  }

  if (mentionsKey(lower(source->text()), "model_type")) {
    findings
        .add("unknown-file", {Origin::in(source, 0)},
             "this is a model's config.json, not a deployment")
        .help("name it with --model-config");
    return {};
  }
  return {.spec = source};
}

}  // namespace

Input identify(const InputPath& input, const ShellVariables& variables, const Reader& reader,
               Findings& findings) {
  // A folder may hold unrelated files, so flaws are held back until the file's kind is known.
  Findings flaws;
  const SourcePtr source = readSource(reader, input.path, {}, input.named ? findings : flaws);
  if (!source) {
    return {};
  }

  std::optional<File> file = readAsEngineFile(source, variables, reader, flaws);
  if (!file) {
    return identifySpec(input, source, findings);
  }

  if (anyEngineRecognises(*file)) {
    findings.adopt(std::move(flaws));
    return {.engineFile = std::move(file)};
  }

  // What is left is a broken config, or a script or env file that no engine uses.
  const bool isConfig = file->format == FileFormat::Json;
  if (isConfig || input.named) {
    findings.adopt(std::move(flaws));
  }

  if (input.named && file->tree.present() && !findings.failed()) {
    reportUnrecognisedFile(source, findings);
  }
  return {};
}

}  // namespace moeconf
