// Reads the text of a help as a user would, and applies it to a spec.
#pragma once

#include "document/node.hpp"
#include "moeconf/diagnostic.hpp"

namespace moeconf::test {

/// One spec for each alternative of the finding's help that names a value. `role` is the section
/// that the finding points at.
std::vector<Node> specsAfterHelp(const Node& spec, const Diagnostic& finding,
                                 const std::string& role);

/// The parts of a help between ", or ", without the words that lead in and the remark after them.
Strings alternativesOf(const std::string& help);

/// Hosts of this many devices, with all that any engine needs.
Node numberedHosts(Int count, Int devices);

}  // namespace moeconf::test
