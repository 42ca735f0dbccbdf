#include "catalog/hardware_catalog.hpp"

#include "catalog/catalog.hpp"
#include "catalog/load_once.hpp"
#include "catalog/record.hpp"

namespace moeconf {
namespace {

constexpr std::string_view kHardwareFile = "hardware.json";

bool answersTo(const Node& entry, const std::string& foldedName) {
  const auto isAlias = [&](const Node& alias) { return folded(alias.text()) == foldedName; };
  return folded(entry.key()) == foldedName || std::ranges::any_of(entry["aliases"], isAlias);
}

const Hardware& hardwareNamed(std::string_view name) {
  static LoadOnce<Hardware> loaded;
  return loaded.get(name, [&] {
    Node entry = inheritedEntry(builtIn(kHardwareFile), name);
    entry.take("like");
    entry.take("aliases");
    return readHardware(name, entry);
  });
}

HardwareLabels readLabels(Record record) {
  HardwareLabels labels{.deployScript = record.nullable("deployScript", &Record::text),
                        .imageTag = record.text("imageTag"),
                        .nodeAccelerator = record.nullable("nodeAccelerator", &Record::text),
                        .nodeMemory = record.nullable("nodeMemory", &Record::text)};
  record.finish();
  return labels;
}

std::optional<NodeClass> readNodeClass(Record& hardware, std::string_view key) {
  std::optional<Record> record = hardware.nullable(key, &Record::record);
  if (!record) {
    return std::nullopt;
  }

  NodeClass found{.type = record->text("type"), .schedulePolicy = record->text("schedulePolicy")};
  record->finish();
  return found;
}

}  // namespace

const Hardware* findHardware(std::string_view name) {
  const std::string wanted = folded(name);
  for (const Node& entry : builtIn(kHardwareFile)) {
    if (answersTo(entry, wanted)) {
      return &hardwareNamed(entry.key());
    }
  }
  return nullptr;
}

Strings hardwareNames() {
  return builtIn(kHardwareFile).keys();
}

Strings hardwareAliases() {
  Strings aliases;
  for (const Node& entry : builtIn(kHardwareFile)) {
    for (const Node& alias : entry["aliases"]) {
      aliases.push_back(alias.text());
    }
  }
  return aliases;
}

std::vector<const Hardware*> hardwareKinds() {
  std::vector<const Hardware*> kinds;
  for (const Node& entry : builtIn(kHardwareFile)) {
    if (!entry["chip"].isString()) {
      kinds.push_back(&hardwareNamed(entry.key()));
    }
  }
  return kinds;
}

std::vector<const Hardware*> hardwareFamilies() {
  std::vector<const Hardware*> families;
  for (const Node& entry : builtIn(kHardwareFile)) {
    if (entry["family"].text() == entry.key()) {
      families.push_back(&hardwareNamed(entry.key()));
    }
  }
  return families;
}

Int mostDevicesPerNode() {
  Int most = 0;
  for (const Node& entry : builtIn(kHardwareFile)) {
    most = std::max(most, entry["mostDevicesPerNode"].integer().value_or(0));
  }
  return most;
}

Hardware readHardware(std::string_view name, const Node& entry) {
  constexpr double kGiga = 1e9;
  constexpr double kTera = 1e12;
  constexpr double kTebi = 1024.0 * 1024 * 1024 * 1024;

  Record record(entry, formatted("{}, {}", kHardwareFile, name));
  const bool isSized = !entry["visibleBytes"].isNull();
  const auto figure = [&](std::string_view key) {
    return isSized ? record.number(key) : record.nullable(key, &Record::number).value_or(0);
  };

  Hardware hardware{.name = std::string(name),
                    .family = record.text("family"),
                    .generation = record.text("generation"),
                    .chip = record.nullable("chip", &Record::text),

                    .devicesPerNode = record.integer("devicesPerNode"),
                    .mostDevicesPerNode = record.integer("mostDevicesPerNode"),
                    .fp8 = record.boolean("fp8"),
                    .superPods = record.boolean("superPods"),
                    .fastAllToAll = record.boolean("fastAllToAll"),

                    .deviceFilePrefix = record.text("deviceFilePrefix"),
                    .driverFiles = record.texts("driverFiles"),
                    .devicesPerCard = record.integer("devicesPerCard"),
                    .driverMounts = record.texts("driverMounts"),
                    .networkMounts = record.texts("networkMounts"),
                    .labels = readLabels(record.record("labels")),
                    .clusterResource = record.text("clusterResource"),
                    .nodeClass = readNodeClass(record, "nodeClass"),
                    .superPodClass = readNodeClass(record, "superPodClass"),

                    .visibleBytes = figure("visibleBytes"),
                    .memoryBytesPerSecond = figure("memoryTiBps") * kTebi,
                    .bf16OpsPerSecond = figure("bf16Tflops") * kTera,
                    .int8OpsPerSecond = figure("int8Tops") * kTera,
                    .linkInNodeBytesPerSecond = figure("linkInNodeGBps") * kGiga,
                    .linkBetweenNodesBytesPerSecond = figure("linkBetweenNodesGBps") * kGiga};
  record.finish();
  return hardware;
}

}  // namespace moeconf
