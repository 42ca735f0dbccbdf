#include "launch/launch_values.hpp"

#include "document/print.hpp"
#include "launch/env_reference.hpp"
#include "launch/reading.hpp"

namespace moeconf {
namespace {

void refuseForm(Node& form, std::string message, std::string help, Findings& findings) {
  findings.add("unsupported-value", {form}, std::move(message)).help(std::move(help));
  form.become(Node(Node::Kind::Unknown, form.origin));
}

void refuseSecret(Node& form, std::string_view name, const LauncherTraits& launcher,
                  std::string help, Findings& findings) {
  refuseForm(form,
             formatted("{} comes from a Kubernetes Secret, which has no equivalent in {}", name,
                       launcher.title),
             std::move(help), findings);
}

void refuseOptionForm(Node& form, const std::string& name, const Deployment& deployment,
                      Findings& findings) {
  const LauncherTraits& launcher = deployment.launcher();
  if (!deployment.takesOptionsFromEnv()) {
    refuseForm(form,
               formatted("{} goes into a file that {} reads as it is, so it cannot be completed at "
                         "launch",
                         name, deployment.runtime().title),
               "write the value itself", findings);
  } else if (formKindOf(form) == FormKind::FromSecret && !launcher.readsSecrets) {
    refuseSecret(form, name, launcher, "write {fromEnv: NAME}, and set NAME before the start",
                 findings);
  }
}

void refuseVariableForm(Node& form, FormKind kind, const LauncherTraits& launcher,
                        Findings& findings) {
  const std::string name = form.key();
  const std::string textHelp =
      formatted("write the whole value as text, or remove this and set {} in the image", name);

  if (kind == FormKind::FromSecret) {
    if (!launcher.readsSecrets) {
      const std::string envHelp =
          formatted("write {{fromEnv: {0}}}, and set {0} where the servers start", name);
      refuseSecret(form, name, launcher, launcher.completesVariables ? envHelp : textHelp,
                   findings);
    }
  } else if (!launcher.completesVariables) {
    refuseForm(form,
               formatted("{} cannot be completed at launch, because {} exports only fixed text",
                         name, launcher.title),
               textHelp, findings);
  }
}

void refuseChainedReference(Node& value, const Node& variables, Findings& findings) {
  const std::optional<FromEnv> reference = launchValueAs<FromEnv>(value);
  if (!reference) {
    return;
  }

  const Node& source = variables[reference->variable];
  const std::optional<LaunchValue> sourceForm = launchValueOf(source);
  const bool isPassedThrough = sourceForm == LaunchValue(*reference);
  if (!sourceForm || isPassedThrough) {
    return;
  }

  std::string help = "name a variable that the spec does not complete at launch";
  if (std::holds_alternative<FromEnv>(*sourceForm)) {
    help = formatted("write {} here too", spelling(*sourceForm));
  }
  refuseForm(
      value,
      formatted("fromEnv names {}, which is itself completed at launch", reference->variable),
      std::move(help), findings);
}

/// In a search path, an empty item stands for the working folder.
void checkOwnSeparator(const Node& variable, Findings& findings) {
  const std::optional<Extension> extension = launchValueAs<Extension>(variable);
  if (!extension) {
    return;
  }

  const std::string& separator = extension->separator;
  if (extension->prepend.ends_with(separator) || extension->append.starts_with(separator)) {
    findings
        .add("env-value", {variable},
             formatted("{} gets {} twice, because moeconf adds the separator too", variable.key(),
                       inQuotes(separator)))
        .warningIf(true)
        .help("remove it from the text");
  }
}

}  // namespace

void refuseOptionForms(Deployment& deployment, Findings& findings) {
  for (Role& role : deployment.roles) {
    refuseNestedReferences(role.options, findings);

    for (Node& option : role.options) {
      const std::string name = option.key();
      option.visit([&](Node& value) {
        if (isReference(value)) {
          refuseOptionForm(value, name, deployment, findings);
        }
      });
    }
  }
}

void refuseVariableForms(Deployment& deployment, Findings& findings) {
  for (Role& role : deployment.roles) {
    for (Node& variable : role.env) {
      if (const std::optional<FormKind> kind = formKindOf(variable)) {
        refuseVariableForm(variable, *kind, deployment.launcher(), findings);
      }
    }

    refuseChainedReferences(role.env, role.env, findings);
    refuseChainedReferences(role.options, role.env, findings);
  }
}

void checkPlainTexts(const Deployment& deployment, Findings& findings) {
  const LauncherTraits& launcher = deployment.launcher();
  const auto formsIf = [](bool available) {
    return available ? Forms::Available : Forms::Unavailable;
  };

  for (const Role& role : deployment.roles) {
    for (const Node& option : role.options) {
      envReferenceOfOption(option, formsIf(deployment.takesOptionsFromEnv()), findings);
    }

    for (const Node& variable : role.env) {
      checkOwnSeparator(variable, findings);

      // Where a `$` is expanded after all, `env-value` says so.
      if (!launcher.expandsDollars) {
        envReferenceOfVariable(variable, formsIf(launcher.completesVariables), findings);
      }
    }
  }
}

void refuseNestedReferences(Node& arguments, Findings& findings) {
  for (Node& argument : arguments) {
    const auto refuseIfReference = [&](Node& value) {
      if (isReference(value)) {
        refuseForm(value,
                   formatted("a value inside {} cannot be completed at launch", argument.key()),
                   "write the value itself", findings);
      }
    };

    for (Node& part : argument) {
      const bool isWholeItem = argument.isArray() && isReference(part);
      if (part.isContainer() && !isWholeItem) {
        part.visit(refuseIfReference);
      }
    }
  }
}

void refuseChainedReferences(Node& values, const Node& variables, Findings& findings) {
  for (Node& value : values) {
    if (value.isArray()) {
      refuseChainedReferences(value, variables, findings);
    } else if (value.isObject()) {
      refuseChainedReference(value, variables, findings);
    }
  }
}

void markReferencesUnknown(Deployment& deployment) {
  const auto mark = [](Node& value) {
    if (const std::optional<FromEnv> reference = launchValueAs<FromEnv>(value)) {
      value.become(Node::inherited(reference->variable, value.origin));
    } else if (formKindOf(value) == FormKind::FromSecret) {
      value.become(Node(Node::Kind::Unknown, value.origin));
    }
  };

  for (Role& role : deployment.roles) {
    for (Node* values : {&role.env, &role.options}) {
      for (Node& value : *values) {
        value.visit(mark);
      }
    }
  }
}

void addNeededVariables(const Node& tree, Strings& names) {
  if (!tree.isContainer()) {
    return;
  }

  if (const std::optional<FromEnv> reference = launchValueAs<FromEnv>(tree)) {
    if (!holds(names, reference->variable)) {
      names.push_back(reference->variable);
    }
    return;
  }
  for (const Node& child : tree) {
    addNeededVariables(child, names);
  }
}

std::string argumentWord(const Node& value) {
  if (const std::optional<FromEnv> reference = launchValueAs<FromEnv>(value)) {
    return formatted("\"${{{}}}\"", reference->variable);
  }
  return shellWord(toBareText(value));
}

std::string requiredVariable(std::string_view name) {
  return formatted("${{{}:?is empty or not set, and the spec takes a value from it}}", name);
}

std::optional<LaunchValue> formInDoubleQuotes(std::string_view name, std::string_view text) {
  if (!isVariableName(name)) {
    return std::nullopt;
  }

  std::string escaped(text);
  for (const std::string_view special : {"\\", "\"", "`"}) {
    escaped = replaced(escaped, special, formatted("\\{}", special));
  }
  const std::string script = formatted("export {}=\"{}\"\nserver\n", name, escaped);

  Findings ignored;
  const auto everyCommand = [](const ShellWords& /*words*/) { return true; };
  const std::vector<ShellCommand> commands = commandsInText("", script, everyCommand, ignored);
  if (commands.empty()) {
    return std::nullopt;
  }

  const Node& value = commands.back().env[name];
  if (const std::optional<std::string> variable = value.inheritedVariable()) {
    return FromEnv{*variable};
  }
  return launchValueOf(value);
}

ShellExtension shellExtension(std::string_view variable, const Extension& extension) {
  const std::string& separator = extension.separator;
  if (extension.prepend.empty()) {
    return {.inherited = formatted("${{{0}:+${{{0}}}{1}}}", variable, separator),
            .after = extension.append};
  }

  return {.before = extension.prepend,
          .inherited = formatted("${{{0}:+{1}${0}}}", variable, separator),
          .after = extension.append.empty() ? "" : separator + extension.append};
}

}  // namespace moeconf
