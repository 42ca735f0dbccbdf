// Seeded random specs that render without an error, for property tests.
#pragma once

#include <array>
#include <random>

#include "document/node.hpp"

namespace moeconf::test {

/// An engine together with the way in which it splits the work.
enum class SpecKind { MindieSplit, MindieMixed, VllmSplit, VllmMixed, PymotorSplit, PymotorMixed };

inline constexpr std::array kSpecKinds{SpecKind::MindieSplit,  SpecKind::MindieMixed,
                                       SpecKind::VllmSplit,    SpecKind::VllmMixed,
                                       SpecKind::PymotorSplit, SpecKind::PymotorMixed};

class SpecGenerator {
 public:
  explicit SpecGenerator(unsigned seed) : random_(seed) {}

  /// A complete spec that names no other file. It has `engine`, `hardware`, `model.id` and
  /// `model.quantization`, which a check of its rendered files needs. It may give warnings.
  Node next(SpecKind kind);
  /// Takes the kinds in turn.
  Node next() { return next(kSpecKinds.at(turn_++ % kSpecKinds.size())); }

 private:
  std::mt19937 random_;
  std::size_t turn_ = 0;
};

}  // namespace moeconf::test
