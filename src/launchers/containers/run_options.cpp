#include "launchers/containers/run_options.hpp"

#include "catalog/catalog.hpp"
#include "launchers/containers/container_rules.hpp"

namespace moeconf::containers {
namespace {

bool isListedUnder(std::string_view list, std::string_view name) {
  return std::ranges::any_of(runOptionTable()[list],
                             [&](const Node& each) { return each.text() == name; });
}

std::string longNameOf(const std::string& name) {
  return firstPresent(runOptionTable()["aliases"][name], Node(name)).text();
}

/// The word after the options is the image. An unknown word is taken for options if a flag, or
/// something like an image, follows it.
bool holdsUnknownOptions(shell::ValueSpan words) {
  if (!shell::soleHole(words.front().text) || words.size() == 1) {
    return false;
  }

  const std::string& next = words[1].text;
  return next.starts_with('-') || shell::soleHole(next) ||
         (!next.starts_with('/') && contains(next, ":") && !contains(next, " "));
}

/// Takes one word, which may hold several short switches, and its value.
void takeOptionWord(shell::ValueSpan& words, std::vector<RunOption>& options) {
  const shell::Value& word = words.front();
  words = words.subspan(1);

  const bool isLong = word.text.starts_with("--");
  for (std::size_t start = isLong ? 2 : 1; start < word.text.size();) {
    const std::size_t end = isLong ? std::min(word.text.find('='), word.text.size()) : start + 1;
    const std::string name = longNameOf(word.text.substr(start, end - start));
    const bool hasEquals = word.text.compare(end, 1, "=") == 0;

    if (isListedUnder("switches", name) && !hasEquals) {
      options.push_back({name, {"true", word.origin}});
      start = end;
      continue;
    }

    if (end < word.text.size()) {
      options.push_back({name, word.part(end + (hasEquals ? 1 : 0))});
      options.back().value.origin = word.origin;
    } else if (!words.empty()) {
      options.push_back({name, words.front()});
      words = words.subspan(1);
    }
    return;
  }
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
  for (const Node& variable : valuesOfOption(options["env"])) {
    names.push_back(variable.text().substr(0, variable.text().find('=')));
  }
  return names;
}

}  // namespace

const Node& runOptionTable() {
  return builtIn("launchers/run-options.json");
}

std::vector<RunOption> takeRunOptions(shell::ValueSpan& words) {
  std::vector<RunOption> options;
  while (!words.empty()) {
    if (words.front().text.starts_with('-')) {
      takeOptionWord(words, options);
    } else if (holdsUnknownOptions(words)) {
      options.push_back({"", words.front()});
      words = words.subspan(1);
    } else {
      break;
    }
  }
  return options;
}

void addRunOption(Node& container, const RunOption& option) {
  const std::string& name = option.name;
  Node value = isListedUnder("switches", name)
                   ? Node(option.value.text != "false", option.value.origin)
                   : option.value.node();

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

std::vector<Node> valuesOfOption(const Node& option) {
  if (option.isArray()) {
    return {option.begin(), option.end()};
  }
  return option.present() ? std::vector{option} : std::vector<Node>();
}

Container containerOfTree(const Node& tree, Findings& findings) {
  const Node& options = tree["options"];

  Container container{
      .origin = options.origin.standing == Standing::Patch ? options.origin : tree.origin,
      .image = Text(tree["image"]),
      .deviceCount = countIn(tree["deviceCount"]),
      .sharedMemoryBytes = readMemorySize(options["shm-size"], findings),
      .privileged = Switch(options["privileged"]),
      .variables = variablesIn(options),
      .healthPorts = portsInCommand(options["health-cmd"]),
      .labels = tree["labels"]};
  if (options["ipc"].text() == "host") {
    container.sharedMemoryBytes = {std::nullopt, Origin::engineDefault()};
  }

  for (const Node& device : valuesOfOption(options["device"])) {
    container.deviceFiles.push_back(readDeviceFile(device, findings));
  }
  std::ranges::transform(valuesOfOption(options["volume"]), std::back_inserter(container.mounts),
                         readShortMount);
  std::ranges::transform(valuesOfOption(options["mount"]), std::back_inserter(container.mounts),
                         readLongMount);
  return container;
}

}  // namespace moeconf::containers
