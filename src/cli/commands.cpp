#include "cli/commands.hpp"

#include <array>
#include <limits>

namespace moeconf::cli {
namespace {

constexpr std::size_t kMany = std::numeric_limits<std::size_t>::max();
constexpr Flag kPresetsFlag{"--presets", "FILE", "A site's own presets", "", true};
constexpr Flag kVariable{"--var", "NAME=VALUE", "A value for $NAME or $1 in a script", "", true};

constexpr Flag format(std::string_view choices) {
  return {"--format", choices, "The first is the default"};
}

std::vector<Flag> with(std::vector<Flag> own, const std::vector<Flag>& more) {
  own.insert(own.end(), more.begin(), more.end());
  return own;
}

std::vector<Flag> resolveFlags() {
  return with({format("json|yaml|env|tsv"),
               {"--get", "PATH", "Print one bare value, such as decode.dp"},
               {"--host", "NAME", "Only this host's entry"},
               {"--explain", "", "Show each value's origin, and draw the devices"}},
              specFlags());
}

std::vector<Flag> renderFlags() {
  return with({{"--out", "DIR", "Write the deployment into this folder", "", false, "-o"},
               {"--out-root", "DIR", "Write each spec into DIR/<name>/"},
               {"--check", "", "Write nothing; exit 3 if the folder differs"},
               {"--force", "", "Replace files that someone else wrote or edited"},
               {"--running", "FILE", "Scale the live MindIE service of this user_config.json"},
               {"--host", "NAME", "Only this host's files"},
               {"--file", "NAME", "Print this file in place of the main one"},
               format("json|yaml")},
              specFlags());
}

std::vector<Flag> checkFlags() {
  return with(
      {format("text|json|sarif|github"), {"--strict", "", "Fail on warnings too"}, kVariable},
      specFlags());
}

std::vector<Flag> planFlags() {
  return with(with({format("text|json"),
                    {"--top", "N", "Length of the shortlist (5)"},
                    {"--pick", "N", "Print this candidate as a spec"},
                    {"--svg", "FILE", "Plot throughput per device against latency"}},
                   workloadFlags()),
              specFlags());
}

constexpr std::array kCommands{
    Command{"init", "Print a commented starter spec", "", 0,
            "moeconf init --hardware A3 --max-seq-len 64k --nodes 8 > prod.yaml", runInit,
            specFlags},
    Command{"presets", "List the presets", "", 0, "moeconf presets --hardware A3", runPresets,
            [] {
              return std::vector<Flag>{format("text|json|yaml"),
                                       {"--engine", "NAME", "Only this engine's"},
                                       {"--hardware", "NAME", "Only this hardware's"},
                                       kPresetsFlag};
            }},
    Command{"resolve", "Print the resolved deployment", "[SPEC]", 1,
            "moeconf resolve --hardware A3 --max-seq-len 64k --nodes 16 --get decode.dp",
            runResolve, resolveFlags},
    Command{"render", "Print or write the engine's files", "[SPEC...]", kMany,
            "moeconf render prod.yaml -o out", runRender, renderFlags},
    Command{"check", "Check specs, or an engine's files and scripts", "[FILE|DIR...]", kMany,
            "moeconf check user_config.json --model deepseek-r1 --quantization w8a8", runCheck,
            checkFlags},
    Command{"rules", "List the rules, or explain one", "[ID]", 1, "moeconf rules attention-product",
            runRules, [] { return std::vector<Flag>{format("text|json|markdown")}; }},
    Command{"import", "Turn an engine's files into a short spec", "FILE|DIR...", kMany,
            "moeconf import user_config.json --model deepseek-r1 --quantization w8a8 > prod.yaml",
            runImport,
            [] {
              return with({format("yaml|json"), kVariable}, specFlags());
            }},
    Command{"diff", "Show what differs between two deployments, and what must restart", "A B", 2,
            "moeconf diff out/user_config.json prod.yaml", runDiff,
            [] {
              return with({format("text|json"), kVariable}, specFlags());
            }},
    Command{"estimate", "Estimate memory, speed and cost", "[SPEC|FILE...]", kMany,
            "moeconf estimate prod.yaml --input-tokens 3500 --output-tokens 1500 --price 2",
            runEstimate,
            [] {
              return with(with({format("text|json"), kVariable}, workloadFlags()), specFlags());
            }},
    Command{"plan", "Search for layouts worth trying", "[SPEC]", 1,
            "moeconf plan --hardware A3 --nodes 8 --model deepseek-r1 --quantization w8a8 "
            "--input-tokens "
            "3500 --output-tokens 1500",
            runPlan, planFlags},
    Command{"schema", "Print the spec's JSON Schema", "", 0, "moeconf schema > moeconf.schema.json",
            runSchema, [] { return std::vector<Flag>{format("json|markdown")}; }},
    Command{"completion", "Print a shell's completion script, or the man page", "bash|zsh|fish|man",
            1, "source <(moeconf completion bash)", runCompletion,
            [] { return std::vector<Flag>(); }},
};

}  // namespace

std::span<const Command> commands() {
  return kCommands;
}

std::vector<Flag> specFlags() {
  return {{"--hardware", "NAME", "A910_93 (A3), A910B (A2) or A910B-32G", "hardware"},
          {"--max-seq-len", "TOKENS", "Tokens needed, such as 64k", "maxSeqLen"},
          {"--nodes", "N", "Nodes in the whole deployment", "nodes"},
          {"--prefill-instances", "N", "Prefill instances", "prefill.instances"},
          {"--decode-instances", "N", "Decode instances", "decode.instances"},
          {"--nodes-per-prefill", "N", "Nodes in a prefill instance", "prefill.nodesPerInstance"},
          {"--nodes-per-decode", "N", "Nodes in a decode instance", "decode.nodesPerInstance"},
          {"--engine", "NAME", "mindie, vllm or pymotor", "engine"},
          {"--engine-version", "RELEASE", "Such as 3.0 or 0.23", "engineVersion"},
          {"--name", "NAME", "The deployment's name", "name"},
          {"--image", "IMAGE", "The container image", "image"},
          {"--model", "ID", "A built-in model, or other", "model.id"},
          {"--model-config", "FILE", "A Hugging Face config.json", "model.config"},
          {"--quantization", "TYPE", "bf16, w8a8, w4a8, ...", "model.quantization"},
          {"--model-path", "PATH", "The weight folder on the hosts", "model.path"},
          {"--hosts", "FILE", "An inventory", "hosts"},
          {"--set", "KEY=VALUE", "Set any spec key, such as decode.tp=2", "", true},
          {"--overlay", "FILE", "A spec to merge over it", "", true},
          {"--ignore", "RULE", "Waive a rule", "", true},
          kPresetsFlag};
}

std::vector<Flag> workloadFlags() {
  return {{"--input-tokens", "TOKENS", "Mean prompt length", "workload.inputTokens"},
          {"--output-tokens", "TOKENS", "Mean answer length", "workload.outputTokens"},
          {"--trace", "FILE", "Request lengths, as JSON Lines or CSV", "workload.trace"},
          {"--concurrency", "N", "Requests in flight", "workload.concurrency"},
          {"--ttft-ms", "MS", "Target time to first token", "workload.ttftMs"},
          {"--tpot-ms", "MS", "Target time per output token", "workload.tpotMs"},
          {"--throughput", "N", "Target output tokens a second", "workload.outputTokensPerSecond"},
          {"--price", "AMOUNT", "Price of one device for an hour", "pricePerDeviceHour"},
          {"--tokens", "N", "Output tokens to serve, such as 5e9 or 5B"},
          {"--utilization", "SHARE", "Busy share of the time, such as 0.6 or 60% (1)"}};
}

}  // namespace moeconf::cli
