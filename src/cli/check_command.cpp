#include "cli/console.hpp"
#include "cli/session.hpp"
#include "pipeline/report.hpp"

namespace moeconf::cli {

Exit runCheck(Session& session) {
  const Request request = session.request();
  if (request.paths.empty() && request.settings.empty() && request.overlays.empty()) {
    throw Failure("check needs a file, a folder, or - for standard input");
  }
  const CheckReport report = check(request, session.workspace());
  const std::vector<Diagnostic>& diagnostics = report.diagnostics;
  const Summary summary = summarise(diagnostics);
  const std::string format = session.arguments.value("--format", "text");
  if (format == "text") {
    const std::string files =
        report.files > 0 ? counted(static_cast<Int>(report.files), "file") + ": " : "";
    printData(textReport(diagnostics, usesColour(Stream::Data)) + files + summaryText(summary) +
              "\n");
  } else if (format == "github") {
    printData(githubReport(diagnostics));
  } else {
    printTree(
        format == "sarif" ? sarifReport(diagnostics, MOECONF_VERSION) : jsonReport(diagnostics),
        "json");
  }
  const bool strictlyFailed = session.arguments.has("--strict") && summary.warnings > 0;
  return std::max(Session::statusOf(diagnostics), strictlyFailed ? Exit::InputErrors : Exit::Fine);
}

}  // namespace moeconf::cli
