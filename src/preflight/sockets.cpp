#include "preflight/sockets.hpp"

#include <charconv>
#include <cstring>

#include "site/address.hpp"

namespace moeconf::preflight {
namespace {

std::optional<std::uint32_t> parseHex(std::string_view text) {
  constexpr int kBase = 16;

  std::uint32_t value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value, kBase);
  const bool isWhole = error == std::errc() && end == text.data() + text.size();
  return isWhole ? std::optional(value) : std::nullopt;
}

/// The kernel prints an address as one or four words, each in the machine's byte order.
std::optional<std::string> addressOfWords(std::string_view digits) {
  constexpr std::size_t kWordBytes = 4;
  constexpr std::size_t kWordDigits = 2 * kWordBytes;

  IpAddress address = parseIpAddress("0.0.0.0").value();
  if (digits.size() != kWordDigits && digits.size() != 2 * address.size()) {
    return std::nullopt;
  }

  // An IPv4 address takes the last word of its mapped form.
  std::size_t offset = address.size() - digits.size() / 2;
  for (; !digits.empty(); digits.remove_prefix(kWordDigits), offset += kWordBytes) {
    const std::uint32_t word = parseHex(digits.substr(0, kWordDigits)).value_or(0);
    std::memcpy(&address.at(offset), &word, kWordBytes);
  }
  return ipAddressText(address);
}

/// Nothing for the heading, and for a closed connection that no process holds any more.
std::optional<Socket> socketOfRow(std::string_view row) {
  enum Column : std::size_t { kLocal = 1, kState = 3, kOwner = 7, kInode = 9 };
  constexpr std::string_view kListening = "0A";

  const auto columns = split(row, " ");
  if (columns.size() <= kInode || columns[kInode] == "0") {
    return std::nullopt;
  }

  const auto local = split(columns[kLocal], ":");
  const auto address = local.size() == 2 ? addressOfWords(local.front()) : std::nullopt;
  if (!address) {
    return std::nullopt;
  }
  return Socket{.address = *address,
                .port = parseHex(local.back()).value_or(0),
                .listens = columns[kState] == kListening,
                .owner = parseInteger(columns[kOwner]).value_or(0),
                .inode = std::string(columns[kInode])};
}

}  // namespace

std::optional<std::vector<Socket>> tcpSockets(const Machine& machine) {
  std::optional<std::string> rows = machine.textOf("/proc/net/tcp");
  if (!rows) {
    return std::nullopt;
  }

  // A kernel without IPv6 lacks the second table.
  *rows += "\n" + machine.textOf("/proc/net/tcp6").value_or("");

  std::vector<Socket> sockets;
  for (const std::string_view row : split(*rows, "\n")) {
    if (std::optional<Socket> socket = socketOfRow(row)) {
      sockets.push_back(std::move(*socket));
    }
  }
  return sockets;
}

std::optional<std::string> holderOf(const Socket& socket, const Machine& machine) {
  const std::string target = formatted("socket:[{}]", socket.inode);

  for (const std::string& process : machine.list("/proc")) {
    const std::string folder = formatted("/proc/{}/fd", process);
    const auto isThatSocket = [&](const std::string& descriptor) {
      return machine.linkTarget(formatted("{}/{}", folder, descriptor)) == target;
    };

    if (allDigits(process) && std::ranges::any_of(machine.list(folder), isThatSocket)) {
      const std::string name =
          machine.textOf(formatted("/proc/{}/comm", process)).value_or("a process");
      return formatted("{} (pid {})", trim(name), process);
    }
  }
  return std::nullopt;
}

}  // namespace moeconf::preflight
