#include "cli/disk.hpp"

#include <array>
#include <cerrno>
#include <filesystem>
#include <fstream>

#include <sys/stat.h>
#include <unistd.h>

#include "cli/console.hpp"
#include "cli/exit.hpp"
#include "moeconf/disk.hpp"

namespace moeconf::cli {
namespace {

const DiskFileSystem kDisk;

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

std::filesystem::file_type typeWithoutFollowing(const std::string& path) {
  std::error_code ignored;
  return std::filesystem::symlink_status(path, ignored).type();
}

}  // namespace

DiskReader::DiskReader() : FileSystemReader(kDisk) {}

OpenedFile DiskReader::open(const std::string& path) const {
  if (path == "-") {
    return {.stream = std::make_unique<StandardInput>()};
  }
  return FileSystemReader::open(path);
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

bool isSymbolicLink(const std::string& path) {
  return typeWithoutFollowing(path) == std::filesystem::file_type::symlink;
}

bool isRealFolder(const std::string& path) {
  return typeWithoutFollowing(path) == std::filesystem::file_type::directory;
}

bool isRealFile(const std::string& path) {
  return typeWithoutFollowing(path) == std::filesystem::file_type::regular;
}

std::optional<ExistingFile> readExisting(const std::string& path, std::size_t wantedBytes) {
  struct stat status {};
  if (::stat(path.c_str(), &status) != 0) {
    if (errno == ENOENT) {
      return std::nullopt;
    }
    failOn("read", path);
  }
  if (!S_ISREG(status.st_mode)) {
    throw Failure(formatted("cannot replace {}: it is not a plain file", path));
  }

  std::ifstream stream(path, std::ios::binary);
  if (!stream.is_open()) {
    failOn("read", path);
  }

  ExistingFile file{.mode = status.st_mode & ACCESSPERMS,
                    .isLink = isSymbolicLink(path),
                    .hasOtherNames = status.st_nlink > 1};
  readUpTo(stream, wantedBytes, file.text);
  return file;
}

}  // namespace moeconf::cli
