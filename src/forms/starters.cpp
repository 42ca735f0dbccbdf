#include "forms/starters.hpp"

#include "document/path.hpp"
#include "forms/signs.hpp"
#include "runtimes/runtimes.hpp"

namespace moeconf::forms {
namespace {

using shell::Value;
using shell::Values;
using shell::ValueSpan;

Values throughShell(Value script) {
  const Origin origin = script.origin;
  return {{"bash", origin}, {"-c", origin}, std::move(script)};
}

/// A host that is not known may be another one each time.
std::string nameOfPlace(const Value& word) {
  if (word.isKnown()) {
    return word.text.substr(word.text.find('@') + 1);
  }
  return formatted("{} at {}", shell::asWritten(word.text), word.origin.describe());
}

Invocation readSsh(ValueSpan words) {
  const Origin origin = words.front().origin;
  const std::string& valueOptions = launchSigns()["sshOptions"].text();
  std::optional<std::string> host;
  bool isInBackground = false;

  for (words = words.subspan(1); !words.empty(); words = words.subspan(1)) {
    const std::string& word = words.front().text;
    if (word.starts_with('-')) {
      isInBackground = isInBackground || oneOf(word, {"-f", "-nf", "-fn"});
      const bool takesNext =
          word.find_first_of(valueOptions) == word.size() - 1 && words.size() > 1;
      words = words.subspan(takesNext ? 1 : 0);
    } else if (!host) {
      host = nameOfPlace(words.front());
    } else {
      break;
    }
  }

  // The other host's shell reads the words again. Without any, it reads its input.
  return {
      .words = words.empty() ? Values{{"bash", origin}} : throughShell(shell::joined(words, " ")),
      .site = Site{.host = host.value_or(""), .starter = "ssh", .origin = origin},
      .background = isInBackground};
}

std::optional<Invocations> readKubectl(ValueSpan words) {
  const auto separator = std::ranges::find(words, "--", &Value::text);
  if (separator == words.end() || std::ranges::count(words, "exec", &Value::text) == 0) {
    return std::nullopt;
  }

  const Site pod{.host = nameOfPlace(shell::joined({words.begin(), separator}, " ")),
                 .starter = "kubectl exec",
                 .origin = words.front().origin};
  return Invocations{{.words = {separator + 1, words.end()}, .site = pod}};
}

bool startsMore(const Value& word) {
  const std::string name = baseName(word.text);
  return name.ends_with(".sh") || oneOf(name, {"bash", "sh", "ssh", "env"}) ||
         isSign("containerTools", name) || isSign("shellWrappers", name);
}

/// A server behind a wrapper is found by its own words. This is for a shell or a container behind
/// one.
std::optional<Invocations> readWrapped(ValueSpan words) {
  const auto next = std::ranges::find_if(words.subspan(1), startsMore);
  const bool isPython = baseName(words.front().text).starts_with("python");
  const auto hasServer = [&](const Value& word) { return word.text == "serve"; };

  if (next == words.end() || isPython || std::any_of(words.begin(), next, hasServer)) {
    return std::nullopt;
  }
  return Invocations{{.words = {next, words.end()}, .background = words.front().text == "screen"}};
}

Invocations readShellWrapper(ValueSpan words) {
  const auto isCommand = [](const Value& word) {
    return contains(word.text, " ") || word.text.ends_with(".sh");
  };
  const auto command = std::ranges::find_if(words, isCommand);

  // Without a command, `su` reads its input.
  return {{.words = command == words.end() ? Values{{"bash", words.front().origin}}
                                           : throughShell(*command),
           .background = words.front().text == "tmux"}};
}

}  // namespace

ContainerBuilder::ContainerBuilder(std::string starter, const Origin& origin)
    : invocation_{.site = Site{.starter = std::move(starter), .origin = origin}},
      tree_(Node::object({{"options", Node::object()}})) {
  tree_.origin = origin;
}

void ContainerBuilder::add(const containers::RunOption& option) {
  if (option.name == "env") {
    invocation_.variables.push_back(option.value);
  } else if (option.name == "env-file") {
    invocation_.variableFiles.push_back(option.value);
  } else if (option.name == "detach") {
    invocation_.background = option.value.text != "false";
  } else if (option.name == "entrypoint") {
    hasEntryPoint_ = true;
    entryPoint_.assign(option.value.text.empty() ? 0 : 1, option.value);
  } else if (option.name.empty()) {
    tree_.set("hasUnknownOptions", true);
    invocation_.variables.push_back(option.value);
    return;
  }

  // The name of a variable counts, although its value may be unknown.
  const bool isVariable = option.name == "env";
  containers::addRunOption(
      tree_, isVariable
                 ? containers::RunOption{"env", option.value.part(0, option.value.text.find('='))}
                 : option);
}

void ContainerBuilder::setImage(const Value& image) {
  tree_.set("image", image.node());

  for (const Node& entry : launchSigns()["entryPoints"]) {
    if (!hasEntryPoint_ && contains(image.text, entry.key())) {
      for (const Node& word : entry) {
        entryPoint_.push_back({word.text(), image.origin});
      }
    }
  }
}

void ContainerBuilder::setDeviceRequest(const Node& count) {
  tree_.set("deviceCount",
            shell::hasHole(count.text()) ? Node(Node::Kind::Unknown, count.origin) : count);
  tree_.set("resource", {count.key(), count.origin.key()});
}

Invocation ContainerBuilder::running(Values command, const std::string& name) && {
  invocation_.words = std::move(entryPoint_);
  std::ranges::move(command, std::back_inserter(invocation_.words));

  const bool isOnHost = tree_["options"]["network"].text() == "host";
  invocation_.site->host = isOnHost ? "" : name;
  invocation_.site->container = std::make_shared<const Node>(std::move(tree_));
  return std::move(invocation_);
}

std::optional<Invocations> Starters::operator()(ValueSpan words) {
  const std::string program = baseName(words.front().text);
  if (isSign("containerTools", program)) {
    return readContainerTool(words);
  }
  if (program == "ssh") {
    return Invocations{readSsh(words)};
  }
  if (program == "kubectl") {
    return readKubectl(words);
  }
  if (isSign("shellWrappers", program)) {
    return readShellWrapper(words);
  }

  for (const Runtime* runtime : runtimes()) {
    if (std::optional<Invocations> started = runtime->invocationsOf(words)) {
      return started;
    }
  }
  return isSign("wrappers", program) ? readWrapped(words) : std::nullopt;
}

std::optional<Invocations> Starters::readContainerTool(ValueSpan words) {
  const auto isAction = [](const Value& word) {
    return oneOf(word.text, {"run", "create", "exec"});
  };
  const auto action = std::ranges::find_if(words, isAction);
  if (action == words.end()) {
    return std::nullopt;
  }

  const std::string tool = formatted("{} {}", baseName(words.front().text), action->text);
  const ValueSpan rest(action + 1, words.end());
  return Invocations{action->text == "exec" ? readExec(tool, words.front().origin, rest)
                                            : readRun(tool, words.front().origin, rest)};
}

Invocation Starters::readRun(const std::string& tool, const Origin& origin, ValueSpan words) {
  ContainerBuilder container(tool, origin);
  std::string name = formatted("container {}", containersByName_.size() + 1);

  for (const containers::RunOption& option : containers::takeRunOptions(words)) {
    container.add(option);
    name = option.name == "name" ? option.value.text : name;
  }
  if (words.empty()) {
    return {};
  }

  container.setImage(words.front());
  return containersByName_[name] =
             std::move(container).running({words.begin() + 1, words.end()}, name);
}

Invocation Starters::readExec(const std::string& tool, const Origin& origin,
                              ValueSpan words) const {
  const std::vector<containers::RunOption> options = containers::takeRunOptions(words);
  if (words.empty()) {
    return {};
  }

  // Nothing is known of a container that the script has not started.
  const auto started = containersByName_.find(words.front().text);
  Invocation invocation = started != containersByName_.end()
                              ? started->second
                              : Invocation{.site = Site{.starter = tool, .origin = origin}};
  invocation.words.assign(words.begin() + 1, words.end());
  invocation.background = false;

  for (const containers::RunOption& option : options) {
    if (option.name == "env" || option.name.empty()) {
      invocation.variables.push_back(option.value);
    } else if (option.name == "env-file") {
      invocation.variableFiles.push_back(option.value);
    } else if (option.name == "detach") {
      invocation.background = true;
    }
  }
  return invocation;
}

}  // namespace moeconf::forms
