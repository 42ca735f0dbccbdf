#pragma once

#include "launch/file.hpp"

namespace moeconf {

enum class PatchScope { AllHosts, OneHost };

/// A file name without a folder also means each host's file of that name.
PatchScope patchScopeOf(std::string_view fileName);

/// Whether a name that matches no file is a mistake.
enum class UnknownFiles { Report, Ignore };

/// Applies the spec's `patch`, and makes the result printable.
void applyPatch(const Node& patch, Files& files, UnknownFiles unknownFiles, Findings& findings);

}  // namespace moeconf
