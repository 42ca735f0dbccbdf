#pragma once

#include "pipeline/compile.hpp"

namespace moeconf {

/// A sample value for each key that the user still has to fill in.
using Placeholders = std::map<std::string_view, std::string_view>;

/// A spec for a user to complete.
struct Starter {
  Node spec;
  Placeholders placeholders;
  /// It has errors only if nothing that agrees with the user's values works.
  std::vector<Diagnostic> diagnostics;
};

/// Completes a normalised spec. It prefers the vendor's prefill/decode layout, then the vendor's
/// mixed one, then the smallest instances that fit. It uses fewer nodes than the spec has only if
/// it must.
Starter makeStarter(Node spec, const Workspace& workspace);

}  // namespace moeconf
