#pragma once

#include <span>

#include "runtimes/vllm/flags.hpp"
#include "shell/shell.hpp"

// From a command's words to the map of flags.hpp.
namespace moeconf::vllm {

/// Where the arguments start, if this command runs the server.
std::optional<std::size_t> serveArguments(const ShellWords& words);
/// Whether it runs the vendor's example proxy.
bool runsProxy(const ShellWords& words);

struct Arguments {
  Node flags = Node::object();
  /// A word that is known at run time only may hold more flags.
  bool open = false;
};

struct ParseContext {
  /// Nothing for the proxy, whose flags are not in the table.
  std::optional<Release> release;
  /// The words continue a command that has named its model.
  bool hasModel = false;
  /// For a script of ours, the maps of flags that it was printed from. Words that spell one of
  /// those flags exactly take its type and origin, so that findings point at the spec.
  std::vector<const Node*> written;
};

Arguments parseArguments(std::span<const ShellWord> words, const ParseContext& context,
                         Findings& findings);

}  // namespace moeconf::vllm
