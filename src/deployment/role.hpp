#pragma once

#include "deployment/fact.hpp"

namespace moeconf {

enum class RoleKind { Prefill, Decode, Mixed };
template <>
inline constexpr std::array<std::string_view, 3> kNames<RoleKind> = {"prefill", "decode", "mixed"};
inline constexpr std::array kRoleKinds = {RoleKind::Prefill, RoleKind::Decode, RoleKind::Mixed};

/// One process per node that runs its DP ranks, or one process per DP rank.
enum class Launch { Internal, External };
template <>
inline constexpr std::array<std::string_view, 2> kNames<Launch> = {"internal", "external"};

/// Whether a speculative method drafts with the model's MTP layer, as `deepseek_mtp` does.
inline bool isMtpMethod(std::string_view method) {
  return contains(method, "mtp");
}

/// How a runtime keeps the cache of sparse MLA.
struct SparseCache {
  bool int8Latent = false;
  bool int8Indexer = false;
  /// Each device has the indexer's whole cache, although sp divides the rest.
  bool indexerIsWhole = false;
  /// A layer that shares another's indexer still gets a cache for one.
  bool coversSharedIndexers = false;
};

/// How the devices of a tp group hold a projection of the attention.
enum class ProjectionSplit {
  ByHeads,
  Whole,
  /// Each device has it whole for some layers, and sends it to the others when they need it.
  ByLayers,
};

/// DSA context parallelism: the devices of a tp group divide a step's tokens, and not its heads.
struct TokenSplit {
  ProjectionSplit query = ProjectionSplit::Whole;
  ProjectionSplit output = ProjectionSplit::ByHeads;
};

enum class VisionWeights { SplitByTp, Whole, NotLoaded };

/// The steps whose operators the host launches one by one, without a graph.
enum class EagerSteps { None, Prefill, All };

/// What an engine's options and environment mean for memory and speed, in terms that all engines
/// share.
struct Tuning {
  Int redundantExperts = 0;
  Origin redundantExpertsOrigin;
  /// A map file decides which device holds which experts, and how many there are.
  bool expertsPlacedByMap = false;
  /// Devices that hold the shared expert and no routed one.
  Int sharedExpertDevices = 0;

  /// Over how many devices these tensors are split, where an option overrides tp.
  std::optional<Int> outputProjectionTp;
  std::optional<Int> headTp;
  std::optional<Int> denseTp;
  std::optional<Int> embeddingTp;
  std::optional<Int> sharedExpertTp;

  std::optional<TokenSplit> tokenSplit;
  /// A fused operator has its own copy of MLA's down and query projections.
  bool copiesMlaInputs = false;
  /// The MTP module loads an embedding and a head of its own, and drops only those it can share.
  bool mtpLoadsVocabulary = false;
  VisionWeights visionWeights = VisionWeights::SplitByTp;
  EagerSteps eagerSteps = EagerSteps::None;

  bool int8Cache = false;
  /// If set, it alone decides for sparse MLA, whatever `int8Cache` and the weights' format say.
  std::optional<SparseCache> sparseCache;
  /// Set if an option overrides the model's own type for the state of linear attention.
  std::optional<bool> hasFp32State;
  std::optional<double> hcclBufferMiB;
  /// Set if this release has another default than the runtime's traits give.
  std::optional<double> stockMemoryFraction;
  /// A cache size that the user fixed; the engine then skips its own budget.
  std::optional<double> fixedCacheBytes;
  /// The option that fixes it.
  std::string_view fixedCacheOption;
  /// An option that moves weights or cache in a way that the formulas do not cover.
  std::optional<std::string> unmodelled;
};

/// The files that a role's processes open, as its options name them.
struct RolePaths {
  Text weights;
  Text expertMap;
  Text draftWeights;
  /// Host path to container path, beside the model's mount.
  Node mounts;
  /// An option with which the weights need not lie in their folder in the usual way.
  std::optional<std::string> otherLoading;
};

/// One kind of instance. Fields carry the spec's names (docs/spec.md).
struct Role {
  RoleKind kind = RoleKind::Mixed;
  Origin origin;

  Count instances;
  Count nodesPerInstance;
  Count devicesPerNode;

  Count maxSeqLen;
  Count maxInputTokenLen;

  Count dp;
  Count cp;
  Count tp;
  /// Devices of a tp group that share one request's cache, also called the decode context parallel
  /// size.
  Count sp;
  Count pp;
  Count moeEp;
  Count moeTp;
  Count epLevel;

  Switch mtp;
  Count maxPrefillTokens;
  Count maxIterTimes;
  Switch routingCutoff;
  Real topkScaling;
  Count speculativeTokens;
  /// Requests at once in one dp group.
  Count maxBatchSize;
  Real memoryFraction;
  Count maxBatchedTokens;
  Fact<Launch> launch;
  Text speculativeMethod;

  /// After the runtime has completed the role: everything that its processes get, defaults
  /// included.
  Node env;
  Node options;
  /// A word that is known only at run time, or a file that was not read, may add options.
  bool mayHaveMoreOptions = false;
  Tuning tuning;
  RolePaths paths;

  std::string_view name() const { return nameOf(kind); }
  /// What the nodes provide.
  Count devices() const { return product({nodesPerInstance, devicesPerNode}); }
  /// What one dp group occupies.
  Count groupDevices() const { return product({tp, cp, pp}); }
  /// Other speculative methods make their draft tokens without the model's MTP layer. Gemma 4's MTP
  /// layers are a draft model in a folder of their own.
  bool needsMtpLayer() const {
    const bool methodIsMtp =
        !speculativeMethod.given() || (speculativeMethod && isMtpMethod(*speculativeMethod));
    return mtp.is(true) && methodIsMtp && !paths.draftWeights.given();
  }
  Int draftTokens() const { return mtp.is(true) ? speculativeTokens.valueOr(1) : 0; }
};

/// Calls `action(specKey, fact)` for each typed field of a `Role` or `const Role`.
template <class RoleType, class Action>
void forEachField(RoleType& role, Action action) {
  action("instances", role.instances);
  action("nodesPerInstance", role.nodesPerInstance);
  action("devicesPerNode", role.devicesPerNode);
  action("maxSeqLen", role.maxSeqLen);
  action("maxInputTokenLen", role.maxInputTokenLen);
  action("dp", role.dp);
  action("cp", role.cp);
  action("tp", role.tp);
  action("sp", role.sp);
  action("pp", role.pp);
  action("moe_ep", role.moeEp);
  action("moe_tp", role.moeTp);
  action("ep_level", role.epLevel);
  action("MTP", role.mtp);
  action("maxPrefillTokens", role.maxPrefillTokens);
  action("maxIterTimes", role.maxIterTimes);
  action("enable_init_routing_cutoff", role.routingCutoff);
  action("topk_scaling_factor", role.topkScaling);
  action("speculativeTokens", role.speculativeTokens);
  action("maxBatchSize", role.maxBatchSize);
  action("memoryFraction", role.memoryFraction);
  action("maxBatchedTokens", role.maxBatchedTokens);
  action("launch", role.launch);
  action("speculativeMethod", role.speculativeMethod);
}

/// The typed fields that are given, under their spec keys.
inline Node fieldsOf(const Role& role) {
  Node fields = Node::object();
  forEachField(role, [&](std::string_view key, const auto& fact) { fields.set(key, fact.node()); });
  return fields;
}

}  // namespace moeconf
