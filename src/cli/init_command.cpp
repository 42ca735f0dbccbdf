#include "cli/console.hpp"
#include "cli/session.hpp"
#include "document/print.hpp"
#include "spec/fields.hpp"

namespace moeconf::cli {
namespace {

/// What a spec usually goes on to need, shown as a comment where the flags did not give it.
constexpr std::array<std::pair<std::string_view, std::string_view>, 4> kSuggestions{
    {{"image", "REPOSITORY:TAG"},
     {"path", "/FOLDER/OF/THE/WEIGHTS"},
     {"hosts", "inventory.ini"},
     {"tls", "false"}}};

std::string commented(const Node& section, Fields fields, const std::string& indent,
                      const Strings& suggested) {
  std::string text;
  for (const Field& field : fields) {
    const Node& value = section[field.name];
    const auto suggestion = std::ranges::find(
        kSuggestions, field.name, &std::pair<std::string_view, std::string_view>::first);
    if (!value.present() && !holds(suggested, field.name)) {
      continue;
    }
    text += formatted("{}# {}\n", indent, replaced(field.meaning, "`", ""));
    if (!value.present()) {
      text += formatted("{}# {}: {}\n", indent, field.name, suggestion->second);
    } else if (field.name == "model" && value.isObject()) {
      text += "model:\n" + commented(value, field.children(), "  ", suggested);
    } else {
      const std::string yaml = toYaml(Node::object({{field.name, value}}));
      text += indent + replaced(trim(yaml), "\n", "\n" + indent) + "\n";
    }
  }
  return text;
}

}  // namespace

Exit runInit(Session& session) {
  constexpr Int kKibi = 1024;
  Node spec = session.loadSpec();
  if (!spec.present()) {
    return session.report();
  }
  const auto suggest = [&](std::string_view pointer, Node value) {
    if (!spec.at(pointer).present()) {
      spec.setAt(pointer, std::move(value));
    }
  };
  suggest("/version", kSpecVersion);
  suggest("/name", "my-service");
  suggest("/hardware", "A910_93");
  suggest("/maxSeqLen", 16 * kKibi);
  if (std::ranges::none_of(Words{"hosts", "prefill", "decode", "mixed"},
                           [&](std::string_view key) { return spec[key].present(); })) {
    suggest("/nodes", 8);
  }
  if (!spec.at("/model/config").present()) {
    suggest("/model/id", "deepseek-r1");
  }
  suggest("/model/quantization", "w8a8");
  const auto compiled = compile(spec, Purpose::Describe, session.workspace(), session.findings);
  if (const Exit status = session.report(); status != Exit::Fine) {
    return status;
  }

  if (const Int length = spec["maxSeqLen"].integer().value_or(1); length % kKibi == 0) {
    spec.set("maxSeqLen", formatted("{}k", length / kKibi));
  }
  Strings suggested{"path", compiled->stated.launcher().placesRanks ? "image" : "hosts"};
  if (compiled->stated.runtime().tlsByDefault) {
    suggested.emplace_back("tls");
  }
  printData(
      "# yaml-language-server: $schema=./moeconf.schema.json\n"
      "# For completion in an editor: moeconf schema > moeconf.schema.json\n"
      "# Fill in what is commented out, then: moeconf render THIS_FILE -o out\n\n" +
      commented(spec, specFields(), "", suggested));
  return Exit::Fine;
}

}  // namespace moeconf::cli
