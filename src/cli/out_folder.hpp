#pragma once

#include "cli/disk.hpp"
#include "cli/folder_update.hpp"
#include "launch/file.hpp"
#include "pipeline/fingerprint.hpp"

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
  /// What is wrong with the folder, whether or not it gets written. Each of these is drift too.
  const Strings& warnings() const { return warnings_; }
  /// What writing would lose. If there is anything, the folder must not be written.
  const Strings& losses() const { return losses_; }
  /// What to tell the user after writing.
  const Strings& notes() const { return notes_; }

  /// Returns a line that says what changed.
  std::string write() const;

 private:
  struct WantedFile {
    FolderUpdate::NewFile file;
    FileFormat format = FileFormat::Json;
    Fingerprint fingerprint;
  };

  enum class Treatment { Write, Keep };

  std::string pathOf(std::string_view name) const;

  void readManifest();
  void addWanted(const File& file);
  void addLinkInTheWay(const std::string& name);
  Treatment compareWithExisting(const WantedFile& wanted, const ExistingFile& existing);
  void checkThatItIsOurs(const std::string& name, const Fingerprint& existing);
  void addStale(const std::string& name);
  void addLoss(const std::string& name, std::string_view reason);

  void inspectOtherFiles();
  bool isUntracked(const std::string& name) const;

  std::string path_;
  Options options_;
  ParsedManifest old_;
  FolderUpdate update_;

  std::size_t unchangedFiles_ = 0;
  Strings drift_;
  Strings warnings_;
  Strings losses_;
  Strings notes_;
};

}  // namespace moeconf::cli
