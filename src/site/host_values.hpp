#pragma once

#include "site/host_keys.hpp"

// The form that the value of each host key must have. For a key with one item for each device, this
// is the form of an item.
namespace moeconf {

/// Returns the value as an entry stores it, or nothing if the text does not suit the key.
std::optional<Node> parseHostValue(HostKey key, std::string_view text);

/// Completes the sentence "this host's KEY must be ...".
std::string describeHostValue(HostKey key);

}  // namespace moeconf
