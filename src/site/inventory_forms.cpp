#include "site/inventory_forms.hpp"

#include "document/path.hpp"
#include "site/hosts.hpp"

namespace moeconf {
namespace {

/// Reads any of the forms that are small enough to be held in memory.
Node readWholeInventory(const std::string& path, std::string bytes, Findings& findings) {
  const auto source = decode(path, std::move(bytes), findings);
  if (!source) {
    return {};
  }
  source->markAsHoldingPasswords();

  Inventory inventory(source, findings);
  if (const auto table = findTable(inventory.text())) {
    readTable(inventory, *table);
  } else if (looksLikeHostDocument(inventory.text())) {
    readHostDocument(inventory);
  } else if (looksLikeAnsible(inventory.text())) {
    readAnsible(inventory);
  } else {
    readPlainList(inventory);
  }
  return inventory.finish();
}

/// A path in an inventory is relative to the inventory's folder.
void resolveHccnConfPaths(Node& entries, const std::string& folder) {
  for (Node& entry : entries) {
    if (Node* file = entry.find(nameOf(HostKey::HccnConf))) {
      file->become({joinPath(folder, file->text()), file->origin});
    }
  }
}

}  // namespace

Node readInventory(const Text& path, const Reader& reader, Findings& findings) {
  if (!path) {
    return {};
  }
  const auto stream = openFile(reader, *path, path.origin, findings);
  if (!stream) {
    return {};
  }

  std::string bytes;
  readUpTo(*stream, kMaxFileBytes, bytes);
  if (stream->bad()) {
    findings.add("unreadable-file", {path}, formatted("cannot read {} to its end", *path));
    return {};
  }

  return readOpenInventory(*path, std::move(bytes), *stream, reader, findings);
}

Node readOpenInventory(const std::string& path, std::string head, std::istream& rest,
                       const Reader& /*reader*/, Findings& findings) {
  if (looksLikeNodeList(head)) {
    return readNodeList(path, head, rest, findings);
  }

  Node entries = readWholeInventory(path, std::move(head), findings);
  resolveHccnConfPaths(entries, parentPath(path));
  return entries;
}

bool showsHosts(const SourcePtr& source) {
  const std::string_view text = source->text();
  if (const auto table = findTable(text)) {
    return showsHostTable(*table);
  }
  if (looksLikeHostDocument(text)) {
    return showsHostDocument(source);
  }
  if (looksLikeAnsible(text)) {
    return showsAnsibleHosts(text);
  }
  return showsPlainHosts(text);
}

}  // namespace moeconf
