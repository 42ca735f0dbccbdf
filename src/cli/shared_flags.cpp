#include "cli/shared_flags.hpp"

#include "catalog/engine_catalog.hpp"
#include "catalog/hardware_catalog.hpp"
#include "catalog/model_catalog.hpp"
#include "cli/exit.hpp"

namespace moeconf::cli {
namespace {

/// A flag that is short for `--set KEY=VALUE`.
constexpr Flag keyFlag(std::string_view name, std::string_view value, std::string_view key,
                       std::string_view help) {
  return {.name = name, .value = value, .help = help, .specKey = key};
}

constexpr Flag kSetFlag{.name = "--set",
                        .value = "KEY=VALUE",
                        .help = "Set any spec key, such as decode.tp=2",
                        .repeats = true};
constexpr Flag kOverlayFlag{.name = "--overlay",
                            .value = "FILE",
                            .help = "Merge this spec over the main one",
                            .repeats = true};
constexpr Flag kIgnoreFlag{.name = "--ignore",
                           .value = "RULE",
                           .help = "Ignore the findings of this rule",
                           .repeats = true,
                           .completions = ruleIds};

constexpr std::array kSpecFlags{
    Flag{.name = "--hardware",
         .value = "NAME",
         .help = "The hardware",
         .specKey = "hardware",
         .valuesInHelp = describedHardware,
         .completions = hardwareNames},
    keyFlag("--max-seq-len", "TOKENS", "maxSeqLen", "The longest request to serve, such as 64k"),
    keyFlag("--nodes", "N", "nodes", "Number of nodes in the whole deployment"),
    keyFlag("--prefill-instances", "N", "prefill.instances", "Number of prefill instances"),
    keyFlag("--decode-instances", "N", "decode.instances", "Number of decode instances"),
    keyFlag("--nodes-per-prefill", "N", "prefill.nodesPerInstance",
            "Number of nodes in one prefill instance"),
    keyFlag("--nodes-per-decode", "N", "decode.nodesPerInstance",
            "Number of nodes in one decode instance"),
    Flag{.name = "--engine",
         .value = "NAME",
         .help = "The serving engine",
         .specKey = "engine",
         .valuesInHelp = engineNames,
         .completions = engineNames},
    keyFlag("--engine-version", "RELEASE", "engineVersion",
            "The engine's release, such as 3.0 or 0.23"),
    Flag{.name = "--launcher",
         .value = "NAME",
         .help = "What starts the servers",
         .specKey = "launcher",
         .valuesInHelp = launcherChoices,
         .completions = launcherChoices},
    keyFlag("--name", "NAME", "name", "The deployment's name"),
    keyFlag("--image", "IMAGE", "image", "The container image"),
    Flag{.name = "--model",
         .value = "ID",
         .help = "The id of a built-in model, or the word 'other'",
         .specKey = "model.id",
         .completions = modelChoices},
    keyFlag("--model-config", "FILE", "model.config", "The model's Hugging Face config.json"),
    Flag{.name = "--quantization",
         .value = "TYPE",
         .help = "The type of the weights, such as bf16, w8a8 or w4a8",
         .specKey = "model.quantization",
         .completions = namesOf<Quantization>},
    keyFlag("--model-path", "PATH", "model.path", "The folder of the weights on the hosts"),
    keyFlag("--hosts", "FILE", "hosts", "An inventory file that lists the hosts"),
    kSetFlag,
    kOverlayFlag,
    kIgnoreFlag,
    kPresetsFlag,
};

constexpr Flag kTokensFlag{
    .name = "--tokens", .value = "N", .help = "Output tokens to serve in all, such as 5e9 or 5B"};
constexpr Flag kUtilizationFlag{.name = "--utilization",
                                .value = "SHARE",
                                .help = "Share of the time in use, such as 0.6 or 60% (default 1)"};

constexpr std::array kWorkloadFlags{
    keyFlag("--input-tokens", "TOKENS", "workload.inputTokens", "Mean length of a prompt"),
    keyFlag("--output-tokens", "TOKENS", "workload.outputTokens", "Mean length of an answer"),
    keyFlag("--trace", "FILE", "workload.trace", "Lengths of real requests, as JSON Lines or CSV"),
    keyFlag("--concurrency", "N", "workload.concurrency", "Number of requests served at once"),
    keyFlag("--ttft-ms", "MS", "workload.ttftMs", "Target time to first token"),
    keyFlag("--tpot-ms", "MS", "workload.tpotMs", "Target time per output token"),
    keyFlag("--throughput", "N", "workload.outputTokensPerSecond",
            "Target output tokens per second"),
    keyFlag("--price", "AMOUNT", "pricePerDeviceHour", "Price of one device for one hour"),
    kTokensFlag,
    kUtilizationFlag,
};

/// Later settings override earlier ones, so `--set` comes after the flags for single keys.
std::vector<Setting> settingsOf(const Arguments& arguments) {
  std::vector<Setting> settings;
  for (const std::span<const Flag> group : {specFlags(), workloadFlags()}) {
    for (const Flag& flag : group) {
      if (flag.specKey && arguments.has(flag)) {
        settings.push_back({.flag = std::string(flag.name),
                            .path = std::string(*flag.specKey),
                            .value = *arguments.value(flag)});
      }
    }
  }

  for (const std::string& assignment : arguments.values(kSetFlag)) {
    settings.push_back(parseSetting(assignment));
  }

  if (arguments.has(kIgnoreFlag)) {
    settings.push_back({.flag = std::string(kIgnoreFlag.name),
                        .path = "ignore",
                        .value = join(arguments.values(kIgnoreFlag), ","),
                        .appends = true});
  }
  return settings;
}

ShellVariables variablesOf(const Arguments& arguments) {
  ShellVariables variables;
  for (std::string assignment : arguments.values(kVariableFlag)) {
    if (assignment.starts_with('$')) {
      assignment.erase(0, 1);
    }
    const std::size_t equals = assignment.find('=');
    variables[assignment.substr(0, equals)] = assignment.substr(equals + 1);
  }
  return variables;
}

/// `5e9` or `5,000,000,000`.
std::optional<double> parsePlainAmount(std::string_view text) {
  if (const auto whole = parseInteger(text)) {
    return static_cast<double>(*whole);
  }
  return parseNumber(text);
}

/// A plain amount, or one with a suffix: `5B`.
std::optional<double> parseAmount(std::string_view text) {
  constexpr std::array kSuffixes{std::pair('k', 1e3), std::pair('m', 1e6), std::pair('b', 1e9),
                                 std::pair('g', 1e9), std::pair('t', 1e12)};

  for (const auto& [suffix, scale] : kSuffixes) {
    if (!lower(text).ends_with(suffix)) {
      continue;
    }
    const auto number = parsePlainAmount(text.substr(0, text.size() - 1));
    if (!number) {
      return std::nullopt;
    }
    return *number * scale;
  }
  return parsePlainAmount(text);
}

/// `0.6` or `60%`.
std::optional<double> parseShare(std::string_view text) {
  if (!text.ends_with('%')) {
    return parseNumber(text);
  }
  const auto percent = parseNumber(text.substr(0, text.size() - 1));
  if (!percent) {
    return std::nullopt;
  }
  return *percent / 100;
}

}  // namespace

Strings describedHardware() {
  Strings names;
  for (const Hardware* hardware : hardwareKinds()) {
    const bool ownsShortName = hardware->name == hardware->family;
    names.push_back(hardware->name);
    if (ownsShortName) {
      names.back() += formatted(" ({})", hardware->generation);
    }
  }
  return names;
}

std::span<const Flag> specFlags() {
  return kSpecFlags;
}

std::span<const Flag> workloadFlags() {
  return kWorkloadFlags;
}

Request requestOf(const Arguments& arguments) {
  return {.paths = arguments.operands,
          .overlays = arguments.values(kOverlayFlag),
          .settings = settingsOf(arguments),
          .variables = variablesOf(arguments)};
}

Volume volumeOf(const Arguments& arguments) {
  // These bounds are far beyond any real use. They keep the hours and the cost finite.
  constexpr double kMostTokens = 1e18;
  constexpr double kLeastUtilization = 1e-6;

  Volume volume;
  if (const auto text = arguments.value(kTokensFlag)) {
    const auto tokens = parseAmount(*text);
    const bool isInRange = tokens && *tokens > 0 && *tokens <= kMostTokens;
    if (!isInRange) {
      throw Failure("--tokens takes an amount above 0, such as 5e9 or 5B");
    }
    volume.tokens = tokens;
  }

  if (const auto text = arguments.value(kUtilizationFlag)) {
    const auto share = parseShare(*text);
    const bool isInRange = share && *share >= kLeastUtilization && *share <= 1;
    if (!isInRange) {
      throw Failure("--utilization takes a share above 0 and up to 1, such as 0.6 or 60%");
    }
    volume.utilization = *share;
  }
  return volume;
}

}  // namespace moeconf::cli
