#include "cli/local_machine.hpp"

#include <arpa/inet.h>
#include <ifaddrs.h>
#include <net/if.h>
#include <sys/stat.h>
#include <unistd.h>

#include "site/hosts.hpp"

namespace moeconf::cli {
namespace {

using preflight::NetworkInterface;
using preflight::PathInfo;

PathInfo::Kind kindOfMode(mode_t mode) {
  if (S_ISREG(mode)) {
    return PathInfo::Kind::File;
  }
  return S_ISDIR(mode) ? PathInfo::Kind::Folder : PathInfo::Kind::Other;
}

/// Nothing for an entry that has no IP address.
std::optional<std::string> addressOfEntry(const ifaddrs& entry) {
  const int family = entry.ifa_addr != nullptr ? entry.ifa_addr->sa_family : AF_UNSPEC;
  const void* bytes = nullptr;
  if (family == AF_INET) {
    bytes = &reinterpret_cast<const sockaddr_in*>(entry.ifa_addr)->sin_addr;
  } else if (family == AF_INET6) {
    bytes = &reinterpret_cast<const sockaddr_in6*>(entry.ifa_addr)->sin6_addr;
  } else {
    return std::nullopt;
  }

  std::array<char, INET6_ADDRSTRLEN> text{};
  ::inet_ntop(family, bytes, text.data(), text.size());
  return canonicalAddress(text.data());
}

}  // namespace

OpenedFile LocalMachine::open(const std::string& path) const {
  return files_.open(root_ + path);
}

std::optional<FileStatus> LocalMachine::status(const std::string& path) const {
  return files_.status(root_ + path);
}

Strings LocalMachine::list(const std::string& folder) const {
  return files_.list(root_ + folder);
}

std::optional<std::string> LocalMachine::obstacle(const std::string& path) const {
  return files_.obstacle(root_ + path);
}

PathInfo LocalMachine::look(const std::string& path) const {
  const bool isLink = linkTarget(path).has_value();

  struct stat status {};
  if (::stat((root_ + path).c_str(), &status) != 0) {
    const bool isMissing = errno == ENOENT || errno == ENOTDIR || errno == ELOOP;
    return {.kind = isMissing ? PathInfo::Kind::Missing : PathInfo::Kind::Hidden, .isLink = isLink};
  }

  return {.kind = kindOfMode(status.st_mode),
          .isLink = isLink,
          .mode = status.st_mode & ACCESSPERMS,
          .owner = status.st_uid,
          .bytes = status.st_size};
}

bool LocalMachine::mayWrite(const std::string& path) const {
  return ::access((root_ + path).c_str(), W_OK) == 0;
}

std::optional<std::string> LocalMachine::linkTarget(const std::string& path) const {
  std::error_code error;
  std::string target = std::filesystem::read_symlink(root_ + path, error);
  return error ? std::nullopt : std::optional(std::move(target));
}

std::optional<preflight::Space> LocalMachine::space(const std::string& folder) const {
  std::error_code error;
  const std::filesystem::space_info info = std::filesystem::space(root_ + folder, error);

  // A tmpfs without a limit has the size 0.
  if (error || info.capacity == 0) {
    return std::nullopt;
  }
  return preflight::Space{static_cast<Int>(info.capacity), static_cast<Int>(info.available)};
}

std::optional<std::vector<NetworkInterface>> LocalMachine::interfaces() const {
  ifaddrs* first = nullptr;
  if (::getifaddrs(&first) != 0) {
    return std::nullopt;
  }
  const std::unique_ptr<ifaddrs, void (*)(ifaddrs*)> owner(first, ::freeifaddrs);

  // The list has an entry for each address.
  std::vector<NetworkInterface> found;
  for (const ifaddrs* entry = first; entry != nullptr; entry = entry->ifa_next) {
    auto known = std::ranges::find(found, entry->ifa_name, &NetworkInterface::name);
    if (known == found.end()) {
      const bool isUp = (entry->ifa_flags & IFF_UP) != 0 && (entry->ifa_flags & IFF_RUNNING) != 0;
      known = found.insert(known, {.name = entry->ifa_name, .isUp = isUp});
    }
    if (const auto address = addressOfEntry(*entry)) {
      known->addresses.push_back(*address);
    }
  }
  return found;
}

Int LocalMachine::userId() const {
  return ::getuid();
}

std::optional<std::string> LocalMachine::variable(const std::string& name) const {
  const char* value = std::getenv(name.c_str());
  return value != nullptr ? std::optional<std::string>(value) : std::nullopt;
}

}  // namespace moeconf::cli
