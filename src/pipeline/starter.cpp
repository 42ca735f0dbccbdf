#include "pipeline/starter.hpp"

#include <set>
#include <tuple>

#include "catalog/hardware_catalog.hpp"
#include "catalog/model_catalog.hpp"
#include "catalog/model_files.hpp"
#include "pipeline/model_target.hpp"
#include "pipeline/plan_degrees.hpp"
#include "resolve/choose_recipe.hpp"
#include "resolve/resolve.hpp"
#include "rules/layout_judge.hpp"
#include "sizing/memory.hpp"
#include "spec/fields.hpp"

namespace moeconf {
namespace {

constexpr Int kLargestStarterInstance = 16;

/// The value gets the standing that it will have in the user's file.
void fillStarterValue(Node& spec, std::string_view pointer, Node value) {
  if (!spec.at(pointer).present()) {
    spec.setAt(pointer, std::move(value).stamped(Origin{.standing = Standing::Written}));
  }
}

/// The usual length, unless all of the model's recipes are for shorter ones.
Int starterLength(const Node& spec) {
  constexpr Int kUsualLength = 16384;

  Deployment deployment = statedFacts(spec);
  deployment.model.profile = builtInProfile(deployment.model.id.valueOr(""));
  const std::vector<const Recipe*> recipes =
      deployment.hardware != nullptr ? recipesFor(deployment) : std::vector<const Recipe*>();
  return recipes.empty()
             ? kUsualLength
             : std::min(kUsualLength, std::ranges::max(recipes, {}, &Recipe::length)->length);
}

void addStarterValues(Node& spec) {
  fillStarterValue(spec, "/version", kSpecVersion);
  fillStarterValue(spec, "/name", "my-service");
  fillStarterValue(spec, "/hardware", hardwareNames().front());
  if (!spec.at("/model/config").present()) {
    fillStarterValue(spec, "/model/id", kUsualModelId);
  }

  const Node target = targetOfModel(spec);
  for (const std::string_view pointer : kTargetKeys) {
    if (target.at(pointer).present()) {
      fillStarterValue(spec, pointer, target.at(pointer));
    }
  }
  fillStarterValue(spec, "/maxSeqLen", starterLength(spec));
}

bool hasAnyKey(const Node& spec, Words keys) {
  return std::ranges::any_of(keys, [&](std::string_view key) { return spec[key].present(); });
}

/// A spec after a compile.
struct StarterTrial {
  Node spec;
  /// Nothing if the spec did not resolve.
  std::optional<Deployment> deployment;
  std::vector<Diagnostic> diagnostics;

  bool lacksPreset = false;
  Headroom memory = Headroom::Ample;
  /// The errors that are not about memory.
  Int otherErrors = 0;

  bool works() const { return deployment && otherErrors == 0 && memory != Headroom::None; }

  /// Higher is better. Where memory lacks, the largest instance comes nearest.
  auto rank() const {
    Int instanceNodes = 0;
    if (deployment && memory == Headroom::None) {
      instanceNodes = deployment->roles.front().nodesPerInstance.valueOr(0);
    }
    return std::tuple(deployment.has_value(), !lacksPreset, -otherErrors, memory, instanceNodes);
  }
};

/// Only a finding says that there is none, because the user may have waived that rule.
Headroom leastHeadroom(const Deployment& deployment) {
  Headroom least = Headroom::Ample;
  for (const Role& role : deployment.roles) {
    least = std::min(least, estimateMemory(deployment, role).headroom());
  }
  return std::max(least, Headroom::Doubtful);
}

StarterTrial compileStarter(Node spec, const Workspace& workspace) {
  Findings findings;
  std::optional<Compiled> compiled = compile(spec, Purpose::Describe, workspace, findings);

  StarterTrial trial{.spec = std::move(spec), .diagnostics = findings.diagnostics()};
  if (compiled) {
    trial.deployment = std::move(compiled->stated);
    trial.memory = leastHeadroom(compiled->effective);
  }

  for (const Diagnostic& each : trial.diagnostics) {
    if (each.severity != Severity::Error || each.waived) {
      continue;
    }

    if (each.rule == "memory-fit") {
      trial.memory = Headroom::None;
    } else {
      ++trial.otherErrors;
      trial.lacksPreset |= each.rule == "no-preset";
    }
  }
  return trial;
}

/// The size and tp of a layout that no preset gives.
struct OwnLayout {
  Int nodes = 0;
  Int tp = 0;
};

/// One way to lay out the roles. It may be tried on several numbers of nodes.
struct StarterDraft {
  Node spec;
  /// Nothing if the layout comes from a preset, or from the user.
  std::optional<OwnLayout> own;
  /// It has been judged, and another number of nodes would not change the result.
  bool isSpent = false;
};

class StarterSearch {
 public:
  StarterSearch(Node spec, const Workspace& workspace)
      : spec_(std::move(spec)), workspace_(workspace), base_(statedFacts(spec_)) {
    // Each trial reports these errors again.
    Findings ignored;
    describeModel(base_.model, Text(spec_.at("/model/config")), workspace.reader, ignored);
    hostCount_ = std::ssize(hostsOf(spec_, workspace.reader, ignored));

    availableNodes_ = spec_["nodes"].integer();
    if (!availableNodes_) {
      availableNodes_ = aboveZero(hostCount_);
    }
  }

  std::optional<Int> availableNodes() const { return availableNodes_; }

  StarterTrial run() {
    constexpr Int kStarterNodes = 8;

    Node asGiven = spec_;
    if (!hasAnyKey(spec_, {"hosts", "prefill", "decode", "mixed"})) {
      fillStarterValue(asGiven, "/nodes", kStarterNodes);
    }
    const Int mostNodes = asGiven["nodes"].integer().value_or(hostCount_);

    best_ = compileStarter(std::move(asGiven), workspace_);
    if (best_.works() || base_.hardware == nullptr) {
      return std::move(best_);
    }

    addDrafts();
    for (const Int nodes : nodeCountsUpTo(mostNodes)) {
      if (tryDraftsOn(nodes)) {
        return std::move(best_);
      }
    }
    tryDraftsOn(std::nullopt);
    return std::move(best_);
  }

 private:
  bool isSplitAskedFor() const { return hasAnyKey(spec_, {"prefill", "decode"}); }

  /// In falling order. For each size of an instance, one of them has the most instances possible.
  std::vector<Int> nodeCountsUpTo(Int most) const {
    const RoleKind kind = isSplitAskedFor() ? RoleKind::Decode : RoleKind::Mixed;
    const auto& limits = base_.engine.launcherOf(kind).limits;

    std::set<Int, std::greater<>> counts{most};
    if (limits) {
      most = std::min(most, limits->instances * kLargestStarterInstance);
    }
    for (Int size = 1; size <= std::min(most, kLargestStarterInstance); ++size) {
      counts.insert(most - size + 1);
      if (limits) {
        counts.insert(std::min(most, limits->instances * size));
      }
    }
    counts.erase(0);
    return {counts.begin(), counts.end()};
  }

  void addDrafts() {
    // The vendor's recipes mostly use 8. A larger tp saves memory, and a smaller suits more models.
    constexpr std::array<Int, 5> kTpByPreference{8, 16, 4, 2, 1};

    drafts_.push_back({.spec = spec_});
    if (!hasAnyKey(spec_, {"prefill", "decode", "mixed"})) {
      fillStarterValue(drafts_.emplace_back(StarterDraft{.spec = spec_}).spec, "/mixed",
                       Node::object());
    }

    for (Int nodes = 1; nodes <= kLargestStarterInstance; ++nodes) {
      for (const Int tp : kTpByPreference) {
        const OwnLayout layout{.nodes = nodes, .tp = tp};
        if (isWorthTrying(layout)) {
          drafts_.push_back({.spec = specWith(layout), .own = layout});
        }
      }
    }
  }

  bool spreadsExpertsOver(Int nodes) const {
    const std::optional<ModelShape>& shape = base_.model.shape;
    if (!shape || !shape->isMoe()) {
      return isPowerOfTwo(nodes);
    }
    return splitsExpertsEvenly(*shape, {}, nodes * base_.hardware->devicesPerNode);
  }

  bool isWorthTrying(OwnLayout layout) const {
    const std::optional<ModelShape>& shape = base_.model.shape;
    const Int nodeDevices = base_.hardware->devicesPerNode;
    const bool tpFitsNodes =
        nodeDevices % layout.tp == 0 || layout.tp == layout.nodes * nodeDevices;
    const bool tpFitsModel = !shape || suitsHeads(*shape, layout.tp);
    return tpFitsNodes && tpFitsModel && (layout.nodes == 1 || spreadsExpertsOver(layout.nodes));
  }

  /// What the user said of a role stays.
  Node specWith(OwnLayout layout) const {
    Node spec = spec_;
    Strings roles{"/mixed"};
    if (isSplitAskedFor()) {
      roles = {"/prefill", "/decode"};
      fillStarterValue(spec, "/preset", kNoPresetName);
    }

    for (const std::string& role : roles) {
      fillStarterValue(spec, role + "/nodesPerInstance", layout.nodes);
      fillStarterValue(spec, role + "/tp", layout.tp);
      if (!spreadsExpertsOver(layout.nodes)) {
        fillStarterValue(spec, role + "/moe_ep", 1);
      }
    }
    return spec;
  }

  /// Without a count, the roles take the fewest nodes that they can. Returns whether the best trial
  /// works.
  bool tryDraftsOn(std::optional<Int> nodes) {
    for (StarterDraft& draft : drafts_) {
      const bool leavesRemainder =
          nodes && draft.own && !isSplitAskedFor() &&
          *nodes % draft.spec.at("/mixed/nodesPerInstance").integer().value_or(1) != 0;
      if (draft.isSpent || leavesRemainder) {
        continue;
      }

      StarterTrial trial = compileStarter(withNodes(draft.spec, nodes), workspace_);
      if (trial.deployment && takesTooManyNodes(*trial.deployment)) {
        continue;
      }

      markSpent(draft, trial);
      const Headroom enough = draft.own ? Headroom::Ample : Headroom::Tight;
      const bool isFinal = trial.works() && trial.memory >= enough;
      if (trial.rank() > best_.rank()) {
        best_ = std::move(trial);
      }
      if (isFinal) {
        break;
      }
    }
    return best_.works();
  }

  Node withNodes(Node spec, std::optional<Int> nodes) const {
    spec.take("nodes");
    if (nodes && *nodes != hostCount_) {
      fillStarterValue(spec, "/nodes", *nodes);
    }
    return spec;
  }

  bool takesTooManyNodes(const Deployment& deployment) const {
    return availableNodes_ && deployment.nodes() > availableNodes_;
  }

  /// A smaller tp needs more memory on the same nodes.
  void markSpent(StarterDraft& tried, const StarterTrial& trial) {
    tried.isSpent = trial.deployment.has_value();
    if (!tried.own || trial.memory == Headroom::Ample || trial.otherErrors > 0) {
      return;
    }

    for (StarterDraft& draft : drafts_) {
      if (draft.own && draft.own->nodes == tried.own->nodes && draft.own->tp < tried.own->tp) {
        draft.isSpent = true;
      }
    }
  }

  Node spec_;
  const Workspace& workspace_;
  /// The engine, the hardware and the model, without roles.
  Deployment base_;
  Int hostCount_ = 0;
  /// Nothing if the user named neither nodes nor hosts.
  std::optional<Int> availableNodes_;
  std::vector<StarterDraft> drafts_;
  StarterTrial best_;
};

void addPlaceholders(const Deployment& deployment, Starter& starter) {
  auto& placeholders = starter.placeholders;
  placeholders["path"] = "/FOLDER/OF/THE/WEIGHTS";
  if (deployment.runtime().tlsByDefault) {
    placeholders["tls"] = "false";
  }
  if (deployment.launcher().startsContainers) {
    placeholders["image"] = "REPOSITORY:TAG";
  }
  if (!deployment.launcher().needsHosts()) {
    return;
  }

  placeholders["hosts"] = "inventory.ini";
  const bool instanceSpansNodes = std::ranges::any_of(
      deployment.roles, [](const Role& role) { return role.nodesPerInstance.above(1); });
  if (instanceSpansNodes || !deployment.isMixed()) {
    placeholders["nic"] = "eth0";
  }
  if (instanceSpansNodes && deployment.runtime().usesRankTable) {
    placeholders["hccnConf"] = "hccn/{name}.conf";
  }
}

std::vector<Diagnostic> unusedNodesNote(const Deployment& deployment,
                                        std::optional<Int> available) {
  Findings findings;
  const std::optional<Int> used = deployment.nodes();
  if (used && used < available) {
    findings.add(
        "adjusted-default", {},
        formatted("the starter uses {} of the {} nodes, because no layout that fits uses them all",
                  *used, *available));
  }
  return findings.diagnostics();
}

}  // namespace

Starter makeStarter(Node spec, const Workspace& workspace) {
  addStarterValues(spec);
  StarterSearch search(std::move(spec), workspace);
  StarterTrial trial = search.run();

  Starter starter{.spec = std::move(trial.spec)};
  const Deployment deployment =
      trial.deployment ? std::move(*trial.deployment) : statedFacts(starter.spec);
  addPlaceholders(deployment, starter);
  if (!deployment.roles.empty()) {
    starter.diagnostics = unusedNodesNote(deployment, search.availableNodes());
  }

  std::ranges::move(trial.diagnostics, std::back_inserter(starter.diagnostics));
  return starter;
}

}  // namespace moeconf
