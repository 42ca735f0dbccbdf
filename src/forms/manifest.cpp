#include "document/path.hpp"
#include "document/yaml.hpp"
#include "forms/documents.hpp"
#include "forms/signs.hpp"
#include "forms/starters.hpp"

namespace moeconf::forms {
namespace {

using shell::Value;

/// More copies of a pod would only repeat its findings.
constexpr Int kMostCopiesOfPod = 64;

/// The texts in each ConfigMap, by its name.
using ConfigMaps = std::map<std::string, const Node*>;

/// One of the pods that a template stands for.
struct PodCopy {
  std::string name;
  /// What the controller tells it, as `NAME=value`.
  Strings variables;
};

class PodReader {
 public:
  PodReader(const Node& pod, const Node& container, const ConfigMaps& maps,
            std::map<const Node*, SourcePtr>& scripts)
      : pod_(pod),
        container_(container),
        maps_(maps),
        scripts_(scripts),
        builder_("Kubernetes", container.origin) {}

  Invocation read(const PodCopy& copy) && {
    for (const std::string& variable : copy.variables) {
      const std::size_t equals = variable.find('=');
      addVariable(variable.substr(0, equals), {variable.substr(equals + 1), container_.origin});
    }
    addVariables();
    addMounts();
    addResources();

    shell::Values words;
    for (const std::string_view key : {"command", "args"}) {
      for (const Node& word : container_[key]) {
        words.push_back(filled(valueOfScalar(word)));
      }
    }

    if (container_["command"].present()) {
      builder_.add({"entrypoint", {}});
    }
    builder_.setImage(valueOfScalar(container_["image"]));
    builder_.add({"detach", {"true"}});

    Invocation invocation = std::move(builder_).running(std::move(words), copy.name);
    invocation.scripts = std::move(mounted_);
    return invocation;
  }

 private:
  const Node& dataOf(const Node& name) const {
    const auto found = maps_.find(name.text());
    return found == maps_.end() ? name[""] : *found->second;
  }

  /// `$(NAME)` stays as it is unless the container has that variable. One in capitals may come from
  /// a controller, and is then no command for the shell either.
  Value filled(const Value& text) const {
    Value result{.origin = text.origin, .isVerbatim = true};
    for (std::size_t at = 0; at < text.text.size();) {
      const std::size_t dollar = std::min(text.text.find('$', at), text.text.size());
      result.append(text.part(at, dollar - at));

      const std::string_view rest = std::string_view(text.text).substr(dollar);
      const std::size_t close =
          rest.starts_with("$(") ? rest.find_first_of(") $", 2) : std::string_view::npos;
      const std::string name(
          close != std::string_view::npos && rest[close] == ')' ? rest.substr(2, close - 2) : "");

      if (const auto found = variables_.find(name);
          found != variables_.end() && result.text.size() < kMebibyte) {
        result.append(found->second);
      } else if (isVariableName(name) && lower(name) != name) {
        result.append(shell::Hole::ofExpression(rest.substr(0, close + 1)).mark(), {});
      } else {
        result.append(rest.substr(0, 1), {});
        at = dollar + (rest.starts_with("$$") ? 2 : 1);
        continue;
      }
      at = dollar + close + 1;
    }
    return result;
  }

  void addVariable(const std::string& name, const Value& value) {
    if (name.empty()) {
      return;
    }

    Value word{name + "=", value.origin};
    word.append(value);
    builder_.add({"env", std::move(word)});
    variables_[name] = value;
  }

  void addVariables() {
    for (const Node& source : container_["envFrom"]) {
      const Node& data = dataOf(source["configMapRef"]["name"]);
      if (!data.present()) {
        builder_.add({"env", Value::of(shell::Hole(), source.origin)});
      }
      for (const Node& entry : data) {
        addVariable(source["prefix"].text() + entry.key(), valueOfScalar(entry));
      }
    }

    for (const Node& variable : container_["env"]) {
      const std::string& name = variable["name"].text();
      const Node& reference = variable["valueFrom"]["configMapKeyRef"];
      const Node& stored = dataOf(reference["name"])[reference["key"].text()];

      if (stored.present()) {
        addVariable(name, valueOfScalar(stored));
      } else if (variable["valueFrom"].present()) {
        const bool isSecret = variable["valueFrom"]["secretKeyRef"].present();
        const auto kind = isSecret ? shell::Hole::Kind::Inherited : shell::Hole::Kind::Runtime;
        addVariable(name, Value::of(shell::Hole::ofVariable(kind, name), variable.origin));
      } else {
        addVariable(
            name,
            filled(valueOfScalar(firstPresent(variable["value"], Node("", variable.origin)))));
      }
    }
  }

  void addScript(const std::string& fileName, const Node& text) {
    if (text.isString()) {
      SourcePtr& script = scripts_[&text];
      script = script ? script : sourceOfScalar(text);
      mounted_[fileName] = script;
    }
  }

  void addScripts(const Node& configMap, const Node& mount) {
    const Node& data = dataOf(configMap["name"]);
    for (const Node& entry : data) {
      addScript(entry.key(), entry);
    }
    for (const Node& item : configMap["items"]) {
      addScript(baseName(item["path"].text()), data[item["key"].text()]);
    }
    addScript(baseName(mount["mountPath"].text()), data[mount["subPath"].text()]);
  }

  void addMounts() {
    for (const Node& mount : container_["volumeMounts"]) {
      builder_.add({"volume", valueOfScalar(mount["mountPath"])});

      for (const Node& volume : pod_["volumes"]) {
        if (volume["name"].text() != mount["name"].text()) {
          continue;
        }

        addScripts(volume["configMap"], mount);
        for (const Node& source : volume["projected"]["sources"]) {
          addScripts(source["configMap"], mount);
        }
        if (const Node& size = volume["emptyDir"]["sizeLimit"];
            size.isScalar() && mount["mountPath"].text() == "/dev/shm") {
          builder_.add({"shm-size", valueOfScalar(size)});
        }
      }
    }
  }

  void addResources() {
    const Node& resources = container_["resources"];
    for (const Node& request : firstPresent(resources["limits"], resources["requests"])) {
      const std::string name = lower(request.key());
      if (name.starts_with("huawei.com/") && containsAny(name, {"ascend", "npu"}) &&
          !containsAny(name, {"memory", "core"})) {
        builder_.setDeviceRequest(request);
      } else if (name.ends_with("/gpu")) {
        builder_.add({"gpus", valueOfScalar(request)});
      }
    }

    if (container_["securityContext"]["privileged"].isTrue()) {
      builder_.add({"privileged", {"true", container_.origin}});
    }
    if (pod_["hostIPC"].isTrue()) {
      builder_.add({"ipc", {"host", pod_.origin}});
    }
  }

  const Node& pod_;
  const Node& container_;
  const ConfigMaps& maps_;
  std::map<const Node*, SourcePtr>& scripts_;

  ContainerBuilder builder_;
  std::map<std::string, Value> variables_;
  std::map<std::string, SourcePtr> mounted_;
};

class ManifestReader {
 public:
  ManifestReading read(const Node& documents) && {
    findConfigMaps(documents);
    findPods(documents, {{}});

    for (const auto& [name, data] : maps_) {
      for (const Node& text : *data) {
        const auto mounted = scripts_.find(&text);
        if (text.isString() && !text.key().ends_with(".py") && mentionsLaunch(text.text())) {
          reading_.scripts.push_back(mounted != scripts_.end() ? mounted->second
                                                               : sourceOfScalar(text));
        }
      }
    }
    return std::move(reading_);
  }

 private:
  using Copies = std::vector<PodCopy>;

  void findConfigMaps(const Node& objects) {
    for (const Node& object : objects) {
      if (object["kind"].text() == "ConfigMap") {
        maps_[object["metadata"]["name"].text()] = &object["data"];
      }
      findConfigMaps(object["items"]);
    }
  }

  /// Each copy becomes those of the numbers from `first` up to `end`.
  static Copies numbered(const Copies& copies, Int first, Int end, std::string_view variable = {}) {
    Copies result;
    for (const PodCopy& copy : copies) {
      for (Int number = first; number < end && std::ssize(result) < kMostCopiesOfPod; ++number) {
        PodCopy& next = result.emplace_back(copy);
        next.name += formatted("-{}", number);
        if (!variable.empty()) {
          next.variables.push_back(formatted("{}={}", variable, number));
        }
      }
    }
    return result;
  }

  /// The pods of a LeaderWorkerSet learn their ranks from its controller.
  void findPodsOfGroup(const Node& group, Copies copies) {
    const Count size = countIn(firstPresent(group["size"], Node(1)));
    for (PodCopy& copy : copies) {
      copy.variables.push_back(
          "LWS_LEADER_ADDRESS=" +
          shell::Hole::ofVariable(shell::Hole::Kind::Runtime, "LWS_LEADER_ADDRESS").mark());
      if (size) {
        copy.variables.push_back(formatted("LWS_GROUP_SIZE={}", *size));
      }
    }

    const Node& worker = group["workerTemplate"];
    findPods(firstPresent(group["leaderTemplate"], worker),
             numbered(copies, 0, 1, "LWS_WORKER_INDEX"));
    findPods(worker, numbered(copies, 1, size.valueOr(2), "LWS_WORKER_INDEX"));
  }

  void findPods(const Node& tree, Copies copies) {
    // The replicas of other kinds may be the nodes of one instance, with ranks that no file tells.
    if (oneOf(tree["kind"].text(), {"Deployment", "LeaderWorkerSet"})) {
      copies = numbered(copies, 0, std::max<Int>(countIn(tree["spec"]["replicas"]).valueOr(1), 1));
    }

    if (tree.key() == "leaderWorkerTemplate") {
      findPodsOfGroup(tree, std::move(copies));
    } else if (tree["containers"].isArray()) {
      readPod(tree, copies);
    } else {
      for (const Node& child : tree) {
        if (child.isContainer()) {
          findPods(child, copies);
        }
      }
    }
  }

  void readPod(const Node& pod, const Copies& copies) {
    constexpr std::size_t kMostContainers = 20'000;

    ++pods_;
    for (PodCopy copy : copies) {
      const bool isFirstCopy = copy.name == copies.front().name;
      copy.name = formatted("pod {}{}", pods_, copy.name);

      for (const Node& container : pod["containers"]) {
        if (isFirstCopy || reading_.containers.size() < kMostContainers) {
          reading_.containers.push_back(PodReader(pod, container, maps_, scripts_).read(copy));
        }
      }
    }
  }

  ConfigMaps maps_;
  std::map<const Node*, SourcePtr> scripts_;
  ManifestReading reading_;
  std::size_t pods_ = 0;
};

}  // namespace

ManifestReading readManifest(const Node& documents) {
  return ManifestReader().read(documents);
}

}  // namespace moeconf::forms
