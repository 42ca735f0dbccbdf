#include "catalog/model_files.hpp"

#include "catalog/catalog.hpp"
#include "catalog/model_shape.hpp"
#include "document/json.hpp"
#include "document/json_stream.hpp"
#include "document/path.hpp"

namespace moeconf {
namespace {

std::optional<Quantization> quantizationNamed(std::string_view type) {
  const std::string name = lower(type);
  if (name.starts_with("w8a8")) {
    return Quantization::W8A8;
  }
  if (name.starts_with("w4a8")) {
    return Quantization::W4A8;
  }
  return std::nullopt;
}

/// The description has a key for every tensor, so it is streamed.
void readDescription(const std::string& path, Model& model, const Reader& reader,
                     Findings& findings) {
  const Origin origin = Origin::named(path, Standing::Derived);
  const auto stream = reader.open(path).stream;
  const std::string mtpPrefix =
      model.shape ? formatted("model.layers.{}.", model.shape->layers) : "";
  std::optional<Quantization> narrowest;
  std::optional<Quantization> sharedExpert;
  bool listsLayers = false;
  bool listsMtp = false;
  bool int8Cache = false;
  const auto visit = [&](const JsonPath& keys, const std::string& type) {
    if (keys.size() != 1) {
      return;
    }
    const std::string& key = keys.front();
    const bool inMtp = !mtpPrefix.empty() && key.starts_with(mtpPrefix);
    listsLayers = listsLayers || key.starts_with("model.layers.");
    listsMtp = listsMtp || inMtp;
    if (oneOf(key, {"kv_cache_type", "fa_quant_type"}) && !type.empty()) {
      int8Cache = true;
    }
    const auto quantization = inMtp ? std::nullopt : quantizationNamed(type);
    if (quantization && narrowest != Quantization::W4A8) {
      narrowest = quantization;
    }
    if (quantization && contains(key, "shared_experts")) {
      sharedExpert = quantization;
    }
  };
  if (!stream || streamJson(*stream, visit)) {
    findings.skipped("the weights' quantization and MTP layer",
                     formatted("make {} readable, valid JSON", path));
    return;
  }
  if (narrowest && int8Cache) {
    narrowest = narrowest == Quantization::W4A8 ? Quantization::W4A8C8 : Quantization::W8A8C8;
  }
  if (narrowest) {
    model.weights.quantization = {narrowest, origin};
  }
  if (sharedExpert) {
    model.weights.sharedExpertQuantization = {sharedExpert, origin};
  }
  if (listsLayers && model.shape) {
    model.weights.hasMtpLayer = {listsMtp, origin};
  }
}

void readConfig(const std::string& path, const Origin& namedAt, Model& model, const Reader& reader,
                Findings& findings) {
  const SourcePtr source = readSource(reader, path, namedAt, findings);
  const Node config = source ? parseJson(source, JsonDialect::Relaxed, findings) : Node();
  model.weights.config = namedAt;
  if (!config.present()) {
    return;
  }
  ShapeReading reading = readShape(config);
  model.shape = reading.shape;
  const Node& text = textConfig(config);
  // YaRN's factor applies to the original length, which may or may not be what
  // max_position_embeddings holds.
  const Node& rope =
      text["rope_scaling"].isObject() ? text["rope_scaling"] : text["rope_parameters"];
  const double longest = text["max_position_embeddings"].number().value_or(0);
  model.weights.fixedContext =
      rope["factor"].number().value_or(1) *
          rope["original_max_position_embeddings"].number().value_or(longest) <=
      longest;
  model.unknownBecause = std::move(reading.failure);
  if (const Node& method = config.at("/quantization_config/quant_method");
      lower(method.text()) == "fp8") {
    model.weights.fp8 = method.origin;
  }
  // `quantize` names attention's type; W4A8 weights say w8a8_dynamic there and name their experts'
  // type apart.
  const Node& declared =
      config["moe_quantize"].isString() ? config["moe_quantize"] : config["quantize"];
  if (const auto quantization = quantizationNamed(declared.text())) {
    model.weights.quantization = {quantization, declared.origin.derived()};
  }
}

}  // namespace

void describeModel(Model& model, const Text& config, const Reader& reader, Findings& findings) {
  const auto isFolder = [&](const Text& path) {
    return path && reader.status(*path).value_or(FileStatus{}).isFolder;
  };
  const bool weightsHere = isFolder(model.path);
  const std::string ownConfig = weightsHere ? joinPath(*model.path, "config.json") : "";
  std::string path;
  if (config) {
    path = isFolder(config) ? joinPath(*config, "config.json") : *config;
    readConfig(path, config.origin, model, reader, findings);
  } else if (weightsHere && reader.open(ownConfig).stream) {
    path = ownConfig;
    readConfig(path, model.path.origin, model, reader, findings);
  } else if (model.id) {
    model.shape = builtInShape(*model.id);
  }
  model.weights.inWeightFolder = weightsHere && normalPath(path) == normalPath(ownConfig);
  if (!path.empty()) {
    model.id.fill(model.shape ? builtInIdOf(*model.shape).value_or("other") : "other",
                  model.weights.config.derived());
  }
  if (!weightsHere && path.empty()) {
    return;
  }
  const std::string folder = weightsHere ? *model.path : parentPath(path);
  for (const std::string& name : reader.list(folder.empty() ? "." : folder)) {
    if (!name.starts_with("quant_model_description") || !name.ends_with(".json")) {
      continue;
    }
    readDescription(joinPath(folder, name), model, reader, findings);
    break;
  }
  model.quantization.fill(model.weights.quantization);
}

}  // namespace moeconf
