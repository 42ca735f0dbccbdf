#include "spec/fields.hpp"

#include "catalog/catalog.hpp"
#include "catalog/engine_catalog.hpp"
#include "catalog/hardware_catalog.hpp"
#include "catalog/model_catalog.hpp"

namespace moeconf {
namespace {

using Type = FieldType;

// Ranges. An upper bound that has no source is far above any real value: it only stops typing
// errors and overflow.

constexpr double kLargestCount = 1 << 24U;
constexpr double kLargestNumber = 1e12;
/// The ports below this one are reserved for the system.
constexpr double kFirstUserPort = 1024;

Int mostDevicesInDeployment() {
  return kMaxNodes * mostDevicesPerNode();
}

constexpr Range kNodeRange{1, kMaxNodes};
constexpr Range kInstanceIndexRange{0, kMaxNodes};
constexpr Range kDevicesPerNodeRange{1, mostDevicesPerNode};
/// An inventory may list hosts of any kind. Placement checks them against the hardware.
constexpr Range kHostDeviceRange{0, 64};
constexpr Range kDegreeRange{1, mostDevicesInDeployment};
constexpr Range kEpLevelRange{1, 2};
constexpr Range kTokenRange{1, kLargestCount};
constexpr Range kDraftTokenRange{0, 1024};
constexpr Range kRequestRange{1, kLargestCount};
constexpr Range kPortRange{kFirstUserPort, kLastPort};
constexpr Range kShareRange{0, 1};
constexpr Range kPositiveShareRange{0.01, 1};
constexpr Range kTargetRange{0.001, kLargestNumber};
constexpr Range kPriceRange{0, kLargestNumber};
constexpr Range kOverheadRange{0, 1024};
constexpr Range kFittedConstantRange{0, 1e4};
/// `checkFormatVersion` refuses a later version, with a better message than a range gives.
constexpr Range kFormatVersionRange{1, kLargestNumber};

// The kinds of field.

constexpr Field plainField(std::string_view name, Type type) {
  return {.name = name, .type = type};
}

constexpr Field lineField(std::string_view name) {
  return plainField(name, Type::Line);
}

constexpr Field rangedField(std::string_view name, Type type, Range range) {
  return {.name = name, .type = type, .range = range};
}

constexpr Field integerField(std::string_view name, Range range) {
  return rangedField(name, Type::Integer, range);
}

constexpr Field numberField(std::string_view name, Range range) {
  return rangedField(name, Type::Number, range);
}

constexpr Field tokensField(std::string_view name) {
  return rangedField(name, Type::Tokens, kTokenRange);
}

constexpr Field choiceField(std::string_view name, Strings (*choices)()) {
  return {.name = name, .type = Type::Choice, .choices = choices};
}

template <const auto& Table>
Fields fieldsIn() {
  return Table;
}

template <const auto& Table>
constexpr Field sectionField(std::string_view name, Type type = Type::Section) {
  return {.name = name, .type = type, .children = fieldsIn<Table>};
}

/// A table whose keys are described under `tableName` in configs/spec-keys.yaml.
template <class... Rows>
constexpr auto fieldTable(std::string_view tableName, Rows... rows) {
  std::array fields{rows...};
  for (Field& field : fields) {
    field.meaning = {tableName, field.name};
  }
  return fields;
}

// The keys and choices that come from the catalog.

Strings connectorChoices() {
  Strings names;
  for (const std::string& runtime : runtimeNames()) {
    std::ranges::copy(runtimeTraits(runtime).connectors, std::back_inserter(names));
  }
  return names;
}

std::vector<Field> loadCalibrationFields() {
  constexpr std::string_view kTableName = "calibration";

  std::vector<Field> fields{numberField("overheadGiB", kOverheadRange)};
  fields.back().meaning = {kTableName, fields.back().name};

  for (const Node& constant : builtIn("sizing.json")) {
    const std::string& name = constant.key();
    const bool isShare = name.ends_with("Efficiency") || name.ends_with("Acceptance");
    fields.push_back(numberField(name, isShare ? kPositiveShareRange : kFittedConstantRange));
    fields.back().meaning = {kTableName, "constant"};
  }
  return fields;
}

Fields calibrationFields() {
  static const std::vector<Field> kFields = loadCalibrationFields();
  return kFields;
}

// The tables. The schema and the manual list the keys in this order.

// clang-format off
constexpr auto kRole = fieldTable("role",
    integerField("instances", kNodeRange),
    integerField("nodesPerInstance", kNodeRange),
    integerField("devicesPerNode", kDevicesPerNodeRange),
    tokensField("maxSeqLen"),
    tokensField("maxInputTokenLen"),
    rangedField("dp", Type::CountByNodes, kDegreeRange),
    integerField("cp", kDegreeRange),
    integerField("tp", kDegreeRange),
    integerField("sp", kDegreeRange),
    integerField("pp", kDegreeRange),
    rangedField("moe_ep", Type::CountByNodes, kDegreeRange),
    integerField("moe_tp", kDegreeRange),
    integerField("ep_level", kEpLevelRange),
    plainField("MTP", Type::Boolean),
    tokensField("maxPrefillTokens"),
    tokensField("maxIterTimes"),
    plainField("enable_init_routing_cutoff", Type::Boolean),
    numberField("topk_scaling_factor", kShareRange),
    integerField("speculativeTokens", kDraftTokenRange),
    integerField("maxBatchSize", kRequestRange),
    numberField("memoryFraction", kPositiveShareRange),
    tokensField("maxBatchedTokens"),
    choiceField("launch", namesOf<Launch>),
    lineField("speculativeMethod"),
    plainField("env", Type::Env),
    plainField("options", Type::Options));

constexpr auto kModel = fieldTable("model",
    Field{.name = "id", .type = Type::Choice, .choices = modelChoices, .isChoice = isModelId},
    plainField("config", Type::LocalPath),
    choiceField("quantization", namesOf<Quantization>),
    plainField("path", Type::HostPath),
    plainField("mount", Type::HostPath),
    lineField("servedName"),
    plainField("expertMap", Type::HostPath),
    plainField("draftPath", Type::HostPath));

constexpr auto kHost = fieldTable("host",
    lineField("name"),
    lineField("address"),
    lineField("nic"),
    choiceField("role", namesOf<RoleKind>),
    integerField("instance", kInstanceIndexRange),
    plainField("hccnConf", Type::LocalPath),
    plainField("deviceIps", Type::TextList),
    plainField("superDeviceIds", Type::TextList),
    lineField("superPod"),
    plainField("hardware", Type::Hardware),
    integerField("devices", kHostDeviceRange));

/// A table that starts with the keys of one set of certificate files.
constexpr auto certificateTable(std::string_view tableName, auto... moreRows) {
  return fieldTable(tableName,
      lineField("caCert"),
      lineField("cert"),
      lineField("key"),
      lineField("passphraseFile"),
      lineField("crl"),
      moreRows...);
}

constexpr auto kCertificates = certificateTable("certificates");

constexpr auto kTls = certificateTable("tls",
    sectionField<kCertificates>("infer", Type::SectionOrOff),
    sectionField<kCertificates>("management", Type::SectionOrOff),
    sectionField<kCertificates>("metrics", Type::SectionOrOff),
    sectionField<kCertificates>("ccae", Type::SectionOrOff),
    sectionField<kCertificates>("cluster", Type::SectionOrOff),
    sectionField<kCertificates>("etcd", Type::SectionOrOff));

constexpr auto kPorts = fieldTable("ports",
    integerField("http", kPortRange),
    integerField("rpc", kPortRange),
    integerField("kv", kPortRange),
    integerField("proxy", kPortRange));

constexpr auto kContainer = fieldTable("container",
    lineField("shmSize"),
    plainField("privileged", Type::Boolean));

constexpr auto kCluster = fieldTable("kubernetes",
    lineField("resourceName"),
    lineField("scheduler"),
    plainField("superPod", Type::Boolean),
    plainField("hostNetwork", Type::Boolean),
    plainField("nodeSelector", Type::TextMap));

constexpr auto kWorkload = fieldTable("workload",
    tokensField("inputTokens"),
    tokensField("outputTokens"),
    integerField("concurrency", kRequestRange),
    numberField("ttftMs", kTargetRange),
    numberField("tpotMs", kTargetRange),
    numberField("outputTokensPerSecond", kTargetRange),
    plainField("trace", Type::LocalPath));

constexpr auto kSpec = fieldTable("spec",
    integerField("version", kFormatVersionRange),
    lineField("name"),
    lineField("namespace"),
    lineField("image"),
    choiceField("engine", engineNames),
    plainField("engineVersion", Type::Version),
    choiceField("launcher", launcherChoices),
    plainField("hardware", Type::Hardware),
    tokensField("maxSeqLen"),
    integerField("nodes", kNodeRange),
    lineField("preset"),
    sectionField<kModel>("model", Type::ModelSection),
    sectionField<kRole>("prefill", Type::RoleSection),
    sectionField<kRole>("decode", Type::RoleSection),
    sectionField<kRole>("mixed", Type::RoleSection),
    choiceField("kvConnector", connectorChoices),
    plainField("proxy", Type::Boolean),
    sectionField<kPorts>("ports"),
    plainField("env", Type::Env),
    sectionField<kTls>("tls", Type::SectionOrOff),
    plainField("logPath", Type::HostPath),
    plainField("mounts", Type::Mounts),
    sectionField<kContainer>("container"),
    sectionField<kCluster>("kubernetes"),
    lineField("deployDir"),
    sectionField<kHost>("hosts", Type::HostList),
    lineField("nic"),
    plainField("hccnConf", Type::LocalPath),
    sectionField<kWorkload>("workload"),
    numberField("pricePerDeviceHour", kPriceRange),
    Field{.name = "calibration", .type = Type::Section, .children = calibrationFields},
    plainField("extends", Type::PathList),
    plainField("patch", Type::Patch),
    plainField("ignore", Type::TextList));

constexpr auto kLayout = fieldTable("layout",
    rangedField("prefill", Type::CountList, kNodeRange),
    rangedField("decode", Type::CountList, kNodeRange));

constexpr auto kPreset = fieldTable("preset",
    choiceField("engine", engineNames),
    plainField("hardware", Type::Hardware),
    plainField("models", Type::TextList),
    choiceField("quantization", namesOf<Quantization>),
    lineField("source"),
    sectionField<kLayout>("layouts", Type::SectionList),
    lineField("bucket"),
    tokensField("length"),
    sectionField<kRole>("prefill", Type::RoleSection),
    sectionField<kRole>("decode", Type::RoleSection),
    sectionField<kRole>("mixed", Type::RoleSection));

// The keys from `engine` to `layouts` are defaults for the file's presets.
constexpr auto kPresetFile = fieldTable("presetFile",
    integerField("version", kFormatVersionRange),
    choiceField("engine", engineNames),
    plainField("hardware", Type::Hardware),
    plainField("models", Type::TextList),
    choiceField("quantization", namesOf<Quantization>),
    lineField("source"),
    sectionField<kLayout>("layouts", Type::SectionList),
    sectionField<kPreset>("presets", Type::SectionList));
// clang-format on

}  // namespace

Fields specFields() {
  return kSpec;
}

Fields roleFields() {
  return kRole;
}

Fields presetFileFields() {
  return kPresetFile;
}

}  // namespace moeconf
