#include "pipeline/compile.hpp"

#include "pipeline/engine.hpp"
#include "pipeline/patch.hpp"
#include "resolve/resolve.hpp"
#include "rules/rules.hpp"

namespace moeconf {
namespace {

void requireForFiles(const Node& spec, const Deployment& deployment, Findings& findings) {
  Strings keys;
  Strings flags;
  const auto need = [&](bool missing, std::string_view key, std::string_view flag) {
    if (!missing) {
      return;
    }
    keys.emplace_back(key);
    flags.emplace_back(flag);
  };
  const LauncherTraits& launcher = deployment.launcher();
  const bool namesAll = deployment.model.servedName.given() &&
                        (!launcher.usesNamespace || deployment.jobId.given()) &&
                        (!launcher.needsDeployDir || deployment.deployDir.given());
  need(!deployment.name.given() && !namesAll, "name", "--name");
  need(launcher.startsContainers && !deployment.image.given(), "image", "--image");
  need(!deployment.model.path.given(), "model.path", "--model-path");
  const Node& hosts = spec["hosts"];
  need(!launcher.placesRanks &&
           (!hosts.present() || hosts.isNull() || (hosts.isArray() && hosts.size() == 0)),
       "hosts", "--hosts");

  if (keys.empty()) {
    return;
  }
  findings
      .add("missing-value", {},
           formatted("the files for {} need {}", deployment.engine.name, listed(keys, "and")))
      .help(formatted("add {} to the spec, or pass {}", keys.size() == 1 ? "it" : "them",
                      listed(flags, "and")));
}

/// So that `resolve` shows what a patch has changed.
void adoptPatched(Deployment& stated, const Deployment& effective) {
  for (Role& role : stated.roles) {
    const Role* patched = effective.role(role.kind);
    if (patched == nullptr) {
      continue;
    }
    const Node fields = fieldsOf(*patched);
    forEachField(role, [&]<class T>(std::string_view key, Fact<T>& fact) {
      if (fields[key].origin.standing == Standing::Patch) {
        fact = Fact<T>(fields[key]);
      }
    });
  }
}

/// The layout was settled before the patch, which may have changed the counts.
void checkPatchedSize(const Node& spec, const Deployment& deployment, Findings& findings) {
  Count available(spec["nodes"]);
  if (!deployment.hosts.empty()) {
    available.fill(std::ssize(deployment.hosts), spec["hosts"].origin);
  }
  if (!available || deployment.nodes() <= *available) {
    return;
  }
  for (const Role& role : deployment.roles) {
    for (const Count& count : {role.instances, role.nodesPerInstance}) {
      if (count.origin.standing != Standing::Patch) {
        continue;
      }
      findings
          .add("no-layout", {count},
               formatted("with the patch, the roles take {} nodes of {}", *deployment.nodes(),
                         *available))
          .help("set the roles' instances and nodesPerInstance in place of the patch");
      return;
    }
  }
}

}  // namespace

void runRules(Deployment& deployment, const Reader& reader, Findings& findings) {
  const Runtime& runtime = runtimeOf(deployment);
  runtime.tune(deployment, reader);
  checkLayout(deployment, findings);
  runtime.check(deployment, reader, findings);
  launcherOf(deployment).check(deployment, findings);
  checkMounts(deployment, findings);
  checkVariables(deployment, findings);
  checkModel(deployment, findings);
  checkMemory(deployment, findings);
  checkNames(deployment, findings);
}

std::optional<Compiled> compile(const Node& spec, Purpose purpose, const Workspace& workspace,
                                Findings& findings) {
  applyWaivers(spec, findings);
  std::optional<Deployment> resolved =
      resolveSpec(spec, workspace.presets, workspace.reader, findings);
  if (!resolved) {
    return std::nullopt;
  }
  Compiled result{.stated = std::move(*resolved)};
  Deployment& stated = result.stated;
  const Runtime& runtime = runtimeOf(stated);
  completeDeployment(stated, findings);
  if (purpose == Purpose::Deploy) {
    requireForFiles(spec, stated, findings);
    runtime.require(stated, findings);
    checkInterfaces(stated, findings);
  }
  result.plan = runtime.plan(stated, findings);
  result.files = launcherOf(stated).write(stated, result.plan, findings);
  const bool allWritten =
      stated.launcher().placesRanks ||
      (!stated.hosts.empty() && purpose == Purpose::Deploy && !findings.failed());
  applyPatch(spec["patch"], result.files, allWritten && !result.files.empty(), findings);

  std::vector<Host> hosts = std::exchange(stated.hosts, {});
  std::vector<Deployment> readBack =
      readDeployments(result.files, {stated, {}, workspace.reader, findings});
  if (readBack.empty() && !result.files.empty()) {
    findings.add("invalid-patch", {spec["patch"]},
                 "the patch leaves nothing that the engine would read");
  }
  if (readBack.empty()) {
    readBack.push_back(stated);
  }
  stated.hosts = std::move(hosts);
  for (Deployment& each : readBack) {
    runRules(each, workspace.reader, findings);
  }
  result.effective = std::move(readBack.front());
  if (spec["patch"].present()) {
    adoptPatched(stated, result.effective);
    checkPatchedSize(spec, stated, findings);
  }
  if (purpose == Purpose::Deploy && result.files.empty() && !findings.failed()) {
    findings.add(
        "no-layout", {spec["ignore"]},
        "the ranks cannot be placed on the hosts, even with the layout's findings ignored");
  }
  return result;
}

Node loadSpecFor(const SpecInput& input, const Reader& reader, Findings& findings) {
  if (input.source) {
    findings.setHome(Origin::in(input.source, 0));
  }
  return loadSpec(input, reader, findings);
}

std::optional<Compiled> compile(const SpecInput& input, Purpose purpose, const Workspace& workspace,
                                Findings& findings) {
  const Node spec = loadSpecFor(input, workspace.reader, findings);
  return spec.present() ? compile(spec, purpose, workspace, findings) : std::nullopt;
}

}  // namespace moeconf
