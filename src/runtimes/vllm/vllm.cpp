#include "runtimes/vllm/vllm.hpp"

#include "launch/reading.hpp"
#include "runtimes/vllm/command_line.hpp"
#include "runtimes/vllm/config_file.hpp"
#include "runtimes/vllm/host_records.hpp"
#include "runtimes/vllm/needed_files.hpp"
#include "runtimes/vllm/omitted_flags.hpp"
#include "runtimes/vllm/ray.hpp"
#include "runtimes/vllm/role_rules.hpp"

namespace moeconf::vllm {
namespace {

/// A spec gives several mixed servers a proxy, and a single one none, unless it says otherwise.
void addProxyKey(const Deployment& deployment, Node& spec) {
  const Role& role = deployment.roles.front();
  const bool hasSeveralServers =
      role.instances.above(1) || (role.launch.is(Launch::External) && role.dp.above(1));
  const bool hasProxy = deployment.ports.proxy.given();
  if (hasProxy != hasSeveralServers) {
    spec.set("proxy", hasProxy);
  }
}

class Vllm final : public Runtime {
 public:
  std::string_view name() const override { return "vllm"; }

  void complete(Deployment& deployment, Findings& findings) const override {
    const Node omittedFlags = takeOmittedFlags(deployment);
    completeRoles(deployment, findings);
    applyOmittedFlags(omittedFlags, deployment, findings);

    if (!deployment.launcher().placesRanks) {
      completePlacement(deployment, findings);
    }
  }

  std::optional<std::string> typedKeyFor(std::string_view pointer) const override {
    return vllm::typedKeyFor(pointer);
  }

  /// The hosts' addresses are all that it needs.
  void require(const Deployment& /*deployment*/, Findings& /*findings*/) const override {}

  LaunchPlan plan(const Deployment& deployment, Findings& /*findings*/) const override {
    return vllm::plan(deployment);
  }

  RuntimeSigns signs() const override {
    return {.command = "vllm serve", .programs = {"vllm serve", "its proxy"}, .readsYaml = true};
  }

  bool recognises(const File& file) const override {
    if (file.format == FileFormat::Json) {
      return isConfigFile(file.tree);
    }
    if (file.format == FileFormat::Env) {
      return file.tree[kOwnAddressVariable].present();
    }
    return scriptLaunches(file, *this);
  }
  bool launches(const ShellWords& words) const override {
    return serveArguments(words) || runsProxy(words) || startsRay(words);
  }
  std::optional<Invocations> invocationsOf(shell::ValueSpan words) const override {
    return ranksOfDpLauncher(words);
  }
  std::vector<Deployment> read(const Files& files, const ReadContext& context) const override {
    return vllm::read(files, context);
  }

  void addSpecKeys(const Deployment& deployment, Node& spec) const override {
    if (deployment.launcher().placesRanks) {
      return;
    }

    // So that a connector which no spec can name is refused, and not replaced by the default.
    if (deployment.kvConnector) {
      spec.set("kvConnector", deployment.kvConnector.node());
    }
    if (deployment.isMixed()) {
      addProxyKey(deployment, spec);
    }
    addOmittedFlags(deployment, spec);
    addInheritedFlags(deployment, spec);
  }

  void keepMeaning(Deployment& deployment) const override {
    keepMeaningOfServedName(deployment);
    vllm::keepMeaning(deployment);
    if (!deployment.launcher().placesRanks) {
      keepMeaningOfRecords(deployment);
    }
  }

  LaunchWords launchWordsOf(const ShellWords& words) const override {
    return vllm::launchWordsOf(words);
  }

  std::string_view sizeHelp() const override {
    return "give --hardware, and --var for each unknown value";
  }

  Strings verbatimOptions() const override { return {}; }

  void tune(Deployment& deployment, const Reader& /*reader*/) const override {
    vllm::tune(deployment);
  }
  void check(const Deployment& deployment, const Reader& /*reader*/,
             Findings& findings) const override {
    std::vector<Settings> roles;
    roles.reserve(deployment.roles.size());
    for (const Role& role : deployment.roles) {
      checkRole(roles.emplace_back(deployment, role), findings);
    }
    checkTransfer(roles, findings);
    reservedPort(deployment, findings);
  }

  std::vector<NeededFile> filesOfRole(const Deployment& deployment,
                                      const Role& role) const override {
    return vllm::filesOfRole(deployment, role);
  }
};

}  // namespace

const Runtime& runtime() {
  static const Vllm kRuntime;
  return kRuntime;
}

}  // namespace moeconf::vllm
