#pragma once

#include <string_view>

namespace moeconf {

/// Orders names as people count: `node2` comes before `node10`, and `10.0.0.9` before `10.0.0.10`.
bool naturalLess(std::string_view one, std::string_view other);

}  // namespace moeconf
