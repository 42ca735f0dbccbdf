#include "runtimes/vllm/role_flags.hpp"

#include "launch/completing.hpp"
#include "rules/rules.hpp"
#include "runtimes/vllm/flags.hpp"
#include "runtimes/vllm/vllm.hpp"

namespace moeconf::vllm {
namespace {

constexpr Int kMostDegree = 65536;
constexpr Int kMostTokens = Int{1} << 30U;

struct CountFlag {
  std::string_view flag;
  std::string_view specKey;
  Count Role::*member;
  Int most;
};

/// A degree is 1 when its flag is missing.
constexpr std::array kCountFlags{
    CountFlag{"data-parallel-size", "dp", &Role::dp, kMostDegree},
    CountFlag{"tensor-parallel-size", "tp", &Role::tp, kMostDegree},
    CountFlag{"pipeline-parallel-size", "pp", &Role::pp, kMostDegree},
    CountFlag{"prefill-context-parallel-size", "cp", &Role::cp, kMostDegree},
    CountFlag{"decode-context-parallel-size", "sp", &Role::sp, kMostDegree},
    CountFlag{"max-model-len", "maxSeqLen", &Role::maxSeqLen, kMostTokens},
    CountFlag{"max-num-batched-tokens", "maxBatchedTokens", &Role::maxBatchedTokens, kMostTokens},
    CountFlag{"max-num-seqs", "maxBatchSize", &Role::maxBatchSize, kMostTokens},
};

/// vLLM reads `32k` as 32,000 and `32K` as 32,768.
std::optional<Int> scaledCount(const std::string& text) {
  constexpr std::string_view kSuffixes = "kKmM";
  constexpr std::array kScales{1e3, 1024.0, 1e6, 1048576.0};
  const std::size_t suffix = text.empty() ? std::string_view::npos : kSuffixes.find(text.back());
  const auto number = suffix == std::string_view::npos
                          ? std::nullopt
                          : parseNumber(text.substr(0, text.size() - 1));
  return number > 0 && number < 1e6 ? std::optional(static_cast<Int>(*number * kScales.at(suffix)))
                                    : std::nullopt;
}

void takeSpeculation(Node& flags, bool open, Role& role, Findings& findings) {
  Node* config = flags.find("speculative-config");
  const bool unknown = config == nullptr ? open : config->isUnknown();
  role.mtp = {unknown ? std::nullopt : std::optional(config != nullptr),
              config != nullptr ? config->origin : role.origin.derived()};
  role.speculativeTokens = {};
  role.speculativeMethod = {};
  if (config == nullptr || !config->isObject()) {
    return;
  }
  role.speculativeTokens = takeCount(*config, "num_speculative_tokens", 1, kMostDegree, findings);
  role.speculativeMethod = Text(config->take("method"));
  // Without a method, a draft model of its own is meant.
  if ((*config)["model"].present()) {
    role.speculativeMethod.fill("draft_model");
  }
  if (config->size() == 0) {
    flags.take("speculative-config");
  }
}

void takeFraction(Node& flags, bool open, Role& role, Findings& findings) {
  const Node value = flags.take("gpu-memory-utilization");
  role.memoryFraction = Real(value);
  if (value.isString()) {
    role.memoryFraction.value = parseNumber(value.text());
  }
  if (open) {
    role.memoryFraction.fill(std::nullopt);
  }
  const bool inRange = role.memoryFraction.above(0) && !role.memoryFraction.above(1);
  if (!value.isScalar() || inRange) {
    return;
  }
  role.memoryFraction.value.reset();
  if (reportPlaceholder(Text(value), "--gpu-memory-utilization", true, findings)) {
    return;
  }
  findings.add(
      "flag-value", {value},
      formatted("--gpu-memory-utilization must be above 0 and at most 1, not {}", shown(value)));
}

bool namesMooncake(const Node& config) {
  return isMooncake(config["kv_connector"].text());
}

/// Takes out what `transferConfigFor` works out.
void dropDerived(Node& connector) {
  for (const std::string_view pointer :
       {"/kv_role", "/kv_port", "/engine_id", "/kv_connector_extra_config/prefill",
        "/kv_connector_extra_config/decode"}) {
    connector.takeAt(pointer);
  }
  if (connector["kv_connector_extra_config"].size() == 0) {
    connector.take("kv_connector_extra_config");
  }
}

}  // namespace

Count takeCount(Node& flags, std::string_view flag, Int least, Int most, Findings& findings) {
  const Node value = flags.take(flag);
  Count count = countIn(value);
  if (!count && most == kMostTokens) {
    count.value = scaledCount(value.text());
  }
  const bool automatic = flag == "max-model-len" && oneOf(value.text(), {"auto", "-1"});
  if (!count.given() || value.isUnknown() || (count && *count >= least && *count <= most)) {
    return count;
  }
  count.value.reset();
  const std::string name = formatted("{}{}", contains(flag, "_") ? "" : "--", flag);
  if (automatic || reportPlaceholder(Text(value), name, true, findings)) {
    return count;
  }
  findings.add("flag-value", {value},
               value.isTrue() ? name + " has no value"
                              : formatted("{} must be a whole number from {} to {}, not {}", name,
                                          least, most, shown(value)));
  return count;
}

Node flagsOf(const Deployment& deployment, const Role& role) {
  Node flags = Node::object({{"model", needed(deployment.model.path)},
                             {"served-model-name", needed(deployment.model.servedName)}});
  for (const CountFlag& entry : kCountFlags) {
    const Count& count = role.*entry.member;
    const bool rarelyUsed = entry.most == kMostDegree && !oneOf(entry.specKey, {"dp", "tp"});
    if (!rarelyUsed || !count.is(1)) {
      flags.set(entry.flag, count.node());
    }
  }
  if (role.moeEp.above(1)) {
    flags.set("enable-expert-parallel", {true, role.moeEp.origin});
  }
  flags.set("gpu-memory-utilization", role.memoryFraction.node());
  merge(flags, role.options);
  if (role.mtp.is(true)) {
    Node config = Node::object({{"method", role.speculativeMethod.node()},
                                {"num_speculative_tokens", role.speculativeTokens.node()}});
    merge(config, flags["speculative-config"]);
    config.origin = role.mtp.origin;
    flags.set("speculative-config", std::move(config));
  }
  return flags;
}

void takeRole(Node flags, bool open, Deployment& deployment, Role& role, Findings& findings) {
  checkSpelling(flags, findings);
  for (const CountFlag& entry : kCountFlags) {
    Count& count = role.*entry.member;
    count = takeCount(flags, entry.flag, 1, entry.most, findings);
    if (open || entry.most == kMostDegree) {
      count.fill(open ? std::nullopt : std::optional(1));
    }
  }
  takeFraction(flags, open, role, findings);
  takeSpeculation(flags, open, role, findings);

  const Node parallel = flags.take("enable-expert-parallel");
  Count devices = product({role.dp, role.tp, role.cp});
  if (parallel.isUnknown() || (open && !parallel.present())) {
    devices.value.reset();
  }
  const Origin origin = (parallel.present() ? parallel.origin : role.origin).derived();
  role.moeEp = {parallel.isTrue() || !devices ? devices.value : 1, origin};
  role.moeTp = {parallel.isTrue() && devices ? 1 : devices.value, origin};

  const Node names = flags["served-model-name"];
  deployment.model.path = Text(flags.take("model"));
  deployment.model.servedName =
      Text(names.isArray() ? names.item(0) : flags.take("served-model-name"));
  if (role.kind != RoleKind::Mixed) {
    deployment.kvConnector = Text(transferConfig(flags)["kv_connector"]);
  }
  role.options = std::move(flags);
}

std::optional<std::string> typedKeyFor(std::string_view pointer) {
  for (const CountFlag& entry : kCountFlags) {
    if (pointer.substr(1) == entry.flag) {
      return std::string(entry.specKey);
    }
  }
  constexpr std::array<std::pair<std::string_view, std::string_view>, 11> kOthers{{
      {"/model", "model.path"},
      {"/served-model-name", "model.servedName"},
      {"/gpu-memory-utilization", "memoryFraction"},
      {"/enable-expert-parallel", "moe_ep"},
      {"/port", "ports.http"},
      {"/data-parallel-rpc-port", "ports.rpc"},
      {"/data-parallel-size-local", "launch"},
      {"/speculative-config/method", "speculativeMethod"},
      {"/speculative-config/num_speculative_tokens", "speculativeTokens"},
      {"/kv-transfer-config/kv_connector", "kvConnector"},
      {"/kv-transfer-config/kv_port", "ports.kv"},
  }};
  for (const auto& [option, key] : kOthers) {
    if (pointer == option) {
      return std::string(key);
    }
  }
  if (oneOf(pointer, {"/data-parallel-rank", "/data-parallel-start-rank", "/data-parallel-address",
                      "/headless", "/nnodes", "/node-rank", "/master-addr",
                      "/kv-transfer-config/kv_role", "/kv-transfer-config/engine_id",
                      "/kv-transfer-config/kv_connector_extra_config/prefill",
                      "/kv-transfer-config/kv_connector_extra_config/decode"})) {
    return "";
  }
  return roleFieldNamed(pointer.substr(1));
}

void keepMeaning(Deployment& deployment) {
  for (Role& role : deployment.roles) {
    if (Node* config = role.options.find("kv-transfer-config");
        config != nullptr && role.kind != RoleKind::Mixed) {
      if (Node* inner = innerConnector(*config)) {
        dropDerived(*inner);
      }
      dropDerived(*config);
      config->take("kv_connector");
    }
    role.options.eraseIf([](const Node& flag) { return flagText(flag).empty(); });
    if (role.dp.is(1)) {
      role.launch = {};
    }
  }
}

bool isMooncake(std::string_view connector) {
  return oneOf(connector, {kPullConnector, kLayerwiseConnector, kHybridConnector});
}

Node* innerConnector(Node& config) {
  Node* connectors = config.findAt(kConnectorsPointer);
  if (connectors == nullptr) {
    return nullptr;
  }
  const auto found = std::ranges::find_if(*connectors, namesMooncake);
  return found == connectors->end() ? nullptr : &*found;
}

const Node& transferConfig(const Node& flags) {
  const Node& config = flags["kv-transfer-config"];
  const Node& connectors = config.at(kConnectorsPointer);
  const auto found = std::ranges::find_if(connectors, namesMooncake);
  return found == connectors.end() ? config : *found;
}

RoleKind kindOf(const Node& flags) {
  const std::string& role = flags.at("/kv-transfer-config/kv_role").text();
  if (role == "kv_producer") {
    return RoleKind::Prefill;
  }
  return role == "kv_consumer" ? RoleKind::Decode : RoleKind::Mixed;
}

const Node& additional(const Role& role, std::string_view key) {
  const Node& config = role.options["additional-config"];
  return config["scheduler_config"][key].present() ? config["scheduler_config"][key] : config[key];
}

bool isOn(const Node& value) {
  return value.isTrue() || oneOf(lower(value.text()), {"1", "true"});
}

}  // namespace moeconf::vllm
