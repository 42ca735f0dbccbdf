#include "engines/mindie/mindie.hpp"

#include "document/path.hpp"
#include "document/print.hpp"
#include "engines/common.hpp"
#include "engines/mindie/live.hpp"
#include "engines/mindie/rank_table.hpp"

namespace moeconf::mindie {
namespace {

class MindIE final : public Engine {
 public:
  std::string_view name() const override { return "mindie"; }

  void complete(Deployment& deployment, Findings& findings) const override {
    mindie::complete(deployment, findings);
  }
  std::optional<std::string> typedKeyFor(std::string_view pointer) const override {
    return mindie::typedKeyFor(pointer);
  }

  Files write(const Deployment& deployment, Findings& findings) const override {
    return deployment.isMixed() ? writeMixed(deployment, findings)
                                : writeSplit(deployment, findings);
  }

  Strings nextSteps(const Deployment& deployment, const std::string& folder) const override {
    Strings steps =
        deployment.isMixed()
            ? hostSteps(deployment, folder)
            : Strings{copyStep(deployment, folder, "MindIE's deploy_scripts"),
                      formatted("kubectl create namespace {}", shellWord(*deployment.jobId)),
                      formatted("python3 deploy_ac_job.py --user_config_path {}",
                                shellWord(joinPath(*deployment.deployDir, "user_config.json")))};
    if (!deployment.tls.present()) {
      steps.insert(
          steps.begin(),
          "TLS is on, as the vendor has it: put the certificates in place, or set tls: false");
    }
    return steps;
  }

  void require(const Deployment& deployment, Findings& findings) const override {
    if (deployment.isMixed() && deployment.roles.front().nodesPerInstance.above(1)) {
      requireDeviceAddresses(deployment, findings);
    }
  }
  void addSpecKeys(const Deployment& deployment, Node& spec) const override {
    mindie::addSpecKeys(deployment, spec);
  }
  Node asWritten(Node file) const override { return withoutState(std::move(file)); }
  void keepMeaning(Deployment& deployment) const override { mindie::keepMeaning(deployment); }

  bool recognises(const File& file) const override {
    if (file.format == FileFormat::Json) {
      return isUserConfig(file.tree) || isEnvConfig(file.tree) || isServerConfig(file.tree) ||
             isRankTable(file.tree);
    }
    const auto isOurs = [](const Node& variable) {
      return variable.key().starts_with("MIES_") || variable.key().starts_with("RANK") ||
             variable.key() == "NPU_MEMORY_FRACTION";
    };
    if (file.format == FileFormat::Env) {
      return std::ranges::any_of(file.tree, isOurs);
    }
    return scriptLaunches(file, *this);
  }

  bool launches(const std::vector<Node>& words) const override {
    return !words.empty() && (namesProgram(words[0], "mindieservice_daemon") ||
                              namesProgram(words[0], "mindie_llm_server"));
  }

  std::vector<Deployment> read(const Files& files, const ReadContext& context) const override {
    for (const File& file : files) {
      if (file.format == FileFormat::Json && !context.fromSpec()) {
        checkStorage(file, context);
      }
    }
    std::vector<Deployment> found = readSplit(files, context);
    std::ranges::move(readMixed(files, context), std::back_inserter(found));
    return found;
  }

  void tune(Deployment& deployment, const Reader& reader) const override {
    mindie::tune(deployment, reader);
  }

  void check(const Deployment& deployment, const Reader& reader,
             Findings& findings) const override {
    checkParallelism(deployment, findings);
    checkPlugins(deployment, findings);
    checkLengths(deployment, findings);
    for (const Role& role : deployment.roles) {
      checkOptions(deployment, role, reader, findings);
      checkServer(deployment, role, reader, findings);
    }
    if (!deployment.isMixed()) {
      checkCluster(deployment, findings);
    }
  }
};

}  // namespace

const Engine& engine() {
  static const MindIE kEngine;
  return kEngine;
}

}  // namespace moeconf::mindie
