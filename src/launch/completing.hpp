#pragma once

#include "deployment/deployment.hpp"
#include "document/findings.hpp"

// What all runtimes and launchers share on the way from a resolved spec to files.
namespace moeconf {

/// For a key that the file must have: `Unknown` if the fact is not given, as when `resolve` runs
/// without a name.
template <class T>
Node needed(const Fact<T>& fact) {
  return fact.given() ? fact.node() : Node(Node::Kind::Unknown, Origin::engineDefault());
}

/// A value that follows from a fact; `Unknown` if the fact is.
template <class T, class Function>
Node following(const Fact<T>& fact, Function function) {
  if (!fact) {
    return Node(Node::Kind::Unknown, Origin::engineDefault());
  }
  return Node(function(*fact)).stamped(fact.origin.derived());
}

/// Reports a value that the user set and this target cannot express.
void refuse(const Origin& origin, std::string_view key, std::string_view target,
            std::string alternative, Findings& findings);
/// Reports the role's values under the keys that the runtime's traits refuse.
void refuseRoleKeys(const Role& role, const RuntimeTraits& runtime, Findings& findings);

/// The spec's spelling of a role's typed field.
std::optional<std::string> roleFieldNamed(std::string_view key);

/// As `Runtime::typedKeyFor`.
using TypedKeyFor = std::optional<std::string> (*)(std::string_view pointer);
/// Reports options that the spec has its own keys for, and removes them.
void refuseTypedOptions(Role& role, TypedKeyFor typedKeyFor, Findings& findings);

/// Removes a default that the user's layout rules out, and says so.
void dropDefault(Node& options, std::string_view pointer, const Role& role,
                 std::string_view because, Findings& findings);

/// Merges the sections of a defaults file that apply, in the order of `layers`.
Node layered(const Node& defaults, Words layers, std::string_view section);

}  // namespace moeconf
