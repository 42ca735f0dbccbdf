#pragma once

#include <set>

#include "pipeline/diff.hpp"

// A reader keeps only what it understands. This holds the two sides' files against each other, so
// that nothing which a reader dropped can differ in silence.
namespace moeconf {

/// The places that the values of a tree come from.
class ValuePlaces {
 public:
  explicit ValuePlaces(const Node& tree) { add(tree); }

  /// Whether every value below `part` of a file, or any, is from one of the places.
  bool coverAll(const Node& part) const;
  bool coverAny(const Node& part) const;

 private:
  void add(const Node& tree);

  std::set<std::pair<const Source*, std::uint32_t>> places_;
};

struct SideFiles {
  Files files;
  /// A spec renders them, and they are on no disk.
  bool areRendered = false;
  /// The places of the values that were compared by their meaning.
  ValuePlaces compared;
};

/// What differs in the files and was not compared, and the files that nothing is held against.
/// `action` is what the comparison of meanings found.
std::vector<Uncompared> uncomparedInFiles(const SideFiles& before, const SideFiles& after,
                                          Action action);

}  // namespace moeconf
