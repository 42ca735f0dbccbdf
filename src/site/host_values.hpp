#pragma once

#include "site/host_keys.hpp"

// The form that the value of each host key must have. For a key with one item for each device, this
// is the form of an item.
namespace moeconf {

/// Returns the value as an entry stores it, or nothing if the text does not suit the key.
std::optional<Node> parseHostValue(HostKey key, std::string_view text);

/// Completes the sentence "this host's KEY must be ...".
std::string describeHostValue(HostKey key);

/// Splits a list that is written in one cell or one variable. It keeps at most one item more than
/// the limit, which is enough to refuse the list.
Strings splitDeviceList(std::string_view text);

/// True if the text is a value of the key. Of a list, only the first item counts.
bool suitsHostKey(HostKey key, std::string_view text);

/// Other tools have a `role` and an `instance` too. True for text that is no attempt at one of
/// ours, such as the role `master`.
bool isForOtherTool(HostKey key, std::string_view text);
std::string describeValuesForOtherTool(HostKey key);

}  // namespace moeconf
