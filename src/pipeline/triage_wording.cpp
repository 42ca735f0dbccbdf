#include "pipeline/triage_wording.hpp"

#include <limits>

#include "document/print.hpp"
#include "document/rule_ids.hpp"
#include "document/unicode.hpp"
#include "sizing/units.hpp"

namespace moeconf {
namespace {

using logs::Lead;

Diagnostic findingOf(RuleId id, std::string message) {
  return {
      .rule = std::string(id.rule.id), .severity = id.rule.severity, .message = std::move(message)};
}

void placeAt(Diagnostic& finding, const logs::Stream& stream, const logs::Event& event) {
  finding.file = stream.file;
  finding.line = static_cast<int>(std::min<Int>(event.line, std::numeric_limits<int>::max()));
  finding.column = 1;
  if (finding.severity != Severity::Note) {
    finding.excerpt = formatted("  {} | {}", event.line, event.text);
  }
}

std::string nameOfStream(const logs::Stream& stream) {
  return stream.sender.empty() ? printable(stream.file) : stream.sender;
}

std::string whatItSays(const Lead& lead) {
  return lead.signature() != nullptr
             ? logs::firstFilledIn(lead.signature()->says, lead.sighting->values)
             : lead.event().message;
}

Diagnostic findingOfLead(const Lead& lead, const logs::Values& values, Severity severity) {
  Diagnostic finding =
      findingOf("unknown-failure", "moeconf does not know this error: " + lead.event().message);

  if (const logs::Signature* signature = lead.signature()) {
    finding.rule = signature->id;
    finding.message = logs::firstFilledIn(signature->says, values);
    finding.help = logs::firstFilledIn(signature->help, values);
    if (signature->kind == logs::SignatureKind::Vague) {
      finding.message += ", and moeconf does not know why";
    }
  } else if (lead.weight == Lead::Weight::Wrapper) {
    finding.message =
        "a server died, and moeconf finds no cause in the logs: " + lead.event().message;
    finding.help =
        "give triage the logs of all hosts from their start; dmesg shows a process that "
        "the kernel killed for lack of memory";
  } else {
    finding.help = "read the lines before it, and look it up in the engine's issues";
  }

  finding.severity = severity;
  placeAt(finding, *lead.stream, lead.event());
  if (!lead.stream->sender.empty()) {
    finding.notes.push_back("the line is from " + lead.stream->sender);
  }
  if (lead.isAfterStart()) {
    finding.message = "after a good start, " + finding.message;
    finding.notes.push_back(
        formatted("the server was ready at line {}", lead.attempt->ready->line));
  }
  return finding;
}

/// Nothing for a line that nobody repeats.
std::optional<std::string> spreadNote(const logs::Spread& spread) {
  const Int count = spread.ranks > 0 ? spread.ranks : spread.otherProcesses;
  const std::string inLogs = spread.logs > 1 ? formatted(", in {} logs", spread.logs) : "";
  if (spread.ranks > 0) {
    return formatted("{} {} it{}", counted(count, "rank"), count == 1 ? "reports" : "report",
                     inLogs);
  }
  return count > 1 ? std::optional(formatted("{} processes report it{}", count, inLogs))
                   : std::nullopt;
}

Diagnostic unfinishedFinding(const std::vector<const logs::Stream*>& streams) {
  const logs::Stream& first = *streams.front();
  Diagnostic finding =
      findingOf("unfinished-log",
                "a server begins to start here, but the log shows neither an error nor "
                "that it got ready");
  placeAt(finding, first, *first.latest.begin);
  finding.excerpt.clear();

  if (streams.size() > 1 || !first.sender.empty()) {
    Strings names;
    std::ranges::transform(streams, std::back_inserter(names),
                           [](const logs::Stream* each) { return nameOfStream(*each); });
    finding.notes.push_back("this holds for " + listed(names, "and"));
  }
  finding.help =
      "it may still load or wait for another node, or the kernel may have killed it: see dmesg";
  return finding;
}

/// "45.69 GiB in the log, 44.90 estimated".
std::string besideEstimate(double logged, double estimated, int decimals, std::string_view unit) {
  return formatted("{:.{}f} {} in the log, {:.{}f} estimated", logged, decimals, unit, estimated,
                   decimals);
}

Strings comparisonNotes(const RoleComparison& each) {
  const std::string_view role = nameOf(each.role);
  const logs::Figures& logged = each.logged;
  const MemoryEstimate& estimated = each.estimated;
  if (estimated.verdict == Verdict::Unknown) {
    return {formatted("{} has no estimate, which would need {}", role, estimated.unknownBecause)};
  }

  Strings notes;
  if (logged.weightsGiB) {
    notes.push_back(
        formatted("{} weights: {}", role,
                  besideEstimate(*logged.weightsGiB, estimated.weights / kGibibyte, 2, "GiB")));
  }
  if (logged.cacheGiB) {
    notes.push_back(
        formatted("{} KV cache: {}", role,
                  besideEstimate(*logged.cacheGiB, estimated.kvBudget / kGibibyte, 2, "GiB")));
  }
  if (each.calibratedCacheGiB) {
    notes.back() += formatted(", {:.2f} with the calibration", *each.calibratedCacheGiB);
  }
  if (logged.cacheTokens) {
    notes.push_back(
        formatted("{} KV cache: {}", role,
                  besideEstimate(*logged.cacheTokens, real(estimated.kvTokens), 0, "tokens")));
  }
  return notes;
}

}  // namespace

Diagnostic failureFinding(const logs::Verdict& verdict) {
  const Lead& failure = verdict.failure.value();
  Diagnostic finding = findingOfLead(failure, verdict.values, Severity::Error);

  if (const auto note = spreadNote(verdict.spread)) {
    finding.notes.push_back(*note);
  }
  const logs::Attempt& latest = failure.stream->latest;
  if (failure.attempt != &latest && latest.begin) {
    finding.notes.push_back(formatted("a server starts again at line {}", latest.begin->line));
  }

  for (const Lead& other : verdict.besides) {
    finding.notes.push_back(
        formatted("{} at {}:{}: {}",
                  other.weight == Lead::Weight::Cause ? "another cause is" : "an earlier error is",
                  printable(other.stream->file), other.event().line, whatItSays(other)));
  }
  return finding;
}

Diagnostic warningFinding(const Lead& lead) {
  return findingOfLead(lead, lead.sighting->values, Severity::Warning);
}

Diagnostic earlierFailureFinding(const Lead& lead) {
  Diagnostic finding =
      findingOf("other-launch", "an earlier start failed here: " + whatItSays(lead));
  placeAt(finding, *lead.stream, lead.event());
  return finding;
}

std::vector<Diagnostic> outcomeFindings(const logs::Verdict& verdict, const std::string& file) {
  std::vector<Diagnostic> findings;
  if (!verdict.unfinished.empty()) {
    findings.push_back(unfinishedFinding(verdict.unfinished));
  }

  if (!verdict.started.empty()) {
    const logs::Stream& first = *verdict.started.front();
    Diagnostic started = findingOf(
        "started", verdict.started.size() == 1
                       ? "the server started"
                       : formatted("the servers of {} logs started", verdict.started.size()));
    placeAt(started, first, *first.latest.ready);
    findings.push_back(std::move(started));
  }

  if (findings.empty()) {
    Diagnostic nothing =
        findingOf("unfinished-log", "found neither an error nor the start of a server");
    nothing.file = file;
    nothing.help = "give triage the servers' own logs; a start script writes them below logPath";
    findings.push_back(std::move(nothing));
  }
  return findings;
}

Diagnostic calibrationFinding(const LogCalibration& calibration, const std::string& spec) {
  Diagnostic finding =
      findingOf("calibration", "the memory of one device, in the log and by the estimate");
  if (calibration.mismatch) {
    finding = findingOf("other-launch",
                        "the log does not seem to be of this spec: " + *calibration.mismatch);
    finding.help = "give the spec with which the servers were started";
  }
  finding.file = spec;

  for (const RoleComparison& each : calibration.roles) {
    std::ranges::move(comparisonNotes(each), std::back_inserter(finding.notes));
  }

  Strings values;
  for (const Node& value : calibration.values) {
    values.push_back(formatted("{}: {}", value.key(), toBareText(value)));
  }
  if (!values.empty()) {
    finding.help = formatted("in the spec, set calibration: {{{}}}", join(values, ", "));
  }
  return finding;
}

}  // namespace moeconf
