#include "cli/console.hpp"
#include "cli/session.hpp"
#include "document/print.hpp"
#include "pipeline/starter.hpp"
#include "spec/fields.hpp"

namespace moeconf::cli {
namespace {

/// The `k` in a length such as `16k`.
constexpr Int kTokensPerK = 1024;

constexpr std::string_view kStarterHeader =
    "# yaml-language-server: $schema=./moeconf.schema.json\n"
    "# For completion in an editor: moeconf schema > moeconf.schema.json\n"
    "# Fill in what is commented out, then: moeconf render THIS_FILE -o out\n\n";

/// Writes 16384 as `16k`.
void shortenLength(Node& spec) {
  const auto length = spec["maxSeqLen"].integer();
  if (length && *length % kTokensPerK == 0) {
    spec.set("maxSeqLen", formatted("{}k", *length / kTokensPerK));
  }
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

/// The file keeps its errors in view after the terminal has lost them.
std::string errorComments(const std::vector<Diagnostic>& diagnostics) {
  std::string text;
  for (const Diagnostic& each : diagnostics) {
    if (each.severity != Severity::Error || each.waived) {
      continue;
    }

    text += formatted("# MUST CHANGE ({}): {}\n", each.rule, each.message);
    if (!each.help.empty()) {
      text += formatted("#   {}\n", each.help);
    }
  }
  return text.empty() ? text : text + "\n";
}

Exit runInit(Session& session) {
  Node spec = session.loadSpec(std::nullopt, session.findings);
  if (session.findings.failed()) {
    return session.report();
  }

  Starter starter = makeStarter(std::move(spec), session.workspace());
  shortenLength(starter.spec);
  printData(std::string(kStarterHeader) + errorComments(starter.diagnostics) +
            commentedYaml(starter.spec, specFields(), "", starter.placeholders));

  std::vector<Diagnostic> diagnostics = session.findings.diagnostics();
  std::ranges::move(starter.diagnostics, std::back_inserter(diagnostics));
  return reportFindings(diagnostics);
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
