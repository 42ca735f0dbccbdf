#include "runtimes/mindie/mindie.hpp"

#include "launch/reading.hpp"
#include "runtimes/mindie/rank_table.hpp"
#include "runtimes/mindie/storage_rules.hpp"

namespace moeconf::mindie {
namespace {

class MindIE final : public Runtime {
 public:
  std::string_view name() const override { return "mindie"; }

  void complete(Deployment& deployment, Findings& findings) const override {
    mindie::complete(deployment, findings);
  }
  std::optional<std::string> typedKeyFor(std::string_view pointer) const override {
    return mindie::typedKeyFor(pointer);
  }

  LaunchPlan plan(const Deployment& deployment, Findings& findings) const override {
    return mindie::plan(deployment, findings);
  }

  RuntimeSigns signs() const override { return {.programs = {"MindIE's daemon"}}; }

  void require(const Deployment& deployment, Findings& findings) const override {
    if (deployment.isMixed() && deployment.roles.front().nodesPerInstance.above(1)) {
      requireDeviceAddresses(deployment, findings);
    }
  }
  void addSpecKeys(const Deployment& deployment, Node& spec) const override {
    mindie::addSpecKeys(deployment, spec);
  }
  std::string_view sizeHelp() const override { return "name the rank table too, or give --nodes"; }
  /// The vendor's checker compares the text of the plugins.
  Strings verbatimOptions() const override { return {"plugin_params"}; }
  void keepMeaning(Deployment& deployment) const override { mindie::keepMeaning(deployment); }

  bool recognises(const File& file) const override {
    if (file.format == FileFormat::Json) {
      return isServerConfig(file.tree) || isRankTable(file.tree);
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
      if (file.format == FileFormat::Json && !context.fromSpec() && recognises(file)) {
        checkStorage(file, context);
      }
    }
    return readMixed(files, context);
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
  }
};

}  // namespace

const Runtime& runtime() {
  static const MindIE kRuntime;
  return kRuntime;
}

}  // namespace moeconf::mindie
