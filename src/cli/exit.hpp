#pragma once

#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace moeconf::cli {

enum class Exit { Fine = 0, InputErrors = 1, UsageOrFile = 2, Differs = 3 };

inline constexpr std::string_view kExitStatusHelp =
    "  0  Success\n"
    "  1  The input has errors, or triage found a failure\n"
    "  2  The command line is wrong, or a file cannot be read or written\n"
    "  3  render --check or diff found a difference";

/// A wrong command line, or a file that cannot be written. It ends the run with
/// `Exit::UsageOrFile`.
struct Failure : std::runtime_error {
  explicit Failure(const std::string& message, std::vector<std::string> furtherLines = {})
      : std::runtime_error(message), details(std::move(furtherLines)) {}

  std::vector<std::string> details;
};

}  // namespace moeconf::cli
