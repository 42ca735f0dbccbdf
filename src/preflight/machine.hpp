#pragma once

#include "document/node.hpp"
#include "document/reader.hpp"

// `preflight`: holds a host against its part of a launch.
namespace moeconf::preflight {

/// What lies at a path. A link is followed.
struct PathInfo {
  enum class Kind {
    Missing,
    /// It may be there, but this user cannot tell.
    Hidden,
    File,
    Folder,
    Other,
  };

  Kind kind = Kind::Missing;
  bool isLink = false;
  unsigned mode = 0;
  Int owner = 0;
  Int bytes = 0;

  bool exists() const { return kind != Kind::Missing && kind != Kind::Hidden; }
};

struct NetworkInterface {
  std::string name;
  bool isUp = false;
  /// In their standard spelling.
  Strings addresses;
};

struct Space {
  Int totalBytes = 0;
  Int freeBytes = 0;
};

/// The library's only access to the host. No method changes anything or opens a connection.
class Machine : public Reader {
 public:
  virtual PathInfo look(const std::string& path) const = 0;
  virtual bool mayWrite(const std::string& path) const = 0;
  virtual std::optional<std::string> linkTarget(const std::string& path) const = 0;
  /// Of the file system that holds the folder.
  virtual std::optional<Space> space(const std::string& folder) const = 0;

  /// Nothing if the system does not tell them.
  virtual std::optional<std::vector<NetworkInterface>> interfaces() const = 0;
  virtual Int userId() const = 0;
  virtual std::optional<std::string> variable(const std::string& name) const = 0;

  /// The start of a small file. Nothing if it cannot be read.
  std::optional<std::string> textOf(const std::string& path) const {
    // A pipe would block.
    const auto stream = look(path).kind == PathInfo::Kind::File ? open(path).stream : nullptr;
    if (!stream) {
      return std::nullopt;
    }

    std::string text;
    readUpTo(*stream, kMaxFileBytes, text);
    return text;
  }
};

}  // namespace moeconf::preflight
