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

/// A dash after one of these is not the start of a flag.
bool continuesWord(std::string_view textBefore) {
  return !textBefore.empty() && isAlphanumeric(textBefore.back());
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
  } else {
    addAll(part, Harm::Certain);
  }
}

void PasteFinder::addInValue(std::string_view part) {
  if (isProse(part)) {
    addAtEnds(part);
  } else {
    // The name of a folder or of a model may have a dash.
    addAll(part, Harm::Possible);
  }
}

void PasteFinder::addInQuotes(std::string_view part) {
  if (isAscii(part) || isProse(part)) {
    return;
  }

  const std::size_t start = offsetOf(part);
  for (std::size_t offset = start; offset < start + part.size(); ++offset) {
    if (const auto pasted = characterAt(offset); pasted && pasted->isHidden()) {
      add(offset, Harm::Possible).valueOffset = start - 1;
    }
  }
}

void PasteFinder::addAll(std::string_view part, Harm harmOfInnerDash) {
  const std::size_t start = offsetOf(part);
  for (std::size_t i = 0; i < part.size(); ++i) {
    const auto pasted = pastedCharacterAt(part.substr(i));
    if (!pasted || isApostrophe(part, i, *pasted)) {
      continue;
    }

    Paste& paste = add(start + i);
    paste.valueOffset = start;

    const bool isDash = pasted->kind == PastedCharacter::Kind::Dash;
    if (pasted->isQuote()) {
      // It has no partner, so an ASCII quote would never be closed.
      paste.character.meant = "";
    } else if (isDash && continuesWord(part.substr(0, i))) {
      paste.harm = harmOfInnerDash;
    } else if (isDash && i == 0 && standsForTwoHyphens(part.substr(pasted->size))) {
      paste.character.meant = "--";
    }
  }
}

/// Prose has its own punctuation, but a hidden character at its start or end is no part of it.
void PasteFinder::addAtEnds(std::string_view prose) {
  const std::size_t start = offsetOf(prose);
  for (std::size_t i = 0; i < prose.size(); ++i) {
    const auto pasted = pastedCharacterAt(prose.substr(i));
    if (pasted && pasted->isHidden() && (i == 0 || i + pasted->size == prose.size())) {
      add(start + i, Harm::Possible).valueOffset = start;
    }
  }
}

std::size_t PasteFinder::passQuoted(std::size_t opening, Backslash backslash) {
  const char quote = text_[opening];
  std::size_t closing = opening + 1;
  while (closing < text_.size() && text_[closing] != quote) {
    const bool escapesNext = backslash == Backslash::Escapes && text_[closing] == '\\';
    closing += escapesNext ? 2U : 1U;
  }

  const std::string_view content = text_.substr(opening + 1, closing - opening - 1);
  if (const auto curly = curlyEndOf(opening, content)) {
    return *curly + add(*curly).character.size;
  }
  return std::min(closing + 1, text_.size());
}

/// The curly quote in `"AIV”`. The line then has an odd number of ASCII quotes.
std::optional<std::size_t> PasteFinder::curlyEndOf(std::size_t opening,
                                                   std::string_view content) const {
  const std::string_view quote = text_.substr(opening, 1);
  const std::string_view firstLine = content.substr(0, content.find('\n'));
  if (isAscii(firstLine)) {
    return std::nullopt;
  }

  std::vector<std::size_t> curly;
  for (std::size_t i = 0; i < firstLine.size(); ++i) {
    const auto pasted = pastedCharacterAt(firstLine.substr(i));
    if (pasted && pasted->meant == quote && !isApostrophe(firstLine, i, *pasted)) {
      curly.push_back(i);
    }
  }
  if (curly.size() != 1) {
    return std::nullopt;
  }

  const std::string_view value = firstLine.substr(0, curly.front());
  const std::string_view rest = text_.substr(opening, kLongestQuotation);
  const bool lacksQuote = unescapedCount(rest.substr(0, rest.find('\n')), quote.front()) % 2 == 1;
  if (!lacksQuote || (isProse(value) && !startsJson(value))) {
    return std::nullopt;
  }
  return offsetOf(content) + curly.front();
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
    addInJson(content);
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
