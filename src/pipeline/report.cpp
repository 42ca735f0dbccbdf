#include "pipeline/report.hpp"

#include "document/unicode.hpp"
#include "pipeline/rule_docs.hpp"

namespace moeconf {
namespace {

std::vector<Diagnostic> shownOnly(std::vector<Diagnostic> diagnostics) {
  std::erase_if(diagnostics, [](const Diagnostic& each) { return each.waived; });
  return diagnostics;
}

std::string percentEncoded(std::string_view text, const std::function<bool(char)>& plain) {
  std::string result;
  for (const char c : text) {
    result += plain(c) ? std::string(1, c) : formatted("%{:02X}", static_cast<unsigned char>(c));
  }
  return result;
}

/// A flag and standard input have a name, but no file that a CI system could open.
bool isInFile(const Diagnostic& diagnostic) {
  return !diagnostic.file.empty() && !diagnostic.file.starts_with("--") &&
         diagnostic.file != "<stdin>";
}

std::string placeOf(const Diagnostic& diagnostic) {
  const std::string name = diagnostic.file.empty() ? "moeconf" : printable(diagnostic.file);
  return diagnostic.line > 0 ? formatted("{}:{}:{}", name, diagnostic.line, diagnostic.column)
                             : name;
}

std::string fullMessage(const Diagnostic& diagnostic) {
  std::string text = (isInFile(diagnostic) ? "" : placeOf(diagnostic) + ": ") + diagnostic.message;
  for (const std::string& note : diagnostic.notes) {
    text += "\nnote: " + note;
  }
  return diagnostic.help.empty() ? text : text + "\nhelp: " + diagnostic.help;
}

Node sarifLocation(const Diagnostic& diagnostic) {
  const std::string uri = percentEncoded(diagnostic.file, [](char c) {
    return madeOf({&c, 1}, "/._-~");
  });
  Node location =
      Node::object({{"artifactLocation",
                     Node::object({{"uri", uri.starts_with('/') ? "file://" + uri : uri}})}});
  if (diagnostic.line > 0) {
    location.set("region", Node::object({{"startLine", diagnostic.line},
                                         {"startColumn", std::max(diagnostic.column, 1)}}));
  }
  return Node::object({{"physicalLocation", location}});
}

}  // namespace

Summary summarise(const std::vector<Diagnostic>& diagnostics) {
  Summary summary;
  for (const Diagnostic& each : diagnostics) {
    Int& bySeverity = each.severity == Severity::Error
                          ? summary.errors
                          : (each.severity == Severity::Warning ? summary.warnings : summary.notes);
    ++(each.waived ? summary.waived : bySeverity);
  }
  return summary;
}

std::string summaryText(const Summary& summary) {
  return formatted("{}, {}{}{}", counted(summary.errors, "error"),
                   counted(summary.warnings, "warning"),
                   summary.notes > 0 ? ", " + counted(summary.notes, "note") : "",
                   summary.waived > 0 ? formatted(", {} waived", summary.waived) : "");
}

std::string textReport(const std::vector<Diagnostic>& diagnostics, bool colour) {
  constexpr std::array<std::string_view, 3> kColours = {"\x1b[1;36m", "\x1b[1;33m", "\x1b[1;31m"};
  std::string text;
  for (const Diagnostic& each : shownOnly(diagnostics)) {
    text += placeOf(each);
    text += formatted(": {}{}[{}]{}: {}\n",
                      colour ? kColours.at(static_cast<std::size_t>(each.severity)) : "",
                      nameOf(each.severity), each.rule, colour ? "\x1b[0m" : "", each.message);
    if (!each.excerpt.empty()) {
      text += each.excerpt + "\n";
    }
    for (const std::string& note : each.notes) {
      text += formatted("  note: {}\n", printable(note));
    }
    if (!each.help.empty()) {
      text += formatted("  help: {}\n", each.help);
    }
  }
  return text;
}

Node jsonReport(const std::vector<Diagnostic>& diagnostics) {
  Node list = Node::array();
  for (const Diagnostic& each : shownOnly(diagnostics)) {
    list.push(Node::object({{"rule", each.rule},
                            {"severity", nameOf(each.severity)},
                            {"message", each.message},
                            {"file", each.file},
                            {"line", each.line},
                            {"column", each.column},
                            {"help", each.help},
                            {"notes", Node::array({each.notes.begin(), each.notes.end()})}}));
  }
  const Summary summary = summarise(diagnostics);
  return Node::object({{"diagnostics", list},
                       {"summary", Node::object({{"errors", summary.errors},
                                                 {"warnings", summary.warnings},
                                                 {"notes", summary.notes},
                                                 {"waived", summary.waived}})}});
}

Node sarifReport(const std::vector<Diagnostic>& diagnostics, std::string_view version) {
  const auto text = [](const std::string& words) { return Node::object({{"text", words}}); };
  Strings ids;
  Node rules = Node::array();
  Node results = Node::array();
  for (const Diagnostic& each : shownOnly(diagnostics)) {
    if (!holds(ids, each.rule)) {
      const RuleDoc doc = ruleDoc(*findRule(each.rule));
      ids.push_back(each.rule);
      rules.push(Node::object(
          {{"id", each.rule},
           {"shortDescription", text(doc.finds)},
           {"fullDescription", text(doc.why)},
           {"help", text(formatted("{}\nSource: {}\nmoeconf rules {} shows an example.", doc.why,
                                   doc.source, each.rule))},
           {"defaultConfiguration", Node::object({{"level", nameOf(doc.rule.severity)}})}}));
    }
    results.push(Node::object(
        {{"ruleId", each.rule},
         {"ruleIndex", Int{std::ranges::find(ids, each.rule) - ids.begin()}},
         {"level", nameOf(each.severity)},
         {"message", text(fullMessage(each))},
         {"locations", isInFile(each) ? Node::array({sarifLocation(each)}) : Node()}}));
  }
  const Node tool = Node::object(
      {{"driver", Node::object({{"name", "moeconf"}, {"version", version}, {"rules", rules}})}});
  return Node::object({{"$schema", "https://json.schemastore.org/sarif-2.1.0.json"},
                       {"version", "2.1.0"},
                       {"runs", Node::array({Node::object({{"tool", tool},
                                                           {"columnKind", "unicodeCodePoints"},
                                                           {"results", results}})})}});
}

std::string githubReport(const std::vector<Diagnostic>& diagnostics) {
  const auto escaped = [](std::string_view text, std::string_view special) {
    return percentEncoded(text, [&](char c) { return !holds(special, c); });
  };
  std::string text;
  for (const Diagnostic& each : shownOnly(diagnostics)) {
    text += formatted("::{} ", each.severity == Severity::Note ? "notice" : nameOf(each.severity));
    if (isInFile(each)) {
      text += formatted("file={},", escaped(each.file, "%\r\n:,"));
    }
    if (isInFile(each) && each.line > 0) {
      text += formatted("line={},col={},", each.line, each.column);
    }
    text += formatted("title={}::{}\n", each.rule, escaped(fullMessage(each), "%\r\n"));
  }
  return text;
}

}  // namespace moeconf
