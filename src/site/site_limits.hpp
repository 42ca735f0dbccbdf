#pragma once

#include "document/reader.hpp"

// The limits of an inventory, beside those of any file. Each leaves room for `kMaxNodes` hosts, and
// bounds the work on a wrong file. docs/limits.md states them.
namespace moeconf {

inline constexpr std::size_t kMaxHostDevices = 64;

/// For the forms with one host a line. A line needs under 2 KiB, even with IPv6 devices.
inline constexpr std::size_t kMaxLineFormMebibytes = 8;
inline constexpr std::size_t kMaxLineFormBytes = kMaxLineFormMebibytes * kMebibyte;

/// Column titles must be within this many bytes of the start of a file.
inline constexpr std::size_t kMaxHeaderOffset = std::size_t{64} * 1024;
/// The columns of a table, and the keys of a host in a list.
inline constexpr std::size_t kMaxColumns = 1024;

/// In an Ansible inventory, a host counts once for each place that lists it.
inline constexpr std::size_t kMaxGroupMembers = 100'000;

/// For the output of `kubectl get nodes`, which is streamed. A node takes 10 to 30 KiB.
inline constexpr std::size_t kMaxNodeListMebibytes = 256;
inline constexpr std::size_t kMaxClusterNodes = 100'000;
/// Kubernetes allows 256 KiB for all annotations of a node.
inline constexpr std::size_t kMaxNodeListValueMebibytes = 2;

/// After this many errors, the rest of an inventory would tell nothing new.
inline constexpr std::size_t kMaxInventoryErrors = 20;
/// One note names at most this many columns, keys or variables that are not read.
inline constexpr std::size_t kMaxUnreadNames = 100;

}  // namespace moeconf
