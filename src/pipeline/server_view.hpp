#pragma once

#include "deployment/host_use.hpp"
#include "preflight/machine.hpp"

namespace moeconf {

/// Lets the rules see a host's files where its servers will. Any other path, such as the spec's,
/// goes to the user's own reader.
class ServerView final : public Reader {
 public:
  ServerView(const preflight::Machine& machine, const Reader& own) : machine_(machine), own_(own) {}

  /// From now on, paths go through the mounts of this host's container.
  void enter(HostUse use) { use_ = std::move(use); }

  OpenedFile open(const std::string& path) const override;
  std::optional<FileStatus> status(const std::string& path) const override;
  Strings list(const std::string& folder) const override;
  std::optional<std::string> obstacle(const std::string& path) const override;

 private:
  /// Nothing unless the host has such a file.
  std::optional<std::string> onHost(const std::string& path) const;

  const preflight::Machine& machine_;
  const Reader& own_;
  HostUse use_;
  /// A pipe can be read only once.
  mutable std::map<std::string, std::string> pipedTexts_;
};

}  // namespace moeconf
