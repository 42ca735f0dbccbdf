// One value at a time is broken in rendered files.
#include <random>

#include "mindie_support.hpp"

namespace moeconf::test::mindie {
namespace {

struct Mutation {
  std::string file;
  std::string pointer;
  /// Absent for a misspelling of the key.
  Node value;
};

void collectPointers(const Node& tree, const std::string& pointer, Strings& pointers) {
  std::size_t index = 0;
  for (const Node& child : tree) {
    const std::string below =
        pointer + pointerToken(tree.isArray() ? std::to_string(index++) : child.key());
    pointers.push_back(below);
    collectPointers(child, below, pointers);
  }
}

Strings pointersOf(const Node& tree) {
  Strings pointers;
  collectPointers(tree, "", pointers);
  return pointers;
}

/// Adds the changes that make one value wrong in its type, its range or its key's spelling.
void addFormMutations(const std::string& file, const std::string& pointer, const Node& value,
                      std::vector<Mutation>& mutations) {
  const auto add = [&](Node wrong) { mutations.push_back({file, pointer, std::move(wrong)}); };
  const std::string key = pointerKeys(pointer).back();

  // The engine does not read these.
  if (oneOf(lower(key), {"version", "modelcutpolicy", "dpscheduling"})) {
    return;
  }
  add(value.isObject() ? Node::array() : Node::object());

  // A variable may have any name and any text.
  if (file == "mindie_env.json" && value.isScalar()) {
    return;
  }
  if (!allDigits(key)) {
    add(Node());
  }
  if (key != "tls_enable") {
    add(Node(Node::Kind::Null));
  }
  if (!value.isString()) {
    add("many");
  }
  if (value.number() && !key.ends_with("_scale_num")) {
    add(-7);
  }
}

std::vector<Mutation> formMutations(const Texts& files) {
  std::vector<Mutation> mutations;
  for (const auto& [file, text] : files) {
    const Node tree = parse(text);
    for (const std::string& pointer : pointersOf(tree)) {
      addFormMutations(file, pointer, tree.at(pointer), mutations);
    }
  }
  return mutations;
}

void expectOneFindingInPlace(Texts files, const Mutation& mutation, const Strings& settings) {
  Node tree = parse(files.at(mutation.file));
  std::string pointer = mutation.pointer;
  if (mutation.value.present()) {
    tree.setAt(pointer, mutation.value);
  } else {
    pointer += pointer.back();
    tree.setAt(pointer, tree.takeAt(mutation.pointer));
  }
  files[mutation.file] = toJson(tree);

  auto found = checked(files, settings);
  std::erase_if(found, [](const Diagnostic& each) { return each.severity == Severity::Note; });
  Strings places;
  for (const Diagnostic& each : found) {
    places.push_back(formatted("{}:{}", each.file, each.line));
  }

  const Origin origin = parse(files[mutation.file]).at(pointer).origin;
  const int line = origin.source->position(origin.offset).line;
  EXPECT_EQ(places, Strings{formatted("{}:{}", mutation.file, line)})
      << pointer << " = " << toCompactJson(mutation.value) << "\n"
      << describe(found);
}

const Strings kMutatedModel{"model.id=deepseek-r1", "model.quantization=w8a8"};

std::vector<Texts> mutationBases() {
  return {rendered(kA3), rendered(kA2), withoutHostFolders(rendered(kMixed))};
}

TEST(MindieMutation, AWrongTypeRangeOrSpellingIsReportedOnceAtItsLine) {
  std::mt19937 random(1);
  for (const Texts& files : mutationBases()) {
    const std::vector<Mutation> all = formMutations(files);
    for (int round = 0; round < 80; ++round) {
      expectOneFindingInPlace(files, all[random() % all.size()], kMutatedModel);
    }
  }
}

TEST(MindieMutation, AWrongDegreeOrCountIsReportedOnceAtItsLine) {
  const Strings splitEdits{
      "P/M/dp: 4",
      "P/M/tp: 2",
      "P/M/cp: 4",
      "P/M/sp: 3",
      "P/M/moe_ep: 8",
      "P/M/moe_tp: 2",
      "D/M/dp: 31",
      "D/M/tp: 2",
      "D/M/moe_ep: 64",
      "D/M/moe_tp: 4",
      "D/M/dp: 0",
      "deploy/single_p_instance_pod_num: 4",
      "deploy/single_d_instance_pod_num: 8",
      "deploy/p_pod_npu_num: 4",
      "deploy/d_pod_npu_num: 4",
      "deploy/p_instances_num: 21",
      "deploy/d_instances_num: 0",
      "deploy/decode_distribute_enable: 0",
      "deploy/weight_mount_path: /other",
      "P/M/worldSize: 4",
      "D/M/worldSize: 8",
      "P/B/npuDeviceIds/0/0: 1",
      "P/B/modelInstanceNumber: 2",
      "P/S/maxPrefillTokens: 4096",
      "D/MD/maxInputTokenLen: 99999",
      "D/S/maxIterTimes: 99999",
      "D/S/maxPrefillBatchSize: 99",
      "coordinator/http_config/predict_port: '1026'",
      "coordinator/request_limit/max_requests: 20000",
      "Denv/HCCL_BUFFSIZE: 8192",
      "Penv/NPU_MEMORY_FRACTION: 92",
  };
  const Strings mixedEdits{
      "config/M/dp: 8",
      "config/M/tp: 2",
      "config/M/cp: 2",
      "config/M/moe_ep: 8",
      "config/M/moe_tp: 2",
      "config/M/worldSize: 16",
      "config/S/maxIterTimes: 99999",
      "config/ServerConfig/port: 70000",
      "table/server_count: '3'",
      "table/server_list/0/device/2/device_id: '3'",
      "table/server_list/1/device/2/rank_id: '2'",
      "table/server_list/1/device/2/device_ip: 198.51.100.256",
      "table/server_list/1/container_ip: 192.0.2.1",
  };

  for (const Texts& files : mutationBases()) {
    const bool isMixed = files.contains("config.json");
    for (const std::string& edit : isMixed ? mixedEdits : splitEdits) {
      const Node value = *parse(edit).begin();
      const auto where = place(value.key());
      expectOneFindingInPlace(files, {where.file, where.pointer, value}, kMutatedModel);
    }
  }
}

/// Replaces some values with one of `values` each, and removes a few.
std::string damaged(const std::string& text, const Node& values, std::mt19937& random) {
  constexpr int kDamages = 8;
  // An index past the end of `values` removes the value.
  constexpr std::size_t kRemovals = 2;

  Node tree = parse(text);
  for (int damage = 0; damage < kDamages && tree.size() > 0; ++damage) {
    const Strings pointers = pointersOf(tree);
    const std::string& pointer = pointers[random() % pointers.size()];
    const Node& value = values.item(random() % (values.size() + kRemovals));
    if (value.present()) {
      tree.setAt(pointer, value);
    } else {
      tree.takeAt(pointer);
    }
  }
  return toJson(tree);
}

TEST(MindieMutation, NoDamageCrashesTheChecker) {
  std::mt19937 random(2);
  const Node values = parse(
      "[null, {}, [], [[]], [null], [{}], 0, -1, 1, 3, '', '0', 0.5, 1.0e+300, "
      "9223372036854775807, true]");

  for (const Texts& base : mutationBases()) {
    for (int round = 0; round < 40; ++round) {
      Texts files = base;
      for (auto& [file, text] : files) {
        text = damaged(text, values, random);
      }
      EXPECT_NE(rulesOf(checked(files, kMutatedModel)), Strings{});
    }
  }
}

}  // namespace
}  // namespace moeconf::test::mindie
