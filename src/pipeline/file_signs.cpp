#include "pipeline/file_signs.hpp"

#include "catalog/catalog.hpp"
#include "catalog/hardware_catalog.hpp"
#include "document/path.hpp"
#include "forms/signs.hpp"
#include "launch/file.hpp"
#include "pipeline/outline.hpp"
#include "spec/fields.hpp"
#include "spec/unknown_key.hpp"

namespace moeconf {
namespace {

template <class Predicate>
bool anySign(std::string_view list, Predicate fits) {
  return std::ranges::any_of(builtIn("file-signs.json")[list],
                             [&](const Node& sign) { return fits(sign.text()); });
}

bool isSpellingOf(std::string_view key, const std::string& word) {
  return nearest(asciiPartOf(key), {word}).has_value();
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

bool hasOneOfKeys(const Node& tree, Words keys) {
  return std::ranges::any_of(keys, [&](std::string_view key) { return tree[key].present(); });
}

bool hasKeyOfSpecsAlone(const Node& tree) {
  return hasOneOfKeys(tree,
                      {"maxSeqLen", "hccnConf", "kvConnector", "deployDir", "pricePerDeviceHour"});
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
  return parents != nullptr &&
         (namesYamlFile(*parents) || hasOneOfKeys(tree, {"nodes", "prefill", "decode", "mixed"}));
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
      const bool isMostlyOurs = known_ > 2 * unknown_;
      return hasOwnKey && isMostlyOurs;
    }

    const bool isForOurHardware = hardware != nullptr && findHardware(hardware->text()) != nullptr;
    const Int mostSlips = isForOurHardware || hasExtends ? 1 : 0;
    const bool isQuarterOurs = 4 * known_ >= std::ssize(tree_);
    return unknown_ <= mostSlips || ((hasOwnKey || hasModel) && isQuarterOurs);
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

bool looksLikeOtherToolsFile(const Node& tree) {
  return hasOneOfKeys(tree, {"apiVersion", "services"}) || tree.item(0)["tasks"].present();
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
    return !trim(line).starts_with('#') &&
           std::ranges::any_of(forms::launchSigns()["commands"], isInLine, &Node::text);
  };
  return std::ranges::any_of(split(text, "\n"), hasCommand);
}

std::optional<MisspeltCommand> misspeltLaunchCommand(const ShellWords& words) {
  if (words.empty()) {
    return std::nullopt;
  }

  const bool isWrapped = forms::isSign("wrappers", baseName(words.front().text));

  for (std::size_t start = 0; start < (isWrapped ? words.size() : 1); ++start) {
    for (const Node& command : forms::launchSigns()["commands"]) {
      if (auto misspelt = misspellingAt(words, start, command.text())) {
        return misspelt;
      }
    }
  }
  return std::nullopt;
}

}  // namespace moeconf
