#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "moeconf/file_system.hpp"
#include "moeconf/moeconf.hpp"

namespace moeconf {

/// The operands and flags of `moeconf check`. A diagnostic about a member names the member's flag.
/// Later releases may add members at the end.
struct CheckOptions {
  /// Specs, an engine's files and scripts, and folders that hold them. If there are none, the other members
  /// are the spec.
  std::vector<std::string> paths = {};

  /// `--model`: a built-in model's id, or `other`.
  std::optional<std::string> model = {};
  /// `--model-config`: the path of a Hugging Face config.json.
  std::optional<std::string> modelConfig = {};
  /// `--model-path`: the weight folder.
  std::optional<std::string> modelPath = {};
  /// `--quantization`, such as `w8a8`.
  std::optional<std::string> quantization = {};
  /// `--hardware`, such as `A3`.
  std::optional<std::string> hardware = {};
  /// `--nodes`: the nodes in the whole deployment.
  std::optional<int> nodes = {};
  /// `--engine`, such as `vllm`.
  std::optional<std::string> engine = {};
  /// `--engine-version`: the engine's release, such as `0.23`.
  std::optional<std::string> engineVersion = {};

  /// `--set`: any spec key, such as `decode.tp=2`. These win over the members above.
  std::vector<std::string> settings = {};
  /// `--overlay`: the paths of specs to merge over each spec.
  std::vector<std::string> overlays = {};
  /// `--presets`: the paths of a site's own presets.
  std::vector<std::string> presets = {};
  /// `--ignore`: the ids of rules to waive.
  std::vector<std::string> ignore = {};
  /// `--var`: values for a script's `$NAME` or `$1`, by the name without its `$`.
  std::map<std::string, std::string> variables = {};
  /// `--strict`: a warning also makes `ok` false.
  bool strict = false;
};

/// A file that was not checked, or a folder that was not entered.
struct PassedOverPath {
  std::string path;
  /// An id such as `hidden` or `foreign`. docs/checking.md lists them.
  std::string reason;
  /// The reason in words.
  std::string message;
};

struct Checked : Report {
  /// How many files were checked, apart from manifests.
  std::size_t fileCount = 0;
  /// Each file in the folders is in one of these lists, or in a folder that `passedOver` lists.
  std::vector<std::string> checked;
  std::vector<PassedOverPath> passedOver;
};

/// Gives the diagnostics of `moeconf check`, in the same order. `ok` is true where the command exits with 0.
Checked checkPaths(const CheckOptions& options, const FileSystem& fileSystem);

}  // namespace moeconf
