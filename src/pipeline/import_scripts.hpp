#pragma once

#include "pipeline/check.hpp"
#include "pipeline/import_losses.hpp"

// What a user's scripts do besides setting flags and variables.
namespace moeconf {

/// Removes the words of the launch commands that no reader can interpret, such as `"$@"`. Returns
/// whether there were any.
bool takeUnreadWords(Subject& subject, Losses& losses);

/// Adds the wrappers, commands and loaded files that the rendered scripts do not have, and the
/// scripts that nothing was taken from.
void addLostCommands(const Subject& subject, const Compiled& rendered, Losses& losses);

}  // namespace moeconf
