#pragma once

#include "pipeline/check.hpp"
#include "pipeline/import_losses.hpp"

namespace moeconf {

/// A key in common shows that a user's JSON file is of the same kind as a rendered one.
bool hasKeyInCommon(const File& rendered, const File& original);

/// Adds to a draft spec's `patch` what still differs in the JSON files that belong to no host.
void addSharedPatch(Node& spec, const Subject& subject, const Files& rendered, Losses& losses);

}  // namespace moeconf
