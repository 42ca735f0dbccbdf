#pragma once

#include <system_error>

#include "document/file_system_reader.hpp"

namespace moeconf::cli {

/// The files of this machine, and standard input.
class DiskReader final : public FileSystemReader {
 public:
  DiskReader();

  OpenedFile open(const std::string& path) const override;
  void progress(std::string_view what, std::size_t done,
                std::optional<std::size_t> total) const override;
};

/// Returns false on failure, and leaves the reason in errno.
bool writeAll(int descriptor, std::string_view text);

// None of these three follows a link at the end of the path.
bool isSymbolicLink(const std::string& path);
bool isRealFolder(const std::string& path);
bool isRealFile(const std::string& path);

/// A file that moeconf may have to replace.
struct ExistingFile {
  std::string text;
  unsigned mode = 0;
  bool isLink = false;
  /// Hard links give it a name somewhere else.
  bool hasOtherNames = false;
};

/// Nothing if there is no such file. Throws `Failure` if there is one that cannot be read, or that
/// is not a plain file. It reads at least `wantedBytes` of the text.
std::optional<ExistingFile> readExisting(const std::string& path,
                                         std::size_t wantedBytes = std::string::npos);

/// Throws `Failure` with the message "cannot ACTION PATH: REASON".
[[noreturn]] void failOn(std::string_view action, const std::string& path,
                         const std::error_code& error);
/// The same, with the reason that errno holds.
[[noreturn]] void failOn(std::string_view action, const std::string& path);

}  // namespace moeconf::cli
