#pragma once

#include <istream>

#include "document/node.hpp"

namespace moeconf {

/// Keys from the root down to a value; an array's item has its index as text.
using JsonPath = Strings;

/// Calls `action` for each scalar of a JSON document without keeping any, for files too large to
/// hold as a tree. Returns what is wrong with the document, or nothing; that text never quotes the
/// file.
std::optional<std::string> streamJson(
    std::istream& stream, const std::function<void(const JsonPath&, const std::string&)>& action);

}  // namespace moeconf
