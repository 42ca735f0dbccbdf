// From text_generator/plugins/plugin_utils.py, generator.py and the manual's feature matrix.
#include "runtimes/mindie/mindie.hpp"
#include "runtimes/mindie/options.hpp"
#include "runtimes/mindie/server_config.hpp"

namespace moeconf::mindie {
namespace {

constexpr Int kMostDraftTokens = 5;

void checkParameters(const Role& role, const Node& plugins, Findings& findings) {
  const Strings known{"mtp", "prefix_cache", "splitfuse", "la", "memory_decoding"};
  if (!plugins["plugin_type"].isString()) {
    findings.add("plugin-params", {plugins}, "plugin_params lacks plugin_type");
  }
  for (const std::string_view type : split(plugins["plugin_type"].text(), ", ")) {
    if (!holds(known, type)) {
      findings.add("plugin-params", {plugins}, formatted("there is no plugin {}", inQuotes(type)))
          .help(suggestion(type, known));
    }
  }
  const Node& tokens = plugins["num_speculative_tokens"];
  if (hasPlugin(role, "mtp") && !tokens.isUnknown() &&
      (tokens.integer() < 0 || tokens.integer() > kMostDraftTokens)) {
    findings
        .add("plugin-params", {tokens, plugins},
             formatted("{} MTP needs num_speculative_tokens from 0 to 5, not {}", role.name(),
                       shown(tokens)))
        .help("use 1 or 2");
  }
}

void checkCombinations(const Deployment& deployment, const Role& role, const Node& plugins,
                       Findings& findings) {
  const Node& backend = deployment.settings[role.name()]["BackendConfig"];
  const bool lookahead = hasPlugin(role, "la") || hasPlugin(role, "memory_decoding");
  const bool lora = backend.at("/ModelDeployConfig/LoraModules").size() > 0;
  const auto conflict = [&](bool found, std::string_view what) {
    if (found) {
      findings.add("plugin-conflict", {plugins}, formatted("{} {}", role.name(), what));
    }
  };
  conflict(lookahead && isSet(role.env["MINDIE_ASYNC_SCHEDULING_ENABLE"]),
           "uses la or memory_decoding, which async scheduling excludes");
  conflict(hasPlugin(role, "prefix_cache") && role.kind == RoleKind::Decode,
           "cannot use the prefix cache; keep it on prefill");
  if (hasPlugin(role, "splitfuse")) {
    conflict(backend.at("/ScheduleConfig/templateType").text() == "Standard",
             "uses splitfuse, which needs templateType Mix");
    conflict(lora || backend.at("/kvPoolConfig/asyncWrite").isTrue(),
             "uses splitfuse, which excludes LoRA and async writes to the KV pool");
  }
  if (!role.mtp.is(true)) {
    return;
  }
  const auto advise = [&](bool found, Suspects suspects, std::string_view what) {
    if (found) {
      findings.add("mtp-advice", std::move(suspects), formatted("{} {}", role.name(), what));
    }
  };
  advise(lookahead || lora || hasPlugin(role, "splitfuse"), {plugins},
         "has MTP, which the manual excludes with splitfuse, la, memory_decoding and LoRA");
  if (usesTorch(role)) {
    return;
  }
  advise(role.maxSeqLen.above(deployment.runtime().longestWithMtp.value()),
         {role.maxSeqLen, role.mtp},
         formatted("has MTP above {} tokens, where the vendor turns it off",
                   deployment.runtime().longestWithMtp.value()));
  advise(role.speculativeTokens.above(2), {role.speculativeTokens},
         "drafts more than the 1 or 2 tokens that the manual allows");
  advise(role.kind == RoleKind::Mixed && role.speculativeTokens.above(1) &&
             (role.cp.above(1) || role.sp.above(1)),
         {role.speculativeTokens},
         "drafts more than the 1 token that the manual allows with cp or sp");
}

}  // namespace

void checkPlugins(const Deployment& deployment, Findings& findings) {
  for (const Role& role : deployment.roles) {
    const Node& plugins = role.options["plugin_params"];
    if (!plugins.isObject()) {
      continue;
    }
    checkParameters(role, plugins, findings);
    checkCombinations(deployment, role, plugins, findings);
  }
  const Switch& first = deployment.roles.front().mtp;
  const Switch& last = deployment.roles.back().mtp;
  if (first && last && *first != *last) {
    findings.add("mtp-advice", {first, last},
                 formatted("MTP is on for {} only; the manual wants it on both roles or neither",
                           *first ? "prefill" : "decode"));
  }
}

}  // namespace moeconf::mindie
