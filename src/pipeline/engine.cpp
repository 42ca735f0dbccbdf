#include "pipeline/engine.hpp"

#include "launch/launch_values.hpp"
#include "pipeline/patch.hpp"

namespace moeconf {
namespace {

std::vector<const Launcher*> launchersOf(const EngineFacts& engine) {
  std::vector<const Launcher*> found{&launcherOf(*engine.splitLauncher)};
  if (engine.mixedLauncher->name != engine.splitLauncher->name) {
    found.push_back(&launcherOf(*engine.mixedLauncher));
  }
  return found;
}

}  // namespace

void completeDeployment(Deployment& deployment, Findings& findings) {
  if (const Wrapper* wrapper = launcherOf(deployment).wrapper()) {
    wrapper->addNodes(deployment);
  }

  refuseOptionForms(deployment, findings);
  runtimeOf(deployment).complete(deployment, findings);
  refuseVariableForms(deployment, findings);
  checkPlainTexts(deployment, findings);
  launcherOf(deployment).complete(deployment, findings);
}

Files writeFiles(const Deployment& deployment, const LaunchPlan& plan, const Node& patch,
                 Findings& findings) {
  const Launcher& launcher = launcherOf(deployment);
  Files files = launcher.write(deployment, plan, findings);
  applyPatch(patch, files, findings);
  if (launcher.wrapper() == nullptr) {
    return files;
  }

  // The containers follow the patched scripts.
  Files outer = launcher.wrapper()->wrap(deployment, plan, files);
  applyPatch(patch, outer, findings);

  const bool holdsMainFile = !files.empty() && files.front().isEmbedded;
  files.insert(holdsMainFile ? files.begin() : files.end(), std::make_move_iterator(outer.begin()),
               std::make_move_iterator(outer.end()));
  return files;
}

std::vector<NextStep> nextSteps(const Deployment& deployment, const LaunchPlan& plan,
                                const std::string& folder) {
  return launcherOf(deployment).nextSteps(deployment, plan, folder);
}

bool engineRecognises(const EngineFacts& engine, const File& file) {
  const Runtime& runtime = runtimeOf(*engine.runtime);
  return std::ranges::any_of(launchersOf(engine), [&](const Launcher* launcher) {
    return launcher->recognises(file, runtime);
  });
}

std::vector<Deployment> readDeployments(const Files& files, const ReadContext& context) {
  const Runtime& runtime = runtimeOf(context.known);

  std::vector<Deployment> found;
  for (const Launcher* launcher : launchersOf(context.known.engine)) {
    std::ranges::move(launcher->read(files, runtime, context), std::back_inserter(found));
  }
  return found;
}

void keepMeaning(Deployment& deployment) {
  runtimeOf(deployment).keepMeaning(deployment);
  launcherOf(deployment).keepMeaning(deployment);
}

void addSpecKeys(const Deployment& deployment, Node& spec) {
  runtimeOf(deployment).addSpecKeys(deployment, spec);
  launcherOf(deployment).addSpecKeys(deployment, spec);
}

}  // namespace moeconf
