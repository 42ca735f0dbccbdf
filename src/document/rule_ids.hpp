#pragma once

#include <array>
#include <string_view>

#include "moeconf/diagnostic.hpp"

namespace moeconf {

struct Rule {
  std::string_view id;
  /// The gravest that it reports: where the engine's version or the model leaves doubt, an error is
  /// a warning.
  Severity severity;
  /// False where nothing sound could be written if the finding were ignored.
  bool waivable;
};

namespace rule_table {
constexpr Rule fatal(std::string_view id) {
  return {id, Severity::Error, false};
}
constexpr Rule error(std::string_view id) {
  return {id, Severity::Error, true};
}
constexpr Rule warning(std::string_view id) {
  return {id, Severity::Warning, true};
}
constexpr Rule note(std::string_view id) {
  return {id, Severity::Note, true};
}

/// Every rule. Ids are public: never rename one. configs/rules.yaml explains each, and a test runs
/// its examples.
inline constexpr std::array kRules{
    // Reading and resolving.
    fatal("unreadable-file"), fatal("encoding"), fatal("syntax"), fatal("limit"),
    fatal("duplicate-key"), fatal("unknown-key"), fatal("invalid-value"), fatal("missing-value"),
    fatal("spec-version"), fatal("extends-cycle"), fatal("no-preset"), fatal("no-layout"),
    fatal("unsupported-value"), fatal("invalid-patch"), fatal("unknown-file"),
    fatal("running-mismatch"), note("layout-not-vendor"), note("adjusted-default"), note("skipped"),
    note("passed-over"), warning("no-launch"), note("newer-defaults"), error("manifest"),
    error("pasted-character"), warning("not-carried"), warning("copied-secret"),
    // Hosts.
    fatal("host-count"), fatal("host-address"), fatal("host-devices"), fatal("host-hardware"),
    fatal("host-pin"), note("unused-hosts"), warning("super-pod"), warning("network-interface"),
    note("unread-column"), note("shared-host"), warning("host-clash"),
    // Every engine.
    error("attention-product"), error("expert-product"), error("instance-limits"),
    error("attention-heads"), error("expert-split"), error("model-context"), error("fp8-weights"),
    error("mtp-weights"), error("model-release"), error("quantization-mismatch"),
    error("trust-remote-code"), error("memory-fit"), note("memory-tight"), error("namespace"),
    warning("image-tag"), warning("image-version"), warning("weight-mount"), error("placeholder"),
    error("env-value"), warning("env-reference"), error("port-clash"),
    // Engine files.
    error("strict-json"), warning("repeated-key"), error("missing-key"), error("key-type"),
    error("key-range"), warning("misspelt-key"), warning("file-mode"),
    // Server configs, rank tables and deploy scripts.
    error("cp-with-dp"), error("sp-equals-tp"), error("tp-across-nodes"), warning("pp-ignored"),
    warning("context-parallel"), warning("decode-shape"), error("kv-link-tp"),
    error("controller-limits"), warning("small-instance"), error("kimi-layout"),
    error("backend-type"), error("ep-level"), warning("ep-level-advice"), error("topk-scaling"),
    warning("routing-cutoff"), error("expert-map"), warning("eplb-advice"), error("shared-experts"),
    warning("shared-expert-advice"), error("local-tp"), error("ep-buffer"), note("value-raised"),
    error("option-conflict"), warning("option-advice"), error("plugin-params"),
    error("plugin-conflict"), warning("mtp-advice"), error("prefill-tokens"),
    warning("length-capped"), warning("role-lengths"), warning("short-answers"),
    error("batch-limits"), error("device-ids"), error("model-name"), error("listen-address"),
    error("tls-files"), error("deploy-path"), error("scale-state"), note("already-deployed"),
    error("coordinator-memory"), warning("request-limit"), warning("timeouts"),
    warning("distributed-flags"), error("rank-table"), error("rank-order"),
    error("rank-table-host"), warning("launch-variables"),
    // Containers and the objects of a cluster.
    error("container-value"), error("container-devices"), error("container-health"),
    warning("container-variable"), error("shared-memory"), error("object-name"),
    error("object-size"), error("npu-resource"),
    // Launch commands and their flags.
    error("shell-syntax"), error("ray-cluster"), error("flag-value"), error("prefill-cp"),
    error("decode-cp"), warning("decode-cp-advice"), error("dp-rank"), error("headless"),
    error("visible-devices"), error("instance-mismatch"), error("batched-tokens"),
    error("kv-config"), error("kv-sizes"), error("kv-layout"), error("kv-connector"),
    error("sequence-parallel"), error("scheduler-role"), error("finegrained-tp"),
    error("additional-config"), error("eplb-config"), error("speculative-limit"),
    warning("speculative-advice"), error("graph-mode"), error("hccl-buffer"),
    warning("reserved-port"), error("unknown-option"), warning("ignored-option"),
    error("flag-conflict"), error("speculative-config"), warning("model-options"),
    note("model-advice"),
    // The host on which `preflight` runs.
    error("host-driver"), error("device-file"), error("host-interface"), error("busy-port"),
    error("host-mount"), error("weight-files"), error("weight-config"), error("device-address"),
    error("missing-file"), error("file-access"),
    // Logs. Each known cause has an id of its own, in configs/signatures.yaml.
    error("unknown-failure"), warning("unfinished-log"), note("started"), note("calibration"),
    warning("other-launch")};
}  // namespace rule_table

using rule_table::kRules;

constexpr const Rule* findRule(std::string_view id) {
  for (const Rule& rule : kRules) {
    if (rule.id == id) {
      return &rule;
    }
  }
  return nullptr;
}

/// A rule id as a literal. One that is not in the table does not compile.
struct RuleId {
  Rule rule;
  consteval RuleId(const char* id) : rule(*findRule(id)) {}  // NOLINT(google-explicit-constructor)
  explicit constexpr RuleId(const Rule& known) : rule(known) {}
};

}  // namespace moeconf
