#include "pipeline/scale.hpp"

#include <set>

#include "document/print.hpp"
#include "pipeline/check.hpp"
#include "pipeline/diff.hpp"
#include "pipeline/engine.hpp"

namespace moeconf {
namespace {

Origin runningFlag() {
  return Origin::named("--running", Standing::Flag);
}

void reportCannotScale(Findings& findings) {
  Strings scalable;
  for (const Launcher* launcher : launchers()) {
    if (const Scaler* scaler = launcher->scaler()) {
      scalable.emplace_back(scaler->subject());
    }
  }

  findings.add("running-mismatch", {runningFlag()},
               formatted("only {} scales through its files", listed(scalable)));
}

/// The service already runs, so findings about its files are reported only if some value could not
/// be read. The result is then empty.
std::optional<Subject> loadRunningService(const std::string& path, const std::string& engineVersion,
                                          const Workspace& workspace, Findings& findings) {
  const Setting version{
      .flag = "--engine-version", .path = "engineVersion", .value = engineVersion};
  const Request request{.paths = {path}, .settings = {version}};

  Findings reading;
  std::optional<Subject> running = loadSubject(request, workspace, reading);
  if (!running || leftValuesUnread(reading)) {
    findings.adopt(std::move(reading));
    return std::nullopt;
  }
  return running;
}

/// Null if no file has a service's id.
const File* findStateFile(const Files& files, const Scaler& scaler) {
  const auto found = std::ranges::find_if(
      files, [&](const File& file) { return scaler.serviceId(file.tree).has_value(); });
  return found == files.end() ? nullptr : &*found;
}

void reportNotRunning(const std::string& path, const Scaler& scaler, Findings& findings) {
  findings
      .add("running-mismatch", {runningFlag()},
           formatted("{} has no {}, so it is not the file of a running service", path,
                     scaler.idKey()))
      .help(formatted("name the {} that the deploy script last ran with and rewrote",
                      scaler.stateFile()));
}

/// Whether the new value is only a default of ours, which the running value may replace.
bool runningValueWins(const Change& change, const Scaler& scaler) {
  const bool isOurDefault = !change.to.origin.fromUser();
  return isOurDefault && change.from.present() && scaler.keepsRunningValue(change.path);
}

/// Writes the running values that win into `file`. Returns the changes that scaling cannot make.
std::vector<Change> keepRunningValues(std::vector<Change> changes, const Scaler& scaler,
                                      Node& file) {
  std::vector<Change> mismatches;
  for (Change& change : changes) {
    if (change.action == Action::Scale) {
      continue;
    }
    if (runningValueWins(change, scaler)) {
      file.setAt("/" + replaced(change.path, ".", "/"), std::move(change.from));
    } else {
      mismatches.push_back(std::move(change));
    }
  }
  return mismatches;
}

std::string valueOrNotSet(const Node& value) {
  if (!value.present()) {
    return "not set";
  }
  return toCompactJson(value);
}

void reportMismatches(const std::vector<Change>& mismatches, Findings& findings) {
  // One line, such as a variable for all roles, may reach several sections. It is reported once.
  std::set<std::string> reported;

  for (const Change& change : mismatches) {
    const Node& blamed = change.to.origin.fromUser() ? change.to : change.from;
    const std::string lastKey(split(change.path, ".").back());
    const bool isFirst = reported.insert(blamed.origin.describe() + lastKey).second;
    if (!isFirst) {
      continue;
    }

    const Change shown = withoutSecrets(change);
    findings
        .add("running-mismatch", {blamed},
             formatted("{} is {} in the running service, but would be {}", change.path,
                       valueOrNotSet(shown.from), valueOrNotSet(shown.to)))
        .help(
            "only instance counts may change, or old and new instances would differ; "
            "moeconf import gives a matching spec");
  }
}

}  // namespace

void scaleRunning(Compiled& compiled, const std::string& runningPath, const Workspace& workspace,
                  Findings& findings) {
  const Deployment& wanted = compiled.effective;
  const Scaler* scaler = launcherOf(wanted).scaler();
  if (scaler == nullptr) {
    reportCannotScale(findings);
    return;
  }

  std::optional<Subject> running =
      loadRunningService(runningPath, *wanted.engineVersion, workspace, findings);
  if (!running) {
    return;
  }

  const File* stateFile = findStateFile(running->files, *scaler);
  if (stateFile == nullptr) {
    reportNotRunning(runningPath, *scaler, findings);
    return;
  }

  Node& mainFile = compiled.files.front().tree;
  Difference difference = diff(std::move(running->deployment), wanted);
  const std::vector<Change> mismatches =
      keepRunningValues(std::move(difference.changes), *scaler, mainFile);
  reportMismatches(mismatches, findings);

  const bool resizes = scaler->writeStep(mainFile, stateFile->tree);
  if (!resizes && mismatches.empty()) {
    findings.add("already-deployed", {runningFlag()},
                 "the service already has this size, so there is nothing to deploy");
  }
}

}  // namespace moeconf
