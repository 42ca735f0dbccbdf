// The only file that compiles fmt's implementation, because Debian ships no static libfmt.
#define FMT_HEADER_ONLY
// This comes before fmt's own headers, because it sets fmt up.
#include "document/text.hpp"

// The implementation.
#include <fmt/format.h>

namespace moeconf {

std::string formatArguments(fmt::string_view pattern, fmt::format_args arguments) {
  return fmt::vformat(pattern, arguments);
}

std::string join(const Strings& parts, std::string_view separator) {
  return fmt::to_string(fmt::join(parts, separator));
}

}  // namespace moeconf
