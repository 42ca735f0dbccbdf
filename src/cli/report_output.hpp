#pragma once

#include "cli/exit.hpp"
#include "cli/flag.hpp"
#include "pipeline/passed_over.hpp"

// For the commands whose data is a list of findings.
namespace moeconf::cli {

inline constexpr Flag kReportFormat = formatFlag("text|json|sarif|github");
inline constexpr Flag kStrictFlag{.name = "--strict", .help = "Fail on warnings too"};

/// What a command says beside its findings.
struct ReportFrame {
  /// In a text, what the counts are about. It may be empty.
  std::string subject;
  /// In a text, what follows the counts.
  std::string remark;
  /// In JSON, more fields.
  Node fields;
};

/// With the fields `checked` and `passedOver`.
ReportFrame frameOfFiles(const Strings& checked, const std::vector<PassedOver>& passedOver);

/// Prints the findings in the format that was asked for, and returns their exit status.
Exit printReport(const std::vector<Diagnostic>& diagnostics, const ReportFrame& frame,
                 const Arguments& arguments);

}  // namespace moeconf::cli
