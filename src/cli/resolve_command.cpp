#include "cli/console.hpp"
#include "cli/device_map.hpp"
#include "cli/session.hpp"
#include "cli/table.hpp"
#include "document/print.hpp"
#include "pipeline/view.hpp"

namespace moeconf::cli {
namespace {

constexpr Flag kResolveFormat = formatFlag("json|yaml|env|tsv");
constexpr Flag kGetFlag{
    .name = "--get", .value = "PATH", .help = "Print only this value, such as decode.dp"};
constexpr Flag kResolveHost{
    .name = "--host", .value = "NAME", .help = "Print only the values of this host"};
constexpr Flag kExplainFlag{.name = "--explain",
                            .help = "Show where each value comes from, and draw the devices"};
constexpr std::array kResolveFlags{kResolveFormat, kGetFlag, kResolveHost, kExplainFlag};

/// A scalar or a list of scalars, inside a tree that outlives it.
struct Leaf {
  Strings keys;
  const Node* value = nullptr;

  std::string dottedPath() const { return join(keys, "."); }
};

bool isLeaf(const Node& value) {
  return !value.isObject() && !value.item(0).isObject();
}

void collectLeaves(const Node& tree, Strings& keys, std::vector<Leaf>& leaves) {
  if (isLeaf(tree)) {
    leaves.push_back({keys, &tree});
    return;
  }

  std::size_t index = 0;
  for (const Node& child : tree) {
    keys.push_back(tree.isObject() ? child.key() : std::to_string(index));
    collectLeaves(child, keys, leaves);
    keys.pop_back();
    ++index;
  }
}

std::vector<Leaf> leavesOf(const Node& tree) {
  Strings keys;
  std::vector<Leaf> leaves;
  collectLeaves(tree, keys, leaves);
  return leaves;
}

/// A value without quotes. A list has spaces between its items, as a shell's `for` needs them.
std::string shellText(const Node& value, std::string_view separator = " ") {
  if (value.isNull()) {
    return "";
  }
  if (!value.isArray()) {
    return toBareText(value);
  }

  Strings items;
  for (const Node& item : value) {
    items.push_back(toBareText(item));
  }
  return join(items, separator);
}

// --format env and --format tsv.

bool isLowerCase(char c) {
  return c >= 'a' && c <= 'z';
}

char toUpperCase(char c) {
  return isLowerCase(c) ? static_cast<char>(c - 'a' + 'A') : c;
}

/// `decode.nodesPerInstance` becomes MOECONF_DECODE_NODES_PER_INSTANCE.
std::string variableName(const Strings& keys) {
  std::string name = "MOECONF_";
  bool followsLowerCase = false;
  for (const char c : join(keys, "_")) {
    const bool startsWord = followsLowerCase && isLetter(c) && !isLowerCase(c);
    if (startsWord) {
      name += '_';
    }
    name += toUpperCase(c);
    followsLowerCase = isLowerCase(c);
  }
  return name;
}

std::string envText(const Node& tree) {
  std::string text;
  for (const Leaf& leaf : leavesOf(tree)) {
    text += formatted("{}={}\n", variableName(leaf.keys), shellWord(shellText(*leaf.value)));
  }
  return text;
}

/// No cell is empty, because a shell's `read` would skip it.
std::string hostTsvRow(const Node& host) {
  Strings cells;
  for (const char* key :
       {"name", "address", "role", "instance", "nodeRank", "masterAddress", "dpRankStart"}) {
    cells.push_back(shellText(host[key]));
  }

  const Node& ports = host["ports"]["http"];
  cells.push_back(ports.size() > 0 ? shellText(ports, ",") : "-");
  return join(cells, "\t") + "\n";
}

/// It has no header, so that `while read` can take every line.
std::string hostsTsv(const Node& hosts) {
  if (hosts.size() == 0) {
    throw Failure("--format tsv lists the hosts, and the spec has none");
  }

  std::string text;
  for (const Node& host : hosts) {
    text += hostTsvRow(host);
  }
  return text;
}

// --explain.

std::vector<Leaf> explainedLeaves(const Node& tree) {
  std::vector<Leaf> leaves = leavesOf(tree);
  std::erase_if(leaves, [](const Leaf& leaf) { return leaf.keys.front() == "hosts"; });
  return leaves;
}

std::string originsTable(const Node& tree) {
  Rows rows;
  for (const Leaf& leaf : explainedLeaves(tree)) {
    rows.push_back({leaf.dottedPath(), toBareText(*leaf.value), leaf.value->origin.describe()});
  }
  return table(rows);
}

Node originsTree(const Node& tree) {
  Node origins = Node::object();
  for (const Leaf& leaf : explainedLeaves(tree)) {
    origins.set(leaf.dottedPath(), leaf.value->origin.describe());
  }
  return origins;
}

void checkExplainUsage(const Arguments& arguments) {
  const Format format = arguments.format(kResolveFormat);
  const bool asksForPart = arguments.has(kGetFlag) || arguments.has(kResolveHost);
  const bool asksForShellFormat = format == Format::Env || format == Format::Tsv;
  if (asksForPart || asksForShellFormat) {
    throw Failure("--explain shows the whole deployment, as text, JSON or YAML");
  }
}

void printExplanation(const Deployment& deployment, const Arguments& arguments) {
  Node tree = deploymentTree(deployment);
  if (!arguments.has(kResolveFormat)) {
    printData(originsTable(tree) + deviceMap(deployment));
    return;
  }

  tree.set("origins", originsTree(tree));
  printTree(tree, arguments.format(kResolveFormat));
}

// --get.

std::string missingValueMessage(const Node& tree, const std::string& path) {
  const Node* parent = &tree;
  std::string key = path;
  if (const std::size_t dot = path.rfind('.'); dot != std::string::npos) {
    parent = &valueAt(tree, path.substr(0, dot));
    key = path.substr(dot + 1);
  }

  std::string message = "the deployment has no " + inQuotes(path);
  if (parent->isObject()) {
    message += "; " + suggestion(key, parent->keys());
  }
  return message;
}

Exit printValueAt(const Node& tree, const std::string& path, Format format) {
  const Node& value = valueAt(tree, path);
  if (!value.present()) {
    printError(missingValueMessage(tree, path));
    return Exit::InputErrors;
  }

  if (isLeaf(value)) {
    printData(shellText(value) + "\n");
  } else {
    printTree(value, format);
  }
  return Exit::Fine;
}

// The command.

Exit printResolved(const Deployment& deployment, const Arguments& arguments) {
  const Node whole = deploymentTree(deployment);
  const auto host = arguments.value(kResolveHost);
  const Node& tree = host ? whole["hosts"].item(hostIndex(deployment, *host)) : whole;

  const Format format = arguments.format(kResolveFormat);
  if (const auto path = arguments.value(kGetFlag)) {
    return printValueAt(tree, *path, format);
  }

  if (format == Format::Env) {
    printData(envText(tree));
  } else if (format == Format::Tsv) {
    printData(host ? hostTsvRow(tree) : hostsTsv(tree["hosts"]));
  } else {
    printTree(tree, format);
  }
  return Exit::Fine;
}

Exit runResolve(Session& session) {
  const Arguments& arguments = session.arguments;
  if (arguments.has(kExplainFlag)) {
    checkExplainUsage(arguments);
  }

  const Node spec = session.loadSpec();
  if (!spec.present()) {
    return session.report();
  }
  const auto compiled = compile(spec, Purpose::Describe, session.workspace(), session.findings);
  if (const Exit status = session.report(); status != Exit::Fine) {
    return status;
  }

  if (arguments.has(kExplainFlag)) {
    printExplanation(compiled->stated, arguments);
    return Exit::Fine;
  }
  return printResolved(compiled->stated, arguments);
}

}  // namespace

constexpr Command kResolveCommand{
    .name = "resolve",
    .summary = "Print the resolved deployment",
    .operands = {.usage = "[SPEC]", .most = 1},
    .example = "moeconf resolve --hardware A3 --max-seq-len 64k --nodes 16 --get decode.dp",
    .ownFlags = kResolveFlags,
    .takesSpecFlags = true,
    .run = runResolve,
};

}  // namespace moeconf::cli
