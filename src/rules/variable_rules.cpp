// The rule `env-value`, on environment variables.
#include "catalog/engine_variables.hpp"
#include "document/pasted.hpp"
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

  findings
      .add("env-value", {size},
           formatted("HCCL_BUFFSIZE must be a whole number of MiB, not {}", shown(size)))
      .help("write digits only, such as 1024 for 1 GiB");
}

/// Some readers stop at the unit, and others refuse the value.
void envValueWithUnit(const Node& variable, Findings& findings) {
  // OMP_NUM_THREADS may be a list.
  const std::string_view text = trim(variable.text());
  const std::size_t unit = text.find_first_not_of("0123456789.,_");
  if (unit == 0 || unit == std::string_view::npos) {
    return;
  }

  const bool takesNumber =
      containsAny(variable.key(), {"_TIMEOUT", "_NUM_THREADS", "_SIZE", "_CNT", "_ENABLE"});
  if (takesNumber && isEngineVariable(variable.key())) {
    reportVariable(variable, formatted("takes a bare number, not {}", shown(variable)), findings)
        .warningIf(true)
        .help("write the number without a unit");
  }
}

/// A path may have any character. The engine's other settings are ASCII, even between quotes.
void pastedCharacterInVariable(const Node& variable, Findings& findings) {
  const auto pasted = pastedIn(variable.text());
  if (pasted && !contains(variable.text(), "/") && isEngineVariable(variable.key())) {
    findings
        .add("pasted-character", {variable},
             formatted("the value of {} has {}", variable.key(), described(*pasted)))
        .help(formatted("write {}", inQuotes(trim(asTyped(variable.text())))));
  }
}

/// What surrounds a plain word, if that is quotes, spaces or a comment.
std::optional<std::string_view> strayTextAround(std::string_view text) {
  const auto isPlain = [](std::string_view word) { return madeOf(trim(word), "._-:,="); };

  const std::size_t comment = text.find(" #");
  const bool isQuoted = text.size() > 2 && holds(std::string_view("\"'"), text.front()) &&
                        text.ends_with(text.front());
  if (comment != std::string_view::npos && isPlain(text.substr(0, comment))) {
    return "the comment";
  }
  if (isQuoted && isPlain(text.substr(1, text.size() - 2))) {
    return "the quotes";
  }
  if (text.size() != trim(text).size() && isPlain(text)) {
    return "the spaces";
  }
  return std::nullopt;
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
      if (variable.isString()) {
        envValueWithUnit(variable, findings);
        pastedCharacterInVariable(variable, findings);
      }
    }
  }
}

void checkStrayText(const Node& variables, Findings& findings) {
  for (const Node& variable : variables) {
    const auto stray = strayTextAround(variable.text());
    if (stray && isEngineVariable(variable.key())) {
      reportVariable(variable, formatted("gets {} as a part of its value", *stray), findings)
          .warningIf(true)
          .help(formatted("remove {}", *stray));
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
