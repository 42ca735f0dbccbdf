#include "pipeline/outline.hpp"

#include "document/text.hpp"
#include "document/unicode.hpp"
#include "document/yaml.hpp"

namespace moeconf {
namespace {

bool isAsciiByte(char byte) {
  constexpr unsigned char kLastAscii = 0x7F;
  return static_cast<unsigned char>(byte) <= kLastAscii;
}

struct LooseKey {
  std::size_t indent = 0;
  std::string_view name;
  std::string value;
};

/// Takes `=` and a full-width colon for a colon, and any quotes for quotes.
std::optional<LooseKey> looseKeyIn(std::string_view line) {
  const auto isLeadIn = [](char c) {
    return holds(std::string_view(" \t{\"'"), c) || !isAsciiByte(c);
  };
  const auto isInName = [](char c) {
    return isAlphanumeric(c) || holds(std::string_view("_-$"), c);
  };

  const auto* const start = std::ranges::find_if_not(line, isLeadIn);
  const auto* const end = std::find_if_not(start, line.end(), isInName);
  std::string_view rest(end, line.end());
  rest.remove_prefix(std::min(rest.find_first_not_of(" \t\"'"), rest.size()));

  const bool hasColon =
      !rest.empty() && (rest[0] == ':' || rest[0] == '=' || !isAsciiByte(rest[0]));
  if (start == end || *start == '-' || !hasColon) {
    return std::nullopt;
  }

  const std::string ascii = asciiPartOf(rest);
  const auto words = split(ascii, " \t:=\"',[]");
  return LooseKey{.indent = static_cast<std::size_t>(start - line.begin()),
                  .name = {start, end},
                  .value = std::string(words.empty() ? "" : words.front())};
}

std::vector<LooseKey> looseKeysIn(std::string_view text) {
  const bool isOneLine = !contains(trim(text), "\n");

  std::vector<LooseKey> keys;
  for (const std::string_view line : split(text, isOneLine ? "," : "\n")) {
    if (auto key = looseKeyIn(line)) {
      keys.push_back(std::move(*key));
    }
  }
  return keys;
}

}  // namespace

Node outlineOf(const SourcePtr& source) {
  Findings ignored;
  Node tree = parseDocument(source, ignored);
  if (tree.isContainer()) {
    return tree;
  }
  return looseKeysOf(source->text());
}

Node looseKeysOf(std::string_view text) {
  const std::vector<LooseKey> keys = looseKeysIn(text);

  Node tree = Node::object();
  if (keys.empty()) {
    return tree;
  }

  // One space more is a slip, and not a level.
  const std::size_t deepestTopLevel = std::ranges::min(keys, {}, &LooseKey::indent).indent + 1;
  for (const LooseKey& key : keys) {
    if (key.indent <= deepestTopLevel || key.name == "hardware") {
      tree.set(key.name, key.value);
    }
  }
  return tree;
}

std::string legibleStartOf(std::string_view bytes) {
  constexpr std::size_t kBytesToJudgeBy = std::size_t{64} * 1024;

  std::string text(bytes.substr(0, kBytesToJudgeBy));
  std::erase_if(text,
                [](char c) { return isControl(static_cast<unsigned char>(c)) && !isSpace(c); });
  return text;
}

std::string asciiPartOf(std::string_view text) {
  std::string ascii;
  std::ranges::copy_if(text, std::back_inserter(ascii), isAsciiByte);
  return ascii;
}

}  // namespace moeconf
