#include "shell/declarations.hpp"

#include "document/unicode.hpp"

namespace moeconf::shell {
namespace {

bool setsFromInput(std::string_view builtin) {
  return oneOf(builtin, {"read", "mapfile", "readarray", "getopts"});
}

/// Removes the options from the front, and returns their letters.
std::string takeOptions(Tokens& arguments) {
  std::string letters;
  while (!arguments.empty() && arguments.front().text.starts_with('-')) {
    letters += arguments.front().text.substr(1);
    arguments = arguments.subspan(1);
  }
  return letters;
}

bool isEmptyAssignment(const Token& word) {
  const auto assignment = asAssignment(word);
  return assignment && assignment->firstText.empty() && assignment->otherParts.empty();
}

bool startsWithEquals(const Token& word) {
  const WordPart& first = word.parts.front();
  return first.isUnquotedLiteral() && first.text.starts_with('=');
}

/// No program has a name like `HCCL_BUFFSIZE`.
bool isUpperCaseName(std::string_view text) {
  const auto isLowerCase = [](char c) { return c >= 'a' && c <= 'z'; };
  return std::ranges::none_of(text, isLowerCase) && isVariableName(text);
}

}  // namespace

bool isDeclaration(std::string_view command) {
  return oneOf(command, {"export", "local", "declare", "typeset", "readonly", "unset"}) ||
         setsFromInput(command);
}

void Declarations::read(std::string_view builtin, Tokens arguments) {
  const std::string options = takeOptions(arguments);
  const bool namesFunctions = holds(options, 'f');
  if (namesFunctions) {
    return;
  }

  const bool isExport = builtin == "export";
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const Token& word = arguments[i];
    if (isExport && isRefusedByExport(word)) {
      reportRefusedWord(word, i == 0 ? word : arguments[i - 1]);
      return;
    }

    const std::string_view name = declare(word);
    if (!isVariableName(name)) {
      continue;
    }

    if (builtin == "unset") {
      variables_.unset(name);
    } else if (setsFromInput(builtin)) {
      variables_.makeUnknown(name, Origin::in(currentFile_, word.offset));
    } else if (isExport && holds(options, 'n')) {
      variables_.stopExporting(name);
    } else if (isExport || holds(options, 'x')) {
      variables_.markExported(name);
    }
  }
}

std::string_view Declarations::declare(const Token& word) {
  const auto assignment = asDeclaredValue(word);
  if (!assignment) {
    return word.text;
  }

  variables_.assign(assignment->name, expander_.expandValue(*assignment));
  return assignment->name;
}

/// Bash answers "not a valid identifier".
bool Declarations::isRefusedByExport(const Token& word) {
  if (asDeclaredValue(word)) {
    return false;
  }
  if (startsWithEquals(word)) {
    return true;
  }

  Expansion expansion;
  expander_.expandWords({&word, 1}, expansion);
  return std::ranges::any_of(expansion.words, [](const ShellWord& each) {
    const std::string_view name = std::string_view(each.text).substr(0, each.text.find('='));
    // A pasted character has a finding of its own, and a template is still to be filled in.
    return !each.isUnknown && isAscii(name) && !contains(name, "}}") && !isVariableName(name);
  });
}

/// `previous` is the word itself if it is the first.
void Declarations::reportRefusedWord(const Token& word, const Token& previous) {
  const auto assignment = asDeclaredValue(previous);
  const std::string_view name = assignment ? assignment->name : previous.text;
  const Origin origin = Origin::in(currentFile_, word.offset);
  const bool isOwnAssignment = contains(word.parts.front().text, "=");

  if (startsWithEquals(word) || isEmptyAssignment(previous)) {
    reportSpace(word);
  } else if (assignment && !isOwnAssignment) {
    findings_
        .add("shell-syntax", {origin},
             formatted("the value of {} ends at the space, and export refuses this word", name))
        .help("put the whole value in quotes, or start a comment with #");
  } else {
    findings_
        .add("shell-syntax", {origin}, "export refuses this word, which is not a variable name")
        .help("a name has only letters, digits and _, and does not start with a digit");
    return;
  }

  // The value that was meant is not known, so no rule reports the same mistake again.
  if (isVariableName(name)) {
    variables_.makeUnknown(name, Origin::in(currentFile_, previous.offset));
  }
}

void Declarations::checkSpacing(Tokens statement) {
  if (statement.size() < 2) {
    return;
  }
  const Token& first = statement[0];
  const Token& second = statement[1];

  const bool spaceBefore = startsWithEquals(second) && isUpperCaseName(first.text);
  const bool spaceAfter = madeOf(second.text, ".,") && isDigit(second.text.front()) &&
                          statement.size() == 2 && isEmptyAssignment(first);
  if (spaceBefore || spaceAfter) {
    reportSpace(second);
  }
}

void Declarations::reportSpace(const Token& word) {
  findings_
      .add("shell-syntax", {Origin::in(currentFile_, word.offset)},
           "an assignment takes no spaces around '='")
      .help("write NAME=value");
}

}  // namespace moeconf::shell
