#pragma once

#include "document/origin.hpp"

// An inventory is often pasted from a web page or typed with an input method. A full-width comma in
// it may be a separator or a part of a remark, and only reading the file tells which.
namespace moeconf {

/// Returns the different texts that a file may be meant as, the most likely first. Each keeps the
/// file's lines. A file without pasted characters has only itself.
std::vector<SourcePtr> readingsOf(const SourcePtr& source);

/// Names the first pasted character from `origin` to the end of its line, or returns empty text.
std::string describePastedInLine(const Origin& origin);

}  // namespace moeconf
