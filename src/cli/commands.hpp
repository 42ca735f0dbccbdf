#pragma once

#include <map>
#include <span>
#include <stdexcept>

#include "document/text.hpp"

namespace moeconf::cli {

enum class Exit { Fine = 0, InputErrors = 1, UsageOrFile = 2, Differs = 3 };

inline constexpr std::string_view kExitStatusHelp =
    "0 fine; 1 the input has errors; 2 a wrong command line, or a file that cannot be read or "
    "written;\n"
    "3 drift, or a difference.";

/// A wrong command line, or a file that cannot be written. It ends the run with
/// `Exit::UsageOrFile`.
struct Failure : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// One flag. The parser, `--help`, the completions and the man page all come from these.
struct Flag {
  std::string_view name;
  /// `N`, `FILE`, `DIR`, or choices with `|` between them. Empty for a switch.
  std::string_view value;
  std::string_view help;
  /// The spec key that it sets.
  std::string_view specKey;
  bool repeats = false;
  std::string_view shortName;
};

struct Arguments {
  Strings operands;
  /// A switch has one empty value.
  std::map<std::string_view, Strings> flags;

  bool has(std::string_view flag) const { return flags.contains(flag); }
  Strings values(std::string_view flag) const { return has(flag) ? flags.at(flag) : Strings(); }
  std::string value(std::string_view flag, std::string_view fallback = "") const {
    return has(flag) ? flags.at(flag).front() : std::string(fallback);
  }
};

class Session;

struct Command {
  std::string_view name;
  std::string_view summary;
  /// For the usage line; empty if it takes none.
  std::string_view operands;
  std::size_t mostOperands = 0;
  std::string_view example;
  Exit (*run)(Session& session);
  std::vector<Flag> (*flags)();
};

std::span<const Command> commands();
std::vector<Flag> specFlags();
std::vector<Flag> workloadFlags();

Exit runInit(Session& session);
Exit runPresets(Session& session);
Exit runResolve(Session& session);
Exit runRender(Session& session);
Exit runCheck(Session& session);
Exit runRules(Session& session);
Exit runImport(Session& session);
Exit runDiff(Session& session);
Exit runEstimate(Session& session);
Exit runPlan(Session& session);
Exit runSchema(Session& session);
Exit runCompletion(Session& session);

}  // namespace moeconf::cli
