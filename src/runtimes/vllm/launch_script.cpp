#include "runtimes/vllm/launch_script.hpp"

#include <stdexcept>

#include "document/launch_value.hpp"
#include "document/path.hpp"
#include "document/print.hpp"
#include "runtimes/vllm/server_settings.hpp"

namespace moeconf::vllm {

Origin UserScript::originOf(const ServeCommand& serve) const {
  return serve.program().back().origin;
}

/// The command line wins over a `--config` file, flag by flag.
Arguments UserScript::completed(Arguments arguments, const ServeCommand& /*serve*/) const {
  const Node config = arguments.flags.take("config");
  if (!config.present()) {
    return arguments;
  }

  const Node flags = configs_.flagsFor(file_, config);
  if (!flags.present()) {
    arguments.open = true;
  }
  for (const Node& flag : flags) {
    if (!arguments.flags[flag.key()].present()) {
      arguments.flags.set(flag.key(), flag);
    }
  }
  return arguments;
}

Node UserScript::variablesOf(const ServeCommand& serve) const {
  return serve.command.env;
}

std::shared_ptr<const Node> UserScript::wholeEnv(Node own) const {
  return std::make_shared<const Node>(std::move(own));
}

WrittenScript::WrittenScript(const File& file, Node envFile, Findings& findings)
    : file_(file),
      findings_(findings),
      hostVariables_(takePlacementVariables(envFile)),
      hostEnv_(std::make_shared<const Node>(std::move(envFile))) {}

std::vector<const Node*> WrittenScript::writtenFlags(const ServeCommand& serve) const {
  return {&writtenProcess(serve)["flags"], &file_.tree["flags"]};
}

/// A switch that is off by default leaves no word in the script, but findings should point at it.
Arguments WrittenScript::completed(Arguments arguments, const ServeCommand& serve) const {
  for (const Node* written : writtenFlags(serve)) {
    for (const Node& flag : *written) {
      const bool isUnprinted = flag.boolean() == false && !negatedName(flag.key());
      if (isUnprinted && !arguments.flags[flag.key()].present()) {
        arguments.flags.set(flag.key(), flag);
      }
    }
  }
  return arguments;
}

/// A variable that reads back as it was written keeps its type and origin.
Node WrittenScript::variablesOf(const ServeCommand& serve) const {
  Node variables;
  for (const Node& written : writtenProcess(serve)["env"]) {
    const std::string& name = written.key();
    if (!isVariableName(name)) {
      findings_.add("invalid-patch", {written}, inQuotes(name) + " is not a variable name");
      continue;
    }

    const Node& printed = serve.command.env[name];
    const bool readsAsWritten = isLaunchValue(written) || printed.text() == toBareText(written);
    variables.set(name, readsAsWritten ? written : printed);
  }
  return variables;
}

std::shared_ptr<const Node> WrittenScript::wholeEnv(Node own) const {
  if (own.size() == 0) {
    return hostEnv_;
  }

  Node env = *hostEnv_;
  mergeVariables(env, own);
  return std::make_shared<const Node>(std::move(env));
}

/// Each entry prints as one command, also where a patch has made the list a map.
const Node& WrittenScript::writtenProcess(const ServeCommand& serve) const {
  const Node& processes = file_.tree["processes"];
  if (serve.index >= processes.size()) {
    throw std::logic_error(file_.path + " runs more servers than it was given");
  }
  return *(processes.begin() + static_cast<std::ptrdiff_t>(serve.index));
}

}  // namespace moeconf::vllm
