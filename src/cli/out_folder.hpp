#pragma once

#include <map>

#include "launch/file.hpp"

namespace moeconf::cli {

/// A deployment's folder, compared with the files that belong in it. Its manifest,
/// `.moeconf-manifest.json`, has a fingerprint of each file that moeconf wrote there. Looking
/// changes nothing; problems with the disk throw `Failure`.
class OutFolder {
 public:
  /// With `partial`, the files are one host's only, and the others are not stale.
  OutFolder(std::string path, const Files& files, bool partial, bool force);

  /// One line for each file that is missing, different or stale. Modes do not count, since git does
  /// not keep them.
  const Strings& drift() const { return drift_; }
  /// Why the folder must not be written without `--force`.
  const Strings& objections() const { return objections_; }
  /// What the user should know once it is written.
  const Strings& remarks() const { return remarks_; }

  /// After a failure or a kill at any point, each file is whole, and the next run goes on without
  /// `--force`. Returns a line that says what changed.
  std::string write() const;

 private:
  /// While files are being replaced, each has two: the old content's and the new one's.
  using Manifest = std::map<std::string, Strings>;

  struct Entry {
    std::string name;
    std::string text;
    unsigned mode = 0;
    bool changes = false;
  };

  void readManifest();
  void compare(const File& file);
  void compareStale(const std::string& name);
  bool isOurs(const std::string& name, const std::string& fingerprint) const;
  void object(const std::string& name, std::string_view reason);
  static std::string manifestText(const Manifest& manifest);

  std::string path_;
  bool force_;
  std::optional<std::string> manifestOnDisk_;
  Manifest before_;
  Manifest during_;
  Manifest after_;
  std::vector<Entry> entries_;
  Strings stale_;
  Strings drift_;
  Strings objections_;
  Strings remarks_;
};

}  // namespace moeconf::cli
