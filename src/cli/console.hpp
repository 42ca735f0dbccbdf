#pragma once

#include "cli/flag.hpp"
#include "document/node.hpp"

namespace moeconf::cli {

/// Results go to standard output, and everything else to standard error.
enum class Stream { Data, Messages };

/// Prints to standard output. Throws `Failure` if the text cannot all be written.
void printData(std::string_view text);
/// Prints to standard output: as YAML if that is the format, and otherwise as JSON.
void printTree(const Node& tree, Format format);

/// Prints to standard error. The caller must have made a user's text in it printable.
void printMessage(std::string_view text);

// These print to standard error too, and no text in them can control the terminal.

/// Prints each line after the prefix.
void printLines(std::string_view prefix, const Strings& lines);
/// Prints the line "note: TEXT".
void printNote(std::string_view text);
/// Prints the line "moeconf: error: TEXT".
void printError(std::string_view text);

/// True on a terminal, unless NO_COLOR is set.
bool usesColour(Stream stream);

/// Shows a progress line on a terminal, if the work takes long. The next output replaces it.
void showProgress(std::string_view what, std::size_t done, std::optional<std::size_t> total);

}  // namespace moeconf::cli
