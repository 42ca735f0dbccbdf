#pragma once

#include <span>

#include "document/findings.hpp"
#include "document/node.hpp"

// `vllm serve`'s arguments as a map. Keys are long flag names with dashes, `--no-x` is `x: false`,
// JSON values are trees, and the model is the key `model`.
namespace moeconf::vllm {

/// Where the arguments start, if this command runs the server.
std::optional<std::size_t> serveArguments(const std::vector<Node>& words);
/// The same for the vendor's example proxy.
std::optional<std::size_t> proxyArguments(const std::vector<Node>& words);

struct Arguments {
  Node flags;
  /// A word that is known at run time only may hold more flags.
  bool open = false;
};
Arguments parseArguments(std::span<const Node> words, Findings& findings);

/// A map with flags as keys in any spelling (a spec's options, a `--config` file, a deploy script's
/// config) in the form above.
Node canonicalFlags(const Node& flags, Findings& findings);
/// Reports flags that are nearly, but not quite, ones that we know.
void checkSpelling(const Node& flags, Findings& findings);

/// The name under which a switch that is off must be passed, or nothing if off is its default.
std::optional<std::string> negatedName(std::string_view flag);
/// One flag with its values, quoted for a shell. Empty for a switch that need not be passed.
std::string flagText(const Node& flag);

}  // namespace moeconf::vllm
