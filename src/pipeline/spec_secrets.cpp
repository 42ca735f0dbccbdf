#include "pipeline/spec_secrets.hpp"

#include <map>

#include "deployment/role.hpp"
#include "document/launch_value.hpp"
#include "document/print.hpp"
#include "document/secrets.hpp"

namespace moeconf {
namespace {

/// A list's items are replaced one by one, and an extension as a whole.
Strings pointersToSecrets(const Node& spec) {
  Strings pointers;
  const auto add = [&](const std::string& pointer, const Node& value, const Node& shown) {
    const std::string parent = pointer.substr(0, pointer.rfind('/'));
    if (!value.isArray()) {
      pointers.push_back(isLaunchValue(spec.at(parent)) ? parent : pointer);
    }
    for (std::size_t index = 0; index < value.size(); ++index) {
      if (!equal(value.item(index), shown.item(index))) {
        pointers.push_back(formatted("{}/{}", pointer, index));
      }
    }
  };
  forEachDifference(spec, masked("", spec), add);

  pointers.erase(std::unique(pointers.begin(), pointers.end()), pointers.end());
  return pointers;
}

bool isVariableOfSpec(std::string_view name, const Node& spec) {
  return spec["env"][name].present() || std::ranges::any_of(kRoleKinds, [&](RoleKind kind) {
           return spec[nameOf(kind)]["env"][name].present();
         });
}

/// `api-key` and `/flags/api-key` give API_KEY.
std::string variableNamedAfter(std::string_view key) {
  std::string name;
  for (const char c : key.substr(key.rfind('/') + 1)) {
    const bool isLowerCase = c >= 'a' && c <= 'z';
    const char upperCase = isLowerCase ? static_cast<char>(c - 'a' + 'A') : c;
    name += isAlphanumeric(c) ? upperCase : '_';
  }
  return isVariableName(name) ? name : "SECRET_" + name;
}

/// Gives each secret a variable. Two places share one only if they have the same key and value.
class SecretVariables {
 public:
  explicit SecretVariables(const Node& spec) : spec_(spec) {}

  std::string variableFor(const std::string& pointer) {
    Strings keys = pointerKeys(pointer);
    if (keys.size() > 1 && allDigits(keys.back())) {
      keys.pop_back();
    }

    const bool isVariable = keys.size() > 1 && keys[keys.size() - 2] == "env";
    const bool keepsName = isVariable && isVariableName(keys.back());
    const std::string stem = keepsName ? keys.back() : variableNamedAfter(keys.back());
    const std::string secret = keys.back() + toCompactJson(spec_.at(pointer));

    for (int number = 1;; ++number) {
      std::string name = number == 1 ? stem : formatted("{}_{}", stem, number);
      const bool belongsToAnother = isVariableOfSpec(name, spec_) && name != keys.back();
      if (!belongsToAnother && secrets_.try_emplace(name, secret).first->second == secret) {
        return name;
      }
    }
  }

 private:
  const Node& spec_;
  /// By variable.
  std::map<std::string, std::string> secrets_;
};

}  // namespace

std::vector<ReferredSecret> referToSecrets(Node& spec) {
  std::vector<ReferredSecret> referred;
  SecretVariables variables(spec);
  for (const std::string& pointer : pointersToSecrets(spec)) {
    const std::string variable = variables.variableFor(pointer);
    spec.setAt(pointer, launchNode(FromEnv{variable}, spec.at(pointer).origin));
    referred.push_back({.path = join(pointerKeys(pointer), "."), .variable = variable});
  }
  return referred;
}

}  // namespace moeconf
