#pragma once

#include "check_support.hpp"
#include "document/print.hpp"
#include "moeconf/moeconf.hpp"
#include "support.hpp"

// Specs, and edits to the files that they render, for the MindIE tests.
namespace moeconf::test::mindie {

inline const std::string kIdentity =
    "name: mindie\n"
    "image: mindie:example\n"
    "model: {id: deepseek-r1, quantization: w8a8, path: /data/weights/deepseek-r1-w8a8, "
    "servedName: dsr1}\n";
inline const std::string kA3 = kIdentity + "hardware: A3\nmaxSeqLen: 64k\nnodes: 8\n";
inline const std::string kA2 = kIdentity + "hardware: A2\nmaxSeqLen: 16k\nnodes: 8\n";

enum class SuperPod { No, Yes };

/// Hosts n1, n2, ... at 192.0.2.1 and up. The devices of n1 start at 198.51.100.10. Those of n2
/// start at .20, or at .30 if a host has more than 10.
inline std::string hostsOf(int count, int devices, SuperPod superPod = SuperPod::No) {
  const int addressesPerHost = devices > 10 ? 20 : 10;

  std::string text = "nic: eth0\nhosts:\n";
  for (int host = 0; host < count; ++host) {
    Strings addresses;
    Strings superIds;
    for (int device = 0; device < devices; ++device) {
      addresses.push_back(formatted("198.51.100.{}", 10 + host * addressesPerHost + device));
      superIds.push_back(std::to_string(1000 * (host + 1) + device));
    }

    text += formatted("- {{name: n{0}, address: 192.0.2.{0}, deviceIps: [{1}]", host + 1,
                      join(addresses, ", "));
    if (superPod == SuperPod::Yes) {
      text += formatted(", superPod: 7, superDeviceIds: [{}]", join(superIds, ", "));
    }
    text += "}\n";
  }
  return text;
}

inline const std::string kMixed =
    kIdentity + "hardware: A2\nmaxSeqLen: 16k\nnodes: 2\nmixed: {}\n" + hostsOf(2, 8);

inline const std::string kOneHost =
    kIdentity + "hardware: A3\nmaxSeqLen: 16k\nmixed: {}\n" + hostsOf(1, 16);

/// By path. The spec must have no error.
inline Texts rendered(const std::string& spec, const Strings& settings = {}) {
  const Rendered result = render({.text = spec, .settings = settings});
  EXPECT_TRUE(result.ok) << spec << describe(result.diagnostics);

  Texts files;
  for (const RenderedFile& file : result.files) {
    files[file.path] = file.text;
  }
  return files;
}

struct Place {
  std::string file;
  std::string pointer;
};

/// Expands a short path such as `D/M/dp`. Its first word is one of `roots`, and each later word is
/// one of `parts` or a key.
inline Place place(const std::string& path) {
  const std::string model = "/BackendConfig/ModelDeployConfig/ModelConfig/0";
  const std::map<std::string, Place> roots{
      {"P", {"user_config.json", "/mindie_server_prefill_config"}},
      {"D", {"user_config.json", "/mindie_server_decode_config"}},
      {"deploy", {"user_config.json", "/deploy_config"}},
      {"controller", {"user_config.json", "/mindie_ms_controller_config"}},
      {"coordinator", {"user_config.json", "/mindie_ms_coordinator_config"}},
      {"common", {"mindie_env.json", "/mindie_common_env"}},
      {"Penv", {"mindie_env.json", "/mindie_server_prefill_env"}},
      {"Denv", {"mindie_env.json", "/mindie_server_decode_env"}},
      {"config", {"config.json", ""}},
      {"table", {"ranktable.json", ""}}};
  const Texts parts{{"B", "/BackendConfig"},
                    {"MD", "/BackendConfig/ModelDeployConfig"},
                    {"S", "/BackendConfig/ScheduleConfig"},
                    {"M", model},
                    {"X", model + "/models/deepseekv2"}};

  const auto words = split(path, "/");
  Place result = roots.at(std::string(words.front()));
  for (std::size_t i = 1; i < words.size(); ++i) {
    const std::string word(words[i]);
    result.pointer += parts.contains(word) ? parts.at(word) : "/" + word;
  }
  return result;
}

inline Node valueAt(const Texts& files, const std::string& path) {
  const auto where = place(path);
  return parse(files.at(where.file)).at(where.pointer);
}

/// `edits` is the inside of a YAML map from `place` to value; the text `remove` deletes.
inline Texts edited(Texts files, const std::string& edits) {
  for (const Node& edit : parse("edits: {" + edits + "}").take("edits")) {
    const auto where = place(edit.key());
    Node tree = parse(files.at(where.file));
    if (edit.text() == "remove") {
      EXPECT_TRUE(tree.takeAt(where.pointer).present()) << edit.key();
    } else {
      EXPECT_TRUE(tree.setAt(where.pointer, edit)) << edit.key();
    }
    files[where.file] = toJson(tree);
  }
  return files;
}

inline Texts withoutHostFolders(Texts files) {
  std::erase_if(files, [](const auto& file) { return file.first.starts_with("hosts/"); });
  return files;
}

/// As `moeconf check .`, with `--set` for each setting.
inline std::vector<Diagnostic> checked(const Texts& files, const Strings& settings = {}) {
  std::vector<Setting> parsed;
  for (const std::string& setting : settings) {
    parsed.push_back(parseSetting(setting));
  }
  return checkInMemory(files, std::move(parsed));
}

/// As `complaints` has them, separated by spaces.
inline std::string specComplaints(const std::string& spec) {
  return join(complaints(render({.text = spec}).diagnostics), " ");
}

struct RuleCase {
  std::string edits;
  /// As `complaints` has them, separated by spaces.
  std::string wanted;
};

inline void expectEdits(const Texts& files, const std::vector<RuleCase>& cases,
                        const Strings& settings = {}) {
  for (const RuleCase& each : cases) {
    const auto found = checked(edited(files, each.edits), settings);
    EXPECT_EQ(join(complaints(found), " "), each.wanted) << each.edits << "\n" << describe(found);
  }
}

/// The pointers at which two trees differ.
inline Strings differences(const Node& a, const Node& b) {
  Strings pointers;
  forEachDifference(a, b, [&](const std::string& pointer, const Node&, const Node&) {
    pointers.push_back(pointer);
  });
  return pointers;
}

struct PresetCase {
  std::string hardware;
  std::string bucket;
  int decodeNodes;

  std::string spec(Int prefills = 2, Int decodes = 1) const {
    return kIdentity + formatted(
                           "hardware: {}\n"
                           "maxSeqLen: {}\n"
                           "prefill: {{instances: {}}}\n"
                           "decode: {{instances: {}, nodesPerInstance: {}}}\n",
                           hardware, bucket, prefills, decodes, decodeNodes);
  }

  std::string deployerOutput() const {
    return dataPath(
        formatted("mindie/deployer-output/{}-{}-d{}.json", lower(hardware), bucket, decodeNodes));
  }

  std::string deployerEnv() const {
    return dataPath(formatted("mindie/deployer-output/{}.mindie_env.json", lower(hardware)));
  }
};

/// Each built-in prefill/decode preset, with each size of decode instance that it has.
inline std::vector<PresetCase> presetCases() {
  std::vector<PresetCase> cases;
  for (const char* bucket : {"16k", "64k", "128k"}) {
    for (const int nodes : {2, 4, 8}) {
      cases.push_back({"A910_93", bucket, nodes});
    }
    for (const int nodes : {4, 8}) {
      cases.push_back({"A910B", bucket, nodes});
    }
  }
  return cases;
}

}  // namespace moeconf::test::mindie
