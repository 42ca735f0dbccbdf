#pragma once

#include "deployment/model_shape.hpp"

namespace moeconf {

/// The C8 kinds also keep the KV cache in 8 bits.
enum class Quantization {
  Bf16,
  W8A8,
  W8A8C8,
  W4A8,
  W4A8C8,
  /// The routed experts are INT4 and all else is BF16, as Kimi's own weights are.
  W4A16,
  Fp8,
  Mxfp8,
  Mxfp4,
  /// MXFP4 in the MLPs, and MXFP8 in the attention and its cache.
  W4A4C8,
  Other,
};
template <>
inline constexpr std::array<std::string_view, 11> kNames<Quantization> = {
    "bf16", "w8a8",  "w8a8c8", "w4a8",   "w4a8c8", "w4a16",
    "fp8",  "mxfp8", "mxfp4",  "w4a4c8", "other"};

/// Whether only devices with FP8 can compute in this format.
constexpr bool needsFp8(Quantization quantization) {
  return quantization == Quantization::Fp8 || quantization == Quantization::Mxfp8 ||
         quantization == Quantization::Mxfp4 || quantization == Quantization::W4A4C8;
}

/// What the model's own files say, where they could be read.
struct WeightFacts {
  /// Set when the shape comes from a config.json and not from the built-in table.
  Origin config;
  /// That config.json lies in the weight folder, so it is the one that the engine will read.
  bool inWeightFolder = false;
  /// That config has no RoPE scaling that goes beyond its longest context.
  bool fixedContext = false;
  /// Set when the config declares FP8 or an MX format.
  Fact<Quantization> fp8Format;
  /// The weight folder has its tensors, but no `quant_model_description.json`.
  bool lacksDescription = false;
  /// The path of such a file that is not valid JSON.
  std::optional<std::string> damagedDescription;
  /// From `quant_model_description.json`, or the config's `quantize`.
  Fact<Quantization> quantization;
  Switch hasMtpLayer;
  Fact<Quantization> sharedExpertQuantization;
  /// The keys of that config which may change the model's size, and which the shape leaves out.
  Strings unreadKeys;
};

/// What a config.json tells even of a model whose shape we do not understand.
struct ModelOutline {
  /// Its `model_type`.
  std::string type;
  std::optional<Int> heads;
  std::optional<Int> experts;
  std::optional<Int> longestContext;
  /// Some of its layers keep a state in place of a KV cache.
  bool isHybrid = false;
  /// Its type is given, and is not one that runs on DeepSeek-V3's code.
  bool isUnlikeDeepSeek = false;
};

/// What a family's file under configs/models/ tells of a model, beyond its shape.
struct ModelProfile {
  /// The name of that file.
  std::string family;
  std::string title;
  /// The built-in models that it may be, the likeliest first. A config.json may fit several, or
  /// tell only the family.
  Strings ids;
  /// Set for a model that release 1.0 lacked: the id that 1.0 gave to its config.json.
  std::optional<std::string> formerId;
  /// By the name of a runtime. It has only the options that all of `ids` agree on.
  Node needs;
  /// The options that they do not agree on.
  Strings optionsInDoubt;
};

/// The context that the `yarn` of a family's needs extends to.
inline Int yarnContext(const Node& yarn) {
  return yarn["factor"].integer().value() *
         yarn["original_max_position_embeddings"].integer().value();
}

/// The `model.id` of a model whose shape is not built in.
inline constexpr std::string_view kOtherModelId = "other";

struct Model {
  /// A built-in id, or `other`.
  Text id;
  std::optional<ModelShape> shape;
  /// Nothing unless the model is built in, or a config was read.
  std::optional<ModelOutline> outline;
  /// Null for a model of no known family. The catalog owns it.
  const ModelProfile* profile = nullptr;
  /// Why there is no shape although a config was read.
  std::string unknownBecause;
  Fact<Quantization> quantization;
  Text path;
  Text mount;
  Text servedName;
  Text expertMap;
  /// The weights of a separate draft model.
  Text draftPath;
  WeightFacts weights;

  bool is(ModelCode code) const { return shape && shape->code == code; }
  /// Whether it is known not to run on DeepSeek-V3's code, as V3.2 and Kimi also do.
  bool isUnlikeDeepSeek() const {
    if (!shape) {
      return outline && outline->isUnlikeDeepSeek;
    }
    return is(ModelCode::QwenMoe) || is(ModelCode::Other);
  }
  /// Nothing if that is not known.
  std::optional<Int> longestContext() const {
    return outline ? outline->longestContext : std::nullopt;
  }
  bool hasInt8Cache() const {
    return quantization.is(Quantization::W8A8C8) || quantization.is(Quantization::W4A8C8);
  }
  /// Whether the user named it by an id that release 1.0 refused.
  bool hasNewId() const {
    return profile != nullptr && profile->formerId && id.origin.fromUser() &&
           id.is(profile->ids.front());
  }
};

}  // namespace moeconf
