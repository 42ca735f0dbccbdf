#include "cli/console.hpp"
#include "cli/device_map.hpp"
#include "cli/session.hpp"
#include "document/print.hpp"
#include "pipeline/view.hpp"

namespace moeconf::cli {
namespace {

/// Calls `action` with the path of each scalar, and of each list of scalars.
void forEachLeaf(const Node& tree, Strings& path,
                 const std::function<void(const Strings&, const Node&)>& action) {
  if (!tree.isObject() && !tree.item(0).isObject()) {
    return action(path, tree);
  }
  std::size_t index = 0;
  for (const Node& child : tree) {
    path.push_back(tree.isObject() ? child.key() : std::to_string(index++));
    forEachLeaf(child, path, action);
    path.pop_back();
  }
}

/// A list's items with spaces between them, as a shell loop wants them.
std::string bareText(const Node& value, std::string_view separator = " ") {
  if (!value.isArray()) {
    return value.isNull() ? "" : toBareText(value);
  }
  Strings items;
  for (const Node& item : value) {
    items.push_back(toBareText(item));
  }
  return join(items, separator);
}

/// `decode.nodesPerInstance` is MOECONF_DECODE_NODES_PER_INSTANCE.
std::string variableName(const Strings& path) {
  std::string name = "MOECONF";
  char previous = '_';
  for (const char c : "_" + join(path, "_")) {
    const auto isSmall = [](char letter) { return letter >= 'a' && letter <= 'z'; };
    if (isLetter(c) && !isSmall(c) && isSmall(previous)) {
      name += '_';
    }
    name += isSmall(c) ? static_cast<char>(c - 'a' + 'A') : c;
    previous = c;
  }
  return name;
}

std::string envText(const Node& tree) {
  std::string text;
  Strings path;
  forEachLeaf(tree, path, [&](const Strings& keys, const Node& value) {
    text += formatted("{}={}\n", variableName(keys), shellWord(bareText(value)));
  });
  return text;
}

/// No header and no empty cell, so that `while read` takes it as it is.
std::string hostRows(const Node& hosts) {
  if (hosts.size() == 0) {
    throw Failure("--format tsv lists the hosts, and the spec has none");
  }
  std::string text;
  for (const Node& host : hosts) {
    for (const std::string_view key :
         {"name", "address", "role", "instance", "nodeRank", "masterAddress", "dpRankStart"}) {
      text += bareText(host[key]) + "\t";
    }
    const Node& ports = host["ports"]["http"];
    text += (ports.size() > 0 ? bareText(ports, ",") : "-") + "\n";
  }
  return text;
}

std::string explanation(Node tree, const Deployment& deployment) {
  tree.take("hosts");
  std::vector<Strings> rows;
  Strings path;
  forEachLeaf(tree, path, [&](const Strings& keys, const Node& value) {
    rows.push_back({join(keys, "."), toBareText(value), value.origin.describe()});
  });
  return table(rows) + deviceMap(deployment, usesColour(Stream::Data));
}

Node originsOf(Node tree) {
  tree.take("hosts");
  Node origins = Node::object();
  Strings path;
  forEachLeaf(tree, path, [&](const Strings& keys, const Node& value) {
    origins.set(join(keys, "."), value.origin.describe());
  });
  return origins;
}

Exit printValue(const Node& tree, const std::string& path, const std::string& format) {
  const Node& value = valueAt(tree, path);
  if (!value.present()) {
    const std::size_t dot = path.rfind('.');
    const Node& parent = dot == std::string::npos ? tree : valueAt(tree, path.substr(0, dot));
    printMessage(
        formatted("moeconf: error: the deployment has no {}{}\n", inQuotes(path),
                  parent.isObject() ? "; " + suggestion(path.substr(dot + 1), parent.keys()) : ""));
    return Exit::InputErrors;
  }
  value.isObject() || value.item(0).isObject() ? printTree(value, format)
                                               : printData(bareText(value) + "\n");
  return Exit::Fine;
}

}  // namespace

Exit runResolve(Session& session) {
  const Arguments& arguments = session.arguments;
  const std::string format = arguments.value("--format", "json");
  if (arguments.has("--explain") &&
      (arguments.has("--get") || arguments.has("--host") || oneOf(format, {"env", "tsv"}))) {
    throw Failure("--explain shows the whole deployment, as text, JSON or YAML");
  }
  const Node spec = session.loadSpec();
  const auto compiled =
      spec.present() ? compile(spec, Purpose::Describe, session.workspace(), session.findings)
                     : std::nullopt;
  if (const Exit status = session.report(); status != Exit::Fine) {
    return status;
  }
  const Deployment& deployment = compiled->stated;
  Node tree = deploymentTree(deployment);
  if (arguments.has("--host")) {
    tree = Node(tree["hosts"].item(static_cast<std::size_t>(
        &hostNamed(deployment, arguments.value("--host")) - deployment.hosts.data())));
  }
  if (arguments.has("--get")) {
    return printValue(tree, arguments.value("--get"), format);
  }
  if (arguments.has("--explain") && !arguments.has("--format")) {
    printData(explanation(tree, deployment));
  } else if (format == "env") {
    printData(envText(tree));
  } else if (format == "tsv") {
    printData(hostRows(arguments.has("--host") ? Node::array({tree}) : tree["hosts"]));
  } else {
    if (arguments.has("--explain")) {
      tree.set("origins", originsOf(tree));
    }
    printTree(tree, format);
  }
  return Exit::Fine;
}

}  // namespace moeconf::cli
