#pragma once

#include <cerrno>
#include <filesystem>
#include <fstream>
#include <memory>
#include <optional>
#include <string>
#include <system_error>
#include <vector>

#include "moeconf/file_system.hpp"

namespace moeconf {

/// The files of this machine, which it only reads. Several threads may share one object.
/// It is defined in this header, so that the library itself holds no code that touches a disk.
class DiskFileSystem final : public FileSystem {
 public:
  std::unique_ptr<std::istream> open(const std::string& path, std::error_code& error) const override {
    // A stream opens a folder without complaint, and fails only when it is read.
    if (std::filesystem::is_directory(path, error)) {
      error = std::make_error_code(std::errc::is_a_directory);
      return nullptr;
    }

    auto stream = std::make_unique<std::ifstream>(path, std::ios::binary);
    if (!stream->is_open()) {
      error.assign(errno, std::generic_category());
      return nullptr;
    }
    return stream;
  }

  std::optional<FileInfo> info(const std::string& path) const override {
    std::error_code ignored;
    const std::filesystem::file_status status = std::filesystem::status(path, ignored);
    const bool isFolder = std::filesystem::is_directory(status);
    // A pipe or a device in a folder would block whoever opened it.
    if (!isFolder && !std::filesystem::is_regular_file(status)) {
      return std::nullopt;
    }

    return FileInfo{.isFolder = isFolder,
                    .isLink = std::filesystem::is_symlink(path, ignored),
                    .mode = static_cast<unsigned>(status.permissions() & std::filesystem::perms::all)};
  }

  std::vector<std::string> list(const std::string& folder) const override {
    std::vector<std::string> names;
    std::error_code error;
    std::filesystem::directory_iterator entry(folder, error);
    while (!error && entry != std::filesystem::directory_iterator()) {
      names.push_back(entry->path().filename().string());
      entry.increment(error);
    }
    return names;
  }

  std::optional<std::string> obstacle(const std::string& path) const override {
    std::error_code ignored;
    std::error_code error;
    const std::filesystem::file_status status = std::filesystem::status(path, error);
    if (error == std::errc::no_such_file_or_directory && std::filesystem::is_symlink(path, ignored)) {
      return "the link has no target";
    }
    if (std::filesystem::is_other(status)) {
      return "it is a pipe, a socket or a device";
    }

    if (std::filesystem::is_directory(status)) {
      const std::filesystem::directory_iterator trial(path, error);
    }
    if (error) {
      return error.message();
    }
    return std::nullopt;
  }
};

}  // namespace moeconf
