#include "engines/vllm/vllm.hpp"

#include "document/path.hpp"
#include "engines/common.hpp"
#include "engines/vllm/command_line.hpp"

namespace moeconf::vllm {
namespace {

class Vllm final : public Engine {
 public:
  std::string_view name() const override { return "vllm"; }

  void complete(Deployment& deployment, Findings& findings) const override {
    completeRoles(deployment, *this, findings);
    for (Role& role : deployment.roles) {
      if (deployment.hosts.size() < 2 || !role.env["HCCL_IF_IP"].present()) {
        continue;
      }
      findings
          .add("invalid-value", {role.env.take("HCCL_IF_IP")},
               "HCCL_IF_IP differs between hosts, so it cannot be set under env")
          .help("it is each host's address; patch can change hosts/<name>/env");
    }
    planPorts(deployment, findings);
  }
  std::optional<std::string> typedKeyFor(std::string_view pointer) const override {
    return vllm::typedKeyFor(pointer);
  }
  Files write(const Deployment& deployment, Findings& /*findings*/) const override {
    return vllm::write(deployment);
  }

  Strings nextSteps(const Deployment& deployment, const std::string& folder) const override {
    Strings steps = hostSteps(deployment, folder);
    if (!deployment.isMixed()) {
      steps.push_back(formatted("once all are ready, run {} on {}; clients use its port {}",
                                joinPath(folder, "proxy.sh"), deployment.hosts.front().name,
                                *deployment.ports.proxy));
    }
    return steps;
  }

  bool recognises(const File& file) const override {
    if (file.format == FileFormat::Json) {
      return isConfigFile(file.tree);
    }
    if (file.format == FileFormat::Env) {
      return file.tree["HCCL_IF_IP"].present();
    }
    return scriptLaunches(file, *this);
  }
  bool launches(const std::vector<Node>& words) const override {
    return serveArguments(words) || proxyArguments(words);
  }
  std::vector<Deployment> read(const Files& files, const ReadContext& context) const override {
    return vllm::read(files, context);
  }

  void addSpecKeys(const Deployment& deployment, Node& spec) const override {
    // So that a connector which no spec can name is refused, and not replaced by the default.
    if (deployment.kvConnector) {
      spec.set("kvConnector", deployment.kvConnector.node());
    }
    spec.set("patch", patchForImport(deployment));
  }
  void keepMeaning(Deployment& deployment) const override { vllm::keepMeaning(deployment); }

  void tune(Deployment& deployment, const Reader& /*reader*/) const override {
    vllm::tune(deployment);
  }
  void check(const Deployment& deployment, const Reader& /*reader*/,
             Findings& findings) const override {
    for (const Role& role : deployment.roles) {
      checkRole(deployment, role, findings);
    }
    checkTransfer(deployment, findings);
  }
};

}  // namespace

const Engine& engine() {
  static const Vllm kEngine;
  return kEngine;
}

}  // namespace moeconf::vllm
