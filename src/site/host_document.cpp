// An inventory in YAML or JSON: a list of hosts, alone or under `hosts`, a rank table, or Ansible's
// groups.
#include "document/json.hpp"
#include "document/yaml.hpp"
#include "site/address.hpp"
#include "site/ansible_syntax.hpp"
#include "site/host_columns.hpp"
#include "site/host_titles.hpp"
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

/// Ansible marks encrypted and untrusted values with YAML tags. Spaces take their place, so that
/// every value keeps its position.
SourcePtr withoutAnsibleTags(const SourcePtr& source) {
  if (!containsAny(source->text(), {" !vault", " !unsafe"})) {
    return source;
  }

  std::string text = source->text();
  for (const std::string_view tag : {" !vault", " !unsafe"}) {
    text = replaced(text, tag, std::string(tag.size(), ' '));
  }
  return inventorySource(*source, std::move(text));
}

Node parseHostDocument(const SourcePtr& source, Findings& findings) {
  // The YAML parser would refuse a JSON list that is indented with tabs.
  if (isJsonList(source->text())) {
    return parseJson(source, JsonDialect::Relaxed, findings);
  }
  return parseDocument(withoutAnsibleTags(source), findings);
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
  Finding& finding = inventory.report(
      "invalid-value", found.origin, "expected a list of hosts, Ansible's groups, or a rank table");

  if (root["plugin"].present()) {
    finding.help("for a dynamic inventory, use the output of ansible-inventory --list");
  } else {
    finding.help("write each host as an item, such as - {name: npu-0, address: 192.0.2.1}");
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

/// A container is shown by its first item, or else by its key.
std::string_view sampleOf(const Node& member) {
  if (!member.isContainer()) {
    return member.text();
  }
  return member.item(0).isScalar() ? member.item(0).text() : member.key();
}

void readHostObject(Inventory& inventory, const Node& written) {
  if (written.size() > kMaxColumns) {
    inventory.report("limit", written.origin,
                     formatted("this host has more than the limit of {} keys", kMaxColumns));
    return;
  }

  std::vector<const Node*> members;
  std::vector<Column> columns;
  for (const Node& member : written) {
    if (const std::string_view sample = sampleOf(member); !sample.empty()) {
      members.push_back(&member);
      columns.push_back({member.key(), member.origin.key(), {sample}});
    }
  }

  const std::size_t errorsBefore = inventory.findings().fatalCount();
  const HostColumns chosen = chooseHostColumns(inventory, columns, ColumnKind::ObjectKey);
  if (inventory.findings().fatalCount() > errorsBefore) {
    return;
  }

  Node entry = Node::object();
  for (const auto& [key, index] : chosen.single) {
    entry.set(nameOf(key), inventory.value(key, *members[index]));
  }
  inventory.add(std::move(entry), written.origin);
}

void readHostList(Inventory& inventory, const Node& root, const Node& hosts) {
  for (const Node& member : root) {
    if (root.isObject() && &member != &hosts) {
      inventory.passOver("top-level key " + inQuotes(member.key()), member.origin.key());
    }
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
    const bool isHostLine = contains(firstLine, "=") || ansible::isAddressWithPort(firstLine);
    return !isHostLine && std::ranges::none_of(lines, ansible::isSectionHeader);
  }

  const std::string_view firstWord = firstLine.substr(0, firstLine.find_first_of(" \t"));
  const bool isYamlMark = firstWord.starts_with('{') || oneOf(firstWord, {"-", "---", "%YAML"});
  const bool isYamlKey = firstWord.ends_with(':') && !isIpAddress(firstWord);
  return isYamlMark || isYamlKey;
}

bool showsHostDocument(const SourcePtr& source) {
  Findings ignored;
  const Node root = parseHostDocument(source, ignored);
  if (isAnsibleDocument(root)) {
    return showsAnsibleDocument(root);
  }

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

  const Node& hosts = hostListOf(root);
  if (root["server_list"].present()) {
    readRankTable(inventory, root);
  } else if (hosts.isArray()) {
    readHostList(inventory, root, hosts);
  } else if (isAnsibleDocument(root)) {
    readAnsibleDocument(inventory, root);
  } else {
    reportNoHostList(inventory, root, hosts);
  }
}

}  // namespace moeconf
