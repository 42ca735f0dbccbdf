#include "catalog/catalog.hpp"

#include <map>
#include <mutex>
#include <stdexcept>

#include "catalog/embedded.hpp"
#include "catalog/model_shape.hpp"
#include "document/yaml.hpp"

namespace moeconf {
namespace {

/// An entry of a table in which `like` names the entry that it starts from.
Node inherited(const Node& table, std::string_view name) {
  const Node& entry = table[name];
  if (!entry["like"].present()) {
    return entry;
  }
  Node result = inherited(table, entry["like"].text());
  merge(result, entry);
  return result;
}

}  // namespace

std::string_view builtInText(std::string_view path) {
  const auto files = embeddedFiles();
  const auto found = std::ranges::find(files, path, &EmbeddedFile::path);
  if (found == files.end()) {
    throw std::logic_error(formatted("configs/{} is not built in", path));
  }
  return found->text;
}

const Node& builtIn(std::string_view path) {
  static std::mutex mutex;
  static std::map<std::string, Node, std::less<>> parsed;
  const std::lock_guard lock(mutex);
  if (const auto found = parsed.find(path); found != parsed.end()) {
    return found->second;
  }
  Findings findings;
  Node tree = parseDocument(
      std::make_shared<Source>(std::string(path), std::string(builtInText(path)), Storage{}),
      findings);
  if (findings.failed()) {
    const Diagnostic first = findings.diagnostics().front();
    throw std::logic_error(formatted("configs/{}:{}: {}", path, first.line, first.message));
  }
  tree.visit([](Node& node) { node.origin = Origin::engineDefault(); });
  return parsed.emplace(path, std::move(tree)).first->second;
}

std::optional<Hardware> findHardware(std::string_view name) {
  constexpr double kGiga = 1e9;
  constexpr double kTera = 1e12;
  constexpr double kTebi = 1024.0 * 1024 * 1024 * 1024;
  const Node& table = builtIn("hardware.json");
  const std::string wanted = folded(name);
  const auto matches = [&](const Node& entry) {
    return folded(entry.key()) == wanted ||
           std::ranges::any_of(entry["aliases"],
                               [&](const Node& alias) { return folded(alias.text()) == wanted; });
  };
  const auto found = std::ranges::find_if(table, matches);
  if (found == table.end()) {
    return std::nullopt;
  }
  const Node entry = inherited(table, found->key());
  const auto number = [&](std::string_view key) { return entry[key].number().value(); };
  return Hardware{.name = found->key(),
                  .family = entry["family"].text(),
                  .generation = *Fact<Generation>(entry["generation"]),
                  .devicesPerNode = entry["devicesPerNode"].integer().value(),
                  .visibleBytes = number("visibleBytes"),
                  .memoryBytesPerSecond = number("memoryTiBps") * kTebi,
                  .bf16OpsPerSecond = number("bf16Tflops") * kTera,
                  .int8OpsPerSecond = number("int8Tops") * kTera,
                  .linkInNodeBytesPerSecond = number("linkInNodeGBps") * kGiga,
                  .linkBetweenNodesBytesPerSecond = number("linkBetweenNodesGBps") * kGiga};
}

Strings hardwareNames() {
  return builtIn("hardware.json").keys();
}

Strings hardwareAliases() {
  Strings aliases;
  for (const Node& entry : builtIn("hardware.json")) {
    for (const Node& alias : entry["aliases"]) {
      aliases.push_back(alias.text());
    }
  }
  return aliases;
}

std::optional<EngineFacts> findEngineFacts(std::string_view name) {
  const Node& entry = builtIn("engines.json")[name];
  if (!entry.present()) {
    return std::nullopt;
  }
  return EngineFacts{.name = entry.key(),
                     .runtime = *Fact<Runtime>(entry["runtime"]),
                     .defaultVersion = entry["defaultVersion"].text(),
                     .splitOnKubernetes = entry["splitOnKubernetes"].isTrue(),
                     .mixedOnKubernetes = entry["mixedOnKubernetes"].isTrue(),
                     .maxInstances = entry["maxInstances"].integer().value_or(kMaxNodes),
                     .maxPrefillNodes = entry["maxPrefillNodes"].integer().value_or(kMaxNodes),
                     .maxDecodeNodes = entry["maxDecodeNodes"].integer().value_or(kMaxNodes)};
}

Strings engineNames() {
  return builtIn("engines.json").keys();
}

std::optional<ModelShape> builtInShape(std::string_view id) {
  const Node config = inherited(builtIn("models.json"), id);
  return config.present() ? readShape(config).shape : std::nullopt;
}

std::optional<std::string> builtInIdOf(ModelShape shape) {
  for (const std::string& id : modelIds()) {
    const ModelShape candidate = builtInShape(id).value();
    shape.longestContext = candidate.longestContext;
    if (shape == candidate) {
      return id;
    }
  }
  return std::nullopt;
}

Strings modelIds() {
  return builtIn("models.json").keys();
}

}  // namespace moeconf
