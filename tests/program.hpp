#pragma once

#include "support.hpp"

namespace moeconf::test {

struct Outcome {
  /// 128 plus the signal's number if it was killed.
  int status = 0;
  std::string out;
  std::string err;
};

/// A temporary folder in which a test runs the built program as a user would.
class Sandbox {
 public:
  Sandbox();
  Sandbox(const Sandbox&) = delete;
  Sandbox& operator=(const Sandbox&) = delete;
  ~Sandbox();

  std::string path(const std::string& name) const { return joinPath(folder_, name); }
  /// Makes the folders on the way.
  void write(const std::string& name, const std::string& text, unsigned mode = 0640) const;
  std::string read(const std::string& name) const { return readFile(path(name)); }
  Node readTree(const std::string& name) const { return parse(read(name)); }
  bool has(const std::string& name) const;

  /// Runs bash in the folder, with `moeconf` on the PATH.
  Outcome shell(const std::string& script) const;
  /// `arguments` as they would be typed in a shell.
  Outcome run(const std::string& arguments) const { return shell("moeconf " + arguments); }
  /// The findings of `moeconf check`.
  std::vector<Diagnostic> check(const std::string& arguments) const;

 private:
  std::string folder_;
};

/// A file of the project.
inline std::string sourcePath(const std::string& relative) {
  return joinPath(MOECONF_SOURCE_DIR, relative);
}

}  // namespace moeconf::test
