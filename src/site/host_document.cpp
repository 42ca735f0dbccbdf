#include "document/json.hpp"
#include "document/yaml.hpp"
#include "site/inventory.hpp"

namespace moeconf {
namespace {

/// Which the YAML parser would refuse if it is indented with tabs.
bool isJsonList(std::string_view text) {
  text = trim(text);
  return text.starts_with('[') &&
         (trim(text.substr(1)).starts_with('"') || looksLikeJson(text.substr(1)));
}

void readEntry(Inventory& inventory, const Node& written) {
  if (!written.isObject()) {
    readPlainHost(inventory, written.text(), written.origin);
    return;
  }
  const auto gives = [&](HostKey key) {
    return std::ranges::any_of(
        written, [&](const Node& member) { return hostKeyTitled(member.key()) == key; });
  };
  const bool hasAddress = gives(HostKey::Address);
  Node entry = Node::object();
  for (const Node& member : written) {
    if (inventory.hopeless()) {
      return;
    }
    const auto key =
        !hasAddress && isVagueTitle(member.key()) ? HostKey::Address : hostKeyTitled(member.key());
    if (key && entry[nameOf(*key)].present()) {
      inventory.findings().add("duplicate-key", {member.origin.key()},
                               formatted("this host's {} is given twice", nameOf(*key)));
    } else if (key) {
      entry.set(nameOf(*key), inventory.value(*key, member));
    } else if (const auto near = hostKeyNear(member.key())) {
      inventory.findings()
          .add("unknown-key", {member.origin.key()}, "this key looks like a misspelling")
          .help(formatted("did you mean {}?", nameOf(*near)));
      return;
    }
  }
  inventory.add(std::move(entry), written.origin);
}

}  // namespace

bool looksLikeHostDocument(std::string_view text) {
  if (looksLikeJson(text)) {
    return true;
  }
  const Parts lines = contentLines(text);
  if (lines.empty() || isAnsibleSection(lines[0])) {
    return false;
  }
  const std::string_view word = lines[0].substr(0, lines[0].find_first_of(" \t"));
  if (word.starts_with('[')) {
    return std::ranges::none_of(lines, isAnsibleSection) && !contains(lines[0], "=");
  }
  return word.starts_with('{') || oneOf(word, {"-", "---"}) ||
         (word.ends_with(':') && !canonicalAddress(word));
}

void readHostDocument(Inventory& inventory) {
  Findings& findings = inventory.findings();
  const Node root = isJsonList(inventory.text())
                        ? parseJson(inventory.source(), JsonDialect::Relaxed, findings)
                        : parseDocument(inventory.source(), findings);
  if (inventory.failed()) {
    return;
  }
  if (root["server_list"].present()) {
    readRankTable(inventory, root);
    return;
  }
  const auto member =
      std::ranges::find_if(root, [](const Node& each) { return folded(each.key()) == "hosts"; });
  const Node& hosts = member == root.end() ? root : *member;
  if (!hosts.isArray()) {
    findings
        .add("invalid-value", {hosts},
             "expected a list of hosts, or a rank table with a server_list")
        .help(root["apiVersion"].present() ? "use kubectl get nodes -o json"
                                           : "an Ansible inventory must be in its INI form");
    return;
  }
  for (const Node& entry : hosts) {
    if (!inventory.hopeless()) {
      readEntry(inventory, entry);
    }
  }
}

}  // namespace moeconf
