#include "catalog/model_catalog.hpp"
#include "cli/console.hpp"
#include "cli/session.hpp"
#include "cli/table.hpp"
#include "pipeline/model_docs.hpp"

namespace moeconf::cli {
namespace {

constexpr Flag kModelsFormat = formatFlag("text|json|markdown");
constexpr std::array kModelsFlags{kModelsFormat};

/// The distinct values that the model's recipes have under this key.
std::string valuesInRecipes(const Node& model, std::string_view key) {
  Strings values;
  for (const Node& recipe : model["recipes"]) {
    if (!holds(values, recipe[key].text())) {
      values.push_back(recipe[key].text());
    }
  }
  return join(values, " ");
}

std::string firstReleases(const Node& model) {
  Strings releases;
  for (const Node& engine : model["engines"]) {
    releases.push_back(formatted("{} {}", engine.key(), engine["firstRelease"].text()));
  }
  return join(releases, ", ");
}

std::string allModelsTable(const Node& models) {
  Rows rows{{"MODEL", "CONTEXT", "FIRST RELEASE", "SIZED", "RECIPES", "HARDWARE", "WEIGHTS"}};
  for (const Node& model : models) {
    rows.push_back({model["id"].text(), model["longestContext"].text(), firstReleases(model),
                    model["canBeSized"].isTrue() ? "yes" : "no",
                    std::to_string(model["recipes"].size()), valuesInRecipes(model, "hardware"),
                    valuesInRecipes(model, "quantization")});
  }
  return table(rows);
}

std::string modelFactsTable(const Node& model) {
  Rows rows{{"family", model["family"].text()},
            {"longest context", model["longestContext"].text()},
            {"sized", model["canBeSized"].isTrue() ? "yes" : "no"},
            {"first release", firstReleases(model)}};
  for (const Node& engine : model["engines"]) {
    rows.push_back({engine.key() + " flags", neededFlagsText(engine)});
    rows.push_back({"draft method", engine["speculativeMethod"].text()});
    rows.push_back({"connector", engine["kvConnector"].text()});
  }

  std::erase_if(rows, [](const Strings& row) { return row.back().empty(); });
  return table(rows, "  ");
}

std::string recipeHint(const Node& model) {
  if (model["recipes"].size() == 0) {
    return "";
  }
  return formatted(
      "A spec with engine: {} and version: 2 takes the recipe that fits; preset: NAME takes "
      "another.\n"
      "2×1P is 2 prefill instances of 1 node; D is decode, and M needs mixed: {} in the spec.\n",
      valuesInRecipes(model, "engine"), "{}");
}

std::string recipesTable(const Node& recipes) {
  Rows rows{
      {"RECIPE", "HARDWARE", "WEIGHTS", "NODES", "TOKENS", "LAYOUT", "DRAFTS", "FROM", "SOURCE"}};
  for (const Node& recipe : recipes) {
    Strings& row = rows.emplace_back();
    for (const std::string_view key : {"name", "hardware", "quantization", "nodes", "length",
                                       "layout", "speculativeMethod", "firstRelease", "source"}) {
      row.push_back(recipe[key].text());
    }
  }
  return table(rows);
}

/// Each difference once, with the recipes that have it.
std::string differencesText(const Node& recipes) {
  Node namesByText;
  for (const Node& recipe : recipes) {
    for (const Node& reason : recipe["differences"]) {
      const std::string text = formatted("{}: {}", reason.key(), reason.text());
      Node names = namesByText[text];
      names.set(recipe["name"].text(), true);
      namesByText.set(text, std::move(names));
    }
  }

  std::string text;
  for (const Node& names : namesByText) {
    text += formatted("  {} ({})\n", names.key(), join(names.keys(), ", "));
  }
  return text.empty() ? text : "\nDifferences from the sources:\n" + text;
}

std::string modelText(const Node& model) {
  const std::string facts = formatted("{}\n{}\n", model["id"].text(), modelFactsTable(model));
  const Node& recipes = model["recipes"];
  if (recipes.size() == 0) {
    return facts + "The vendor's tutorials have no recipe for it. moeconf plan suggests layouts.\n";
  }
  return facts + recipesTable(recipes) + differencesText(recipes);
}

std::string modelIdOf(const std::string& operand) {
  const Strings ids = modelIds();
  const auto found = std::ranges::find(ids, folded(operand), folded);
  if (found == ids.end()) {
    const std::string guess = choiceSuggestion(operand, ids);
    throw Failure(formatted("there is no model {}; {}", inQuotes(operand),
                            guess.empty() ? "moeconf models lists them" : guess));
  }
  return *found;
}

Exit runModels(Session& session) {
  const Format format = session.arguments.format(kModelsFormat);
  const auto operand = session.arguments.firstOperand();
  if (format == Format::Markdown) {
    if (operand) {
      throw Failure("--format markdown prints the page of all models, and takes no ID");
    }
    printData(modelsPage());
    return Exit::Fine;
  }

  const Node tree = operand ? modelTree(modelIdOf(*operand)) : modelsTree();
  if (format == Format::Json) {
    printTree(tree, format);
  } else if (operand) {
    printData(modelText(tree));
    printMessage(recipeHint(tree));
  } else {
    printData(allModelsTable(tree["models"]));
    printMessage("moeconf models ID lists a model's recipes.\n");
  }
  return Exit::Fine;
}

}  // namespace

constexpr Command kModelsCommand{
    .name = "models",
    .summary = "List the models, or one model's recipes",
    .operands = {.usage = "[ID]", .most = 1, .completions = modelIds},
    .example = "moeconf models glm-5.2",
    .ownFlags = kModelsFlags,
    .run = runModels,
};

}  // namespace moeconf::cli
