#pragma once

#include <istream>
#include <memory>
#include <optional>

#include "document/findings.hpp"
#include "document/limits.hpp"

namespace moeconf {

inline constexpr std::size_t kMebibyte = std::size_t{1024} * 1024;
inline constexpr std::size_t kMaxFileBytes = kMaxFileMebibytes * kMebibyte;

struct FileStatus {
  bool isFolder = false;
  bool isLink = false;
  /// The permission bits, if the reader knows them.
  std::optional<unsigned> mode;
};

struct OpenedFile {
  /// Null if the file cannot be opened. `failure` then says why.
  std::unique_ptr<std::istream> stream;
  std::string failure;
};

/// The library's only access to files. The caller supplies it. The path `-` is standard input.
class Reader {
 public:
  virtual ~Reader() = default;

  virtual OpenedFile open(const std::string& path) const = 0;

  /// Returns nothing if there is no such file.
  virtual std::optional<FileStatus> status(const std::string& path) const = 0;

  /// For a reader of files that stand inside another file: the text at `path`, with its place
  /// there.
  virtual std::shared_ptr<Source> embeddedSource(const std::string& /*path*/) const {
    return nullptr;
  }

  /// The names in a folder, sorted.
  virtual Strings list(const std::string& /*folder*/) const { return {}; }

  /// Why `status` or `list` gives nothing for a path, if the reader knows of a fault.
  virtual std::optional<std::string> obstacle(const std::string& /*path*/) const {
    return std::nullopt;
  }

  /// Called from time to time during long work. The total is not known for a stream.
  virtual void progress(std::string_view /*what*/, std::size_t /*done*/,
                        std::optional<std::size_t> /*total*/) const {}
};

/// Opens a file. If that fails, it reports the reason at `namedAt` and returns null.
std::unique_ptr<std::istream> openFile(const Reader& reader, const std::string& path,
                                       const Origin& namedAt, Findings& findings);

/// Reads from `stream` until `bytes` holds more than `limit` bytes or the stream ends.
void readUpTo(std::istream& stream, std::size_t limit, std::string& bytes);

/// Converts UTF-8 or UTF-16 to UTF-8 with LF line ends and no byte order mark. Invalid UTF-8 is
/// kept, so that GBK in a comment does no harm. Returns null after an error.
std::shared_ptr<Source> decode(const std::string& path, std::string bytes, Findings& findings);

/// Opens a file, and reads it until it is beyond the limit on size. Nothing after an error.
std::optional<std::string> readFileBytes(const Reader& reader, const std::string& path,
                                         const Origin& namedAt, Findings& findings);

/// Opens, reads and decodes a file. Returns null after an error.
std::shared_ptr<Source> readSource(const Reader& reader, const std::string& path,
                                   const Origin& namedAt, Findings& findings);

}  // namespace moeconf
