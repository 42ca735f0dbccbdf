#pragma once

#include <variant>

#include "document/node.hpp"

// The values of variables and options that are completed only when a server starts. In a tree each
// is a small object, spelt as in a spec. Such a value is set, but its text is not known.
namespace moeconf {

inline constexpr std::string_view kPrependKey = "prepend";
inline constexpr std::string_view kAppendKey = "append";
inline constexpr std::string_view kSeparatorKey = "separator";
inline constexpr std::string_view kFromEnvKey = "fromEnv";
inline constexpr std::string_view kFromSecretKey = "fromSecret";
inline constexpr std::string_view kSecretNameKey = "name";
inline constexpr std::string_view kSecretKeyKey = "key";

inline constexpr std::string_view kPathSeparator = ":";

/// `{prepend: A, append: B, separator: S}`: text around the value that a variable inherits.
struct Extension {
  std::string prepend;
  std::string append;
  std::string separator{kPathSeparator};

  bool addsNothing() const { return prepend.empty() && append.empty(); }
  /// The whole value. An empty part brings no separator.
  std::string around(std::string_view inherited) const;

  bool operator==(const Extension&) const = default;
};

/// `{fromEnv: NAME}`: the value of a variable in the environment of the start.
struct FromEnv {
  std::string variable;

  bool operator==(const FromEnv&) const = default;
};

/// `{fromSecret: {name: N, key: K}}`: one key of a Kubernetes Secret.
struct FromSecret {
  std::string name;
  std::string key;

  bool operator==(const FromSecret&) const = default;
};

using LaunchValue = std::variant<Extension, FromEnv, FromSecret>;

enum class FormKind { Extension, FromEnv, FromSecret };

/// Goes by an object's keys alone, so it also knows a part of a form, as an overlay may give one.
std::optional<FormKind> formKindOf(const Node& node);

/// True for `fromEnv` and `fromSecret`, which say where a whole value comes from.
bool isReference(const Node& node);

/// Empty for a plain value, and for an object that is not exactly one of the forms.
std::optional<LaunchValue> launchValueOf(const Node& node);
bool isLaunchValue(const Node& node);

/// The one form that the caller asks for, such as `launchValueAs<FromEnv>(node)`.
template <class Form>
std::optional<Form> launchValueAs(const Node& node) {
  const std::optional<LaunchValue> value = launchValueOf(node);
  if (!value || !std::holds_alternative<Form>(*value)) {
    return std::nullopt;
  }
  return std::get<Form>(*value);
}

/// Leaves out an empty part and the usual separator, so that equal values give equal trees.
Node launchNode(const LaunchValue& value, const Origin& origin = {});

/// As a spec spells it on one line, such as `{prepend: /opt/bin}`.
std::string spelling(const LaunchValue& value);

/// Lays a map of variables over those of a wider scope, such as a role's over a preset's. Unlike in
/// `merge`, an extension adds to the form below it; if no one form can say both, the value is
/// unknown. Nulls stay, and `over` may be absent.
void mergeVariables(Node& base, const Node& over);

}  // namespace moeconf
