#include "pipeline/import_secrets.hpp"

#include <set>

#include "document/launch_value.hpp"
#include "document/path.hpp"
#include "document/secrets.hpp"

namespace moeconf {
namespace {

/// What a value is to the server. Only a whole variable or flag can be completed at launch.
enum class ValueUse { Variable, Flag, Other };

/// `keys` lead from the top of a spec to a value.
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

/// `API_KEY` for `api-key`.
std::string variableForFlag(std::string_view flag) {
  std::string name;
  for (const char character : flag) {
    const bool isSmall = character >= 'a' && character <= 'z';
    if (isSmall) {
      name += static_cast<char>(character - 'a' + 'A');
    } else {
      name += isAlphanumeric(character) ? character : '_';
    }
  }
  return name;
}

class SecretFinder {
 public:
  SecretFinder(SecretHandling handling, const Deployment& deployment, Findings& findings)
      : handling_(handling), deployment_(deployment), findings_(findings) {}

  void searchMembers(Node& map) {
    for (Node& value : map) {
      keys_.push_back(value.key());
      search(value);
      keys_.pop_back();
    }
  }

 private:
  void search(Node& value) {
    if (!holdsSecret(value.key(), value)) {
      return;
    }

    const auto hasSecret = [](const Node& member) { return holdsSecret(member.key(), member); };
    if (value.isObject() && !isLaunchValue(value) && std::ranges::any_of(value, hasSecret)) {
      searchMembers(value);
      return;
    }

    const std::string name = baseName(value.key());
    const Node form = formFor(value, name);
    if (handling_ == SecretHandling::TakeFromEnv && form.present()) {
      replace(value, name, form);
    } else {
      announce(value, name, form);
    }
  }

  /// Absent if this value cannot be taken from the environment.
  Node formFor(const Node& value, const std::string& name) const {
    const LauncherTraits& launcher = deployment_.launcher();
    const ValueUse use = useOf(keys_);
    if (use == ValueUse::Variable && launcher.completesVariables && value.isScalar()) {
      return launchNode(FromEnv{name});
    }

    const bool takesArguments = launcher.completesArguments && !deployment_.runtime().hasConfigFile;
    if (use != ValueUse::Flag || !takesArguments || value.isObject()) {
      return {};
    }
    if (value.isScalar()) {
      return launchNode(FromEnv{variableForFlag(name)});
    }

    Node list = Node::array();
    for (std::size_t number = 1; number <= value.size(); ++number) {
      list.push(launchNode(FromEnv{formatted("{}_{}", variableForFlag(name), number)}));
    }
    return list;
  }

  static std::string spellingOfForm(const Node& form) {
    if (!form.isArray()) {
      return spelling(launchValueOf(form).value());
    }

    Strings items;
    std::ranges::transform(form, std::back_inserter(items), spellingOfForm);
    return formatted("[{}]", join(items, ", "));
  }

  void replace(Node& value, const std::string& name, const Node& form) {
    if (reported_.insert(name).second) {
      findings_
          .add("adjusted-default", {value.origin.derived()},
               formatted("the spec has {}: {} in place of the secret", name, spellingOfForm(form)))
          .help("set that variable where the server starts");
    }
    value.become(form);
  }

  void announce(const Node& value, const std::string& name, const Node& form) {
    if (!reported_.insert(name).second) {
      return;
    }

    // As a derived place, it is not hidden by another finding about the same value.
    Finding& finding = findings_.add("copied-secret", {value.origin.derived()},
                                     formatted("the spec holds the secret of {}", name));
    if (form.present()) {
      finding.help(
          formatted("write {}: {}, or import with --secrets-from-env", name, spellingOfForm(form)));
    } else {
      finding.help(
          "fromEnv cannot stand here; move the value to a file that is not shared, and add that "
          "file with extends");
    }
  }

  SecretHandling handling_;
  const Deployment& deployment_;
  Findings& findings_;

  /// The keys from the top of the spec to the value at hand.
  Strings keys_;
  /// Both roles, or all hosts, often have the same secret.
  std::set<std::string> reported_;
};

}  // namespace

void handleSecrets(Node& spec, SecretHandling handling, const Deployment& deployment,
                   Findings& findings) {
  SecretFinder(handling, deployment, findings).searchMembers(spec);
}

}  // namespace moeconf
