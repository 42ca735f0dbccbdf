#include "pipeline/scale.hpp"

#include "document/print.hpp"
#include "engines/mindie/live.hpp"
#include "pipeline/check.hpp"
#include "pipeline/diff.hpp"

namespace moeconf {

void scaleRunning(Compiled& compiled, const std::string& runningPath, const Workspace& workspace,
                  Findings& findings) {
  const Origin flag = Origin::named("--running", Standing::Flag);
  const Deployment& wanted = compiled.effective;
  if (wanted.runtime().name != "mindie" || wanted.isMixed()) {
    findings.add("running-mismatch", {flag},
                 "only a MindIE prefill/decode deployment scales through its files");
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
      running->files, [](const File& each) { return !mindie::modelIdOf(each.tree).empty(); });
  if (file == running->files.end()) {
    findings
        .add("running-mismatch", {flag},
             formatted("{} has no model_id, so it is not the file of a running service",
                       runningPath))
        .help("name the user_config.json that the deploy script last ran with and rewrote");
    return;
  }
  Node& config = compiled.files.front().tree;
  std::set<std::string> reported;
  for (const Change& change : diff(running->deployment, wanted).changes) {
    if (change.action == Action::Scale) {
      continue;
    }
    // Scaling does not restart the coordinator, so where moeconf only has other defaults for it,
    // its own values stay.
    const bool ourDefault =
        oneOf(change.path, {"mindie_ms_coordinator_config.request_limit.max_requests",
                            "mindie_ms_coordinator_config.exception_config.infer_timeout"});
    if (ourDefault && !change.to.origin.fromUser() && change.from.present()) {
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
  mindie::writeScaleStep(config, file->tree);
  if (reported.empty() && config.at("/deploy_config/p_instances_scale_num").integer() == 0 &&
      config.at("/deploy_config/d_instances_scale_num").integer() == 0) {
    findings.add("already-deployed", {flag},
                 "the service already has this size, so there is nothing to deploy");
  }
}

}  // namespace moeconf
