#include "launchers/mindie_deploy/mindie_deploy.hpp"

#include "document/path.hpp"
#include "document/print.hpp"
#include "launch/completing.hpp"
#include "launchers/deploy_script.hpp"
#include "launchers/mindie_deploy/layout.hpp"
#include "launchers/mindie_deploy/rules.hpp"
#include "launchers/mindie_deploy/scaling.hpp"
#include "launchers/mindie_deploy/server_tls.hpp"
#include "launchers/mindie_deploy/tls.hpp"

namespace moeconf::mindie_deploy {
namespace {

class MindIEDeploy final : public Launcher {
 public:
  std::string_view name() const override { return "mindie-deploy"; }

  void complete(Deployment& deployment, Findings& findings) const override {
    if (const Role* prefill = deployment.role(RoleKind::Prefill)) {
      refuse(prefill->maxIterTimes.origin, "prefill.maxIterTimes",
             "MindIE, whose deploy script overwrites it", "use decode.maxIterTimes", findings);
    }
    refuseSecondCaFolders(deployment.tls, findings);
  }

  Files write(const Deployment& deployment, const LaunchPlan& plan,
              Findings& findings) const override {
    return mindie_deploy::write(deployment, plan, findings);
  }

  std::vector<NextStep> nextSteps(const Deployment& deployment, const LaunchPlan& /*plan*/,
                                  const std::string& folder) const override {
    const std::string config = joinPath(*deployment.deployDir, std::string(kConfigFile));
    std::vector<NextStep> steps = certificateSteps(deployment);
    steps.push_back(copyStep(deployment, folder, "MindIE's deploy_scripts"));
    steps.push_back(namespaceStep(deployment));
    steps.push_back({"python3 deploy_ac_job.py --user_config_path " + shellWord(config)});
    return steps;
  }

  bool recognises(const File& file, const Runtime& /*runtime*/) const override {
    return mindie_deploy::recognises(file);
  }

  std::vector<Deployment> read(const Files& files, const Runtime& /*runtime*/,
                               const ReadContext& context) const override {
    return mindie_deploy::read(files, context);
  }

  void check(const Deployment& deployment, Findings& findings) const override {
    checkRules(deployment, findings);
  }

  void keepMeaning(Deployment& deployment) const override {
    mindie_deploy::keepMeaning(deployment);
  }

  void addSpecKeys(const Deployment& deployment, Node& spec) const override {
    mindie_deploy::addSpecKeys(deployment, spec);
  }

  Node asWritten(Node file) const override { return scaler()->withoutState(std::move(file)); }

  const Scaler* scaler() const override { return &mindie_deploy::scaler(); }
  const Wrapper* wrapper() const override { return nullptr; }
};

}  // namespace

mindie::Defaults scriptDefaults(const Deployment& deployment) {
  return {"launchers/mindie-deploy/defaults.json", deployment};
}

const Launcher& launcher() {
  static const MindIEDeploy kLauncher;
  return kLauncher;
}

}  // namespace moeconf::mindie_deploy
