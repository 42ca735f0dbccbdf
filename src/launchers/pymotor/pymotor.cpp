#include "launchers/pymotor/pymotor.hpp"

#include "catalog/catalog.hpp"
#include "document/print.hpp"
#include "launchers/deploy_script.hpp"
#include "launchers/pymotor/rules.hpp"

namespace moeconf::pymotor {
namespace {

class PyMotor final : public Launcher {
 public:
  std::string_view name() const override { return "pymotor"; }

  void complete(Deployment& deployment, Findings& findings) const override {
    deployment.ports.rpc.fill(Count(builtInDefaults()["rpc port"]));
    unsupportedValue(deployment, findings);
  }

  Files write(const Deployment& deployment, const LaunchPlan& plan,
              Findings& /*findings*/) const override {
    return pymotor::write(deployment, plan);
  }

  std::vector<NextStep> nextSteps(const Deployment& deployment, const LaunchPlan& /*plan*/,
                                  const std::string& folder) const override {
    return {namespaceStep(deployment),
            copyStep(deployment, folder, "PyMotor's examples/deployer"),
            {"python3 deploy.py --config_dir " + shellWord(*deployment.deployDir)}};
  }

  bool recognises(const File& file, const Runtime& /*runtime*/) const override {
    return file.format == FileFormat::Json && (isUserConfig(file.tree) || isEnvConfig(file.tree));
  }

  std::vector<Deployment> read(const Files& files, const Runtime& /*runtime*/,
                               const ReadContext& context) const override {
    return pymotor::read(files, context);
  }

  void check(const Deployment& deployment, Findings& findings) const override {
    for (const Role& role : deployment.roles) {
      dpRank(deployment, role, findings);
    }
  }

  // The reader leaves only the runtime's values, and settings that `diff` compares as they are.
  void keepMeaning(Deployment& /*deployment*/) const override {}
  void addSpecKeys(const Deployment& /*deployment*/, Node& /*spec*/) const override {}

  Node asWritten(Node file) const override { return pymotor::asWritten(std::move(file)); }

  const Scaler* scaler() const override { return nullptr; }
  const Wrapper* wrapper() const override { return nullptr; }
};

}  // namespace

const Launcher& launcher() {
  static const PyMotor kLauncher;
  return kLauncher;
}

const Node& builtInDefaults() {
  return builtIn("launchers/pymotor/defaults.json");
}

}  // namespace moeconf::pymotor
