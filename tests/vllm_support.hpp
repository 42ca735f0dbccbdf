#pragma once

#include "check_support.hpp"
#include "support.hpp"

// What the tests of vLLM-Ascend and PyMotor share.
namespace moeconf::test::serving {

/// A `hosts` line with this many addresses.
inline std::string hostsLine(Int count) {
  Strings addresses;
  for (Int host = 1; host <= count; ++host) {
    addresses.push_back(formatted("10.0.0.{}", host));
  }
  return formatted("nic: eth0\nhosts: [{}]\n", join(addresses, ", "));
}

/// The vendor's DeepSeek-V3.1 recipe: 2 prefill nodes and one decode instance of 2.
inline std::string recipeSpec() {
  return "name: ds\nengine: vllm\nhardware: A3\nmaxSeqLen: 64k\n"
         "model: {id: deepseek-v3.1, quantization: w8a8, path: /weights/ds}\n" +
         hostsLine(4);
}

/// From `key=value` words, as `--set` takes them.
inline std::vector<Setting> settingsOf(std::string_view assignments) {
  std::vector<Setting> settings;
  for (const std::string_view word : split(assignments, " ")) {
    settings.push_back(parseSetting(std::string(word)));
  }
  return settings;
}

struct Built {
  std::optional<Compiled> compiled;
  std::vector<Diagnostic> diagnostics;

  const Node& tree(std::string_view path) const {
    for (const File& file : compiled.value().files) {
      if (file.path == path) {
        return file.tree;
      }
    }
    throw std::out_of_range(std::string(path) + " was not written:\n" + describe(diagnostics));
  }
};

inline Built build(const std::string& spec, std::string_view settings = {}) {
  const MemoryFiles none;
  const Presets presets;
  Findings findings;
  auto compiled = compile(
      SpecInput{std::make_shared<Source>("spec.yaml", spec, Storage{}), {}, settingsOf(settings)},
      Purpose::Deploy, {none, presets}, findings);
  return {std::move(compiled), findings.diagnostics()};
}

inline std::vector<Diagnostic> checkTogether(const Texts& texts, std::string_view settings = {},
                                             ShellVariables variables = {}) {
  return checkInMemory(texts, settingsOf(settings), std::move(variables));
}

/// The `complaints` on one line, without repeats.
inline std::string verdictOf(const std::vector<Diagnostic>& diagnostics) {
  Strings words = complaints(diagnostics);
  words.erase(std::unique(words.begin(), words.end()), words.end());
  return join(words, " ");
}

inline void expectVerdict(const std::vector<Diagnostic>& diagnostics, std::string_view wanted) {
  EXPECT_EQ(verdictOf(diagnostics), wanted) << describe(diagnostics);
}

/// `allowed` is a list of words.
inline void expectOnlyKeys(const Node& map, std::string_view allowed) {
  for (const std::string& key : map.keys()) {
    EXPECT_TRUE(holds(split(allowed, " "), key)) << "unknown key " << key << " in " << map.key();
  }
}

}  // namespace moeconf::test::serving
