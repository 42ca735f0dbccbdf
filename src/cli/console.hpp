#pragma once

#include "document/node.hpp"

namespace moeconf::cli {

enum class Stream { Data = 1, Messages = 2 };

/// To standard output. Throws `Failure` if it cannot all be written.
void printData(std::string_view text);
/// To standard error.
void printMessage(std::string_view text);
/// On a terminal, and without NO_COLOR.
bool usesColour(Stream stream);
/// Shown on a terminal only, once the run has taken long enough to wonder. The next output replaces
/// it.
void showProgress(std::string_view what, std::size_t done, std::size_t total);

/// `json` or `yaml`.
void printTree(const Node& tree, std::string_view format);
/// Rows as aligned columns, two spaces apart.
std::string table(const std::vector<Strings>& rows, std::string_view indent = "");
/// With thousands separators.
std::string grouped(double number);

}  // namespace moeconf::cli
