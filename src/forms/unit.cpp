#include "forms/texts.hpp"

namespace moeconf::forms {
namespace {

struct UnitSetting {
  std::string_view key;
  /// With the lines that continue it.
  shell::Value value;
};

std::vector<UnitSetting> serviceSettingsOf(const SourcePtr& unit) {
  std::vector<UnitSetting> settings;
  bool isInService = false;
  bool goesOn = false;

  for (const Line& line : linesOf(unit->text())) {
    const std::string_view text = trim(line.text);
    if (text.starts_with('#') || text.starts_with(';')) {
      continue;
    }

    std::size_t start = 0;
    if (!goesOn) {
      isInService = text.starts_with('[') ? text == "[Service]" : isInService;
      const std::size_t equals = line.text.find('=');
      if (!isInService || equals == std::string_view::npos) {
        continue;
      }
      settings.push_back(
          {trim(line.text.substr(0, equals)), {.origin = Origin::in(unit, line.offset)}});
      start = equals + 1;
    }

    goesOn = text.ends_with('\\');
    const std::size_t end = goesOn ? line.text.rfind('\\') : line.text.size();
    settings.back().value.append(formatted("{} ", line.text.substr(start, end - start)),
                                 Origin::in(unit, line.offset + start));
  }
  return settings;
}

/// Writes a command line of systemd as the shell would need it. systemd has no operators, fills in
/// `${NAME}` in any quotes, and has specifiers such as `%i`.
shell::Value asShellWords(const shell::Value& line, bool expandsVariables) {
  shell::Value words{.origin = line.origin};
  const std::string_view text = line.text;
  char quote = '\0';

  for (std::size_t at = 0; at < text.size(); ++at) {
    const char next = text[at];
    const std::string_view pair = text.substr(at, 2);
    const std::size_t close = pair == "${" ? text.find_first_of("} ", at) : std::string_view::npos;
    const bool isVariable =
        expandsVariables && close != std::string_view::npos && text[close] == '}';
    const bool isWordVariable = expandsVariables && next == '$' && quote == '\0' && pair != "$$" &&
                                (at == 0 || isSpace(text[at - 1]));

    std::string piece(1, next);
    if (isVariable) {
      const std::string_view name = text.substr(at, close + 1 - at);
      piece = quote == '"' ? std::string(name)
                           : formatted("{0}\"{1}\"{0}", quote == '\0' ? "" : "'", name);
    } else if (next == '%' && pair.size() == 2 && isLetter(pair.back())) {
      piece = shell::Hole::ofExpression(pair).mark();
    } else if (next == '\\') {
      piece = pair;
    } else if (next == quote || (quote == '\0' && (next == '"' || next == '\''))) {
      quote = next == quote ? '\0' : next;
    } else if (!isWordVariable && quote != '\'' &&
               holds(std::string_view(quote == '"' ? "$`" : "$`;&|()<>{}#"), next)) {
      piece.insert(0, "\\");
    }

    words.append(piece, line.part(at, 1).origin);
    if (isVariable) {
      at = close;
    } else if (pair == "%%" || pair == "$$" || next == '\\' || shell::hasHole(piece)) {
      ++at;
    }
  }
  return words;
}

/// Without the signs that say how systemd runs it.
shell::Value withoutPrefixes(const shell::Value& value) {
  return value.part(std::min(value.text.find_first_not_of(" -@+!:"), value.text.size()));
}

}  // namespace

SourcePtr scriptOfUnit(const SourcePtr& unit) {
  const std::vector<UnitSetting> settings = serviceSettingsOf(unit);
  shell::Value script{.origin = Origin::in(unit, 0)};

  const auto addEach = [&](std::string_view key, std::string_view before, std::string_view after) {
    for (const UnitSetting& setting : settings) {
      if (setting.key == key && !trim(setting.value.text).empty()) {
        script.append(before, setting.value.origin);
        script.append(asShellWords(withoutPrefixes(setting.value), key == "ExecStart"));
        script.append(after, {});
      }
    }
  };

  // A file's variables win over those of the unit, wherever it is named.
  addEach("Environment", "export ", "\n");
  addEach("EnvironmentFile", "set -a; source \"$UNIT_FOLDER\"/", "; set +a\n");
  addEach("ExecStart", "", "\n");
  return script.asSource();
}

}  // namespace moeconf::forms
