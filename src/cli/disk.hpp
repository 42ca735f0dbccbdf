#pragma once

#include <system_error>

#include "document/reader.hpp"

namespace moeconf::cli {

/// The files of this machine, and standard input.
class DiskReader final : public Reader {
 public:
  OpenedFile open(const std::string& path) const override;
  std::optional<FileStatus> status(const std::string& path) const override;
  Strings list(const std::string& folder) const override;
  void progress(std::string_view what, std::size_t done,
                std::optional<std::size_t> total) const override;
};

/// Returns false on failure, and leaves the reason in errno.
bool writeAll(int descriptor, std::string_view text);

/// Nothing if there is no such file. Throws `Failure` if there is one that cannot be read.
std::optional<std::string> readExisting(const std::string& path);

/// Throws `Failure` with the message "cannot ACTION PATH: REASON".
[[noreturn]] void failOn(std::string_view action, const std::string& path,
                         const std::error_code& error);
/// The same, with the reason that errno holds.
[[noreturn]] void failOn(std::string_view action, const std::string& path);

/// A file's next content, written and synced beside it. The file itself changes only on `commit`,
/// and then at once.
class StagedFile {
 public:
  StagedFile(std::string path, std::string_view text, unsigned mode);
  StagedFile(StagedFile&& other) noexcept;
  StagedFile(const StagedFile&) = delete;
  StagedFile& operator=(const StagedFile&) = delete;
  StagedFile& operator=(StagedFile&&) = delete;
  ~StagedFile();

  void commit();
  /// Always the same name, so that what a killed run leaves behind is found again.
  static std::string temporaryFor(const std::string& path);

 private:
  /// Empty once there is nothing left to clean up.
  std::string path_;
};

}  // namespace moeconf::cli
