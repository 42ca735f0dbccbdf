#include "cli/out_folder.hpp"

#include "cli/confined_folder.hpp"
#include "cli/exit.hpp"
#include "document/path.hpp"
#include "shell/shell.hpp"

namespace moeconf::cli {
namespace {

constexpr std::string_view kHostsFolder = "hosts";

/// The first folder on the way from `root` to the file `name` that is a symbolic link.
std::optional<std::string> firstLinkOnTheWay(const std::string& root, const std::string& name) {
  for (auto slash = name.find('/'); slash != std::string::npos; slash = name.find('/', slash + 1)) {
    std::string folder = name.substr(0, slash);
    if (isSymbolicLink(joinPath(root, folder))) {
      return folder;
    }
  }
  return std::nullopt;
}

/// The subfolders of the kind that moeconf makes, the inner ones first. Other subfolders are the
/// user's, and may be large.
Strings ownSubfolders(const std::string& root) {
  const std::string hosts = joinPath(root, kHostsFolder);
  if (!isRealFolder(hosts)) {
    return {};
  }

  Strings folders;
  for (const std::string& host : DiskReader().list(hosts)) {
    if (isRealFolder(joinPath(hosts, host))) {
      folders.push_back(joinPath(kHostsFolder, host));
    }
  }
  folders.emplace_back(kHostsFolder);
  return folders;
}

bool listsFileUnder(const Manifest& manifest, const std::string& folder) {
  const std::string prefix = folder + "/";
  const auto next = manifest.hashes.lower_bound(prefix);
  return next != manifest.hashes.end() && next->first.starts_with(prefix);
}

/// A script of ours says so in its first lines.
bool isWrittenScript(const std::string& path) {
  constexpr std::size_t kHeaderBytes = 1024;

  std::string start;
  if (const OpenedFile file = DiskReader().open(path); file.stream) {
    readUpTo(*file.stream, kHeaderBytes, start);
  }
  return contains(start, formatted("\n{}", kWrittenScriptMark));
}

}  // namespace

OutFolder::OutFolder(std::string path, const Files& files, Options options)
    : path_(std::move(path)), options_(options) {
  readManifest();

  for (const File& file : files) {
    addWanted(file);
  }

  for (const auto& [name, hashes] : old_.manifest.hashes) {
    if (update_.newManifest.lists(name)) {
      continue;
    }
    if (options_.oneHostOnly) {
      update_.newManifest.hashes[name] = hashes;
    } else {
      addStale(name);
    }
  }

  inspectOtherFiles();
}

std::string OutFolder::pathOf(std::string_view name) const {
  return joinPath(path_, name);
}

void OutFolder::readManifest() {
  const std::string path = pathOf(Manifest::kFileName);
  std::optional<ExistingFile> existing = readExisting(path);
  if (!existing) {
    return;
  }

  old_ = parseManifest(existing->text);
  if (old_.state == ManifestState::FromLaterRelease) {
    throw Failure(formatted("{} {}", path, old_.problem));
  }
  if (old_.state == ManifestState::Damaged) {
    const auto entries = static_cast<Int>(old_.manifest.hashes.size());
    warnings_.push_back(formatted("the manifest {} {}; it still lists {}", path, old_.problem,
                                  counted(entries, "file")));
  }

  update_.oldManifestText = std::move(existing->text);
  update_.interimManifest = old_.manifest;
}

// The files that the deployment has.

void OutFolder::addWanted(const File& file) {
  WantedFile wanted{.file = {file.path, textOf(file), modeOf(file.format)}, .format = file.format};
  wanted.fingerprint = fingerprintOf(file.path, wanted.file.text);
  update_.newManifest.hashes[file.path] = {wanted.fingerprint.hash};
  update_.interimManifest.hashes[file.path] = {wanted.fingerprint.hash};

  Treatment treatment = Treatment::Write;
  if (const auto link = firstLinkOnTheWay(path_, file.path)) {
    addLinkInTheWay(*link);
  } else if (const auto existing = readExisting(pathOf(file.path))) {
    treatment = compareWithExisting(wanted, *existing);
  } else {
    drift_.push_back(pathOf(file.path) + " is missing");
  }

  if (treatment == Treatment::Write) {
    update_.newFiles.push_back(std::move(wanted.file));
  } else {
    ++unchangedFiles_;
  }
}

void OutFolder::addLinkInTheWay(const std::string& name) {
  // A folder's files come one after another.
  Strings& links = update_.linksInTheWay;
  if (!links.empty() && links.back() == name) {
    return;
  }

  links.push_back(name);
  drift_.push_back(pathOf(name) + " is a link, not a folder");
  addLoss(name, "it is a link; moeconf needs a folder there, and never writes through a link");
}

OutFolder::Treatment OutFolder::compareWithExisting(const WantedFile& wanted,
                                                    const ExistingFile& existing) {
  const std::string& name = wanted.file.name;
  const Fingerprint found = fingerprintOf(name, existing.text);
  const bool differs = found.hash != wanted.fingerprint.hash;
  const bool hasSameBytes = existing.text == wanted.file.text;

  if (differs) {
    drift_.push_back(pathOf(name) + " differs");
    update_.interimManifest.hashes[name].push_back(found.hash);
  } else if (!hasSameBytes && wanted.format != FileFormat::Json &&
             wanted.format != FileFormat::ContainerYaml) {
    // They are no edit, but a shell takes the CR for a part of the line.
    drift_.push_back(pathOf(name) + " has Windows line ends");
  }

  const bool losesServiceId = found.service && found.service != wanted.fingerprint.service;
  const bool keepsServiceId = losesServiceId && !differs && !options_.force;
  if (keepsServiceId) {
    notes_.push_back(formatted("kept {} with its {}; to deploy anew, --force empties that",
                               pathOf(name), *found.service));
  } else if (losesServiceId) {
    addLoss(name, formatted("it holds {}, which scaling that service needs; --running keeps it",
                            *found.service));
  } else if (differs) {
    checkThatItIsOurs(name, found);
  }

  // The mode of a file that has a second name would change under that name too.
  const bool hasWrongMode = existing.mode != wanted.file.mode;
  const bool mayChangeMode = !existing.isLink && !existing.hasOtherNames;
  const bool isUsable = hasSameBytes && !existing.isLink && (!hasWrongMode || mayChangeMode);
  if (!isUsable && !keepsServiceId) {
    return Treatment::Write;
  }

  if (hasWrongMode && mayChangeMode) {
    update_.modes[name] = wanted.file.mode;
  }
  return Treatment::Keep;
}

void OutFolder::checkThatItIsOurs(const std::string& name, const Fingerprint& existing) {
  if (old_.manifest.matches(name, existing.hash)) {
    return;
  }

  if (old_.state == ManifestState::Damaged) {
    addLoss(name, "the damaged manifest does not show that moeconf wrote it");
  } else if (old_.manifest.lists(name)) {
    addLoss(name, "it was edited after moeconf wrote it");
  } else {
    addLoss(name, "moeconf did not write it");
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

// The other files.

void OutFolder::addStale(const std::string& name) {
  const std::string path = pathOf(name);
  if (const auto link = firstLinkOnTheWay(path_, name)) {
    warnings_.push_back(formatted("{} is not needed, but {} is a link, so moeconf leaves it there",
                                  path, pathOf(*link)));
    return;
  }

  update_.staleFiles.push_back(name);
  const auto existing = readExisting(path);
  if (!existing) {
    return;
  }
  drift_.push_back(path + " is stale");
  if (old_.state == ManifestState::Damaged) {
    notes_.push_back(formatted("removed {}, which the damaged manifest still listed", path));
  }

  const Fingerprint found = fingerprintOf(name, existing->text);
  if (found.service) {
    addLoss(name, formatted("it is no longer needed, but holds {}", *found.service));
  } else if (!old_.manifest.matches(name, found.hash)) {
    addLoss(name, "it is no longer needed, but was edited");
  }
}

/// Finds what a killed run left, and the files that the manifest has lost track of.
void OutFolder::inspectOtherFiles() {
  Strings folders = ownSubfolders(path_);
  for (const std::string& folder : folders) {
    if (!listsFileUnder(update_.newManifest, folder)) {
      update_.unneededFolders.push_back(folder);
    }
  }
  folders.emplace_back();

  for (const std::string& folder : folders) {
    for (const std::string& fileName : DiskReader().list(pathOf(folder))) {
      const std::string name = joinPath(folder, fileName);
      if (isStagedName(fileName) && !isRealFolder(pathOf(name))) {
        update_.leftovers.push_back(name);
        drift_.push_back(pathOf(name) + " was left by a run that was killed");
      } else if (isUntracked(name)) {
        warnings_.push_back(pathOf(name) +
                            " is not tracked by the manifest; remove it if it is not needed");
      }
    }
  }
}

/// Whether moeconf may have written this file, although no manifest lists it.
bool OutFolder::isUntracked(const std::string& name) const {
  const bool isListed = update_.newManifest.lists(name) || old_.manifest.lists(name);
  if (isListed || baseName(name).starts_with('.') || !isRealFile(pathOf(name))) {
    return false;
  }

  if (old_.state == ManifestState::Damaged) {
    return true;
  }
  return !options_.oneHostOnly && name.ends_with(".sh") && isWrittenScript(pathOf(name));
}

std::string OutFolder::write() const {
  applyUpdate(path_, update_);

  const auto written = static_cast<Int>(update_.newFiles.size());
  std::string summary =
      formatted("{}: {} written, {} unchanged", path_, counted(written, "file"), unchangedFiles_);
  if (!update_.staleFiles.empty()) {
    summary += formatted(", {} removed", update_.staleFiles.size());
  }
  return summary;
}

}  // namespace moeconf::cli
