#include "document/path.hpp"
#include "launchers/containers/container_rules.hpp"
#include "launchers/containers/run_options.hpp"
#include "launchers/docker/docker.hpp"

namespace moeconf::docker {
namespace {

using containers::Container;
using containers::Duty;

// From the script's words to its tree.

/// The arguments of `docker run`. Absent if there are none.
Node containerOfWords(std::span<const ShellWord> arguments) {
  if (arguments.empty()) {
    return {};
  }

  shell::Values values;
  for (const ShellWord& word : arguments) {
    values.push_back({word.isUnknown ? word.partlyKnown : word.text, word.origin});
  }
  shell::ValueSpan words = values;

  Node container = Node::object({{"options", Node::object()}});
  container.origin = words.front().origin;
  for (const containers::RunOption& option : containers::takeRunOptions(words)) {
    containers::addRunOption(container, option);
  }

  if (!words.empty()) {
    container.set("image", words.front().node());
    Node command(Node::Kind::Array, words.back().origin);
    for (const shell::Value& word : words.subspan(1)) {
      command.push(word.node());
    }
    container.set("command", std::move(command));
  }
  return container;
}

// From the tree to its containers.

Container readContainer(const File& script, Duty duty, Findings& findings) {
  const Node& tree = script.tree[nameOfDuty(duty)];
  const Node& options = tree["options"];

  Container container = containers::containerOfTree(tree, findings);
  container.duty = duty;
  container.folder = parentPath(script.path);
  container.namePrefix = Text(script.tree["name"]);
  container.settings = tree;
  container.settings.set("name", script.tree["name"]);

  const Node published = Node::array(containers::valuesOfOption(options["publish"]))
                             .stamped(options["publish"].origin);
  containers::checkHostContainer(container, {options["network"], published, tree["command"]},
                                 findings);
  return container;
}

/// The script prints only these, and must not drop in silence what a patch has put elsewhere.
void checkPatchedKeys(const Node& map, const Strings& printed, Findings& findings) {
  for (const Node& member : map) {
    if (!holds(printed, member.key())) {
      findings
          .add("invalid-patch", {member},
               formatted("{} has no {} there", kRunScript, inQuotes(member.key())))
          .help(suggestion(member.key(), printed));
    }
  }
}

void checkPatchedContainer(const Node& container, Findings& findings) {
  checkPatchedKeys(container, {"options", "labels", "image", "command"}, findings);

  const bool hasItsShape = container["options"].isObject() && container["command"].isArray();
  if (!hasItsShape) {
    findings.add("invalid-patch", {container["options"], container["command"], container},
                 "a container's options must be a map, and its command a list");
  }
  for (const std::string_view option : {"name", "detach", "rm"}) {
    if (const Node& value = container["options"][option]; value.present()) {
      findings.add(
          "container-value", {value},
          formatted("--{} conflicts with how {} manages its containers", option, kRunScript));
    }
  }
}

}  // namespace

Node parseRunScript(const SourcePtr& source, Findings& findings) {
  // In place of the fixed code, one command for each value shows what the script has assigned.
  const std::string& whole = source->text();
  const std::string head =
      whole.substr(0, whole.find(fixedCode().substr(0, fixedCode().find('.'))));
  const std::string text =
      head + "\nname \"$name\"\nservers \"${servers[@]}\"\nproxy \"${proxy[@]}\"\n";

  const auto showsValue = [](const ShellWords& words) {
    return !words.empty() && oneOf(words.front().text, {"name", "servers", "proxy"});
  };
  const std::vector<ShellCommand> commands =
      commandsInSource(std::make_shared<Source>(source->name(), text, source->storage()),
                       {{"folder", std::string(kRenderedFolder)}}, showsValue, findings);

  Node tree(Node::Kind::Object, Origin::in(source, 0));
  for (const ShellCommand& command : commands) {
    const std::string& key = command.words.front().text;
    const std::span values = std::span(command.words).subspan(1);
    tree.set(key,
             key == "name" && !values.empty() ? values.front().node() : containerOfWords(values));
  }

  if (!tree["servers"].present()) {
    findings.add("container-value", {tree}, "this script has lost its container for the servers");
    return {};
  }
  return tree;
}

std::vector<Container> containersInScript(const File& script, Findings& findings) {
  checkPatchedKeys(script.tree, {"name", "servers", "proxy"}, findings);
  containers::checkChoices(script.tree, containers::runOptionTable()["choices"], findings);

  std::vector<Container> found;
  for (const Duty duty : {Duty::Servers, Duty::Proxy}) {
    const Node& container = script.tree[nameOfDuty(duty)];
    if (container.present() || duty == Duty::Servers) {
      checkPatchedContainer(container, findings);
      found.push_back(readContainer(script, duty, findings));
    }
  }
  return found;
}

}  // namespace moeconf::docker
