#include "launchers/script/script.hpp"

#include "document/path.hpp"
#include "document/print.hpp"
#include "launch/start_scripts.hpp"

namespace moeconf::script {
namespace {

bool mentionsContainer(const Deployment& deployment) {
  return deployment.image || deployment.mounts.size() > 0 ||
         deployment.model.mount.origin.fromUser();
}

NextStep containerStep(const Deployment& deployment, const LaunchPlan& plan) {
  std::string volumes;
  for (const Mount& mount : plan.mounts) {
    volumes += " -v " + shellWord(mount.hostPath + ":" + mount.containerPath);
  }

  const std::string ofImage = deployment.image ? " of " + *deployment.image : "";
  return {formatted("start a container{} with the NPUs, that folder, --network host{}", ofImage,
                    volumes)};
}

class ScriptLauncher final : public Launcher {
 public:
  std::string_view name() const override { return "script"; }

  /// Scripts can say all that a plan holds.
  void complete(Deployment& /*deployment*/, Findings& /*findings*/) const override {}

  Files write(const Deployment& deployment, const LaunchPlan& plan,
              Findings& /*findings*/) const override {
    return writeStartScripts(deployment, plan);
  }

  std::vector<NextStep> nextSteps(const Deployment& deployment, const LaunchPlan& plan,
                                  const std::string& folder) const override {
    const Host& first = deployment.hosts.front();

    std::vector<NextStep> steps{copyToHostsStep(folder)};
    if (mentionsContainer(deployment)) {
      steps.push_back(containerStep(deployment, plan));
    }
    for (const std::string& preparation : plan.preparations) {
      steps.push_back({preparation});
    }
    steps.push_back(preflightStep(folder));
    steps.push_back({formatted("on each host, run hosts/<its name>/{}, such as {}", kStartScript,
                               joinPath(folder, hostFile(first, kStartScript)))});
    if (plan.proxy) {
      steps.push_back(
          {formatted("once all are ready, run {} on {}; clients use its port {}",
                     joinPath(folder, kProxyScript), first.name, *deployment.ports.proxy)});
    }
    return steps;
  }

  // The files are the runtime's own, so it reads them, and knows all that they mean.

  bool recognises(const File& file, const Runtime& runtime) const override {
    return runtime.recognises(file);
  }

  std::vector<Deployment> read(const Files& files, const Runtime& runtime,
                               const ReadContext& context) const override {
    return runtime.read(files, context);
  }

  void check(const Deployment& /*deployment*/, Findings& /*findings*/) const override {}
  void keepMeaning(Deployment& /*deployment*/) const override {}
  void addSpecKeys(const Deployment& /*deployment*/, Node& /*spec*/) const override {}
  Node asWritten(Node file) const override { return file; }
  const Scaler* scaler() const override { return nullptr; }
  const Wrapper* wrapper() const override { return nullptr; }
};

}  // namespace

const Launcher& launcher() {
  static const ScriptLauncher kLauncher;
  return kLauncher;
}

}  // namespace moeconf::script
