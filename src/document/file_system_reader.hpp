#pragma once

#include "document/reader.hpp"
#include "moeconf/file_system.hpp"

namespace moeconf {

/// Reads through a `FileSystem`, which must outlive it.
class FileSystemReader : public Reader {
 public:
  explicit FileSystemReader(const FileSystem& fileSystem) : fileSystem_(fileSystem) {}

  OpenedFile open(const std::string& path) const override {
    std::error_code error;
    std::unique_ptr<std::istream> stream = fileSystem_.open(path, error);
    if (stream) {
      return {std::move(stream), ""};
    }

    // The message of an unset code is "Success".
    if (!error) {
      error = std::make_error_code(std::errc::no_such_file_or_directory);
    }
    return {nullptr, error.message()};
  }

  std::optional<FileStatus> status(const std::string& path) const override {
    const std::optional<FileInfo> info = fileSystem_.info(path);
    if (!info) {
      return std::nullopt;
    }
    return FileStatus{.isFolder = info->isFolder, .isLink = info->isLink, .mode = info->mode};
  }

  Strings list(const std::string& folder) const override {
    Strings names = fileSystem_.list(folder);
    std::ranges::sort(names);
    return names;
  }

  std::optional<std::string> obstacle(const std::string& path) const override {
    return fileSystem_.obstacle(path);
  }

 private:
  const FileSystem& fileSystem_;
};

}  // namespace moeconf
