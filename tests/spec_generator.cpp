#include "spec_generator.hpp"

#include <stdexcept>

#include "check_support.hpp"
#include "document/launch_value.hpp"
#include "document/print.hpp"

namespace moeconf::test {
namespace {

/// Draws one spec. Not every draw is valid.
class SpecDraw {
 public:
  SpecDraw(SpecKind kind, std::mt19937& random) : kind_(kind), random_(random) {}

  Node spec() && {
    addBasics();
    if (isMixed()) {
      addMixedLayout();
    } else {
      addSplitLayout();
    }

    if (runsOnHosts()) {
      addHosts();
    } else {
      spec_.set("image", formatted("example/engine:3.0.0-800I-{}", isA3_ ? "A3" : "A2"));
    }

    addCommonSettings();
    addRoleSettings(isMixed() ? "mixed" : "decode");
    if (kind_ != SpecKind::MindieSplit) {
      addLaunchValues(isMixed() ? "/mixed" : "/decode");
    }
    return std::move(spec_);
  }

 private:
  bool isMindie() const { return kind_ == SpecKind::MindieSplit || kind_ == SpecKind::MindieMixed; }
  bool isVllm() const { return kind_ == SpecKind::VllmSplit || kind_ == SpecKind::VllmMixed; }
  bool runsOnHosts() const { return isVllm() || kind_ == SpecKind::MindieMixed; }
  bool isMixed() const {
    return kind_ == SpecKind::MindieMixed || kind_ == SpecKind::VllmMixed ||
           kind_ == SpecKind::PymotorMixed;
  }
  int devicesPerNode() const { return isA3_ ? 16 : 8; }

  /// The distributions of <random> differ between standard libraries, so none is used.
  bool oneIn(unsigned count) { return random_() % count == 0; }

  template <class Value>
  Value anyOf(std::initializer_list<Value> values) {
    return std::data(values)[random_() % values.size()];
  }

  void maybeSet(const std::string& pointer, Node value) {
    if (oneIn(3)) {
      spec_.setAt(pointer, std::move(value));
    }
  }

  const char* engineName() const {
    if (isMindie()) {
      return "mindie";
    }
    return isVllm() ? "vllm" : "pymotor";
  }

  void addBasics() {
    isA3_ = oneIn(2);
    spec_.set("name", anyOf({"prod", "chat-2", "staging"}));
    spec_.set("engine", engineName());
    spec_.set("hardware", isA3_ ? "A910_93" : "A910B");
    spec_.set("maxSeqLen", anyOf({4096, 16384, 32768}));
  }

  void setModel(const char* id, const char* quantization) {
    spec_.set("model", Node::object({{"id", id},
                                     {"quantization", quantization},
                                     {"path", formatted("/data/weights/{}", id)}}));
  }

  void addMixedLayout() {
    const int instances = anyOf({1, 1, 2, 3});
    int nodesPerInstance = 0;

    const bool usesPreset = oneIn(3);
    if (usesPreset) {
      setModel(anyOf({"deepseek-r1", "deepseek-v3.1"}), "w8a8");
      nodesPerInstance = isA3_ ? 1 : 2;
    } else {
      const char* id = anyOf({"qwen3-30b-a3b", "qwen3-235b-a22b"});
      setModel(id, anyOf({"w8a8", "bf16"}));
      nodesPerInstance = anyOf({1, 1, 2});
      spec_.setAt("/mixed/tp", anyOf({2, 4, 8}));

      const bool rankSpansNodes = isVllm() && nodesPerInstance == 2 && oneIn(2);
      if (rankSpansNodes) {
        spec_.setAt("/mixed/tp", devicesPerNode());
        spec_.setAt("/mixed/pp", 2);
      }
    }

    spec_.setAt("/mixed/instances", instances);
    spec_.setAt("/mixed/nodesPerInstance", nodesPerInstance);
    nodes_ = instances * nodesPerInstance;
  }

  void addSplitLayout() {
    const bool usesPreset = isMindie() || (isA3_ && oneIn(2));
    if (usesPreset) {
      setModel(anyOf({"deepseek-r1", "deepseek-v3.1"}), "w8a8");
      nodes_ = isMindie() ? anyOf({8, 12, 16}) : anyOf({3, 4});
      spec_.set("nodes", nodes_);
      return;
    }

    setModel("qwen3-30b-a3b", anyOf({"w8a8", "bf16"}));
    for (const char* role : {"prefill", "decode"}) {
      const int instances = anyOf({1, 2});
      spec_.set(role, Node::object({{"instances", instances}, {"nodesPerInstance", 1}, {"tp", 4}}));
      nodes_ += instances;
    }
  }

  Node hostEntry(int number) const {
    Node host = Node::object(
        {{"name", formatted("n{}", number)}, {"address", formatted("192.0.2.{}", number)}});
    if (isMindie()) {
      Node addresses = Node::array();
      for (int device = 1; device <= devicesPerNode(); ++device) {
        addresses.push(formatted("10.1.{}.{}", number, device));
      }
      host.set("deviceIps", std::move(addresses));
    }
    return host;
  }

  void addHosts() {
    Node hosts = Node::array();
    for (int number = 1; number <= nodes_; ++number) {
      hosts.push(hostEntry(number));
    }
    spec_.set("hosts", std::move(hosts));
    spec_.set("nic", anyOf({"eth0", "bond1"}));
    maybeSet("/ports/http", anyOf({8900, 9100}));
    maybeSet("/ports/rpc", 13000);
  }

  void addCommonSettings() {
    maybeSet("/model/servedName", anyOf({"chat", "assistant-v2"}));
    maybeSet("/env/ASCEND_GLOBAL_LOG_LEVEL", anyOf({1, 3}));
    maybeSet("/env/SITE_LABEL", anyOf({"east", "rack-7"}));
    maybeSet("/logPath", "/var/log/serving");
    if (isMindie()) {
      maybeSet("/tls", false);
    }
  }

  void addRoleSettings(std::string_view role) {
    const std::string prefix = pointerToken(role);
    maybeSet(prefix + "/maxBatchSize", anyOf({8, 24, 48}));
    maybeSet(prefix + "/memoryFraction", anyOf({0.9, 0.94}));
    maybeSet(prefix + "/env/OMP_NUM_THREADS", anyOf({4, 12}));
    if (!isMindie()) {
      maybeSet(prefix + "/options/seed", anyOf({7, 42}));
      maybeSet(prefix + "/options/enable-prefix-caching", oneIn(2));
    }
    if (isVllm()) {
      maybeSet(prefix + "/launch", anyOf({"internal", "external"}));
    }
  }

  void addLaunchValues(const std::string& role) {
    maybeSet("/env/LD_PRELOAD", launchNode(Extension{.prepend = "/usr/lib/libjemalloc.so.2"}));
    maybeSet(role + "/env/LD_PRELOAD", launchNode(Extension{.append = "/opt/my trace.so"}));
    maybeSet("/env/LD_LIBRARY_PATH",
             launchNode(Extension{.prepend = "/opt/a", .append = "/opt/z"}));
    maybeSet("/env/CFLAGS", launchNode(Extension{.append = "-O2 -g", .separator = " "}));
    maybeSet("/env/HF_TOKEN", launchNode(FromEnv{anyOf({"HF_TOKEN", "SITE_TOKEN"})}));
    if (isVllm()) {
      maybeSet(role + "/options/api-key", launchNode(FromEnv{"API_KEY"}));
    }
  }

  SpecKind kind_;
  std::mt19937& random_;
  Node spec_ = Node::object();
  bool isA3_ = false;
  int nodes_ = 0;
};

}  // namespace

Node SpecGenerator::next(SpecKind kind) {
  // Most draws are valid, so this many failures in a row show a fault in moeconf.
  constexpr int kMostDraws = 20;

  std::vector<Diagnostic> findings;
  for (int draw = 0; draw < kMostDraws; ++draw) {
    Node spec = SpecDraw(kind, random_).spec();
    findings = checkInMemory({{"spec.yaml", toYaml(spec)}}, {});
    if (rulesOf(findings).empty()) {
      return spec;
    }
  }
  throw std::runtime_error("no generated spec is valid:\n" + describe(findings));
}

}  // namespace moeconf::test
