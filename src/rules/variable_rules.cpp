// The rule `env-value`, on environment variables.
#include "rules/key_values.hpp"
#include "rules/keys.hpp"
#include "rules/rules.hpp"

namespace moeconf {
namespace {

Finding& reportVariable(const Node& variable, std::string_view problem, Findings& findings) {
  return findings.add("env-value", {variable},
                      formatted("{} {}", inQuotes(variable.key()), problem));
}

/// HCCL takes digits only, and reads them as a decimal number even after a leading zero
/// (`ParseCclBufferSize` in its source).
bool isPositiveDecimal(std::string_view text) {
  constexpr std::size_t kMostDigits = 10;
  const bool isZero = text.find_first_not_of('0') == std::string_view::npos;
  return allDigits(text) && text.size() <= kMostDigits && !isZero;
}

void envValueOfHcclBuffer(const Role& role, Findings& findings) {
  const Node& size = role.env[kBufferVariable];
  if (!size.isScalar() || countIn(size).above(0) || isPositiveDecimal(size.text())) {
    return;
  }

  findings.add("env-value", {size},
               formatted("HCCL_BUFFSIZE must be a whole number of MiB, not {}", shown(size)));
}

/// A variable of CANN, of OpenMP or of the runtime, whose name says that it holds a number.
bool takesNumber(std::string_view name, const RuntimeTraits& runtime) {
  const std::string family = lower(name.substr(0, name.find('_')));
  const bool isKnownFamily =
      family == runtime.name || oneOf(family, {"hccl", "ascend", "atb", "omp", "task"});
  return isKnownFamily &&
         containsAny(name, {"_TIMEOUT", "_NUM_THREADS", "_SIZE", "_CNT", "_ENABLE"});
}

/// Some readers stop at the unit, and others refuse the value.
void envValueWithUnit(const Node& variable, const RuntimeTraits& runtime, Findings& findings) {
  if (!variable.isString()) {
    return;
  }

  // OMP_NUM_THREADS may be a list.
  const std::string_view text = trim(variable.text());
  const std::size_t unit = text.find_first_not_of("0123456789.,_");
  const bool hasUnit = unit > 0 && unit != std::string_view::npos;
  if (hasUnit && takesNumber(variable.key(), runtime)) {
    reportVariable(variable, formatted("takes a bare number, not {}", shown(variable)), findings)
        .warningIf(true)
        .help("write the number without a unit");
  }
}

/// The deploy scripts are written in Python, and print a boolean as Python spells it.
void reportExportedBoolean(const Node& variable, Findings& findings) {
  const bool isOn = variable.isTrue();
  const std::string problem =
      formatted("is exported as {}, which few programs read as a switch", isOn ? "True" : "False");
  reportVariable(variable, problem, findings)
      .warningIf(true)
      .help(isOn ? "write 1 or \"true\"" : "write 0 or \"false\"");
}

void reportExportedDollar(const Node& variable, Findings& findings) {
  // The user may want a variable expanded, but hardly a command or arithmetic run.
  const bool runsCode = contains(variable.text(), "$(") || contains(variable.text(), "$[");
  reportVariable(
      variable,
      "holds a $, which the pod's shell will expand; the deploy script has no way to quote it",
      findings)
      .warningIf(!runsCode);
}

void envValueOfExport(Node& variable, Dollars dollars, Findings& findings) {
  if (!isVariableName(variable.key())) {
    findings.add(
        "env-value", {variable.origin.key()},
        formatted(
            "{} is not a variable name, and the deploy script would paste it into a shell script",
            inQuotes(variable.key())));
    return;
  }

  if (!variable.isScalar()) {
    reportVariable(variable, "must be text or a number", findings);
    markRefused(variable);
    return;
  }

  if (variable.boolean().has_value()) {
    reportExportedBoolean(variable, findings);
    return;
  }

  if (variable.text().find_first_of("\n\r\t") != std::string::npos) {
    reportVariable(
        variable,
        "holds a line end or a tab, which the deploy script turns into a backslash and a letter",
        findings);
    return;
  }

  if (dollars == Dollars::Expand && contains(variable.text(), "$")) {
    reportExportedDollar(variable, findings);
  }
}

}  // namespace

void checkVariables(const Deployment& deployment, Findings& findings) {
  for (const Role& role : deployment.roles) {
    envValueOfHcclBuffer(role, findings);
    for (const Node& variable : role.env) {
      envValueWithUnit(variable, deployment.runtime(), findings);
    }
  }
}

void checkExports(Node& variables, Dollars dollars, Findings& findings) {
  for (Node& variable : variables) {
    if (!variable.isUnknown()) {
      envValueOfExport(variable, dollars, findings);
    }
  }
}

}  // namespace moeconf
