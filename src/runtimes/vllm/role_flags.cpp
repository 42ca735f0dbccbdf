#include "runtimes/vllm/role_flags.hpp"

#include "launch/completing.hpp"
#include "rules/rules.hpp"
#include "runtimes/vllm/flag_numbers.hpp"
#include "runtimes/vllm/flags.hpp"
#include "runtimes/vllm/releases.hpp"
#include "runtimes/vllm/vllm.hpp"

namespace moeconf::vllm {
namespace {

// Both bounds are far above any real value. They keep products of values from overflowing.
constexpr Int kLargestDegree = 65536;
constexpr Int kLargestLimit = Int{1} << 30U;

enum class CountKind {
  /// A degree of parallelism that is always written. It is 1 if its flag is missing.
  MainDegree,
  /// The same, but it is not written if it is 1.
  RareDegree,
  /// A number of tokens or requests. Its default depends on the release.
  Limit,
};

/// A flag that holds one of a role's counts.
struct CountFlag {
  std::string_view flag;
  std::string_view specKey;
  Count Role::*member;
  CountKind kind;
};

constexpr std::array kCountFlags{
    CountFlag{"data-parallel-size", "dp", &Role::dp, CountKind::MainDegree},
    CountFlag{"tensor-parallel-size", "tp", &Role::tp, CountKind::MainDegree},
    CountFlag{"pipeline-parallel-size", "pp", &Role::pp, CountKind::RareDegree},
    CountFlag{"prefill-context-parallel-size", "cp", &Role::cp, CountKind::RareDegree},
    CountFlag{"decode-context-parallel-size", "sp", &Role::sp, CountKind::RareDegree},
    CountFlag{"max-model-len", "maxSeqLen", &Role::maxSeqLen, CountKind::Limit},
    CountFlag{"max-num-batched-tokens", "maxBatchedTokens", &Role::maxBatchedTokens,
              CountKind::Limit},
    CountFlag{"max-num-seqs", "maxBatchSize", &Role::maxBatchSize, CountKind::Limit},
};

/// Any other option that the spec has a key for.
struct TypedOption {
  std::string_view pointer;
  std::string_view specKey;
};

constexpr std::array kTypedOptions{
    TypedOption{"/model", "model.path"},
    TypedOption{"/served-model-name", "model.servedName"},
    TypedOption{"/gpu-memory-utilization", "memoryFraction"},
    TypedOption{"/enable-expert-parallel", "moe_ep"},
    TypedOption{"/port", "ports.http"},
    TypedOption{"/data-parallel-rpc-port", "ports.rpc"},
    TypedOption{"/data-parallel-size-local", "launch"},
    TypedOption{"/speculative-config/method", "speculativeMethod"},
    TypedOption{"/speculative-config/num_speculative_tokens", "speculativeTokens"},
    TypedOption{"/kv-transfer-config/kv_connector", "kvConnector"},
    TypedOption{"/kv-transfer-config/kv_port", "ports.kv"},
};

/// The options that moeconf works out.
constexpr auto kDerivedOptions = std::to_array<std::string_view>({
    "/data-parallel-rank",
    "/data-parallel-start-rank",
    "/data-parallel-address",
    "/headless",
    "/nnodes",
    "/node-rank",
    "/master-addr",
    "/kv-transfer-config/kv_role",
    "/kv-transfer-config/engine_id",
    "/kv-transfer-config/kv_connector_extra_config/prefill",
    "/kv-transfer-config/kv_connector_extra_config/decode",
});

// From a role to flags.

void addCountFlags(Node& flags, const Role& role) {
  for (const CountFlag& entry : kCountFlags) {
    const Count& count = role.*entry.member;
    const bool isImplied = entry.kind == CountKind::RareDegree && count.is(1);
    if (!isImplied) {
      flags.set(entry.flag, count.node());
    }
  }
}

Node speculativeConfig(const Role& role, const Node& otherKeys) {
  Node config = Node::object({{"method", role.speculativeMethod.node()},
                              {"num_speculative_tokens", role.speculativeTokens.node()}});
  merge(config, otherKeys);
  config.origin = role.mtp.origin;
  return config;
}

// From flags to a role.

/// What it means that a flag is missing.
enum class MissingFlag { HasDefault, IsUnknown };

void reportInvalidCount(const Node& value, std::string_view flag, Int least, Int most,
                        Findings& findings) {
  // A name with an underscore is a key inside a flag's JSON value.
  const std::string name = contains(flag, "_") ? std::string(flag) : formatted("--{}", flag);
  if (reportPlaceholder(Text(value), name, true, findings)) {
    return;
  }

  if (value.isTrue()) {
    findings.add("flag-value", {value}, name + " has no value");
    return;
  }
  findings
      .add("flag-value", {value},
           formatted("{} must be a whole number from {} to {}, not {}", name, least, most,
                     shown(value)))
      .help(numberHelp(value.text()));
}

Count countOfFlag(const Node& value, std::string_view flag) {
  Count count = countIn(value);
  if (value.isString()) {
    const bool isSize = formOfFlag(flag) == FlagForm::Size;
    count.value = isSize ? scaledInteger(value.text()) : pythonInteger(value.text());
  }
  return count;
}

/// `count` was read from `value`. It becomes unknown if it is reported.
Count validCount(Count count, const Node& value, std::string_view flag, Int least, Int most,
                 Findings& findings) {
  const bool inRange = count && *count >= least && *count <= most;
  if (count.given() && !value.isUnknown() && !inRange) {
    reportInvalidCount(value, flag, least, most, findings);
    count.value.reset();
  }
  return count;
}

/// Whether vLLM chooses the length when it starts.
bool isAutomaticLength(const Node& value, std::string_view flag, const Release& release) {
  if (!oneOf(lower(value.text()), {"auto", "-1"})) {
    return false;
  }

  const std::string name = flagName(flag);
  const OptionRow* row = release.isInTable() ? rowFor(name, release) : newestRow(name);
  return row != nullptr && typeOf(*row) == OptionType::Length;
}

Count takeLimit(Node& flags, std::string_view flag, const Release& release, Findings& findings) {
  const Node value = flags.take(flag);
  Count count = countOfFlag(value, flag);
  if (isAutomaticLength(value, flag, release)) {
    count.value.reset();
    return count;
  }

  return validCount(std::move(count), value, flag, 1, kLargestLimit, findings);
}

void takeCountFlags(Node& flags, MissingFlag missing, const Release& release, Role& role,
                    Findings& findings) {
  for (const CountFlag& entry : kCountFlags) {
    const bool isDegree = entry.kind != CountKind::Limit;
    Count& count = role.*entry.member;
    count = isDegree ? takeCount(flags, entry.flag, 1, kLargestDegree, findings)
                     : takeLimit(flags, entry.flag, release, findings);

    if (missing == MissingFlag::IsUnknown) {
      count.fill(std::nullopt);
    } else if (isDegree) {
      count.fill(1);
    }
  }
}

void takeMemoryFraction(Node& flags, MissingFlag missing, Role& role, Findings& findings) {
  const Node value = flags.take("gpu-memory-utilization");
  Real& fraction = role.memoryFraction;
  fraction = Real(value);
  if (value.isString()) {
    fraction.value = pythonReal(value.text());
  }
  if (missing == MissingFlag::IsUnknown) {
    fraction.fill(std::nullopt);
  }

  const bool inRange = fraction.above(0) && !fraction.above(1);
  if (inRange || !(value.isScalar() || value.isArray())) {
    return;
  }

  fraction.value.reset();
  if (!reportPlaceholder(Text(value), "--gpu-memory-utilization", true, findings)) {
    findings
        .add("flag-value", {value},
             formatted("--gpu-memory-utilization must be above 0 and at most 1, not {}",
                       shown(value)))
        .help(numberHelp(value.text()));
  }
}

Switch speculationSwitch(const Node& config, MissingFlag missing, const Role& role) {
  if (config.isUnknown()) {
    return {std::nullopt, config.origin};
  }
  if (config.present()) {
    return {true, config.origin};
  }
  if (missing == MissingFlag::IsUnknown) {
    return {std::nullopt, role.origin.derived()};
  }
  return {false, role.origin.derived()};
}

void spellSpeculativeKeys(Node& flags, const Release& release) {
  Node* config = flags.find("speculative-config");
  if (config == nullptr || release.judgedAs < kSpeculativeKeysTakeDashes) {
    return;
  }

  for (const std::string& key : config->keys()) {
    if (contains(key, "-")) {
      config->set(replaced(key, "-", "_"), config->take(key));
    }
  }
}

void takeSpeculation(Node& flags, MissingFlag missing, Role& role, Findings& findings) {
  constexpr std::string_view kFlag = "speculative-config";

  role.mtp = speculationSwitch(flags[kFlag], missing, role);
  role.speculativeTokens = {};
  role.speculativeMethod = {};
  if (!flags[kFlag].isObject()) {
    return;
  }

  Node& config = *flags.find(kFlag);
  // To Python, true is the number 1.
  if (Node* tokens = config.find("num_speculative_tokens"); tokens != nullptr && tokens->isTrue()) {
    tokens->become({1, tokens->origin});
  }
  role.speculativeTokens = takeCount(config, "num_speculative_tokens", 1, kLargestDegree, findings);
  role.speculativeMethod = Text(config["method"]);
  // The rule on types reports a list or a map.
  if (!config["method"].isContainer()) {
    config.take("method");
  }

  // A model without a method is a separate draft model.
  if (config["model"].present()) {
    role.speculativeMethod.fill("draft_model");
  }

  if (config.size() == 0) {
    flags.take(kFlag);
  }
}

/// The experts use all devices of a pipeline stage, either as moe_ep or as moe_tp.
void takeExpertDegrees(Node& flags, MissingFlag missing, Role& role) {
  const Node enabled = flags.take("enable-expert-parallel");
  const Origin origin = (enabled.present() ? enabled.origin : role.origin).derived();
  const Count devices = product({role.dp, role.tp, role.cp});

  const bool mayBeHidden = !enabled.present() && missing == MissingFlag::IsUnknown;
  if (!devices || enabled.isUnknown() || mayBeHidden) {
    role.moeEp = {std::nullopt, origin};
    role.moeTp = {std::nullopt, origin};
  } else if (enabled.isTrue()) {
    role.moeEp = {*devices, origin};
    role.moeTp = {1, origin};
  } else {
    role.moeEp = {1, origin};
    role.moeTp = {*devices, origin};
  }
}

void takeModelNames(Node& flags, Model& model) {
  constexpr std::string_view kNamesFlag = "served-model-name";

  model.path = Text(flags.take("model"));

  // The typed field holds one name, so a list of names also stays among the options.
  if (const Node& names = flags[kNamesFlag]; names.isArray()) {
    model.servedName = Text(names.item(0));
  } else {
    model.servedName = Text(flags.take(kNamesFlag));
  }
}

}  // namespace

Node flagsOf(const Deployment& deployment, const Role& role) {
  Node flags = Node::object({{"model", needed(deployment.model.path)},
                             {"served-model-name", needed(deployment.model.servedName)}});
  addCountFlags(flags, role);
  if (role.moeEp.above(1)) {
    flags.set("enable-expert-parallel", {true, role.moeEp.origin});
  }
  flags.set("gpu-memory-utilization", role.memoryFraction.node());

  merge(flags, role.options);
  if (role.mtp.is(true)) {
    flags.set("speculative-config", speculativeConfig(role, flags["speculative-config"]));
  }
  return flags;
}

void takeRole(Node flags, bool open, Deployment& deployment, Role& role, Findings& findings) {
  const MissingFlag missing = open ? MissingFlag::IsUnknown : MissingFlag::HasDefault;
  const Release release = releaseOf(deployment);
  spellSpeculativeKeys(flags, release);

  takeCountFlags(flags, missing, release, role, findings);
  takeMemoryFraction(flags, missing, role, findings);
  takeSpeculation(flags, missing, role, findings);
  takeExpertDegrees(flags, missing, role);
  takeModelNames(flags, deployment.model);

  readFlagValues(flags, deployment.engine.writtenAs, findings);

  if (role.kind != RoleKind::Mixed) {
    deployment.kvConnector = Text(transferConfig(flags)["kv_connector"]);
  }
  role.options = std::move(flags);
  role.mayHaveMoreOptions = open;
}

Count readCount(const Node& value, std::string_view flag, Int least, Int most, Findings& findings) {
  return validCount(countOfFlag(value, flag), value, flag, least, most, findings);
}

Count takeCount(Node& flags, std::string_view flag, Int least, Int most, Findings& findings) {
  return readCount(flags.take(flag), flag, least, most, findings);
}

std::optional<std::string> typedKeyFor(std::string_view pointer) {
  const std::string_view flag = pointer.substr(1);

  const auto* count = std::ranges::find(kCountFlags, flag, &CountFlag::flag);
  if (count != kCountFlags.end()) {
    return std::string(count->specKey);
  }

  const auto* option = std::ranges::find(kTypedOptions, pointer, &TypedOption::pointer);
  if (option != kTypedOptions.end()) {
    return std::string(option->specKey);
  }

  if (holds(kDerivedOptions, pointer)) {
    return "";
  }
  return roleFieldNamed(flag);
}

void keepMeaning(Deployment& deployment) {
  for (Role& role : deployment.roles) {
    Node* transfer = role.options.find(kTransferFlag);
    if (transfer != nullptr && role.kind != RoleKind::Mixed) {
      dropDerivedTransferKeys(*transfer);
    }

    role.options.eraseIf([](const Node& flag) { return !flagWords(flag); });

    // With one dp rank, both ways to launch start the same process.
    if (role.dp.is(1)) {
      role.launch = {};
    }
  }
}

}  // namespace moeconf::vllm
