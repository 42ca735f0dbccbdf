#pragma once

#include <functional>
#include <optional>
#include <string_view>

namespace moeconf {

/// Gets a key without its quotes, and its value as written.
using MemberAction = std::function<void(std::string_view key, std::string_view value)>;

/// Checks that `line` is one JSON object and calls `action` for each of its own members. It builds
/// nothing, which makes it many times faster than a parser on the long arrays of a trace. Returns
/// the offset at which the line stops being such an object, or nothing.
std::optional<std::size_t> scanJsonObject(std::string_view line, const MemberAction& action);

}  // namespace moeconf
