#pragma once

#include "deployment/role.hpp"
#include "deployment/version.hpp"

// What shared code may know about a runtime or a launcher. Each member is a required key of a
// traits.json under configs/, so a new runtime or launcher does not load until it answers them all.
namespace moeconf {

/// The limits that a runtime applies where its files set none.
struct StockLimits {
  double memoryFraction = 0;
  Int batchSize = 0;
  Int stepTokens = 0;
};

/// A release from which a runtime reads other keys than before.
struct FormatChange {
  Version release;
  /// Releases before this one are known to run without the new keys.
  Version newKeysMayBeNeededSince;
};

/// The releases of a runtime that are known to exist.
struct ReleaseRange {
  Version first;
  Version newest;
};

/// A role key of the spec that a runtime's own files spell in another way.
struct NameInFiles {
  std::string key;
  std::string name;
};

/// A role key of the spec that a runtime has no equivalent for.
struct RefusedKey {
  std::string key;
  std::string help;
};

/// A runtime is the code that runs the model.
struct RuntimeTraits {
  /// The name of its folder.
  std::string name;
  /// Its name in messages.
  std::string title;
  std::string defaultVersion;
  ReleaseRange releases;
  /// The releases on one side of this change read the same files. Without one, any two releases may
  /// read different files.
  std::optional<FormatChange> formatChange;

  // The spec's keys.

  /// Each typed key of a role is in one of these two lists.
  Strings roleKeys;
  std::vector<RefusedKey> refusedRoleKeys;
  /// The values that `kvConnector` may have.
  Strings connectors;
  bool tlsByDefault = false;
  /// Its own files name the folder that they were copied to.
  bool needsDeployDir = false;

  // Its files.

  /// Its settings, the ports too, stand in a config file, and its scripts pass no arguments.
  bool hasConfigFile = false;
  /// An instance of several nodes needs a table of its devices' addresses.
  bool usesRankTable = false;
  /// For helps. A flag starts with its dashes.
  std::vector<NameInFiles> namesInFiles;

  /// If the weight folder has an index of this name, it loads only the shards that are listed
  /// there.
  std::optional<std::string> weightIndex;

  /// The host's files and folders that a container needs in order to use the devices.
  Strings driverMounts;

  // Parallelism.

  /// If false, it accepts a pipeline degree and ignores it.
  bool appliesPp = false;
  /// With cp above 1, sp equals tp; and cp, or an sp of its own, leaves no choice of dp.
  bool tiesSpToTp = false;
  /// The vendor's presets use cp, so `plan` tries it without being asked.
  bool usesCp = false;
  /// It pads the attention heads where tp does not divide them.
  bool padsHeads = false;
  bool toleratesEpWithoutExperts = false;
  /// The values of moe_tp above 1 that the vendor combines with moe_ep, outside decode.
  std::vector<Int> usualExpertTp;
  /// Set if it splits the experts either by moe_ep or by moe_tp: the flag that chooses moe_ep.
  std::optional<std::string> expertParallelFlag;

  // Limits and memory.

  /// It cuts prompts into steps of `maxBatchedTokens`. If false, it takes them whole, up to
  /// `maxPrefillTokens` a step.
  bool chunksPrefill = false;
  StockLimits stockLimits;
  /// Without `maxSeqLen`, it serves the model's longest context.
  bool takesLengthFromModel = false;
  /// Its memory fraction is an environment variable, so a config alone does not tell it.
  bool memoryFractionIsVariable = false;
  /// It keeps `kv_b_proj` beside its transpose, unless the model has an indexer.
  bool copiesKvProjection = false;
  /// Above this many tokens, the vendor turns MTP off.
  std::optional<Int> longestWithMtp;

  // Models.

  /// It does not start with a length above the model's longest context.
  bool refusesLongerContext = false;
  /// The options and variables that extend that context.
  Strings contextOptions;
  Strings contextVariables;
  /// From this release on, it converts FP8 weights when it loads them.
  std::optional<Version> convertsFp8Since;
  /// It goes by the weights' quantization description where their config.json says otherwise.
  bool prefersQuantizationDescription = false;
  /// The option that lets it run code from the weight folder.
  std::string remoteCodeOption;
  /// Set if Kimi-K2 answers correctly only at ep_level 2, and with this many tp groups or more.
  std::optional<Int> fewestKimiGroups;

  bool takes(std::string_view roleKey) const { return holds(roleKeys, roleKey); }
  /// The pipeline stages that a role runs with. A runtime that ignores pp has one.
  Count stagesOf(const Role& role) const { return appliesPp ? role.pp : Count(1, {}); }
};

/// The largest roles that a launcher starts.
struct LauncherLimits {
  Int instances = 0;
  /// The nodes of one prefill instance, and of one instance of any other role.
  std::optional<Int> prefillNodes;
  std::optional<Int> otherNodes;

  std::optional<Int> nodesOf(RoleKind role) const {
    return role == RoleKind::Prefill ? prefillNodes : otherNodes;
  }
};

/// A launcher is what starts a runtime's processes on the nodes.
struct LauncherTraits {
  /// The name of its folder.
  std::string name;
  /// Its name in messages.
  std::string title;
  /// It finds nodes and gives each its rank, addresses and peers. Its files describe roles and name
  /// no host.
  bool placesRanks = false;
  /// Its nodes are pods, which a cluster puts on its hosts and which learn their addresses when
  /// they start. The spec need not list hosts, but moeconf gives out the ranks.
  bool runsInPods = false;
  /// Its files name the image and the mounts.
  bool startsContainers = false;
  /// It deploys into a Kubernetes namespace.
  bool usesNamespace = false;
  /// Its tool must be told the folder that the files were copied to.
  bool needsDeployDir = false;
  /// An image's tag names the runtime's release, and not the launcher's own.
  bool imageTagNamesRelease = false;
  /// It can extend a variable, or take it from the environment, when a server starts.
  bool completesVariables = false;
  /// It can take an argument from the environment when a server starts.
  bool completesArguments = false;
  /// It can take a value from a Kubernetes Secret.
  bool readsSecrets = false;
  /// A shell expands a `$` in the text of a variable.
  bool expandsDollars = false;
  /// Its own settings, which stand among the runtime's options.
  Strings ownOptions;
  std::optional<LauncherLimits> limits;

  bool needsHosts() const { return !placesRanks && !runsInPods; }
  /// Whether it puts moeconf's own start scripts into containers.
  bool wrapsScripts() const { return startsContainers && !placesRanks; }
};

/// The form in which the user set up an engine, and so the form that a help must speak of.
enum class WrittenAs { Spec, EngineFiles };

/// A value of the spec's `engine`: a runtime and its launchers, from configs/engines.json. The
/// catalog owns the traits.
struct EngineFacts {
  std::string name;
  const RuntimeTraits* runtime = nullptr;
  const LauncherTraits* splitLauncher = nullptr;
  const LauncherTraits* mixedLauncher = nullptr;
  /// The names of the launchers that can take the place of one that does not place the ranks.
  Strings otherLaunchers;
  WrittenAs writtenAs = WrittenAs::EngineFiles;

  void useLauncher(const LauncherTraits& other) {
    for (const LauncherTraits** launcher : {&splitLauncher, &mixedLauncher}) {
      if (!(*launcher)->placesRanks) {
        *launcher = &other;
      }
    }
  }

  const LauncherTraits& launcherOf(RoleKind role) const {
    return role == RoleKind::Mixed ? *mixedLauncher : *splitLauncher;
  }
};

}  // namespace moeconf
