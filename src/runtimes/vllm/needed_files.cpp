#include "runtimes/vllm/needed_files.hpp"

#include "document/path.hpp"

namespace moeconf::vllm {

/// From model_executor/model_loader/__init__.py.
std::optional<std::string> otherLoadingOption(const Node& flags) {
  const Node& format = flags["load-format"];
  if (format.present() &&
      !oneOf(format.text(), {"auto", "hf", "safetensors", "fastsafetensors", "instanttensor"})) {
    return "--load-format";
  }
  if (flags["hf-config-path"].present()) {
    return "--hf-config-path";
  }
  return std::nullopt;
}

std::vector<NeededFile> filesOfRole(const Deployment& deployment, const Role& role) {
  constexpr std::array kFileFlags{
      std::pair("tokenizer", "tokenizer"), std::pair("chat-template", "chat template"),
      std::pair("ssl-keyfile", "TLS file"), std::pair("ssl-certfile", "TLS file"),
      std::pair("ssl-ca-certs", "TLS file")};

  // Any other value may be a name on a hub, or the template itself.
  std::vector<NeededFile> files;
  const auto add = [&](const std::string& path, std::string_view use) {
    if (path.starts_with('/')) {
      files.push_back({.path = path, .use = use});
    }
  };

  for (const auto& [flag, use] : kFileFlags) {
    add(role.options[flag].text(), use);
  }
  add(role.paths.expertMap.valueOr(""), "expert map");

  // A rule reports weights without any description. This finds one that has an older name.
  const WeightFacts& weights = deployment.model.weights;
  if (role.options["quantization"].text() == "ascend" && weights.quantization &&
      !weights.lacksDescription) {
    add(joinPath(role.paths.weights.valueOr(""), "quant_model_description.json"),
        "quantization description");
  }
  return files;
}

}  // namespace moeconf::vllm
