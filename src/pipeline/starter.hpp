#pragma once

#include "pipeline/compile.hpp"

namespace moeconf {

/// A sample value for each key that the user still has to fill in.
using Placeholders = std::map<std::string_view, std::string_view>;

/// A spec for a user to complete.
struct Starter {
  Node spec;
  Placeholders placeholders;
  /// A lack of memory is a note here, because it is no mistake in what the user asked for.
  std::vector<Diagnostic> diagnostics;
  /// The findings that will be errors until the user changes the spec.
  std::vector<Diagnostic> obstacles;
};

/// Completes a normalised spec. It prefers the vendor's prefill/decode layout, then the vendor's
/// mixed one, then the smallest instances that fit. It uses fewer nodes than the spec has only if
/// it must.
Starter makeStarter(Node spec, const Workspace& workspace);

}  // namespace moeconf
