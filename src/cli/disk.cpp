#include "cli/disk.hpp"

#include <array>
#include <cerrno>
#include <filesystem>
#include <fstream>
#include <limits>
#include <utility>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/console.hpp"
#include "cli/exit.hpp"
#include "document/path.hpp"
#include "moeconf/disk.hpp"

namespace moeconf::cli {
namespace {

/// Reads standard input in blocks. `std::cin` would read it one character at a time.
class StandardInput final : public std::istream {
 public:
  StandardInput() : std::istream(nullptr) { rdbuf(&buffer_); }

 private:
  class Buffer final : public std::streambuf {
    static constexpr std::size_t kBlockBytes = std::size_t{16} * 1024;

    int_type underflow() override {
      const ssize_t count = ::read(STDIN_FILENO, bytes_.data(), bytes_.size());
      if (count <= 0) {
        return traits_type::eof();
      }
      setg(bytes_.data(), bytes_.data(), bytes_.data() + count);
      return traits_type::to_int_type(bytes_.front());
    }

    std::array<char, kBlockBytes> bytes_{};
  };

  Buffer buffer_;
};

}  // namespace

OpenedFile DiskReader::open(const std::string& path) const {
  if (path == "-") {
    return {.stream = std::make_unique<StandardInput>()};
  }

  std::error_code error;
  auto stream = DiskFileSystem().open(path, error);
  if (!stream) {
    return {.failure = error.message()};
  }
  return {.stream = std::move(stream)};
}

std::optional<FileStatus> DiskReader::status(const std::string& path) const {
  const std::optional<FileInfo> info = DiskFileSystem().info(path);
  if (!info) {
    return std::nullopt;
  }
  return FileStatus{.isFolder = info->isFolder, .isLink = info->isLink, .mode = info->mode};
}

Strings DiskReader::list(const std::string& folder) const {
  Strings names = DiskFileSystem().list(folder);
  std::ranges::sort(names);
  return names;
}

void DiskReader::progress(std::string_view what, std::size_t done,
                          std::optional<std::size_t> total) const {
  showProgress(what, done, total);
}

bool writeAll(int descriptor, std::string_view text) {
  while (!text.empty()) {
    const ssize_t written = ::write(descriptor, text.data(), text.size());
    if (written >= 0) {
      text.remove_prefix(static_cast<std::size_t>(written));
    } else if (errno != EINTR) {
      return false;
    }
  }
  return true;
}

void failOn(std::string_view action, const std::string& path, const std::error_code& error) {
  throw Failure(formatted("cannot {} {}: {}", action, path, error.message()));
}

void failOn(std::string_view action, const std::string& path) {
  failOn(action, path, std::error_code(errno, std::generic_category()));
}

std::optional<std::string> readExisting(const std::string& path) {
  std::error_code error;
  const std::filesystem::file_status status = std::filesystem::status(path, error);
  if (error == std::errc::no_such_file_or_directory) {
    return std::nullopt;
  }
  if (error) {
    failOn("read", path, error);
  }
  if (!std::filesystem::is_regular_file(status)) {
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
