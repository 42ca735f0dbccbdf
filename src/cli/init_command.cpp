#include "catalog/hardware_catalog.hpp"
#include "cli/console.hpp"
#include "cli/session.hpp"
#include "document/print.hpp"
#include "spec/fields.hpp"

namespace moeconf::cli {
namespace {

/// The `k` in a length such as `16k`.
constexpr Int kTokensPerK = 1024;

constexpr std::string_view kStarterHeader =
    "# yaml-language-server: $schema=./moeconf.schema.json\n"
    "# For completion in an editor: moeconf schema > moeconf.schema.json\n"
    "# Fill in what is commented out, then: moeconf render THIS_FILE -o out\n\n";

/// A sample value for each key that the user still has to fill in.
using Placeholders = std::map<std::string_view, std::string_view>;

void setIfAbsent(Node& spec, std::string_view pointer, Node value) {
  if (!spec.at(pointer).present()) {
    spec.setAt(pointer, std::move(value));
  }
}

/// Completes what the flags gave to a spec that resolves.
void addStarterValues(Node& spec) {
  constexpr Int kStarterLength = 16 * kTokensPerK;
  constexpr Int kStarterNodes = 8;

  setIfAbsent(spec, "/version", kSpecVersion);
  setIfAbsent(spec, "/name", "my-service");
  setIfAbsent(spec, "/hardware", hardwareNames().front());
  setIfAbsent(spec, "/maxSeqLen", kStarterLength);

  const auto isGiven = [&](std::string_view key) { return spec[key].present(); };
  const bool hasSize = std::ranges::any_of(Words{"hosts", "prefill", "decode", "mixed"}, isGiven);
  if (!hasSize) {
    setIfAbsent(spec, "/nodes", kStarterNodes);
  }

  if (!spec.at("/model/config").present()) {
    setIfAbsent(spec, "/model/id", "deepseek-r1");
  }
  setIfAbsent(spec, "/model/quantization", "w8a8");
}

/// Writes 16384 as `16k`.
void shortenLength(Node& spec) {
  const auto length = spec["maxSeqLen"].integer();
  if (length && *length % kTokensPerK == 0) {
    spec.set("maxSeqLen", formatted("{}k", *length / kTokensPerK));
  }
}

Placeholders placeholdersFor(const Deployment& deployment) {
  Placeholders placeholders{{"path", "/FOLDER/OF/THE/WEIGHTS"}};
  if (deployment.launcher().placesRanks) {
    placeholders["image"] = "REPOSITORY:TAG";
  } else {
    placeholders["hosts"] = "inventory.ini";
  }
  if (deployment.runtime().tlsByDefault) {
    placeholders["tls"] = "false";
  }
  return placeholders;
}

/// YAML with each key's meaning above it. A key that has only a placeholder is commented out.
std::string commentedYaml(const Node& section, Fields fields, const std::string& indent,
                          const Placeholders& placeholders) {
  std::string text;
  for (const Field& field : fields) {
    const Node& value = section[field.name];
    if (!value.present() && !placeholders.contains(field.name)) {
      continue;
    }

    text += formatted("{}# {}\n", indent, replaced(field.meaning.text(), "`", ""));
    if (!value.present()) {
      text += formatted("{}# {}: {}\n", indent, field.name, placeholders.at(field.name));
    } else if (field.name == "model" && value.isObject()) {
      text += "model:\n" + commentedYaml(value, field.children(), "  ", placeholders);
    } else {
      const std::string yaml = toYaml(Node::object({{field.name, value}}));
      text += indent + replaced(trim(yaml), "\n", "\n" + indent) + "\n";
    }
  }
  return text;
}

Exit runInit(Session& session) {
  Node spec = session.loadSpec();
  if (!spec.present()) {
    return session.report();
  }

  addStarterValues(spec);
  const auto compiled = compile(spec, Purpose::Describe, session.workspace(), session.findings);
  if (const Exit status = session.report(); status != Exit::Fine) {
    return status;
  }

  shortenLength(spec);
  const std::string body = commentedYaml(spec, specFields(), "", placeholdersFor(compiled->stated));
  printData(std::string(kStarterHeader) + body);
  return Exit::Fine;
}

}  // namespace

constexpr Command kInitCommand{
    .name = "init",
    .summary = "Print a commented starter spec",
    .example = "moeconf init --hardware A3 --max-seq-len 64k --nodes 8 > prod.yaml",
    .takesSpecFlags = true,
    .run = runInit,
};

}  // namespace moeconf::cli
