#include "document/print.hpp"
#include "launch/completing.hpp"
#include "launch/script_text.hpp"
#include "launchers/docker/docker.hpp"

namespace moeconf::docker {
namespace {

using containers::PlannedContainer;
using containers::secondsOf;
using containers::textList;

/// `--mount` takes a line of CSV.
std::string csvField(std::string_view name, std::string_view path) {
  std::string field = formatted("{}={}", name, path);
  if (!containsAny(path, {",", "\""})) {
    return field;
  }
  return formatted("\"{}\"", replaced(field, "\"", "\"\""));
}

/// `--mount` refuses a path that the host lacks, where `--volume` makes a folder of that name.
void addMounts(Node& options, const PlannedContainer& container) {
  Node volumes = Node::array({formatted("{}:{}:ro", kRenderedFolder, container.folder)});
  Node mounts = Node::array();

  for (const Mount& mount : container.mounts) {
    if (mount.isCreated && !contains(mount.hostPath, ":")) {
      volumes.push({formatted("{}:{}", mount.hostPath, mount.containerPath), mount.origin});
    } else {
      mounts.push(
          {formatted("type=bind,{},{}{}", csvField("source", mount.hostPath),
                     csvField("target", mount.containerPath), mount.isReadOnly ? ",readonly" : ""),
           mount.origin});
    }
  }

  options.set("volume", std::move(volumes));
  options.set("mount", std::move(mounts));
}

void addHealthCheck(Node& options, const std::vector<HealthCheck>& checks) {
  Strings words = containers::healthCommand(checks);
  std::ranges::transform(words, words.begin(), shellWord);

  options.set("health-cmd", join(words, " "));
  options.set("health-interval", formatted("{}s", secondsOf("betweenChecks")));
  options.set("health-timeout", formatted("{}s", secondsOf("oneCheck")));
  options.set("health-start-period", formatted("{}s", secondsOf("start")));
}

// Printing.

/// In double quotes, a text that holds single quotes stays readable.
std::string readableWord(const std::string& text) {
  const auto isPlain = [](char c) {
    return c >= ' ' && c <= '~' && !holds(std::string_view("\"$`\\!"), c);
  };
  const bool fitsDoubleQuotes = contains(text, "'") && std::ranges::all_of(text, isPlain);
  return fitsDoubleQuotes ? formatted("\"{}\"", text) : shellWord(text);
}

std::string optionLine(const std::string& name, const Node& value) {
  const std::string option = shellWord("--" + name);
  if (value.boolean()) {
    return value.isTrue() ? formatted("  {}\n", option) : "";
  }

  const std::string text = toBareText(value);
  if (name == "volume" && text.starts_with(formatted("{}:", kRenderedFolder))) {
    return formatted("  {} \"$folder\"{}\n", option,
                     shellWord(text.substr(kRenderedFolder.size())));
  }
  return formatted("  {} {}\n", option, readableWord(text));
}

std::string wordsOfContainer(const Node& container) {
  if (!container.present()) {
    return {};
  }

  std::string text = "\n";
  for (const Node& option : container["options"]) {
    if (!option.isArray()) {
      text += optionLine(option.key(), option);
      continue;
    }
    for (const Node& item : option) {
      text += optionLine(option.key(), item);
    }
  }
  for (const Node& label : container["labels"]) {
    text += optionLine("label", formatted("{}={}", label.key(), toBareText(label)));
  }

  text += formatted("  {}\n ", shellWord(container["image"].text()));
  for (const Node& word : container["command"]) {
    text += " " + shellWord(toBareText(word));
  }
  return text + "\n";
}

}  // namespace

Node containerTree(const PlannedContainer& container, const Deployment& deployment) {
  Node options = Node::object({{"network", "host"},
                               {"restart", "unless-stopped"},
                               {"stop-timeout", std::to_string(secondsOf("stop"))}});
  if (container.privileged.is(true)) {
    options.set("privileged", container.privileged.node());
  }
  if (container.duty == containers::Duty::Servers) {
    options.set("shm-size", following(container.sharedMemoryBytes, memorySizeText)
                                .stamped(container.sharedMemoryBytes.origin));
    options.set("device", textList(container.deviceFiles));
  }

  addMounts(options, container);
  if (!container.variables.empty()) {
    options.set("env", textList(container.variables));
  }
  if (!container.healthChecks.empty()) {
    addHealthCheck(options, container.healthChecks);
  }

  return Node::object({{"options", std::move(options)},
                       {"labels", container.labels},
                       {"image", needed(deployment.image)},
                       {"command", textList(container.command)}});
}

std::string printRunScript(const Node& tree) {
  std::string text = scriptHeader(
      "Runs this host's containers: run.sh start|stop|status|wait|logs [servers|proxy]");
  text +=
      "set -euo pipefail\n"
      "folder=$(CDPATH='' cd -- \"$(dirname -- \"${BASH_SOURCE[0]}\")/../..\" && pwd)\n";
  text += formatted("name={}\n", shellWord(tree["name"].text()));
  text += formatted("start_seconds={}\n", secondsOf("start"));

  text += "\n# The arguments of `docker run` for each container.\n";
  text += formatted("servers=({})\n", wordsOfContainer(tree["servers"]));
  text += formatted("proxy=({})\n", wordsOfContainer(tree["proxy"]));
  return text.append(fixedCode());
}

}  // namespace moeconf::docker
