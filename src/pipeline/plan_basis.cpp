#include "pipeline/plan_basis.hpp"

#include "catalog/catalog.hpp"
#include "catalog/model_files.hpp"
#include "resolve/resolve.hpp"

namespace moeconf {

std::optional<Deployment> planBasis(Node& spec, Demand& demand, const Workspace& workspace,
                                    Findings& findings) {
  constexpr Int kUsualInput = 3500;
  constexpr Int kUsualOutput = 1500;
  constexpr Int kRound = 1024;
  const auto assume = [&](std::string_view pointer, const Node& value) {
    if (spec.at(pointer).present() && !spec.at(pointer).isNull()) {
      return;
    }
    spec.setAt(pointer, value);
    findings.add("adjusted-default", {},
                 formatted("{} is not given; planning for {}", join(pointerKeys(pointer), "."),
                           value.text()));
  };
  if (!spec.at("/model/config").isString()) {
    assume("/model/id", modelIds().front());
  }
  assume("/model/quantization", nameOf(Quantization::W8A8));
  if (!spec.at("/workload/trace").isString()) {
    const Int room = spec["maxSeqLen"].integer().value_or(kUsualInput + kUsualOutput);
    assume("/workload/inputTokens",
           std::clamp<Int>(room * kUsualInput / (kUsualInput + kUsualOutput), 1, kUsualInput));
    assume("/workload/outputTokens",
           std::clamp<Int>(room * kUsualOutput / (kUsualInput + kUsualOutput), 1, kUsualOutput));
  }
  Deployment base = statedFacts(spec);
  base.engineVersion.fill(base.runtime().defaultVersion);
  describeModel(base.model, Text(spec.at("/model/config")), workspace.reader, findings);
  if (!base.hardware) {
    findings.add("missing-value", {}, "hardware is not given").help("set hardware (--hardware)");
  }
  if (!base.model.shape && !findings.failed()) {
    findings.add("missing-value", {base.model.id}, "a plan needs the model's shape")
        .note(base.model.unknownBecause)
        .help("use --model or --model-config");
  }
  if (!findings.failed()) {
    demand = demandOf(base, workspace, findings);
  }
  if (findings.failed()) {
    return std::nullopt;
  }
  const Int mean = demand.load->inputTokens + demand.load->outputTokens;
  assume("/maxSeqLen",
         divideRoundingUp(std::max(mean, demand.trace ? demand.trace->total.p99 : 0), kRound) *
             kRound);
  base.requestedSeqLen = Count(spec["maxSeqLen"]);
  if (mean > *base.requestedSeqLen) {
    findings.add("invalid-value", {base.requestedSeqLen},
                 formatted("the workload's requests of {} tokens are longer than maxSeqLen", mean));
    return std::nullopt;
  }
  return base;
}

}  // namespace moeconf
