#include "site/inventory_forms.hpp"

#include "document/path.hpp"
#include "site/hosts.hpp"
#include "site/readings.hpp"

namespace moeconf {
namespace {

enum class InventoryForm { NodeTable, Table, Document, AnsibleIni, PlainList };

InventoryForm formOf(std::string_view text) {
  text = text.substr(0, kMaxLineFormBytes);
  if (looksLikeNodeTable(text)) {
    return InventoryForm::NodeTable;
  }
  if (findTable(text)) {
    return InventoryForm::Table;
  }
  if (looksLikeHostDocument(text)) {
    return InventoryForm::Document;
  }
  if (looksLikeAnsible(text)) {
    return InventoryForm::AnsibleIni;
  }
  return InventoryForm::PlainList;
}

void readForm(Inventory& inventory, InventoryForm form) {
  switch (form) {
    case InventoryForm::NodeTable:
      readNodeTable(inventory);
      break;
    case InventoryForm::Table:
      readTable(inventory, *findTable(inventory.text()));
      break;
    case InventoryForm::Document:
      readHostDocument(inventory);
      break;
    case InventoryForm::AnsibleIni:
      readAnsible(inventory);
      break;
    case InventoryForm::PlainList:
      readPlainList(inventory);
      break;
  }
}

bool readingShowsHosts(const SourcePtr& source) {
  const std::string_view head = std::string_view(source->text()).substr(0, kMaxLineFormBytes);
  switch (formOf(head)) {
    case InventoryForm::NodeTable:
      return showsNodeTable(head);
    case InventoryForm::Table:
      return showsHostTable(*findTable(head));
    case InventoryForm::Document:
      return showsHostDocument(source);
    case InventoryForm::AnsibleIni:
      return showsAnsibleHosts(head);
    case InventoryForm::PlainList:
      return showsPlainHosts(head);
  }
  return false;
}

Node readEntries(const SourcePtr& source, const Reader& reader, Findings& findings) {
  Inventory inventory(source, reader, findings);
  const InventoryForm form = formOf(inventory.text());

  if (trim(inventory.text()).starts_with("```")) {
    inventory.report("syntax", Origin::in(source, 0), "this file starts with a Markdown code fence")
        .help("remove the lines with ```");
  } else if (form != InventoryForm::Document && inventory.text().size() > kMaxLineFormBytes) {
    inventory.report(
        "limit", Origin::in(source, 0),
        formatted("an inventory in this form is limited to {} MiB", kMaxLineFormMebibytes));
  } else {
    readForm(inventory, form);
  }
  return inventory.finish();
}

/// Takes the first reading without an error, or else the one with the fewest.
Node readBestReading(const SourcePtr& source, const Reader& reader, Findings& findings) {
  std::optional<Findings> fewest;
  for (const SourcePtr& reading : readingsOf(source)) {
    Findings trial;
    Node entries = readEntries(reading, reader, trial);
    if (!trial.failed()) {
      findings.adopt(std::move(trial));
      return entries;
    }

    if (!fewest || trial.fatalCount() < fewest->fatalCount()) {
      fewest = std::move(trial);
    }
  }

  findings.adopt(std::move(*fewest));
  return {};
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
                       const Reader& reader, Findings& findings) {
  if (looksLikeNodeList(head)) {
    return readNodeList(path, head, rest, reader, findings);
  }

  const auto source = decode(path, std::move(head), findings);
  if (!source) {
    return {};
  }
  source->markAsHoldingPasswords();

  Node entries = readBestReading(source, reader, findings);
  resolveHccnConfPaths(entries, parentPath(path));
  return entries;
}

bool showsHosts(const SourcePtr& source) {
  return std::ranges::any_of(readingsOf(source), readingShowsHosts);
}

}  // namespace moeconf
