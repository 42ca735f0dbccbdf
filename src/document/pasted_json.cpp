// Finds the pasted characters in JSON. Outside strings and comments, each one is a mistake.
#include "document/json_scanner.hpp"
#include "document/pasted_finder.hpp"
#include "document/unicode.hpp"

namespace moeconf {

void PasteFinder::addInJson(std::string_view part, Paste::Harm outsideStrings) {
  const std::size_t end = offsetOf(part) + part.size();
  std::size_t offset = offsetOf(part);

  const auto passString = [&] {
    const std::size_t after = std::min(passQuoted(offset, Backslash::Escapes, outsideStrings), end);
    if (after > offset + 1 && text_[after - 1] == '"') {
      const std::string_view content = text_.substr(offset + 1, after - offset - 2);
      const bool isKey = trim(text_.substr(after, end - after)).starts_with(':');
      addInQuotes(content, isKey ? Paste::Harm::Certain : Paste::Harm::Possible);
    }
    return after;
  };

  // JSON has no other quotes, so a pair of any kind stands for double ones.
  const auto passCurlyString = [&](const PastedCharacter& quote) {
    const std::optional<std::size_t> closing = partnerOf(offset);
    add(offset, outsideStrings).character.meant = "\"";
    if (!closing || *closing >= end) {
      return offset + quote.size;
    }
    if (!characterAt(*closing)) {
      return *closing + 1;
    }
    Paste& partner = add(*closing, outsideStrings);
    partner.character.meant = "\"";
    return *closing + partner.character.size;
  };

  while (offset < end) {
    const std::string_view rest = text_.substr(offset, end - offset);
    const auto pasted = pastedCharacterAt(rest);

    if (rest.starts_with('"')) {
      offset = passString();
    } else if (pasted && pasted->isQuote()) {
      offset = passCurlyString(*pasted);
    } else if (pasted) {
      offset += add(offset, outsideStrings).character.size;
    } else if (const auto comment = jsonCommentLength(rest)) {
      offset += *comment;
    } else {
      // A comment that is never closed takes the rest.
      offset += rest.starts_with("/*") ? rest.size() : 1;
    }
  }
}

Pastes pastesInJson(std::string_view text) {
  if (isAscii(text)) {
    return {};
  }

  PasteFinder finder(text);
  finder.addInJson(text, Paste::Harm::BreaksSyntax);
  return finder.take();
}

}  // namespace moeconf
