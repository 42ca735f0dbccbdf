#include "pipeline/engine_input.hpp"

#include "catalog/engine_catalog.hpp"
#include "document/json.hpp"
#include "document/yaml.hpp"
#include "forms/signs.hpp"
#include "pipeline/engine.hpp"
#include "pipeline/file_signs.hpp"
#include "shell/env_file.hpp"

namespace moeconf {
namespace {

// What the runtimes and launchers look for.

Strings programNames() {
  Strings names;
  for (const Runtime* runtime : runtimes()) {
    std::ranges::move(runtime->signs().programs, std::back_inserter(names));
  }
  return names;
}

// Engine files.

/// The tree is absent for an engine's file that has a syntax error.
std::optional<File> readJsonConfig(const SourcePtr& source, Findings& findings) {
  File file{source->name(), FileFormat::Json, parseJson(source, JsonDialect::Strict, findings)};
  file.source = source;

  const bool isBrokenConfig = !file.tree.present() && mentionsEngineSection(source->text());
  if (!isBrokenConfig && !anyEngineRecognises(file)) {
    return std::nullopt;
  }
  return file;
}

std::optional<File> readYamlConfig(const SourcePtr& source, Findings& findings) {
  File file{source->name(), FileFormat::Json, parseYaml(source, findings)};
  file.source = source;
  if (!isFlagFile(file)) {
    return std::nullopt;
  }
  return file;
}

/// Returns whether the file starts with something else than JSON.
bool reportTextBeforeJson(const SourcePtr& source, Findings& findings) {
  const std::string_view text = trim(source->text());
  if (looksLikeJson(text) || text.starts_with('{') || text.starts_with('[')) {
    return false;
  }

  const bool isFenced = text.starts_with("```");
  findings
      .add("unknown-file", {Origin::in(source, 0)},
           "this looks like an engine's JSON file, but it does not start with {")
      .help(isFenced ? "remove the ``` lines, which are Markdown"
                     : "add the brace if it is lost, and remove any text before it");
  return true;
}

/// For JSON with an engine's name. Returns false if it shows no trace of an engine's file.
bool reportLostSections(const SourcePtr& source, const Node& tree, Findings& findings) {
  if (tree.size() == 0) {
    reportEmptyEngineFile(source, findings);
    return true;
  }
  if (!hasKeyLikeEngineSection(tree) && !hasKeyLikeEngineSection(tree.item(0))) {
    return false;
  }

  findings
      .add("unknown-file", {Origin::in(source, 0)},
           "this looks like an engine's file, but its main section is missing or misspelt")
      .help("compare its top-level keys with those that moeconf render writes");
  return true;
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

std::optional<File> readAsEngineFile(const SourcePtr& source, Findings& findings) {
  if (looksLikeJson(source->text())) {
    return readJsonConfig(source, findings);
  }

  const bool looksLikeSpec = contains(source->text(), "hardware:");
  if (looksLikeSpec) {
    return std::nullopt;
  }

  if (Node env = parseEnvFile(source, findings); env.size() > 0) {
    return File{.path = source->name(),
                .format = FileFormat::Env,
                .tree = std::move(env),
                .source = source};
  }
  return readYamlConfig(source, findings);
}

bool reportBrokenEngineJson(const SourcePtr& source, Findings& findings) {
  if (reportTextBeforeJson(source, findings)) {
    return true;
  }

  Findings syntax;
  const Node tree = parseJson(source, JsonDialect::Strict, syntax);
  if (!tree.present()) {
    findings.adopt(std::move(syntax));
    return true;
  }
  return hasEnginesOwnName(source->name()) && reportLostSections(source, tree, findings);
}

void reportEmptyEngineFile(const SourcePtr& source, Findings& findings) {
  findings
      .add("unknown-file", {Origin::in(source, 0)},
           "this file has the name of an engine's file, but it is empty")
      .help("restore it, or remove it");
}

bool reportMisspeltCommand(const SourcePtr& script, const ShellVariables& variables,
                           const Reader& reader, Findings& findings) {
  const auto isMisspelt = [](const ShellWords& words) {
    return misspeltLaunchCommand(words).has_value();
  };

  Findings ignored;
  const auto commands = readShell(script, {variables, isMisspelt, reader}, ignored).commands;
  if (commands.empty()) {
    return false;
  }

  const MisspeltCommand misspelt = misspeltLaunchCommand(commands.front().words).value();
  findings
      .add("unknown-file", {misspelt.wrongWord.origin},
           formatted("this script starts no engine, because there is no command {}",
                     inQuotes(misspelt.wrongWord.text)))
      .help(formatted("did you mean {}?", misspelt.meant));
  return true;
}

void reportUnrecognisedFile(const SourcePtr& source, Findings& findings) {
  findings
      .add("unknown-file", {Origin::in(source, 0)},
           "this file neither starts nor configures an engine that moeconf knows")
      .help("a script must run " + listed(programNames()));
}

void reportNoLaunch(const SourcePtr& source, const forms::Launches& launches, Findings& findings) {
  if (launches.onGpus) {
    findings.add(
        "no-launch", {*launches.onGpus},
        "not checked: this starts a server on GPUs, and moeconf knows only Ascend's devices");
    return;
  }
  if (const std::optional<forms::OtherEngine> other = forms::otherEngineIn(source)) {
    findings.add("no-launch", {other->origin},
                 formatted("not checked: this starts {}, an engine that moeconf does not know",
                           other->name));
    return;
  }

  std::string help = "a launch must run " + listed(programNames());
  if (!launches.missingScripts.empty()) {
    help = formatted("it runs {}; put a copy beside it", listed(launches.missingScripts, "and"));
  } else if (forms::mentionsLaunch(source->text())) {
    help =
        "it names one, but does not run it; give what it needs with --var, or put the command in a "
        "script";
  }
  findings.add("no-launch", {Origin::in(source, 0)}, "not checked: found no launch in this file")
      .help(std::move(help));
}

}  // namespace moeconf
