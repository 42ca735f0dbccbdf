#pragma once

#include "document/node.hpp"

namespace moeconf {

/// A secret that was taken out of a spec.
struct ReferredSecret {
  /// Its place in the spec, as in `env.HF_TOKEN`.
  std::string path;
  /// The variable that the spec refers to in its place.
  std::string variable;
};

/// Puts `{fromEnv: NAME}` in place of each secret, so that the spec can be printed. A mask would be
/// rendered as if it were the value. This form gives the real value, or is refused.
std::vector<ReferredSecret> referToSecrets(Node& spec);

}  // namespace moeconf
