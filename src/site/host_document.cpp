// An inventory in YAML or JSON: a list of hosts, alone or under `hosts`, or a rank table.
#include "document/json.hpp"
#include "document/yaml.hpp"
#include "site/address.hpp"
#include "site/ansible_syntax.hpp"
#include "site/inventory_forms.hpp"

namespace moeconf {
namespace {

bool isJsonList(std::string_view text) {
  text = trim(text);
  if (!text.starts_with('[')) {
    return false;
  }

  const std::string_view items = text.substr(1);
  return trim(items).starts_with('"') || looksLikeJson(items);
}

Node parseHostDocument(const SourcePtr& source, Findings& findings) {
  // The YAML parser would refuse a JSON list that is indented with tabs.
  if (isJsonList(source->text())) {
    return parseJson(source, JsonDialect::Relaxed, findings);
  }
  return parseDocument(source, findings);
}

/// Returns the value of `hosts`, or the whole document if it has no such key.
const Node& hostListOf(const Node& root) {
  for (const Node& member : root) {
    if (folded(member.key()) == "hosts") {
      return member;
    }
  }
  return root;
}

void reportNoHostList(Inventory& inventory, const Node& root, const Node& found) {
  Finding& finding =
      inventory.report("invalid-value", found.origin,
                       "expected a list of hosts, or a rank table with a server_list");

  const bool isFromKubernetes = root["apiVersion"].present();
  if (isFromKubernetes) {
    finding.help("use kubectl get nodes -o json");
  } else {
    finding.help("an Ansible inventory must be in its INI form");
  }
}

bool isAddressMember(const Node& member) {
  return hostKeyTitled(member.key()) == HostKey::Address;
}

bool showsHostAddress(const Node& host) {
  if (!host.isObject()) {
    return showsPlainHosts(host.text());
  }
  return std::ranges::any_of(host, [](const Node& member) {
    return isIpAddress(member.text()) && (isAddressMember(member) || isVagueTitle(member.key()));
  });
}

void readHostObject(Inventory& inventory, const Node& written) {
  const bool hasAddressKey = std::ranges::any_of(written, isAddressMember);

  Node entry = Node::object();
  for (const Node& member : written) {
    if (inventory.shouldStop()) {
      return;
    }

    std::optional<HostKey> key = hostKeyTitled(member.key());
    if (!hasAddressKey && isVagueTitle(member.key())) {
      key = HostKey::Address;
    }

    if (key && entry[nameOf(*key)].present()) {
      inventory.report("duplicate-key", member.origin.key(),
                       formatted("this host's {} is given twice", nameOf(*key)));
    } else if (key) {
      entry.set(nameOf(*key), inventory.value(*key, member));
    } else if (const auto meant = hostKeyNear(member.key())) {
      inventory.report("unknown-key", member.origin.key(), "this key looks like a misspelling")
          .help(formatted("did you mean {}?", nameOf(*meant)));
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

  const TextParts lines = contentLines(text);
  if (lines.empty()) {
    return false;
  }

  // Both a YAML list and a section of an Ansible inventory may start with a bracket.
  const std::string_view firstLine = lines.front();
  if (firstLine.starts_with('[')) {
    return std::ranges::none_of(lines, ansible::isSectionHeader) && !contains(firstLine, "=");
  }

  const std::string_view firstWord = firstLine.substr(0, firstLine.find_first_of(" \t"));
  const bool isYamlMark = firstWord.starts_with('{') || oneOf(firstWord, {"-", "---"});
  const bool isYamlKey = firstWord.ends_with(':') && !isIpAddress(firstWord);
  return isYamlMark || isYamlKey;
}

bool showsHostDocument(const SourcePtr& source) {
  Findings ignored;
  const Node root = parseHostDocument(source, ignored);

  // A file with `hosts` and other keys is a spec, or belongs to another tool.
  const Node& hosts = hostListOf(root);
  const bool isOnlyHosts = root.isArray() || root.size() == 1;
  return isOnlyHosts && hosts.isArray() && std::ranges::any_of(hosts, showsHostAddress);
}

void readHostDocument(Inventory& inventory) {
  const Node root = parseHostDocument(inventory.source(), inventory.findings());
  if (inventory.failed()) {
    return;
  }
  if (root["server_list"].present()) {
    readRankTable(inventory, root);
    return;
  }

  const Node& hosts = hostListOf(root);
  if (!hosts.isArray()) {
    reportNoHostList(inventory, root, hosts);
    return;
  }

  for (const Node& host : hosts) {
    if (inventory.shouldStop()) {
      return;
    }
    if (host.isObject()) {
      readHostObject(inventory, host);
    } else {
      readPlainHost(inventory, host.text(), host.origin);
    }
  }
}

}  // namespace moeconf
