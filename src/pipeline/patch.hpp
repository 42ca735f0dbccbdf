#pragma once

#include "launch/file.hpp"

namespace moeconf {

enum class PatchScope { AllHosts, OneHost };

/// A file name without a folder also means each host's file of that name.
PatchScope patchScopeOf(std::string_view fileName);

/// Applies what the spec's `patch` has for these files, and makes the result printable.
void applyPatch(const Node& patch, Files& files, Findings& findings);

/// Reports each name in the patch that is none of the files'.
void reportUnknownFiles(const Node& patch, const Files& files, Findings& findings);

}  // namespace moeconf
