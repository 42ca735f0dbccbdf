#pragma once

#include "launchers/containers/run_options.hpp"

namespace moeconf::forms {

/// A container as a user's file describes it, whatever tool that is for.
class ContainerBuilder {
 public:
  /// `starter` is as in `Site`.
  ContainerBuilder(std::string starter, const Origin& origin);

  /// Takes an option of `docker run`.
  void add(const containers::RunOption& option);
  void setImage(const shell::Value& image);
  /// A pod's request for devices. The node's key names the resource.
  void setDeviceRequest(const Node& count);

  /// `name` tells it from the others, if it has a network of its own.
  Invocation running(shell::Values command, const std::string& name) &&;

 private:
  Invocation invocation_;
  Node tree_;
  shell::Values entryPoint_;
  bool hasEntryPoint_ = false;
};

/// Reads the commands that start others: `docker run`, `docker exec`, `kubectl exec`, `ssh`,
/// wrappers such as `timeout`, and the runtimes' own starters.
class Starters {
 public:
  std::optional<Invocations> operator()(shell::ValueSpan words);

 private:
  std::optional<Invocations> readContainerTool(shell::ValueSpan words);
  Invocation readRun(const std::string& tool, const Origin& origin, shell::ValueSpan words);
  Invocation readExec(const std::string& tool, const Origin& origin, shell::ValueSpan words) const;

  /// Those that the script has started, for `docker exec`.
  std::map<std::string, Invocation> containersByName_;
};

}  // namespace moeconf::forms
