#include "site/inventory.hpp"

#include "deployment/deployment.hpp"
#include "site/address.hpp"
#include "site/host_range.hpp"
#include "site/host_values.hpp"
#include "site/readings.hpp"

namespace moeconf {
namespace {

RuleId ruleForInvalid(HostKey key) {
  const bool isNameOrAddress =
      key == HostKey::Name || key == HostKey::Address || key == HostKey::DeviceIps;
  if (isNameOrAddress) {
    return "host-address";
  }
  return "invalid-value";
}

bool isEmptyOrComment(std::string_view line) {
  return line.empty() || line.starts_with('#') || line.starts_with(';');
}

}  // namespace

TextParts contentLines(std::string_view text) {
  TextParts lines = split(text, "\n");
  std::ranges::transform(lines, lines.begin(), trim);
  std::erase_if(lines, isEmptyOrComment);
  return lines;
}

Origin originOfPart(const SourcePtr& source, std::string_view part) {
  return Origin::in(source, static_cast<std::size_t>(part.data() - source->text().data()));
}

SourcePtr inventorySource(const Source& original, std::string text) {
  const auto source =
      std::make_shared<Source>(original.name(), std::move(text), original.storage());
  source->markAsHoldingPasswords();
  return source;
}

std::optional<std::size_t> parseDeviceId(std::string_view text, std::size_t deviceCount) {
  const auto id = parseInteger(text);
  if (!id || *id < 0 || std::cmp_greater_equal(*id, deviceCount)) {
    return std::nullopt;
  }
  return static_cast<std::size_t>(*id);
}

Inventory::Inventory(SourcePtr source, const Reader& reader, Findings& findings)
    : source_(std::move(source)),
      reader_(reader),
      findings_(findings),
      errorsBefore_(findings.fatalCount()) {
  entries_.origin = Origin::in(source_, 0);
}

Finding& Inventory::report(RuleId rule, const Origin& origin, std::string message) {
  Finding& finding = findings_.add(rule, {origin}, std::move(message));
  if (!rule.rule.waivable) {
    finding.note(describePastedInLine(origin));
  }
  return finding;
}

bool Inventory::shouldStop() const {
  return hasTooManyHosts_ || errorCount() >= kMaxInventoryErrors;
}

Node Inventory::value(HostKey key, std::string_view text, const Origin& origin) {
  text = trim(text);
  if (text.empty()) {
    return {};
  }
  if (isPerDevice(key)) {
    std::vector<Text> items;
    for (std::string& item : splitDeviceList(text)) {
      items.emplace_back(std::move(item), origin);
    }
    return list(key, items);
  }
  if (isForOtherTool(key, text)) {
    passOver(describeValuesForOtherTool(key), origin);
    return {};
  }

  // An address as the name adds nothing, and an IPv6 address would be refused as a name.
  if (key == HostKey::Name && isIpAddress(text)) {
    return {};
  }
  return scalar(key, text, origin);
}

Node Inventory::value(HostKey key, const Node& written) {
  if (!written.isContainer()) {
    return value(key, written.text(), written.origin);
  }
  if (written.isObject() || !isPerDevice(key)) {
    return refuse(key, written.origin);
  }

  std::vector<Text> items;
  for (const Node& item : written) {
    if (!item.isScalar()) {
      return refuse(key, item.origin);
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
    return refuse(key, items.front().origin);
  }

  Node values;
  for (std::size_t id = 0; id < count; ++id) {
    Node item = scalar(key, items[id].valueOr(""), items[id].origin);
    if (item.isUnknown()) {
      return item;
    }
    values.push(std::move(item));
  }
  return values;
}

Strings Inventory::expand(std::string_view word, const Origin& origin, Int step) {
  HostRange range = expandHostRange(word, step);
  if (const auto* error = std::get_if<HostRangeError>(&range)) {
    report(error->rule, origin, error->message);
    return {};
  }
  return std::get<Strings>(std::move(range));
}

void Inventory::add(Node entry, const Origin& origin) {
  if (shouldStop()) {
    return;
  }

  if (!entry[nameOf(HostKey::Address)].present()) {
    // The message does not name the host. The second line of a wrapped password looks just like a
    // host without an address.
    report("host-address", origin, "this host has no IP address")
        .help(
            "give one, because names are never looked up; in an Ansible inventory, set address or "
            "ansible_host, or list the hosts to use under [worker]");
    return;
  }
  if (std::ssize(entries_) == kMaxNodes) {
    report("limit", origin, formatted("more than the limit of {} hosts", kMaxNodes));
    hasTooManyHosts_ = true;
    return;
  }

  entry.origin = origin;
  entries_.push(std::move(entry));
}

Node Inventory::finish() {
  if (errorCount() >= kMaxInventoryErrors) {
    findings_.skipped(
        formatted("the rest of {}, after {} errors", source_->name(), kMaxInventoryErrors),
        "correct these errors, and run the command again");
  }
  if (failed()) {
    return {};
  }
  if (entries_.size() == 0) {
    report("host-count", entries_.origin, "this inventory has no usable host");
    return {};
  }

  unread_.report(findings_);
  return std::move(entries_);
}

Node Inventory::scalar(HostKey key, std::string_view text, const Origin& origin) {
  std::optional<Node> parsed = parseHostValue(key, text);
  if (!parsed) {
    return refuse(key, origin);
  }

  parsed->origin = origin;
  return std::move(*parsed);
}

Node Inventory::refuse(HostKey key, const Origin& origin) {
  report(ruleForInvalid(key), origin,
         formatted("this host's {} must be {}", nameOf(key), describeHostValue(key)))
      .help(std::string(key == HostKey::Address ? kAddressHelp : ""));
  return Node(Node::Kind::Unknown, origin);
}

}  // namespace moeconf
