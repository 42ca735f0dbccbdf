#include "launchers/compose/compose.hpp"

namespace moeconf::compose {
namespace {

class ComposeLauncher final : public containers::ContainerLauncher {
 public:
  std::string_view name() const override { return "compose"; }

  Files wrap(const Deployment& deployment, const LaunchPlan& plan, Files& scripts) const override {
    const HostFileForm form{.name = kComposeFile,
                            .format = FileFormat::ContainerYaml,
                            .print = printComposeFile,
                            .containers = "/services",
                            .treeOf = serviceTree};
    return wrapEachHost(form, deployment, plan, scripts);
  }

  std::vector<NextStep> nextSteps(const Deployment& deployment, const LaunchPlan& plan,
                                  const std::string& folder) const override {
    return containers::stepsOnHosts(
        deployment, plan, folder,
        formatted("docker compose -f hosts/<its name>/{} up --wait --remove-orphans",
                  kComposeFile));
  }

  std::optional<Unpacked> unpack(const SourcePtr& source, Findings& findings) const override {
    if (!contains(source->text(), "\nservices:")) {
      return std::nullopt;
    }

    return Unpacked{.files = {{.path = source->name(),
                               .format = FileFormat::ContainerYaml,
                               .tree = parseComposeFile(source, findings),
                               .source = source,
                               .launcher = name()}}};
  }

 private:
  std::vector<containers::Container> containersIn(const File& file,
                                                  const ReadContext& context) const override {
    return containersInFile(file, context.findings);
  }
};

}  // namespace

const Launcher& launcher() {
  static const ComposeLauncher kLauncher;
  return kLauncher;
}

}  // namespace moeconf::compose
