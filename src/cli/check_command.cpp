#include "cli/console.hpp"
#include "cli/session.hpp"
#include "pipeline/report.hpp"

namespace moeconf::cli {
namespace {

constexpr Flag kCheckFormat = formatFlag("text|json|sarif|github");
constexpr Flag kStrictFlag{.name = "--strict", .help = "Fail on warnings too"};
constexpr std::array kCheckFlags{kCheckFormat, kStrictFlag, kVariableFlag};

std::string checkText(const CheckReport& report) {
  std::string text = textReport(report.diagnostics, usesColour(Stream::Data));
  if (report.files > 0) {
    text += counted(static_cast<Int>(report.files), "file") + ": ";
  }
  return text + summaryText(summarise(report.diagnostics)) + "\n";
}

void printCheckReport(const CheckReport& report, Format format) {
  switch (format) {
    case Format::Json:
      printTree(jsonReport(report.diagnostics), Format::Json);
      break;
    case Format::Sarif:
      printTree(sarifReport(report.diagnostics, MOECONF_VERSION), Format::Json);
      break;
    case Format::Github:
      printData(githubReport(report.diagnostics));
      break;
    default:
      printData(checkText(report));
  }
}

Exit runCheck(Session& session) {
  const Arguments& arguments = session.arguments;
  const Request request = requestOf(arguments);
  if (request.paths.empty() && request.settings.empty() && request.overlays.empty()) {
    throw Failure("check needs a file, a folder, or - for standard input");
  }

  const CheckReport report = check(request, session.workspace());
  printCheckReport(report, arguments.format(kCheckFormat));

  const Exit status = exitStatusOf(report.diagnostics);
  const bool failsOnWarnings =
      arguments.has(kStrictFlag) && summarise(report.diagnostics).warnings > 0;
  if (status == Exit::Fine && failsOnWarnings) {
    return Exit::InputErrors;
  }
  return status;
}

}  // namespace

constexpr Command kCheckCommand{
    .name = "check",
    .summary = "Check specs, or an engine's files and scripts",
    .operands = {.usage = "[FILE|DIR...]", .most = Operands::kUnlimited},
    .example = "moeconf check deployed/ --model deepseek-r1 --quantization w8a8",
    .ownFlags = kCheckFlags,
    .takesSpecFlags = true,
    .run = runCheck,
};

}  // namespace moeconf::cli
