#include "launchers/docker/docker.hpp"

#include "catalog/catalog.hpp"

namespace moeconf::docker {
namespace {

/// The lines that are no comment, and no part of the lists of arguments.
std::vector<std::string_view> codeLinesOf(std::string_view script) {
  std::vector<std::string_view> lines;
  bool isInList = false;
  for (const std::string_view line : split(script, "\n")) {
    isInList = isInList && line != ")";
    if (!isInList && !trim(line).starts_with('#')) {
      lines.push_back(line);
    }
    isInList = isInList || line.ends_with("=(");
  }
  return lines;
}

class DockerLauncher final : public containers::ContainerLauncher {
 public:
  std::string_view name() const override { return "docker"; }

  Files wrap(const Deployment& deployment, const LaunchPlan& plan, Files& scripts) const override {
    const HostFileForm form{.name = kRunScript,
                            .format = FileFormat::ContainerScript,
                            .print = printRunScript,
                            .containers = "",
                            .treeOf = containerTree};
    return wrapEachHost(form, deployment, plan, scripts);
  }

  std::vector<NextStep> nextSteps(const Deployment& deployment, const LaunchPlan& plan,
                                  const std::string& folder) const override {
    return containers::stepsOnHosts(
        deployment, plan, folder,
        formatted("hosts/<its name>/{0} start, and then {0} wait", kRunScript));
  }

  std::optional<Unpacked> unpack(const SourcePtr& source, Findings& findings) const override {
    const std::string& text = source->text();
    if (!text.starts_with("#!") || !contains(text, "\nservers=(")) {
      return std::nullopt;
    }

    const Node tree = parseRunScript(source, findings);
    return Unpacked{
        .files = {{.path = source->name(),
                   .format = FileFormat::ContainerScript,
                   .tree = tree,
                   .source = source,
                   .launcher = name(),
                   .hasOtherCode = codeLinesOf(text) != codeLinesOf(printRunScript(tree))}}};
  }

 private:
  std::vector<containers::Container> containersIn(const File& file,
                                                  const ReadContext& context) const override {
    return containersInScript(file, context.findings);
  }
};

}  // namespace

const Launcher& launcher() {
  static const DockerLauncher kLauncher;
  return kLauncher;
}

std::string_view fixedCode() {
  return builtInText("launchers/docker/run.sh");
}

}  // namespace moeconf::docker
