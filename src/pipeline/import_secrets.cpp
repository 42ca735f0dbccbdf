#include "pipeline/import_secrets.hpp"

#include <set>

#include "document/launch_value.hpp"
#include "document/path.hpp"
#include "pipeline/script_secrets.hpp"
#include "pipeline/spec_secrets.hpp"

namespace moeconf {
namespace {

/// What a value is to the server. Only a whole variable or flag can be completed at launch.
enum class ValueUse { Variable, Flag, Other };

/// `keys` are `patch`, a file and a JSON Pointer.
ValueUse useOfPatched(const Strings& keys) {
  constexpr std::size_t kPatchDepth = 3;

  if (keys.size() != kPatchDepth) {
    return ValueUse::Other;
  }
  const std::string file = baseName(keys[1]);
  if (file == "env") {
    return ValueUse::Variable;
  }

  const std::string holder = baseName(parentPath(keys.back()));
  if (!file.ends_with(".sh") || !oneOf(holder, {"env", "flags"})) {
    return ValueUse::Other;
  }
  return holder == "env" ? ValueUse::Variable : ValueUse::Flag;
}

/// `keys` lead from the top of a spec to a value.
ValueUse useOf(const Strings& keys) {
  if (keys.front() == "patch") {
    return useOfPatched(keys);
  }

  const bool isOfRole = enumNamed<RoleKind>(keys.front()).has_value();
  const std::size_t mapDepth = isOfRole ? 1 : 0;
  if (keys.size() != mapDepth + 2) {
    return ValueUse::Other;
  }
  if (keys[mapDepth] == "env") {
    return ValueUse::Variable;
  }
  return keys[mapDepth] == "options" ? ValueUse::Flag : ValueUse::Other;
}

/// A list may also have items that are no secrets.
std::string spellingOfForm(const Node& form) {
  if (!form.isArray()) {
    return isLaunchValue(form) ? spelling(launchValueOf(form).value()) : "...";
  }

  Strings items;
  std::ranges::transform(form, std::back_inserter(items), spellingOfForm);
  return formatted("[{}]", join(items, ", "));
}

class SecretHandler {
 public:
  SecretHandler(SecretHandling handling, const Deployment& deployment, Findings& findings)
      : handling_(handling), deployment_(deployment), findings_(findings) {}

  /// `referring` is the same map with `fromEnv` in place of each secret.
  void handleMembers(Node& map, const Node& referring) {
    for (Node& value : map) {
      keys_.push_back(value.key());
      handleValue(value, referring[value.key()]);
      keys_.pop_back();
    }
  }

 private:
  void handleValue(Node& value, const Node& referring) {
    if (value.isObject() && !isLaunchValue(value) && !isLaunchValue(referring)) {
      handleMembers(value, referring);
    } else if (!equal(value, referring)) {
      handleSecret(value, referring);
    } else if (useOf(keys_) == ValueUse::Variable && scriptSecrets_.include(value)) {
      handleSecret(value, launchNode(FromEnv{baseName(value.key())}));
    }
  }

  bool canComeFromEnv() const {
    const LauncherTraits& launcher = deployment_.launcher();
    switch (useOf(keys_)) {
      case ValueUse::Variable:
        return launcher.completesVariables;
      case ValueUse::Flag:
        return launcher.completesArguments && !deployment_.runtime().hasConfigFile;
      case ValueUse::Other:
        break;
    }
    return false;
  }

  void handleSecret(Node& value, const Node& form) {
    const std::string name = baseName(value.key());
    const std::string line = formatted("{}: {}", name, spellingOfForm(form));
    // As a derived place, it is not hidden by another finding about the same value.
    const Origin place = value.origin.derived();

    if (!canComeFromEnv()) {
      announce(place, name,
               "fromEnv cannot stand here; move the value to a file that is not shared, and add "
               "that file with extends");
    } else if (handling_ == SecretHandling::Copy) {
      announce(place, name, formatted("write {}, or import with --secrets-from-env", line));
    } else {
      noteReplacement(place, line);
      value.become(form);
    }
  }

  void announce(const Origin& place, const std::string& name, std::string help) {
    if (reported_.insert(name).second) {
      findings_.add("copied-secret", {place}, formatted("the spec holds the secret of {}", name))
          .help(std::move(help));
    }
  }

  void noteReplacement(const Origin& place, const std::string& line) {
    if (reported_.insert(line).second) {
      findings_
          .add("adjusted-default", {place},
               formatted("the spec has {} in place of the secret", line))
          .help("set that variable where the server starts");
    }
  }

  SecretHandling handling_;
  const Deployment& deployment_;
  Findings& findings_;
  ScriptSecrets scriptSecrets_;

  /// The keys from the top of the spec to the value at hand.
  Strings keys_;
  /// Both roles, or all hosts, often have the same secret.
  std::set<std::string> reported_;
};

}  // namespace

void handleSecrets(Node& spec, SecretHandling handling, const Deployment& deployment,
                   Findings& findings) {
  Node referring = spec;
  referToSecrets(referring);
  SecretHandler(handling, deployment, findings).handleMembers(spec, referring);
}

}  // namespace moeconf
