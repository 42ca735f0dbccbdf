#pragma once

#include "document/findings.hpp"
#include "document/node.hpp"

// Files of `NAME=value` lines without quoting, as `docker --env-file` takes them.
namespace moeconf {

/// Returns an absent node if any line is something else. It reports pasted characters, and reads
/// the file as it was meant.
Node parseEnvFile(const SourcePtr& source, Findings& findings);

/// A variable's line, with its line end. An env file has no quotes to show that an unusual dash or
/// space is meant, so a comment before the line says it.
std::string envFileLine(std::string_view name, std::string_view value);

}  // namespace moeconf
