#include "document/path.hpp"
#include "launchers/containers/container_rules.hpp"
#include "launchers/docker/docker.hpp"

namespace moeconf::docker {
namespace {

using containers::Container;
using containers::Duty;

// From the script's words to its tree.

bool isListedUnder(std::string_view list, std::string_view name) {
  return std::ranges::any_of(optionTable()[list],
                             [&](const Node& each) { return each.text() == name; });
}

void addOption(Node& container, const std::string& name, Node value) {
  if (name == "label" && contains(value.text(), "=")) {
    const std::size_t equals = value.text().find('=');
    container.setAt("/labels" + pointerToken(value.text().substr(0, equals)),
                    {value.text().substr(equals + 1), value.origin});
    return;
  }

  Node& options = *container.find("options");
  Node* earlier = options.find(name);
  if (earlier == nullptr) {
    const Origin origin = value.origin;
    options.set(
        name, isListedUnder("repeated", name) ? Node::array({std::move(value)}) : std::move(value));
    options.find(name)->origin = origin;
    return;
  }

  if (!earlier->isArray()) {
    earlier->become(Node::array({*earlier}));
  }
  earlier->push(std::move(value));
}

/// Takes one option and its value from the front of `words`.
void takeOption(std::span<const ShellWord>& words, Node& container) {
  const ShellWord& word = words.front();
  words = words.subspan(1);

  const std::size_t equals = word.text.find('=');
  const std::size_t start = std::min(word.text.find_first_not_of('-'), word.text.size());
  std::string name = word.text.substr(start, equals - start);
  if (const Node& longName = optionTable()["aliases"][name]; longName.present()) {
    name = longName.text();
  }

  if (isListedUnder("switches", name)) {
    addOption(container, name, {!word.text.ends_with("=false"), word.origin});
  } else if (equals != std::string::npos) {
    addOption(container, name, {word.text.substr(equals + 1), word.origin});
  } else if (!words.empty()) {
    addOption(container, name, words.front().node());
    words = words.subspan(1);
  }
}

/// The arguments of `docker run`. Absent if there are none.
Node containerOfWords(std::span<const ShellWord> words) {
  if (words.empty()) {
    return {};
  }

  Node container = Node::object({{"options", Node::object()}});
  container.origin = words.front().origin;
  while (!words.empty() && words.front().text.starts_with('-')) {
    takeOption(words, container);
  }

  if (!words.empty()) {
    container.set("image", words.front().node());
    Node command(Node::Kind::Array, words.back().origin);
    for (const ShellWord& word : words.subspan(1)) {
      command.push(word.node());
    }
    container.set("command", std::move(command));
  }
  return container;
}

// From the tree to its containers.

std::vector<Node> valuesOf(const Node& option) {
  if (option.isArray()) {
    return {option.begin(), option.end()};
  }
  return option.present() ? std::vector{option} : std::vector<Node>();
}

Strings csvFields(std::string_view line) {
  Strings fields(1);
  bool isQuoted = false;
  for (std::size_t at = 0; at < line.size(); ++at) {
    if (isQuoted && line.substr(at).starts_with("\"\"")) {
      fields.back() += line[at++];
    } else if (line[at] == '"') {
      isQuoted = !isQuoted;
    } else if (line[at] == ',' && !isQuoted) {
      fields.emplace_back();
    } else {
      fields.back() += line[at];
    }
  }
  return fields;
}

Mount readLongMount(const Node& value) {
  Mount mount{.origin = value.origin};
  for (const std::string& field : csvFields(value.text())) {
    const std::size_t equals = field.find('=');
    const std::string key = field.substr(0, equals);
    const std::string text = equals == std::string::npos ? "true" : field.substr(equals + 1);

    if (oneOf(key, {"source", "src"})) {
      mount.hostPath = text;
    } else if (oneOf(key, {"target", "destination", "dst"})) {
      mount.containerPath = text;
    } else if (oneOf(key, {"readonly", "ro"})) {
      mount.isReadOnly = oneOf(text, {"true", "1"});
    }
  }
  return mount;
}

std::optional<Strings> variablesIn(const Node& options) {
  if (options["env-file"].present()) {
    return std::nullopt;
  }

  Strings names;
  for (const Node& variable : valuesOf(options["env"])) {
    names.push_back(variable.text().substr(0, variable.text().find('=')));
  }
  return names;
}

Container readContainer(const File& script, Duty duty, Findings& findings) {
  const Node& tree = script.tree[nameOfDuty(duty)];
  const Node& options = tree["options"];

  Container container{
      .duty = duty,
      .origin = options.origin.standing == Standing::Patch ? options.origin : tree.origin,
      .folder = parentPath(script.path),
      .namePrefix = Text(script.tree["name"]),
      .image = Text(tree["image"]),
      .sharedMemoryBytes = containers::readMemorySize(options["shm-size"], findings),
      .privileged = Switch(options["privileged"]),
      .variables = variablesIn(options),
      .healthPorts = containers::portsInCommand(options["health-cmd"]),
      .labels = tree["labels"],
      .settings = tree};
  container.settings.set("name", script.tree["name"]);
  if (options["ipc"].text() == "host") {
    container.sharedMemoryBytes = {std::nullopt, Origin::engineDefault()};
  }

  for (const Node& device : valuesOf(options["device"])) {
    container.deviceFiles.push_back(containers::readDeviceFile(device, findings));
  }
  std::ranges::transform(valuesOf(options["volume"]), std::back_inserter(container.mounts),
                         containers::readShortMount);
  std::ranges::transform(valuesOf(options["mount"]), std::back_inserter(container.mounts),
                         readLongMount);

  const Node published =
      Node::array(valuesOf(options["publish"])).stamped(options["publish"].origin);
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
  containers::checkChoices(script.tree, optionTable()["choices"], findings);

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
