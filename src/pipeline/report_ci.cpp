// Findings in the forms that CI systems read: SARIF, and GitHub's workflow commands.
#include "document/unicode.hpp"
#include "pipeline/report.hpp"
#include "pipeline/rule_docs.hpp"
#include "pipeline/signature_docs.hpp"

namespace moeconf {
namespace {

template <class Predicate>
std::string percentEncoded(std::string_view text, Predicate needsEncoding) {
  std::string result;
  for (const char c : text) {
    if (needsEncoding(c)) {
      result += formatted("%{:02X}", static_cast<unsigned char>(c));
    } else {
      result += c;
    }
  }
  return result;
}

/// A flag and standard input have a name, but no file that a CI system could open.
bool isInFile(const Diagnostic& diagnostic) {
  const std::string& name = diagnostic.file;
  return !name.empty() && !name.starts_with("--") && name != "<stdin>";
}

/// The message with all that a CI system has no field for.
std::string fullMessage(const Diagnostic& diagnostic) {
  std::string text;
  if (!isInFile(diagnostic)) {
    text += placeOf(diagnostic) + ": ";
  }
  text += diagnostic.message;

  for (const std::string& note : diagnostic.notes) {
    text += "\nnote: " + printable(note);
  }
  if (!diagnostic.help.empty()) {
    text += "\nhelp: " + printable(diagnostic.help);
  }
  return text;
}

// SARIF.

std::string fileUri(std::string_view path) {
  const auto isReserved = [](char c) { return !madeOf({&c, 1}, "/._-~"); };
  const std::string_view scheme = path.starts_with('/') ? "file://" : "";
  return std::string(scheme) + percentEncoded(path, isReserved);
}

Node sarifText(std::string text) {
  return Node::object({{"text", std::move(text)}});
}

Node sarifLocation(const Diagnostic& diagnostic) {
  Node location = Node::object();
  location.set("artifactLocation", Node::object({{"uri", fileUri(diagnostic.file)}}));
  if (diagnostic.line > 0) {
    location.set("region", Node::object({{"startLine", diagnostic.line},
                                         {"startColumn", std::max(diagnostic.column, 1)}}));
  }
  return Node::object({{"physicalLocation", std::move(location)}});
}

/// A finding about a log may have the id of a signature.
RuleDoc docOf(const std::string& id) {
  if (const Rule* rule = findRule(id)) {
    return ruleDoc(*rule);
  }

  const logs::Signature& signature = *logs::findSignature(id);
  return {.rule = {signature.id, severityOf(signature), true},
          .finds = signature.summary(),
          .why = signature.help.back(),
          .source = signature.source};
}

Node sarifRule(const std::string& id) {
  const RuleDoc doc = docOf(id);
  const std::string help =
      formatted("{}\nSource: {}\nmoeconf rules {} shows an example.", doc.why, doc.source, id);

  return Node::object(
      {{"id", id},
       {"shortDescription", sarifText(doc.finds)},
       {"fullDescription", sarifText(doc.why)},
       {"help", sarifText(help)},
       {"defaultConfiguration", Node::object({{"level", nameOf(doc.rule.severity)}})}});
}

Node sarifResult(const Diagnostic& diagnostic, Int ruleIndex) {
  Node result = Node::object({{"ruleId", diagnostic.rule},
                              {"ruleIndex", ruleIndex},
                              {"level", nameOf(diagnostic.severity)},
                              {"message", sarifText(fullMessage(diagnostic))}});
  if (isInFile(diagnostic)) {
    result.set("locations", Node::array({sarifLocation(diagnostic)}));
  }
  return result;
}

Node sarifTool(const Strings& ruleIds, std::string_view version) {
  Node rules = Node::array();
  for (const std::string& id : ruleIds) {
    rules.push(sarifRule(id));
  }

  Node driver =
      Node::object({{"name", "moeconf"}, {"version", version}, {"rules", std::move(rules)}});
  return Node::object({{"driver", std::move(driver)}});
}

// GitHub. A job's log is often shown on a terminal.

std::string githubMessage(std::string_view text) {
  return printable(
      percentEncoded(text, [](char c) { return holds(std::string_view("%\r\n"), c); }));
}

std::string githubProperty(std::string_view text) {
  return printable(
      percentEncoded(text, [](char c) { return holds(std::string_view("%\r\n:,"), c); }));
}

std::string githubCommand(const Diagnostic& diagnostic) {
  Strings properties;
  if (isInFile(diagnostic)) {
    properties.push_back("file=" + githubProperty(diagnostic.file));
    if (diagnostic.line > 0) {
      properties.push_back(formatted("line={},col={}", diagnostic.line, diagnostic.column));
    }
  }
  properties.push_back("title=" + diagnostic.rule);

  const Severity severity = diagnostic.severity;
  const std::string_view command = severity == Severity::Note ? "notice" : nameOf(severity);
  return formatted("::{} {}::{}\n", command, join(properties, ","),
                   githubMessage(fullMessage(diagnostic)));
}

}  // namespace

Node sarifReport(const std::vector<Diagnostic>& diagnostics, std::string_view version) {
  Strings usedRules;
  Node results = Node::array();
  for (const Diagnostic& each : diagnostics) {
    if (each.waived) {
      continue;
    }

    if (!holds(usedRules, each.rule)) {
      usedRules.push_back(each.rule);
    }
    const Int ruleIndex = std::ranges::find(usedRules, each.rule) - usedRules.begin();
    results.push(sarifResult(each, ruleIndex));
  }

  Node runs = Node::array();
  runs.push(Node::object({{"tool", sarifTool(usedRules, version)},
                          {"columnKind", "unicodeCodePoints"},
                          {"results", std::move(results)}}));
  return Node::object({{"$schema", "https://json.schemastore.org/sarif-2.1.0.json"},
                       {"version", "2.1.0"},
                       {"runs", std::move(runs)}});
}

std::string githubReport(const std::vector<Diagnostic>& diagnostics) {
  std::string text;
  for (const Diagnostic& each : diagnostics) {
    if (!each.waived) {
      text += githubCommand(each);
    }
  }
  return text;
}

}  // namespace moeconf
