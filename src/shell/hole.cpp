#include "shell/hole.hpp"

#include <array>

namespace moeconf::shell {
namespace {

// A mark is this lead, the kind, each text in hexadecimal with a dash after it, and the lead's
// first character. A user's text that holds the lead is merely taken as unknown.
constexpr std::string_view kLead = "^hole^";
constexpr std::array kTextsOfHole{&Hole::name, &Hole::expression, &Hole::before, &Hole::after};
constexpr std::string_view kHexDigits = "0123456789abcdef";

void appendHex(std::string& mark, std::string_view text) {
  for (const char character : text) {
    const auto byte = static_cast<unsigned char>(character);
    mark += kHexDigits[byte / kHexDigits.size()];
    mark += kHexDigits[byte % kHexDigits.size()];
  }
}

std::string takeHex(std::string_view& rest) {
  std::string text;
  while (rest.size() >= 2 && holds(kHexDigits, rest[0]) && holds(kHexDigits, rest[1])) {
    text +=
        static_cast<char>(kHexDigits.find(rest[0]) * kHexDigits.size() + kHexDigits.find(rest[1]));
    rest.remove_prefix(2);
  }
  return text;
}

/// `text` starts with the lead.
Segment markAtStartOf(std::string_view text) {
  Segment damaged{text.substr(0, kLead.size()), Hole{.expression = std::string(kLead)}};

  std::string_view rest = text.substr(kLead.size());
  if (rest.empty() || !holds(std::string_view("riaof"), rest.front())) {
    return damaged;
  }
  Hole hole{.kind = static_cast<Hole::Kind>(rest.front())};
  rest.remove_prefix(1);

  for (std::string Hole::*const member : kTextsOfHole) {
    hole.*member = takeHex(rest);
    if (!rest.starts_with('-')) {
      return damaged;
    }
    rest.remove_prefix(1);
  }

  if (!rest.starts_with(kLead.front())) {
    return damaged;
  }
  return {text.substr(0, text.size() - rest.size() + 1), std::move(hole)};
}

/// A message shows no more of an unknown value than this.
std::string clippedExpression(std::string text) {
  constexpr std::size_t kLongestExpression = 200;

  if (text.size() <= kLongestExpression) {
    return text;
  }

  // The cut must not divide a character.
  std::size_t end = kLongestExpression;
  while (end > 0 && static_cast<signed char>(text[end - 1]) < 0) {
    --end;
  }
  return text.substr(0, end).append("...");
}

}  // namespace

Hole Hole::ofVariable(Kind kind, std::string_view name) {
  return {.kind = kind, .name = std::string(name), .expression = formatted("${{{}}}", name)};
}

Hole Hole::ofExpression(std::string_view written, std::string_view name) {
  return {.name = std::string(name), .expression = asWritten(written)};
}

std::string Hole::mark() const {
  std::string text(kLead);
  text += static_cast<char>(kind);
  for (std::string Hole::*const member : kTextsOfHole) {
    appendHex(text, this->*member);
    text += '-';
  }
  return text + kLead.front();
}

bool hasHole(std::string_view text) {
  return contains(text, kLead);
}

std::vector<Segment> segmentsOf(std::string_view text) {
  std::vector<Segment> segments;
  while (!text.empty()) {
    const std::size_t lead = text.find(kLead);
    segments.push_back(lead == 0 ? markAtStartOf(text) : Segment{.text = text.substr(0, lead)});
    text.remove_prefix(segments.back().text.size());
  }
  return segments;
}

std::optional<Hole> soleHole(std::string_view text) {
  if (!text.starts_with(kLead)) {
    return std::nullopt;
  }
  Segment first = markAtStartOf(text);
  return first.text.size() == text.size() ? std::move(first.hole) : std::nullopt;
}

std::string nameOfHoleIn(std::string_view text) {
  for (const Segment& segment : segmentsOf(text)) {
    if (segment.hole && !segment.hole->name.empty()) {
      return segment.hole->name;
    }
  }
  return {};
}

std::string asWritten(std::string_view text) {
  std::string written;
  for (const Segment& segment : segmentsOf(text)) {
    if (!segment.hole) {
      written += segment.text;
    } else if (segment.hole->kind == Hole::Kind::Flags) {
      written += formatted("[{}]", segment.hole->expression);
    } else {
      written += segment.hole->expression;
    }
  }
  return clippedExpression(std::move(written));
}

std::string withoutOptionalHoles(std::string_view text) {
  std::string result;
  for (const Segment& segment : segmentsOf(text)) {
    if (!segment.hole || segment.hole->kind != Hole::Kind::Optional) {
      result += segment.text;
    }
  }
  return result;
}

}  // namespace moeconf::shell
