#include "spec/fields.hpp"

#include "catalog/catalog.hpp"
#include "catalog/engine_catalog.hpp"

namespace moeconf {
namespace {

using Type = FieldType;

constexpr double kMostDevices = kMaxNodes * 16;
constexpr double kMostTokens = 1 << 24U;
constexpr double kMostRequests = 1 << 24U;
constexpr double kHuge = 1e12;

constexpr Field section(std::string_view name, std::string_view meaning, Fields (*children)(),
                        FieldType type = Type::Section) {
  return {name, type, meaning, 0, 0, children};
}
constexpr Field choice(std::string_view name, std::string_view meaning, Strings (*choices)()) {
  return {name, Type::Choice, meaning, 0, 0, nullptr, choices};
}
constexpr Field port(std::string_view name, std::string_view meaning) {
  return {name, Type::Integer, meaning, 1024, kLastPort};
}

template <const auto& Table>
Fields table() {
  return Table;
}

Strings modelChoices() {
  Strings ids = modelIds();
  ids.emplace_back("other");
  return ids;
}

Strings connectors() {
  Strings names;
  for (const std::string& runtime : runtimeNames()) {
    std::ranges::copy(runtimeTraits(runtime).connectors, std::back_inserter(names));
  }
  return names;
}

Fields calibrationFields() {
  static const std::vector<Field> kFields = [] {
    std::vector<Field> fields{
        {"overheadGiB", Type::Number, "Replaces the estimated overhead", 0, 1024}};
    for (const Node& constant : builtIn("sizing.json")) {
      const bool isShare =
          constant.key().ends_with("Efficiency") || constant.key().ends_with("Acceptance");
      fields.push_back({constant.key(), Type::Number, "A fitted constant (sizing.md)",
                        isShare ? 0.01 : 0, isShare ? 1 : 1e4});
    }
    return fields;
  }();
  return kFields;
}

constexpr std::array kRole{
    Field{"instances", Type::Integer, "Instances of this role", 1, kMaxNodes},
    Field{"nodesPerInstance", Type::Integer, "Nodes in one instance", 1, kMaxNodes},
    Field{"devicesPerNode", Type::Integer, "Devices used on each node. Default: all", 1, 16},
    Field{"maxSeqLen", Type::Tokens,
          "Exact limit on input plus output. It never changes the bucket", 1, kMostTokens},
    Field{"maxInputTokenLen", Type::Tokens, "MindIE: limit on the input", 1, kMostTokens},
    Field{"dp", Type::CountByNodes, "Data parallel degree", 1, kMostDevices},
    Field{"cp", Type::Integer, "Context parallel degree (vLLM: prefill context parallel)", 1,
          kMostDevices},
    Field{"tp", Type::Integer, "Tensor parallel degree", 1, kMostDevices},
    Field{"sp", Type::Integer,
          "Devices that share one request's cache (vLLM: decode context parallel)", 1,
          kMostDevices},
    Field{"pp", Type::Integer, "Pipeline parallel degree. MindIE supports only 1", 1, kMostDevices},
    Field{"moe_ep", Type::CountByNodes, "Expert parallel degree. Use 1 for a dense model", 1,
          kMostDevices},
    Field{"moe_tp", Type::Integer, "Tensor parallel degree inside an expert", 1, kMostDevices},
    Field{"ep_level", Type::Integer, "MindIE: 1 gathers tokens, 2 sends them all-to-all", 1, 2},
    Field{"MTP", Type::Boolean, "Multi-token prediction"},
    Field{"maxPrefillTokens", Type::Tokens, "MindIE: tokens in one prefill batch", 1, kMostTokens},
    Field{"maxIterTimes", Type::Tokens, "MindIE: limit on the output", 1, kMostTokens},
    Field{"enable_init_routing_cutoff", Type::Boolean,
          "MindIE: cut off expert routing, to save prefill memory"},
    Field{"topk_scaling_factor", Type::Number,
          "MindIE: the share of routed tokens kept by the cutoff", 0, 1},
    Field{"speculativeTokens", Type::Integer, "Draft tokens a step. 0 turns speculation off", 0,
          1024},
    Field{"maxBatchSize", Type::Integer, "Requests at once in one dp group", 1, kMostRequests},
    Field{"memoryFraction", Type::Number, "Share of device memory that the engine may use", 0.01,
          1},
    Field{"maxBatchedTokens", Type::Tokens, "vLLM: tokens in one step", 1, kMostTokens},
    choice("launch", "vLLM: one process a node (internal) or a DP rank (external)",
           namesOf<Launch>),
    Field{"speculativeMethod", Type::Line, "vLLM: the draft method. Default: mtp"},
    Field{"env", Type::Env, "Environment variables of this role. Null removes a default"},
    Field{"options", Type::Options, "Engine options, passed through. Null removes a default"},
};

constexpr std::array kModel{
    choice("id", "A built-in model, or `other` for one whose shape is unknown", modelChoices),
    Field{"config", Type::LocalPath, "A Hugging Face config.json, in place of `id`"},
    choice("quantization", "Of the weights; the c8 kinds also have an INT8 cache",
           namesOf<Quantization>),
    Field{"path", Type::HostPath, "The weight folder on the hosts"},
    Field{"mount", Type::HostPath,
          "The folder mounted into containers. Default: the parent of `path`, never `/`"},
    Field{"servedName", Type::Line, "The name that clients ask for. Default: `id`, or else `name`"},
    Field{"expertMap", Type::HostPath, "A static expert placement for the role that decodes"},
};

constexpr std::array kHost{
    Field{"name", Type::Line, "Names the host's folder. Default: its address"},
    Field{"address", Type::Line, "IPv4 or IPv6"},
    Field{"nic", Type::Line, "The interface that has this address"},
    choice("role", "Pins the host to a role", namesOf<RoleKind>),
    Field{"instance", Type::Integer, "Pins the host to an instance, counted from 0", 0, kMaxNodes},
    Field{"hccnConf", Type::LocalPath, "A copy of the host's /etc/hccn.conf"},
    Field{"deviceIps", Type::TextList, "Device addresses, by device id"},
    Field{"superDeviceIds", Type::TextList, "A3: super device ids, by device id"},
    Field{"superPod", Type::Line, "A3: the super pod's id"},
    Field{"hardware", Type::Hardware, "Checked against the spec's"},
    Field{"devices", Type::Integer, "Devices that the host has", 0, 64},
};

constexpr std::array kCertificates{
    Field{"caCert", Type::Line, "The certificate authority's file"},
    Field{"cert", Type::Line, "The certificate file"},
    Field{"key", Type::Line, "The private key file"},
    Field{"passphraseFile", Type::Line, "The file that holds the key's passphrase"},
    Field{"crl", Type::Line, "The revocation list file"},
};

constexpr Field channel(std::string_view name) {
  return section(name, "MindIE: this channel's own files, or false", table<kCertificates>,
                 Type::SectionOrOff);
}

constexpr std::array kTls{kCertificates[0],      kCertificates[1],   kCertificates[2],
                          kCertificates[3],      kCertificates[4],   channel("infer"),
                          channel("management"), channel("metrics"), channel("ccae"),
                          channel("cluster"),    channel("etcd")};

constexpr std::array kPorts{
    port("http",
         "The first HTTP port on each host. Default: MindIE 1025; vLLM 7100, or 8000 when mixed"),
    port("rpc",
         "The port on which an instance's nodes meet. Default: MindIE 1120, vLLM 12321, PyMotor "
         "9000"),
    port("kv", "vLLM: the first KV transfer port. Default: 36000, above the reserved range"),
    port("proxy", "vLLM: the proxy's port. Default: 1999"),
};

constexpr std::array kWorkload{
    Field{"inputTokens", Type::Tokens, "Mean prompt length", 1, kMostTokens},
    Field{"outputTokens", Type::Tokens, "Mean answer length", 1, kMostTokens},
    Field{"concurrency", Type::Integer, "Requests in flight. Default: as many as fit", 1,
          kMostRequests},
    Field{"ttftMs", Type::Number, "Target for the time to first token", 0.001, kHuge},
    Field{"tpotMs", Type::Number, "Target for the time per output token", 0.001, kHuge},
    Field{"outputTokensPerSecond", Type::Number, "Target for throughput", 0.001, kHuge},
    Field{"trace", Type::LocalPath,
          "Request lengths as JSON Lines or CSV, in place of the two means"},
};

constexpr Field kVersion{"version", Type::Integer, "The format's version. Default: 1", 1, kHuge};
constexpr Field kEngine = choice("engine", "Default: mindie", engineNames);
constexpr Field kHardware{"hardware", Type::Hardware, "The kind of node"};
constexpr Field kPrefill = section("prefill", "The role that reads prompts", table<kRole>);
constexpr Field kDecode = section("decode", "The role that writes answers", table<kRole>);
constexpr Field kMixed =
    section("mixed", "One role for both phases, in place of the two", table<kRole>);

constexpr std::array kSpec{
    kVersion,
    Field{"name", Type::Line, "Names the deployment and its folder"},
    Field{"namespace", Type::Line, "The Kubernetes namespace and job id. Default: `name`"},
    Field{"image", Type::Line, "The engine's container image"},
    kEngine,
    Field{"engineVersion", Type::Version,
          "Default: MindIE 3.0; vLLM-Ascend (also under PyMotor) 0.23"},
    kHardware,
    Field{"maxSeqLen", Type::Tokens, "Tokens needed, input plus output. It picks the bucket", 1,
          kMostTokens},
    Field{"nodes", Type::Integer, "Nodes in the whole deployment", 1, kMaxNodes},
    Field{"preset", Type::Line, "A bucket by name, or `none`"},
    section("model", "What is served", table<kModel>),
    kPrefill,
    kDecode,
    kMixed,
    choice("kvConnector", "vLLM: how the cache travels. Default: MooncakeConnectorV1", connectors),
    section("ports", "For targets that run on hosts", table<kPorts>),
    Field{"env", Type::Env, "Environment variables of all roles"},
    section("tls", "False, or certificate files. Default: as the vendor has it", table<kTls>,
            Type::SectionOrOff),
    Field{"logPath", Type::HostPath, "The log folder on the hosts"},
    Field{"mounts", Type::Mounts, "More folders for the containers: host path to container path"},
    Field{"deployDir", Type::Line,
          "Where the engine's tools will see the rendered folder. Default: `./<name>`"},
    section("hosts", "A list of hosts, or the path of an inventory (hosts.md)", table<kHost>,
            Type::SectionList),
    Field{"nic", Type::Line, "The interface of hosts that name none"},
    Field{"hccnConf", Type::LocalPath,
          "Each host's hccn.conf, with `{name}` or `{address}` in the path"},
    section("workload", "The load that `estimate` and `plan` assume", table<kWorkload>),
    Field{"pricePerDeviceHour", Type::Number, "In any currency", 0, kHuge},
    section("calibration", "A site's own sizing constants", calibrationFields),
    Field{"extends", Type::PathList, "Specs that this one overrides"},
    Field{"patch", Type::Patch, "`{FILE: {JSON-Pointer: value}}`, applied last and checked again"},
    Field{"ignore", Type::TextList, "Rule ids to waive"},
};

constexpr std::array kLayout{
    Field{"prefill", Type::CountList, "Instances, and nodes in each", 1, kMaxNodes},
    Field{"decode", Type::CountList, "Instances, and nodes in each", 1, kMaxNodes},
};

// A preset takes from the top of its file what it does not say itself.
constexpr Field kModels{"models", Type::TextList,
                        "Built-in ids, or `other`. The first is meant when a spec names none"};
constexpr Field kQuantization =
    choice("quantization", "Meant when a spec names none", namesOf<Quantization>);
constexpr Field kSource{"source", Type::Line, "Where the values come from"};
constexpr Field kLayouts =
    section("layouts", "Layouts that `nodes` alone picks", table<kLayout>, Type::SectionList);

constexpr std::array kPreset{
    kEngine,
    kHardware,
    kModels,
    kQuantization,
    kSource,
    kLayouts,
    Field{"bucket", Type::Line, "The preset's name. Default for a mixed preset: `mixed`"},
    Field{"length", Type::Tokens,
          "The longest `maxSeqLen` that it serves. Default: its prefill `maxSeqLen`", 1,
          kMostTokens},
    kPrefill,
    kDecode,
    kMixed,
};

constexpr std::array kPresetFile{
    kVersion,      kEngine,
    kHardware,     kModels,
    kQuantization, kSource,
    kLayouts,      section("presets", "The presets", table<kPreset>, Type::SectionList)};

}  // namespace

Fields specFields() {
  return kSpec;
}
Fields roleFields() {
  return kRole;
}
Fields hostFields() {
  return kHost;
}
Fields presetFileFields() {
  return kPresetFile;
}

const Field* findField(Fields fields, std::string_view key) {
  auto found = std::ranges::find(fields, key, &Field::name);
  if (found == fields.end()) {
    const std::string wanted = folded(key);
    found = std::ranges::find_if(fields,
                                 [&](const Field& field) { return folded(field.name) == wanted; });
  }
  return found == fields.end() ? nullptr : &*found;
}

Strings fieldNames(Fields fields) {
  Strings names;
  for (const Field& field : fields) {
    names.emplace_back(field.name);
  }
  return names;
}

}  // namespace moeconf
