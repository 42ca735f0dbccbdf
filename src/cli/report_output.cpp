#include "cli/report_output.hpp"

#include "cli/console.hpp"
#include "cli/session.hpp"
#include "document/unicode.hpp"
#include "pipeline/report.hpp"

namespace moeconf::cli {
namespace {

std::string framedText(const std::vector<Diagnostic>& diagnostics, const ReportFrame& frame) {
  std::string text = textReport(diagnostics, usesColour(Stream::Data));
  if (!frame.subject.empty()) {
    text += printable(frame.subject) + ": ";
  }
  return text + summaryText(summarise(diagnostics)) + frame.remark + "\n";
}

Node framedTree(const std::vector<Diagnostic>& diagnostics, const ReportFrame& frame) {
  Node tree = jsonReport(diagnostics);
  for (const Node& field : frame.fields) {
    tree.set(field.key(), field);
  }
  return tree;
}

}  // namespace

ReportFrame frameOfFiles(const Strings& checked, const std::vector<PassedOver>& passedOver) {
  return {.remark = passedOver.empty() ? "" : formatted("; {} passed over", passedOver.size()),
          .fields = Node::object({{"checked", Node::array({checked.begin(), checked.end()})},
                                  {"passedOver", passedOverTree(passedOver)}})};
}

Exit printReport(const std::vector<Diagnostic>& diagnostics, const ReportFrame& frame,
                 const Arguments& arguments) {
  switch (arguments.format(kReportFormat)) {
    case Format::Json:
      printTree(framedTree(diagnostics, frame), Format::Json);
      break;
    case Format::Sarif:
      printTree(sarifReport(diagnostics, MOECONF_VERSION), Format::Json);
      break;
    case Format::Github:
      printData(githubReport(diagnostics));
      break;
    default:
      printData(framedText(diagnostics, frame));
  }

  const Exit status = exitStatusOf(diagnostics);
  const bool failsOnWarnings = arguments.has(kStrictFlag) && summarise(diagnostics).warnings > 0;
  return status == Exit::Fine && failsOnWarnings ? Exit::InputErrors : status;
}

}  // namespace moeconf::cli
