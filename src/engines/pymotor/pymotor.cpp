#include "engines/pymotor/pymotor.hpp"

#include "catalog/catalog.hpp"
#include "document/print.hpp"
#include "engines/common.hpp"
#include "engines/vllm/role_flags.hpp"
#include "engines/vllm/vllm.hpp"
#include "rules/rules.hpp"

namespace moeconf::pymotor {
namespace {

class PyMotor final : public Engine {
 public:
  std::string_view name() const override { return "pymotor"; }

  void complete(Deployment& deployment, Findings& findings) const override {
    constexpr std::string_view kTarget = "PyMotor";
    vllm::completeRoles(deployment, *this, findings);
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
  std::optional<std::string> typedKeyFor(std::string_view pointer) const override {
    return vllm::typedKeyFor(pointer);
  }
  Files write(const Deployment& deployment, Findings& /*findings*/) const override {
    return pymotor::write(deployment);
  }

  Strings nextSteps(const Deployment& deployment, const std::string& folder) const override {
    return {formatted("kubectl create namespace {}", shellWord(*deployment.jobId)),
            copyStep(deployment, folder, "PyMotor's examples/deployer"),
            formatted("python3 deploy.py --config_dir {}", shellWord(*deployment.deployDir))};
  }

  bool recognises(const File& file) const override {
    return file.format == FileFormat::Json && (isUserConfig(file.tree) || isEnvConfig(file.tree));
  }
  std::vector<Deployment> read(const Files& files, const ReadContext& context) const override {
    return pymotor::read(files, context);
  }

  Node asWritten(Node file) const override { return pymotor::asWritten(std::move(file)); }
  void keepMeaning(Deployment& deployment) const override { vllm::keepMeaning(deployment); }

  void tune(Deployment& deployment, const Reader& /*reader*/) const override {
    vllm::tune(deployment);
  }
  void check(const Deployment& deployment, const Reader& reader,
             Findings& findings) const override {
    vllm::engine().check(deployment, reader, findings);
  }
};

}  // namespace

const Engine& engine() {
  static const PyMotor kEngine;
  return kEngine;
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
