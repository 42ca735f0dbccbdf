#pragma once

#include "preflight/machine.hpp"

// The host's TCP sockets, from /proc. To try a port instead could disturb the process that wants
// it.
namespace moeconf::preflight {

struct Socket {
  /// In its standard spelling.
  std::string address;
  Int port = 0;
  bool listens = false;
  Int owner = 0;
  std::string inode;
};

/// Those that a process holds. Nothing if the kernel's table cannot be read.
std::optional<std::vector<Socket>> tcpSockets(const Machine& machine);

/// "nginx (pid 812)". Nothing if this user cannot see the process. It never shows a command line,
/// which may hold a secret.
std::optional<std::string> holderOf(const Socket& socket, const Machine& machine);

}  // namespace moeconf::preflight
