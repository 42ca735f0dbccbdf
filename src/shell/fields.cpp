#include "shell/fields.hpp"

#include <utility>

namespace moeconf::shell {
namespace {

std::string escapedForPattern(std::string_view text) {
  std::string escaped;
  for (const char character : text) {
    if (holds(std::string_view("*?[]\\"), character)) {
      escaped += '\\';
    }
    escaped += character;
  }
  return escaped;
}

}  // namespace

void Fields::addLiteral(std::string_view text, const Origin& place, bool quoted) {
  if (text.empty() && !quoted) {
    return;
  }
  if (!field_) {
    field_ = Value{.origin = word_};
  }

  if (mode_ == Mode::Pattern && quoted) {
    field_->append(escapedForPattern(text), place);
  } else {
    field_->append(text, place);
  }
}

void Fields::addValue(Value value, const Origin& use, bool quoted) {
  if (mode_ == Mode::Words && !quoted) {
    addSplit(value, use);
    return;
  }

  if (mode_ == Mode::Pattern && quoted) {
    value.text = escapedForPattern(value.text);
  }
  addWhole(std::move(value), use);
}

void Fields::addWhole(Value value, const Origin& use) {
  if (field_ && !field_->text.empty()) {
    if (!value.origin.source || (!value.keepsOrigin && !contains(value.text, " "))) {
      value.origin = use;
      value.anchors.clear();
    }
    field_->isUncertain = field_->isUncertain || value.isUncertain;
    field_->append(value);
    return;
  }

  if (!value.keepsOrigin || !value.origin.source) {
    // Text with spaces may be run later, and is then found where it was written.
    if (value.anchors.empty() && value.origin.source && contains(value.text, " ")) {
      value.anchors.push_back({0, value.origin.offset, value.origin.source});
    }
    value.origin = word_;
  }
  field_ = std::move(value);
}

void Fields::addItems(Values items, const Origin& use, bool quoted) {
  if (mode_ != Mode::Words) {
    addValue(joined(items, " "), use, quoted);
    return;
  }

  for (Value& item : items) {
    if (&item != &items.front()) {
      endField();
    }

    mayVanish_ = mayVanish_ || (item.isUncertain && soleHole(item.text));
    const bool keptOrigin = std::exchange(item.keepsOrigin, true);
    addValue(std::move(item), use, quoted);
    if (field_) {
      field_->keepsOrigin = keptOrigin;
    }
  }
}

void Fields::addJoined(Values items, const Origin& use, bool quoted) {
  if (mode_ == Mode::Words && !quoted) {
    addItems(std::move(items), use, quoted);
  } else {
    addValue(joined(items, std::string_view(separators_).substr(0, 1)), use, quoted);
  }
}

void Fields::addSplit(const Value& value, const Origin& use) {
  const bool holdsFlags = value.holdsFlags();

  for (const Segment& segment : segmentsOf(value.text)) {
    if (segment.hole) {
      addPiece(value, segment.text, use, holdsFlags);
      field_->isUncertain = true;
      mayVanish_ = mayVanish_ || segment.hole->kind == Hole::Kind::Flags;
      continue;
    }

    std::string_view rest = segment.text;
    for (std::size_t end = rest.find_first_of(separators_); end != std::string_view::npos;
         end = rest.find_first_of(separators_)) {
      addPiece(value, rest.substr(0, end), use, holdsFlags);
      separate(rest[end]);
      rest.remove_prefix(end + 1);
    }
    addPiece(value, rest, use, holdsFlags);
  }
}

/// Each of many flags in one variable keeps its own place, so that each mistake has its finding.
void Fields::addPiece(const Value& value, std::string_view piece, const Origin& use,
                      bool holdsFlags) {
  if (piece.empty()) {
    return;
  }

  const bool isNew = !field_;
  Value part = value.part(static_cast<std::size_t>(piece.data() - value.text.data()), piece.size());
  part.keepsOrigin = value.keepsOrigin || holdsFlags;
  addWhole(std::move(part), use);
  field_->isVerbatim = field_->isVerbatim || (isNew && holdsFlags);
}

void Fields::separate(char separator) {
  if (!isSpace(separator) && !field_ && !followsSpace_) {
    field_ = Value{.origin = word_};
  }

  const bool endsAtSpace = isSpace(separator) && (field_ || followsSpace_);
  endField();
  followsSpace_ = endsAtSpace;
}

void Fields::endField() {
  if (!field_) {
    return;
  }

  areInDoubt_ = areInDoubt_ || (mayVanish_ && !soleHole(field_->text));
  mayVanish_ = false;

  // Only text with spaces is ever run as a script.
  if (field_->text.find_first_of(kUsualSeparators) == std::string::npos) {
    field_->anchors = {};
  }
  result_.push_back(std::move(*field_));
  field_.reset();
}

void Fields::finish() {
  if (mode_ != Mode::Words && !field_) {
    field_ = Value{.origin = word_};
  }
  endField();

  if (areInDoubt_) {
    const std::string text = joined(std::span(result_).subspan(firstField_), " ").text;
    result_.resize(firstField_);
    result_.push_back({.text = Hole::ofExpression(text, nameOfHoleIn(text)).mark(),
                       .origin = word_,
                       .isUncertain = true});
  }
}

}  // namespace moeconf::shell
