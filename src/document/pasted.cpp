#include "document/pasted.hpp"

#include <array>

#include "document/text.hpp"
#include "document/unicode.hpp"

namespace moeconf {
namespace {

using PastedKind = PastedCharacter::Kind;

struct PastedRow {
  std::u32string_view characters;
  std::string_view name;
  /// One ASCII character for all of them, one for each, or none.
  std::string_view meant;
  PastedKind kind = PastedKind::FullWidth;
};

/// Full-width round brackets and bars are left out, because the names of folders and the special
/// tokens of models hold them.
constexpr auto kPastedRows = std::to_array<PastedRow>({
    {U"\u2010\u2043", "a typographic hyphen", "-", PastedKind::Dash},
    {U"\u2011", "a non-breaking hyphen", "-", PastedKind::Dash},
    {U"\u2012", "a figure dash", "-", PastedKind::Dash},
    {U"\u2013", "an en dash", "-", PastedKind::Dash},
    {U"\u2014\u2015\uFE58", "an em dash", "-", PastedKind::Dash},
    {U"\u2212", "a minus sign", "-", PastedKind::Dash},
    {U"\uFF0D\uFE63", "a full-width hyphen", "-", PastedKind::Dash},

    {U"\u2018\u2019\u201A\u201B", "a curly quote", "'", PastedKind::SingleQuote},
    {U"\u201C\u201D\u201E\u201F", "a curly quote", "\"", PastedKind::DoubleQuote},
    {U"\u2032", "a prime", "'", PastedKind::SingleQuote},
    {U"\u2033", "a double prime", "\"", PastedKind::DoubleQuote},
    {U"\uFF07", "a full-width quote", "'", PastedKind::SingleQuote},
    {U"\uFF02", "a full-width quote", "\"", PastedKind::DoubleQuote},

    {U"\u00A0\u2007\u202F", "a no-break space", " ", PastedKind::Space},
    {U"\u3000", "a full-width ideographic space", " ", PastedKind::Space},
    {U"\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2008\u2009\u200A\u205F", "a typographic space",
     " ", PastedKind::Space},

    {U"\u200B", "a zero-width space", "", PastedKind::Invisible},
    {U"\u200C", "a zero-width non-joiner", "", PastedKind::Invisible},
    {U"\u200D\u2060", "a zero-width joiner", "", PastedKind::Invisible},
    {U"\u200E\u200F\u202A\u202B\u202C\u202D\u202E\u2066\u2067\u2068\u2069", "a direction mark", "",
     PastedKind::Invisible},
    {U"\u0085\u2028\u2029", "a line separator", "", PastedKind::Invisible},
    {U"\u034F\u180E\u2061\u2062\u2063\u2064\u3164", "an invisible character", "",
     PastedKind::Invisible},
    {U"\u00AD", "a soft hyphen", "", PastedKind::Invisible},
    {U"\uFEFF", "a byte order mark", "", PastedKind::Invisible},

    {U"＝", "a full-width equals sign", "="},
    {U"：", "a full-width colon", ":"},
    {U"；", "a full-width semicolon", ";"},
    {U"，", "a full-width comma", ","},
    {U"、", "an ideographic comma", ","},
    {U"．", "a full-width full stop", "."},
    {U"。", "an ideographic full stop", "."},
    {U"／", "a full-width slash", "/"},
    {U"＼", "a full-width backslash", "\\"},
    {U"＿", "a full-width underscore", "_"},
    {U"｛｝［］【】", "a full-width bracket", "{}[][]"},
    {U"＃＄％＆＊＋＜＞＠", "a full-width sign", "#$%&*+<>@"},
    {U"０１２３４５６７８９", "a full-width digit", "0123456789"},
    {U"ＡＢＣＤＥＦＧＨＩＪＫＬＭＮＯＰＱＲＳＴＵＶＷＸＹＺ", "a full-width letter",
     "ABCDEFGHIJKLMNOPQRSTUVWXYZ"},
    {U"ａｂｃｄｅｆｇｈｉｊｋｌｍｎｏｐｑｒｓｔｕｖｗｘｙｚ", "a full-width letter",
     "abcdefghijklmnopqrstuvwxyz"},
});

}  // namespace

std::optional<PastedCharacter> pastedCharacterAt(std::string_view text) {
  if (text.empty() || isAscii(text.front())) {
    return std::nullopt;
  }

  std::string_view rest = text;
  const std::optional<char32_t> code = takeCharacter(rest);
  if (!code) {
    return std::nullopt;
  }

  for (const PastedRow& row : kPastedRows) {
    const std::size_t index = row.characters.find(*code);
    if (index != std::u32string_view::npos) {
      return PastedCharacter{.code = *code,
                             .name = row.name,
                             .meant = row.meant.size() > 1 ? row.meant.substr(index, 1) : row.meant,
                             .kind = row.kind,
                             .size = text.size() - rest.size()};
    }
  }
  return std::nullopt;
}

std::string asTyped(std::string_view text) {
  std::string typed;
  while (!text.empty()) {
    if (const auto pasted = pastedCharacterAt(text)) {
      typed += pasted->meant;
      text.remove_prefix(pasted->size);
    } else {
      typed += text.front();
      text.remove_prefix(1);
    }
  }
  return typed;
}

std::optional<std::size_t> lengthThroughEquals(std::string_view text) {
  constexpr std::string_view kFullWidthEquals = "＝";

  const std::size_t ascii = text.find('=');
  if (const std::size_t wide = text.substr(0, ascii).find(kFullWidthEquals); wide != text.npos) {
    return wide + kFullWidthEquals.size();
  }
  return ascii == text.npos ? std::nullopt : std::optional(ascii + 1);
}

bool isOtherScript(std::string_view text) {
  return !isAscii(text) && !isAscii(asTyped(text));
}

bool isProse(std::string_view text) {
  return containsAny(text, {" ", "\n"}) || isOtherScript(text);
}

std::optional<PastedCharacter> pastedIn(std::string_view value) {
  if (isAscii(value)) {
    return std::nullopt;
  }

  const bool hasOwnPunctuation = isOtherScript(value);
  for (; !value.empty(); value.remove_prefix(1)) {
    const auto pasted = pastedCharacterAt(value);
    if (pasted && (pasted->isHidden() || !hasOwnPunctuation)) {
      return pasted;
    }
  }
  return std::nullopt;
}

std::string described(const PastedCharacter& character) {
  return formatted("{} (U+{:04X})", character.name, static_cast<unsigned>(character.code));
}

}  // namespace moeconf
