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
  const FileAccount& account = report.account;
  if (!account.checked.empty()) {
    text += counted(std::ssize(account.checked), "file") + ": ";
  }

  text += summaryText(summarise(report.diagnostics));
  if (!account.passedOver.empty()) {
    text += formatted("; {} passed over", account.passedOver.size());
  }
  return text + "\n";
}

Node checkTree(const CheckReport& report) {
  Node passedOver = Node::array();
  for (const PassedOver& each : report.account.passedOver) {
    const PassedOverPath entry = published(each);
    passedOver.push(
        Node::object({{"file", entry.path}, {"reason", entry.reason}, {"message", entry.message}}));
  }

  const Strings checked = checkedPaths(report.account);
  Node tree = jsonReport(report.diagnostics);
  tree.set("checked", Node::array({checked.begin(), checked.end()}));
  tree.set("passedOver", std::move(passedOver));
  return tree;
}

void printCheckReport(const CheckReport& report, Format format) {
  switch (format) {
    case Format::Json:
      printTree(checkTree(report), Format::Json);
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

  const CheckReport report = check(request, session.workspace(), session.findings);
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
    .summary = "Check specs, an engine's files and scripts, or inventories",
    .operands = {.usage = "[FILE|DIR...]", .most = Operands::kUnlimited},
    .example = "moeconf check deployed/ --model deepseek-r1 --quantization w8a8",
    .ownFlags = kCheckFlags,
    .takesSpecFlags = true,
    .run = runCheck,
};

}  // namespace moeconf::cli
