#include "launch/completing.hpp"

#include "spec/fields.hpp"

namespace moeconf {
namespace {

/// `options` lies at `pointer` below the role's options.
void refuseTypedBelow(Node& options, const std::string& pointer, const Role& role,
                      TypedKeyFor typedKeyFor, Findings& findings) {
  options.eraseIf([&](const Node& option) {
    const auto key = typedKeyFor(pointer + pointerToken(option.key()));
    if (!key) {
      return false;
    }

    findings
        .add("invalid-value", {option.origin.key()},
             formatted("{} cannot be set under {}.options", option.key(), role.name()))
        .help(key->empty() ? "moeconf works it out; patch can change the file itself"
                           : "use the key " + *key);
    return true;
  });

  for (Node& option : options) {
    if (option.isObject()) {
      refuseTypedBelow(option, pointer + pointerToken(option.key()), role, typedKeyFor, findings);
    }
  }
}

}  // namespace

void refuse(const Origin& origin, std::string_view key, std::string_view target,
            std::string alternative, Findings& findings) {
  if (!origin.fromUser()) {
    return;
  }
  findings.add("unsupported-value", {origin}, formatted("{} has no equivalent in {}", key, target))
      .help(std::move(alternative));
}

void refuseRoleKeys(const Role& role, const RuntimeTraits& runtime, Findings& findings) {
  for (const RefusedKey& refused : runtime.refusedRoleKeys) {
    forEachField(role, [&](std::string_view key, const auto& fact) {
      if (key == refused.key) {
        refuse(fact.origin, key, runtime.title, refused.help, findings);
      }
    });
  }
}

std::optional<std::string> roleFieldNamed(std::string_view key) {
  const Field* field = findField(roleFields(), key);
  if (field == nullptr) {
    return std::nullopt;
  }
  return std::string(field->name);
}

void refuseTypedOptions(Role& role, TypedKeyFor typedKeyFor, Findings& findings) {
  refuseTypedBelow(role.options, "", role, typedKeyFor, findings);
}

void dropDefault(Node& options, std::string_view pointer, const Role& role,
                 std::string_view because, Findings& findings) {
  const Node& value = options.at(pointer);
  if (!value.present() || value.origin.fromUser()) {
    return;
  }

  findings.add("adjusted-default", {},
               formatted("{} goes without the vendor's {}, which needs {}", role.name(),
                         value.key(), because));
  options.takeAt(pointer);
}

Node layered(const Node& defaults, Words layers, std::string_view section) {
  Node result;
  for (const std::string_view layer : layers) {
    const Node& values = defaults[layer][section];
    if (result.present()) {
      merge(result, values);
    } else {
      result = values;
    }
  }
  return result.present() ? std::move(result) : Node::object();
}

}  // namespace moeconf
