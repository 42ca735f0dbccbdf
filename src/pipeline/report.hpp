#pragma once

#include "deployment/fact.hpp"
#include "moeconf/diagnostic.hpp"

// Findings as text, and in the forms that CI systems read. Waived findings appear in the counts
// only.
namespace moeconf {

template <>
inline constexpr std::array<std::string_view, 3> kNames<Severity> = {"note", "warning", "error"};

struct Summary {
  Int errors = 0;
  Int warnings = 0;
  Int notes = 0;
  Int waived = 0;
};

Summary summarise(const std::vector<Diagnostic>& diagnostics);
/// "1 error, 0 warnings, 2 notes".
std::string summaryText(const Summary& summary);

/// "prod.yaml:9:3", "--nodes", or the program's name for a finding that has no place.
std::string placeOf(const Diagnostic& diagnostic);

std::string textReport(const std::vector<Diagnostic>& diagnostics, bool colour);
Node jsonReport(const std::vector<Diagnostic>& diagnostics);

// For CI systems (report_ci.cpp).

/// SARIF 2.1.0. `version` is the program's.
Node sarifReport(const std::vector<Diagnostic>& diagnostics, std::string_view version);
/// GitHub Actions workflow commands.
std::string githubReport(const std::vector<Diagnostic>& diagnostics);

}  // namespace moeconf
