#pragma once

#include "document/file_system_reader.hpp"
#include "moeconf/disk.hpp"
#include "preflight/machine.hpp"

namespace moeconf::cli {

/// The machine on which the program runs.
class LocalMachine : public preflight::Machine {
 public:
  /// Every path is looked for below `root`, which is empty for the machine's own.
  explicit LocalMachine(std::string root) : root_(std::move(root)) {}
  LocalMachine(const LocalMachine&) = delete;
  LocalMachine& operator=(const LocalMachine&) = delete;

  OpenedFile open(const std::string& path) const override;
  std::optional<FileStatus> status(const std::string& path) const override;
  Strings list(const std::string& folder) const override;
  std::optional<std::string> obstacle(const std::string& path) const override;

  preflight::PathInfo look(const std::string& path) const override;
  bool mayWrite(const std::string& path) const override;
  std::optional<std::string> linkTarget(const std::string& path) const override;
  std::optional<preflight::Space> space(const std::string& folder) const override;

  std::optional<std::vector<preflight::NetworkInterface>> interfaces() const override;
  Int userId() const override;
  std::optional<std::string> variable(const std::string& name) const override;

 private:
  std::string root_;
  DiskFileSystem disk_;
  FileSystemReader files_{disk_};
};

}  // namespace moeconf::cli
