#include "catalog/engine_catalog.hpp"

#include "catalog/catalog.hpp"
#include "catalog/load_once.hpp"
#include "catalog/record.hpp"

namespace moeconf {
namespace {

constexpr std::string_view kEnginesFile = "engines.json";

std::string runtimeFile(std::string_view name) {
  return formatted("runtimes/{}/traits.json", name);
}

std::string launcherFile(std::string_view name) {
  return formatted("launchers/{}/traits.json", name);
}

std::optional<FormatChange> readFormatChange(Record& traits) {
  auto record = traits.nullable("formatChange", &Record::record);
  if (!record) {
    return std::nullopt;
  }

  const FormatChange change{.release = record->version("release"),
                            .newKeysMayBeNeededSince = record->version("newKeysMayBeNeededSince")};
  record->finish();
  return change;
}

std::vector<RefusedKey> readRefusedKeys(Record record) {
  std::vector<RefusedKey> refused;
  for (const std::string& key : record.keys()) {
    refused.push_back({.key = key, .help = record.text(key)});
  }
  return refused;
}

ReleaseRange readReleases(Record record) {
  const ReleaseRange releases{.first = record.version("first"), .newest = record.version("newest")};
  record.finish();
  return releases;
}

std::vector<NameInFiles> readNamesInFiles(Record record) {
  std::vector<NameInFiles> names;
  for (const std::string& key : record.keys()) {
    names.push_back({.key = key, .name = record.text(key)});
  }
  return names;
}

StockLimits readStockLimits(Record record) {
  const StockLimits limits{.memoryFraction = record.number("memoryFraction"),
                           .batchSize = record.integer("batchSize"),
                           .stepTokens = record.integer("stepTokens")};
  record.finish();
  return limits;
}

/// A key that is neither taken nor refused would be dropped in silence.
void requireEveryRoleKey(const RuntimeTraits& runtime, const Record& record) {
  const Role role;
  std::size_t fieldCount = 0;
  forEachField(role, [&](std::string_view key, const auto& /*fact*/) {
    const bool refused = std::ranges::count(runtime.refusedRoleKeys, key, &RefusedKey::key) > 0;
    if (runtime.takes(key) == refused) {
      record.fail(key, "must be in exactly one of roleKeys and refusedRoleKeys");
    }
    ++fieldCount;
  });

  if (runtime.roleKeys.size() + runtime.refusedRoleKeys.size() != fieldCount) {
    record.fail("roleKeys or refusedRoleKeys", "has a key that no role has, or has one twice");
  }
}

std::optional<LauncherLimits> readLauncherLimits(Record& traits) {
  auto record = traits.nullable("limits", &Record::record);
  if (!record) {
    return std::nullopt;
  }

  const LauncherLimits limits{.instances = record->integer("instances"),
                              .prefillNodes = record->nullable("prefillNodes", &Record::integer),
                              .otherNodes = record->nullable("otherNodes", &Record::integer)};
  record->finish();
  return limits;
}

EngineFacts readEngine(const Node& entry) {
  Record record(entry, formatted("{}, {}", kEnginesFile, entry.key()));
  EngineFacts engine{.name = entry.key(),
                     .runtime = &runtimeTraits(record.text("runtime")),
                     .splitLauncher = &launcherTraits(record.text("splitLauncher")),
                     .mixedLauncher = &launcherTraits(record.text("mixedLauncher")),
                     .otherLaunchers = record.texts("otherLaunchers")};
  record.finish();
  return engine;
}

}  // namespace

Strings engineNames() {
  return builtIn(kEnginesFile).keys();
}

std::optional<EngineFacts> findEngineFacts(std::string_view name) {
  static LoadOnce<EngineFacts> engines;

  const Node& entry = builtIn(kEnginesFile)[name];
  if (!entry.present()) {
    return std::nullopt;
  }
  return engines.get(name, [&] { return readEngine(entry); });
}

EngineFacts defaultEngine() {
  return findEngineFacts(builtIn(kEnginesFile).begin()->key()).value();
}

Strings runtimeNames() {
  Strings names;
  for (const Node& engine : builtIn(kEnginesFile)) {
    const std::string& name = engine["runtime"].text();
    if (!holds(names, name)) {
      names.push_back(name);
    }
  }
  return names;
}

Strings launcherChoices(const EngineFacts& engine, RoleKind role) {
  const LauncherTraits& usual = engine.launcherOf(role);
  if (usual.placesRanks) {
    return {};
  }

  Strings names{usual.name};
  std::ranges::copy(engine.otherLaunchers, std::back_inserter(names));
  return names;
}

Strings launcherChoices() {
  Strings names;
  for (const std::string& engine : engineNames()) {
    for (std::string& name : launcherChoices(findEngineFacts(engine).value(), RoleKind::Mixed)) {
      if (!holds(names, name)) {
        names.push_back(std::move(name));
      }
    }
  }
  return names;
}

const RuntimeTraits& runtimeTraits(std::string_view name) {
  static LoadOnce<RuntimeTraits> runtimes;
  return runtimes.get(name, [&] { return readRuntimeTraits(name, builtIn(runtimeFile(name))); });
}

const LauncherTraits& launcherTraits(std::string_view name) {
  static LoadOnce<LauncherTraits> launchers;
  return launchers.get(name, [&] { return readLauncherTraits(name, builtIn(launcherFile(name))); });
}

RuntimeTraits readRuntimeTraits(std::string_view name, const Node& file) {
  Record record(file, runtimeFile(name));
  RuntimeTraits runtime{
      .name = std::string(name),
      .title = record.text("title"),
      .defaultVersion = record.text("defaultVersion"),
      .releases = readReleases(record.record("releases")),
      .formatChange = readFormatChange(record),

      .roleKeys = record.texts("roleKeys"),
      .refusedRoleKeys = readRefusedKeys(record.record("refusedRoleKeys")),
      .connectors = record.texts("connectors"),
      .tlsByDefault = record.boolean("tlsByDefault"),
      .needsDeployDir = record.boolean("needsDeployDir"),

      .hasConfigFile = record.boolean("hasConfigFile"),
      .usesRankTable = record.boolean("usesRankTable"),
      .namesInFiles = readNamesInFiles(record.record("namesInFiles")),
      .weightIndex = record.nullable("weightIndex", &Record::text),
      .driverMounts = record.texts("driverMounts"),

      .appliesPp = record.boolean("appliesPp"),
      .tiesSpToTp = record.boolean("tiesSpToTp"),
      .usesCp = record.boolean("usesCp"),
      .padsHeads = record.boolean("padsHeads"),
      .toleratesEpWithoutExperts = record.boolean("toleratesEpWithoutExperts"),
      .usualExpertTp = record.integers("usualExpertTp"),
      .expertParallelFlag = record.nullable("expertParallelFlag", &Record::text),

      .chunksPrefill = record.boolean("chunksPrefill"),
      .stockLimits = readStockLimits(record.record("stockLimits")),
      .takesLengthFromModel = record.boolean("takesLengthFromModel"),
      .memoryFractionIsVariable = record.boolean("memoryFractionIsVariable"),
      .copiesKvProjection = record.boolean("copiesKvProjection"),
      .longestWithMtp = record.nullable("longestWithMtp", &Record::integer),

      .refusesLongerContext = record.boolean("refusesLongerContext"),
      .contextOptions = record.texts("contextOptions"),
      .contextVariables = record.texts("contextVariables"),
      .convertsFp8Since = record.nullable("convertsFp8Since", &Record::version),
      .prefersQuantizationDescription = record.boolean("prefersQuantizationDescription"),
      .remoteCodeOption = record.text("remoteCodeOption"),
      .fewestKimiGroups = record.nullable("fewestKimiGroups", &Record::integer)};

  record.finish();
  requireEveryRoleKey(runtime, record);
  return runtime;
}

LauncherTraits readLauncherTraits(std::string_view name, const Node& file) {
  Record record(file, launcherFile(name));
  LauncherTraits launcher{.name = std::string(name),
                          .title = record.text("title"),
                          .placesRanks = record.boolean("placesRanks"),
                          .runsInPods = record.boolean("runsInPods"),
                          .startsContainers = record.boolean("startsContainers"),
                          .usesNamespace = record.boolean("usesNamespace"),
                          .needsDeployDir = record.boolean("needsDeployDir"),
                          .imageTagNamesRelease = record.boolean("imageTagNamesRelease"),
                          .completesVariables = record.boolean("completesVariables"),
                          .completesArguments = record.boolean("completesArguments"),
                          .readsSecrets = record.boolean("readsSecrets"),
                          .expandsDollars = record.boolean("expandsDollars"),
                          .ownOptions = record.texts("ownOptions"),
                          .limits = readLauncherLimits(record)};
  record.finish();
  return launcher;
}

}  // namespace moeconf
