#include "pipeline/scale.hpp"

#include "document/print.hpp"
#include "pipeline/check.hpp"
#include "pipeline/diff.hpp"
#include "pipeline/engine.hpp"

namespace moeconf {
namespace {

Strings scalableDeployments() {
  Strings subjects;
  for (const Launcher* launcher : launchers()) {
    if (const Scaler* scaler = launcher->scaler()) {
      subjects.emplace_back(scaler->subject());
    }
  }
  return subjects;
}

}  // namespace

void scaleRunning(Compiled& compiled, const std::string& runningPath, const Workspace& workspace,
                  Findings& findings) {
  const Origin flag = Origin::named("--running", Standing::Flag);
  const Deployment& wanted = compiled.effective;
  const Scaler* scaler = launcherOf(wanted).scaler();
  if (scaler == nullptr) {
    findings.add("running-mismatch", {flag},
                 formatted("only {} scales through its files", listed(scalableDeployments())));
    return;
  }
  // The service runs, so what the rules think of its file no longer matters, if all of it can be
  // read.
  Findings reading;
  const auto running =
      loadSubject({.paths = {runningPath},
                   .settings = {{"--engine-version", "engineVersion", *wanted.engineVersion}}},
                  workspace, reading);
  if (!running || leftValuesUnread(reading)) {
    return findings.adopt(std::move(reading));
  }
  const auto file = std::ranges::find_if(
      running->files, [&](const File& each) { return scaler->serviceId(each.tree).has_value(); });
  if (file == running->files.end()) {
    findings
        .add("running-mismatch", {flag},
             formatted("{} has no {}, so it is not the file of a running service", runningPath,
                       scaler->idKey()))
        .help(formatted("name the {} that the deploy script last ran with and rewrote",
                        scaler->stateFile()));
    return;
  }
  Node& config = compiled.files.front().tree;
  std::set<std::string> reported;
  for (const Change& change : diff(running->deployment, wanted).changes) {
    if (change.action == Action::Scale) {
      continue;
    }
    if (scaler->keepsRunningValue(change.path) && !change.to.origin.fromUser() &&
        change.from.present()) {
      config.setAt("/" + replaced(change.path, ".", "/"), change.from);
      continue;
    }
    // One line, such as a variable for all roles, may reach several sections.
    const Node& blamed = change.to.origin.fromUser() ? change.to : change.from;
    if (!reported.insert(blamed.origin.describe() + std::string(split(change.path, ".").back()))
             .second) {
      continue;
    }
    const auto text = [](const Node& value) {
      return value.present() ? toCompactJson(value) : "not set";
    };
    findings
        .add("running-mismatch", {blamed},
             formatted("{} is {} in the running service, but would be {}", change.path,
                       text(change.from), text(change.to)))
        .help(
            "only instance counts may change, or old and new instances would differ; moeconf "
            "import gives a "
            "matching spec");
  }
  const bool resizes = scaler->writeStep(config, file->tree);
  if (reported.empty() && !resizes) {
    findings.add("already-deployed", {flag},
                 "the service already has this size, so there is nothing to deploy");
  }
}

}  // namespace moeconf
