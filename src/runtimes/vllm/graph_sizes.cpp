#include "runtimes/vllm/graph_sizes.hpp"

#include <numeric>

#include "rules/advice.hpp"
#include "runtimes/vllm/releases.hpp"

namespace moeconf::vllm {
namespace {

struct GraphSizes {
  std::vector<Int> sizes;
  /// The option that sets them, or else the batch size.
  Origin origin;
  bool areListed = false;

  Int largest() const { return sizes.empty() ? 0 : std::ranges::max(sizes); }
  bool haveMultipleOf(Int divisor) const {
    return std::ranges::any_of(sizes, [&](Int size) { return size % divisor == 0; });
  }
};

Int tokensPerRequest(const Role& role) {
  return role.draftTokens() + 1;
}

/// 1, 2 and 4, then steps of 8, and from 256 steps of 16.
std::vector<Int> stockSizesUpTo(Int limit, bool hasEverySmallSize) {
  constexpr Int kStep = 8;
  constexpr Int kLastSmallSize = 32;
  constexpr Int kWideStepsFrom = 256;

  std::vector<Int> sizes;
  for (Int size = 1; size <= std::min(limit, kStockLargestGraph);) {
    sizes.push_back(size);
    if (hasEverySmallSize && size < kLastSmallSize) {
      ++size;
    } else {
      size += size < kWideStepsFrom ? std::min(size, kStep) : 2 * kStep;
    }
  }
  return sizes;
}

std::optional<GraphSizes> listedSizes(const Node& list, const Role& role) {
  GraphSizes graphs{.origin = list.origin, .areListed = true};
  for (const Node& item :
       list.isArray() ? std::span(list.begin(), list.end()) : std::span(&list, 1)) {
    const Count size = countIn(item);
    if (!size.above(0)) {
      return std::nullopt;
    }
    if (*size <= role.maxBatchedTokens.valueOr(*size)) {
      graphs.sizes.push_back(*size);
    }
  }
  return graphs;
}

/// Nothing if they depend on a value that is unknown.
std::optional<GraphSizes> graphSizesOf(const Settings& settings) {
  const Role& role = settings.role();
  const Version release = settings.release().judgedAs;

  const Setting listed = settings["graph-sizes"];
  if (listed.source != nullptr) {
    return listedSizes(*listed.source, role);
  }
  const Setting stated = settings["graph-size-limit"];
  if (!listed.isKnown() || !stated.isKnown() || !role.mtp) {
    return std::nullopt;
  }

  Count limit = stated.count();
  if (!limit && role.maxBatchSize) {
    const Int room = *settings["batches-in-largest-graph"].count();
    limit = {room * *role.maxBatchSize * tokensPerRequest(role), role.maxBatchSize.origin};
  }
  if (!limit) {
    return std::nullopt;
  }

  const Count& step = role.maxBatchedTokens;
  const bool isInteractive = settings["--performance-mode"].text == "interactivity";
  GraphSizes graphs{.sizes = stockSizesUpTo(std::min(*limit, step.valueOr(*limit)), isInteractive),
                    .origin = limit.origin};
  if (settings["captures-graph-limit"].isOn()) {
    graphs.sizes.push_back(std::min({*limit, step.valueOr(*limit), kStockLargestGraph}));
  }
  if (step && *step <= *limit && release >= kFullStepIsCaptured) {
    graphs.sizes.push_back(*step);
  }
  return graphs;
}

bool lacksSizeForTp(const GraphSizes& graphs, const Settings& settings) {
  const Count& tp = settings.role().tp;
  if (!tp.above(1)) {
    return false;
  }

  // vLLM's own pass drops the other sizes before the largest one is fixed.
  const bool largestMisfits = settings.release().judgedAs < kLargestGraphMayShrink &&
                              graphs.largest() % *tp != 0 && settings["sp-pass"].isOff();
  return (largestMisfits || !graphs.haveMultipleOf(*tp)) && settings["tp-aligned-graphs"].isOn() &&
         settings["uses-graphs"].isOn();
}

/// The first model runner rounds each size up to whole requests.
bool roundsSizesToRequests(const Settings& settings) {
  return settings.role().draftTokens() > 0 && settings["full-decode-graphs"].isOn() &&
         !settings["v2-runner"].isOn();
}

bool lacksSizeForRequest(const GraphSizes& graphs, const Settings& settings) {
  return !graphs.sizes.empty() && graphs.largest() < tokensPerRequest(settings.role()) &&
         roundsSizesToRequests(settings);
}

/// The smallest that holds a full batch and that both tp and a request's tokens divide.
Int soundSize(const Role& role) {
  const Int unit = std::lcm(role.tp.valueOr(1), tokensPerRequest(role));
  const Int batchTokens =
      std::min(role.maxBatchSize.valueOr(1) * tokensPerRequest(role), kStockLargestGraph);
  return divideRoundingUp(batchTokens, unit) * unit;
}

std::string sizesHelp(const Settings& settings) {
  const Role& role = settings.role();
  const Int size = soundSize(role);

  std::string help = formatted("make {} the largest of cudagraph_capture_sizes", size);
  if (role.maxBatchedTokens && *role.maxBatchedTokens < size) {
    help += ", and set " + keySetTo(settings.deployment(), "maxBatchedTokens", size);
  }
  return help;
}

/// vLLM takes the larger of the two numbers as its unit, and not their common multiple.
void graphModeDraftsAgainstTp(const Settings& settings, Findings& findings) {
  const Role& role = settings.role();
  const Int tokens = tokensPerRequest(role);
  if (!role.tp.above(1) || *role.tp % tokens == 0 || tokens % *role.tp == 0) {
    return;
  }

  Setting splitting = settings["sp-pass"];
  if (!splitting.isOn() && settings.release().judgedAs >= kFlashCommAlignsGraphs) {
    splitting = settings["sequence-parallel"];
  }
  if (!splitting.isOn() || !roundsSizesToRequests(settings)) {
    return;
  }

  Strings drafts;
  for (const Int divisor : divisors(*role.tp)) {
    if (divisor > 1) {
      drafts.push_back(std::to_string(divisor - 1));
    }
  }
  // Where the engine turns sequence parallelism on by itself, only its worker's source shows this.
  findings
      .add("graph-mode", {role.speculativeTokens, role.tp},
           formatted("{} has sequence parallelism with {} tokens a request and tp {}; in graph "
                     "mode, one of the two must divide the other",
                     role.name(), tokens, *role.tp))
      .warningIf(splitting.source == nullptr || !settings.release().isInTable())
      .help(formatted("set {} to {}", keyInInput(settings.deployment(), "speculativeTokens"),
                      listed(drafts)));
}

}  // namespace

void completeGraphSizes(const Deployment& deployment, Role& role) {
  // From this many tokens, the engine's own sizes have a multiple of any tp within a node.
  constexpr Int kAmpleTokens = 16;

  const Int batchTokens = role.maxBatchSize.valueOr(kAmpleTokens) * tokensPerRequest(role);
  const bool isAmple = batchTokens >= std::max(kAmpleTokens, role.tp.valueOr(1)) &&
                       !deployment.before(kLargestGraphMayShrink);
  if (isAmple || deployment.before(kGraphSizesRounded)) {
    return;
  }

  const Settings settings(deployment, role);
  const auto graphs = graphSizesOf(settings);
  const bool isOpen = graphs && !graphs->areListed && settings["graph-size-limit"].isOff();
  if (!isOpen || !(lacksSizeForTp(*graphs, settings) || lacksSizeForRequest(*graphs, settings))) {
    return;
  }

  if (const Int size = soundSize(role); size <= role.maxBatchedTokens.valueOr(size)) {
    role.options.setAt("/compilation-config/cudagraph_capture_sizes",
                       Node::array({size}).stamped(role.maxBatchSize.origin.derived()));
  }
}

void graphModeSizes(const Settings& settings, Findings& findings) {
  const Role& role = settings.role();
  if ((role.tp.is(1) && role.draftTokens() == 0) ||
      settings.release().judgedAs < kGraphSizesRounded) {
    return;
  }
  graphModeDraftsAgainstTp(settings, findings);

  const auto graphs = graphSizesOf(settings);
  const auto report = [&](const std::string& problem) {
    findings.add("graph-mode", {graphs->origin}, formatted("{} {}", role.name(), problem))
        .warningIf(!settings.release().isInTable())
        .help(sizesHelp(settings));
  };

  if (graphs && lacksSizeForTp(*graphs, settings)) {
    report(
        formatted("splits each step over tp {}, which does not divide its largest graph size, {}",
                  *role.tp, graphs->largest()));
  } else if (graphs && lacksSizeForRequest(*graphs, settings)) {
    report(formatted("has {} tokens a request, but its largest graph size is {}",
                     tokensPerRequest(role), graphs->largest()));
  }
}

}  // namespace moeconf::vllm
