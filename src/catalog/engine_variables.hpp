#pragma once

#include <string_view>

namespace moeconf {

/// True for a variable of an engine, of CANN or of a library that they use.
bool isEngineVariable(std::string_view name);

}  // namespace moeconf
