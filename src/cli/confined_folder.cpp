#include "cli/confined_folder.hpp"

#include <cerrno>
#include <utility>

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/disk.hpp"
#include "document/path.hpp"

namespace moeconf::cli {
namespace {

constexpr int kNoDescriptor = -1;
constexpr std::string_view kStagedEnding = ".moeconf-new";

std::string stagedNameOf(const std::string& name) {
  return joinPath(parentPath(name), formatted(".{}{}", baseName(name), kStagedEnding));
}

Descriptor openSubfolder(const Descriptor& parent, const std::string& name) {
  return Descriptor(
      ::openat(parent.number(), name.c_str(), O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
}

}  // namespace

// Descriptor.

Descriptor::Descriptor(Descriptor&& other) noexcept
    : number_(std::exchange(other.number_, kNoDescriptor)) {}

Descriptor& Descriptor::operator=(Descriptor&& other) noexcept {
  std::swap(number_, other.number_);
  return *this;
}

Descriptor::~Descriptor() {
  const int earlierCause = errno;
  close();
  errno = earlierCause;
}

bool Descriptor::close() {
  return !isOpen() || ::close(std::exchange(number_, kNoDescriptor)) == 0;
}

// ConfinedFolder.

ConfinedFolder::ConfinedFolder(std::string path)
    : path_(std::move(path)),
      root_(::open(path_.empty() ? "." : path_.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)) {
  if (!root_.isOpen()) {
    failOn("open the folder", path_);
  }
}

void ConfinedFolder::lock() const {
  // A failure is ignored, because some network file systems have no locks.
  ::flock(root_.number(), LOCK_EX);
}

void ConfinedFolder::flush() const {
  ::fsync(root_.number());
}

Descriptor ConfinedFolder::openParent(const std::string& name, Missing missing) const {
  const std::string parent = parentPath(name);
  Descriptor folder = openSubfolder(root_, ".");

  for (const std::string_view part : split(parent, "/")) {
    const std::string step(part);
    const bool mustCreate = missing == Missing::Create;
    if (mustCreate && ::mkdirat(folder.number(), step.c_str(), ACCESSPERMS) != 0 &&
        errno != EEXIST) {
      return Descriptor(kNoDescriptor);
    }

    folder = openSubfolder(folder, step);
    if (!folder.isOpen()) {
      break;
    }
  }
  return folder;
}

bool ConfinedFolder::unlinkEntry(const std::string& name, int flags) const {
  const Descriptor parent = openParent(name, Missing::Fail);
  return parent.isOpen() && ::unlinkat(parent.number(), baseName(name).c_str(), flags) == 0;
}

void ConfinedFolder::stage(const std::string& name, std::string_view text, unsigned mode) const {
  const Descriptor parent = openParent(name, Missing::Create);
  if (!parent.isOpen()) {
    failOn("create", joinPath(path_, parentPath(name)));
  }

  // With O_EXCL, a link that has the staged file's name is not followed.
  const std::string staged = baseName(stagedNameOf(name));
  ::unlinkat(parent.number(), staged.c_str(), 0);
  Descriptor file(
      ::openat(parent.number(), staged.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode));

  const bool written = file.isOpen() && ::fchmod(file.number(), mode) == 0 &&
                       writeAll(file.number(), text) && ::fsync(file.number()) == 0 && file.close();
  if (!written) {
    const std::error_code cause(errno, std::generic_category());
    discard(name);
    failOn("write", joinPath(path_, name), cause);
  }
}

void ConfinedFolder::commit(const std::string& name) const {
  const Descriptor parent = openParent(name, Missing::Fail);
  const std::string from = baseName(stagedNameOf(name));
  const std::string to = baseName(name);

  const bool renamed = parent.isOpen() &&
                       ::renameat(parent.number(), from.c_str(), parent.number(), to.c_str()) == 0;
  if (!renamed) {
    failOn("replace", joinPath(path_, name));
  }
}

void ConfinedFolder::discard(const std::string& name) const {
  unlinkEntry(stagedNameOf(name), 0);
}

void ConfinedFolder::remove(const std::string& name) const {
  if (!unlinkEntry(name, 0) && errno != ENOENT) {
    failOn("remove", joinPath(path_, name));
  }
}

void ConfinedFolder::removeFolderIfEmpty(const std::string& name) const {
  unlinkEntry(name, AT_REMOVEDIR);
}

void ConfinedFolder::setMode(const std::string& name, unsigned mode) const {
  const Descriptor parent = openParent(name, Missing::Fail);
  if (!parent.isOpen()) {
    failOn("set the mode of", joinPath(path_, name));
  }

  const Descriptor file(::openat(parent.number(), baseName(name).c_str(),
                                 O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC));
  const bool isLink = !file.isOpen() && errno == ELOOP;
  if (isLink) {
    return;
  }
  if (!file.isOpen() || ::fchmod(file.number(), mode) != 0) {
    failOn("set the mode of", joinPath(path_, name));
  }
}

bool isStagedName(std::string_view fileName) {
  return fileName.starts_with('.') && fileName.ends_with(kStagedEnding);
}

// StagedFile.

StagedFile::StagedFile(const ConfinedFolder& folder, std::string name, std::string_view text,
                       unsigned mode)
    : folder_(folder), name_(std::move(name)) {
  folder_.stage(name_, text, mode);
}

StagedFile::StagedFile(StagedFile&& other) noexcept
    : folder_(other.folder_),
      name_(std::move(other.name_)),
      isPending_(std::exchange(other.isPending_, false)) {}

StagedFile::~StagedFile() {
  if (isPending_) {
    folder_.discard(name_);
  }
}

void StagedFile::commit() {
  folder_.commit(name_);
  isPending_ = false;
}

}  // namespace moeconf::cli
