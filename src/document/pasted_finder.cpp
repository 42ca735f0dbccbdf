#include "document/pasted_finder.hpp"

#include "document/unicode.hpp"

namespace moeconf {
namespace {

using Harm = Paste::Harm;

/// The partner of a quote is looked for this far, so that no text takes quadratic time.
constexpr std::size_t kLongestQuotation = 2048;

/// The length of the quote that `text` starts with, if it is `quote` or stands for it.
std::optional<std::size_t> quoteLength(std::string_view text, std::string_view quote) {
  if (text.starts_with(quote)) {
    return quote.size();
  }
  if (const auto pasted = pastedCharacterAt(text); pasted && pasted->meant == quote) {
    return pasted->size;
  }
  return std::nullopt;
}

/// True for the mark in `it’s`.
bool isApostrophe(std::string_view text, std::size_t offset, const PastedCharacter& character) {
  const std::size_t next = offset + character.size;
  const bool isInWord =
      offset > 0 && isLetter(text[offset - 1]) && next < text.size() && isLetter(text[next]);
  return isInWord && character.kind == PastedCharacter::Kind::SingleQuote;
}

/// A word processor turns the two hyphens of a long flag into one dash.
bool standsForTwoHyphens(std::string_view textAfterDash) {
  constexpr std::size_t kLongestShortFlag = 3;

  const std::string_view name = textAfterDash.substr(0, textAfterDash.find('='));
  return name.size() > kLongestShortFlag && isLetter(name.front());
}

/// A value that starts with a quote was meant to be quoted, and nobody means a character that
/// cannot be seen.
bool spoilsValue(std::string_view value, std::size_t offset, const PastedCharacter& character) {
  if (character.isQuote()) {
    const auto first = pastedCharacterAt(value);
    return first && first->isQuote();
  }
  if (character.kind == PastedCharacter::Kind::Space) {
    return offset == 0 || offset + character.size == value.size();
  }
  return character.isHidden();
}

/// Calls `action` with the offset and the character of each one in `text` but apostrophes.
template <class Action>
void forEachPasted(std::string_view text, const Action& action) {
  for (std::size_t offset = 0; offset < text.size(); ++offset) {
    const auto pasted = pastedCharacterAt(text.substr(offset));
    if (pasted && !isApostrophe(text, offset, *pasted)) {
      action(offset, *pasted);
    }
  }
}

std::size_t unescapedCount(std::string_view text, char quote) {
  std::size_t count = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '\\') {
      ++i;
    } else if (text[i] == quote) {
      ++count;
    }
  }
  return count;
}

/// True for what may follow a closing quote.
bool endsValue(std::string_view after) {
  const auto pasted = pastedCharacterAt(after);
  const std::string_view next = pasted ? pasted->meant : after.substr(0, 1);
  return contains(" \t\n\\,:;)]}", next);
}

bool startsJson(std::string_view text) {
  const std::string_view content = trim(text);
  if (!content.starts_with('{')) {
    return false;
  }
  return quoteLength(trim(content.substr(1)), "\"").has_value();
}

}  // namespace

Paste& PasteFinder::add(std::size_t offset, Harm harm) {
  return found_.emplace_back(Paste{.offset = offset,
                                   .character = characterAt(offset).value(),
                                   .harm = harm,
                                   .valueOffset = offset});
}

void PasteFinder::addInName(std::string_view part) {
  if (isOtherScript(part)) {
    addAtEnds(part);
    return;
  }

  forEachPasted(part, [&](std::size_t offset, const PastedCharacter& pasted) {
    Paste& paste = add(offsetOf(part) + offset);
    const bool startsFlag = offset == 0 && pasted.kind == PastedCharacter::Kind::Dash;
    if (pasted.isQuote()) {
      // It has no partner, so an ASCII quote would never be closed.
      paste.character.meant = "";
    } else if (startsFlag && standsForTwoHyphens(part.substr(pasted.size))) {
      paste.character.meant = "--";
    }
  });
}

void PasteFinder::addInValue(std::string_view part) {
  if (isProse(part)) {
    addAtEnds(part);
    return;
  }

  forEachPasted(part, [&](std::size_t offset, const PastedCharacter& pasted) {
    const Harm harm = spoilsValue(part, offset, pasted) ? Harm::Certain : Harm::Possible;
    Paste& paste = add(offsetOf(part) + offset, harm);
    paste.valueOffset = offsetOf(part);
    if (pasted.isQuote()) {
      paste.character.meant = "";
    }
  });
}

void PasteFinder::addInQuotes(std::string_view part, Harm harm) {
  if (isAscii(part) || isProse(part)) {
    return;
  }

  forEachPasted(part, [&](std::size_t offset, const PastedCharacter& pasted) {
    if (pasted.isHidden()) {
      add(offsetOf(part) + offset, harm).valueOffset = offsetOf(part) - 1;
    }
  });
}

/// Prose has its own punctuation, but a hidden character at its start or end is no part of it.
void PasteFinder::addAtEnds(std::string_view prose) {
  forEachPasted(prose, [&](std::size_t offset, const PastedCharacter& pasted) {
    if (pasted.isHidden() && (offset == 0 || offset + pasted.size == prose.size())) {
      add(offsetOf(prose) + offset, Harm::Possible).valueOffset = offsetOf(prose);
    }
  });
}

std::size_t PasteFinder::passQuoted(std::size_t opening, Backslash backslash, Harm ofCurlyEnd) {
  const char quote = text_[opening];
  std::size_t closing = opening + 1;
  while (closing < text_.size() && text_[closing] != quote) {
    const bool escapesNext = backslash == Backslash::Escapes && text_[closing] == '\\';
    closing += escapesNext ? 2U : 1U;
  }

  const std::string_view content = text_.substr(opening + 1, closing - opening - 1);
  if (const auto curly = curlyEndOf(opening, content)) {
    return *curly + add(*curly, ofCurlyEnd).character.size;
  }
  return std::min(closing + 1, text_.size());
}

/// The curly quote in `"AIV”`. The next ASCII quote then starts another text, if there is one.
std::optional<std::size_t> PasteFinder::curlyEndOf(std::size_t opening,
                                                   std::string_view content) const {
  const std::string_view quote = text_.substr(opening, 1);
  const std::string_view firstLine = content.substr(0, content.find('\n'));
  const std::string_view rest = text_.substr(opening + 1 + firstLine.size(), 2);
  if (isAscii(firstLine) || (rest.starts_with(quote) && endsValue(rest.substr(1)))) {
    return std::nullopt;
  }

  std::vector<std::size_t> curly;
  forEachPasted(firstLine, [&](std::size_t offset, const PastedCharacter& pasted) {
    if (pasted.meant == quote) {
      curly.push_back(offset);
    }
  });
  if (curly.size() != 1) {
    return std::nullopt;
  }

  const std::size_t offset = offsetOf(content) + curly.front();
  const std::string_view value = firstLine.substr(0, curly.front());
  const std::string_view line = text_.substr(opening, kLongestQuotation);
  const bool lacksQuote = unescapedCount(line.substr(0, line.find('\n')), quote.front()) % 2 == 1;
  const bool fitsHere = endsValue(text_.substr(offset + characterAt(offset)->size));
  if (!lacksQuote || !fitsHere || (isProse(value) && !startsJson(value))) {
    return std::nullopt;
  }
  return offset;
}

std::optional<std::size_t> PasteFinder::partnerOf(std::size_t opening) const {
  const PastedCharacter quote = characterAt(opening).value();
  std::string_view content = text_.substr(opening + quote.size, kLongestQuotation);

  // JSON may have several lines, and quotes of its own.
  const bool isJson = startsJson(content);
  if (!isJson) {
    content = content.substr(0, content.find('\n'));
  }

  for (std::size_t i = 0; i < content.size(); ++i) {
    if (!quoteLength(content.substr(i), quote.meant)) {
      continue;
    }
    const auto pasted = pastedCharacterAt(content.substr(i));
    const bool isInside = isJson ? !trim(content.substr(0, i)).ends_with('}')
                                 : pasted && isApostrophe(content, i, *pasted);
    if (!isInside) {
      return offsetOf(content) + i;
    }
  }
  return std::nullopt;
}

std::optional<std::size_t> PasteFinder::passCurlyQuoted(std::size_t opening, Harm aroundJson) {
  const std::optional<std::size_t> closing = partnerOf(opening);
  if (!closing) {
    return std::nullopt;
  }

  const std::size_t start = opening + characterAt(opening)->size;
  const std::string_view content = text_.substr(start, *closing - start);
  const auto partner = characterAt(*closing);
  const bool isJson = partner && startsJson(content);

  Harm harm = Harm::Certain;
  if (isJson) {
    harm = aroundJson;
    addInJson(content, Harm::Certain);
  } else if (partner && isOtherScript(content)) {
    harm = Harm::Possible;
  }

  for (const std::size_t offset : {opening, *closing}) {
    if (!characterAt(offset)) {
      continue;
    }
    Paste& paste = add(offset, harm);
    paste.valueOffset = opening;
    if (isJson) {
      paste.character.meant = "'";
    }
  }
  return *closing + (partner ? partner->size : 1);
}

Pastes PasteFinder::take() {
  std::ranges::stable_sort(found_, {}, &Paste::offset);
  const auto atOnePlace = [](const Paste& a, const Paste& b) { return a.offset == b.offset; };
  found_.erase(std::unique(found_.begin(), found_.end(), atOnePlace), found_.end());
  return std::move(found_);
}

}  // namespace moeconf
