#include "cli/report_output.hpp"
#include "cli/session.hpp"
#include "cli/table.hpp"
#include "pipeline/triage.hpp"

namespace moeconf::cli {
namespace {

constexpr Flag kLaunchSpecFlag{.name = "--spec",
                               .value = "FILE",
                               .help = "The launch's spec: to name its keys, and to calibrate"};
constexpr Flag kLogRoleFlag{.name = "--role",
                            .value = "prefill|decode",
                            .help = "The role of logs that do not tell theirs"};
constexpr std::array kTriageFlags{kLaunchSpecFlag, kLogRoleFlag, kReportFormat, kStrictFlag};

ReportFrame frameOfTriage(const TriageReport& report) {
  const LogAccount& account = report.account;

  ReportFrame frame = frameOfFiles(account.read, account.passedOver);
  merge(frame.fields, report.fields, Nulls::Keep);
  if (!account.read.empty()) {
    frame.subject =
        formatted("{} {} in {}", withCommas(account.lines), account.lines == 1 ? "line" : "lines",
                  counted(std::ssize(account.read), "log"));
  }
  return frame;
}

Exit runTriage(Session& session) {
  const Arguments& arguments = session.arguments;
  const TriageRequest request{
      .logs = requestOf(arguments),
      .spec = arguments.value(kLaunchSpecFlag),
      .role = enumNamed<RoleKind>(arguments.value(kLogRoleFlag).value_or(""))};
  if (request.logs.paths.empty()) {
    throw Failure("triage needs a log, a folder, or - for standard input");
  }
  if (request.spec == "-" && holds(request.logs.paths, "-")) {
    throw Failure("standard input cannot be both the spec and a log");
  }

  const TriageReport report = triage(request, session.workspace());
  return printReport(report.diagnostics, frameOfTriage(report), arguments);
}

}  // namespace

constexpr Command kTriageCommand{
    .name = "triage",
    .summary = "Find in logs why a launch failed, and what to change",
    .operands = {.usage = "LOG|DIR...", .most = Operands::kUnlimited},
    .example = "docker logs r1-servers 2>&1 | moeconf triage - --spec prod.yaml",
    .ownFlags = kTriageFlags,
    .takesSpecFlags = true,
    .run = runTriage,
};

}  // namespace moeconf::cli
