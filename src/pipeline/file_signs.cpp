#include "pipeline/file_signs.hpp"

#include "catalog/catalog.hpp"
#include "catalog/hardware_catalog.hpp"
#include "document/path.hpp"
#include "spec/fields.hpp"
#include "spec/unknown_key.hpp"

namespace moeconf {
namespace {

template <class Predicate>
bool anySign(std::string_view list, Predicate fits) {
  return std::ranges::any_of(builtIn("file-signs.json")[list],
                             [&](const Node& sign) { return fits(sign.text()); });
}

bool isAsciiByte(char byte) {
  constexpr unsigned char kLastAscii = 0x7F;
  return static_cast<unsigned char>(byte) <= kLastAscii;
}

/// A pasted character, in any encoding, must not hide a word.
std::string asciiPartOf(std::string_view text) {
  std::string ascii;
  std::ranges::copy_if(text, std::back_inserter(ascii), isAsciiByte);
  return ascii;
}

bool isSpellingOf(std::string_view key, const std::string& word) {
  return nearest(asciiPartOf(key), {word}).has_value();
}

// The keys of a text that does not parse.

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

// Specs.

/// Null if there is none.
const Node* memberSpeltLike(const Node& tree, const std::string& word) {
  const auto found =
      std::ranges::find_if(tree, [&](const Node& each) { return isSpellingOf(each.key(), word); });
  return found == tree.end() ? nullptr : &*found;
}

bool isKeyOfSpec(const Node& member) {
  const std::string key = asciiPartOf(member.key());
  return findField(specFields(), key) != nullptr || isExtensionKey(key) ||
         isSpellingOf(key, "hardware") || isSpellingOf(key, "extends");
}

bool hasForeignKey(const Node& tree) {
  return anySign("foreignKeys", [&](const std::string& key) { return tree[key].present(); });
}

/// No other tool spells a key like these.
bool hasKeyOfSpecsAlone(const Node& tree) {
  const auto has = [&](std::string_view key) { return tree[key].present(); };
  return std::ranges::any_of(
      Words{"maxSeqLen", "hccnConf", "kvConnector", "deployDir", "pricePerDeviceHour"}, has);
}

bool isKnownHardware(const Node& value) {
  return findHardware(value.text()) != nullptr;
}

bool hasHardwareIndented(const Node& tree) {
  return std::ranges::any_of(tree,
                             [](const Node& each) { return isKnownHardware(each["hardware"]); });
}

bool namesYamlFile(const Node& value) {
  const std::string path = lower(value.text());
  return path.ends_with(".yaml") || path.ends_with(".yml") ||
         std::ranges::any_of(value, namesYamlFile);
}

/// How many of a file's top-level keys are a spec's.
class KeyShare {
 public:
  explicit KeyShare(const Node& tree)
      : known_(std::ranges::count_if(tree, isKeyOfSpec)), all_(std::ssize(tree)) {}

  Int known() const { return known_; }
  bool isAll() const { return known_ == all_; }
  bool isHalf() const { return known_ * 2 >= all_; }
  bool isQuarter() const { return known_ * 4 >= all_; }

 private:
  Int known_;
  Int all_;
};

/// Linters and compilers have `extends` too, but with other keys and mostly for JSON files.
bool extendsSpec(const Node& tree, const KeyShare& share) {
  const Node* parents = memberSpeltLike(tree, "extends");
  return parents != nullptr && (namesYamlFile(*parents) || share.known() > 1);
}

/// An overlay seldom repeats this much of a spec.
bool lacksOnlyHardware(const Node& tree, const KeyShare& share) {
  constexpr Int kKeysOfShortSpec = 5;
  return share.known() >= kKeysOfShortSpec && tree["name"].present() &&
         tree["model"]["id"].present();
}

bool hasCamelCaseKey(const Node& tree) {
  return std::ranges::any_of(tree,
                             [](const Node& each) { return each.key() != lower(each.key()); });
}

}  // namespace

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

SpecLikeness specLikeness(const Node& tree) {
  if (!tree.isObject() || tree.size() == 0) {
    return SpecLikeness::None;
  }

  const KeyShare share(tree);
  const Node* hardware = memberSpeltLike(tree, "hardware");
  const bool namesOurHardware = hardware != nullptr && isKnownHardware(*hardware);
  const bool mayBeForeign = hasForeignKey(tree);

  if (namesOurHardware && (share.isHalf() || (share.isQuarter() && !mayBeForeign))) {
    return SpecLikeness::Whole;
  }
  if (share.isHalf() && extendsSpec(tree, share) && (share.known() > 1 || !mayBeForeign)) {
    return SpecLikeness::Whole;
  }
  if (mayBeForeign && !hasKeyOfSpecsAlone(tree)) {
    return SpecLikeness::None;
  }
  if (!share.isHalf()) {
    return SpecLikeness::None;
  }

  if (hardware != nullptr || hasHardwareIndented(tree) || lacksOnlyHardware(tree, share)) {
    return SpecLikeness::Whole;
  }
  if (hasKeyOfSpecsAlone(tree)) {
    return SpecLikeness::Part;
  }
  return share.isAll() ? SpecLikeness::Possible : SpecLikeness::None;
}

bool looksLikePresetFile(const Node& tree) {
  const auto isPreset = [](const Node& entry) {
    return entry["bucket"].present() || entry["hardware"].present();
  };
  const auto isKeyOfPresetFile = [](const Node& member) {
    return findField(presetFileFields(), member.key()) != nullptr;
  };

  const Node& presets = tree["presets"];
  if (presets.isArray() && std::ranges::any_of(presets, isPreset)) {
    return true;
  }
  return presets.present() && tree["hardware"].present() &&
         std::ranges::all_of(tree, isKeyOfPresetFile);
}

bool looksLikeModelConfig(const Node& tree) {
  return tree["model_type"].present();
}

bool looksLikeServerFlags(std::string_view path, const Node& tree) {
  const auto hasFlag = [&](const std::string& flag) {
    return tree[flag].present() || tree[replaced(flag, "-", "_")].present();
  };
  return !lower(path).ends_with(".json") && anySign("serverFlags", hasFlag) &&
         !hasCamelCaseKey(tree) && !hasForeignKey(tree);
}

bool hasEnginesOwnName(std::string_view path) {
  const std::string name = folded(baseName(path));
  const auto isInName = [&](const std::string& part) { return contains(name, folded(part)); };
  return name.ends_with(".json") && anySign("ownNames", isInName);
}

bool hasEngineFileName(std::string_view path) {
  const std::string name = baseName(path);
  return hasEnginesOwnName(path) ||
         anySign("commonNames", [&](const std::string& common) { return name == common; });
}

bool mentionsEngineSection(std::string_view text) {
  return anySign("sections", [&](const std::string& section) { return contains(text, section); });
}

bool hasKeyLikeEngineSection(const Node& tree) {
  return anySign("sections", [&](const std::string& section) {
    return memberSpeltLike(tree, section) != nullptr;
  });
}

bool mentionsLaunchCommand(std::string_view text) {
  const auto hasCommand = [](std::string_view line) {
    const std::string letters = replaced(asciiPartOf(line), " ", "");
    const auto isInLine = [&](const std::string& command) {
      return contains(letters, replaced(command, " ", ""));
    };
    return !trim(line).starts_with('#') && anySign("launchCommands", isInLine);
  };
  return std::ranges::any_of(split(text, "\n"), hasCommand);
}

}  // namespace moeconf
