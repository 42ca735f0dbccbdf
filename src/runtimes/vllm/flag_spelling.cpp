#include "runtimes/vllm/flag_spelling.hpp"

#include "document/json.hpp"
#include "runtimes/vllm/flag_numbers.hpp"
#include "runtimes/vllm/releases.hpp"

namespace moeconf::vllm {
namespace {

constexpr std::string_view kLevelFlag = "-O";

/// `-O3`, `-O=3` and `-O 3`. While `-O` was a short form, they set a key of its flag.
std::optional<SpeltFlag> optimisationLevel(std::string_view text, const Release& release) {
  std::string_view level = text.substr(kLevelFlag.size());
  level.remove_prefix(level.starts_with('=') ? 1 : 0);
  const auto attached = level.empty() ? std::nullopt : std::optional<std::string>(level);

  if (rowAt(kLevelFlag, release.judgedAs) == nullptr) {
    return SpeltFlag{.name = "optimization-level", .attached = attached};
  }
  if (!allDigits(level)) {
    return std::nullopt;
  }
  return SpeltFlag{.name = longName(kLevelFlag), .keys = {"level"}, .attached = attached};
}

/// A release that was not named may be one that still reads `-O.key`.
bool isKeyOfLevelFlag(std::string_view text, const Release& release) {
  const bool mayHaveKeys =
      release.kind == Release::Kind::Unnamed || release.judgedAs < kLevelFlagLosesKeys;
  return mayHaveKeys && text.starts_with("-O.");
}

void reportShortForm(const ShellWord& word, std::string_view spelling, const std::string& name,
                     const Release& release, Findings& findings) {
  const bool isKnown = newestRow(flagName(name)) != nullptr;
  const bool isOfSomeRelease = newestRow(spelling) != nullptr;
  if (rowFor(spelling, release) != nullptr || !isKnown) {
    return;
  }

  findings
      .add("unknown-option", {word.origin},
           formatted("{} does not take {}", isOfSomeRelease ? "this release" : "vLLM",
                     inQuotes(spelling)))
      .warningIf(isOfSomeRelease && !release.isInTable())
      .help(formatted("write --{}", name));
}

/// A short form of one letter may have its value directly behind it, as `-n2` has.
bool hasJoinedValue(std::string_view spelling) {
  return newestRow(spelling) == nullptr && newestRow(spelling.substr(0, 2)) != nullptr &&
         newestRow(flagName(longName(spelling))) == nullptr;
}

/// The parser tries a dotted key's value as JSON, and else keeps it as text.
Node dottedValue(const Node& word) {
  std::string failure;
  if (Node parsed = word.isScalar() ? parseJsonText(word, failure) : Node(); parsed.present()) {
    return parsed;
  }

  const auto size = scaledInteger(word.text());
  return size ? Node(*size, word.origin) : word;
}

}  // namespace

SpeltFlag readSpelling(const ShellWord& word, const std::optional<Release>& release,
                       Findings& findings) {
  const bool isLevelKey = release && isKeyOfLevelFlag(word.text, *release);
  if (release && word.text.starts_with(kLevelFlag) && !isLevelKey) {
    if (auto level = optimisationLevel(word.text, *release)) {
      return std::move(*level);
    }
  }

  SpeltFlag flag;
  std::string_view spelling = word.text;
  if (const std::size_t equals = spelling.find('='); equals != std::string_view::npos) {
    flag.attached = spelling.substr(equals + 1);
    spelling = spelling.substr(0, equals);
  }

  if (const std::size_t dot = spelling.find('.'); dot != std::string_view::npos) {
    flag.addsItems = spelling.ends_with('+');
    spelling.remove_suffix(flag.addsItems ? 1 : 0);
    const auto keys = split(spelling.substr(dot), ".");
    if (keys.size() <= kMaxDepth) {
      flag.keys.assign(keys.begin(), keys.end());
    }
    spelling = spelling.substr(0, dot);
  }

  if (!release || isLevelKey) {
    flag.name = longName(spelling);
  } else if (spelling.starts_with("--")) {
    flag.name = completedName(replaced(spelling.substr(2), "_", "-"), *release);
  } else if (hasJoinedValue(spelling)) {
    return {.name = longName(spelling.substr(0, 2)), .attached = word.text.substr(2)};
  } else {
    flag.name = longName(spelling);
    reportShortForm(word, spelling, flag.name, *release, findings);
  }
  return flag;
}

void addDottedKey(Node& flags, const SpeltFlag& flag, const Node& value) {
  if (!flags[flag.name].present()) {
    flags.set(flag.name, Node(Node::Kind::Object, value.origin));
  }

  const std::string pointer = pointerToken(flag.name) + pointerOf(flag.keys);
  if (!flag.addsItems || value.isUnknown()) {
    flags.setAt(pointer, dottedValue(value));
    return;
  }

  Node list =
      flags.at(pointer).isArray() ? flags.at(pointer) : Node(Node::Kind::Array, value.origin);
  for (const std::string_view item : split(value.text(), ",")) {
    list.push(Node(item, value.origin));
  }
  flags.setAt(pointer, std::move(list));
}

}  // namespace moeconf::vllm
