#include "launch/printable.hpp"

#include <map>

#include "document/path.hpp"
#include "launch/env_reference.hpp"
#include "launch/launch_values.hpp"
#include "spec/launch_forms.hpp"

namespace moeconf {
namespace {

/// Linux starts no program that has a longer `NAME=value` (MAX_ARG_STRLEN, less the zero byte).
constexpr std::size_t kLongestAssignment = 128 * 1024 - 1;

// Launch values.

/// A `fromEnv` that names a variable of the env file gets that variable's text. The script would
/// find the same text at launch.
void settleReference(Node& value, const Node& variables, Findings& findings) {
  if (formKindOf(value) == FormKind::FromSecret) {
    findings.add("unsupported-value", {value}, "a script cannot read a Kubernetes Secret")
        .help("write {fromEnv: NAME}, and set NAME before the start");
    value.become(Node(Node::Kind::Unknown, value.origin));
    return;
  }

  if (const std::optional<FromEnv> reference = launchValueAs<FromEnv>(value)) {
    if (const Node& source = variables[reference->variable]; source.isScalar()) {
      value.become({source.text(), value.origin});
    }
  }
}

void settleReferences(Node& values, const Node& variables, Findings& findings) {
  refuseChainedReferences(values, variables, findings);

  for (Node& value : values) {
    if (value.isArray()) {
      settleReferences(value, variables, findings);
    } else if (value.isObject()) {
      settleReference(value, variables, findings);
    }
  }
}

bool isEmptyExtension(const Node& variable) {
  const std::optional<Extension> extension = launchValueAs<Extension>(variable);
  return extension && extension->addsNothing();
}

// A patch may have written any map, so the forms are checked again. `envFile` has the variables
// that the script loads.

void settleVariables(Node& variables, const Node& envFile, Findings& findings) {
  for (const Node& variable : variables) {
    if (variable.origin.standing == Standing::Patch) {
      envReferenceOfVariable(variable, Forms::Available, findings);
    }
  }
  if (std::ranges::none_of(variables, &Node::isObject)) {
    return;
  }

  for (Node& variable : variables) {
    if (variable.isObject()) {
      const Node form = normaliseForm(variable, variable.key(), findings);
      variable.become(completeForm(form, variable.key(), findings));
    }
  }
  variables.eraseIf(isEmptyExtension);
  settleReferences(variables, envFile, findings);
}

void settleArguments(Node& arguments, const Node& envFile, Findings& findings) {
  for (Node& argument : arguments) {
    if (argument.origin.standing == Standing::Patch) {
      envReferenceOfOption(argument, Forms::Available, findings);
      normaliseFormsOfOption(argument, argument.key(), findings);
    }
  }
  completeForms(arguments, "flags", findings);
  refuseNestedReferences(arguments, findings);
  settleReferences(arguments, envFile, findings);
}

// Env files.

bool isReadOnlyInBash(std::string_view name) {
  return oneOf(name, {"UID", "EUID", "PPID", "SHELLOPTS", "BASHOPTS", "BASH_VERSINFO"});
}

void checkEnvLine(const Node& variable, Findings& findings) {
  const std::string& name = variable.key();
  const auto refuse = [&](std::string_view problem, std::string help) {
    findings.add("unsupported-value", {variable}, formatted("{} {}", name, problem))
        .help(std::move(help));
  };

  if (!isVariableName(name) || !(variable.isScalar() || isLaunchValue(variable))) {
    findings.add("invalid-patch", {variable},
                 formatted("{} is not a variable with a single value", inQuotes(name)));
  } else if (isReadOnlyInBash(name)) {
    refuse("is read-only in bash, so the start script cannot set it", "use another name");
  } else if (containsAny(variable.text(), {"\r", "\n"})) {
    refuse("holds a line end, which an env file cannot",
           formatted("write it on one line, or write {{fromEnv: {}}}", name));
  } else if (name.size() + 1 + variable.text().size() > kLongestAssignment) {
    refuse("is longer than the 128 KiB that Linux passes to a program", "put the text in a file");
  }
}

void settleEnvFile(Node& variables, Findings& findings) {
  settleVariables(variables, variables, findings);

  for (const Node& variable : variables) {
    if (!variable.isUnknown()) {
      checkEnvLine(variable, findings);
    }
  }
}

// Scripts.

/// Anything but a map would be printed as nothing, or as words that belong to no flag.
bool requireMap(const Node& value, std::string_view what, Findings& findings) {
  if (value.present() && !value.isUnknown() && !value.isObject()) {
    findings.add("invalid-patch", {value},
                 formatted("{} must be a map, not {}", what, shown(value)));
  }
  return value.isObject();
}

void settleProcess(Node& process, const Node& envFile, Findings& findings) {
  if (!requireMap(process, "a process", findings)) {
    return;
  }
  if (requireMap(process["flags"], "a process's flags", findings)) {
    settleArguments(*process.find("flags"), envFile, findings);
  }
  if (requireMap(process["env"], "a process's env", findings)) {
    settleVariables(*process.find("env"), envFile, findings);
  }
}

Node launchValuesAmong(const Node& variables) {
  Node forms;
  for (const Node& variable : variables) {
    if (isLaunchValue(variable) && isVariableName(variable.key())) {
      forms.set(variable.key(), variable);
    }
  }
  return forms;
}

void settleScript(Node& script, const Node& envFile, Findings& findings) {
  if (requireMap(script["flags"], "a script's flags", findings)) {
    settleArguments(*script.find("flags"), envFile, findings);
  }
  if (Node* processes = script.find("processes")) {
    for (Node& process : *processes) {
      settleProcess(process, envFile, findings);
    }
  }
  script.set(kLaunchVariablesKey, launchValuesAmong(envFile));
}

}  // namespace

void makePrintable(Files& files, Findings& findings) {
  std::map<std::string, const Node*> envByFolder;
  for (File& file : files) {
    if (file.format == FileFormat::Env) {
      settleEnvFile(file.tree, findings);
      envByFolder[parentPath(file.path)] = &file.tree;
    }
  }

  const Node none;
  for (File& file : files) {
    if (file.format == FileFormat::Script) {
      const auto env = envByFolder.find(parentPath(file.path));
      settleScript(file.tree, env == envByFolder.end() ? none : *env->second, findings);
    }
  }
}

}  // namespace moeconf
