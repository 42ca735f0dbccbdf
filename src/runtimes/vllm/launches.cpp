// Finds the servers and proxies in scripts. Our own scripts are read from their text, as a user's
// are.
#include <map>

#include "document/launch_value.hpp"
#include "document/path.hpp"
#include "runtimes/vllm/config_file.hpp"
#include "runtimes/vllm/kv_transfer.hpp"
#include "runtimes/vllm/launch_script.hpp"
#include "runtimes/vllm/proxy.hpp"
#include "runtimes/vllm/proxy_programs.hpp"
#include "runtimes/vllm/ray.hpp"
#include "runtimes/vllm/server_settings.hpp"
#include "runtimes/vllm/vllm.hpp"

namespace moeconf::vllm {
namespace {

bool runsServer(const ShellWords& words) {
  return serveArguments(words).has_value();
}

/// True for a word that two commands take from one place, such as an array.
bool isSameWord(const ShellWord& one, const ShellWord& other) {
  const bool samePlace =
      one.origin.offset == other.origin.offset && one.origin.source == other.origin.source;
  return samePlace && one.text == other.text && one.partlyKnown == other.partlyKnown;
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

/// The list without its last item, if that is `item`.
std::string withoutLast(const std::string& list, const std::string& item) {
  const std::string tail = std::string(kPathSeparator) + item;
  if (list.ends_with(tail)) {
    return list.substr(0, list.size() - tail.size());
  }
  return list == item ? "" : list;
}

/// The list without its first item, if that is `item`.
std::string withoutFirst(const std::string& list, const std::string& item) {
  const std::string head = item + std::string(kPathSeparator);
  if (list.starts_with(head)) {
    return list.substr(head.size());
  }
  return list == item ? "" : list;
}

/// A library path as a spec would give it. Our scripts put `folder` directly in front of the
/// inherited value, or of the spec's text. Absent if nothing else is left of an extension.
Node withoutLibraryFolder(const Node& path, const std::string& folder) {
  if (path.isScalar()) {
    return {withoutFirst(path.text(), folder), path.origin};
  }

  std::optional<Extension> extension = launchValueAs<Extension>(path);
  if (!extension) {
    return path;
  }
  extension->prepend = withoutLast(extension->prepend, folder);
  return extension->addsNothing() ? Node() : launchNode(*extension, path.origin);
}

/// The connector's library folder belongs to the launch, as a port does, and not to the role.
void removeConnectorLibrary(Process& process) {
  if (process.kind == RoleKind::Mixed || !(*process.env)[kLibraryPathVariable].present()) {
    return;
  }

  Node env = *process.env;
  const Node path = env.take(kLibraryPathVariable);
  env.set(kLibraryPathVariable,
          withoutLibraryFolder(path, builtInDefaults()["mooncake library"].text()));
  process.env = std::make_shared<const Node>(std::move(env));
}

/// Reads the servers of one script. A host may run a server for each of its devices, so the words
/// that the commands have in common are parsed once.
class ServerReader {
 public:
  ServerReader(const LaunchScript& script, const Release& release, Findings& findings)
      : script_(script), release_(release), findings_(findings) {}

  void read(const std::vector<ServeCommand>& commands, std::vector<Process>& processes) {
    commonWords_ = commands.front().arguments().first(commonWordCount(commands));
    common_ = parseArguments(
        commonWords_, {.release = release_, .written = script_.writtenFlags(commands.front())},
        findings_);

    for (const ServeCommand& serve : commands) {
      processes.push_back(readProcess(serve));
    }
  }

 private:
  Process readProcess(const ServeCommand& serve) {
    Process process{.origin = script_.originOf(serve),
                    .file = script_.path(),
                    .place = placeOf(serve.command),
                    .site = serve.command.site,
                    .background = serve.command.runsBesideNext(),
                    .isConditional = serve.command.branch > 0};

    Node ownEnv = script_.variablesOf(serve);
    const Node ownPlacement = takePlacementVariables(ownEnv);
    const Overlay variables{.own = ownPlacement, .shared = script_.hostVariables()};
    process.env = script_.wholeEnv(std::move(ownEnv));

    const Arguments own = parseOwnWords(serve);
    const bool differsOnlyInPlace = !own.open && std::ranges::all_of(own.flags, isPlacementFlag);
    if (differsOnlyInPlace) {
      place(process, commonSettings(serve), own.flags, variables, findings_);
    } else {
      place(process, ownSettings(serve), {}, variables, findings_);
    }
    return process;
  }

  Arguments parseOwnWords(const ServeCommand& serve) const {
    const ParseContext context{.release = release_,
                               .hasModel = common_.flags["model"].present(),
                               .written = script_.writtenFlags(serve)};
    return parseArguments(serve.arguments().subspan(commonWords_.size()), context, findings_);
  }

  /// Worked out only if a server uses them, because the common words alone may be incomplete.
  const ServerSettings& commonSettings(const ServeCommand& serve) {
    if (!commonSettings_) {
      commonSettings_ = serverSettings(script_.completed(common_, serve), findings_);
    }
    return *commonSettings_;
  }

  /// A later flag may change a part of an earlier one, so the whole command is parsed.
  ServerSettings ownSettings(const ServeCommand& serve) const {
    Arguments all =
        parseArguments(serve.arguments(),
                       {.release = release_, .written = script_.writtenFlags(serve)}, findings_);
    return serverSettings(script_.completed(std::move(all), serve), findings_);
  }

  const LaunchScript& script_;
  Release release_;
  Findings& findings_;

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
        readUserScript(file);
      }
      std::ranges::for_each(launches_.processes, removeConnectorLibrary);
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
      if (file.tree["program"].present()) {
        readWrittenProxy(file);
        continue;
      }

      const auto env = envByFolder.find(parentPath(file.path));
      const WrittenScript script(file, env == envByFolder.end() ? none : *env->second,
                                 context_.findings);
      readServers(script, printedCommands(file, runsServer, context_.findings));
    }
  }

  /// Its flags may have been patched into anything, so it is known by its place: the last command.
  void readWrittenProxy(const File& file) {
    const auto everyCommand = [](const ShellWords& /*words*/) { return true; };
    const std::vector<ShellCommand> commands =
        printedCommands(file, everyCommand, context_.findings);
    if (!commands.empty()) {
      readProxy(commands.back().words, {.written = {&file.tree["flags"]}});
    }
  }

  void readUserScript(const File& file) {
    for (const ShellCommand& command : file.commands) {
      if (!runsServer(command.words) && runsProxy(command.words)) {
        readProxy(command.words, {});
      } else if (std::optional<RayNode> node = rayNodeOf(command, file.path)) {
        launches_.rayNodes.push_back(std::move(*node));
      }
    }
    readServers(UserScript(file, configs_), file.commands);
  }

  void readServers(const LaunchScript& script, const std::vector<ShellCommand>& commands) {
    std::vector<ServeCommand> servers;
    for (const ShellCommand& command : commands) {
      if (const auto first = serveArguments(command.words)) {
        servers.push_back({.command = command, .firstArgument = *first, .index = servers.size()});
      }
    }

    if (!servers.empty()) {
      ServerReader(script, release_, context_.findings).read(servers, launches_.processes);
    }
  }

  void readProxy(const ShellWords& words, const ParseContext& context) {
    const auto isLongFlag = [](const ShellWord& word) { return word.text.starts_with("--"); };
    const std::span arguments(std::ranges::find_if(words, isLongFlag), words.end());
    const auto namesLayerwise = [](const ShellWord& word) {
      return word.text.ends_with(kLayerwiseProxy.file);
    };
    launches_.proxies.push_back(
        {.flags = parseArguments(arguments, context, context_.findings).flags,
         .isLayerwise = std::ranges::any_of(words, namesLayerwise)});
  }

  /// A `--config` file that no script names stands for one server.
  void readLoneConfig(const File& file) {
    Findings& findings = context_.findings;
    Process process{
        .origin = file.tree.origin, .file = file.path, .env = std::make_shared<const Node>()};
    const Node none;
    place(process, serverSettings({.flags = configFlags(file.tree, context_)}, findings), none,
          {.own = none, .shared = none}, findings);
    launches_.processes.push_back(std::move(process));
  }

  const Files& files_;
  const ReadContext& context_;
  Release release_ = releaseOf(context_.known);
  ConfigFiles configs_;
  Launches launches_;
};

}  // namespace

Launches launchesIn(const Files& files, const ReadContext& context) {
  return LaunchReader(files, context).read();
}

}  // namespace moeconf::vllm
