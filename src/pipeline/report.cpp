#include "pipeline/report.hpp"

#include "document/unicode.hpp"

namespace moeconf {
namespace {

std::string inColourOf(Severity severity, std::string_view text) {
  // Bold cyan, yellow and red, in the order of `Severity`.
  constexpr std::array<std::string_view, 3> kColours = {"\x1b[1;36m", "\x1b[1;33m", "\x1b[1;31m"};
  constexpr std::string_view kReset = "\x1b[0m";

  return formatted("{}{}{}", kColours.at(static_cast<std::size_t>(severity)), text, kReset);
}

/// The lines below a finding's first one.
std::string detailLines(const Diagnostic& diagnostic) {
  std::string text;
  if (!diagnostic.excerpt.empty()) {
    text += diagnostic.excerpt + "\n";
  }
  for (const std::string& note : diagnostic.notes) {
    text += formatted("  note: {}\n", printable(note));
  }
  if (!diagnostic.help.empty()) {
    text += formatted("  help: {}\n", diagnostic.help);
  }
  return text;
}

Node diagnosticTree(const Diagnostic& diagnostic) {
  const Strings& notes = diagnostic.notes;
  return Node::object({{"rule", diagnostic.rule},
                       {"severity", nameOf(diagnostic.severity)},
                       {"message", diagnostic.message},
                       {"file", diagnostic.file},
                       {"line", diagnostic.line},
                       {"column", diagnostic.column},
                       {"help", diagnostic.help},
                       {"notes", Node::array({notes.begin(), notes.end()})}});
}

Int& countOf(Severity severity, Summary& summary) {
  switch (severity) {
    case Severity::Error:
      return summary.errors;
    case Severity::Warning:
      return summary.warnings;
    case Severity::Note:
      break;
  }
  return summary.notes;
}

Node summaryTree(const Summary& summary) {
  return Node::object({{"errors", summary.errors},
                       {"warnings", summary.warnings},
                       {"notes", summary.notes},
                       {"waived", summary.waived}});
}

}  // namespace

Summary summarise(const std::vector<Diagnostic>& diagnostics) {
  Summary summary;
  for (const Diagnostic& each : diagnostics) {
    const auto notShown = static_cast<Int>(each.notShown);
    if (each.waived) {
      summary.waived += 1 + notShown;
    } else {
      ++countOf(each.severity, summary);
      countOf(each.notShownSeverity, summary) += notShown;
    }
  }
  return summary;
}

std::string summaryText(const Summary& summary) {
  Strings parts{counted(summary.errors, "error"), counted(summary.warnings, "warning")};
  if (summary.notes > 0) {
    parts.push_back(counted(summary.notes, "note"));
  }
  if (summary.waived > 0) {
    parts.push_back(formatted("{} waived", summary.waived));
  }
  return join(parts, ", ");
}

std::string placeOf(const Diagnostic& diagnostic) {
  std::string place = diagnostic.file.empty() ? "moeconf" : printable(diagnostic.file);
  if (diagnostic.line > 0) {
    place += formatted(":{}:{}", diagnostic.line, diagnostic.column);
  }
  return place;
}

std::string textReport(const std::vector<Diagnostic>& diagnostics, bool colour) {
  std::string text;
  for (const Diagnostic& each : diagnostics) {
    if (each.waived) {
      continue;
    }

    std::string label = formatted("{}[{}]", nameOf(each.severity), each.rule);
    if (colour) {
      label = inColourOf(each.severity, label);
    }
    text += formatted("{}: {}: {}\n", placeOf(each), label, each.message);
    text += detailLines(each);
  }
  return text;
}

Node jsonReport(const std::vector<Diagnostic>& diagnostics) {
  Node list = Node::array();
  for (const Diagnostic& each : diagnostics) {
    if (!each.waived) {
      list.push(diagnosticTree(each));
    }
  }
  return Node::object(
      {{"diagnostics", std::move(list)}, {"summary", summaryTree(summarise(diagnostics))}});
}

}  // namespace moeconf
