// The rules on plugins, of which MTP is one. From text_generator/plugins/plugin_utils.py,
// generator.py and the manual's feature matrix.
#include "rules/advice.hpp"
#include "runtimes/mindie/options.hpp"
#include "runtimes/mindie/rules.hpp"
#include "runtimes/mindie/server_config.hpp"

namespace moeconf::mindie {
namespace {

constexpr std::array<std::string_view, 5> kKnownPlugins{"mtp", "prefix_cache", "splitfuse", "la",
                                                        "memory_decoding"};

/// The features of a role that exclude some others.
struct Features {
  /// The plugin `la` or `memory_decoding`.
  bool lookahead = false;
  bool splitFuse = false;
  bool lora = false;
};

Features featuresOf(const Role& role, const Node& config) {
  return {.lookahead = hasPlugin(role, "la") || hasPlugin(role, "memory_decoding"),
          .splitFuse = hasPlugin(role, "splitfuse"),
          .lora = config.at("/BackendConfig/ModelDeployConfig/LoraModules").size() > 0};
}

void pluginParams(const Node& plugins, Findings& findings) {
  if (!plugins[kPluginType].isString()) {
    findings.add("plugin-params", {plugins}, "plugin_params lacks plugin_type");
  }

  for (const std::string_view name : pluginNames(plugins)) {
    if (!holds(kKnownPlugins, name)) {
      findings.add("plugin-params", {plugins}, formatted("there is no plugin {}", inQuotes(name)))
          .help(suggestion(name, {kKnownPlugins.begin(), kKnownPlugins.end()}));
    }
  }
}

void pluginParamsOfMtp(const Deployment& deployment, const Role& role, const Node& plugins,
                       Findings& findings) {
  constexpr Int kMostDraftTokens = 5;

  const Node& tokens = plugins[kDraftTokens];
  if (!hasPlugin(role, "mtp") || tokens.isUnknown()) {
    return;
  }
  const std::optional<Int> count = tokens.integer();
  if (count && *count >= 0 && *count <= kMostDraftTokens) {
    return;
  }

  findings
      .add("plugin-params", {tokens, plugins},
           formatted("{} MTP needs num_speculative_tokens from 0 to {}, not {}", role.name(),
                     kMostDraftTokens, shown(tokens)))
      .help(formatted("set {} or 2", keySetTo(deployment, "speculativeTokens", 1)));
}

void pluginConflict(const Role& role, const Node& config, const Features& features,
                    Findings& findings) {
  const auto report = [&](std::string_view conflict) {
    findings.add("plugin-conflict", {role.options[kPluginParams]},
                 formatted("{} {}", role.name(), conflict));
  };

  if (features.lookahead && isSet(role.env[kAsyncVariable])) {
    report("uses la or memory_decoding, which async scheduling excludes");
  }
  if (role.kind == RoleKind::Decode && hasPlugin(role, "prefix_cache")) {
    report("cannot use the prefix cache; keep it on prefill");
  }
  if (!features.splitFuse) {
    return;
  }

  if (config.at(kTemplateType).text() == "Standard") {
    report("uses splitfuse, which needs templateType Mix");
  }
  if (features.lora || config.at("/BackendConfig/kvPoolConfig/asyncWrite").isTrue()) {
    report("uses splitfuse, which excludes LoRA and async writes to the KV pool");
  }
}

void mtpAdviceOnFeatures(const Role& role, const Features& features, Findings& findings) {
  if (!features.lookahead && !features.lora && !features.splitFuse) {
    return;
  }

  findings.add(
      "mtp-advice", {role.options[kPluginParams]},
      formatted(
          "{} has MTP, which the manual excludes with splitfuse, la, memory_decoding and LoRA",
          role.name()));
}

void mtpAdviceOnLength(const Role& role, const RuntimeTraits& traits, Findings& findings) {
  const std::optional<Int> longest = traits.longestWithMtp;
  if (!longest || !role.maxSeqLen.above(*longest)) {
    return;
  }

  findings.add("mtp-advice", {role.maxSeqLen, role.mtp},
               formatted("{} has MTP above {} tokens, where the vendor turns it off", role.name(),
                         *longest));
}

void mtpAdviceOnDrafts(const Deployment& deployment, const Role& role, Findings& findings) {
  const bool allowsOnlyOne = role.kind == RoleKind::Mixed && splitsContext(role);
  const Int most = allowsOnlyOne ? 1 : 2;
  if (!role.speculativeTokens.above(most)) {
    return;
  }

  const std::string_view allowed = allowsOnlyOne ? "1 token that the manual allows with cp or sp"
                                                 : "1 or 2 tokens that the manual allows";
  findings
      .add("mtp-advice", {role.speculativeTokens},
           formatted("{} drafts more than the {}", role.name(), allowed))
      .help("set " + keySetTo(deployment, "speculativeTokens", most));
}

void mtpAdviceOnRoles(const Switch& prefill, const Switch& decode, Findings& findings) {
  if (!prefill || !decode || *prefill == *decode) {
    return;
  }

  findings.add("mtp-advice", {prefill, decode},
               formatted("MTP is on for {} only; the manual wants it on both roles or neither",
                         *prefill ? "prefill" : "decode"));
}

void checkRolePlugins(const Deployment& deployment, const Role& role, Findings& findings) {
  const Node& plugins = role.options[kPluginParams];
  if (!plugins.isObject()) {
    return;
  }
  pluginParams(plugins, findings);
  pluginParamsOfMtp(deployment, role, plugins, findings);

  const Node& config = configOf(deployment, role);
  const Features features = featuresOf(role, config);
  pluginConflict(role, config, features, findings);
  if (!role.mtp.is(true)) {
    return;
  }

  mtpAdviceOnFeatures(role, features, findings);
  if (!usesTorch(role)) {
    mtpAdviceOnLength(role, deployment.runtime(), findings);
    mtpAdviceOnDrafts(deployment, role, findings);
  }
}

}  // namespace

void checkPlugins(const Deployment& deployment, Findings& findings) {
  for (const Role& role : deployment.roles) {
    checkRolePlugins(deployment, role, findings);
  }
  mtpAdviceOnRoles(deployment.roles.front().mtp, deployment.roles.back().mtp, findings);
}

}  // namespace moeconf::mindie
