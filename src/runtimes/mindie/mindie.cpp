#include "runtimes/mindie/mindie.hpp"

#include "launch/reading.hpp"
#include "runtimes/mindie/host_files.hpp"
#include "runtimes/mindie/options.hpp"
#include "runtimes/mindie/rank_table.hpp"
#include "runtimes/mindie/rules.hpp"
#include "runtimes/mindie/storage_rules.hpp"

namespace moeconf::mindie {
namespace {

bool isMindieVariable(const Node& variable) {
  const std::string& name = variable.key();
  return name.starts_with("MIES_") || name.starts_with("RANK") || name == kFractionVariable;
}

class MindIE final : public Runtime {
 public:
  std::string_view name() const override { return "mindie"; }

  // From a spec to a plan.

  void complete(Deployment& deployment, Findings& findings) const override {
    mindie::complete(deployment, findings);
  }

  std::optional<std::string> typedKeyFor(std::string_view pointer) const override {
    return mindie::typedKeyFor(pointer);
  }

  void require(const Deployment& deployment, Findings& findings) const override {
    const bool writesRankTables =
        !deployment.launcher().placesRanks && deployment.roles.front().nodesPerInstance.above(1);
    if (writesRankTables) {
      requireDeviceAddresses(deployment, findings);
    }
  }

  LaunchPlan plan(const Deployment& deployment, Findings& findings) const override {
    return mindie::plan(deployment, findings);
  }

  // From a host's files to a deployment.

  RuntimeSigns signs() const override { return {.programs = {"MindIE's daemon"}}; }

  bool recognises(const File& file) const override {
    switch (file.format) {
      case FileFormat::Json:
        return isServerConfig(file) || isRankTable(file);
      case FileFormat::Env:
        return std::ranges::any_of(file.tree, isMindieVariable);
      case FileFormat::Script:
        return scriptLaunches(file, *this);
    }
    return false;
  }

  bool launches(const ShellWords& words) const override {
    if (words.empty()) {
      return false;
    }
    return namesProgram(words.front(), "mindieservice_daemon") ||
           namesProgram(words.front(), "mindie_llm_server");
  }

  std::vector<Deployment> read(const Files& files, const ReadContext& context) const override {
    for (const File& file : files) {
      if (!context.fromSpec() && (isServerConfig(file) || isRankTable(file))) {
        checkStorage(file, context);
      }
    }
    return readMixed(files, context);
  }

  // Rules.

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

  // For `diff` and `import`.

  void keepMeaning(Deployment& deployment) const override { mindie::keepMeaning(deployment); }

  void addSpecKeys(const Deployment& deployment, Node& spec) const override {
    mindie::addSpecKeys(deployment, spec);
  }

  std::string_view sizeHelp() const override { return kSizeHelp; }

  /// The vendor's checker compares the text of the plugins.
  Strings verbatimOptions() const override { return {std::string(kPluginParams)}; }
};

}  // namespace

const Runtime& runtime() {
  static const MindIE kRuntime;
  return kRuntime;
}

}  // namespace moeconf::mindie
