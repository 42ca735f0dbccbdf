#pragma once

#include <span>

#include "document/node.hpp"

namespace moeconf {

enum class FieldType {
  /// One line of text.
  Line,
  /// An absolute path on the serving hosts.
  HostPath,
  /// A file that moeconf reads. Its path is relative to the file that names it.
  LocalPath,
  Integer,
  /// A count of tokens, in which `k` is 1024.
  Tokens,
  /// A count. A preset file may give a map from nodes per instance to a count.
  CountByNodes,
  Number,
  Boolean,
  Choice,
  Hardware,
  Version,

  TextList,
  PathList,
  CountList,
  SectionList,
  /// A list of hosts or of their addresses, or the path of an inventory.
  HostList,

  Section,
  RoleSection,
  /// A section, or a model's id alone.
  ModelSection,
  /// A section, or `false`.
  SectionOrOff,

  Env,
  Options,
  Mounts,
  /// A map whose values are all text.
  TextMap,
  Patch,
};

/// The forms that a value can take in a file.
enum class ValueForm { Scalar, List, Map };

/// The usual form of a value of this type. Some types accept a shorter form too.
ValueForm formOf(FieldType type);

/// The numbers that a key accepts, including both bounds.
class Range {
 public:
  constexpr Range(double least, double most) : least_(least), most_(most) {}
  /// For an upper bound from the catalog. It is looked up only when a file uses the key.
  constexpr Range(double least, Int (*findMost)()) : least_(least), findMost_(findMost) {}

  double least() const { return least_; }
  double most() const { return findMost_ != nullptr ? static_cast<double>(findMost_()) : most_; }
  bool includes(double number) const { return number >= least() && number <= most(); }

 private:
  double least_;
  double most_ = 0;
  Int (*findMost_)() = nullptr;
};

inline constexpr std::string_view kMeaningsFile = "spec-keys.yaml";

/// Names a key's description in configs/spec-keys.yaml. The file is parsed only to print one.
struct Meaning {
  std::string_view table;
  std::string_view key;

  std::string_view text() const;
};

struct Field;
using Fields = std::span<const Field>;

/// One key of a spec or of a preset file. Parsing, `--set`, suggestions, the JSON Schema and
/// docs/spec-keys.md all come from these.
struct Field {
  std::string_view name;
  FieldType type;
  std::optional<Range> range;
  /// These are functions, so that nothing is loaded for a key that a spec does not use.
  Fields (*children)() = nullptr;
  Strings (*choices)() = nullptr;
  /// For choices that are slow to list: whether a text is just one of them.
  bool (*isChoice)(std::string_view) = nullptr;
  Meaning meaning;

  bool hasChildren() const { return children != nullptr; }
};

/// Ignores letter case, `_` and `-`. Null if there is no such key.
const Field* findField(Fields fields, std::string_view key);

Strings fieldNames(Fields fields);

}  // namespace moeconf
