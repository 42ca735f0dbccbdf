#pragma once

#include "import_support.hpp"
#include "vllm_support.hpp"

// What the tests of containers, shared hosts and rollouts share.
namespace moeconf::test::wrapping {

inline const std::string kSmallModel =
    "version: 2\nname: q\nengine: vllm\nimage: vllm-ascend:v0.23.0\nhardware: A2\nmaxSeqLen: 8k\n"
    "preset: none\nmodel: {id: qwen3-30b-a3b, quantization: w8a8, path: /w/q}\n";

inline const std::string kSmallMindie =
    "name: q\nimage: mindie:3.0.0-800I-A2\nhardware: A2\nmaxSeqLen: 8k\n"
    "model: {id: qwen3-30b-a3b, quantization: w8a8, path: /w/q}\n";

inline constexpr std::string_view kSmallModelFacts =
    "model.id=qwen3-30b-a3b model.quantization=w8a8";

inline const std::string kOneServer = "mixed: {dp: 1, tp: 4}\n";
inline const std::string kSplit =
    "prefill: {instances: 2, dp: 2, tp: 4}\ndecode: {instances: 1, dp: 8, tp: 2}\n";

/// Host number N is `nN`, at 192.0.2.N.
inline std::string hostsNumbered(const std::vector<Int>& numbers) {
  std::string text = "nic: eth0\nhosts:\n";
  for (const Int number : numbers) {
    text += formatted("  - {{name: n{0}, address: 192.0.2.{0}}}\n", number);
  }
  return text;
}

inline std::string launchedBy(std::string_view launcher) {
  return formatted("launcher: {}\n", launcher);
}

/// The texts of a list.
inline Strings textsOf(const Node& list) {
  Strings texts;
  for (const Node& item : list) {
    texts.push_back(item.text());
  }
  return texts;
}

}  // namespace moeconf::test::wrapping
