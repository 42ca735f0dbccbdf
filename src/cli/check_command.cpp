#include "cli/report_output.hpp"
#include "cli/session.hpp"

namespace moeconf::cli {
namespace {

constexpr std::array kCheckFlags{kReportFormat, kStrictFlag, kVariableFlag};

ReportFrame frameOfCheck(const FileAccount& account) {
  ReportFrame frame = frameOfFiles(checkedPaths(account), account.passedOver);
  if (!account.checked.empty()) {
    frame.subject = counted(std::ssize(account.checked), "file");
  }
  return frame;
}

Exit runCheck(Session& session) {
  const Arguments& arguments = session.arguments;
  const Request request = requestOf(arguments);
  if (request.paths.empty() && request.settings.empty() && request.overlays.empty()) {
    throw Failure("check needs a file, a folder, or - for standard input");
  }

  const CheckReport report = check(request, session.workspace(), session.findings);
  return printReport(report.diagnostics, frameOfCheck(report.account), arguments);
}

}  // namespace

constexpr Command kCheckCommand{
    .name = "check",
    .summary = "Check specs, an engine's files and scripts, or inventories",
    .operands = {.usage = "[FILE|DIR...]", .most = Operands::kUnlimited},
    .example = "moeconf check deployed/ --model deepseek-r1 --quantization w8a8",
    .ownFlags = kCheckFlags,
    .takesSpecFlags = true,
    .run = runCheck,
};

}  // namespace moeconf::cli
