#pragma once

#include "document/origin.hpp"

// Finds the places of a text that was taken out of a file, so that findings have their true lines.
namespace moeconf {

/// For a text that is written from `start` on with other spacing, quotes or escapes.
std::vector<Anchor> anchorsByLikeness(std::string_view text, const Origin& start);

/// For a changed copy of `original` that has as many lines.
std::shared_ptr<Source> sourceWithSameLines(std::string text, const SourcePtr& original);

}  // namespace moeconf
