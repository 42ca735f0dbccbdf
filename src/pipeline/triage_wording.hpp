#pragma once

#include "logs/verdict.hpp"
#include "moeconf/diagnostic.hpp"
#include "pipeline/log_calibration.hpp"

// What the logs show, as findings. A log is not kept, so they are made without `Findings`.
namespace moeconf {

/// An error for the verdict's failure, which it must have.
Diagnostic failureFinding(const logs::Verdict& verdict);
/// For trouble that stopped no start.
Diagnostic warningFinding(const logs::Lead& lead);
Diagnostic earlierFailureFinding(const logs::Lead& lead);

/// For logs without a failure. `file` is the first of them.
std::vector<Diagnostic> outcomeFindings(const logs::Verdict& verdict, const std::string& file);

/// `spec` is the spec's name.
Diagnostic calibrationFinding(const LogCalibration& calibration, const std::string& spec);

}  // namespace moeconf
