#include "site/ansible_syntax.hpp"

#include "document/text.hpp"
#include "site/address.hpp"
#include "site/host_range.hpp"
#include "site/host_titles.hpp"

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

/// Ansible takes `#` for the start of a comment even inside a word. But in a password, the user
/// means the character, and the variables after it still count.
bool startsComment(std::string_view wordSoFar, std::string_view rest) {
  if (!rest.starts_with('#')) {
    return false;
  }

  const std::size_t equals = wordSoFar.substr(0, kLongestHostName).find('=');
  return equals == std::string_view::npos || !isPasswordTitle(wordSoFar.substr(0, equals));
}

/// Removes the first word from `line`. Returns nothing if a quote stays open.
std::optional<Word> takeWord(std::string_view& line) {
  const std::string_view start = line;
  std::string text;
  std::optional<char> openQuote;

  while (!line.empty()) {
    if (!openQuote && (isSpace(line.front()) || startsComment(text, line))) {
      break;
    }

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

/// The colons of a range stand between brackets.
bool hasColonOutsideBrackets(std::string_view text) {
  bool isInBrackets = false;
  for (const char character : text) {
    if (character == '[' || character == ']') {
      isInBrackets = character == '[';
    } else if (character == ':' && !isInBrackets) {
      return true;
    }
  }
  return false;
}

/// Returns the host in `[2001:db8::1]`. Returns nothing for a range such as `[1:3]`.
std::optional<std::string_view> bracketedHost(std::string_view text) {
  if (!text.starts_with('[') || !text.ends_with(']')) {
    return std::nullopt;
  }

  const std::string_view inside = text.substr(1, text.size() - 2);
  if (!namesAddresses(inside) && !isSafeName(inside)) {
    return std::nullopt;
  }
  return inside;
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
  const bool endsInNumber =
      lastColon != std::string_view::npos && allDigits(host.substr(lastColon + 1));
  const std::string_view beforeNumber = endsInNumber ? host.substr(0, lastColon) : host;
  if (const auto inside = bracketedHost(beforeNumber)) {
    return *inside;
  }

  // An IPv6 address also ends in a colon and digits.
  return hasColonOutsideBrackets(beforeNumber) ? host : beforeNumber;
}

bool isAddressWithPort(std::string_view line) {
  const std::string_view word = line.substr(0, line.find_first_of(" \t#"));
  const std::string_view host = withoutPort(word);
  return host != word && !word.ends_with(']') && namesAddresses(host);
}

}  // namespace moeconf::ansible
