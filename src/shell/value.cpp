#include "shell/value.hpp"

namespace moeconf::shell {
namespace {

Anchor anchorOf(std::size_t offset, const Origin& place) {
  return {static_cast<std::uint32_t>(offset), place.offset, place.source};
}

}  // namespace

void Value::append(std::string_view piece, const Origin& place) {
  if (piece.empty()) {
    return;
  }

  if (anchors.empty() && !text.empty() && origin.source) {
    anchors.push_back(anchorOf(0, origin));
  }
  if (place.source) {
    anchors.push_back(anchorOf(text.size(), place));
  }
  text += piece;
}

void Value::append(const Value& other) {
  const auto shift = static_cast<std::uint32_t>(text.size());
  append(other.text, other.anchors.empty() ? other.origin : Origin());

  for (const Anchor& anchor : other.anchors) {
    if (anchor.offset < other.text.size()) {
      anchors.push_back({anchor.offset + shift, anchor.sourceOffset, anchor.source});
    }
  }
}

Value Value::part(std::size_t start, std::size_t length) const {
  Value result{.text = text.substr(start, length), .origin = origin, .isVerbatim = isVerbatim};

  auto anchor = std::ranges::upper_bound(anchors, start, {}, &Anchor::offset);
  const Anchor first = anchor == anchors.begin() ? anchorOf(0, origin) : *std::prev(anchor);
  if (first.source) {
    const std::size_t offset = first.sourceOffset + start - first.offset;
    result.origin = Origin::in(first.source, std::min(offset, first.source->text().size()));
    result.anchors.push_back(anchorOf(0, result.origin));
  }

  for (; anchor != anchors.end() && anchor->offset < start + result.text.size(); ++anchor) {
    const auto offset = static_cast<std::uint32_t>(anchor->offset - start);
    result.anchors.push_back({offset, anchor->sourceOffset, anchor->source});
  }
  return result;
}

Node Value::node() const {
  if (isKnown()) {
    return {text, origin};
  }

  const std::optional<Hole> hole = soleHole(text);
  if (hole && hole->kind == Hole::Kind::Inherited) {
    return Node::inherited(hole->name, origin);
  }
  return Node::unknown(asWritten(text), origin);
}

SourcePtr Value::asSource() const {
  if (!anchors.empty()) {
    return std::make_shared<Source>(text, anchors);
  }
  if (origin.source) {
    return std::make_shared<Source>(text, std::vector{anchorOf(0, origin)});
  }
  return std::make_shared<Source>("--var", text, Storage{});
}

Value joined(ValueSpan values, std::string_view separator) {
  Value result;
  for (const Value& value : values) {
    if (&value == &values.front()) {
      result.origin = value.origin;
    } else {
      result.append(separator, {});
    }
    result.append(value);
  }
  return result;
}

}  // namespace moeconf::shell
