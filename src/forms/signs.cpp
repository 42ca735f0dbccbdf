#include "forms/signs.hpp"

#include "catalog/catalog.hpp"

namespace moeconf::forms {
namespace {

/// Without the quotes, commas and dashes between the words of a list.
std::string lettersOf(std::string_view text) {
  std::string letters(text);
  std::erase_if(letters, [](char c) { return !isAlphanumeric(c); });
  return letters;
}

bool isComment(std::string_view line) {
  return trim(line).starts_with('#');
}

}  // namespace

const Node& launchSigns() {
  return builtIn("launch-signs.json");
}

bool isSign(std::string_view list, std::string_view word) {
  return std::ranges::any_of(launchSigns()[list],
                             [&](const Node& sign) { return sign.text() == word; });
}

bool mentionsLaunch(std::string_view text) {
  std::string letters;
  for (const std::string_view line : split(text, "\n")) {
    letters += isComment(line) ? "" : lettersOf(line);
  }

  const auto isThere = [&](const Node& sign) { return contains(letters, lettersOf(sign.text())); };
  return std::ranges::any_of(launchSigns()["commands"], isThere) ||
         std::ranges::any_of(launchSigns()["starters"], isThere);
}

std::optional<OtherEngine> otherEngineIn(const SourcePtr& file) {
  const std::string_view text = file->text();
  for (const std::string_view line : split(text, "\n")) {
    for (const Node& engine : launchSigns()["otherEngines"]) {
      for (const Node& sign : engine) {
        if (const std::size_t at = line.find(sign.text());
            at != std::string_view::npos && !isComment(line)) {
          const auto offset = static_cast<std::size_t>(line.data() - text.data()) + at;
          return OtherEngine{engine.key(), Origin::in(file, offset)};
        }
      }
    }
  }
  return std::nullopt;
}

}  // namespace moeconf::forms
