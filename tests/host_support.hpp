#pragma once

#include <filesystem>

#include "catalog/model_catalog.hpp"
#include "cli/local_machine.hpp"
#include "document/print.hpp"
#include "pipeline/preflight.hpp"
#include "program.hpp"

namespace moeconf::test::hosts {

/// A safetensors file whose tensors have four bytes each.
inline std::string shardWith(const Strings& tensors) {
  Strings entries{R"("__metadata__":{"note":"\"data_offsets\":[0,99]"})"};
  for (const std::string& name : tensors) {
    const std::size_t end = 4 * entries.size();
    entries.push_back(formatted(R"("{}":{{"dtype":"F32","shape":[1],"data_offsets":[{}, {}]}})",
                                name, end - 4, end));
  }

  const std::string header = formatted("{{{}}}  ", join(entries, ","));
  std::string length(8, '\0');
  length[0] = static_cast<char>(header.size() % 256);
  length[1] = static_cast<char>(header.size() / 256);
  return length + header + std::string(4 * tensors.size(), 'x');
}

/// Its files lie in a folder. What no folder can hold is given here.
class MadeUpMachine final : public cli::LocalMachine {
 public:
  using LocalMachine::LocalMachine;

  std::vector<preflight::NetworkInterface> network{
      {"lo", true, {"127.0.0.1"}}, {"eth0", true, {"192.0.2.1"}}, {"eth1", true, {"203.0.113.1"}}};
  preflight::Space sharedMemory{64 * kBytesPerGibibyte, 64 * kBytesPerGibibyte};
  Int user = 0;
  /// Any other file belongs to `user`.
  std::map<std::string, Int> owners;
  /// What lies at or below these may not be read, or written.
  Strings forbidden;
  Strings readOnly;

  OpenedFile open(const std::string& path) const override {
    return isAmong(forbidden, path) ? OpenedFile{nullptr, "Permission denied"}
                                    : LocalMachine::open(path);
  }
  Strings list(const std::string& folder) const override {
    return isAmong(forbidden, folder) ? Strings() : LocalMachine::list(folder);
  }
  std::optional<std::string> obstacle(const std::string& path) const override {
    return isAmong(forbidden, path) ? "Permission denied" : LocalMachine::obstacle(path);
  }
  preflight::PathInfo look(const std::string& path) const override {
    if (isAmong(forbidden, parentPath(path))) {
      return {.kind = preflight::PathInfo::Kind::Hidden};
    }
    preflight::PathInfo info = LocalMachine::look(path);
    info.owner = owners.contains(path) ? owners.at(path) : user;
    return info;
  }

  bool mayWrite(const std::string& path) const override { return !isAmong(readOnly, path); }
  std::optional<preflight::Space> space(const std::string& /*folder*/) const override {
    return sharedMemory;
  }
  std::optional<std::vector<preflight::NetworkInterface>> interfaces() const override {
    return network;
  }
  Int userId() const override { return user; }
  std::optional<std::string> variable(const std::string& /*name*/) const override {
    return std::nullopt;
  }

 private:
  static bool isAmong(const Strings& folders, const std::string& path) {
    return std::ranges::any_of(folders,
                               [&](const std::string& each) { return isUnder(path, each); });
  }
};

/// Whole W8A8 weights in three shards, of which the last has only the MTP layer.
inline void writeWeights(const Sandbox& box, const std::string& folder, std::string_view model) {
  const Node config = builtInConfig(model);
  const std::array<std::string, 3> tensors{
      "model.layers.0.mlp.up_proj.weight", "model.layers.1.mlp.up_proj.weight",
      formatted("model.layers.{}.eh_proj.weight", config["num_hidden_layers"].text())};

  Node index = Node::object();
  Node description = Node::object({{"model_quant_type", "W8A8_DYNAMIC"}});
  for (const std::string& tensor : tensors) {
    const std::string shard = formatted("model-{:05}-of-00003.safetensors", index.size() + 1);
    box.write(joinPath(folder, shard), shardWith({tensor, tensor + "_scale"}));
    index.set(tensor, shard);
    description.set(tensor, "W8A8_DYNAMIC");
  }

  box.write(folder + "/config.json", toJson(config));
  box.write(folder + "/model.safetensors.index.json",
            toJson(Node::object({{"weight_map", index}})));
  box.write(folder + "/quant_model_description.json", toJson(description));
  std::filesystem::permissions(box.path(folder), static_cast<std::filesystem::perms>(0750));
}

/// All that a host of this many devices has before any deployment.
inline void writeHost(const Sandbox& box, const std::string& root, int devices) {
  std::string addresses;
  for (int id = 0; id < devices; ++id) {
    box.write(formatted("{}/dev/davinci{}", root, id), "");
    addresses += formatted("address_{}=198.51.100.{}\n", id, id + 1);
  }
  box.write(root + "/etc/hccn.conf", addresses);

  for (const char* file : {"dev/davinci_manager", "dev/devmm_svm", "dev/hisi_hdc", "dev/shm/.keep",
                           "usr/local/dcmi/libdcmi.so", "usr/local/bin/npu-smi",
                           "usr/local/sbin/npu-smi", "usr/local/Ascend/firmware/version.info"}) {
    box.write(joinPath(root, file), "");
  }
  box.write(root + "/etc/ascend_install.info", "Driver_Install_Path_Param=/usr/local/Ascend\n");
  box.write(root + "/usr/local/Ascend/driver/version.info", "Version=25.5.1\n");
  box.write(root + "/proc/net/tcp",
            "  sl  local_address rem_address   st tx_queue rx_queue tr tm->when retrnsmt   uid  "
            "timeout inode\n");
}

}  // namespace moeconf::test::hosts
