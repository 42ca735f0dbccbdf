#include "launch/env_reference.hpp"

#include "launch/launch_values.hpp"

namespace moeconf {
namespace {

std::string_view leadingName(std::string_view text) {
  const auto isNameCharacter = [](char c) { return isAlphanumeric(c) || c == '_'; };
  return {text.begin(), std::ranges::find_if_not(text, isNameCharacter)};
}

/// The dynamic loader expands these itself.
bool isLoaderToken(std::string_view name, std::string_view owner) {
  return owner.starts_with("LD_") && oneOf(name, {"ORIGIN", "LIB", "PLATFORM"});
}

/// The first variable that the text of `owner` seems to use. A password may hold a `$` too, so
/// without braces only a name in capitals at the start of a word counts, or the owner's own name.
std::optional<std::string> variableUsedIn(std::string_view text, std::string_view owner) {
  for (std::size_t at = text.find('$'); at != std::string_view::npos; at = text.find('$', at + 1)) {
    const bool isBraced = text.substr(at + 1).starts_with('{');
    const std::string_view name = leadingName(text.substr(at + (isBraced ? 2 : 1)));
    if (!isVariableName(name) || isLoaderToken(name, owner)) {
      continue;
    }

    const bool startsWord = at == 0 || !isAlphanumeric(text[at - 1]);
    const bool isInCapitals = std::ranges::none_of(name, [](char c) { return c >= 'a'; });
    if (isBraced || name == owner || (startsWord && isInCapitals)) {
      return std::string(name);
    }
  }
  return std::nullopt;
}

void reportUnexpanded(const Node& value, std::string_view owner, std::string_view used,
                      const std::optional<LaunchValue>& meant, Findings& findings) {
  const std::string_view effect = used == owner ? ", so the inherited value is lost" : "";
  findings
      .add("env-reference", {value},
           formatted("${} in {} stays text and is not expanded{}", used, owner, effect))
      .help(meant ? "write " + spelling(*meant)
                  : formatted("write the value itself in place of ${}", used));
}

void checkOptionText(const Node& value, std::string_view option, Forms forms, Findings& findings) {
  const std::optional<std::string> used = variableUsedIn(value.text(), option);
  if (!used || !oneOf(value.text(), {"$" + *used, "${" + *used + "}"})) {
    return;
  }

  std::optional<LaunchValue> meant;
  if (forms == Forms::Available) {
    meant = FromEnv{*used};
  }
  reportUnexpanded(value, option, *used, meant, findings);
}

}  // namespace

void envReferenceOfVariable(const Node& variable, Forms forms, Findings& findings) {
  const std::string& name = variable.key();
  for (const std::string_view side : {kPrependKey, kAppendKey}) {
    if (const auto used = variableUsedIn(variable[side].text(), name)) {
      findings
          .add("env-reference", {variable},
               formatted("${} in {}.{} stays text and is not expanded", *used, name, side))
          .help(*used == name ? formatted("remove ${}; {} keeps the inherited value", name, side)
                              : formatted("write the value itself in place of ${}", *used));
    }
  }

  if (const auto used = variableUsedIn(variable.text(), name)) {
    const auto meant =
        forms == Forms::Available ? formInDoubleQuotes(name, variable.text()) : std::nullopt;
    reportUnexpanded(variable, name, *used, meant, findings);
  }
}

void envReferenceOfOption(const Node& option, Forms forms, Findings& findings) {
  checkOptionText(option, option.key(), forms, findings);
  if (option.isArray()) {
    for (const Node& item : option) {
      checkOptionText(item, option.key(), forms, findings);
    }
  } else {
    // The launch cannot complete a part of a JSON value.
    for (const Node& member : option) {
      envReferenceOfOption(member, Forms::Unavailable, findings);
    }
  }
}

}  // namespace moeconf
