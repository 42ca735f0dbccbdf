#include "cli/out_folder.hpp"

#include <filesystem>

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "cli/exit.hpp"
#include "document/path.hpp"

namespace moeconf::cli {
namespace {

namespace fs = std::filesystem;

constexpr unsigned kManifestMode = modeOf(FileFormat::Json);

/// Keeps two runs from writing into one folder at once. At its end, it flushes the folder's entries
/// to the disk.
class FolderLock {
 public:
  explicit FolderLock(const std::string& folder)
      : descriptor_(::open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)) {
    if (descriptor_ < 0) {
      failOn("open", folder);
    }
    // A failure is ignored, because some network file systems have no locks.
    ::flock(descriptor_, LOCK_EX);
  }

  FolderLock(const FolderLock&) = delete;
  FolderLock& operator=(const FolderLock&) = delete;

  ~FolderLock() {
    ::fsync(descriptor_);
    ::close(descriptor_);
  }

 private:
  int descriptor_;
};

void makeFolders(const std::string& folder) {
  std::error_code error;
  fs::create_directories(folder, error);
  if (error) {
    failOn("create", folder, error);
  }
}

bool isSymbolicLink(const std::string& path) {
  std::error_code ignored;
  return fs::is_symlink(path, ignored);
}

void restoreMode(const std::string& path, unsigned mode) {
  const auto wanted = static_cast<fs::perms>(mode);
  std::error_code error;
  const fs::perms found = fs::status(path, error).permissions() & fs::perms::all;
  if (found == wanted) {
    return;
  }

  fs::permissions(path, wanted, error);
  if (error) {
    failOn("set the mode of", path, error);
  }
}

/// A run that was killed may have left a staged file beside `path`.
void removeLeftover(const std::string& path) {
  std::error_code ignored;
  fs::remove(StagedFile::temporaryFor(path), ignored);
}

}  // namespace

// Comparing.

OutFolder::OutFolder(std::string path, const Files& files, Options options)
    : path_(std::move(path)), options_(options) {
  const std::string manifestPath = pathOf(Manifest::kFileName);
  manifestTextOnDisk_ = readExisting(manifestPath);
  if (manifestTextOnDisk_) {
    ParsedManifest parsed = parseManifest(*manifestTextOnDisk_);
    if (parsed.state == ManifestState::FromLaterRelease) {
      throw Failure(formatted("{} {}", manifestPath, parsed.problem));
    }
    oldManifest_ = std::move(parsed.manifest);
  }
  interimManifest_ = oldManifest_;

  for (const File& file : files) {
    addWanted(file);
  }

  for (const auto& [name, hashes] : oldManifest_.hashes) {
    if (newManifest_.lists(name)) {
      continue;
    }
    if (options_.oneHostOnly) {
      newManifest_.hashes[name] = hashes;
    } else {
      addStale(name);
    }
  }
}

std::string OutFolder::pathOf(std::string_view name) const {
  return joinPath(path_, name);
}

void OutFolder::addWanted(const File& file) {
  WantedFile wanted{.name = file.path, .text = textOf(file), .mode = modeOf(file.format)};
  wanted.fingerprint = fingerprintOf(wanted.name, wanted.text);
  newManifest_.hashes[wanted.name] = {wanted.fingerprint.hash};
  interimManifest_.hashes[wanted.name] = {wanted.fingerprint.hash};

  const std::string path = pathOf(wanted.name);
  if (const auto existingText = readExisting(path)) {
    compareWithExisting(wanted, *existingText);
  } else {
    drift_.push_back(path + " is missing");
  }
  wantedFiles_.push_back(std::move(wanted));
}

void OutFolder::compareWithExisting(WantedFile& wanted, const std::string& existingText) {
  const std::string& name = wanted.name;
  const std::string path = pathOf(name);
  const Fingerprint existing = fingerprintOf(name, existingText);

  const bool differs = existing.hash != wanted.fingerprint.hash;
  if (differs) {
    drift_.push_back(path + " differs");
    interimManifest_.hashes[name].push_back(existing.hash);
  }

  const bool losesServiceId = existing.service && existing.service != wanted.fingerprint.service;
  if (losesServiceId && !differs && !options_.force) {
    wanted.needsWriting = false;
    notes_.push_back(formatted("kept {} with its {}; to deploy anew, --force empties that", path,
                               *existing.service));
    return;
  }
  if (losesServiceId) {
    addLoss(name, formatted("it holds {}, which scaling that service needs; --running keeps it",
                            *existing.service));
    return;
  }

  if (differs && !oldManifest_.lists(name)) {
    addLoss(name, "moeconf did not write it");
    return;
  }
  if (differs && !oldManifest_.matches(name, existing.hash)) {
    addLoss(name, "it was edited after moeconf wrote it");
    return;
  }

  wanted.needsWriting = existingText != wanted.text || isSymbolicLink(path);
}

void OutFolder::addStale(const std::string& name) {
  staleFiles_.push_back(name);

  const std::string path = pathOf(name);
  const auto existingText = readExisting(path);
  if (!existingText) {
    return;
  }
  drift_.push_back(path + " is stale");

  const Fingerprint existing = fingerprintOf(name, *existingText);
  if (existing.service) {
    addLoss(name, formatted("it is no longer needed, but holds {}", *existing.service));
  } else if (!oldManifest_.matches(name, existing.hash)) {
    addLoss(name, "it is no longer needed, but was edited");
  }
}

void OutFolder::addLoss(const std::string& name, std::string_view reason) {
  const std::string loss = formatted("{} ({})", pathOf(name), reason);
  if (options_.force) {
    notes_.push_back("replaced " + loss);
  } else {
    losses_.push_back(loss);
  }
}

// Writing.

std::string OutFolder::write() const {
  makeFolders(path_);
  const FolderLock lock(path_);
  checkForAnotherRun();

  // Staging comes first, so that a full disk stops the run before any file is replaced.
  std::vector<StagedFile> staged = stageFiles();

  const bool changesFiles = !staged.empty() || !staleFiles_.empty();
  const std::string finalManifest = newManifest_.text();
  const std::string firstManifest = changesFiles ? interimManifest_.text() : finalManifest;
  if (firstManifest != manifestTextOnDisk_) {
    writeManifest(firstManifest);
  }

  for (StagedFile& file : staged) {
    file.commit();
  }
  for (const std::string& name : staleFiles_) {
    removeStale(name);
  }

  if (finalManifest != firstManifest) {
    writeManifest(finalManifest);
  }
  tidyManifest();
  return summary(staged.size());
}

/// The comparison was made before the folder was locked. Another run that wrote the same files
/// since then does no harm.
void OutFolder::checkForAnotherRun() const {
  const auto current = readExisting(pathOf(Manifest::kFileName));
  if (current != manifestTextOnDisk_ && current != newManifest_.text()) {
    throw Failure(formatted("another run has just written {}; try again", path_));
  }
}

/// Stages the files that change. The others keep their time, and only get their mode back.
std::vector<StagedFile> OutFolder::stageFiles() const {
  std::vector<StagedFile> staged;
  for (const WantedFile& file : wantedFiles_) {
    const std::string path = pathOf(file.name);
    if (file.needsWriting) {
      makeFolders(parentPath(path));
      staged.emplace_back(path, file.text, file.mode);
    } else {
      removeLeftover(path);
      restoreMode(path, file.mode);
    }
  }
  return staged;
}

void OutFolder::writeManifest(const std::string& text) const {
  StagedFile(pathOf(Manifest::kFileName), text, kManifestMode).commit();
}

/// For a manifest that did not need to be written. A failure here does no harm.
void OutFolder::tidyManifest() const {
  const std::string path = pathOf(Manifest::kFileName);
  removeLeftover(path);

  std::error_code ignored;
  fs::permissions(path, static_cast<fs::perms>(kManifestMode), ignored);
}

void OutFolder::removeStale(const std::string& name) const {
  const std::string path = pathOf(name);
  std::error_code error;
  fs::remove(path, error);
  if (error) {
    failOn("remove", path, error);
  }
  removeLeftover(path);

  // rmdir removes only an empty folder. fs::remove would also remove a link to a full one.
  for (std::string folder = parentPath(name); !folder.empty(); folder = parentPath(folder)) {
    ::rmdir(pathOf(folder).c_str());
  }
}

std::string OutFolder::summary(std::size_t written) const {
  std::string text =
      formatted("{}: {} written, {} unchanged", path_, counted(static_cast<Int>(written), "file"),
                wantedFiles_.size() - written);
  if (!staleFiles_.empty()) {
    text += formatted(", {} removed", staleFiles_.size());
  }
  return text;
}

}  // namespace moeconf::cli
