#include "catalog/engine_catalog.hpp"
#include "catalog/hardware_catalog.hpp"
#include "cli/console.hpp"
#include "cli/session.hpp"
#include "document/print.hpp"
#include "pipeline/view.hpp"

namespace moeconf::cli {
namespace {

/// "dp32/64 tp1 ep32/64 MTP (2/4 nodes)".
std::string roleText(const Node& role) {
  Strings words;
  for (const auto& [key, label] :
       {std::pair("dp", "dp"), std::pair("cp", "cp"), std::pair("tp", "tp"), std::pair("sp", "sp"),
        std::pair("moe_ep", "ep"), std::pair("moe_tp", "etp")}) {
    Strings values;
    for (const Node& value : role[key].isObject() ? role[key] : Node::array({role[key]})) {
      values.push_back(value.text());
    }
    if (role[key].present() && role[key].integer() != 1) {
      words.push_back(label + join(values, "/"));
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

}  // namespace

Exit runPresets(Session& session) {
  const Arguments& arguments = session.arguments;
  const auto engine = findEngineFacts(lower(arguments.value("--engine")));
  const auto hardware = findHardware(arguments.value("--hardware"));
  if (arguments.has("--engine") && !engine) {
    throw Failure("--engine takes " + listed(engineNames()));
  }
  if (arguments.has("--hardware") && !hardware) {
    throw Failure("--hardware takes " + listed(hardwareNames()));
  }
  Node tree = presetsTree(session.workspace().presets);
  Node& presets = *tree.find("presets");
  presets.eraseIf([&](const Node& preset) {
    return (engine && preset["engine"].text() != engine->runtime->name) ||
           (hardware && preset["hardware"].text() != hardware->family);
  });
  if (const std::string format = arguments.value("--format", "text"); format != "text") {
    printTree(tree, format);
    return Exit::Fine;
  }
  std::vector<Strings> rows{
      {"ENGINE", "HARDWARE", "BUCKET", "TOKENS", "MODEL", "PREFILL OR MIXED", "DECODE"}};
  for (const Node& preset : presets) {
    const Node& models = preset["models"];
    rows.push_back(
        {preset["engine"].text(), preset["hardware"].text(), preset["bucket"].text(),
         Text(preset["length"]).valueOr("any"),
         models.item(0).text() + (models.size() > 1 ? formatted(" +{}", models.size() - 1) : ""),
         roleText(preset[preset["mixed"].present() ? "mixed" : "prefill"]),
         roleText(preset["decode"])});
  }
  printData(table(rows));
  printMessage(
      "ep is moe_ep and etp is moe_tp. --format yaml gives every value, model and source, in the "
      "form that "
      "--presets reads.\n");
  return Exit::Fine;
}

}  // namespace moeconf::cli
