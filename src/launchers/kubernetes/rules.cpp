// What an API server refuses, and what it accepts although the pods cannot then run. Each
// function's name starts with its rule's id.
#include "launch/start_scripts.hpp"
#include "launchers/containers/container_rules.hpp"
#include "launchers/kubernetes/manifest.hpp"
#include "site/address.hpp"

namespace moeconf::kubernetes {
namespace {

// object-name

/// The name must be an RFC 1035 label. A ConfigMap's may be longer, but ours share their owner's.
void objectName(const Node& name, std::string_view kind, Findings& findings) {
  const std::optional<Int> longest = clusterValues()["longestName"][kind].integer();
  if (!longest || !name.present()) {
    return;
  }

  const std::string& text = name.text();
  if (std::ssize(text) > *longest) {
    findings
        .add("object-name", {name},
             formatted("the {} {} has {} characters, and may have {}", kind, inQuotes(text),
                       text.size(), *longest))
        .help(formatted("shorten the name by {}", std::ssize(text) - *longest));
  } else if (text.empty() || text != asDnsLabel(text) || !isLetter(text.front())) {
    findings.add("object-name", {name}, formatted("a {} cannot be named {}", kind, inQuotes(text)))
        .help("use a-z, 0-9 and inner '-', with a letter first");
  }
}

bool isLabelText(std::string_view text) {
  constexpr std::size_t kLongest = 63;
  return madeOf(text, "-_.") && text.size() <= kLongest && isAlphanumeric(text.front()) &&
         isAlphanumeric(text.back());
}

/// A key may start with a domain and a slash.
bool isQualifiedName(std::string_view key) {
  const std::size_t slash = key.find('/');
  if (slash == std::string_view::npos) {
    return isLabelText(key);
  }

  const std::string_view domain = key.substr(0, slash);
  return madeOf(domain, "-.") && domain == lower(domain) && isLabelText(key.substr(slash + 1));
}

enum class TextValues { Labels, Any };

void objectNameOfEntries(const Node& map, TextValues values, Findings& findings) {
  for (const Node& entry : map) {
    const std::string& text = entry.text();
    if (!isQualifiedName(entry.key())) {
      findings.add("object-name", {entry.origin.key()},
                   formatted("{} cannot be a key of {}", inQuotes(entry.key()), map.key()));
    } else if (!entry.isString() && !entry.isUnknown()) {
      findings
          .add("container-value", {entry},
               formatted("{} must be text, not {}", entry.key(), shown(entry)))
          .help("put it in quotes");
    } else if (values == TextValues::Labels && !text.empty() && !isLabelText(text)) {
      findings
          .add("object-name", {entry},
               formatted("the label {} cannot be {}", entry.key(), inQuotes(text)))
          .help("use up to 63 letters and digits, with inner '-', '_' and '.'");
    }
  }
}

void objectNameInMetadata(const Node& object, Findings& findings) {
  objectNameOfEntries(object["metadata"]["labels"], TextValues::Labels, findings);
  objectNameOfEntries(object["metadata"]["annotations"], TextValues::Any, findings);
}

// object-size

void objectSize(const Node& configMap, Findings& findings) {
  Int bytes = 0;
  for (const Node& entry : configMap["data"]) {
    bytes += std::ssize(entry.text());
  }

  const Int largest = clusterValues()["largestConfigMapBytes"].integer().value();
  if (bytes > largest) {
    findings
        .add("object-size", {configMap["data"]},
             formatted("the ConfigMap {} holds {} bytes, and may hold {}", configMap.key(), bytes,
                       largest))
        .help("put long values into a mounted file, or use fewer nodes in one instance");
  }
}

// container-value

void containerValueOfScripts(const Node& group, const Node& tree, Findings& findings) {
  const Count size = sizeOfGroup(group);
  if (!size) {
    findings.add("container-value", {size},
                 formatted("size must be a number from 1 to {}", kMaxNodes));
    return;
  }

  const Node& data = tree["ConfigMap"][group.key()]["data"];
  for (Int rank = 0; rank < *size; ++rank) {
    for (const std::string& name : {podScriptName(rank), podEnvName(rank)}) {
      if (!data[name].isString()) {
        findings
            .add("container-value", {size, data, group},
                 formatted("{} has {}, but no ConfigMap of that name has {}", group.key(),
                           counted(*size, "pod"), name))
            .help("set nodesPerInstance in the spec");
        return;
      }
    }
  }

  if (data[podScriptName(*size)].present()) {
    findings
        .add("container-value", {size},
             formatted("{} has {}, so the ranks of {} never start", group.key(),
                       counted(*size, "pod"), podScriptName(*size)))
        .help("set nodesPerInstance in the spec");
  }
}

/// A pod waits for ever for a ConfigMap that does not exist. Its other volumes may name one that
/// the cluster already has.
void containerValueOfScriptVolume(const Node& podTemplate, const Node& tree, Findings& findings) {
  for (const Node& volume : podTemplate["spec"]["volumes"]) {
    if (volume["name"].text() != kScriptVolume) {
      continue;
    }

    for (const Node& source : volume["projected"]["sources"]) {
      const Node& name = source["configMap"]["name"];
      if (name.present() && !tree["ConfigMap"][name.text()].present()) {
        findings.add(
            "container-value", {name},
            formatted("the pods need the ConfigMap {}, which the file lacks", shown(name)));
      }
    }
  }
}

void containerValueOfGroup(const Node& group, Findings& findings) {
  const Node& policy = group["spec"]["startupPolicy"];
  if (policy.text() == "LeaderReady" && sizeOfGroup(group).above(1)) {
    findings
        .add("container-value", {policy},
             "with LeaderReady, the leader and its workers wait for each other")
        .help("use LeaderCreated");
  }

  if (const Count replicas{group["spec"]["replicas"]}; replicas.above(1)) {
    findings
        .add("container-value", {replicas},
             "all replicas would run the scripts of one instance, and a proxy knows only the first")
        .warningIf(true)
        .help("set instances in the spec");
  }
}

void containerValueOfContainer(const Node& container, const Node& volumes, Findings& findings) {
  if (!container["image"].present()) {
    findings.add("container-value", {container}, "the container has no image");
  }

  for (const Node& mount : container["volumeMounts"]) {
    const Node& name = mount["name"];
    const auto hasName = [&](const Node& volume) { return equal(volume["name"], name); };
    if (std::ranges::none_of(volumes, hasName)) {
      findings.add("container-value", {name, volumes, mount},
                   formatted("the pod has no volume {}", shown(name)));
    }
  }

  for (const Node& port : container["ports"]) {
    const Count number(port["containerPort"]);
    if (!number.above(0) || number.above(kLastPort)) {
      findings.add("container-value", {number, port},
                   formatted("containerPort must be a number from 1 to {}", kLastPort));
    }
  }
}

void containerValueOfEntryPoint(const Node& container, Findings& findings) {
  const auto namesScript = [](const Node& word) { return contains(word.text(), kEntryScript); };
  if (std::ranges::none_of(container["args"], namesScript) &&
      std::ranges::none_of(container["command"], namesScript)) {
    findings
        .add("container-value", {container["args"], container},
             formatted("the container does not run {}, so what it starts is not checked",
                       kEntryScript))
        .warningIf(true);
  } else if (container["command"].present()) {
    findings
        .add("container-value", {container["command"]},
             "command replaces the image's entry point, which sets up the vendor's libraries")
        .warningIf(true)
        .help("use args");
  }
}

void checkPod(const Node& pod, Findings& findings) {
  const Node& spec = pod["spec"];
  objectNameInMetadata(pod, findings);
  objectNameOfEntries(spec["nodeSelector"], TextValues::Labels, findings);
  containers::checkChoices(pod, clusterValues()["podChoices"], findings);

  containerValueOfEntryPoint(spec["containers"].item(0), findings);
  for (const Node& container : spec["containers"]) {
    containerValueOfContainer(container, spec["volumes"], findings);
  }

  for (const Node& volume : spec["volumes"]) {
    const Node& size = volume["emptyDir"]["sizeLimit"];
    if (size.text().ends_with('B') || size.text().ends_with('g')) {
      findings.add("container-value", {size}, formatted("sizeLimit cannot be {}", shown(size)))
          .help("write it as 64Gi");
    }
  }

  if (spec["hostNetwork"].isTrue() &&
      !oneOf(spec["dnsPolicy"].text(), {"ClusterFirstWithHostNet", "None"})) {
    findings
        .add("container-value", {spec["hostNetwork"], spec["dnsPolicy"]},
             "on the host's network, this pod cannot look up its leader's name")
        .warningIf(true)
        .help(
            "set kubernetes.hostNetwork in the spec, which sets dnsPolicy: ClusterFirstWithHostNet "
            "too");
  }
}

// npu-resource

/// Other device plugins add to a known name, as for one model of a chip.
void npuResourceName(const Node& limit, Findings& findings) {
  const std::string& name = limit.key();
  const Strings known = knownResources();
  if (std::ranges::any_of(known, [&](const std::string& each) { return name.starts_with(each); }) &&
      isQualifiedName(name)) {
    return;
  }

  const bool mayBeSitesOwn = contains(name, "/") && isQualifiedName(name) && !nearest(name, known);
  findings
      .add("npu-resource", {limit.origin.key()},
           formatted("no known device plugin offers {}, so the pods may wait for ever",
                     inQuotes(name)))
      .warningIf(mayBeSitesOwn)
      .help(suggestion(name, known));
}

void npuResourcePolicy(const Node& policy, Findings& findings) {
  Strings known;
  for (const Node& name : clusterValues()["schedulePolicies"]) {
    known.push_back(name.text());
  }

  if (policy.present() && !holds(known, policy.text())) {
    findings
        .add("npu-resource", {policy}, formatted("there is no schedule policy {}", shown(policy)))
        .help(suggestion(policy.text(), known));
  }
}

void npuResourceCount(const Node& pod, const Count& devices, Int pods, const Hardware& hardware,
                      Findings& findings) {
  const bool takesWholeNode = *devices >= hardware.devicesPerNode;
  if (*devices > hardware.mostDevicesPerNode) {
    findings.add("npu-resource", {devices},
                 formatted("the pod asks for {} devices, but a node has {}", *devices,
                           hardware.devicesPerNode));
  }

  const Node& privileged = pod.at("/spec/containers/0/securityContext/privileged");
  if (privileged.isTrue() && !takesWholeNode) {
    findings
        .add("npu-resource", {privileged},
             "a privileged pod sees all devices of its node, so it would use the first ones and "
             "not its own")
        .help("remove the privilege, or use whole nodes");
  }

  const Node& superPod = pod["metadata"]["annotations"][kSuperPodAnnotation];
  const bool fillsCards = *devices == 1 || *devices % hardware.devicesPerCard == 0;
  if (superPod.present() && (pods > 1 ? !takesWholeNode : !fillsCards)) {
    findings
        .add("npu-resource", {devices, superPod},
             formatted("in a super pod, {} cannot ask for {} devices",
                       pods > 1 ? "each pod of a group" : "a pod", *devices))
        .help(pods > 1 ? "use whole nodes" : "use one device, or an even number");
  }
}

void npuResource(const Node& pod, Int pods, const Hardware* hardware, Findings& findings) {
  const Node& container = pod.at("/spec/containers/0");
  const Node& limit = deviceLimitOf(pod);
  const Count devices = countIn(limit);
  if (!devices.above(0)) {
    findings.add("npu-resource", {limit, container["resources"]["limits"], container},
                 "the pod's limits ask for no devices");
    return;
  }

  npuResourceName(limit, findings);
  npuResourcePolicy(pod["metadata"]["annotations"][kPolicyAnnotation], findings);

  for (const Node& request : container["resources"]["requests"]) {
    const bool isExtended = contains(request.key(), "/");
    const Node& sameLimit = container["resources"]["limits"][request.key()];
    if (isExtended && countIn(request).value != countIn(sameLimit).value) {
      findings.add("npu-resource", {request, sameLimit},
                   formatted("the request for {} must equal its limit", inQuotes(request.key())));
    }
  }
  if (hardware != nullptr) {
    npuResourceCount(pod, devices, pods, *hardware, findings);
  }
}

// invalid-patch

/// The rules have seen the scripts as they were before this patch.
void invalidPatchOfScripts(const Node& tree, Findings& findings) {
  const Node without = withoutScripts(tree);
  for (const Node& configMap : tree["ConfigMap"]) {
    for (const Node& entry : configMap["data"]) {
      const bool isScript = !without["ConfigMap"][configMap.key()]["data"][entry.key()].present();
      if (isScript && entry.origin.standing == Standing::Patch) {
        findings
            .add("invalid-patch", {entry},
                 formatted("the text of {} cannot be patched", entry.key()))
            .help("patch start.sh, env or proxy.sh");
      }
    }
  }
}

/// A patch makes the maps on the way to its value, and those have no place in the spec.
const Node& firstValueIn(const Node& tree) {
  return tree.origin.fromUser() || tree.size() == 0 ? tree : firstValueIn(*tree.begin());
}

void invalidPatchOfObjects(const Node& objects, Findings& findings) {
  if (!objects.isObject()) {
    findings.add("invalid-patch", {objects},
                 "the manifest has its objects by kind and name, as in /Service/NAME");
    return;
  }

  for (const Node& object : objects) {
    const Node& name = object["metadata"]["name"];
    if (!object["apiVersion"].present() || object["kind"].text() != objects.key() ||
        name.text() != object.key()) {
      findings
          .add("object-name", {name, object["kind"], object["apiVersion"], firstValueIn(object)},
               formatted("the object at /{}/{} needs an apiVersion, and that kind and name",
                         objects.key(), object.key()))
          .help("a patch names an object as /KIND/NAME, and * stands for all");
    }
  }
}

}  // namespace

void checkManifest(const Node& tree, const Hardware* hardware, Findings& findings) {
  invalidPatchOfScripts(tree, findings);
  for (const Node& objects : tree) {
    invalidPatchOfObjects(objects, findings);
    for (const Node& object : objects) {
      objectName(object["metadata"]["name"], objects.key(), findings);
    }
  }

  containers::checkChoices(tree, clusterValues()["choices"], findings);
  for (const std::string& pointer : pointersMatching(tree, "/*/*")) {
    objectNameInMetadata(tree.at(pointer), findings);
  }
  for (const Node& configMap : tree["ConfigMap"]) {
    objectSize(configMap, findings);
  }

  for (const Node& group : tree[kGroupKind]) {
    containerValueOfScripts(group, tree, findings);
    containerValueOfGroup(group, findings);
    containerValueOfScriptVolume(podTemplateOf(group, 0), tree, findings);
    for (const Int rank : {0, 1}) {
      checkPod(podTemplateOf(group, rank), findings);
      npuResource(podTemplateOf(group, rank), sizeOfGroup(group).valueOr(1), hardware, findings);
    }
  }
  if (const Node& proxy = proxyIn(tree); proxy.present()) {
    checkPod(proxy["spec"]["template"], findings);
  }
}

}  // namespace moeconf::kubernetes
