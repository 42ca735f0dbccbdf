#pragma once

#include <cstddef>

// The limits of one file, which keep time, memory and the stack small for any input. They leave
// room for the largest document about a full deployment: a rank table with 16 devices on each host,
// which has about 460,000 values and 16 MiB. docs/limits.md states them.
namespace moeconf {

inline constexpr std::size_t kMaxFileMebibytes = 32;
inline constexpr std::size_t kMaxDepth = 64;
inline constexpr std::size_t kMaxValues = 1'000'000;

/// The values that YAML's aliases may repeat. A file of a few lines can reach this limit, so it is
/// lower than the limit for values that are written out.
inline constexpr std::size_t kMaxAliasValues = 250'000;

}  // namespace moeconf
