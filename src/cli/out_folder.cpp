#include "cli/out_folder.hpp"

#include <cerrno>
#include <filesystem>

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/commands.hpp"
#include "cli/disk.hpp"
#include "document/json.hpp"
#include "document/path.hpp"
#include "document/print.hpp"
#include "pipeline/compile.hpp"
#include "pipeline/engine.hpp"

namespace moeconf::cli {
namespace {

constexpr std::string_view kManifestName = ".moeconf-manifest.json";
constexpr Int kManifestVersion = 1;

/// A file's content as far as it matters.
struct Content {
  /// FNV-1a. It tells edits apart, and guards against nobody.
  std::string fingerprint;
  /// The key and the id of the running service whose state the file holds.
  std::optional<std::string> service;
};

Content contentOf(const std::string& name, const std::string& text) {
  Content content;
  std::string meaning = replaced(text, "\r\n", "\n");
  // A launcher's tool may rewrite its file in its own format, and that is no edit.
  for (const Launcher* launcher : launchers()) {
    const Scaler* scaler = launcher->scaler();
    if (scaler == nullptr || name != scaler->stateFile()) {
      continue;
    }
    std::string failure;
    if (const Node tree = parseJsonText(Node(meaning), failure); tree.present()) {
      if (const auto id = scaler->serviceId(tree)) {
        content.service = formatted("{} {}", scaler->idKey(), *id);
      }
      meaning = toCompactJson(scaler->withoutState(tree));
    }
  }
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const char c : meaning) {
    hash = (hash ^ static_cast<unsigned char>(c)) * 0x100000001b3;
  }
  content.fingerprint = formatted("{:016x}", hash);
  return content;
}

/// A manifest may come from anywhere, and must not make us delete outside the folder.
bool staysInside(const std::string& name) {
  return name == normalPath(name) && !name.starts_with('/') && !name.starts_with('.');
}

/// Keeps two runs from staging into one folder at once.
class FolderLock {
 public:
  explicit FolderLock(const std::string& folder)
      : descriptor_(::open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)) {
    if (descriptor_ < 0) {
      failOn("open", folder);
    }
    ::flock(descriptor_,
            LOCK_EX);  // Some network file systems have no locks, and work all the same.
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
  std::filesystem::create_directories(folder, error);
  if (error) {
    throw Failure(formatted("cannot create {}: {}", folder, error.message()));
  }
}

}  // namespace

OutFolder::OutFolder(std::string path, const Files& files, bool partial, bool force)
    : path_(std::move(path)), force_(force) {
  readManifest();
  during_ = before_;
  for (const File& file : files) {
    compare(file);
  }
  for (const auto& [name, fingerprints] : before_) {
    if (after_.contains(name)) {
      continue;
    }
    if (partial) {
      after_[name] = fingerprints;
    } else {
      compareStale(name);
    }
  }
}

void OutFolder::readManifest() {
  const std::string path = joinPath(path_, kManifestName);
  manifestOnDisk_ = readExisting(path);
  std::string failure;
  // A damaged one counts as none: files that differ then need --force.
  const Node manifest = parseJsonText(Node(manifestOnDisk_.value_or("{}")), failure);
  if (manifest["version"].integer() > kManifestVersion) {
    throw Failure(
        formatted("{} has format version {}, and this moeconf reads up to {}; use a newer one",
                  path, manifest["version"].text(), kManifestVersion));
  }
  for (const Node& entry : manifest["files"]) {
    if (!staysInside(entry.key())) {
      continue;
    }
    const auto fingerprints = split(entry.text(), " ");
    before_[entry.key()] = {fingerprints.begin(), fingerprints.end()};
  }
}

bool OutFolder::isOurs(const std::string& name, const std::string& fingerprint) const {
  return before_.contains(name) && holds(before_.at(name), fingerprint);
}

void OutFolder::object(const std::string& name, std::string_view reason) {
  (force_ ? remarks_ : objections_)
      .push_back(formatted("{}{} {}", force_ ? "replaced " : "", joinPath(path_, name), reason));
}

void OutFolder::compare(const File& file) {
  Entry& entry = entries_.emplace_back(Entry{file.path, textOf(file), modeOf(file.format), true});
  const Content wanted = contentOf(file.path, entry.text);
  after_[file.path] = during_[file.path] = {wanted.fingerprint};
  const std::string path = joinPath(path_, file.path);
  const auto existing = readExisting(path);
  if (!existing) {
    drift_.push_back(path + " is missing");
    return;
  }
  const Content found = contentOf(file.path, *existing);
  const bool same = found.fingerprint == wanted.fingerprint;
  const bool losesId = found.service && found.service != wanted.service;
  if (!same) {
    drift_.push_back(path + " differs");
    during_[file.path].push_back(found.fingerprint);
  }
  if (same && losesId && !force_) {
    entry.changes = false;
    remarks_.push_back(formatted("kept {} with its {}; to deploy anew, --force empties that", path,
                                 *found.service));
  } else if (losesId) {
    object(file.path,
           formatted("(it holds {}, which scaling that service needs; --running keeps it)",
                     *found.service));
  } else if (!same && !isOurs(file.path, found.fingerprint)) {
    object(file.path, before_.contains(file.path) ? "(it was edited after moeconf wrote it)"
                                                  : "(moeconf did not write it)");
  } else {
    entry.changes =
        *existing != entry.text || DiskReader().status(path).value_or(FileStatus{}).isLink;
  }
}

void OutFolder::compareStale(const std::string& name) {
  const std::string path = joinPath(path_, name);
  const auto existing = readExisting(path);
  const Content found = contentOf(name, existing.value_or(""));
  if (existing) {
    drift_.push_back(path + " is stale");
  }
  if (existing && (!isOurs(name, found.fingerprint) || found.service)) {
    object(name, !found.service
                     ? "(it is no longer needed, but was edited)"
                     : formatted("(it is no longer needed, but holds {})", *found.service));
  }
  stale_.push_back(name);
}

std::string OutFolder::manifestText(const Manifest& manifest) {
  Node files = Node::object();
  for (const auto& [name, fingerprints] : manifest) {
    files.set(name, join(fingerprints, " "));
  }
  return toJson(Node::object({{"version", kManifestVersion}, {"files", files}}));
}

std::string OutFolder::write() const {
  const std::string manifest = joinPath(path_, kManifestName);
  const unsigned plainMode = modeOf(FileFormat::Json);
  makeFolders(path_);
  const FolderLock lock(path_);
  if (readExisting(manifest) != manifestOnDisk_ && readExisting(manifest) != manifestText(after_)) {
    throw Failure(formatted("another run has just written {}; try again", path_));
  }
  // All that needs room is written before anything is replaced.
  std::vector<StagedFile> staged;
  for (const Entry& entry : entries_) {
    const std::string path = joinPath(path_, entry.name);
    if (entry.changes) {
      makeFolders(parentPath(path));
      staged.emplace_back(path, entry.text, entry.mode);
      continue;
    }
    ::unlink(StagedFile::temporaryFor(path).c_str());
    if (DiskReader().status(path).value_or(FileStatus{}).mode != entry.mode &&
        ::chmod(path.c_str(), entry.mode) != 0) {
      failOn("set the mode of", path);
    }
  }
  const bool inTwoSteps = during_ != after_ && !staged.empty();
  const std::string first = manifestText(inTwoSteps || !stale_.empty() ? during_ : after_);
  if (first != manifestOnDisk_) {
    StagedFile(manifest, first, plainMode).commit();
  }
  for (StagedFile& file : staged) {
    file.commit();
  }
  for (const std::string& name : stale_) {
    const std::string path = joinPath(path_, name);
    if (::unlink(path.c_str()) != 0 && errno != ENOENT) {
      failOn("remove", path);
    }
    ::unlink(StagedFile::temporaryFor(path).c_str());
    // Only empty folders go.
    for (std::string folder = parentPath(name); !folder.empty(); folder = parentPath(folder)) {
      ::rmdir(joinPath(path_, folder).c_str());
    }
  }
  if (const std::string last = manifestText(after_); last != first) {
    StagedFile(manifest, last, plainMode).commit();
  }
  ::unlink(StagedFile::temporaryFor(manifest).c_str());
  ::chmod(manifest.c_str(), plainMode);
  return formatted("{}: {} written, {} unchanged{}", path_, counted(std::ssize(staged), "file"),
                   entries_.size() - staged.size(),
                   stale_.empty() ? "" : formatted(", {} removed", stale_.size()));
}

}  // namespace moeconf::cli
