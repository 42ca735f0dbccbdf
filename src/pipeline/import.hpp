#pragma once

#include "pipeline/check.hpp"

namespace moeconf {

/// What becomes of a token, a key or a password in the files.
enum class SecretHandling { Copy, TakeFromEnv };

struct ImportRequest {
  /// The request that the subject was loaded with.
  Request input;
  /// A normalised spec of what the command line adds to the files.
  Node flags;
  SecretHandling secrets = SecretHandling::Copy;
};

/// The shortest spec that we can find which renders the values of these engine files. Whatever it
/// cannot carry is reported. Absent after an error.
///
/// It starts from a draft that states every typed value, adds what still differs from the files,
/// and removes each key that changes nothing. Then it renders the spec for all hosts, patches what
/// single hosts do differently, and compares the result with the files.
Node importSpec(Subject subject, const ImportRequest& request, const Workspace& workspace,
                Findings& findings);

}  // namespace moeconf
