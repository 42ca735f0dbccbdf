#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace moeconf {

class Node;

/// What is printed in place of a secret.
inline constexpr std::string_view kMask = "***";

/// True for the name of a variable, flag or key that holds a token, a key or a password:
/// `HF_TOKEN`, `--api-key`, `env.DB_PASSWORD`, `/options/hf-token`. Of a path, the last key counts.
bool isSecretName(std::string_view name);

/// False for text that is no secret under any name: nothing, a switch, a `<tag>`, the path of a key
/// file, or only a reference such as `$HF_TOKEN`.
bool canBeSecret(std::string_view text);

/// True if the value under this name must not be shown, or has a part that must not. A value that
/// only says where the secret comes from, such as `{fromEnv: NAME}`, is no secret.
bool holdsSecret(std::string_view name, const Node& value);

/// The value with a mask in place of each secret in it. It is for display, and must never be
/// written where it could be read as a value.
Node masked(std::string_view name, Node value);

/// The secrets in a script, a YAML or JSON text, a log or a single value, which need not be valid:
/// what is given to a secret name, the password in a URL, what follows `Bearer`, a token with a
/// well-known prefix, and a private key. The parts point into `text`, in order, and do not overlap.
std::vector<std::string_view> secretsIn(std::string_view text);

/// The text with a mask in place of each of `secretsIn(text)`.
std::string masked(std::string_view text);

/// The same for `part`, which points into the text that `secrets` were found in.
std::string maskedPart(std::string_view part, const std::vector<std::string_view>& secrets);

/// A sentence that may repeat one of `secrets`, or a piece of one, with a mask in its place.
std::string withoutRepeating(std::string_view sentence,
                             const std::vector<std::string_view>& secrets);

}  // namespace moeconf
