#include "pipeline/triage.hpp"

#include "document/print.hpp"
#include "pipeline/spec_remedy.hpp"
#include "pipeline/triage_wording.hpp"
#include "resolve/stated.hpp"
#include "sizing/units.hpp"

namespace moeconf {
namespace {

/// `--ignore` takes signatures here too. This takes them out of the spec's settings.
Strings takeIgnoredSignatures(std::vector<Setting>& settings) {
  Strings ids;
  for (Setting& setting : settings) {
    if (!setting.appends) {
      continue;
    }

    Strings rules;
    for (const std::string_view id : split(setting.value, ", ")) {
      (logs::findSignature(id) != nullptr ? ids : rules).emplace_back(id);
    }
    setting.value = join(rules, ",");
  }

  std::erase_if(settings, [](const Setting& each) { return each.appends && each.value.empty(); });
  return ids;
}

/// As in `npu-1-0.log` and `[pod/r1-decode-0/server]`, but not `npu-10.log`.
bool hasWord(std::string_view text, std::string_view word) {
  for (std::size_t at = text.find(word); at != std::string_view::npos;
       at = text.find(word, at + 1)) {
    const std::size_t end = at + word.size();
    if ((at == 0 || !isAlphanumeric(text[at - 1])) &&
        (end == text.size() || !isAlphanumeric(text[end]))) {
      return true;
    }
  }
  return false;
}

Node optionalNumber(const std::optional<double>& number) {
  return number ? Node(*number) : Node(Node::Kind::Null);
}

Node figuresTree(const RoleComparison& each) {
  const MemoryEstimate& memory = each.estimated;
  const Node estimated = memory.verdict == Verdict::Unknown
                             ? Node(Node::Kind::Null)
                             : Node::object({{"weightsGiB", memory.weights / kGibibyte},
                                             {"kvBudgetGiB", memory.kvBudget / kGibibyte},
                                             {"kvTokens", memory.kvTokens}});
  return Node::object(
      {{"log", Node::object({{"weightsGiB", optionalNumber(each.logged.weightsGiB)},
                             {"kvBudgetGiB", optionalNumber(each.logged.cacheGiB)},
                             {"kvTokens", optionalNumber(each.logged.cacheTokens)}})},
       {"estimate", estimated}});
}

Node causeTree(const logs::Verdict& verdict) {
  if (!verdict.failure) {
    return Node(Node::Kind::Null);
  }

  Node values = Node::object();
  for (const auto& [name, value] : verdict.values) {
    values.set(name, value);
  }

  const logs::Signature* signature = verdict.failure->signature();
  return Node::object(
      {{"known", signature != nullptr && signature->kind != logs::SignatureKind::Vague},
       {"text", verdict.failure->event().text},
       {"ranks", verdict.spread.ranks},
       {"values", std::move(values)}});
}

std::string_view outcomeOf(const logs::Verdict& verdict) {
  if (verdict.failure) {
    return verdict.failure->isAfterStart() ? "failed-after-start" : "failed";
  }
  return verdict.unfinished.empty() && !verdict.started.empty() ? "started" : "unfinished";
}

/// One run of `triage`.
class Triage {
 public:
  Triage(const TriageRequest& request, const Workspace& workspace)
      : request_(request),
        workspace_(workspace),
        spec_{.overlays = request.logs.overlays, .settings = request.logs.settings},
        scanner_(takeIgnoredSignatures(spec_.settings)) {}

  TriageReport run() && {
    loadSpec();
    Findings ofFiles = findings_.sibling();
    report_.account = scanLogs(request_.logs.paths, scanner_, workspace_.reader, ofFiles);
    verdict_ = logs::judge(scanner_.streams());
    report_.fields = Node::object({{"outcome", outcomeOf(verdict_)},
                                   {"cause", causeTree(verdict_)},
                                   {"figures", Node::object()},
                                   {"calibration", Node(Node::Kind::Null)}});

    if (verdict_.failure) {
      add(withRemedy(failureFinding(verdict_), *verdict_.failure, verdict_.values));
    }
    for (const logs::Lead& lead : verdict_.warnings) {
      add(withRemedy(warningFinding(lead), lead, lead.sighting->values));
    }
    if (verdict_.earlierFailure) {
      add(earlierFailureFinding(*verdict_.earlierFailure));
    }
    if (!verdict_.failure) {
      describeOutcome(ofFiles);
    }

    for (const Findings* findings : {&findings_, &ofFiles}) {
      std::ranges::move(findings->diagnostics(), std::back_inserter(report_.diagnostics));
    }
    return std::move(report_);
  }

 private:
  void add(Diagnostic finding) {
    finding.waived = findings_.waives(finding.rule);
    report_.diagnostics.push_back(std::move(finding));
  }

  /// The spec's own findings are for `check` to show, unless a part of it cannot be read.
  void loadSpec() {
    const auto isWaiver = [](const Setting& each) { return each.appends; };
    if (request_.spec) {
      spec_.source = readSpecFile(*request_.spec, workspace_.reader, findings_);
      if (!spec_.source) {
        return;
      }
    } else if (spec_.overlays.empty() && std::ranges::all_of(spec_.settings, isWaiver)) {
      applyWaivers(settingsTree(spec_.settings, findings_), findings_);
      return;
    }

    compiled_ = compile(spec_, Purpose::Describe, workspace_, findings_);
    if (compiled_ && findings_.fatalCount() == 0) {
      findings_ = findings_.sibling();
    } else {
      compiled_.reset();
    }
  }

  /// From the log's own lines, or else from the name of its file or its sender.
  std::optional<RoleKind> roleOf(const logs::Stream& stream) const {
    const Deployment& deployment = compiled_->stated;
    if (deployment.roles.size() == 1) {
      return deployment.roles.front().kind;
    }
    if (stream.role || request_.role) {
      return stream.role ? stream.role : request_.role;
    }

    const std::string name = formatted("{} {}", stream.file, stream.sender);
    std::set<RoleKind> named;
    for (const Role& role : deployment.roles) {
      if (hasWord(name, role.name())) {
        named.insert(role.kind);
      }
    }
    for (const Host& host : deployment.hosts) {
      if (hasWord(name, host.name) && host.role) {
        named.insert(*host.role);
      }
    }
    return named.size() == 1 ? std::optional(*named.begin()) : std::nullopt;
  }

  Diagnostic withRemedy(Diagnostic finding, const logs::Lead& lead,
                        const logs::Values& values) const {
    if (!compiled_ || lead.signature() == nullptr) {
      return finding;
    }

    const RuntimeTraits& runtime = compiled_->stated.runtime();
    if (lead.signature()->runtime.value_or(runtime.name) != runtime.name) {
      finding.notes.push_back(
          formatted("the spec is for {}, which prints no such line", runtime.title));
      return finding;
    }

    LoggedFailure failure{*lead.signature(), values, roleOf(*lead.stream)};
    const logs::Figures& figures = lead.attempt->figures;
    if (figures.weightsGiB) {
      failure.values.emplace("weightsGiB", numberText(*figures.weightsGiB));
    }
    if (figures.cacheGiB) {
      failure.values.emplace("cacheGiB", numberText(*figures.cacheGiB));
    }

    // A change is judged with the memory that the server really had.
    SpecInput spec = spec_;
    if (failure.role) {
      const LogCalibration measured =
          calibrateFromLog(compiled_->effective, {{*failure.role, figures}});
      for (const Node& value : measured.values) {
        spec.settings.push_back(
            parseSetting(formatted("calibration.{}={}", value.key(), toBareText(value))));
      }
    }

    const SpecRemedy remedy = remedyInSpec(failure, spec, workspace_);
    std::ranges::copy(remedy.notes, std::back_inserter(finding.notes));
    if (remedy.help) {
      finding.notes.push_back(std::exchange(finding.help, *remedy.help));
    }
    return finding;
  }

  void describeOutcome(Findings& ofFiles) {
    if (report_.account.read.empty()) {
      if (!ofFiles.failed()) {
        ofFiles.add("unreadable-file",
                    {Origin::named(request_.logs.paths.front(), Standing::Written)},
                    "found no log here");
      }
      return;
    }

    for (Diagnostic& finding : outcomeFindings(verdict_, report_.account.read.front())) {
      add(std::move(finding));
    }
    if (compiled_ && !verdict_.started.empty()) {
      calibrate(ofFiles);
    }
  }

  /// A runtime may log its figures in another file than its start, so all logs count.
  void calibrate(Findings& ofFiles) {
    FiguresByRole figures;
    Strings ofUnknownRole;
    for (const logs::Stream& stream : scanner_.streams()) {
      const logs::Figures& own = stream.latest.figures;
      if (!own.weightsGiB && !own.cacheGiB) {
        continue;
      }

      if (const std::optional<RoleKind> role = roleOf(stream)) {
        figures[*role].include(own);
      } else {
        ofUnknownRole.push_back(stream.file);
      }
    }

    if (!ofUnknownRole.empty()) {
      ofFiles.skipped("the memory figures in " + listed(ofUnknownRole, "and"),
                      "say with --role whose they are");
    } else if (figures.empty()) {
      ofFiles.skipped("the estimate of the memory",
                      "give the log from its start, at the level INFO");
    }

    const LogCalibration calibration = calibrateFromLog(compiled_->effective, figures);
    for (const RoleComparison& each : calibration.roles) {
      report_.fields.find("figures")->set(nameOf(each.role), figuresTree(each));
    }
    if (!calibration.roles.empty()) {
      add(calibrationFinding(calibration, spec_.source ? spec_.source->name() : ""));
      report_.fields.set("calibration", calibration.values);
    }
  }

  const TriageRequest& request_;
  const Workspace& workspace_;

  SpecInput spec_;
  Findings findings_;
  /// Nothing without a spec, or if that has such an error.
  std::optional<Compiled> compiled_;

  logs::LogScanner scanner_;
  logs::Verdict verdict_;
  TriageReport report_;
};

}  // namespace

TriageReport triage(const TriageRequest& request, const Workspace& workspace) {
  return Triage(request, workspace).run();
}

}  // namespace moeconf
