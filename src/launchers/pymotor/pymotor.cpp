#include "launchers/pymotor/pymotor.hpp"

#include "catalog/catalog.hpp"
#include "document/print.hpp"
#include "launch/completing.hpp"
#include "launchers/deploy_script.hpp"
#include "rules/rules.hpp"
#include "runtimes/vllm/placement.hpp"
#include "runtimes/vllm/role_flags.hpp"

namespace moeconf::pymotor {
namespace {

void dpRank(const Deployment& deployment, const Role& role, Findings& findings) {
  if (!role.devices() || !layoutHolds(deployment, role) || !vllm::packsIntoNodes(role)) {
    return;
  }

  const Int rankDevices = *role.groupDevices();
  if (rankDevices <= *role.devicesPerNode) {
    return;
  }
  const Int pods = rankDevices / *role.devicesPerNode;
  if (*role.cp % pods == 0 && countIn(role.options["nnodes"]).is(pods)) {
    return;
  }

  const bool mayWorkAnyway = role.options["enable-multi-endpoints"].present() ||
                             role.options["distributed-executor-backend"].text() == "ray";
  findings
      .add("dp-rank", {role.tp, role.pp, role.cp},
           formatted("{} has ranks of {} devices, but in PyMotor only cp, with nnodes, spreads a "
                     "rank over pods",
                     role.name(), rankDevices))
      .warningIf(mayWorkAnyway)
      .help(formatted("keep tp × pp at {} or less, or use the engine vllm", *role.devicesPerNode));
}

class PyMotor final : public Launcher {
 public:
  std::string_view name() const override { return "pymotor"; }

  void complete(Deployment& deployment, Findings& findings) const override {
    constexpr std::string_view kTarget = "PyMotor";

    deployment.ports.rpc.fill(Count(builtIn("launchers/pymotor/defaults.json")["rpc port"]));
    for (const auto& [key, port] : {std::pair("ports.http", deployment.ports.http),
                                    std::pair("ports.proxy", deployment.ports.proxy)}) {
      refuse(port.origin, key, kTarget,
             "remove it; the deploy script's services expect the coordinator on port 1025",
             findings);
    }
    if (deployment.mounts.size() > 0) {
      refuse(deployment.mounts.origin, "mounts", kTarget, "put the files under model.mount",
             findings);
    }
    for (const Role& role : deployment.roles) {
      if (role.launch.is(Launch::Internal)) {
        refuse(role.launch.origin, "launch: internal", kTarget,
               "remove it; each rank gets its own process", findings);
      }
    }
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

  // Its reader leaves nothing but the runtime's values and what `diff` compares as it is.
  void keepMeaning(Deployment& /*deployment*/) const override {}
  void addSpecKeys(const Deployment& /*deployment*/, Node& /*spec*/) const override {}

  Node asWritten(Node file) const override { return pymotor::asWritten(std::move(file)); }

  const Scaler* scaler() const override { return nullptr; }
};

}  // namespace

const Launcher& launcher() {
  static const PyMotor kLauncher;
  return kLauncher;
}

std::string_view routerFor(const Deployment& deployment) {
  if (deployment.isMixed()) {
    return "single_node";
  }
  return deployment.kvConnector.is(std::string(vllm::kLayerwiseConnector)) ? "pd_separate"
                                                                           : "cpcd_separate";
}

std::string_view sectionName(RoleKind role) {
  return role == RoleKind::Mixed ? "union" : nameOf(role);
}
std::string_view podPrefix(RoleKind role) {
  return role == RoleKind::Mixed ? "hybrid" : nameOf(role).substr(0, 1);
}

}  // namespace moeconf::pymotor
