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

std::string obstacleComments(const std::vector<Diagnostic>& obstacles) {
  std::string text;
  for (const Diagnostic& each : obstacles) {
    text += formatted("# MUST CHANGE ({}): {}\n", each.rule, each.message);
    if (!each.help.empty()) {
      text += formatted("#   {}\n", each.help);
    }
  }
  return text.empty() ? text : text + "\n";
}

/// A model that is not built in still gets a starter. Other invalid flags give an absent spec.
Node loadFlags(Session& session) {
  Findings findings;
  Node spec = session.loadSpec(std::nullopt, findings);

  const Node& id = spec.at("/model/id");
  const bool onlyModelIsUnknown = id.isUnknown() && findings.fatalCount() == 1;
  if (!onlyModelIsUnknown) {
    session.findings.adopt(std::move(findings));
    return session.findings.failed() ? Node() : spec;
  }

  session.findings
      .add("adjusted-default", {id},
           formatted("this model is not built in, so the starter has the id {}", kOtherModelId))
      .note(findings.diagnostics().front().help)
      .help("give its config.json with --model-config, so that the layout is checked against it");
  spec.setAt("/model/id", {kOtherModelId, id.origin});
  return spec;
}

Exit runInit(Session& session) {
  Node spec = loadFlags(session);
  if (!spec.present()) {
    return session.report();
  }

  Starter starter = makeStarter(std::move(spec), session.workspace());
  std::vector<Diagnostic> diagnostics = session.findings.diagnostics();
  std::ranges::move(starter.diagnostics, std::back_inserter(diagnostics));

  shortenLength(starter.spec);
  printData(std::string(kStarterHeader) + obstacleComments(starter.obstacles) +
            commentedYaml(starter.spec, specFields(), "", starter.placeholders));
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
