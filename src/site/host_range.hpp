#pragma once

#include <variant>

#include "document/findings.hpp"
#include "document/node.hpp"

namespace moeconf {

struct HostRangeError {
  RuleId rule;
  /// It never quotes the word, which may be a password.
  std::string message;
};

/// At least one host, with addresses in their standard spelling, or the reason why there is none.
using HostRange = std::variant<Strings, HostRangeError>;

/// Expands `192.0.2.1-192.0.2.8` in steps of `step`, and Ansible's `npu[01:08]`, `npu[1:7:2]` and
/// `npu-[a:d]`. Any other word is a single host.
HostRange expandHostRange(std::string_view word, Int step);

/// True for an address, and for a range of addresses.
bool namesAddresses(std::string_view word);

}  // namespace moeconf
