#include "site/inventory.hpp"

#include "catalog/hardware_catalog.hpp"
#include "document/path.hpp"
#include "document/unicode.hpp"

namespace moeconf {
namespace {

bool isList(HostKey key) {
  return key == HostKey::DeviceIps || key == HostKey::SuperDeviceIds;
}

/// The text as it is stored, if it has the form that `key` needs.
std::optional<std::string> accepted(HostKey key, std::string_view text) {
  constexpr std::size_t kLongestNic = 15;
  constexpr std::size_t kMostDigits = 10;
  constexpr std::size_t kLongestPath = 1024;
  const auto when = [&](bool fine) {
    return fine ? std::optional<std::string>(text) : std::nullopt;
  };
  switch (key) {
    case HostKey::Address:
    case HostKey::DeviceIps:
      // A filler passes, so that its error can name the host.
      return isFiller(text) ? when(true) : hostAddress(text);
    case HostKey::Name:
    case HostKey::SuperPod:
      return when(isSafeName(text));
    case HostKey::Nic:
      return when(text.size() <= kLongestNic && madeOf(text, "._-:"));
    case HostKey::Role:
      return enumNamed<RoleKind>(lower(text)) ? std::optional(lower(text)) : std::nullopt;
    case HostKey::Instance:
    case HostKey::Devices:
      return when(allDigits(text) && parseInteger(text).value_or(kMaxNodes) < kMaxNodes);
    case HostKey::SuperDeviceIds:
      return when(allDigits(text) && text.size() <= kMostDigits);
    case HostKey::HccnConf:
      return when(text.size() <= kLongestPath && printable(text) == text);
    case HostKey::Hardware: {
      const auto hardware = findHardware(replaced(lower(text), "atlas", ""));
      return hardware ? std::optional(hardware->name) : std::nullopt;
    }
  }
  return std::nullopt;
}

std::string formOf(HostKey key) {
  switch (key) {
    case HostKey::Address:
      return "an IPv4 or IPv6 address";
    case HostKey::DeviceIps:
      return "IPv4 or IPv6 addresses, one for each device";
    case HostKey::Name:
    case HostKey::SuperPod:
      return "made of letters, digits, '.', '_' and '-'";
    case HostKey::Nic:
      return "the name of a network interface";
    case HostKey::Role:
      return listed(namesOf<RoleKind>());
    case HostKey::Instance:
    case HostKey::Devices:
      return formatted("a whole number below {}", kMaxNodes);
    case HostKey::SuperDeviceIds:
      return "whole numbers, one for each device";
    case HostKey::HccnConf:
      return "a path";
    case HostKey::Hardware:
      return listed(hardwareNames());
  }
  return {};
}

Node refused(HostKey key, const Origin& origin, Findings& findings) {
  const bool identifies =
      key == HostKey::Name || key == HostKey::Address || key == HostKey::DeviceIps;
  findings.add(identifies ? RuleId("host-address") : RuleId("invalid-value"), {origin},
               formatted("this host's {} must be {}", nameOf(key), formOf(key)));
  return Node(Node::Kind::Unknown, origin);
}

Node readText(const std::string& path, std::string bytes, Findings& findings) {
  const auto source = decode(path, std::move(bytes), findings);
  if (!source) {
    return {};
  }
  source->markAsHoldingPasswords();
  Inventory inventory(source, findings);
  if (readTable(inventory)) {
    return inventory.finish();
  }
  if (looksLikeHostDocument(source->text())) {
    readHostDocument(inventory);
  } else if (looksLikeAnsible(source->text())) {
    readAnsible(inventory);
  } else {
    readPlainList(inventory);
  }
  return inventory.finish();
}

}  // namespace

Inventory::Inventory(SourcePtr source, Findings& findings)
    : source_(std::move(source)), findings_(findings), errorsBefore_(findings.fatalCount()) {
  entries_.origin = Origin::in(source_, 0);
}

Origin Inventory::at(std::string_view part) const {
  return Origin::in(source_, static_cast<std::size_t>(part.data() - text().data()));
}

bool Inventory::hopeless() const {
  constexpr std::size_t kMostErrors = 20;
  return full_ || findings_.fatalCount() - errorsBefore_ >= kMostErrors;
}

Node Inventory::scalar(HostKey key, std::string_view text, const Origin& origin) {
  auto stored = accepted(key, text);
  if (!stored) {
    return refused(key, origin, findings_);
  }
  if (key == HostKey::Instance || key == HostKey::Devices) {
    return {*parseInteger(text), origin};
  }
  return {std::move(*stored), origin};
}

Node Inventory::value(HostKey key, std::string_view text, const Origin& origin) {
  text = trim(text);
  if (text.empty()) {
    return {};
  }
  if (!isList(key)) {
    // A name that only repeats the address says nothing, and an IPv6 address is no safe name.
    return key == HostKey::Name && canonicalAddress(text) ? Node() : scalar(key, text, origin);
  }
  const std::string plain = replaced(replaced(text, "，", ","), "、", ",");
  std::vector<Text> items;
  for (const std::string_view item : split(plain, ",;| \t\n[]'\"")) {
    if (items.size() <= kMaxHostDevices) {
      items.emplace_back(std::string(item), origin);
    }
  }
  return list(key, items);
}

Node Inventory::value(HostKey key, const Node& written) {
  if (written.isObject() || (written.isArray() && !isList(key))) {
    return refused(key, written.origin, findings_);
  }
  if (!written.isArray()) {
    return value(key, written.text(), written.origin);
  }
  std::vector<Text> items;
  for (const Node& item : written) {
    if (!item.isScalar()) {
      return refused(key, item.origin, findings_);
    }
    items.emplace_back(item);
  }
  return list(key, items);
}

Node Inventory::list(HostKey key, const std::vector<Text>& items) {
  std::size_t count = items.size();
  while (count > 0 && items[count - 1].valueOr("").empty()) {
    --count;
  }
  if (count > kMaxHostDevices) {
    return refused(key, items[0].origin, findings_);
  }
  Node result;
  for (std::size_t i = 0; i < count; ++i) {
    Node item = scalar(key, items[i].valueOr(""), items[i].origin);
    if (item.isUnknown()) {
      return item;
    }
    result.push(std::move(item));
  }
  return result;
}

Strings Inventory::expand(std::string_view word, Int step, const Origin& origin) {
  Expansion expansion = expandHosts(word, step);
  if (expansion.hosts.empty()) {
    findings_.add(expansion.tooMany ? RuleId("limit") : RuleId("syntax"), {origin},
                  expansion.failure);
  }
  return std::move(expansion.hosts);
}

void Inventory::add(Node entry, const Origin& origin) {
  if (hopeless()) {
    return;
  }
  if (!entry["address"].present()) {
    // Not by name: the rest of a wrapped password looks just like a host without an address.
    findings_.add("host-address", {origin}, "this host has no IP address")
        .help("give one (in an Ansible inventory, as ansible_host); names are never looked up");
  } else if (std::ssize(entries_) == kMaxNodes) {
    findings_.add("limit", {origin}, formatted("more than the limit of {} hosts", kMaxNodes));
    full_ = true;
  } else {
    entry.origin = origin;
    entries_.push(std::move(entry));
  }
}

Node Inventory::finish() {
  if (!failed() && entries_.size() == 0) {
    findings_.add("host-count", {entries_}, "this inventory has no usable host");
  }
  return failed() ? Node() : std::move(entries_);
}

Parts contentLines(std::string_view text) {
  Parts lines = split(text, "\n");
  std::ranges::transform(lines, lines.begin(), trim);
  std::erase_if(lines, [](std::string_view line) {
    return line.empty() || line[0] == '#' || line[0] == ';';
  });
  return lines;
}

Node readInventory(const Text& path, const Reader& reader, Findings& findings) {
  const auto stream = path ? openFile(reader, *path, path.origin, findings) : nullptr;
  if (!stream) {
    return {};
  }
  std::string bytes;
  readUpTo(*stream, kMaxFileBytes, bytes);
  if (stream->bad()) {
    findings.add("unreadable-file", {path}, formatted("cannot read {} to its end", *path));
    return {};
  }
  if (looksLikeNodeList(bytes)) {
    return readNodeList(*path, bytes, *stream, findings);
  }
  Node entries = readText(*path, std::move(bytes), findings);
  for (Node& entry : entries) {
    if (Node* file = entry.find(nameOf(HostKey::HccnConf))) {
      file->become({joinPath(parentPath(*path), file->text()), file->origin});
    }
  }
  return entries;
}

}  // namespace moeconf
