#include "document/origin.hpp"

#include <algorithm>

#include "document/secrets.hpp"
#include "document/text.hpp"
#include "document/unicode.hpp"

namespace moeconf {
namespace {

/// The line end at the very end of the text starts no line.
std::vector<std::size_t> lineStartsOf(std::string_view text) {
  std::vector<std::size_t> starts{0};
  std::size_t lineEnd = text.find('\n');
  while (lineEnd != std::string_view::npos && lineEnd + 1 < text.size()) {
    starts.push_back(lineEnd + 1);
    lineEnd = text.find('\n', lineEnd + 1);
  }
  return starts;
}

/// True if "password" is something other than the end of a key, such as the title of a column.
bool mentionsPasswordWithoutValue(std::string_view text) {
  constexpr std::string_view kWord = "password";
  for (std::size_t at = text.find(kWord); at != std::string_view::npos; at = text.find(kWord)) {
    text.remove_prefix(at + kWord.size());
    const bool isKey = text.starts_with(':') || text.starts_with('=') || text.starts_with("\":");
    if (!isKey) {
      return true;
    }
  }
  return false;
}

bool mentionsPasswords(std::string_view text) {
  const std::string lowerCase = lower(text);
  return containsAny(lowerCase, {"ansible_", "密码"}) || mentionsPasswordWithoutValue(lowerCase);
}

}  // namespace

std::size_t Source::lineIndex(std::size_t offset) const {
  if (lineStarts_.empty()) {
    lineStarts_ = lineStartsOf(text_);
  }
  const auto nextLine = std::ranges::upper_bound(lineStarts_, offset);
  return static_cast<std::size_t>(nextLine - lineStarts_.begin()) - 1;
}

Origin Source::outerPlace(std::size_t offset) const {
  const auto next = std::ranges::upper_bound(anchors_, offset, {}, &Anchor::offset);
  const Anchor& anchor = next == anchors_.begin() ? *next : *std::prev(next);
  const std::size_t distance = offset - std::min<std::size_t>(offset, anchor.offset);
  return Origin::in(anchor.source,
                    std::min(anchor.sourceOffset + distance, anchor.source->text().size()));
}

Position Source::position(std::size_t offset) const {
  if (isEmbedded()) {
    const Origin outer = outerPlace(offset);
    return outer.source->position(outer.offset);
  }
  if (!isFile_) {
    return start_;
  }

  const std::size_t index = lineIndex(offset);
  const std::size_t lineStart = lineStarts_[index];
  const std::string_view before = std::string_view(text_).substr(lineStart, offset - lineStart);
  return {start_.line + static_cast<int>(index),
          start_.column + static_cast<int>(characterCount(before))};
}

bool Source::mayHoldPasswords() const {
  if (isEmbedded() && anchors_.front().source->mayHoldPasswords()) {
    return true;
  }
  if (isFile_ && !mayHoldPasswords_.has_value()) {
    mayHoldPasswords_ = mentionsPasswords(text_);
  }
  return mayHoldPasswords_.value_or(false);
}

std::string Source::excerpt(std::size_t offset,
                            const std::vector<std::string_view>& secrets) const {
  // Of a long line, only this many bytes are shown on each side of the caret.
  constexpr std::size_t kContextBytes = 100;

  if (!isFile_ || text_.empty() || mayHoldPasswords()) {
    return {};
  }

  const std::string_view text = text_;
  const std::size_t index = lineIndex(offset);
  const std::size_t lineStart = lineStarts_[index];
  const std::size_t lineEnd = std::min(text.find('\n', lineStart), text.size());

  const std::size_t caret = std::min(offset, lineEnd);
  const std::size_t start = caret - std::min(caret - lineStart, kContextBytes);
  const std::size_t end = std::min(lineEnd, caret + kContextBytes);
  const std::string line = printable(maskedPart(text.substr(start, end - start), secrets));
  const std::string beforeCaret = printable(maskedPart(text.substr(start, caret - start), secrets));

  const std::string number = std::to_string(position(offset).line);
  const std::string margin(number.size(), ' ');
  const std::string indent(displayWidth(beforeCaret), ' ');
  return formatted("  {} | {}\n  {} | {}^", number, line, margin, indent);
}

Origin Origin::named(std::string label, Standing standing) {
  return in(std::make_shared<Source>(std::move(label)), 0, standing);
}

Origin Origin::inFile() const {
  Origin place = *this;
  while (place.source && place.source->isEmbedded()) {
    place = place.source->outerPlace(place.offset);
  }
  place.standing = standing;
  return place;
}

std::string Origin::describe() const {
  if (standing == Standing::Derived) {
    return "derived";
  }
  if (!source || standing == Standing::Default) {
    return "default";
  }
  if (!source->isFile()) {
    return source->name();
  }
  return formatted("{}:{}", inFile().source->name(), source->position(offset).line);
}

}  // namespace moeconf
