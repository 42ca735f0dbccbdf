#pragma once

#include <string>

namespace moeconf::cli {

/// moeconf(1) in roff, made from the tables of commands and flags.
std::string manPage();

}  // namespace moeconf::cli
