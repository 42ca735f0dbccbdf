#include "shell/assumptions.hpp"

namespace moeconf::shell {

Truth isEmptyText(std::string_view text) {
  if (!hasHole(text)) {
    return text.empty();
  }

  const auto hasText = [](const Segment& each) { return !each.hole && !trim(each.text).empty(); };
  return std::ranges::any_of(segmentsOf(text), hasText) ? Truth(false) : std::nullopt;
}

bool isSetByShell(std::string_view variable) {
  return variable.starts_with("BASH") ||
         oneOf(variable, {"_", "EPOCHREALTIME", "EPOCHSECONDS", "EUID", "FUNCNAME", "LINENO",
                          "OLDPWD", "OPTARG", "OPTIND", "OSTYPE", "PIPESTATUS", "PPID", "PWD",
                          "RANDOM", "REPLY", "SECONDS", "SHLVL", "UID"});
}

bool isAlwaysSet(std::string_view variable) {
  return isSetByShell(variable) ||
         oneOf(variable, {"HOME", "HOSTNAME", "LOGNAME", "PATH", "SHELL", "TERM", "USER"});
}

bool Assumptions::takeAsUnset(std::string_view name) {
  const bool isNeeded = isVariableName(name) ? needsAllVariables : needsArguments;
  const bool isSetByImages = oneOf(name, {"LD_LIBRARY_PATH", "LD_PRELOAD", "PYTHONPATH"});
  if (isNeeded || isAlwaysSet(name) || isSetByImages || neededVariables.contains(name)) {
    return false;
  }

  made_.emplace(name);
  return true;
}

bool Assumptions::takeDefault(std::string_view name) {
  // The first argument often chooses an action, and its default is then one that starts nothing.
  if (isAlwaysSet(name) || (name == "1" && needsArguments)) {
    return false;
  }

  made_.emplace(name);
  return true;
}

std::string Assumptions::inCondition(std::string_view text) {
  std::string result;
  for (const Segment& segment : segmentsOf(text)) {
    const std::optional<Hole>& hole = segment.hole;
    const bool mayBeUnset = hole && (hole->comesFromCaller() || hole->kind == Hole::Kind::Optional);
    if (!mayBeUnset || !takeAsUnset(hole->name)) {
      result += segment.text;
    }
  }
  return result;
}

}  // namespace moeconf::shell
