#include "pipeline/launch_files.hpp"

#include "document/path.hpp"
#include "launch/start_scripts.hpp"
#include "pipeline/import_same_files.hpp"
#include "runtimes/host_folders.hpp"
#include "shell/env_file.hpp"

namespace moeconf {
namespace {

Node variablesInFile(const File& file) {
  Findings ignored;
  const Node variables =
      parseEnvFile(std::make_shared<Source>(file.path, textOf(file), Storage{}), ignored);
  return variables.present() ? variables : Node::object();
}

/// The fixed code of some releases works out variables of its own, which are unknown here.
Node variablesOfCommand(const ShellCommand& command) {
  Node variables = withReferences(command.env);
  variables.eraseIf(&Node::isUnknown);
  return variables.size() > 0 ? variables : Node::object();
}

}  // namespace

LaunchFiles::LaunchFiles(const Files& files, const Runtime& runtime) : runtime_(runtime) {
  const auto startsProxy = [&](const ShellCommand& command) {
    return runtime.launches(command.words) && runtime.launchWordsOf(command.words).isProxy;
  };

  for (const File& file : files) {
    files_.emplace(renderedPathOf(file.path), &file);
    if (file.path == kProxyScript || std::ranges::any_of(file.commands, startsProxy)) {
      proxy_ = &file;
    }
  }
}

const File* LaunchFiles::fileAt(const std::string& renderedPath) const {
  const auto found = files_.find(renderedPath);
  return found == files_.end() ? nullptr : found->second;
}

Node LaunchFiles::commandsOf(const File& script) const {
  Findings ignored;
  const auto launches = [&](const ShellWords& words) { return runtime_.launches(words); };

  Node commands = Node::array();
  for (const ShellCommand& command : printedCommands(script, launches, ignored)) {
    Node words = Node::array();
    for (const ShellWord& word :
         std::span(command.words).subspan(runtime_.launchWordsOf(command.words).wrapper)) {
      words.push(word.isUnknown ? word.node().expression() : word.text);
    }
    commands.push(
        Node::object({{"words", std::move(words)}, {"env", variablesOfCommand(command)}}));
  }
  return commands;
}

Node LaunchFiles::launchOf(const Host& host) const {
  const File* script = fileAt(hostFile(host, kStartScript));
  const File* envFile = fileAt(hostFile(host, kEnvFile));
  if (script == nullptr || envFile == nullptr ||
      (script->source && !contains(script->source->text(), kWrittenScriptMark))) {
    return {};
  }

  Node launch =
      Node::object({{"commands", commandsOf(*script)}, {"env", variablesInFile(*envFile)}});

  // The JSON files are those in the host's folder, and those that a variable names. Only the
  // content of the latter counts, because a second instance gives the first one's rank table a
  // number.
  const std::string folder = hostFile(host, "");
  for (auto each = files_.lower_bound(folder);
       each != files_.end() && each->first.starts_with(folder); ++each) {
    if (each->second->format == FileFormat::Json) {
      launch.set(baseName(each->first), each->second->tree);
    }
  }
  for (Node& variable : *launch.find("env")) {
    if (const File* named =
            variable.text().ends_with(".json") ? fileAt(baseName(variable.text())) : nullptr) {
      variable.become(named->tree);
    }
  }
  return launch;
}

Node LaunchFiles::launchOfProxy() const {
  return proxy_ != nullptr ? commandsOf(*proxy_) : Node();
}

std::optional<Int> LaunchFiles::instanceNumberOf(const Host& host) const {
  const File* script = fileAt(hostFile(host, kStartScript));
  return script != nullptr ? writtenInstanceNumber(*script) : std::nullopt;
}

}  // namespace moeconf
