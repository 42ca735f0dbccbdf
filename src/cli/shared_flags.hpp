#pragma once

#include <span>

#include "cli/flag.hpp"
#include "pipeline/check.hpp"
#include "pipeline/estimate.hpp"

// The flags that several commands take, and what they ask for.
namespace moeconf::cli {

/// Each kind of hardware that a user chooses from, with its short name: `NAME (SHORT)`.
Strings describedHardware();

inline constexpr Flag kPresetsFlag{.name = "--presets",
                                   .value = "FILE",
                                   .help = "Add your own presets from this file",
                                   .repeats = true};
inline constexpr Flag kVariableFlag{.name = "--var",
                                    .value = "NAME=VALUE",
                                    .help = "The value of $NAME or $1 in a script. It may be empty",
                                    .repeats = true,
                                    .mayAssignNothing = true};

/// The flags that state a spec, or add to one.
std::span<const Flag> specFlags();
/// The flags that describe the requests to serve, and their price.
std::span<const Flag> workloadFlags();

/// The operands, with the flags that add to a spec.
Request requestOf(const Arguments& arguments);
/// Throws `Failure` if `--tokens` or `--utilization` is out of range.
Volume volumeOf(const Arguments& arguments);

}  // namespace moeconf::cli
