#pragma once

#include <map>

#include "launch/runtime.hpp"

namespace moeconf {

/// What the files of a rendered folder launch, without their comments and their fixed code. So the
/// files of two releases are equal if they have the same values.
class LaunchFiles {
 public:
  /// The files were written or read, and must outlive this.
  LaunchFiles(const Files& files, const Runtime& runtime);

  /// Absent unless the host has a start script of ours.
  Node launchOf(const Host& host) const;
  /// A list of commands, each with its `words` and `env`. Absent if no script starts a proxy.
  Node launchOfProxy() const;

  /// The number that a start script which was read gives to the host's instance.
  std::optional<Int> instanceNumberOf(const Host& host) const;

 private:
  /// Null if there is none.
  const File* fileAt(const std::string& renderedPath) const;
  Node commandsOf(const File& script) const;

  const Runtime& runtime_;
  std::map<std::string, const File*> files_;
  const File* proxy_ = nullptr;
};

}  // namespace moeconf
