#include "resolve/choose_recipe.hpp"

#include <tuple>

#include "resolve/layout_search.hpp"

namespace moeconf {
namespace {

using Recipes = std::vector<const Recipe*>;

bool isForTarget(const Recipe& recipe, const Deployment& deployment) {
  return recipe.runtime == deployment.runtime().name &&
         recipe.hardware->family == deployment.hardware->family;
}

bool suitsWeights(const Recipe& recipe, const Deployment& deployment) {
  const Fact<Quantization>& quantization = deployment.model.quantization;
  return !quantization.given() || quantization.is(recipe.quantization);
}

bool suitsRelease(const Recipe& recipe, const Deployment& deployment) {
  const std::optional<Version> release =
      parseVersion(deployment.engineVersion.valueOr(deployment.runtime().defaultVersion));
  return !release || recipe.suitsRelease(*release);
}

/// `given` is the role's section of the spec.
bool keepsLayout(const Node& given, const RecipeRole& role) {
  const Node layout = Node::object({{"nodesPerInstance", role.size.nodes},
                                    {"devicesPerNode", role.devicesPerNode},
                                    {"dp", role.dp},
                                    {"tp", role.tp},
                                    {"sp", role.sp},
                                    {"cp", 1},
                                    {"pp", 1},
                                    {"moe_ep", role.moeEp},
                                    {"moe_tp", role.dp * role.tp / role.moeEp}});

  return std::ranges::all_of(layout, [&](const Node& value) {
    return !given[value.key()].present() || equal(given[value.key()], value);
  });
}

/// Whether some number of the recipe's instances uses just these nodes.
bool fillsNodes(const Recipe& recipe, const Node& spec, const Deployment& deployment, Int nodes) {
  const auto choicesOf = [&](const RecipeRole& role) {
    return SizeChoices{.instances = spec[nameOf(role.kind)]["instances"].integer(),
                       .mostInstances = deployment.mostInstances(),
                       .instanceSizes = {role.size.nodes}};
  };

  const SizeChoices first = choicesOf(recipe.roles.front());
  if (!recipe.isMixed()) {
    return findSplit(nodes, first, choicesOf(recipe.roles.back())).has_value();
  }

  // A spec that gives tp and no instances means one instance on all its nodes.
  const Node& given = spec[nameOf(RoleKind::Mixed)];
  const bool meansOneInstance =
      given["tp"].present() && !first.instances && !given["nodesPerInstance"].present();
  return meansOneInstance ? nodes == recipe.nodes() : first.fill(nodes).has_value();
}

/// The longest length that the spec asks of any role.
Int longestLength(const Deployment& deployment) {
  Int longest = deployment.requestedSeqLen.valueOr(0);
  for (const Role& role : deployment.roles) {
    longest = std::max(longest, role.maxSeqLen.valueOr(0));
  }
  return longest;
}

/// The one for just these nodes comes first, or else the smallest; then the one for the shortest
/// length that is long enough, or else for the longest.
const Recipe* bestOf(const Recipes& recipes, const Count& nodes, Int length) {
  const auto rank = [&](const Recipe* recipe) {
    const Int sizeRank = nodes ? Int{!nodes.is(recipe->nodes())} : recipe->nodes();
    const Int excess = length > 0 ? std::abs(recipe->length - length) : 0;
    return std::tuple(recipe->length < length, sizeRank, excess);
  };
  return recipes.empty() ? nullptr : *std::ranges::min_element(recipes, {}, rank);
}

}  // namespace

Recipes recipesFor(const Deployment& deployment) {
  const Model& model = deployment.model;
  if (model.profile == nullptr || model.id.is(std::string(kOtherModelId))) {
    return {};
  }

  // Models of one shape run alike, so a config.json takes the recipes of all that it may be.
  Recipes found;
  for (const std::string& id : model.profile->ids) {
    for (const Recipe* recipe : recipesOfModel(id)) {
      if (isForTarget(*recipe, deployment) && !holds(found, recipe)) {
        found.push_back(recipe);
      }
    }
  }
  return found;
}

const Recipe* recipeNamed(std::string_view name, const Deployment& deployment) {
  if (deployment.model.profile == nullptr) {
    return nullptr;
  }

  for (const Recipe& recipe : recipesOfFamily(deployment.model.profile->family)) {
    if (recipe.name == lower(name) && isForTarget(recipe, deployment)) {
      return &recipe;
    }
  }
  return nullptr;
}

const Recipe* fittingRecipe(const Node& spec, const Deployment& deployment, const Count& nodes,
                            ReleaseMatch release) {
  const Int length = longestLength(deployment);
  const auto keepsItsLayout = [&](const RecipeRole& role) {
    return keepsLayout(spec[nameOf(role.kind)], role);
  };
  const auto fits = [&](const Recipe* recipe) {
    return recipe->isMixed() == deployment.isMixed() && suitsWeights(*recipe, deployment) &&
           recipe->length >= length &&
           (release == ReleaseMatch::Ignored || suitsRelease(*recipe, deployment)) &&
           std::ranges::all_of(recipe->roles, keepsItsLayout) &&
           (!nodes || fillsNodes(*recipe, spec, deployment, *nodes));
  };

  Recipes recipes = recipesFor(deployment);
  std::erase_if(recipes, std::not_fn(fits));
  return bestOf(recipes, nodes, length);
}

const Recipe* closestRecipe(const Deployment& deployment, RoleKind kind, const Count& nodes) {
  Recipes recipes = recipesFor(deployment);
  std::erase_if(recipes, [&](const Recipe* recipe) {
    return recipe->isMixed() != (kind == RoleKind::Mixed) || !suitsWeights(*recipe, deployment) ||
           !suitsRelease(*recipe, deployment);
  });
  return bestOf(recipes, nodes, longestLength(deployment));
}

}  // namespace moeconf
