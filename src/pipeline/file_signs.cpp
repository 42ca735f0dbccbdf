#include "pipeline/file_signs.hpp"

#include "catalog/catalog.hpp"
#include "catalog/hardware_catalog.hpp"
#include "document/path.hpp"
#include "launch/file.hpp"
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
  return findField(specFields(), member.key()) != nullptr || isExtensionKey(member.key());
}

bool isMeantAsKeyOfSpec(const Node& member) {
  const auto isMeant = [&](const Field& field) {
    return isSpellingOf(member.key(), std::string(field.name));
  };
  return isKeyOfSpec(member) || std::ranges::any_of(specFields(), isMeant);
}

bool hasForeignKey(const Node& tree) {
  return anySign("foreignKeys", [&](const std::string& key) { return tree[key].present(); });
}

bool hasKeyOfSpecsAlone(const Node& tree) {
  const auto has = [&](std::string_view key) { return tree[key].present(); };
  return std::ranges::any_of(
      Words{"maxSeqLen", "hccnConf", "kvConnector", "deployDir", "pricePerDeviceHour"}, has);
}

/// Other tools have a `model` too, but mostly as one word.
bool hasModelOfSpec(const Node& tree) {
  const Node& model = tree["model"];
  return model["id"].present() || (model["path"].present() && model["quantization"].present());
}

/// A wrong indentation may have moved it into a section. Null if there is none.
const Node* hardwareIn(const Node& tree) {
  if (const Node* hardware = memberSpeltLike(tree, "hardware")) {
    return hardware;
  }

  const auto section = std::ranges::find_if(
      tree, [](const Node& each) { return findHardware(each["hardware"].text()) != nullptr; });
  return section == tree.end() ? nullptr : &(*section)["hardware"];
}

bool namesYamlFile(const Node& value) {
  const std::string path = lower(value.text());
  return path.ends_with(".yaml") || path.ends_with(".yml") ||
         std::ranges::any_of(value, namesYamlFile);
}

/// Linters and CI jobs have `extends` too, but mostly with a name, and never with a size.
bool hasExtendsOfSpec(const Node& tree) {
  const Node* parents = memberSpeltLike(tree, "extends");
  const auto has = [&](std::string_view key) { return tree[key].present(); };
  return parents != nullptr &&
         (namesYamlFile(*parents) ||
          std::ranges::any_of(Words{"nodes", "prefill", "decode", "mixed"}, has));
}

/// What a file's top-level keys say about whether it is a spec.
class SpecSigns {
 public:
  explicit SpecSigns(const Node& tree)
      : tree_(tree),
        known_(std::ranges::count_if(tree, isMeantAsKeyOfSpec)),
        unknown_(std::ssize(tree) - known_),
        isDoubtful_(hasForeignKey(tree)) {}

  bool showWholeSpec() const {
    const Node* hardware = hardwareIn(tree_);
    const bool hasExtends = hasExtendsOfSpec(tree_);
    const bool hasOwnKey = hasKeyOfSpecsAlone(tree_);
    const bool hasModel = hasModelOfSpec(tree_);

    if (hardware == nullptr && !hasExtends) {
      // An overlay seldom repeats this much of a spec.
      return !isDoubtful_ && hasOwnKey && hasModel && tree_["name"].present();
    }
    if (isDoubtful_) {
      return hasOwnKey && known_ > 2 * unknown_;
    }

    const bool isForOurHardware = hardware != nullptr && findHardware(hardware->text()) != nullptr;
    const Int mostSlips = isForOurHardware || hasExtends ? 1 : 0;
    return unknown_ <= mostSlips || ((hasOwnKey || hasModel) && 3 * known_ >= unknown_);
  }

  bool showPartOfSpec() const {
    return !isDoubtful_ && hasKeyOfSpecsAlone(tree_) && known_ >= unknown_;
  }

 private:
  const Node& tree_;
  Int known_;
  Int unknown_;
  /// It has a key of another tool.
  bool isDoubtful_;
};

bool hasCamelCaseKey(const Node& tree) {
  return std::ranges::any_of(tree,
                             [](const Node& each) { return each.key() != lower(each.key()); });
}

// Scripts.

/// Compares the words from `start` on with a launch command.
std::optional<MisspeltCommand> misspellingAt(const ShellWords& words, std::size_t start,
                                             const std::string& command) {
  const auto parts = split(command, " ");
  if (start + parts.size() > words.size()) {
    return std::nullopt;
  }

  std::optional<MisspeltCommand> misspelt;
  for (std::size_t index = 0; index < parts.size(); ++index) {
    const ShellWord& word = words[start + index];
    const std::string written = baseName(word.text);
    if (written == parts[index]) {
      continue;
    }

    // People number their copies of a program.
    const bool isCopy = index == 0 && written.starts_with(parts[index]);
    if (isCopy || !isSpellingOf(written, std::string(parts[index]))) {
      return std::nullopt;
    }
    misspelt = MisspeltCommand{word, command};
  }
  return misspelt;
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
  // A model's vocabulary has far more keys, and ours among them.
  constexpr std::size_t kKeysOfNoSpec = 1000;
  if (!tree.isObject() || tree.size() == 0 || tree.size() >= kKeysOfNoSpec) {
    return SpecLikeness::None;
  }

  const SpecSigns signs(tree);
  if (signs.showWholeSpec()) {
    return SpecLikeness::Whole;
  }
  if (signs.showPartOfSpec()) {
    return SpecLikeness::Part;
  }
  return std::ranges::all_of(tree, isKeyOfSpec) ? SpecLikeness::Possible : SpecLikeness::None;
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
  const bool isStartScript = name == "start.sh" && isHostFolder(parentPath(path));
  return isStartScript || hasEnginesOwnName(path) ||
         anySign("commonNames", [&](const std::string& common) { return name == common; });
}

bool hasInventoryName(std::string_view path) {
  const std::string name = lower(baseName(path));
  return anySign("inventoryNames", [&](const std::string& part) { return contains(name, part); });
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

std::optional<MisspeltCommand> misspeltLaunchCommand(const ShellWords& words) {
  if (words.empty()) {
    return std::nullopt;
  }

  const std::string program = baseName(words.front().text);
  const bool isWrapped =
      anySign("wrappers", [&](const std::string& wrapper) { return program == wrapper; });

  for (std::size_t start = 0; start < (isWrapped ? words.size() : 1); ++start) {
    for (const Node& command : builtIn("file-signs.json")["launchCommands"]) {
      if (auto misspelt = misspellingAt(words, start, command.text())) {
        return misspelt;
      }
    }
  }
  return std::nullopt;
}

}  // namespace moeconf
