#pragma once

#include <istream>

#include "document/reader.hpp"
#include "site/inventory.hpp"

// The forms that an inventory may have. Each has a file of its own, and `readInventory` chooses
// between them by the content.
//
// A `looksLike` function tells the forms of an inventory apart. A `shows` function is stricter: it
// tells an inventory of that form from any other file.
namespace moeconf {

/// Reads an inventory that has been opened. `rest` continues where `head` ends.
Node readOpenInventory(const std::string& path, std::string head, std::istream& rest,
                       const Reader& reader, Findings& findings);

/// True for an inventory of any form but a list of Kubernetes nodes.
bool showsHosts(const SourcePtr& source);

// ansible_ini.cpp: Ansible's INI inventory.

bool looksLikeAnsible(std::string_view text);
bool showsAnsibleHosts(std::string_view text);
void readAnsible(Inventory& inventory);

// ansible_document.cpp: Ansible's YAML inventory, and the output of `ansible-inventory --list`.

bool isAnsibleDocument(const Node& root);
bool showsAnsibleDocument(const Node& root);
void readAnsibleDocument(Inventory& inventory, const Node& root);

// table.cpp: CSV and TSV.

struct TableText {
  /// The text from the header row on.
  std::string_view text;
  char separator = ',';
};

/// Returns nothing if the text has no header row.
std::optional<TableText> findTable(std::string_view text);
bool showsHostTable(TableText table);
void readTable(Inventory& inventory, TableText table);

// plain_list.cpp: one host a line, as in /etc/hosts.

bool showsPlainHosts(std::string_view text);
void readPlainList(Inventory& inventory);

/// Reads `address`, `name address`, `address name alias...` or a range of addresses.
void readPlainHost(Inventory& inventory, std::string_view line, const Origin& origin);

// host_document.cpp: YAML or JSON that holds a list of hosts, or one of the other documents.

bool looksLikeHostDocument(std::string_view text);
bool showsHostDocument(const SourcePtr& source);
void readHostDocument(Inventory& inventory);

// rank_table.cpp: HCCL's rank table.

void readRankTable(Inventory& inventory, const Node& table);

// node_table.cpp: the nodes of a Kubernetes cluster as a table.

bool looksLikeNodeTable(std::string_view text);
bool showsNodeTable(std::string_view text);
void readNodeTable(Inventory& inventory);

// node_list.cpp: the same nodes in JSON or YAML. `head` is the start of the file as it is
// stored, and `rest` continues where `head` ends.

bool looksLikeNodeList(std::string_view head);
bool showsClusterNodes(std::string_view head);
Node readNodeList(const std::string& path, std::string_view head, std::istream& rest,
                  const Reader& reader, Findings& findings);

}  // namespace moeconf
