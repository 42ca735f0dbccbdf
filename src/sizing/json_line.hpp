#pragma once

#include <functional>
#include <optional>
#include <string_view>

namespace moeconf {

/// Receives a key without its quotes, and the key's value as it was written.
using MemberAction = std::function<void(std::string_view key, std::string_view value)>;

/// Checks that `line` is one JSON object, and calls `action` for each of its top-level members.
/// Returns the offset of the first error, or nothing if there is none.
///
/// This does not use nlohmann/json, for two reasons. That library refuses the NaN that Python
/// writes, and it is five times slower. On the million-line trace of scripts/bench, this takes
/// 0.2 s and `nlohmann::json::accept`, which also builds no tree, takes 1.1 s
/// (nlohmann/json 3.11.2, GCC 12 at -O2, AMD EPYC). docs/benchmarks.md gives the time of the whole
/// command.
std::optional<std::size_t> scanJsonObject(std::string_view line, const MemberAction& action);

}  // namespace moeconf
