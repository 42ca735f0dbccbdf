#pragma once

#include "cli/disk.hpp"
#include "cli/fingerprint.hpp"
#include "launch/file.hpp"
#include "pipeline/manifest.hpp"

namespace moeconf::cli {

/// A deployment's folder, compared with the files that belong in it. Only `write` changes the
/// disk. Problems with the disk throw `Failure`.
class OutFolder {
 public:
  struct Options {
    /// The files are those of one host, so the folder's other files are still needed.
    bool oneHostOnly = false;
    /// Files may be replaced or removed even if that loses something.
    bool force = false;
  };

  OutFolder(std::string path, const Files& files, Options options);

  /// One line for each file that is missing, different or stale. Modes do not count, since git does
  /// not keep them.
  const Strings& drift() const { return drift_; }
  /// What writing would lose. If there is anything, the folder must not be written.
  const Strings& losses() const { return losses_; }
  /// What to tell the user after writing.
  const Strings& notes() const { return notes_; }

  /// Returns a line that says what changed. After a failure or a kill at any point, each file is
  /// whole, and the next run needs no `--force`.
  std::string write() const;

 private:
  struct WantedFile {
    std::string name;
    std::string text;
    unsigned mode = 0;
    Fingerprint fingerprint;
    bool needsWriting = true;
  };

  std::string pathOf(std::string_view name) const;

  void addWanted(const File& file);
  void compareWithExisting(WantedFile& wanted, const std::string& existingText);
  void addStale(const std::string& name);
  void addLoss(const std::string& name, std::string_view reason);

  void checkForAnotherRun() const;
  std::vector<StagedFile> stageFiles() const;
  void writeManifest(const std::string& text) const;
  void tidyManifest() const;
  void removeStale(const std::string& name) const;
  std::string summary(std::size_t written) const;

  std::string path_;
  Options options_;

  std::optional<std::string> manifestTextOnDisk_;
  Manifest oldManifest_;
  /// It matches the folder at every moment of `write`, since it holds the old and the new hashes.
  Manifest interimManifest_;
  Manifest newManifest_;

  std::vector<WantedFile> wantedFiles_;
  /// The files that moeconf wrote earlier, and that this deployment does not have.
  Strings staleFiles_;

  Strings drift_;
  Strings losses_;
  Strings notes_;
};

}  // namespace moeconf::cli
