#include "help_reader.hpp"

#include <regex>

#include "catalog/hardware_catalog.hpp"
#include "deployment/role.hpp"
#include "support.hpp"

namespace moeconf::test {
namespace {

/// The groups of each match.
std::vector<Strings> allMatches(const std::string& text, const std::regex& pattern) {
  std::vector<Strings> matches;
  for (std::sregex_iterator each(text.begin(), text.end(), pattern), end; each != end; ++each) {
    matches.emplace_back(each->begin() + 1, each->end());
  }
  return matches;
}

Node scalarIn(const std::string& word) {
  return parse("value: " + word)["value"];
}

/// Applies one alternative to copies of a spec.
class HelpFollower {
 public:
  HelpFollower(const Node& spec, const Diagnostic& finding, const std::string& role)
      : specs_{spec}, finding_(finding), roles_{role} {
    if (finding.help.starts_with("in both roles")) {
      roles_ = {"prefill", "decode"};
    } else if (finding.help.starts_with("in decode")) {
      roles_ = {"decode"};
    }
  }

  /// Empty if the text names nothing to write.
  std::vector<Node> follow(const std::string& text) && {
    followKeys(text);
    followVariables(text);
    followMemoryAdvice(text);
    followSizes(text);
    followOthers(text);
    return understood_ ? std::move(specs_) : std::vector<Node>();
  }

 private:
  void edit(const std::function<void(Node&)>& change) {
    std::ranges::for_each(specs_, change);
    understood_ = true;
  }

  /// "2, 4 or 8" gives a spec for each number.
  void branch(const std::string& choices, const std::function<void(Node&, const Node&)>& change) {
    std::vector<Node> branches;
    for (const std::string_view word : split(choices, ", ")) {
      if (word == "or") {
        continue;
      }
      for (Node spec : specs_) {
        change(spec, scalarIn(std::string(word)));
        branches.push_back(std::move(spec));
      }
    }
    specs_ = std::move(branches);
    understood_ = true;
  }

  void setKey(Node& spec, const std::string& key, const Node& value) const {
    const std::string pointer = "/" + replaced(key, ".", "/");
    const bool namesRole = enumNamed<RoleKind>(split(key, ".").front()).has_value();
    const bool isOnlyAtTop = oneOf(key, {"nodes", "engineVersion"});
    const bool isWrittenAtTop =
        key == "maxSeqLen" && roles_.size() == 1 && !spec[roles_.front()][key].present();
    if (namesRole || isOnlyAtTop || isWrittenAtTop) {
      spec.setAt(pointer, value);
      return;
    }
    for (const std::string& role : roles_) {
      spec.setAt("/" + role + pointer, value);
    }
  }

  static void setNodes(Node& spec, Int nodes) {
    if (spec["nodes"].present() || !spec["hosts"].present()) {
      spec.set("nodes", nodes);
    }
    if (spec["hosts"].present()) {
      spec.set("hosts",
               numberedHosts(nodes, findHardware(spec["hardware"].text())->devicesPerNode));
    }
  }

  void followKeys(const std::string& text) {
    static const std::regex kKey(R"(([\w.-]+): ((?:\d+, )*\d+ or \d+|[\d."]+|true|false|torch))");
    for (const Strings& match : allMatches(text, kKey)) {
      branch(match[1], [&](Node& spec, const Node& value) { setKey(spec, match[0], value); });
    }
  }

  void followVariables(const std::string& text) {
    static const std::regex kVariable(R"(([A-Z_]+)=(\w+))");
    for (const Strings& match : allMatches(text, kVariable)) {
      edit([&](Node& spec) { setKey(spec, "env." + match[0], scalarIn(match[1])); });
    }
  }

  void followMemoryAdvice(const std::string& text) {
    static const std::regex kLengths(R"(^(prefill|decode|mixed) (max.*) (\d+) or less)");
    static const std::regex kWeights(R"(^(w\da\d) weights)");
    static const std::regex kRemoval(R"(^no options\.(\S+))");

    for (const Strings& match : allMatches(text, kLengths)) {
      const std::string keys = replaced(match[1], " and ", " ");
      for (const std::string_view key : split(keys, ", ")) {
        edit([&](Node& spec) {
          spec.setAt(formatted("/{}/{}", match[0], key), scalarIn(match[2]));
        });
      }
    }
    for (const Strings& match : allMatches(text, kWeights)) {
      edit([&](Node& spec) { spec.setAt("/model/quantization", match[0]); });
    }
    for (const Strings& match : allMatches(text, kRemoval)) {
      edit([&](Node& spec) { spec.takeAt(formatted("/{}/options/{}", roles_.front(), match[0])); });
    }
  }

  void followSizes(const std::string& text) {
    static const std::regex kNodes(R"((?:^use |^list |\()(\d+(?: or \d+)?) (?:node|hosts))");
    static const std::regex kInstances(R"(^use (\d+) instances)");

    for (const Strings& match : allMatches(text, kNodes)) {
      branch(match[0], [](Node& spec, const Node& nodes) { setNodes(spec, *nodes.integer()); });
    }
    for (const Strings& match : allMatches(text, kInstances)) {
      edit([&](Node& spec) { setKey(spec, "instances", scalarIn(match[0])); });
    }
  }

  void followOthers(const std::string& text) {
    static const std::regex kLength(R"(^ask for (\d+) or less)");
    static const std::regex kPort(R"(^use (\d+) or above)");
    static const std::regex kNamespace(R"(^use the namespace (\S+))");
    static const std::regex kMeant(R"(did you mean '?([\w.-]+)'?\?)");
    static const std::regex kQuoted("'([^']+)'");

    for (const Strings& match : allMatches(text, kLength)) {
      edit([&](Node& spec) { spec.set("maxSeqLen", scalarIn(match[0])); });
    }
    for (const Strings& match : allMatches(text, kPort)) {
      edit([&](Node& spec) { spec.setAt("/ports/kv", scalarIn(match[0])); });
    }
    for (const Strings& match : allMatches(text, kNamespace)) {
      edit([&](Node& spec) { spec.set("namespace", match[0]); });
    }
    for (const Strings& match : allMatches(text, kMeant)) {
      const std::string path = allMatches(finding_.message, kQuoted).at(0).at(0);
      const std::string misspelt =
          finding_.rule == "unknown-key" ? std::string(split(path, ".").back()) : path;
      edit([&](Node& spec) { respell(spec, misspelt, match[0]); });
    }
  }

  static void respell(Node& spec, const std::string& misspelt, const std::string& meant) {
    spec.visit([&](Node& node) {
      if (node.isObject() && node[misspelt].present()) {
        node.set(meant, node.take(misspelt));
      } else if (node.text() == misspelt) {
        node.become(meant);
      }
    });
  }

  std::vector<Node> specs_;
  const Diagnostic& finding_;
  Strings roles_;
  bool understood_ = false;
};

}  // namespace

Strings alternativesOf(const std::string& help) {
  std::string text = replaced(help.substr(0, help.find("; ")), "it would fit with ", "");
  text = replaced(text, ", or ", "\n");

  const std::vector<std::string_view> parts = split(text, "\n");
  return {parts.begin(), parts.end()};
}

std::vector<Node> specsAfterHelp(const Node& spec, const Diagnostic& finding,
                                 const std::string& role) {
  std::vector<Node> specs;
  for (const std::string& alternative : alternativesOf(finding.help)) {
    std::ranges::move(HelpFollower(spec, finding, role).follow(alternative),
                      std::back_inserter(specs));
  }
  return specs;
}

Node numberedHosts(Int count, Int devices) {
  constexpr Int kHostsPerSubnet = 200;

  Node hosts = Node::array();
  for (Int index = 0; index < count; ++index) {
    const std::string number =
        formatted("{}.{}", index / kHostsPerSubnet, index % kHostsPerSubnet + 1);
    Node deviceIps = Node::array();
    for (Int device = 1; device <= devices; ++device) {
      deviceIps.push(formatted("10.{}.{}", number, device));
    }
    hosts.push(Node::object({{"name", formatted("n{}", index + 1)},
                             {"address", "172.16." + number},
                             {"deviceIps", std::move(deviceIps)}}));
  }
  return hosts;
}

}  // namespace moeconf::test
