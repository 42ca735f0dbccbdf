#include "runtimes/mindie/mindie.hpp"

#include "launch/reading.hpp"
#include "runtimes/host_folders.hpp"
#include "runtimes/mindie/host_files.hpp"
#include "runtimes/mindie/needed_files.hpp"
#include "runtimes/mindie/node_configs.hpp"
#include "runtimes/mindie/options.hpp"
#include "runtimes/mindie/rank_table.hpp"
#include "runtimes/mindie/rules.hpp"
#include "runtimes/mindie/storage_rules.hpp"
#include "site/address.hpp"

namespace moeconf::mindie {
namespace {

bool isMindieVariable(const Node& variable) {
  const std::string& name = variable.key();
  return name.starts_with("MIES_") || name.starts_with("RANK") || name == kFractionVariable;
}

/// A config that listens on all addresses does not tell its host's.
bool isKnownOnlyByWildcard(const Host& host) {
  return isWildcard(host.address.valueOr(""));
}

bool namesDaemon(const ShellWord& word) {
  return namesProgram(word, "mindieservice_daemon") || namesProgram(word, "mindie_llm_server");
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
      case FileFormat::ContainerScript:
      case FileFormat::ContainerYaml:
        break;
    }
    return false;
  }

  bool launches(const ShellWords& words) const override {
    if (words.empty()) {
      return false;
    }

    const bool isWrapped = oneOf(words.front().text, {"numactl", "taskset", "nice", "stdbuf"});
    return namesDaemon(words.front()) || (isWrapped && std::ranges::any_of(words, namesDaemon));
  }

  std::optional<Invocations> invocationsOf(shell::ValueSpan /*words*/) const override {
    return std::nullopt;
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

  std::vector<NeededFile> filesOfRole(const Deployment& /*deployment*/,
                                      const Role& role) const override {
    return mindie::filesOfRole(role);
  }

  // For `diff` and `import`.

  void keepMeaning(Deployment& deployment) const override {
    deployment.settings.take(kRecordsKey);
    if (std::ranges::any_of(deployment.hosts, isKnownOnlyByWildcard)) {
      deployment.hosts.clear();
    }
    mindie::keepMeaning(deployment);
  }

  void addSpecKeys(const Deployment& deployment, Node& spec) const override {
    mindie::addSpecKeys(deployment, spec);
    if (deployment.isMixed()) {
      addVariableKeys(deployment, spec);
    }
  }

  /// A rendered script passes the daemon no arguments of its own.
  LaunchWords launchWordsOf(const ShellWords& words) const override {
    const auto daemon = std::ranges::find_if(words, namesDaemon);
    LaunchWords parts{.wrapper = static_cast<std::size_t>(daemon - words.begin())};
    for (std::size_t index = parts.wrapper + 1; index < words.size(); ++index) {
      parts.unread.push_back(index);
    }
    return parts;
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
