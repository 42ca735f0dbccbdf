#pragma once

#include <istream>
#include <memory>
#include <optional>

#include "document/findings.hpp"

namespace moeconf {

inline constexpr std::size_t kMebibyte = std::size_t{1} << 20U;
inline constexpr std::size_t kMaxFileBytes = 8 * kMebibyte;

struct FileStatus {
  bool isFolder = false;
  bool isLink = false;
  /// Permission bits, where the reader knows them.
  std::optional<unsigned> mode;
};

struct OpenedFile {
  /// Null on failure.
  std::unique_ptr<std::istream> stream;
  std::string failure;
};

/// All that the library knows of the world outside. The caller supplies it; `-` is standard input.
class Reader {
 public:
  virtual ~Reader() = default;
  virtual OpenedFile open(const std::string& path) const = 0;
  /// Nothing if there is no such file.
  virtual std::optional<FileStatus> status(const std::string& path) const = 0;
  /// The names in a folder, sorted.
  virtual Strings list(const std::string& /*folder*/) const { return {}; }
  /// Told now and then during long work. `total` is 0 when it is not known.
  virtual void progress(std::string_view /*what*/, std::size_t /*done*/,
                        std::size_t /*total*/) const {}
};

/// Opens a file, or reports why not at `namedAt`.
std::unique_ptr<std::istream> openFile(const Reader& reader, const std::string& path,
                                       const Origin& namedAt, Findings& findings);
/// Reads from `stream` until `bytes` holds more than `limit` bytes or the stream ends.
void readUpTo(std::istream& stream, std::size_t limit, std::string& bytes);
/// UTF-8 without a byte order mark and with LF line ends, from UTF-8 or UTF-16. Other bytes pass,
/// so that GBK in a comment does no harm. Null after an error.
std::shared_ptr<Source> decode(const std::string& path, std::string bytes, Findings& findings);
/// Opens, reads and decodes a file. Null after an error.
std::shared_ptr<Source> readSource(const Reader& reader, const std::string& path,
                                   const Origin& namedAt, Findings& findings);

}  // namespace moeconf
