#include "site/ansible_syntax.hpp"

#include "document/text.hpp"
#include "site/address.hpp"

namespace moeconf::ansible {
namespace {

bool isAtEndOfContent(std::string_view rest) {
  return rest.empty() || rest.starts_with('#') || rest.starts_with(';');
}

char takeFirst(std::string_view& text) {
  const char first = text.front();
  text.remove_prefix(1);
  return first;
}

/// Removes the first word from `line`. Returns nothing if a quote stays open.
std::optional<Word> takeWord(std::string_view& line) {
  const std::string_view start = line;
  std::string text;
  std::optional<char> openQuote;

  while (!line.empty() && (openQuote || !isSpace(line.front()))) {
    const char character = takeFirst(line);
    const bool escapesNext = character == '\\' && openQuote != '\'' && !line.empty();
    const bool isQuote = character == '"' || character == '\'';

    if (escapesNext) {
      text += takeFirst(line);
    } else if (isQuote && !openQuote) {
      openQuote = character;
    } else if (character == openQuote) {
      openQuote.reset();
    } else {
      text += character;
    }
  }

  if (openQuote) {
    return std::nullopt;
  }
  return Word{std::move(text), start.substr(0, start.size() - line.size())};
}

}  // namespace

bool isSectionHeader(std::string_view line) {
  constexpr std::size_t kLongestTitle = 256;

  const std::size_t close = line.find(']');
  if (!line.starts_with('[') || close == std::string_view::npos || close > kLongestTitle) {
    return false;
  }

  // A list of hosts in YAML or JSON also stands in brackets.
  const std::string_view title = sectionTitle(line);
  const bool hasListMarks = title.find_first_of(" ,\"'{[") != std::string_view::npos;
  if (title.empty() || hasListMarks || isIpAddress(title)) {
    return false;
  }
  return isAtEndOfContent(trim(line.substr(close + 1)));
}

std::string_view sectionTitle(std::string_view header) {
  return trim(header.substr(1, header.find(']') - 1));
}

std::optional<std::vector<Word>> splitWords(std::string_view line) {
  std::vector<Word> words;
  while (!isAtEndOfContent(line)) {
    std::optional<Word> word = takeWord(line);
    if (!word) {
      return std::nullopt;
    }
    words.push_back(std::move(*word));
    line = trim(line);
  }
  return words;
}

std::optional<Assignment> parseAssignment(std::string_view text) {
  const std::size_t equals = text.find('=');
  if (equals == std::string_view::npos) {
    return std::nullopt;
  }

  const std::string_view name = trim(text.substr(0, equals));
  if (!madeOf(name, "_-.")) {
    return std::nullopt;
  }
  return Assignment{name, text.substr(equals + 1)};
}

std::string_view withoutPort(std::string_view host) {
  const std::size_t lastColon = host.rfind(':');
  if (lastColon == std::string_view::npos || !allDigits(host.substr(lastColon + 1))) {
    return host;
  }

  // An IPv6 address also ends in a colon and digits.
  const std::string_view beforeColon = host.substr(0, lastColon);
  const bool isIpv6 = contains(beforeColon, ":") && !beforeColon.ends_with(']');
  if (isIpv6) {
    return host;
  }
  return beforeColon;
}

}  // namespace moeconf::ansible
