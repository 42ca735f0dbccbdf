#include "catalog/model_catalog.hpp"

#include "catalog/catalog.hpp"
#include "catalog/embedded.hpp"
#include "catalog/load_once.hpp"
#include "catalog/model_shape.hpp"
#include "document/path.hpp"

namespace moeconf {
namespace {

constexpr std::string_view kModelsFolder = "models/";

/// One file of that folder.
struct Family {
  std::string_view path;

  std::string name() const { return replaced(baseName(path), ".json", ""); }
  const Node& file() const { return builtIn(path); }
  const Node& models() const { return file()["models"]; }
};

/// Searching a file's text is much faster than parsing it. An empty text is in every file.
std::vector<Family> familiesWithText(std::string_view text) {
  std::vector<Family> families;
  for (const EmbeddedFile& file : embeddedFiles()) {
    if (file.path.starts_with(kModelsFolder) && contains(file.text, text)) {
      families.push_back({file.path});
    }
  }
  return families;
}

std::optional<Family> familyOfId(std::string_view id) {
  for (const Family& family : familiesWithText(formatted("\"{}\":", id))) {
    if (family.models()[id].present()) {
      return family;
    }
  }
  return std::nullopt;
}

std::optional<Family> familyOfType(std::string_view type) {
  const auto isType = [&](const Node& each) { return each.text() == type; };
  for (const Family& family : familiesWithText(formatted("\"{}\"", type))) {
    if (std::ranges::any_of(family.file()["types"], isType)) {
      return family;
    }
  }
  return std::nullopt;
}

/// Without what its entry inherits and does not replace, a model's shape would be incomplete.
Node configIn(const Family& family, std::string_view id) {
  const Node& entry = family.models()[id];
  Node config = entry["like"].present() ? configIn(family, entry["like"].text()) : Node();
  if (entry["shape"].present()) {
    merge(config, entry["shape"]);
  }
  return config;
}

/// The members of an entry that are not a runtime's name.
bool describesModelItself(const Node& member) {
  return oneOf(member.key(), {"like", "formerId", "shape"});
}

/// Keeps only the options that `other`, the entry of another model, has too.
void keepCommonOptions(ModelProfile& profile, const Node& other) {
  for (Node& needs : profile.needs) {
    const Node& others = other[needs.key()]["options"];
    for (const std::string& name : needs["options"].keys()) {
      if (!equal(needs["options"][name], others[name])) {
        needs.find("options")->take(name);
        profile.optionsInDoubt.push_back(name);
      }
    }
  }
}

const ModelProfile& profileOf(const Family& family, const Strings& ids) {
  static LoadOnce<ModelProfile> profiles;

  return profiles.get(join(ids, " "), [&] {
    ModelProfile profile{.family = family.name(),
                         .title = family.file()["title"].text(),
                         .ids = ids,
                         .needs = inheritedEntry(family.models(), ids.front())};
    profile.formerId = Text(profile.needs["formerId"]).value;
    profile.needs.eraseIf(describesModelItself);

    for (const std::string& id : std::span(ids).subspan(1)) {
      keepCommonOptions(profile, inheritedEntry(family.models(), id));
    }
    const Origin origin = Origin::named("the needs of " + profile.title, Standing::Preset);
    profile.needs = std::move(profile.needs).stamped(origin);
    return profile;
  });
}

/// Those that also have its longest context come first.
Strings idsOfShape(const Family& family, const ModelShape& shape) {
  Strings ids;
  Strings withOtherContext;
  for (const std::string& id : family.models().keys()) {
    std::optional<ModelShape> candidate = readShape(configIn(family, id)).shape;
    if (candidate == shape) {
      ids.push_back(id);
    } else if (candidate) {
      candidate->longestContext = shape.longestContext;
      if (candidate == shape) {
        withOtherContext.push_back(id);
      }
    }
  }

  std::ranges::move(withOtherContext, std::back_inserter(ids));
  return ids;
}

std::optional<ModelMatch> matchIn(const Family& family, const std::optional<ModelShape>& shape) {
  const Strings ids = shape ? idsOfShape(family, *shape) : Strings();
  if (ids.empty()) {
    return std::nullopt;
  }
  return ModelMatch{.id = ids.front(), .profile = &profileOf(family, ids)};
}

}  // namespace

Strings modelIds() {
  Strings ids;
  for (const Family& family : familiesWithText("")) {
    std::ranges::move(family.models().keys(), std::back_inserter(ids));
  }
  return ids;
}

Strings modelChoices() {
  Strings ids = modelIds();
  ids.emplace_back(kOtherModelId);
  return ids;
}

bool isModelId(std::string_view id) {
  return id == kOtherModelId || familyOfId(id).has_value();
}

Node builtInConfig(std::string_view id) {
  const std::optional<Family> family = familyOfId(id);
  return family ? configIn(*family, id) : Node();
}

std::optional<ModelShape> builtInShape(std::string_view id) {
  const Node config = builtInConfig(id);
  return config.present() ? readShape(config).shape : std::nullopt;
}

const ModelProfile* builtInProfile(std::string_view id) {
  const std::optional<Family> family = familyOfId(id);
  return family ? &profileOf(*family, {std::string(id)}) : nullptr;
}

ModelMatch matchModel(std::string_view type, const std::optional<ModelShape>& shape) {
  const std::optional<Family> own = familyOfType(type);
  if (const auto match = own ? matchIn(*own, shape) : std::nullopt) {
    return *match;
  }

  // Some engines need `model_type` to be edited, and some models borrow another family's.
  for (const Family& family : familiesWithText("")) {
    if (const auto match = matchIn(family, shape)) {
      return *match;
    }
  }
  return own ? ModelMatch{.profile = &profileOf(*own, own->models().keys())} : ModelMatch();
}

}  // namespace moeconf
