#include "catalog/model_files.hpp"

#include "catalog/model_catalog.hpp"
#include "catalog/model_shape.hpp"
#include "document/json.hpp"
#include "document/json_stream.hpp"
#include "document/path.hpp"

namespace moeconf {
namespace {

/// `type` is a name such as `W8A8_DYNAMIC`.
std::optional<Quantization> quantizationOfType(std::string_view type) {
  const std::string name = lower(type);
  if (name.starts_with("w8a8")) {
    return Quantization::W8A8;
  }
  if (name.starts_with("w4a8")) {
    return Quantization::W4A8;
  }
  return std::nullopt;
}

/// Collects what a quant_model_description.json says. That file gives the type of every tensor.
class QuantizationDescription {
 public:
  explicit QuantizationDescription(const std::optional<ModelShape>& shape) {
    // The MTP layer is stored as one more layer after the last.
    if (shape) {
      mtpPrefix_ = formatted("{}{}.", kLayerPrefix, shape->layers);
    }
  }

  void take(std::string_view key, std::string_view type) {
    if (key.starts_with(kLayerPrefix)) {
      listsLayers_ = true;
    }
    if (oneOf(key, {"kv_cache_type", "fa_quant_type"}) && !type.empty()) {
      hasInt8Cache_ = true;
    }

    // The MTP layer may have another type than the model. Some families store it apart.
    if (contains(key, "mtp.") || (mtpPrefix_ && key.starts_with(*mtpPrefix_))) {
      listsMtpLayer_ = true;
      return;
    }

    const auto quantization = quantizationOfType(type);
    if (!quantization) {
      return;
    }
    if (narrowest_ != Quantization::W4A8) {
      narrowest_ = quantization;
    }
    if (contains(key, "shared_experts")) {
      sharedExpert_ = quantization;
    }
  }

  /// Changes only the facts that the description gives.
  void applyTo(WeightFacts& weights, const Origin& origin) const {
    if (narrowest_) {
      weights.quantization = {modelQuantization(), origin};
    }
    if (sharedExpert_) {
      weights.sharedExpertQuantization = {sharedExpert_, origin};
    }
    if (listsLayers_ && mtpPrefix_) {
      weights.hasMtpLayer = {listsMtpLayer_, origin};
    }
  }

 private:
  static constexpr std::string_view kLayerPrefix = "model.layers.";

  Quantization modelQuantization() const {
    if (narrowest_ == Quantization::W4A8) {
      return hasInt8Cache_ ? Quantization::W4A8C8 : Quantization::W4A8;
    }
    return hasInt8Cache_ ? Quantization::W8A8C8 : Quantization::W8A8;
  }

  /// The start of the keys of the MTP layer. It is not known without the model's shape.
  std::optional<std::string> mtpPrefix_;
  std::optional<Quantization> narrowest_;
  std::optional<Quantization> sharedExpert_;
  bool listsLayers_ = false;
  bool listsMtpLayer_ = false;
  bool hasInt8Cache_ = false;
};

/// The file is too large to hold as a tree, so it is streamed.
void readQuantizationDescription(const std::string& path, Model& model, const Reader& reader,
                                 Findings& findings) {
  QuantizationDescription description(model.shape);
  const auto takeTopLevel = [&](const JsonPath& keys, const std::string& type) {
    if (keys.size() == 1) {
      description.take(keys.front(), type);
    }
  };

  const auto stream = reader.open(path).stream;
  const bool wasRead = stream && !streamJson(*stream, takeTopLevel).has_value();
  if (!wasRead) {
    model.weights.damagedDescription = stream ? std::optional(path) : std::nullopt;
    findings.skipped("the weights' quantization and MTP layer",
                     formatted("make {} readable, valid JSON", path));
    return;
  }
  description.applyTo(model.weights, Origin::named(path, Standing::Derived));
}

/// `folder` is empty for the working folder.
std::optional<std::string> findQuantizationDescription(const std::string& folder,
                                                       const Reader& reader) {
  for (const std::string& name : reader.list(folder.empty() ? "." : folder)) {
    if (name.starts_with("quant_model_description") && name.ends_with(".json")) {
      return joinPath(folder, name);
    }
  }
  return std::nullopt;
}

/// True unless RoPE scaling extends the context beyond `max_position_embeddings`.
bool hasFixedContext(const Node& config) {
  const Node& rope =
      config["rope_scaling"].isObject() ? config["rope_scaling"] : config["rope_parameters"];
  const double longest = config["max_position_embeddings"].number().value_or(0);

  // YaRN's factor applies to the original length. Some configs hold that length in
  // max_position_embeddings, and others hold the extended length there.
  const double original = rope["original_max_position_embeddings"].number().value_or(longest);
  const double factor = rope["factor"].number().value_or(1);
  return factor * original <= longest;
}

void readDeclaredQuantization(const Node& config, WeightFacts& weights) {
  const Node& method = config["quantization_config"]["quant_method"];
  const auto format = enumNamed<Quantization>(lower(method.text()));
  if (format && needsFp8(*format)) {
    weights.fp8Format = {format, method.origin};
  }

  // `quantize` gives the type of the attention. W4A8 weights say w8a8_dynamic there, and give the
  // type of their experts in `moe_quantize`.
  const Node& type =
      config["moe_quantize"].isString() ? config["moe_quantize"] : config["quantize"];
  if (const auto quantization = quantizationOfType(type.text())) {
    weights.quantization = {quantization, type.origin.derived()};
  }
}

ModelOutline outlineOf(const Node& config) {
  const Node& text = textConfig(config);
  const auto isLinear = [](const Node& kind) { return kind.text() == "linear_attention"; };
  return {.type = config["model_type"].text(),
          .heads = aboveZero(text["num_attention_heads"].integer()),
          .experts =
              aboveZero(firstPresent(text["n_routed_experts"],
                                     firstPresent(text["num_experts"], text["num_local_experts"]))
                            .integer()),
          .longestContext = aboveZero(text["max_position_embeddings"].integer()),
          .isHybrid = text["full_attention_interval"].integer() > 1 ||
                      std::ranges::any_of(text["layer_types"], isLinear),
          .isUnlikeDeepSeek = isUnlikeDeepSeek(config)};
}

void readModelConfig(const Text& path, Model& model, const Reader& reader, Findings& findings) {
  model.weights.config = path.origin;
  const SourcePtr source = readSource(reader, *path, path.origin, findings);
  if (!source) {
    return;
  }
  const Node config = parseJson(source, JsonDialect::Relaxed, findings);
  if (!config.present()) {
    return;
  }

  ShapeReading reading = readShape(config);
  model.shape = reading.shape;
  model.outline = outlineOf(config);
  model.unknownBecause = std::move(reading.failure);
  model.weights.unreadKeys = withoutHarmlessKeys(std::move(reading.unusedKeys));
  model.weights.fixedContext = hasFixedContext(textConfig(config));
  readDeclaredQuantization(config, model.weights);
}

bool isFolderHere(const Text& path, const Reader& reader) {
  if (!path) {
    return false;
  }
  const auto status = reader.status(*path);
  return status && status->isFolder;
}

Text configInFolder(const Text& folder) {
  return {joinPath(*folder, kModelConfigName), folder.origin};
}

/// Returns the path of the config.json to read, which is not known if there is none.
Text findModelConfig(const Text& given, const Text& weightFolder, const Reader& reader) {
  if (given) {
    return isFolderHere(given, reader) ? configInFolder(given) : given;
  }
  if (!weightFolder) {
    return {};
  }

  const Text path = configInFolder(weightFolder);
  const bool isReadable = reader.open(*path).stream != nullptr;
  return isReadable ? path : Text();
}

bool isConfigOfFolder(const Text& path, const Text& folder) {
  return path && folder && normalPath(*path) == normalPath(*configInFolder(folder));
}

/// An id that the user gave counts for more than what a config.json tells.
void identifyModel(Model& model, const Origin& config) {
  model.profile = model.id && model.id.origin.fromUser() ? builtInProfile(*model.id) : nullptr;
  if (model.profile != nullptr) {
    return;
  }

  const ModelMatch match = matchModel(model.outline ? model.outline->type : "", model.shape);
  model.profile = match.profile;
  model.id.fill(match.id, config.derived());
}

}  // namespace

void describeBuiltInModel(Model& model) {
  const Node config = builtInConfig(*model.id);
  if (config.present()) {
    model.shape = readShape(config).shape;
    model.outline = outlineOf(config);
    model.profile = builtInProfile(*model.id);
  }
}

void describeModel(Model& model, const Text& config, const Reader& reader, Findings& findings) {
  // The weights are often only on the hosts that will serve them.
  const Text weightFolder = isFolderHere(model.path, reader) ? model.path : Text();
  const Text configPath = findModelConfig(config, weightFolder, reader);

  if (configPath) {
    readModelConfig(configPath, model, reader, findings);
    identifyModel(model, configPath.origin);
  } else if (model.id) {
    describeBuiltInModel(model);
  }

  model.weights.inWeightFolder = isConfigOfFolder(configPath, weightFolder);
  if (!configPath && !weightFolder) {
    return;
  }

  const std::string folder = weightFolder ? *weightFolder : parentPath(*configPath);
  if (const auto description = findQuantizationDescription(folder, reader)) {
    readQuantizationDescription(*description, model, reader, findings);
  } else if (model.weights.inWeightFolder) {
    // A copy of the config alone, as CI may have, tells nothing of the real folder.
    const auto holdsTensors = [](const std::string& name) {
      return name.ends_with(".safetensors");
    };
    model.weights.lacksDescription = std::ranges::any_of(reader.list(folder), holdsTensors);
  }
  model.quantization.fill(model.weights.quantization);
}

}  // namespace moeconf
