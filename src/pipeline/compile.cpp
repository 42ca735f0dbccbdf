#include "pipeline/compile.hpp"

#include "launch/launch_values.hpp"
#include "pipeline/engine.hpp"
#include "pipeline/patch.hpp"
#include "resolve/resolve.hpp"
#include "rules/rules.hpp"

namespace moeconf {
namespace {

/// A key that the files cannot do without, and the flag that sets it.
struct NeededKey {
  std::string_view key;
  std::string_view flag;
};

/// The name is only the default of some other keys, unless containers are named after it.
bool needsName(const Deployment& deployment) {
  const LauncherTraits& launcher = deployment.launcher();
  const bool lacksNamespace = launcher.usesNamespace && !deployment.jobId.given();
  const bool lacksFolder = launcher.needsDeployDir && !deployment.deployDir.given();
  return lacksNamespace || lacksFolder || launcher.wrapsScripts() ||
         !deployment.model.servedName.given();
}

bool namesHosts(const Node& spec) {
  const Node& hosts = spec["hosts"];
  if (hosts.isArray()) {
    return hosts.size() > 0;
  }
  return hosts.present() && !hosts.isNull();
}

std::vector<NeededKey> missingKeys(const Node& spec, const Deployment& deployment) {
  std::vector<NeededKey> missing;
  if (!deployment.name.given() && needsName(deployment)) {
    missing.push_back({"name", "--name"});
  }
  if (deployment.launcher().startsContainers && !deployment.image.given()) {
    missing.push_back({"image", "--image"});
  }
  if (!deployment.model.path.given()) {
    missing.push_back({"model.path", "--model-path"});
  }
  if (deployment.launcher().needsHosts() && !namesHosts(spec)) {
    missing.push_back({"hosts", "--hosts"});
  }
  return missing;
}

void requireForFiles(const Node& spec, const Deployment& deployment, Findings& findings) {
  Strings keys;
  Strings flags;
  for (const NeededKey& missing : missingKeys(spec, deployment)) {
    keys.emplace_back(missing.key);
    flags.emplace_back(missing.flag);
  }
  if (keys.empty()) {
    return;
  }

  findings
      .add("missing-value", {},
           formatted("the files for {} need {}", deployment.engine.name, listed(keys, "and")))
      .help(formatted("add {} to the spec, or pass {}", keys.size() == 1 ? "it" : "them",
                      listed(flags, "and")));
}

/// If not, a patch may name a file that a complete spec would have.
bool allFilesWritten(const Compiled& compiled, Purpose purpose, const Findings& findings) {
  if (compiled.files.empty()) {
    return false;
  }
  if (compiled.stated.launcher().placesRanks) {
    return true;
  }
  return purpose == Purpose::Deploy && !compiled.stated.hosts.empty() && !findings.failed();
}

/// What the files describe. Where none could be written, the stated deployment stands in.
std::vector<Deployment> readBack(Compiled& compiled, const Node& patch, Purpose purpose,
                                 const Reader& reader, Findings& findings) {
  // Readers copy the deployment that they start from, and need none of its hosts.
  Deployment& stated = compiled.stated;
  std::vector<Host> hosts = std::exchange(stated.hosts, {});

  const ReadContext context{.known = stated,
                            .reader = reader,
                            .findings = findings,
                            .needsHostDifferences = purpose == Purpose::Describe};
  std::vector<Deployment> found = readDeployments(compiled.files, context);
  if (found.empty()) {
    if (!compiled.files.empty()) {
      findings.add("invalid-patch", {patch}, "the patch leaves nothing that the engine would read");
    }
    found.push_back(stated);
  }

  stated.hosts = std::move(hosts);
  return found;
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
  markReferencesUnknown(deployment);
  const Runtime& runtime = runtimeOf(deployment);
  runtime.tune(deployment, reader);

  const auto checkOwnRules = [&] {
    runtime.check(deployment, reader, findings);
    launcherOf(deployment).check(deployment, findings);
  };
  checkAllRules(deployment, checkOwnRules, findings);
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

  const Node& patch = spec["patch"];
  result.plan = runtime.plan(stated, findings);
  result.files = writeFiles(stated, result.plan, patch, findings);
  if (allFilesWritten(result, purpose, findings)) {
    reportUnknownFiles(patch, result.files, findings);
  }

  std::vector<Deployment> found = readBack(result, patch, purpose, workspace.reader, findings);
  for (Deployment& each : found) {
    runRules(each, workspace.reader, findings);
  }
  result.effective = std::move(found.front());

  if (patch.present()) {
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
