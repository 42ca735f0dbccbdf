#include "catalog/engine_catalog.hpp"
#include "catalog/hardware_catalog.hpp"
#include "cli/console.hpp"
#include "cli/session.hpp"
#include "cli/table.hpp"
#include "pipeline/view.hpp"

namespace moeconf::cli {
namespace {

constexpr Flag kPresetsFormat = formatFlag("text|json|yaml");
constexpr Flag kEngineFilter{.name = "--engine",
                             .value = "NAME",
                             .help = "List only this engine's presets",
                             .valuesInHelp = engineNames,
                             .completions = engineNames};
constexpr Flag kHardwareFilter{.name = "--hardware",
                               .value = "NAME",
                               .help = "List only this hardware's presets",
                               .valuesInHelp = describedHardware,
                               .completions = hardwareNames};
constexpr std::array kPresetsCommandFlags{kPresetsFormat, kEngineFilter, kHardwareFilter,
                                          kPresetsFlag};

/// Presets belong to a runtime, which several engines may share.
void keepPresetsOfEngine(Node& presets, const std::string& name) {
  const auto engine = findEngineFacts(lower(name));
  if (!engine) {
    throw Failure("--engine takes " + listed(engineNames()));
  }
  presets.eraseIf(
      [&](const Node& preset) { return preset["engine"].text() != engine->runtime->name; });
}

void keepPresetsOfHardware(Node& presets, const std::string& name) {
  const Hardware* hardware = findHardware(name);
  if (hardware == nullptr) {
    throw Failure("--hardware takes " + listed(hardwareNames()));
  }
  presets.eraseIf(
      [&](const Node& preset) { return preset["hardware"].text() != hardware->family; });
}

/// "32", or "32/64" for a degree that depends on the number of nodes.
std::string degreeText(const Node& degree) {
  if (!degree.isObject()) {
    return degree.text();
  }

  Strings values;
  for (const Node& value : degree) {
    values.push_back(value.text());
  }
  return join(values, "/");
}

/// "dp32/64 ep32/64 MTP (2/4 nodes)".
std::string presetRoleText(const Node& role) {
  constexpr std::array kDegreeLabels{std::pair("dp", "dp"),     std::pair("cp", "cp"),
                                     std::pair("tp", "tp"),     std::pair("sp", "sp"),
                                     std::pair("moe_ep", "ep"), std::pair("moe_tp", "etp")};

  Strings words;
  for (const auto& [key, label] : kDegreeLabels) {
    const Node& degree = role[key];
    if (degree.present() && degree.integer() != 1) {
      words.push_back(label + degreeText(degree));
    }
  }

  if (role["MTP"].isTrue() || role["speculativeTokens"].integer() > 0) {
    words.emplace_back("MTP");
  }
  if (role["dp"].isObject()) {
    words.push_back(formatted("({} nodes)", join(role["dp"].keys(), "/")));
  }
  return join(words, " ");
}

/// The first model, and how many more there are: "deepseek-r1 +2".
std::string modelsText(const Node& models) {
  std::string text = models.item(0).text();
  if (models.size() > 1) {
    text += formatted(" +{}", models.size() - 1);
  }
  return text;
}

std::string presetsTable(const Node& presets) {
  Rows rows{{"ENGINE", "HARDWARE", "BUCKET", "TOKENS", "MODEL", "PREFILL OR MIXED", "DECODE"}};
  for (const Node& preset : presets) {
    const Node& firstRole = preset["mixed"].present() ? preset["mixed"] : preset["prefill"];
    rows.push_back({preset["engine"].text(), preset["hardware"].text(), preset["bucket"].text(),
                    Text(preset["length"]).valueOr("any"), modelsText(preset["models"]),
                    presetRoleText(firstRole), presetRoleText(preset["decode"])});
  }
  return table(rows);
}

Exit runPresets(Session& session) {
  const Arguments& arguments = session.arguments;
  Node tree = presetsTree(session.workspace().presets);
  Node& presets = *tree.find("presets");

  if (const auto engine = arguments.value(kEngineFilter)) {
    keepPresetsOfEngine(presets, *engine);
  }
  if (const auto hardware = arguments.value(kHardwareFilter)) {
    keepPresetsOfHardware(presets, *hardware);
  }

  const Format format = arguments.format(kPresetsFormat);
  if (format != Format::Text) {
    printTree(tree, format);
    return Exit::Fine;
  }

  printData(presetsTable(presets));
  printMessage(
      "ep is moe_ep and etp is moe_tp. "
      "--format yaml gives every value, model and source, in the form that --presets reads.\n"
      "moeconf models lists the recipes of spec version 2.\n");
  return Exit::Fine;
}

}  // namespace

constexpr Command kPresetsCommand{
    .name = "presets",
    .summary = "List the presets",
    .example = "moeconf presets --hardware A3",
    .ownFlags = kPresetsCommandFlags,
    .run = runPresets,
};

}  // namespace moeconf::cli
