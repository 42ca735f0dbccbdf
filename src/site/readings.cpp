#include "site/readings.hpp"

#include "document/pasted.hpp"
#include "document/unicode.hpp"
#include "site/gbk.hpp"
#include "site/inventory.hpp"

namespace moeconf {
namespace {

/// The text as an editor shows it: with ordinary spaces, and without invisible characters.
std::string asSeen(std::string_view text) {
  std::string seen;
  while (!text.empty()) {
    const auto pasted = pastedCharacterAt(text);
    if (pasted && pasted->isHidden()) {
      seen += pasted->meant;
      text.remove_prefix(pasted->size);
    } else {
      seen += text.front();
      text.remove_prefix(1);
    }
  }
  return seen;
}

}  // namespace

std::vector<SourcePtr> readingsOf(const SourcePtr& source) {
  const std::string& text = source->text();
  if (isAscii(text)) {
    return {source};
  }

  std::vector<SourcePtr> readings;
  const auto addIfNew = [&](std::string reading) {
    const auto isSame = [&](const SourcePtr& other) { return other->text() == reading; };
    if (std::ranges::none_of(readings, isSame)) {
      readings.push_back(inventorySource(*source, std::move(reading)));
    }
  };

  if (isUtf8(text)) {
    addIfNew(asSeen(text));
    addIfNew(asTyped(text));
    addIfNew(text);
  } else {
    addIfNew(text);
    addIfNew(gbkAsTyped(text));
  }
  return readings;
}

std::string describePastedInLine(const Origin& origin) {
  const std::string_view text = origin.source->text();
  const std::size_t lineEnd = std::min(text.find('\n', origin.offset), text.size());

  for (std::size_t offset = origin.offset; offset < lineEnd; ++offset) {
    if (const auto pasted = pastedCharacterAt(text.substr(offset))) {
      return formatted("column {} of this line has {}", origin.source->position(offset).column,
                       described(*pasted));
    }
  }
  return {};
}

}  // namespace moeconf
