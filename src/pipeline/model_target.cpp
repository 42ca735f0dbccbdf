#include "pipeline/model_target.hpp"

#include "catalog/engine_catalog.hpp"
#include "catalog/model_catalog.hpp"
#include "resolve/choose_recipe.hpp"
#include "resolve/stated.hpp"

namespace moeconf {
namespace {

/// Absent if the runtime's default release has the model, or if that is not known.
Node releaseWithModel(const Deployment& deployment) {
  const Node& known = deployment.modelNeeds()["releases"];
  if (!known.present()) {
    return {};
  }

  const Version usual = parseVersion(deployment.runtime().defaultVersion).value();
  const Version nearest = Releases(known.text()).nearestTo(usual);
  return nearest == usual ? Node() : Node(releaseName(nearest));
}

Quantization usualFormat(const Deployment& deployment) {
  if (deployment.hardware == nullptr) {
    return Quantization::W8A8;
  }

  const std::vector<const Recipe*> recipes = recipesFor(deployment);
  const bool hasUsual = std::ranges::count(recipes, Quantization::W8A8, &Recipe::quantization) > 0;
  return hasUsual || recipes.empty() ? Quantization::W8A8 : recipes.front()->quantization;
}

}  // namespace

Node targetOfModel(const Node& spec) {
  const ModelProfile* profile = builtInProfile(spec.at("/model/id").text());

  // The default engine is known only on the hardware that its deploy script has a name for.
  Deployment deployment = statedFacts(spec);
  const bool isNewHardware =
      deployment.hardware != nullptr && !deployment.hardware->labels.deployScript;

  Node target = Node::object();
  if (profile != nullptr && (profile->formerId || isNewHardware) && !spec["engine"].isString()) {
    // Each runtime has an engine of its own name.
    deployment.engine = findEngineFacts(profile->needs.keys().front()).value();
    target.set("engine", deployment.engine.name);
  }

  deployment.model.profile = profile;
  target.set("engineVersion", releaseWithModel(deployment));
  target.setAt("/model/quantization", nameOf(usualFormat(deployment)));
  return target;
}

}  // namespace moeconf
