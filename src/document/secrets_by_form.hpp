#pragma once

#include <optional>
#include <string_view>

namespace moeconf {

/// A secret that needs no name to be recognised: the word itself, or a part of the text after it.
std::optional<std::string_view> secretByForm(std::string_view word, std::string_view after);

}  // namespace moeconf
