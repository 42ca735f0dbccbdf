#pragma once

#include <span>

#include "document/node.hpp"

namespace moeconf {

inline constexpr Int kSpecVersion = 1;

enum class FieldType {
  /// One line of text.
  Line,
  /// An absolute path on the serving hosts.
  HostPath,
  /// A file that moeconf reads; relative to the file that names it.
  LocalPath,
  Integer,
  /// A count of tokens, in which `k` is 1024.
  Tokens,
  /// A count, or in a preset file a map from nodes per instance to a count.
  CountByNodes,
  Number,
  Boolean,
  Choice,
  Hardware,
  Version,
  TextList,
  PathList,
  CountList,
  Section,
  /// A section, or `false`.
  SectionOrOff,
  /// A list of sections; `hosts` may name an inventory in its place.
  SectionList,
  Env,
  Options,
  Mounts,
  Patch,
};

struct Field;
using Fields = std::span<const Field>;

/// One key of the spec. Parsing, `--set`, suggestions, the JSON Schema and docs/spec-keys.md all
/// come from these.
struct Field {
  std::string_view name;
  FieldType type;
  std::string_view meaning;
  double least = 0;
  double most = 0;
  /// Functions, so that nothing is loaded for a key that a spec does not use.
  Fields (*children)() = nullptr;
  Strings (*choices)() = nullptr;
};

Fields specFields();
Fields roleFields();
Fields hostFields();
Fields presetFileFields();

/// Whatever its letter case, `_` or `-`.
const Field* findField(Fields fields, std::string_view key);
Strings fieldNames(Fields fields);

}  // namespace moeconf
