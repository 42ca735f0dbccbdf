#include "catalog/engine_variables.hpp"

#include <algorithm>

#include "catalog/catalog.hpp"

namespace moeconf {

bool isEngineVariable(std::string_view name) {
  return std::ranges::any_of(builtIn("engine-variables.json")["prefixes"],
                             [&](const Node& prefix) { return name.starts_with(prefix.text()); });
}

}  // namespace moeconf
