#include "engines/common.hpp"

#include "catalog/catalog.hpp"
#include "catalog/hardware_catalog.hpp"
#include "document/json.hpp"
#include "document/path.hpp"
#include "document/print.hpp"
#include "document/unicode.hpp"
#include "spec/fields.hpp"

namespace moeconf {
namespace {

template <class RoleType, class Action>
void forEachPodCount(std::string_view prefix, RoleType& role, Action action) {
  action(formatted("{}_instances_num", prefix), role.instances);
  action(formatted("single_{}_instance_pod_num", prefix), role.nodesPerInstance);
  action(formatted("{}_pod_npu_num", prefix), role.devicesPerNode);
}

void refuseTyped(Node& options, const std::string& pointer, const Role& role, const Engine& engine,
                 Findings& findings) {
  options.eraseIf([&](const Node& option) {
    const auto key = engine.typedKeyFor(pointer + pointerToken(option.key()));
    if (!key) {
      return false;
    }
    findings
        .add("invalid-value", {option.origin.key()},
             formatted("{} cannot be set under {}.options", option.key(), role.name()))
        .help(key->empty() ? "moeconf works it out; patch can change the file itself"
                           : "use the key " + *key);
    return true;
  });
  for (Node& option : options) {
    if (option.isObject()) {
      refuseTyped(option, pointer + pointerToken(option.key()), role, engine, findings);
    }
  }
}

}  // namespace

void refuse(const Origin& origin, std::string_view key, std::string_view target,
            std::string alternative, Findings& findings) {
  if (!origin.fromUser()) {
    return;
  }
  findings.add("unsupported-value", {origin}, formatted("{} has no equivalent in {}", key, target))
      .help(std::move(alternative));
}

std::optional<std::string> roleFieldNamed(std::string_view key) {
  const Field* field = findField(roleFields(), key);
  return field == nullptr ? std::nullopt : std::optional<std::string>(field->name);
}

void refuseTypedOptions(Role& role, const Engine& engine, Findings& findings) {
  refuseTyped(role.options, "", role, engine, findings);
}

void dropDefault(Node& options, std::string_view pointer, const Role& role,
                 std::string_view because, Findings& findings) {
  const Node& value = options.at(pointer);
  if (!value.present() || value.origin.fromUser()) {
    return;
  }
  findings.add("adjusted-default", {},
               formatted("{} goes without the vendor's {}, which needs {}", role.name(),
                         value.key(), because));
  options.takeAt(pointer);
}

Node layered(const Node& defaults, Words layers, std::string_view section) {
  Node result;
  for (const std::string_view layer : layers) {
    const Node& values = defaults[layer][section];
    if (result.present()) {
      merge(result, values);
    } else {
      result = values;
    }
  }
  return result.present() ? std::move(result) : Node::object();
}

std::string hostFile(const Host& host, std::string_view file) {
  return formatted("hosts/{}/{}", host.name, file);
}

bool isHostFolder(const std::string& folder) {
  return baseName(parentPath(folder)) == "hosts";
}

std::string scriptPrologue(const Node& about, std::string_view setUp) {
  return formatted(
      "#!/usr/bin/env bash\n# {}\n# Written by moeconf: change the spec, not this file.\n{}{}",
      printable(about.text()), setUp, builtInText("launchers/script/load_env.sh"));
}

std::string copyStep(const Deployment& deployment, const std::string& folder,
                     std::string_view tools) {
  return formatted(
      "copy {} to {} as seen from {} folder, keeping the file modes (cp -rp), and go there", folder,
      *deployment.deployDir, tools);
}

Strings hostSteps(const Deployment& deployment, const std::string& folder) {
  Strings steps{
      formatted("copy {} to every host, keeping the file modes (cp -p, rsync -a)", folder)};
  if (deployment.image || deployment.mounts.size() > 0 ||
      deployment.model.mount.origin.fromUser()) {
    const auto volume = [](const std::string& host, const std::string& container) {
      return " -v " + shellWord(host + ":" + container);
    };
    std::string volumes = volume(*deployment.model.mount, *deployment.model.mount);
    if (deployment.logPath) {
      volumes += volume(*deployment.logPath, *deployment.logPath);
    }
    for (const Node& mount : deployment.mounts) {
      volumes += volume(mount.key(), mount.text());
    }
    steps.push_back(formatted("start a container{} with the NPUs, that folder, --network host{}",
                              deployment.image ? " of " + *deployment.image : "", volumes));
  }
  steps.push_back(formatted("on each host, run hosts/<its name>/start.sh, such as {}",
                            joinPath(folder, hostFile(deployment.hosts.front(), "start.sh"))));
  return steps;
}

Node departures(const Node& first, const Node& own) {
  Node changes;
  forEachDifference(first, own,
                    [&](const std::string& pointer, const Node& /*was*/, const Node& value) {
                      changes.set(join(pointerKeys(pointer), "."), orNull(value));
                    });
  return changes;
}

const File* companionOf(const File& config, const std::vector<const File*>& candidates,
                        std::string_view name) {
  const auto score = [&](const File* file) {
    return (baseName(file->path) == name ? 2 : 0) +
           (parentPath(file->path) == parentPath(config.path) ? 1 : 0);
  };
  if (candidates.empty()) {
    return nullptr;
  }
  const File* best = std::ranges::max(candidates, {}, score);
  return std::ranges::count(candidates, score(best), score) == 1 ? best : nullptr;
}

std::optional<File> readIfPresent(const std::string& path, const ReadContext& context) {
  const auto status = context.fromSpec() ? std::nullopt : context.reader.status(path);
  const SourcePtr source = status && !status->isFolder
                               ? readSource(context.reader, normalPath(path), {}, context.findings)
                               : nullptr;
  if (!source) {
    return std::nullopt;
  }
  File file{source->name(), FileFormat::Json,
            parseJson(source, JsonDialect::Strict, context.findings)};
  if (context.followed != nullptr) {
    context.followed->push_back(file);
  }
  return file;
}

bool namesProgram(const Node& word, std::string_view program) {
  return baseName(word.text()) == program;
}

bool scriptLaunches(const File& script, const Engine& engine) {
  return std::ranges::any_of(script.tree["commands"], [&](const Node& command) {
    return engine.launches({command["words"].begin(), command["words"].end()});
  });
}

Node variablesAsText(Node env) {
  for (Node& variable : env) {
    if (variable.isScalar()) {
      variable.become({variable.text(), variable.origin});
    }
  }
  return env;
}

void writePodCounts(Node& deploy, std::string_view prefix, const Role& role) {
  forEachPodCount(prefix, role, [&](const std::string& key, const Count& count) {
    deploy.set(key, needed(count));
  });
}

void takePodCounts(Node& deploy, std::string_view prefix, Role& role) {
  forEachPodCount(prefix, role,
                  [&](const std::string& key, Count& count) { count = Count(deploy.take(key)); });
}

void writeJobFacts(Node& deploy, const Deployment& deployment) {
  deploy.set("image_name", needed(deployment.image));
  deploy.set("job_id", needed(deployment.jobId));
  deploy.set("hardware_type",
             {deployment.hardware->labels.deployScript, deployment.hardwareOrigin});
  deploy.set("weight_mount_path", needed(deployment.model.mount));
}

void takeJobFacts(Node& deploy, Deployment& deployment) {
  deployment.image = Text(deploy.take("image_name"));
  deployment.jobId = Text(deploy.take("job_id"));
  deployment.model.mount = Text(deploy.take("weight_mount_path"));
  const Node type = deploy.take("hardware_type");
  const Hardware* hardware = findHardware(type.text());
  // What is already known may be more exact: the file does not tell 32 GB from 64 GB.
  if (hardware == nullptr ||
      (deployment.hardware != nullptr && deployment.hardware->family == hardware->family)) {
    return;
  }
  deployment.hardware = hardware;
  deployment.hardwareOrigin = type.origin;
}

}  // namespace moeconf
