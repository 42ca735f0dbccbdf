#include "runtimes/vllm/config_file.hpp"

#include "document/path.hpp"
#include "document/yaml.hpp"
#include "runtimes/vllm/flags.hpp"
#include "runtimes/vllm/releases.hpp"

namespace moeconf::vllm {
namespace {

void checkConfigEntry(const Node& entry, const Deployment& deployment, Findings& findings) {
  const auto negated = negatedName(replaced(entry.key(), "_", "-"));

  if (entry.isNull()) {
    findings
        .add("flag-value", {entry},
             formatted("{} is null, which vLLM passes on as the text None", entry.key()))
        .help("remove it");
  } else if (entry.boolean() == false && negated && !deployment.since(kConfigSwitchesAreNegated)) {
    findings
        .add("flag-value", {entry},
             formatted("vLLM drops {}: false, so its default applies", entry.key()))
        .warningIf(true)
        .help(formatted("write {}: true", *negated));
  } else if (entry.isObject() && !deployment.since(kConfigMapsAreJson)) {
    findings
        .add("flag-value", {entry.origin.key().derived()},
             formatted("releases before {} pass the map under {} as Python text, not JSON",
                       releaseName(kConfigMapsAreJson), entry.key()))
        .warningIf(!deployment.version())
        .help("write it as JSON in single quotes");
  }
}

bool hasAnyKey(const Node& tree, Words foldedKeys) {
  return std::ranges::any_of(
      tree, [&](const Node& entry) { return oneOf(folded(entry.key()), foldedKeys); });
}

}  // namespace

bool isConfigFile(const Node& tree) {
  const bool looksLikeSpec = hasAnyKey(
      tree, {"hardware", "maxseqlen", "extends", "prefill", "decode", "mixed", "engine", "nodes"});
  return !looksLikeSpec &&
         hasAnyKey(tree, {"tensorparallelsize", "dataparallelsize", "maxmodellen",
                          "servedmodelname", "gpumemoryutilization", "trustremotecode",
                          "maxnumseqs", "kvtransferconfig", "enableexpertparallel", "port"});
}

Node configFlags(const Node& config, const ReadContext& context) {
  for (const Node& entry : config) {
    checkConfigEntry(entry, context.known, context.findings);
  }

  const bool keepsFalse = context.known.since(kConfigSwitchesAreNegated);
  Node flags = config;
  flags.eraseIf([&](const Node& entry) {
    return entry.isNull() || (entry.boolean() == false && !keepsFalse);
  });
  return flagsOfConfig(flags, releaseOf(context.known), context.findings);
}

Node ConfigFiles::flagsFor(const File& script, const Node& path) {
  for (const File& file : files_) {
    if (file.format == FileFormat::Json && baseName(file.path) == baseName(path.text())) {
      named_.insert(&file);
      return configFlags(file.tree, context_);
    }
  }

  if (const Node config = readBeside(script, path); config.isObject()) {
    return configFlags(config, context_);
  }
  context_.findings.skipped("the flags in the --config file", "name that file too");
  return {};
}

std::vector<const File*> ConfigFiles::unnamed() const {
  std::vector<const File*> found;
  for (const File& file : files_) {
    if (file.format == FileFormat::Json && !named_.contains(&file)) {
      found.push_back(&file);
    }
  }
  return found;
}

Node ConfigFiles::readBeside(const File& script, const Node& path) const {
  if (!path.isString()) {
    return {};
  }
  const std::string beside = joinPath(parentPath(script.path), path.text());
  const auto status = context_.reader.status(beside);
  if (!status || status->isFolder) {
    return {};
  }

  const SourcePtr source = readSource(context_.reader, beside, path.origin, context_.findings);
  return source ? parseYaml(source, context_.findings) : Node();
}

}  // namespace moeconf::vllm
