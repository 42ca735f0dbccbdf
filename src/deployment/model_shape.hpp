#pragma once

#include "deployment/fact.hpp"

namespace moeconf {

enum class Attention {
  Gqa,
  Mla,
  /// MLA with an indexer (DeepSeek-V3.2, GLM-5), also called SFA.
  SparseMla,
};

/// Models whose engine code differs.
enum class ModelCode { DeepSeek, DeepSeekSparse, Kimi, QwenMoe, Other };

struct ModelShape {
  ModelCode code = ModelCode::Other;
  Attention attention = Attention::Gqa;
  Int layers = 0;
  /// Leading layers without experts; all of them in a dense model.
  Int denseLayers = 0;
  Int mtpLayers = 0;
  Int hidden = 0;
  Int vocabulary = 0;
  bool tiedEmbedding = false;
  Int heads = 0;

  // GQA only.
  Int kvHeads = 0;
  Int headSize = 0;

  // MLA only. Without a query rank, the query projection is a plain one.
  std::optional<Int> queryRank;
  Int kvRank = 0;
  Int nopeSize = 0;
  Int ropeSize = 0;
  Int valueSize = 0;
  Int indexHeads = 0;
  Int indexSize = 0;
  Int indexTopK = 0;

  // A dense model has no experts.
  Int experts = 0;
  Int expertsPerToken = 0;
  Int sharedExperts = 0;
  Int denseWidth = 0;
  Int expertWidth = 0;

  /// Nothing if the config does not say.
  std::optional<Int> longestContext;

  bool operator==(const ModelShape&) const = default;
  bool isMoe() const { return experts > 0; }
};

}  // namespace moeconf
