#pragma once

#include "document/node.hpp"

// Tables and numbers for people to read.
namespace moeconf::cli {

using Rows = std::vector<Strings>;

/// The rows as aligned columns, two spaces apart.
/// No cell keeps a control character.
std::string table(Rows rows, std::string_view indent = "");

/// A rounded number with thousands separators: `12,500`.
std::string withCommas(double number);
std::string withCommas(Int number);

}  // namespace moeconf::cli
