#pragma once

#include "logs/log_scanner.hpp"
#include "pipeline/passed_over.hpp"

namespace moeconf {

/// Each path that was named or found is in one of these lists, or has an error.
struct LogAccount {
  Strings read;
  Int lines = 0;
  std::vector<PassedOver> passedOver;
};

/// Gives the scanner each named file, and each log below a named folder.
LogAccount scanLogs(const Strings& paths, logs::LogScanner& scanner, const Reader& reader,
                    Findings& findings);

}  // namespace moeconf
