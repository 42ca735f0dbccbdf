#include "cli/disk.hpp"

#include <cerrno>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <limits>
#include <utility>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "document/path.hpp"

namespace moeconf::cli {
namespace {

/// Reads standard input without <iostream>, whose start-up every run would pay for.
class StandardInput final : public std::istream {
 public:
  StandardInput() : std::istream(nullptr) { rdbuf(&buffer_); }

 private:
  class Buffer final : public std::streambuf {
    int_type underflow() override {
      const ssize_t count = ::read(STDIN_FILENO, bytes_.data(), bytes_.size());
      if (count <= 0) {
        return traits_type::eof();
      }
      setg(bytes_.data(), bytes_.data(), bytes_.data() + count);
      return traits_type::to_int_type(bytes_.front());
    }
    std::array<char, 1U << 14U> bytes_{};
  };
  Buffer buffer_;
};

}  // namespace

OpenedFile DiskReader::open(const std::string& path) const {
  if (path == "-") {
    return {std::make_unique<StandardInput>(), ""};
  }
  struct stat facts {};
  if (::stat(path.c_str(), &facts) == 0 && S_ISDIR(facts.st_mode)) {
    return {nullptr, std::strerror(EISDIR)};
  }
  auto stream = std::make_unique<std::ifstream>(path, std::ios::binary);
  if (!stream->is_open()) {
    return {nullptr, std::strerror(errno)};
  }
  return {std::move(stream), ""};
}

std::optional<FileStatus> DiskReader::status(const std::string& path) const {
  constexpr unsigned kPermissionBits = 0777;
  struct stat facts {};
  if (::lstat(path.c_str(), &facts) != 0) {
    return std::nullopt;
  }
  const bool isLink = S_ISLNK(facts.st_mode);
  if (isLink && ::stat(path.c_str(), &facts) != 0) {
    return std::nullopt;
  }
  // A pipe or device in a folder would block whoever opened it.
  if (!S_ISREG(facts.st_mode) && !S_ISDIR(facts.st_mode)) {
    return std::nullopt;
  }
  return FileStatus{S_ISDIR(facts.st_mode), isLink, facts.st_mode & kPermissionBits};
}

Strings DiskReader::list(const std::string& folder) const {
  Strings names;
  std::error_code error;
  for (std::filesystem::directory_iterator entry(folder, error), end; !error && entry != end;
       entry.increment(error)) {
    names.push_back(entry->path().filename());
  }
  std::ranges::sort(names);
  return names;
}

void DiskReader::progress(std::string_view what, std::size_t done, std::size_t total) const {
  showProgress(what, done, total);
}

bool writeAll(int descriptor, std::string_view text) {
  while (!text.empty()) {
    const ssize_t written = ::write(descriptor, text.data(), text.size());
    if (written < 0 && errno != EINTR) {
      return false;
    }
    text.remove_prefix(static_cast<std::size_t>(std::max<ssize_t>(written, 0)));
  }
  return true;
}

void failOn(std::string_view action, const std::string& path) {
  throw Failure(formatted("cannot {} {}: {}", action, path, std::strerror(errno)));
}

std::optional<std::string> readExisting(const std::string& path) {
  struct stat facts {};
  if (::stat(path.c_str(), &facts) != 0) {
    if (errno == ENOENT) {
      return std::nullopt;
    }
    failOn("read", path);
  }
  if (!S_ISREG(facts.st_mode)) {
    throw Failure(formatted("cannot replace {}: it is not a plain file", path));
  }
  std::ifstream stream(path, std::ios::binary);
  if (!stream.is_open()) {
    failOn("read", path);
  }
  std::string bytes;
  readUpTo(stream, std::numeric_limits<std::size_t>::max(), bytes);
  return bytes;
}

std::string StagedFile::temporaryFor(const std::string& path) {
  return joinPath(parentPath(path), formatted(".{}.moeconf-new", baseName(path)));
}

StagedFile::StagedFile(std::string path, std::string_view text, unsigned mode)
    : path_(std::move(path)) {
  const std::string temporary = temporaryFor(path_);
  ::unlink(temporary.c_str());
  const int descriptor = ::open(temporary.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
  if (descriptor < 0) {
    failOn("write", path_);
  }
  const bool written =
      ::fchmod(descriptor, mode) == 0 && writeAll(descriptor, text) && ::fsync(descriptor) == 0;
  const int cause = errno;
  if (::close(descriptor) == 0 && written) {
    return;
  }
  const int reported = written ? errno : cause;
  ::unlink(temporary.c_str());
  errno = reported;
  failOn("write", path_);
}

StagedFile::StagedFile(StagedFile&& other) noexcept : path_(std::exchange(other.path_, {})) {}

StagedFile::~StagedFile() {
  if (!path_.empty()) {
    ::unlink(temporaryFor(path_).c_str());
  }
}

void StagedFile::commit() {
  if (::rename(temporaryFor(path_).c_str(), path_.c_str()) != 0) {
    failOn("replace", path_);
  }
  path_.clear();
}

}  // namespace moeconf::cli
