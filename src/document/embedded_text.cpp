#include "document/embedded_text.hpp"

#include "document/text.hpp"

namespace moeconf {
namespace {

Anchor anchorAt(std::size_t offset, const SourcePtr& source, std::size_t sourceOffset) {
  return {static_cast<std::uint32_t>(offset), static_cast<std::uint32_t>(sourceOffset), source};
}

/// Nothing if the character is not among the next few, as where an escape stands for it.
std::optional<std::size_t> nextPlaceOf(char wanted, std::string_view written, std::size_t from) {
  constexpr std::size_t kMostSkipped = 6;

  for (std::size_t skipped = 0; skipped <= kMostSkipped; ++skipped) {
    from = written.find_first_not_of(" \t\n", from);
    if (from == std::string_view::npos) {
      break;
    }
    if (written[from] == wanted) {
      return from;
    }
    from += written.substr(from).starts_with("\\n") ? 2U : 1U;
  }
  return std::nullopt;
}

}  // namespace

std::vector<Anchor> anchorsByLikeness(std::string_view text, const Origin& start) {
  std::vector<Anchor> anchors{anchorAt(0, start.source, start.offset)};
  std::size_t next = start.offset;

  for (std::size_t offset = 0; offset < text.size(); ++offset) {
    const auto place = isSpace(text[offset])
                           ? std::nullopt
                           : nextPlaceOf(text[offset], start.source->text(), next);
    if (!place) {
      continue;
    }

    const Anchor& last = anchors.back();
    if (*place - last.sourceOffset != offset - last.offset) {
      anchors.push_back(anchorAt(offset, start.source, *place));
    }
    next = *place + 1;
  }
  return anchors;
}

std::shared_ptr<Source> sourceWithSameLines(std::string text, const SourcePtr& original) {
  std::vector<Anchor> anchors{anchorAt(0, original, 0)};
  while (true) {
    const std::size_t end = text.find('\n', anchors.back().offset);
    const std::size_t originalEnd = original->text().find('\n', anchors.back().sourceOffset);
    if (end == std::string::npos || originalEnd == std::string::npos) {
      return std::make_shared<Source>(std::move(text), std::move(anchors));
    }
    anchors.push_back(anchorAt(end + 1, original, originalEnd + 1));
  }
}

}  // namespace moeconf
