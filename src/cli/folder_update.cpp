#include "cli/folder_update.hpp"

#include <filesystem>

#include "cli/confined_folder.hpp"
#include "cli/disk.hpp"
#include "cli/exit.hpp"
#include "document/path.hpp"
#include "launch/file.hpp"

namespace moeconf::cli {
namespace {

constexpr unsigned kManifestMode = modeOf(FileFormat::Json);

void makeFolders(const std::string& path) {
  std::error_code error;
  std::filesystem::create_directories(path, error);
  if (error) {
    failOn("create", path, error);
  }
}

/// The comparison was made before the folder was locked. Another run that wrote the same files
/// since then does no harm.
void checkForAnotherRun(const std::string& path, const std::optional<ExistingFile>& manifest,
                        const FolderUpdate& update) {
  std::optional<std::string> text;
  if (manifest) {
    text = manifest->text;
  }

  if (text != update.oldManifestText && text != update.newManifest.text()) {
    throw Failure(formatted("another run has just written {}; try again", path));
  }
}

void clearTheWay(const ConfinedFolder& folder, const FolderUpdate& update) {
  for (const std::string& name : update.leftovers) {
    folder.remove(name);
  }
  for (const std::string& name : update.linksInTheWay) {
    folder.remove(name);
  }
}

std::vector<StagedFile> stageFiles(const ConfinedFolder& folder, const FolderUpdate& update) {
  std::vector<StagedFile> staged;
  staged.reserve(update.newFiles.size());
  for (const FolderUpdate::NewFile& file : update.newFiles) {
    staged.emplace_back(folder, file.name, file.text, file.mode);
  }
  return staged;
}

void writeManifest(const ConfinedFolder& folder, const std::string& text) {
  StagedFile(folder, std::string(Manifest::kFileName), text, kManifestMode).commit();
}

void finishFiles(const ConfinedFolder& folder, const FolderUpdate& update) {
  for (const auto& [name, mode] : update.modes) {
    folder.setMode(name, mode);
  }
  for (const std::string& name : update.staleFiles) {
    folder.remove(name);
  }
  for (const std::string& name : update.unneededFolders) {
    folder.removeFolderIfEmpty(name);
  }
}

}  // namespace

void applyUpdate(const std::string& path, const FolderUpdate& update) {
  makeFolders(path);
  const ConfinedFolder folder(path);
  folder.lock();

  const std::optional<ExistingFile> manifest = readExisting(joinPath(path, Manifest::kFileName));
  checkForAnotherRun(path, manifest, update);
  clearTheWay(folder, update);

  // Staging comes first, so that a full disk stops the run before any file is replaced.
  std::vector<StagedFile> staged = stageFiles(folder, update);

  const bool changesFiles = !staged.empty() || !update.staleFiles.empty();
  const std::string finalText = update.newManifest.text();
  const std::string firstText = changesFiles ? update.interimManifest.text() : finalText;
  const bool manifestIsReady = manifest && !manifest->isLink && manifest->text == firstText &&
                               manifest->mode == kManifestMode;
  if (!manifestIsReady) {
    writeManifest(folder, firstText);
  }

  for (StagedFile& file : staged) {
    file.commit();
  }
  finishFiles(folder, update);

  if (finalText != firstText) {
    writeManifest(folder, finalText);
  }
  folder.flush();
}

}  // namespace moeconf::cli
