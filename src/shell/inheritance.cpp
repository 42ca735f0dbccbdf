#include "shell/inheritance.hpp"

namespace moeconf::shell {
namespace {

/// `${NAME...}` in its two pieces.
struct BracedForm {
  std::string_view variable;
  std::string_view operation;
};

std::string_view nameAtStartOf(std::string_view text) {
  const auto isNameCharacter = [](char c) { return isAlphanumeric(c) || c == '_'; };
  return {text.begin(), std::ranges::find_if_not(text, isNameCharacter)};
}

bool removePrefix(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) {
    return false;
  }
  text.remove_prefix(prefix.size());
  return true;
}

std::optional<BracedForm> bracedForm(const WordPart& part) {
  std::string_view text = part.text;
  if (part.kind != WordPart::Kind::Opaque || !text.ends_with('}') || !removePrefix(text, "${")) {
    return std::nullopt;
  }
  text.remove_suffix(1);

  const std::string_view variable = nameAtStartOf(text);
  if (!isVariableName(variable)) {
    return std::nullopt;
  }
  return BracedForm{variable, text.substr(variable.size())};
}

/// Removes the text up to the next expansion from `rest`, and returns it without its quotes.
std::string takeLiteral(std::string_view& rest, const WordPart& part) {
  constexpr std::string_view kEscapedInQuotes = "\"\\$`}";

  std::string literal;
  while (!rest.empty() && rest.front() != '$' && rest.front() != '`') {
    const char next = rest.front();
    rest.remove_prefix(1);

    const bool escapes =
        next == '\\' && !rest.empty() && (!part.quoted || holds(kEscapedInQuotes, rest.front()));
    const bool isQuote = next == '"' || (next == '\'' && !part.quoted);
    if (escapes) {
      literal += rest.front();
      rest.remove_prefix(1);
    } else if (!isQuote) {
      literal += next;
    }
  }
  return literal;
}

/// Removes `$NAME` or `${NAME}` from the start of `rest`.
bool takeVariable(std::string_view& rest, std::string_view variable) {
  if (removePrefix(rest, "${")) {
    return removePrefix(rest, variable) && removePrefix(rest, "}");
  }
  return removePrefix(rest, "$") && nameAtStartOf(rest) == variable && removePrefix(rest, variable);
}

/// Reads the `text` of `${X:+text}`, if its only expansion is the variable itself.
std::optional<Reference> conditionalReference(std::string_view variable, std::string_view text,
                                              const WordPart& part) {
  Reference reference{.variable = variable, .fallback = "", .before = takeLiteral(text, part)};
  if (!takeVariable(text, variable)) {
    return std::nullopt;
  }

  reference.after = takeLiteral(text, part);
  if (!text.empty()) {
    return std::nullopt;
  }
  return reference;
}

/// The character next to the inherited value, if lists are usually divided by it.
std::optional<std::string> usualSeparator(const Inheritance& value) {
  constexpr std::string_view kSeparators = ": ,;";

  const char neighbour = value.before.empty() ? value.after.front() : value.before.back();
  if (!holds(kSeparators, neighbour)) {
    return std::nullopt;
  }
  return std::string(1, neighbour);
}

}  // namespace

std::optional<Reference> referenceIn(const WordPart& part) {
  if (part.kind == WordPart::Kind::Variable) {
    return Reference{.variable = part.text, .fallback = part.fallback};
  }

  const auto form = bracedForm(part);
  if (!form) {
    return std::nullopt;
  }

  std::string_view operation = form->operation;
  if (operation.starts_with('?')) {
    return Reference{.variable = form->variable};
  }
  if (oneOf(operation, {"-", ":-''"})) {
    return Reference{.variable = form->variable, .fallback = ""};
  }
  if (removePrefix(operation, ":+") || removePrefix(operation, "+")) {
    return conditionalReference(form->variable, operation, part);
  }
  return std::nullopt;
}

std::optional<std::string_view> variableSetBy(const WordPart& part) {
  const auto form = bracedForm(part);
  if (!form || !(form->operation.starts_with(":=") || form->operation.starts_with('='))) {
    return std::nullopt;
  }
  return form->variable;
}

std::optional<Extension> Inheritance::extension() const {
  if (!addsText() || hasFallback) {
    return std::nullopt;
  }
  const std::optional<std::string> divider = separator ? separator : usualSeparator(*this);
  if (!divider) {
    return std::nullopt;
  }

  const std::size_t length = divider->size();
  const bool fitsBefore = before.empty() || (before.size() > length && before.ends_with(*divider));
  const bool fitsAfter = after.empty() || (after.size() > length && after.starts_with(*divider));
  if (!fitsBefore || !fitsAfter) {
    return std::nullopt;
  }

  Extension result{.separator = *divider};
  if (!before.empty()) {
    result.prepend = before.substr(0, before.size() - length);
  }
  if (!after.empty()) {
    result.append = after.substr(length);
  }
  return result;
}

bool isSearchPath(std::string_view variable) {
  return variable.ends_with("PATH") || variable == "LD_PRELOAD";
}

bool isSetByShell(std::string_view variable) {
  return variable.starts_with("BASH") ||
         oneOf(variable, {"_", "EPOCHREALTIME", "EPOCHSECONDS", "FUNCNAME", "LINENO", "OLDPWD",
                          "OPTARG", "OPTIND", "PPID", "PWD", "RANDOM", "REPLY", "SECONDS"});
}

}  // namespace moeconf::shell
