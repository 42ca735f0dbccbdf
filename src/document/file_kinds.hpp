#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace moeconf {

/// A kind of file that is not text, and that users give in place of text.
struct BinaryKind {
  /// With its article: "an Excel workbook".
  std::string_view name;
  std::string_view help;
};

/// Tells the kind from a file's first bytes, or from all of them. The name in `path` only decides
/// between kinds that have the same container.
std::optional<BinaryKind> binaryKindOf(std::string_view path, std::string_view bytes);

/// Names the kind, and says what to do.
std::string notTextMessage(const BinaryKind& kind);

}  // namespace moeconf
