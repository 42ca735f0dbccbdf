#include "pipeline/fingerprint.hpp"

#include "document/json.hpp"
#include "document/print.hpp"
#include "launchers/launchers.hpp"

namespace moeconf {
namespace {

/// Null unless a launcher keeps a running service's state in the file of this name.
const Scaler* scalerOfFile(const std::string& name) {
  for (const Launcher* launcher : launchers()) {
    const Scaler* scaler = launcher->scaler();
    if (scaler != nullptr && scaler->stateFile() == name) {
      return scaler;
    }
  }
  return nullptr;
}

/// A launcher's tool adds the state and rewrites the file in its own layout. Neither is an edit.
Fingerprint stateFileFingerprint(const Scaler& scaler, Node tree) {
  Fingerprint fingerprint;
  if (const auto id = scaler.serviceId(tree)) {
    fingerprint.service = formatted("{} {}", scaler.idKey(), *id);
  }
  fingerprint.hash = fnv1aHash(toCompactJson(scaler.withoutState(std::move(tree))));
  return fingerprint;
}

}  // namespace

Fingerprint fingerprintOf(const std::string& name, const std::string& text) {
  const std::string content = replaced(text, "\r\n", "\n");

  if (const Scaler* scaler = scalerOfFile(name)) {
    std::string ignoredFailure;
    Node tree = parseJsonText(Node(content), ignoredFailure);
    if (tree.present()) {
      return stateFileFingerprint(*scaler, std::move(tree));
    }
  }
  return {.hash = fnv1aHash(content)};
}

}  // namespace moeconf
