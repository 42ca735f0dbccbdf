#pragma once

#include "deployment/deployment.hpp"
#include "resolve/recipes.hpp"

// Selects among the recipes. In each function, the deployment has its engine, hardware and model.
namespace moeconf {

/// The model's recipes for the deployment's runtime and hardware, in the order of preference.
std::vector<const Recipe*> recipesFor(const Deployment& deployment);

/// A recipe of the model's family, which may have been published for another of its models.
const Recipe* recipeNamed(std::string_view name, const Deployment& deployment);

/// Whether a spec with this release may take a recipe by itself.
enum class ReleaseMatch { Needed, Ignored };

/// The recipe that agrees with all that the spec says, or null. The deployment has its roles too.
const Recipe* fittingRecipe(const Node& spec, const Deployment& deployment, const Count& nodes,
                            ReleaseMatch release = ReleaseMatch::Needed);

/// The recipe whose tuning suits such roles best, whatever their degrees will be. It may be null.
const Recipe* closestRecipe(const Deployment& deployment, RoleKind kind, const Count& nodes);

}  // namespace moeconf
