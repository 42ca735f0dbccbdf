#include "launch/reading.hpp"

#include "catalog/hardware_catalog.hpp"
#include "document/json.hpp"
#include "document/launch_value.hpp"
#include "document/path.hpp"
#include "launch/runtime.hpp"

namespace moeconf {
namespace {

class NoFiles final : public Reader {
 public:
  OpenedFile open(const std::string& /*path*/) const override {
    return {.failure = "no such file"};
  }
  std::optional<FileStatus> status(const std::string& /*path*/) const override {
    return std::nullopt;
  }
};

}  // namespace

Node differingValues(const Node& first, const Node& own) {
  Node changes;
  const auto add = [&](const std::string& pointer, const Node& /*was*/, const Node& value) {
    changes.set(join(pointerKeys(pointer), "."), orNull(value));
  };
  forEachDifference(first, own, add);
  return changes;
}

const File* companionOf(const File& config, const std::vector<const File*>& candidates,
                        std::string_view name) {
  if (candidates.empty()) {
    return nullptr;
  }

  const auto likeness = [&](const File* file) {
    const bool hasName = baseName(file->path) == name;
    const bool isNeighbour = parentPath(file->path) == parentPath(config.path);
    return std::pair(hasName, isNeighbour);
  };
  const File* best = std::ranges::max(candidates, {}, likeness);
  const bool isOnlyBest = std::ranges::count(candidates, likeness(best), likeness) == 1;
  return isOnlyBest ? best : nullptr;
}

std::optional<File> readIfPresent(const std::string& path, const ReadContext& context) {
  if (context.fromSpec()) {
    return std::nullopt;
  }
  const auto status = context.reader.status(path);
  if (!status || status->isFolder) {
    return std::nullopt;
  }
  const SourcePtr source = readSource(context.reader, normalPath(path), {}, context.findings);
  if (!source) {
    return std::nullopt;
  }

  File file{.path = source->name(),
            .format = FileFormat::Json,
            .tree = parseJson(source, JsonDialect::Strict, context.findings),
            .source = source};
  if (context.followed != nullptr) {
    context.followed->push_back(file);
  }
  return file;
}

bool namesProgram(const ShellWord& word, std::string_view program) {
  return word.text.ends_with(program) && baseName(word.text) == program;
}

bool scriptLaunches(const File& script, const Runtime& runtime) {
  return std::ranges::any_of(script.commands, [&](const ShellCommand& command) {
    return runtime.launches(command.words);
  });
}

std::vector<ShellCommand> commandsInText(const std::string& name, std::string text,
                                         const CommandFilter& wanted, Findings& findings) {
  return commandsInSource(std::make_shared<Source>(name, std::move(text), Storage{}), {}, wanted,
                          findings);
}

std::vector<ShellCommand> commandsInSource(const SourcePtr& script, const ShellVariables& given,
                                           const CommandFilter& wanted, Findings& findings) {
  const NoFiles noFiles;
  return readShell(script, {.given = given, .wanted = wanted, .reader = noFiles}, findings)
      .commands;
}

std::vector<ShellCommand> printedCommands(const File& script, const CommandFilter& wanted,
                                          Findings& findings) {
  std::string text = textOf(script);
  if (const std::size_t fixed = text.find(script.fixedCode); fixed != std::string::npos) {
    text.erase(fixed, script.fixedCode.size());
  }
  return commandsInText(script.path, std::move(text), wanted, findings);
}

Node variablesAsText(Node env) {
  for (Node& variable : env) {
    if (variable.isScalar()) {
      variable.become({variable.text(), variable.origin});
    } else if (const std::optional<LaunchValue> form = launchValueOf(variable)) {
      variable.become(launchNode(*form, variable.origin));
    }
  }
  return env;
}

void adoptHardware(const Node& type, Deployment& deployment) {
  const Hardware* named = findHardware(type.text());
  if (named == nullptr) {
    return;
  }

  // What is already known may be more exact: the file does not tell the size of the memory.
  const Hardware* known = deployment.hardware;
  if (known != nullptr && known->family == named->family) {
    return;
  }

  deployment.hardware = named;
  deployment.hardwareOrigin = type.origin;
}

}  // namespace moeconf
