#include "shell/merge.hpp"

namespace moeconf::shell {
namespace {

bool isSameItem(const Value& one, const Value& other) {
  return one.text == other.text && one.isUncertain == other.isUncertain;
}

bool haveSameValue(const Variable& one, const Variable& other) {
  return one.shape == other.shape && one.keys == other.keys &&
         std::ranges::equal(one.items, other.items, isSameItem);
}

Hole holeOfVariable(std::string_view name) {
  return Hole::ofVariable(Hole::Kind::Runtime, name == kArguments ? "1" : name);
}

bool isLongFlag(const Value& item) {
  return item.text.starts_with("--") && !hasHole(item.text.substr(0, item.text.find('=')));
}

/// Adds the flags among the items. Returns false unless the items are only flags and their values.
bool addFlagsIn(ValueSpan items, std::set<std::string>& flags) {
  bool followsFlag = false;
  for (const Value& item : items) {
    const std::optional<Hole> hole = soleHole(item.text);
    if (hole && hole->kind == Hole::Kind::Flags) {
      for (const std::string_view flag : split(hole->expression, " ")) {
        flags.emplace(flag);
      }
    } else if (isLongFlag(item)) {
      flags.insert(item.text.substr(0, item.text.find('=')));
      followsFlag = true;
    } else if (!item.text.empty() && (!followsFlag || item.text.starts_with('-'))) {
      return false;
    }
  }
  return true;
}

/// One item that stands for either list. They are not both empty.
Value eitherOf(std::string_view name, ValueSpan one, ValueSpan other) {
  Hole hole = holeOfVariable(name);

  std::set<std::string> flags;
  if (addFlagsIn(one, flags) && addFlagsIn(other, flags) && !flags.empty()) {
    hole.kind = Hole::Kind::Flags;
    hole.expression = join({flags.begin(), flags.end()}, " ");
  }

  Value item = Value::of(hole, (other.empty() ? one : other).front().origin);
  item.isUncertain = true;
  return item;
}

/// Whether they differ only in values, so that each flag is known.
bool haveSameFlags(ValueSpan one, ValueSpan other) {
  return std::ranges::equal(one, other, [](const Value& first, const Value& second) {
    const bool areValues = !first.text.starts_with('-') && !second.text.starts_with('-') &&
                           !first.isUncertain && !second.isUncertain;
    return areValues || isSameItem(first, second);
  });
}

Values mergedItems(std::string_view name, ValueSpan one, ValueSpan other) {
  Values merged;
  if (haveSameFlags(one, other)) {
    for (std::size_t index = 0; index < one.size(); ++index) {
      const bool agree = isSameItem(one[index], other[index]);
      merged.push_back(agree ? one[index] : Value::of(holeOfVariable(name), other[index].origin));
    }
    return merged;
  }

  std::size_t head =
      static_cast<std::size_t>(std::ranges::mismatch(one, other, isSameItem).in1 - one.begin());
  const auto startsFlagAt = [&](std::size_t index) {
    return (index == one.size() || isLongFlag(one[index])) &&
           (index == other.size() || isLongFlag(other[index]));
  };

  // A flag stays with its value, and two unknown lists in a row become one.
  if (head > 0 && !startsFlagAt(head) && isLongFlag(one[head - 1])) {
    --head;
  }
  if (head > 0 && one[head - 1].isUncertain) {
    --head;
  }

  std::size_t tail = 0;
  while (head + tail < std::min(one.size(), other.size()) &&
         isSameItem(one[one.size() - 1 - tail], other[other.size() - 1 - tail])) {
    ++tail;
  }
  while (tail > 0 && !isLongFlag(one[one.size() - tail])) {
    --tail;
  }

  std::ranges::copy(one.first(head), std::back_inserter(merged));
  merged.push_back(eitherOf(name, one.subspan(head, one.size() - head - tail),
                            other.subspan(head, other.size() - head - tail)));
  std::ranges::copy(one.last(tail), std::back_inserter(merged));
  return merged;
}

/// In a text, a hole may stand for any number of words.
Values wordsOfText(const Value& text) {
  Values words;
  for (const std::string_view word : split(text.text, " \t\n")) {
    Value& item = words.emplace_back(
        text.part(static_cast<std::size_t>(word.data() - text.text.data()), word.size()));
    const std::optional<Hole> hole = soleHole(word);
    item.isUncertain = hole && hole->kind == Hole::Kind::Flags;
  }
  return words;
}

/// Only a text of flags is worth taking apart. Nothing if the result would seem known.
std::optional<Value> mergedFlags(std::string_view name, const Value& one, const Value& other) {
  if (!one.holdsFlags() && !other.holdsFlags()) {
    return std::nullopt;
  }

  Value merged = joined(mergedItems(name, wordsOfText(one), wordsOfText(other)), " ");
  if (merged.isKnown()) {
    return std::nullopt;
  }

  // The spaces at its ends keep its words apart from those around it.
  if (one.text.starts_with(' ') || other.text.starts_with(' ')) {
    merged = joined(Values{{.origin = merged.origin}, merged}, " ");
  }
  if (one.text.ends_with(' ') || other.text.ends_with(' ')) {
    merged.append(" ", {});
  }
  return merged;
}

}  // namespace

bool areAlike(const Variable& one, const Variable& other) {
  return haveSameValue(one, other) && one.exported == other.exported;
}

Variable mergedAsWhole(std::string_view name, const Variable& one, const Variable& other) {
  Variable merged = one;
  if (one.exported != other.exported) {
    merged.exported = Variable::Export::InSomeBranches;
  }
  if (!other.firstOwnArgument) {
    merged.firstOwnArgument.reset();
  }
  if (haveSameValue(one, other)) {
    return merged;
  }

  const Values& items = other.items.empty() ? one.items : other.items;
  Value unknown = Value::of(holeOfVariable(name), items.empty() ? Origin() : items.front().origin);
  unknown.isUncertain = std::max(one.shape, other.shape) > Variable::Shape::Scalar;

  merged.shape = std::max({one.shape, other.shape, Variable::Shape::Scalar});
  merged.keys.assign(merged.shape == Variable::Shape::Map ? 1 : 0, unknown.text);
  merged.items = {std::move(unknown)};
  return merged;
}

Variable mergedByItems(std::string_view name, const Variable& one, const Variable& other) {
  Variable merged = mergedAsWhole(name, one, other);
  if (haveSameValue(one, other)) {
    return merged;
  }

  const auto isListOrNothing = [](const Variable& each) {
    return each.shape == Variable::Shape::List || !each.isSet();
  };
  const bool hasItems = !one.items.empty() || !other.items.empty();

  if (merged.shape == Variable::Shape::List && isListOrNothing(one) && isListOrNothing(other)) {
    merged.items = hasItems ? mergedItems(name, one.items, other.items) : Values();
  } else if (merged.shape == Variable::Shape::Scalar && hasItems) {
    const Value none;
    if (auto flags = mergedFlags(name, one.isSet() ? one.items.front() : none,
                                 other.isSet() ? other.items.front() : none)) {
      merged.items = {std::move(*flags)};
    }
  }
  return merged;
}

}  // namespace moeconf::shell
