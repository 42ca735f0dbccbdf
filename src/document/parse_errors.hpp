#pragma once

#include "document/node.hpp"

// Messages that the JSON and YAML readers share.
namespace moeconf {

inline constexpr const char* kTooDeepMessage = "nested deeper than the limit of 64 levels";
inline constexpr const char* kNotUtf8Message = "this text is not UTF-8; save the file as UTF-8";
inline constexpr const char* kOpenQuoteMessage = "this quote is never closed";
inline constexpr const char* kMarkdownFenceMessage =
    "a Markdown fence was copied with the text; remove the ``` lines";

inline std::string tooManyValuesMessage() {
  return formatted("more than the limit of {} values", kMaxValues);
}

/// `first` is the value that `source` has already given to the key.
inline std::string repeatedKeyMessage(const Node& key, const Node& first, const Source& source) {
  const int firstLine = source.position(first.origin.keyOffset).line;
  return formatted("{} is given twice; the first is on line {}", shown(key), firstLine);
}

}  // namespace moeconf
