#include "pipeline/inputs.hpp"

#include "catalog/engine_catalog.hpp"
#include "document/json.hpp"
#include "document/path.hpp"
#include "document/yaml.hpp"
#include "launch/reading.hpp"
#include "pipeline/engine.hpp"
#include "pipeline/read_script.hpp"

namespace moeconf {
namespace {

void walk(const std::string& folder, const std::string& group, int depth, const Reader& reader,
          std::vector<InputPath>& found) {
  constexpr int kDeepest = 8;
  for (const std::string& name : reader.list(folder)) {
    const std::string path = normalPath(joinPath(folder, name));
    const auto status = name.starts_with('.') ? std::nullopt : reader.status(path);
    if (!status) {
      continue;
    }
    const auto endsSo = [&](std::string_view ending) { return name.ends_with(ending); };
    if (!status->isFolder) {
      if (name == "env" || std::ranges::any_of(Words{".json", ".yaml", ".yml", ".sh"}, endsSo)) {
        found.push_back({path, group, false});
      }
    } else if (depth < kDeepest && !status->isLink) {
      const bool belongs = oneOf(name, {"hosts", "conf"}) || baseName(folder) == "hosts";
      walk(path, belongs ? group : path, depth + 1, reader, found);
    }
  }
}

bool recognised(const File& file) {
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

bool runsCommand(std::string_view line, std::string_view command) {
  const std::size_t start = line.find(command);
  if (start == std::string_view::npos || line.starts_with('#')) {
    return false;
  }
  // After a colon, it is a value in a YAML file.
  return !contains(line.substr(0, start), ": ");
}

bool looksLikeScript(const Source& source) {
  if (source.text().starts_with("#!") || source.name().ends_with(".sh")) {
    return true;
  }
  if (source.name().ends_with(".yaml") || source.name().ends_with(".yml") ||
      looksLikeJson(source.text())) {
    return false;
  }
  const Strings commands = serveCommands();
  return std::ranges::any_of(split(source.text(), "\n"), [&](std::string_view line) {
    const auto runs = [&](const std::string& command) { return runsCommand(trim(line), command); };
    return trim(line).starts_with("export ") || std::ranges::any_of(commands, runs);
  });
}

/// Nothing for what is no engine's file, whose flaws are then not ours to report.
std::optional<File> readEngineFile(const SourcePtr& source, const ShellVariables& variables,
                                   const Reader& reader, Findings& findings) {
  const std::string& text = source->text();
  if (looksLikeScript(*source)) {
    return readScript(source, variables, reader, findings);
  }
  if (looksLikeJson(text)) {
    const File file{source->name(), FileFormat::Json,
                    parseJson(source, JsonDialect::Strict, findings)};
    const auto mentions = [&](std::string_view key) { return contains(text, key); };
    const bool brokenEngineFile =
        !file.tree.present() && !mentions("\"hardware\"") &&
        std::ranges::any_of(Words{"Config\"", "_config\"", "_env\"", "\"server_"}, mentions);
    return brokenEngineFile || recognised(file) ? std::optional(file) : std::nullopt;
  }
  if (contains(text, "hardware:")) {
    return std::nullopt;
  }
  if (Node env = parseEnvFile(source); env.size() > 0) {
    return File{source->name(), FileFormat::Env, std::move(env)};
  }
  const File file{source->name(), FileFormat::Json, parseYaml(source, findings)};
  return isYamlConfig(file) ? std::optional(file) : std::nullopt;
}

/// In a folder, a file counts as a spec only if it has a key that no other kind of file has.
bool isSpec(const SourcePtr& source, bool named, Findings& findings) {
  const std::string text = lower(source->text());
  const auto hasKey = [&](std::string_view key) {
    return text.starts_with(formatted("{}:", key)) || contains(text, formatted("\n{}:", key)) ||
           contains(text, formatted("\"{}\"", key));
  };
  if (!named) {
    return (hasKey("hardware") || hasKey("extends")) && !hasKey("presets") && !hasKey("$id") &&
           !hasKey("properties");
  }
  if (!hasKey("model_type")) {
    return true;
  }
  findings
      .add("unknown-file", {Origin::in(source, 0)},
           "this is a model's config.json, not a deployment")
      .help("name it with --model-config");
  return false;
}

}  // namespace

std::vector<InputPath> expandFolders(const Strings& paths, const Reader& reader) {
  std::vector<InputPath> found;
  for (const std::string& path : paths) {
    if (path != "-" && reader.status(path).value_or(FileStatus{}).isFolder) {
      // One host's folder is read with its peers if they are named too.
      const std::string folder = normalPath(path);
      walk(path, isHostFolder(folder) ? parentPath(folder) : path, 0, reader, found);
    } else {
      found.push_back({path, "", true});
    }
  }
  return found;
}

Input identify(const InputPath& input, const ShellVariables& variables, const Reader& reader,
               Findings& findings) {
  Findings trial;
  const SourcePtr source = readSource(reader, input.path, {}, input.named ? findings : trial);
  if (!source) {
    return {};
  }
  const std::optional<File> file = readEngineFile(source, variables, reader, trial);
  if (!file) {
    return {isSpec(source, input.named, findings) ? source : nullptr, std::nullopt};
  }
  const bool ours = recognised(*file);
  if (ours || input.named || file->format == FileFormat::Json) {
    findings.adopt(std::move(trial));
  }
  if (ours || !input.named || !file->tree.present() || findings.failed()) {
    return {nullptr, ours ? file : std::nullopt};
  }
  const Strings commands = serveCommands();
  const auto mentioned = std::ranges::find_if(
      commands, [&](const std::string& command) { return contains(source->text(), command); });
  if (mentioned != commands.end()) {
    findings
        .add("skipped", {Origin::in(source, 0)},
             formatted("not checked: this script has {} only inside a string or a here-document",
                       *mentioned))
        .help("put the command in a script of its own");
  } else {
    findings
        .add("unknown-file", {Origin::in(source, 0)},
             "this file neither starts nor configures an engine that moeconf knows")
        .help("a script must run " + listed(programNames()));
  }
  return {};
}

}  // namespace moeconf
