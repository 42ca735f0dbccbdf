#include "cli/console.hpp"
#include "cli/session.hpp"
#include "pipeline/import.hpp"

namespace moeconf::cli {

Exit runImport(Session& session) {
  Request request = session.request();
  if (request.paths.empty()) {
    throw Failure("import needs an engine's files, or their folder");
  }
  Findings& findings = session.findings;
  const Node flags = settingsTree(request.settings, findings);
  // These go into the spec, and say nothing about the files.
  std::erase_if(request.settings, [](const Setting& setting) {
    return oneOf(setting.path, {"name", "image", "hosts", "maxSeqLen", "model.path"});
  });
  const auto subject =
      findings.failed() ? std::nullopt : loadSubject(request, session.workspace(), findings);
  if (subject && subject->files.empty()) {
    throw Failure("that is a spec already");
  }
  // A file with mistakes still gives a spec, which is the better place to mend them.
  const Node spec = subject ? importSpec(*subject, flags, session.workspace(), findings) : Node();
  const Exit status = session.report();
  if (spec.present()) {
    printTree(spec, session.arguments.value("--format", "yaml"));
  }
  return status;
}

}  // namespace moeconf::cli
