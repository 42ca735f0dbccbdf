#pragma once

#include "document/findings.hpp"
#include "document/node.hpp"

// The maps of a spec whose keys are the user's own, so that no field table lists them. `name` is
// the map's full path, for messages.
namespace moeconf {

/// A variable's value is a form, or the text that was typed. It stays a number only if it prints
/// the same.
Node normaliseEnv(const Node& given, const std::string& name, Findings& findings);

/// Engine options have no known type. Their spelling decides the type, so it must leave no doubt.
Node normaliseOptions(Node options, const std::string& name, Findings& findings);

/// A map from file name to a map from JSON Pointer to value.
Node normalisePatch(const Node& given, Findings& findings);

/// A map from host path to container path. `given` is such a map, or `PATH` or `HOST:CONTAINER`, or
/// a list of those.
Node normaliseMounts(const Node& given, Findings& findings);

/// Each value becomes the text that was typed. A null stays, to remove an entry.
Node normaliseTextMap(Node map, const std::string& name, Findings& findings);

}  // namespace moeconf
