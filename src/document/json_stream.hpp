#pragma once

#include <istream>

#include "document/node.hpp"

namespace moeconf {

/// The keys from the root down to a value. An array's item has its index as its key.
using JsonPath = Strings;

using JsonScalarAction = std::function<void(const JsonPath& path, const std::string& text)>;

/// Calls `action` for each scalar of a JSON document and keeps none of them. It is for files that
/// are too large to hold as a tree. Returns what is wrong with the document, if anything; that
/// text never quotes the file.
std::optional<std::string> streamJson(std::istream& stream, const JsonScalarAction& action);

}  // namespace moeconf
