#include "shell/env_file.hpp"

#include "document/pasted_finder.hpp"
#include "document/unicode.hpp"
#include "shell/shell.hpp"

namespace moeconf {
namespace {

constexpr std::string_view kMeantAsTyped = "# The next value is meant as it is typed.";

std::size_t offsetInFile(std::string_view text, std::string_view part) {
  return static_cast<std::size_t>(part.data() - text.data());
}

Pastes pastesInEnvFile(std::string_view text) {
  if (isAscii(text)) {
    return {};
  }

  PasteFinder finder(text);
  std::string_view previous;
  for (const std::string_view line : split(text, "\n")) {
    const bool isMeant = std::exchange(previous, line) == kMeantAsTyped;
    if (trim(asTyped(line)).starts_with('#')) {
      finder.addInName(line.substr(0, line.find('#')));
      continue;
    }

    const std::size_t nameLength = lengthThroughEquals(line).value_or(line.size());
    finder.addInName(line.substr(0, nameLength));
    if (!isMeant) {
      finder.addInValue(line.substr(nameLength));
    }
  }

  // The format has neither quotes nor spaces between words.
  Pastes pastes = finder.take();
  for (Paste& paste : pastes) {
    if (paste.character.isHidden()) {
      paste.character.meant = "";
    }
  }
  return pastes;
}

Node variablesInEnvFile(const SourcePtr& source) {
  const std::string_view text = source->text();
  Node env(Node::Kind::Object, Origin::in(source, 0));

  for (const std::string_view line : split(text, "\n")) {
    const std::string_view content = trim(line);
    if (content.empty() || content.starts_with('#')) {
      continue;
    }

    const std::size_t equals = line.find('=');
    const std::string_view name = line.substr(0, equals);
    if (equals == std::string_view::npos || !isVariableName(name)) {
      return {};
    }

    const std::string_view value = line.substr(equals + 1);
    Origin origin = Origin::in(source, offsetInFile(text, value));
    origin.keyOffset = static_cast<std::uint32_t>(offsetInFile(text, name));
    env.set(name, Node(value, std::move(origin)));
  }
  return env;
}

}  // namespace

Node parseEnvFile(const SourcePtr& source, Findings& findings) {
  // These count only if the file turns out to be an env file.
  Findings pasted;
  Node env = variablesInEnvFile(asMeant(source, pastesInEnvFile(source->text()), pasted));
  if (env.size() > 0) {
    findings.adopt(std::move(pasted));
  }
  return env;
}

std::string envFileLine(std::string_view name, std::string_view value) {
  std::string line(name);
  line.append("=").append(value).append("\n");
  if (pastesInEnvFile(line).empty()) {
    return line;
  }
  return formatted("{}\n{}", kMeantAsTyped, line);
}

}  // namespace moeconf
