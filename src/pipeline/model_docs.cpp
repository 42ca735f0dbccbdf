#include "pipeline/model_docs.hpp"

#include "catalog/model_catalog.hpp"
#include "pipeline/plan.hpp"
#include "resolve/recipes.hpp"

namespace moeconf {
namespace {

/// In the form of `plan`: "2×1P dp2 tp8 ep16 + 1×2D dp32 ep32".
std::string recipeLayoutText(const Recipe& recipe) {
  Strings roles;
  for (const RecipeRole& each : recipe.roles) {
    roles.push_back(roleLayoutText({.kind = each.kind,
                                    .instances = {each.size.instances, {}},
                                    .nodesPerInstance = {each.size.nodes, {}},
                                    .dp = {each.dp, {}},
                                    .tp = {each.tp, {}},
                                    .moeEp = {each.moeEp, {}}}));
    if (each.sp > 1) {
      roles.back() += formatted(" sp{}", each.sp);
    }
  }
  return join(roles, " + ");
}

/// Absent if the recipe drafts no tokens.
Node draftMethodOf(const Recipe& recipe, const ModelProfile& profile) {
  const Role role = presetOf(recipe).roles.back().valuesFor(std::nullopt);
  if (!role.speculativeTokens.above(0)) {
    return {};
  }
  return role.speculativeMethod ? role.speculativeMethod.node()
                                : profile.needs[recipe.runtime]["draftMethod"];
}

Node recipeTree(const Recipe& recipe, const ModelProfile& profile) {
  return Node::object(
      {{"name", recipe.name},
       {"engine", recipe.runtime},
       {"hardware", recipe.hardware->name},
       {"quantization", nameOf(recipe.quantization)},
       {"mode", recipe.isMixed() ? "mixed" : "prefill/decode"},
       {"nodes", recipe.nodes()},
       {"length", recipe.length},
       {"layout", recipeLayoutText(recipe)},
       {"speculativeMethod", draftMethodOf(recipe, profile)},
       {"firstRelease", recipe.releases ? Node(releaseName(recipe.releases->first())) : Node()},
       {"canBeSized", recipe.hardware->canBeSized() && !needsFp8(recipe.quantization)},
       {"source", recipe.source},
       {"differences", differencesOf(recipe)}});
}

Node engineTree(const Node& needs) {
  return Node::object({{"firstRelease", releaseName(Releases(needs["releases"].text()).first())},
                       {"options", needs["options"].present() ? needs["options"] : Node::object()},
                       {"speculativeMethod", needs["draftMethod"]},
                       {"kvConnector", needs["connector"]}});
}

// The page.

std::string markdownRow(const Strings& cells) {
  return formatted("| {} |\n", join(cells, " | "));
}

std::string markdownHead(const Strings& cells) {
  return markdownRow(cells) + markdownRow(Strings(cells.size(), "---"));
}

std::string asCode(std::string_view text) {
  return text.empty() ? "" : formatted("`{}`", text);
}

std::string overviewRows(const Node& model) {
  std::string rows;
  for (const Node& engine : model["engines"]) {
    rows +=
        markdownRow({asCode(model["id"].text()), model["longestContext"].text(),
                     model["canBeSized"].isTrue() ? "yes" : "no",
                     formatted("{} {}", engine.key(), engine["firstRelease"].text()),
                     asCode(neededFlagsText(engine)), asCode(engine["speculativeMethod"].text()),
                     std::to_string(model["recipes"].size())});
  }
  return rows;
}

std::string recipesSection(const Node& model) {
  std::string text = formatted("\n## {}\n\n", model["id"].text());
  text += markdownHead({"Recipe", "Hardware", "Weights", "Nodes", "Tokens", "Layout", "Drafts",
                        "From release", "Source"});
  for (const Node& recipe : model["recipes"]) {
    text +=
        markdownRow({asCode(recipe["name"].text()), recipe["hardware"].text(),
                     recipe["quantization"].text(), recipe["nodes"].text(), recipe["length"].text(),
                     recipe["layout"].text(), recipe["speculativeMethod"].text(),
                     recipe["firstRelease"].text(), recipe["source"].text()});
  }
  return text;
}

}  // namespace

Node modelTree(std::string_view id) {
  const ModelProfile& profile = *builtInProfile(id);

  Node engines = Node::object();
  for (const Node& needs : profile.needs) {
    engines.set(needs.key(), engineTree(needs));
  }
  Node recipes = Node::array();
  for (const Recipe* recipe : recipesOfModel(id)) {
    recipes.push(recipeTree(*recipe, profile));
  }

  return Node::object({{"id", id},
                       {"family", profile.title},
                       {"longestContext", builtInConfig(id)["max_position_embeddings"]},
                       {"canBeSized", builtInShape(id).has_value()},
                       {"engines", std::move(engines)},
                       {"recipes", std::move(recipes)}});
}

Node modelsTree() {
  Node models = Node::array();
  for (const std::string& id : modelIds()) {
    models.push(modelTree(id));
  }
  return Node::object({{"models", std::move(models)}});
}

std::string neededFlagsText(const Node& engine) {
  Strings flags;
  for (const Node& option : engine["options"]) {
    flags.push_back(formatted("--{} {}", option.key(), option.text()));
  }
  return join(flags, " ");
}

std::string modelsPage() {
  std::string page =
      "# Models\n\n"
      "`moeconf models --format markdown` prints this page. The engine's page says how a spec "
      "selects a recipe, and\n"
      "`moeconf models ID` says where a recipe differs from its source. The sources are the "
      "vendor's tutorials. This\n"
      "project has not run any recipe on Ascend hardware.\n\n"
      "In a layout, `2×1P` is two prefill instances of one node each. `D` is decode and `M` is "
      "mixed.\n\n";
  page += markdownHead(
      {"Model", "Longest context", "Sized", "First release", "Flags", "Drafts", "Recipes"});

  const Node tree = modelsTree();
  for (const Node& model : tree["models"]) {
    page += overviewRows(model);
  }
  for (const Node& model : tree["models"]) {
    if (model["recipes"].size() > 0) {
      page += recipesSection(model);
    }
  }
  return page;
}

}  // namespace moeconf
