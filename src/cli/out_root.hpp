#pragma once

#include <set>

#include "deployment/fact.hpp"
#include "document/reader.hpp"

namespace moeconf::cli {

/// The folder of `render --out-root`, which holds one folder for each spec, under the spec's name.
class OutRoot {
 public:
  explicit OutRoot(std::string path) : path_(std::move(path)) {}

  /// Reports a name that is missing, is not safe for a folder, or is that of another spec.
  void claim(const Text& name, Findings& findings);
  /// Throws `Failure` if the folder is a link.
  std::string folderOf(const std::string& name) const;
  /// One line for each folder that moeconf wrote, and that no spec has claimed.
  Strings staleFolders() const;

 private:
  std::string path_;
  std::set<std::string> claimed_;
};

/// Whether the spec at `path` only lacks values, and one of `allSpecs` extends it. Such a spec is
/// a shared part of others, and no deployment of its own.
bool isBaseSpec(const std::string& path, const std::vector<Diagnostic>& itsFindings,
                const Strings& allSpecs, const Reader& reader);

}  // namespace moeconf::cli
