// Finds the servers and proxies in scripts. Our own scripts are read from their text, as a user's
// are.
#include <map>

#include "document/path.hpp"
#include "document/print.hpp"
#include "runtimes/vllm/config_file.hpp"
#include "runtimes/vllm/proxy.hpp"
#include "runtimes/vllm/server_settings.hpp"
#include "runtimes/vllm/vllm.hpp"

namespace moeconf::vllm {
namespace {

/// A command that runs the server.
struct ServeCommand {
  const ShellCommand& command;
  std::size_t firstArgument = 0;

  std::span<const ShellWord> program() const {
    return std::span(command.words).first(firstArgument);
  }
  std::span<const ShellWord> arguments() const {
    return std::span(command.words).subspan(firstArgument);
  }
};

/// True for a word that two commands take from one place, such as an array.
bool isSameWord(const ShellWord& one, const ShellWord& other) {
  const bool samePlace =
      one.origin.offset == other.origin.offset && one.origin.source == other.origin.source;
  return samePlace && one.isUnknown == other.isUnknown && one.text == other.text;
}

/// How many words all the commands' arguments begin with, up to a place where each starts a flag.
std::size_t commonWordCount(const std::vector<ServeCommand>& commands) {
  std::span<const ShellWord> common = commands.front().arguments();
  for (const ServeCommand& each : commands) {
    const auto end = std::ranges::mismatch(common, each.arguments(), isSameWord).in1;
    common = {common.begin(), end};
  }

  std::size_t count = common.size();
  const auto startsFlagThere = [&](const ServeCommand& each) {
    return count == each.arguments().size() || isFlag(each.arguments()[count].text);
  };
  while (count > 0 && !std::ranges::all_of(commands, startsFlagThere)) {
    --count;
  }
  return count;
}

/// A container gets what `-e` gives it, and nothing else of the script's environment. Absent if
/// that cannot be told.
Node containerEnv(std::span<const ShellWord> words, const Node& exported) {
  Node env(Node::Kind::Object, exported.origin);
  for (std::size_t i = 1; i + 1 < words.size(); ++i) {
    if (words[i].text.starts_with("--env-file")) {
      return {};
    }
    if (!oneOf(words[i].text, {"-e", "--env"})) {
      continue;
    }

    const ShellWord& assignment = words[i + 1];
    if (assignment.isUnknown) {
      return {};
    }
    const std::string& text = assignment.text;
    if (const std::size_t equals = text.find('='); equals != std::string::npos) {
      env.set(text.substr(0, equals), Node(text.substr(equals + 1), assignment.origin));
    } else {
      env.set(text, exported[text]);
    }
  }
  return env;
}

Node envOf(const ServeCommand& serve) {
  const std::string program = baseName(serve.program().front().text);
  if (oneOf(program, {"docker", "podman", "nerdctl"})) {
    return containerEnv(serve.program(), serve.command.env);
  }
  return serve.command.env;
}

/// The variables that a script of ours sets in front of a command, with their types and origins.
Node ownVariables(const Node& read, const Node& written, Findings& findings) {
  Node variables;
  for (const Node& variable : written) {
    if (!isVariableName(variable.key())) {
      findings.add("invalid-patch", {variable},
                   inQuotes(variable.key()) + " is not a variable name");
      continue;
    }
    const Node& printed = read[variable.key()];
    variables.set(variable.key(), printed.text() == toBareText(variable) ? variable : printed);
  }
  return variables;
}

/// A switch that is off by default leaves no word in the script, but findings should point at it.
void addUnprintedSwitches(Node& flags, const ParseContext& context) {
  for (const Node* written : context.written) {
    for (const Node& flag : *written) {
      const bool isUnprinted = flag.boolean() == false && !negatedName(flag.key());
      if (isUnprinted && !flags[flag.key()].present()) {
        flags.set(flag.key(), flag);
      }
    }
  }
}

/// Reads the servers of one script. The words that they have in common are parsed once, since a
/// host may run a server for each of its devices.
class ServerReader {
 public:
  /// `envFile` is for a script of ours, whose text loads that file.
  ServerReader(const File& script, const Node& envFile, ConfigFiles& configs,
               const ReadContext& context)
      : script_(script), configs_(configs), context_(context), findings_(context.findings) {
    Node env = envFile;
    hostVariables_ = takePlacementVariables(env);
    hostEnv_ = std::make_shared<const Node>(std::move(env));
  }

  void read(const std::vector<ServeCommand>& commands, std::vector<Process>& processes) {
    commonWords_ = commands.front().arguments().first(commonWordCount(commands));
    common_ = parse(commonWords_, {.written = writtenFlags(0)});

    for (std::size_t index = 0; index < commands.size(); ++index) {
      processes.push_back(readProcess(commands[index], index));
    }
  }

 private:
  const Node& writtenProcess(std::size_t index) const {
    return script_.tree["processes"].item(index);
  }

  std::vector<const Node*> writtenFlags(std::size_t index) const {
    if (!context_.fromSpec()) {
      return {};
    }
    return {&writtenProcess(index)["flags"], &script_.tree["flags"]};
  }

  Arguments parse(std::span<const ShellWord> words, const ParseContext& context) const {
    return parseArguments(words, context, findings_);
  }

  Process readProcess(const ServeCommand& serve, std::size_t index) {
    Process process{.file = script_.path, .background = serve.command.background};

    Node own;
    if (context_.fromSpec()) {
      own = ownVariables(serve.command.env, writtenProcess(index)["env"], findings_);
    } else {
      process.origin = serve.program().back().origin;
      own = envOf(serve);
    }

    const Node ownPlacement = takePlacementVariables(own);
    process.env = envWith(std::move(own));

    placeProcess(process, serve, index, {.own = ownPlacement, .shared = hostVariables_});
    return process;
  }

  std::shared_ptr<const Node> envWith(Node own) const {
    if (!context_.fromSpec()) {
      return std::make_shared<const Node>(std::move(own));
    }
    if (own.size() == 0) {
      return hostEnv_;
    }

    Node env = *hostEnv_;
    merge(env, std::move(own));
    return std::make_shared<const Node>(std::move(env));
  }

  void placeProcess(Process& process, const ServeCommand& serve, std::size_t index,
                    const Overlay& variables) {
    const ParseContext continued{.hasModel = common_.flags["model"].present(),
                                 .written = writtenFlags(index)};
    const Arguments own = parse(serve.arguments().subspan(commonWords_.size()), continued);
    if (own.open || !std::ranges::all_of(own.flags, isPlacementFlag)) {
      Arguments all = parse(serve.arguments(), {.written = writtenFlags(index)});
      place(process, settingsFrom(std::move(all), index), {}, variables, findings_);
      return;
    }

    if (!commonSettings_) {
      commonSettings_ = settingsFrom(common_, index);
    }
    place(process, *commonSettings_, own.flags, variables, findings_);
  }

  ServerSettings settingsFrom(Arguments arguments, std::size_t index) {
    if (context_.fromSpec()) {
      addUnprintedSwitches(arguments.flags, {.written = writtenFlags(index)});
    } else {
      addConfigFlags(arguments);
    }
    return serverSettings(std::move(arguments), findings_);
  }

  /// The command line wins over the file, flag by flag.
  void addConfigFlags(Arguments& arguments) {
    const Node path = arguments.flags.take("config");
    if (!path.present()) {
      return;
    }

    const Node flags = configs_.flagsFor(script_, path);
    if (!flags.present()) {
      arguments.open = true;
    }
    for (const Node& flag : flags) {
      if (!arguments.flags[flag.key()].present()) {
        arguments.flags.set(flag.key(), flag);
      }
    }
  }

  const File& script_;
  ConfigFiles& configs_;
  const ReadContext& context_;
  Findings& findings_;

  Node hostVariables_;
  std::shared_ptr<const Node> hostEnv_;

  std::span<const ShellWord> commonWords_;
  Arguments common_;
  std::optional<ServerSettings> commonSettings_;
};

class LaunchReader {
 public:
  LaunchReader(const Files& files, const ReadContext& context)
      : files_(files), context_(context), configs_(files, context) {}

  Launches read() && {
    if (context_.fromSpec()) {
      readWrittenScripts();
    } else {
      for (const File& file : files_) {
        readScript(file, file.commands, {});
      }
    }

    for (const File* config : configs_.unnamed()) {
      readLoneConfig(*config);
    }
    for (Proxy& proxy : launches_.proxies) {
      proxy.gaps = routingGaps(proxy.flags, launches_.processes);
    }
    return std::move(launches_);
  }

 private:
  void readWrittenScripts() {
    std::map<std::string, const Node*> envByFolder;
    std::size_t processCount = 0;
    for (const File& file : files_) {
      processCount += file.tree["processes"].size();
      if (file.format == FileFormat::Env) {
        envByFolder[parentPath(file.path)] = &file.tree;
      }
    }

    launches_.processes.reserve(processCount);

    const Node none;
    for (const File& file : files_) {
      if (file.format != FileFormat::Script) {
        continue;
      }
      const auto env = envByFolder.find(parentPath(file.path));
      readScript(file, printedCommands(file, runtime(), context_.findings),
                 env == envByFolder.end() ? none : *env->second);
    }
  }

  void readScript(const File& script, const std::vector<ShellCommand>& commands,
                  const Node& envFile) {
    std::vector<ServeCommand> servers;
    for (const ShellCommand& command : commands) {
      if (const auto first = serveArguments(command.words)) {
        servers.push_back({command, *first});
      } else if (const auto firstOfProxy = proxyArguments(command.words)) {
        readProxy(script, std::span(command.words).subspan(*firstOfProxy));
      }
    }

    if (!servers.empty()) {
      ServerReader(script, envFile, configs_, context_).read(servers, launches_.processes);
    }
  }

  void readProxy(const File& script, std::span<const ShellWord> words) {
    ParseContext context;
    if (context_.fromSpec()) {
      context.written = {&script.tree["flags"]};
    }
    launches_.proxies.push_back({.flags = parseArguments(words, context, context_.findings).flags});
  }

  /// A `--config` file that no script names stands for one server.
  void readLoneConfig(const File& file) {
    Findings& findings = context_.findings;
    Process process{
        .origin = file.tree.origin, .file = file.path, .env = std::make_shared<const Node>()};
    const Node none;
    place(process, serverSettings({.flags = configFlags(file.tree, findings)}, findings), none,
          {.own = none, .shared = none}, findings);
    launches_.processes.push_back(std::move(process));
  }

  const Files& files_;
  const ReadContext& context_;
  ConfigFiles configs_;
  Launches launches_;
};

}  // namespace

Launches launchesIn(const Files& files, const ReadContext& context) {
  return LaunchReader(files, context).read();
}

}  // namespace moeconf::vllm
